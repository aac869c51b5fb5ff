"""Lab 0's tasks, and the hidden tests of Tasks 4 to 8."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

import reference
from autograder.rule import Answer, Array, Generator, Task, either_type, expect, quantiles, read

from . import inputs
from .inputs import (
    regression,
    wide_posterior,
)

sigmas = Task("draw_sigma", "Draw the noise level")
betas = Task("draw_beta", "Draw the coefficients")
nights = Task("simulate_nights", "Simulate the nights", time_factor=3)
implausible = Task("implausible_shares", "How often is the prior absurd?")
update = Task("update", "The conjugate update")
intervals = Task("intervals", "Two intervals", time_factor=3)
split = Task("variance_split", "Split the variance")
decision = Task("capacity_decision", "Call in the riders?")


def expect_shares(got: Any, orders: Array, low: float, high: float) -> None:
    counts = np.count_nonzero(orders != orders.clip(low, high), axis=1)
    single, whole = read.parts(got, 2)
    expect.close("The share of nights", single, counts.sum() / orders.size)
    expect.close("The share of data sets", whole, np.count_nonzero(counts) / len(counts))


@implausible.exact(0.75)
def test_implausible_shares(answer: Answer, rng: Generator) -> None:
    """Both shares are right, and a night exactly on a limit is plausible"""
    for shape in ((int(rng.integers(150, 250)), 6), (int(rng.integers(60, 90)), 11)):
        low, high = 10.0 * rng.choice([-5, -3, 2, 4]), 10.0 * rng.integers(95, 110)
        orders = np.round(rng.normal(500, 300, shape))
        orders[:2] = 500
        orders[0, :2], orders[1, 0] = low, high
        expect_shares(answer(orders, low, high), orders, low, high)


@implausible.exact(0.25, extra=True)
def test_shares_of_any_table(answer: Answer, rng: Generator) -> None:
    """They are right for tables of any shape, and for any limits"""
    for case, got in answer.over(inputs.any_limits.cases(rng)):
        expect_shares(got, *case)


def expect_posteriors(answer: Answer, cases: Iterable[Any], names: str) -> None:
    for given, got in answer.over(cases):
        exact = reference.NormalInverseGamma(*given[2:]).update(*given[:2])
        found = dict(zip("bVad", read.parts(got, 4), strict=True))
        for name in names:
            expect.close(f"The posterior's {name}", found[name], getattr(exact, name), atol=1e-6)


@update.exact(1.5)
def test_coefficient_update(answer: Answer, rng: Generator) -> None:
    """b and V are right, for priors with correlated coefficients"""
    shapes = (int(rng.integers(8, 15)), 3), (int(rng.integers(30, 60)), 5)
    expect_posteriors(answer, [regression(rng, *shape) for shape in shapes], "Vb")


@update.exact(1)
def test_variance_update(answer: Answer, rng: Generator) -> None:
    """a and d are right"""
    shapes = (2 * int(rng.integers(4, 8)) + 1, 3), (int(rng.integers(30, 60)), 5)
    expect_posteriors(answer, [regression(rng, *shape) for shape in shapes], "ad")


@update.exact(0.5)
def test_update_for_any_design(answer: Answer, rng: Generator) -> None:
    """It is right for any design and prior, also with fewer nights than coefficients"""
    expect_posteriors(answer, inputs.any_regression.cases(rng), "Vbad")
    with expect.side_condition(0.5):
        expect_posteriors(answer, inputs.unusual_regressions(rng), "Vbad")
    X, y, b0, _, a0, d0 = regression(rng, 5, 2)
    either_type(answer, X.round(), y.round(), b0.round(), np.eye(2) + 2, a0, d0)


def levels(rng: Generator) -> tuple[float, float]:
    return round(rng.uniform(0.55, 0.65), 2), round(rng.uniform(0.86, 0.94), 2)


def both_intervals(value: object) -> list[Array]:
    return [read.array(pair, 2, "Each interval") for pair in read.parts(value, 2)]


def expect_quantiles(found: Array, mu: Array, level: float) -> None:
    """Every rule for a sample quantile lands within two draws of the linear one."""
    ends, slack = np.array([1 - level, 1 + level]) / 2, 2 / len(mu)
    low, high = np.quantile(mu, np.clip([ends - slack, ends + slack], 0, 1))
    expect.between("The interval for the mean", found, low, high)


@intervals.exact(0.75)
def test_interval_of_the_mean(answer: Answer, rng: Generator) -> None:
    """The first interval runs between the right quantiles of the mean"""
    x, beta, sigma = wide_posterior(rng, 1000)
    for level in levels(rng):
        found, night = both_intervals(answer(x, beta, sigma, level, rng))
        if np.ptp(found) > 1.1 * np.ptp(night):
            expect.that(False, "The first interval, for the mean, should be the narrower one.")
            return
        expect_quantiles(found, beta @ x, level)


@intervals.exact(0.25, extra=True)
def test_intervals_use_every_draw(answer: Answer, rng: Generator) -> None:
    """Both intervals use every draw once, at any level, and for any x"""
    # In the longest, a level or a tail that is rounded to three decimals moves each end five ranks.
    settings = (201, 1, 0.2), (1000, 2, 0.95), (20_001, 7, 0.9985), (2000, 3, 0.683)
    for count, terms, level in settings:
        x, beta = rng.uniform(-2, -0.5, terms), rng.gamma(2, 0.05, (count, terms))
        beta, sigma = beta[np.argsort(beta @ x)], np.full(count, 1e-7)
        if terms == 3:
            beta[700:1100] = beta[700]  # a draw that recurs counts each time
        backwards, _ = both_intervals(answer(x, beta[::-1], sigma, level, rng))
        found, night = both_intervals(answer(x, beta, sigma, level, rng))
        expect_quantiles(found, beta @ x, level)
        expect.that(
            np.allclose(found, backwards, rtol=1e-5),
            "The interval for the mean changes when the same draws come in reverse order.",
        )
        # Whatever its rule, an end's rank among the means is within two of the linear one's.
        ranks = np.searchsorted(beta @ x, night[:, None] + [-1e-4, 1e-4]) / (count - 1)
        wanted, slack = np.array([1 - level, 1 + level]) / 2, 3 / count
        expect.that(
            np.all((ranks[:, 0] - slack <= wanted) & (wanted <= ranks[:, 1] + slack)),
            "Here sigma is almost 0, so with one night for each draw, the night's interval "
            "should run between the same quantiles of the mean.",
        )
    # Two close quantiles of the same nights are in order. Those of separate nights often cross.
    calls = answer.repeat(
        30, np.ones(2), rng.normal(300, 1, (101, 2)), np.full(101, 60.0), 0.04, rng
    )
    low, high = np.transpose([both_intervals(call)[1] for call in calls])
    quantiles.in_order(low, high)
    few = np.ones(1), np.arange(9.0)[:, None] ** 2
    either_type(answer, *few, np.full(9, 2.0), 0.6, rng)
    if (got := answer.attempt(*few, np.full(9, 0.01), 0.95, rng)) is not None:
        for ends in both_intervals(got):
            quantiles.enclose(ends, 4, 36)
    # Noise moves the 30% and 70% points inwards here, by 0.67 sds.
    mu = inputs.two_camps(rng)
    with expect.side_condition(0.5):
        got = answer(np.ones(1), mu[:, None], np.full(len(mu), 9.0), 0.4, rng)
        found, night = both_intervals(got)
        expect_quantiles(found, mu, 0.4)
        expect.that(
            np.all(np.abs(night) < 100),
            "The night's interval should come from the simulated nights alone. Here it is "
            "narrower than the mean's.",
        )


@intervals.stochastic(1)
def test_interval_of_a_night(answer: Answer, rng: Generator) -> None:
    """The second interval leaves the right share of nights on each side"""
    x, beta, sigma = wide_posterior(rng, 8000)
    mu = beta @ x
    for level in levels(rng):
        _, ends = both_intervals(answer(x, beta, sigma, level, rng))
        below = [1 - reference.averaged_exceedance(mu, sigma, end).value for end in ends]
        # This is the law under resampling. One night for each draw varies a little less.
        exact = quantiles.law(len(mu), np.array([1 - level, 1 + level]) / 2)
        expect.follows("Probability of a night below each end of its interval", below, exact)


@intervals.stochastic(0.5)
def test_interval_varies_as_it_should(answer: Answer, rng: Generator) -> None:
    """From call to call it varies as one simulated night per draw should"""
    n_draws, x, sd = 81, np.array([1, rng.uniform(1.5, 2.5), -1]), rng.uniform(40, 90)
    b = rng.normal([500, 40, 20], 15)
    b[0] += 0.1 * sd - b @ x  # every mean is positive, but the lower end is not
    calls = answer.repeat(170, x, np.tile(b, (n_draws, 1)), np.full(n_draws, sd), 0.5, rng)
    ends = np.stack([both_intervals(call)[1] for call in calls])
    quantiles.quartiles_vary(ends, b @ x, sd, n_draws)
    mu = quantiles.far_means(b[0], sd)
    far = answer(x[:1], mu[:, None], np.full(len(mu), sd), quantiles.FAR_LEVEL, rng)
    quantiles.reach_far(both_intervals(far)[1], b[0], sd)


@intervals.repeats_differ(0.5)
def test_interval_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new nights"""
    return *wide_posterior(rng, 40), 0.8, rng


