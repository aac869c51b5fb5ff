"""Lab 8's hidden tests."""

import warnings

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy import special

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, read
from labkit.design import chapter_prior, design_matrix

refits = Task("exact_loo", "Exact LOO")
raw = Task("raw_weights", "The raw weights")
forecast = Task("simulate_left_out", "Forecast from weighted draws")
density = Task("weighted_log_density", "The weighted log density")
tail = Task("fit_tail", "Fit the tail")
smooth = Task("smooth_weights", "Smooth the weights")
psis = Task("psis_loo", "PSIS-LOO")
repeat = Task("repeat_psis", "k against error")


def some_days(rng: Generator, count: int) -> pd.DataFrame:
    """So few days that each one matters, and the Student-t is far from normal."""
    temp = rng.uniform(-15, 12, count).round(1)
    flags = {name: rng.permutation(count) % 2 for name in ("rain", "weekend", "subsidy")}
    orders = rng.normal(560 + 6 * temp - 0.6 * temp**2 + 70 * flags["rain"], 70).astype(int)
    return pd.DataFrame({"day_id": np.arange(count) + 1, "orders": orders, "temp_c": temp, **flags})


def some_loglik(rng: Generator, draws: int, days: int) -> Array:
    """Each day has its own level and its own weight of tail."""
    gaps = rng.uniform(0.5, 2.5, days) + rng.uniform(0.4, 0.9, days) * rng.normal(
        size=(draws, days)
    )
    return -rng.uniform(4, 6, days) - gaps**2 / 2


def awkward_count(rng: Generator, low: int, high: int) -> int:
    """A number of draws whose tail length is not whole before it is rounded up."""
    counts = np.arange(low, high)
    fraction = np.minimum(counts / 5, 3 * np.sqrt(counts)) % 1
    return int(rng.choice(counts[(fraction > 0.1) & (fraction < 0.45)]))


def some_weights(rng: Generator, draws: int, *, truncated: bool) -> Array:
    """Shuffled Pareto quantiles, whose largest lie below the fitted ones or else above them."""
    levels = (np.arange(draws) + rng.uniform(0.3, 0.7, draws)) / draws
    weights = levels ** -rng.uniform(0.5, 0.9)
    if truncated:
        weights[:3] = weights[3] * np.array([1.03, 1.02, 1.01])
    else:
        weights[0] *= 3
    return rng.permutation(weights / weights.sum())


def both_tail_rules(rng: Generator, *, truncated: bool) -> list[Array]:
    """Below 225 draws the tail is a fifth of them, and above it three times their root."""
    sizes = awkward_count(rng, 80, 150), awkward_count(rng, 500, 900)
    return [some_weights(rng, size, truncated=truncated) for size in sizes]


def exact_psis(loglik: Array) -> tuple[Array, Array]:
    with warnings.catch_warnings(action="ignore", category=reference.ReliabilityWarning):
        result = reference.psis_loo(loglik)
    return result.pointwise, result.pareto_k


@refits.exact()
def test_scores_match_refits(answer: Answer, rng: Generator) -> None:
    """Each score is the exact log density from a fit to the other days"""
    for count, model in ((4, "linear"), (5, "interaction")):
        days = some_days(rng, count)
        prior = reference.NormalInverseGamma(*chapter_prior(model))
        fitted = reference.fit_arrays(design_matrix(days, model), days["orders"], prior)
        exact = reference.exact_loo(fitted).pointwise
        expect.close("The leave-one-out log densities", answer(days, model), exact)


@raw.exact(1.5)
def test_weights_remove_the_day(answer: Answer, rng: Generator) -> None:
    """The weights are proportional to one over the likelihood, and sum to 1"""
    for draws in (6, 200):
        loglik = some_loglik(rng, draws, 1)[:, 0]
        expect.close("The weights", answer(loglik), special.softmax(-loglik))


far_from_zero = st.builds(
    lambda level, gaps: level + np.array(gaps, dtype=float),
    st.sampled_from([-1000, 1000]),
    st.lists(st.integers(-30, 30), min_size=2, max_size=5),
)


@raw.exact(0.5, examples=far_from_zero)
def test_weights_do_not_overflow(answer: Answer, loglik: Array) -> None:
    """They are right when the log likelihoods are near ±1000"""
    expect.close("The weights", answer(loglik), special.softmax(-loglik))


def weighted_draws(rng: Generator) -> tuple[Array, Array, Array]:
    """Busy draws are also noisy and heavy, so no pair can be split and no weight ignored."""
    order = rng.permutation(12)
    mu = rng.uniform(300, 600) + 35 * order + rng.uniform(-5, 5, 12)
    sigma = rng.uniform(7, 9) * 1.35**order
    return mu, sigma, special.softmax(rng.uniform(0.12, 0.16) * order)


@forecast.stochastic(1.5)
def test_outcomes_follow_the_mixture(answer: Answer, rng: Generator) -> None:
    """The outcomes are independent draws from the weighted mixture of normals"""
    mu, sigma, weights = weighted_draws(rng)
    count = int(rng.integers(5000, 6000))
    orders = read.array(answer(mu, sigma, weights, count, rng), count)
    # Outcomes may come grouped by draw, so their order says nothing.
    below = special.ndtr((rng.permutation(orders)[:, None] - mu) / sigma) @ weights
    expect.standard_normal("the outcomes' normal scores", expect.normal_scores(below))
    expect.that(
        len(np.unique(orders)) > 0.99 * count,
        "Many outcomes are exactly equal, so they do not each have noise of their own.",
    )


