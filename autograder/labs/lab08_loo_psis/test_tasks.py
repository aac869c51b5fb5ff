"""Lab 8's hidden tests."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

import reference
from autograder.rule import Answer, Array, Generator, Task, draws, either_type, expect, read
from autograder.rule.domain import (
    LEAD,
    SLIGHT,
    each_apart,
    leading_pair,
    lone_outliers,
    nearly_equal,
)
from labkit.design import chapter_prior, design_matrix

from . import inputs

refits = Task("exact_loo", "Exact LOO")
raw = Task("raw_weights", "The raw weights")
forecast = Task("simulate_left_out", "Forecast from weighted draws", time_factor=2)
density = Task("weighted_log_density", "The weighted log density")
tail = Task("fit_tail", "Fit the tail")
smooth = Task("smooth_weights", "Smooth the weights")
psis = Task("psis_loo", "PSIS-LOO")
repeat = Task("repeat_psis", "k against error")


def exact_psis(loglik: Array) -> tuple[Array, Array]:
    with warnings.catch_warnings(action="ignore", category=reference.ReliabilityWarning):
        result = reference.psis_loo(loglik)
    return result.pointwise, result.pareto_k


def exact_weights(loglik_i: Array) -> Array:
    if len(loglik_i) == 1:
        return np.ones(1)  # the library wants two draws, for a standard error
    with warnings.catch_warnings(action="ignore", category=reference.ReliabilityWarning):
        return reference.importance_sampling(loglik_i, -loglik_i).weights


def expect_refits(answer: Answer, days: pd.DataFrame, model: str) -> None:
    prior = reference.NormalInverseGamma(*chapter_prior(model))
    fitted = reference.fit_arrays(design_matrix(days, model), days["orders"], prior)
    exact = reference.exact_loo(fitted).pointwise
    expect.close("The leave-one-out log densities", answer(days, model), exact)


@refits.exact(2)
def test_scores_match_refits(answer: Answer, rng: Generator) -> None:
    """Each score is the exact log density from a fit to the other days"""
    for count, model in ((3, "linear"), (5, "interaction"), (4, "subsidy_weekend")):
        expect_refits(answer, inputs.some_days(rng, count), model)


@refits.exact(1)
def test_scores_of_a_longer_table(answer: Answer, rng: Generator) -> None:
    """It is right for a longer table, with an outlier and with days that look alike"""
    expect_refits(answer, inputs.awkward_days(rng), "quadratic")


@raw.agrees(1.5, inputs.one_day, label="The weights")
def test_weights_remove_the_day(loglik_i: Array) -> Array:
    """The weights are proportional to one over the likelihood, and sum to 1"""
    return exact_weights(loglik_i)


@raw.exact(0.25)
def test_weights_do_not_overflow(answer: Answer, rng: Generator) -> None:
    """They are right when the log likelihoods are near ±1000"""
    cases = [*inputs.far_below.cases(rng), *inputs.far_above.cases(rng)]
    for (loglik,), got in answer.over(cases):
        expect.close("The weights", got, exact_weights(loglik))


@raw.exact(0.25)
def test_weights_keep_their_digits(answer: Answer, rng: Generator) -> None:
    """They are right when exp only just copes, and when the draws disagree by hundreds"""
    near = inputs.NEARLY_UNDERFLOWS + rng.uniform(-1, 1, 4)
    # The task bounds their distance from the mean, so a shift by that stays safe.
    days = [near, -near, inputs.far_apart(rng), *lone_outliers(rng, 3)]
    days += [*lone_outliers(rng, 7, together=2), nearly_equal(rng, -1000, 3)]
    days.append(-300 - leading_pair(rng))
    for (loglik,), got in answer.over((day,) for day in days):
        expect.close("The weights", got, exact_weights(loglik))
    either_type(answer, np.array([-3.0, -5, -4]))


@forecast.stochastic(1)
def test_outcomes_follow_the_mixture(answer: Answer, rng: Generator) -> None:
    """The outcomes are independent draws from the weighted mixture of normals"""
    mu, sigma, weights = inputs.weighted_draws(rng)
    count = int(rng.integers(5000, 6000))
    orders = read.array(answer(mu, sigma, weights, count, rng), count)
    # Outcomes may come grouped by draw, so their order says nothing.
    below = special.ndtr((rng.permutation(orders)[:, None] - mu) / sigma) @ weights
    expect.standard_normal("the outcomes' normal scores", expect.normal_scores(below))
    draws.continuous("the outcomes", orders)

    def outcomes_of(count: int) -> draws.NormalCall:
        return (
            (np.full(2, mu[0]), np.full(2, sigma[0]), np.full(2, 0.5), count, rng),
            mu[0],
            sigma[0],
        )

    draws.far_tails("the outcomes", answer, outcomes_of, 250_000)


def picks_and_noise(orders: Array, mu: Array, sigma: Array) -> tuple[NDArray[np.intp], Array]:
    picked = np.abs(orders[..., None] - mu).argmin(axis=-1)
    return picked, (orders - mu[picked]) / sigma[picked]


@forecast.stochastic(0.25, extra=True)
def test_outcomes_are_left_as_drawn(answer: Answer, rng: Generator) -> None:
    """Each outcome has normal noise of its own, not rounded or clipped, and light draws count"""
    (mu, sigma, weights), count = inputs.separate_draws(rng), 4100
    orders = read.array(answer(mu, sigma, weights, count, rng), count)
    picked, _ = picks_and_noise(orders, mu, sigma)
    shares = np.mean(picked[:, None] == np.arange(len(mu)), axis=0)
    expect.proportion("Share of the outcomes from each draw", shares, weights, count)
    draws.normal("the outcomes", orders, mu[picked], sigma[picked])
    quiet = read.array(answer(np.zeros(2), np.full(2, draws.TINY), np.full(2, 0.5), 5, rng), 5)
    draws.confined("the outcomes", quiet, draws.TINY)
    # This task forbids rounding, so even four decimals count. Single precision loses about ten.
    with expect.side_condition():
        expect.that(
            len(np.unique(orders)) > 0.95 * count,
            "Many outcomes are exactly equal, as if they had been rounded or resampled.",
        )
    either_type(answer, np.array([3.0, 9]), np.array([1.0, 2]), np.array([0.3, 0.7]), 5, rng)


@forecast.stochastic(0.25, extra=True)
def test_few_outcomes_are_independent(answer: Answer, rng: Generator) -> None:
    """From call to call, a few outcomes vary as independent ones should"""
    calls, mu, sigma = 200, rng.permutation([0.0, 100, 200]), rng.uniform(2, 4, 3)
    weights = np.array([0.5, 0.25, 0.25])
    orders = read.arrays(answer.repeat(calls, mu, sigma, weights, 2, rng), 2)
    picked, noise = picks_and_noise(orders, mu, sigma)
    label = "Share of calls whose two outcomes come from the same draw"
    expect.proportion(label, np.mean(picked[:, 0] == picked[:, 1]), weights @ weights, calls)
    expect.spread("Standard deviation of the total noise of a call", noise.sum(axis=1), np.sqrt(2))
    alone = read.number(answer(mu[:1], sigma[:1], np.ones(1), 1, rng))
    expect.normal("The one outcome from a single draw", alone, mu[0], sigma[0])
    # One heavy draw, and thousands of light ones, of which the last thousand stand apart.
    mu, weights = np.repeat([0.0, 100, 200], [1, 4000, 1000]), np.append(0.8, np.full(5000, 4e-5))
    weights[1:] *= np.repeat([0.25, 4], [4000, 1000])
    orders = read.array(answer(mu, np.ones(len(mu)), weights, 300, rng), 300)
    label = "Share of the outcomes from the last 1,000 of 5,001 draws"
    expect.proportion(label, np.mean(orders > 150), 0.16, 300)
    mu, sigma, weights = inputs.twin_draws(rng)
    orders = read.array(answer(mu, sigma, weights, 2100, rng), 2100)
    nearest = np.abs(orders[:, None] - mu).argmin(axis=1)  # the first of its pair
    draws.picks("the draws", nearest + (np.abs(orders - mu[nearest]) > 1e-4), weights)


def hundreds_and_rest(outcomes: object) -> tuple[Array, Array]:
    picked, noise = np.divmod(read.array(outcomes, 10), 100)
    return picked, noise.round(6)


@forecast.repeats_differ(0.5, parts=hundreds_and_rest)
def test_outcomes_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new outcomes"""
    # An outcome's hundreds give its draw, and the rest its noise.
    return 50.0 + 100 * rng.permutation(8), np.full(8, 3.0), np.full(8, 1 / 8), 10, rng