def expect_split(answer: Answer, cases: Iterable[Any]) -> None:
    for (mu, sigma), got in answer.over(cases):
        noise, parameters = read.parts(got, 2)
        exact = reference.variance_split(mu, sigma)
        spread = np.squeeze(exact.parameters)
        expect.close("The noise part", noise, np.squeeze(exact.noise))
        unbiased = spread * len(mu) / (len(mu) - 1)
        expect.between("The parameter part", parameters, spread, unbiased, atol=1e-7)


@split.exact(1.5)
def test_variance_split(answer: Answer, rng: Generator) -> None:
    """Both parts are right on wide posteriors"""
    posteriors = [wide_posterior(rng, int(count)) for count in rng.integers([30, 300], [60, 600])]
    expect_split(answer, [(beta @ x, sigma) for x, beta, sigma in posteriors])


@split.exact(0.5, extra=True)
def test_split_of_any_draws(answer: Answer, rng: Generator) -> None:
    """They are right for two draws or thousands, of any sign and scale"""
    expect_split(answer, inputs.any_draws.cases(rng))
    either_type(answer, np.array([1.0, 2, 8]), np.array([1.0, 3, 2]))


def expect_decisions(answer: Answer, cases: Iterable[Any]) -> None:
    for (orders, capacity, cost, loss), got in answer.over(cases):
        exact = reference.cost_loss_decision(np.mean(orders > capacity), cost, loss)
        probability, act = read.parts(got, 2)
        expect.close("The probability of an overload", probability, exact.probability)
        expect.close("The decision (1 is True and 0 is False)", act, exact.act)


def decisions(rng: Generator, *situations: tuple[float, float]) -> Iterator[tuple[Any, ...]]:
    """Each has about this share of overloads, and riders at this multiple of their worth."""
    for share, margin in situations:
        orders = np.round(rng.normal(rng.uniform(500, 800), 60, int(rng.integers(300, 500))))
        capacity = float(np.quantile(orders, 1 - share, method="lower"))
        loss = float(rng.integers(800, 3000))
        yield orders, capacity, round(margin * loss * float(np.mean(orders > capacity)), 2), loss


@decision.exact(1.5)
def test_decision_follows_the_costs(answer: Answer, rng: Generator) -> None:
    """It acts on a small risk when that pays, and waits on a large one when it does not"""
    expect_decisions(answer, decisions(rng, (0.15, 0.9), (0.3, 1.1), (0.7, 1.1), (0.8, 0.9)))


@decision.exact(0.5)
def test_decision_in_any_case(answer: Answer, rng: Generator) -> None:
    """It is right for few nights, at capacity exactly, in a close call, and if acting never pays"""
    close_calls = decisions(rng, *((share, m) for share in (0.1, 0.4) for m in (0.9995, 1.0005)))
    expect_decisions(answer, [*inputs.any_decision.cases(rng), *close_calls])