@forecast.repeats_differ(0.5)
def test_outcomes_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new outcomes"""
    return *weighted_draws(rng), 10, rng


def expect_density(answer: Answer, rng: Generator, level: float) -> None:
    for draws in (5, 200):
        loglik, weights = some_loglik(rng, draws, 1)[:, 0] + level, rng.dirichlet(np.ones(draws))
        exact = special.logsumexp(loglik, b=weights)
        expect.close("The log density", answer(loglik, weights), exact, rtol=0, atol=1e-6)


@density.exact(1.5)
def test_density_for_any_weights(answer: Answer, rng: Generator) -> None:
    """It is the log of the weighted mean likelihood, for any weights"""
    expect_density(answer, rng, 0)


@density.exact(0.5)
def test_density_does_not_underflow(answer: Answer, rng: Generator) -> None:
    """It is right when the log likelihoods are near ±1000"""
    for level in (-1000, 1000):
        expect_density(answer, rng, level)


def tails_found(answer: Answer, rng: Generator) -> list[tuple[list[object], Array]]:
    """Each result beside the right cutoff and tail, in rising order."""
    return [
        (
            read.parts(answer(weights), 4),
            np.sort(weights)[-reference.tail_length(len(weights)) - 1 :],
        )
        for weights in both_tail_rules(rng, truncated=False)
    ]


@tail.exact()
def test_tail_and_cutoff(answer: Answer, rng: Generator) -> None:
    """The tail's length and cutoff are right, for few draws and for many"""
    for (length, cutoff, _, _), largest in tails_found(answer, rng):
        expect.close("The tail's length M", length, len(largest) - 1)
        expect.close("The cutoff", cutoff, largest[0])


@tail.exact()
def test_tail_fit(answer: Answer, rng: Generator) -> None:
    """The shape and scale are those of the excesses over the cutoff"""
    for (_, _, k, scale), largest in tails_found(answer, rng):
        exact_k, exact_scale = reference.fit_generalized_pareto(largest[1:] - largest[0])
        expect.close("The shape k", k, exact_k)
        expect.close("The scale", scale, exact_scale)


def expect_smoothed(answer: Answer, inputs: list[Array]) -> None:
    for weights in inputs:
        smoothed, k = read.parts(answer(weights), 2)
        exact = reference.pareto_smooth(np.log(weights))
        expect.close("The smoothed weights", smoothed, exact.weights)
        expect.close("The shape k", k, exact.pareto_k)


@smooth.exact(2)
def test_tail_is_replaced(answer: Answer, rng: Generator) -> None:
    """The tail is replaced by the fit's quantiles, in place, and the weights sum to 1"""
    expect_smoothed(answer, both_tail_rules(rng, truncated=False))


@smooth.exact(1)
def test_tail_is_truncated(answer: Answer, rng: Generator) -> None:
    """Quantiles above the largest raw weight are truncated before normalising"""
    expect_smoothed(answer, both_tail_rules(rng, truncated=True))


def psis_found(answer: Answer, rng: Generator, part: int, label: str) -> None:
    for draws, days in ((awkward_count(rng, 60, 120), 2), (awkward_count(rng, 300, 500), 3)):
        loglik = some_loglik(rng, draws, days)
        expect.close(label, read.parts(answer(loglik), 2)[part], exact_psis(loglik)[part])


@psis.exact(1.5)
def test_psis_scores(answer: Answer, rng: Generator) -> None:
    """Each day's log density uses that day's smoothed weights"""
    psis_found(answer, rng, 0, "The log densities")


@psis.exact(0.5)
def test_psis_shapes(answer: Answer, rng: Generator) -> None:
    """Each day has its own Pareto k"""
    psis_found(answer, rng, 1, "The values of k")


class Stream:
    """Hands out rows that were drawn beforehand, so that every repeat's result is known."""

    def __init__(self, rows: Array) -> None:
        self.rows, self.taken = rows, 0

    def draw(self, n_draws: int, rng: Generator) -> Array:
        self.taken += n_draws
        return self.rows.take(range(self.taken - n_draws, self.taken), axis=0, mode="wrap")


@repeat.exact(1.5)
def test_repeats_use_new_draws(answer: Answer, rng: Generator) -> None:
    """Each row holds k and the signed error from that repeat's own draws"""
    for n_repeats, days in ((3, 2), (2, 3)):
        n_draws = awkward_count(rng, 60, 120)
        # One spare set, for an answer that first tries the function to learn its shape.
        stream = Stream(some_loglik(rng, (n_repeats + 1) * n_draws, days))
        exact = rng.uniform(-9, -6, days) + np.where(np.arange(days) % 2, -6, 4)
        found = read.parts(answer(stream.draw, exact, n_draws, n_repeats, rng), 2)
        spare = stream.taken - n_repeats * n_draws
        start = spare if 0 <= spare <= n_draws else 0
        used = stream.rows[start : start + n_repeats * n_draws]
        scores, k = exact_psis(np.hstack(np.split(used, n_repeats)))
        expect.close("The values of k", found[0], k.reshape(n_repeats, days))
        expect.close("The errors", found[1], scores.reshape(n_repeats, days) - exact)


@repeat.repeats_differ(0.5)
def test_experiment_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call runs a new experiment"""

    def draw_loglik(n_draws: int, rng: Generator) -> Array:
        return some_loglik(rng, n_draws, 2)

    return draw_loglik, rng.uniform(-8, -5, 2), 41, 1, rng