@density.agrees(1.5, inputs.weighted_day, label="The log density")
def test_density_for_any_weights(loglik_i: Array, weights: Array) -> float:
    """It is the log of the weighted mean likelihood, for any weights"""
    return float(special.logsumexp(loglik_i, b=weights))


@density.exact(0.5)
def test_density_does_not_underflow(answer: Answer, rng: Generator) -> None:
    """It is right when the log likelihoods are near ±1000"""
    sizes = (-1000, 5), (1000, 5), (-1000, 200), (1000, 200), (-1000, 1)
    days = [inputs.some_loglik(rng, count, 1)[:, 0] + level for level, count in sizes]
    expect_density(answer, days, rng)
    with expect.side_condition(0.5):
        near = inputs.NEARLY_UNDERFLOWS + rng.uniform(-1, 1, 4)
        expect_density(answer, [near, inputs.far_apart(rng), *lone_outliers(rng, 15)], rng)
        expect_density(
            answer, [*lone_outliers(rng, 7, together=2), nearly_equal(rng, 1000, 3)], rng
        )
        # Each draw in turn is far behind or far ahead, and a weight of 1e-200 still counts.
        usual, weights = rng.uniform(-1, 1, 4), np.array([0.2, 0.5, 1e-200, 0.3])
        cases = [(each, weights) for gap in (-900, 900) for each in each_apart(usual, gap)]
        ahead = usual - [LEAD, LEAD, 0, LEAD]
        cases.append((ahead, np.array([0.2, 0.5, SLIGHT, 0.3])))
        for (loglik, shares), got in answer.over(cases):
            expect.close("The log density", got, special.logsumexp(loglik, b=shares))


def expect_density(answer: Answer, days: list[Array], rng: Generator) -> None:
    cases = [(loglik, rng.dirichlet(np.ones(len(loglik)))) for loglik in days]
    for (loglik, weights), got in answer.over(cases):
        expect.close("The log density", got, special.logsumexp(loglik, b=weights))


def tails_found(answer: Answer, rng: Generator) -> list[tuple[list[object], Array]]:
    """Each result beside the right cutoff and tail, in rising order."""
    return [
        (
            read.parts(answer(weights), 4),
            np.sort(weights)[-reference.tail_length(len(weights)) - 1 :],
        )
        for weights in inputs.all_kinds_of_weights(rng, truncated=False)
    ]


@tail.exact()
def test_tail_and_cutoff(answer: Answer, rng: Generator) -> None:
    """The tail's length and cutoff are right, for few draws and for many"""
    for (length, cutoff, _, _), largest in tails_found(answer, rng):
        expect.close("The tail's length M", length, len(largest) - 1)
        expect.close("The cutoff", cutoff, largest[0], atol=0)


@tail.exact()
def test_tail_fit(answer: Answer, rng: Generator) -> None:
    """The shape and scale are those of the excesses over the cutoff"""
    for (_, _, k, scale), largest in tails_found(answer, rng):
        exact_k, exact_scale = reference.fit_generalized_pareto(largest[1:] - largest[0])
        expect.close("The shape k", k, exact_k)
        expect.close("The scale", scale, exact_scale, atol=0)


def expect_smoothed(answer: Answer, cases: list[Array]) -> None:
    for weights in cases:
        smoothed, k = read.parts(answer(weights), 2)
        exact = reference.pareto_smooth(np.log(weights))
        expect.close("The smoothed weights", smoothed, exact.weights)
        expect.close("The shape k", k, exact.pareto_k)


@smooth.exact(2)
def test_tail_is_replaced(answer: Answer, rng: Generator) -> None:
    """The tail is replaced by the fit's quantiles, in place, and the weights sum to 1"""
    expect_smoothed(answer, inputs.all_kinds_of_weights(rng, truncated=False))
    with expect.side_condition():
        expect_smoothed(answer, [inputs.nearly_exponential(rng)])


@smooth.exact(1)
def test_tail_is_truncated(answer: Answer, rng: Generator) -> None:
    """Quantiles above the largest raw weight are truncated before normalising"""
    expect_smoothed(answer, inputs.all_kinds_of_weights(rng, truncated=True))


def expect_psis(answer: Answer, rng: Generator, part: int, label: str) -> None:
    cases = [inputs.some_loglik(rng, inputs.awkward_count(rng, 60, 120), 2)]
    shapes = (inputs.awkward_count(rng, 300, 500), 5), (inputs.MANY_DRAWS, 1)
    cases += [inputs.days_of_every_kind(rng, *shape) for shape in shapes]
    # Days may outnumber draws or equal them. Each of the two checks tries one.
    cases.append(inputs.some_loglik(rng, 25, 26 - part))
    cases[-1][:, 9] = cases[-1][:, 4]  # twins
    for loglik in cases:
        expect.close(label, read.parts(answer(loglik), 2)[part], exact_psis(loglik)[part])


@psis.exact(1.25)
def test_psis_scores(answer: Answer, rng: Generator) -> None:
    """Each day's log density uses that day's smoothed weights"""
    expect_psis(answer, rng, 0, "The log densities")


@psis.exact(0.5)
def test_psis_shapes(answer: Answer, rng: Generator) -> None:
    """Each day has its own Pareto k"""
    expect_psis(answer, rng, 1, "The values of k")


@psis.exact(0.25)
def test_psis_far_from_zero(answer: Answer, rng: Generator) -> None:
    """It is right when some days' log likelihoods are near ±1000"""
    for levels in ([0, -1000, 1000], [-1000, -1000]):
        loglik = inputs.some_loglik(rng, 60, len(levels)) + levels
        loglik[[7, 8], -1] += -45, 520  # and two draws lie far from the rest
        loglik[[3, 40], 0] -= 660, 657  # on the first day, two dwarf the rest
        (scores, k), exact = read.parts(answer(loglik), 2), exact_psis(loglik)
        expect.close("The log densities", scores, exact[0])
        expect.close("The values of k", k, exact[1])
