"""Lab 5's hidden tests."""

import itertools
import warnings

import numpy as np
from hypothesis import strategies as st

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, read
from reference.comparison.elpd import Waic

loglik = Task("pointwise_loglik", "The pointwise log likelihood")
lppd = Task("pointwise_lppd", "The fit to each night")
penalty = Task("pointwise_p_waic", "The penalty for each night")
summary = Task("waic_summary", "The totals, and the warning count")
difference = Task("elpd_difference", "The paired difference")
bootstrap = Task("bootstrap_differences", "Other nights we might have had")
weights = Task("pseudo_weights", "Pseudo-weights")

Pair = tuple[Array, Array]


def wide_draws(rng: Generator, draws: int, nights: int) -> tuple[Array, Array, Array]:
    """Orders, and a posterior so wide that no draw's mean or sigma can stand for another's."""
    centre = rng.uniform(400, 800, nights)
    y = np.round(rng.normal(centre, 50))
    return y, rng.normal(centre, 40, (draws, nights)), rng.uniform(35, 110, draws)


def wide_logliks(rng: Generator) -> list[Array]:
    """One with more draws than nights, and one with fewer."""
    shapes = (int(rng.integers(150, 250)), 14), (25, int(rng.integers(30, 40)))
    return [reference.pointwise_loglik(*wide_draws(rng, *shape)) for shape in shapes]


def exact_waic(matrix: Array) -> Waic:
    with warnings.catch_warnings(action="ignore", category=reference.ReliabilityWarning):
        return reference.waic(matrix)


def rivals(rng: Generator, nights: int) -> Pair:
    """Two models that find the same nights hard. The first is better on most."""
    shared = -5 - rng.exponential(1.5, nights)
    return shared, shared - 0.15 - 0.3 * rng.standard_normal(nights)


def as_columns(rows: list[tuple[int, int]]) -> Array:
    return np.array(rows, dtype=float)


def as_pair(rows: list[tuple[int, int]]) -> Pair:
    first, second = as_columns(rows).T
    return first, second


few_rows = st.lists(st.tuples(st.integers(-12, 0), st.integers(-12, 0)), min_size=2, max_size=6)


def expect_loglik(answer: Answer, y: Array, mu: Array, sigma: Array) -> None:
    got = read.array(answer(y, mu, sigma), mu.shape)
    expect.close("The log likelihood", got, reference.pointwise_loglik(y, mu, sigma))


@loglik.exact(1.5)
def test_loglik(answer: Answer, rng: Generator) -> None:
    """Each entry is the log density of its night's orders, under its own draw"""
    for shape in ((6, 6), (40, 9)):
        expect_loglik(answer, *wide_draws(rng, *shape))


@loglik.exact(0.5)
def test_loglik_far_out(answer: Answer, rng: Generator) -> None:
    """It is right for a night hundreds of standard deviations from its mean"""
    for shape in ((5, 3), (3, 8)):
        y, mu, sigma = wide_draws(rng, *shape)
        y[1] += 20_000
        expect_loglik(answer, y, mu, sigma)


def expect_lppd(answer: Answer, matrices: list[Array]) -> None:
    for matrix in matrices:
        exact = exact_waic(matrix)
        got = read.array(answer(matrix), matrix.shape[1])
        expect.close("Each night's lppd", got, exact.pointwise + exact.pointwise_p)


@lppd.exact(2)
def test_lppd(answer: Answer, rng: Generator) -> None:
    """It is the log of each night's density, averaged over the draws"""
    expect_lppd(answer, wide_logliks(rng))


@lppd.exact(1)
def test_lppd_without_underflow(answer: Answer, rng: Generator) -> None:
    """It survives densities too small for a float, on every night or on just one"""
    everywhere, one_night = wide_logliks(rng)
    one_night[:, 2] -= rng.uniform(2000, 9000)
    expect_lppd(answer, [everywhere - rng.uniform(900, 1500), one_night])


@penalty.exact(1.5)
def test_penalty(answer: Answer, rng: Generator) -> None:
    """It is the variance of each night's log likelihood over the draws"""
    for matrix in wide_logliks(rng):
        exact, (draws, nights) = exact_waic(matrix).pointwise_p, matrix.shape
        # The divisor is left to the next check.
        got = read.array(answer(matrix), nights)
        expect.between("Each night's p_waic", got, exact, exact * (1 - 1 / draws))


@penalty.exact(0.5, examples=few_rows.map(as_columns))
def test_penalty_of_few_draws(answer: Answer, example: Array) -> None:
    """It divides by S - 1, and is right for a handful of draws"""
    got = read.array(answer(example), 2)
    expect.close("Each night's p_waic", got, exact_waic(example).pointwise_p)


def scored_nights(rng: Generator, flagged: int) -> Pair:
    """Penalties on both sides of 0.4, some close to it, and two of exactly 0.4."""
    low = rng.uniform(0.01, 0.3, rng.integers(15, 30))
    p_waic = np.concatenate([low, [0.39, 0.4, 0.4, 0.41], rng.uniform(0.5, 2, flagged - 1)])
    return -5 - rng.exponential(1, len(p_waic)), rng.permutation(p_waic)


@summary.exact(1)
def test_totals(answer: Answer, rng: Generator) -> None:
    """elpd is the total fit less the total penalty, and WAIC is -2 times that"""
    for flagged in (1, 5):
        fit, p_waic = scored_nights(rng, flagged)
        exact = reference.Elpd("WAIC", fit - p_waic)
        elpd, waic = read.fields(answer(fit, p_waic), ["elpd", "waic"])
        expect.close("The elpd", elpd, exact.elpd)
        expect.close("WAIC", waic, exact.deviance)


@summary.exact(1)
def test_flagged(answer: Answer, rng: Generator) -> None:
    """It counts the nights whose penalty is strictly above 0.4"""
    for flagged in (int(rng.integers(2, 5)), int(rng.integers(6, 12))):
        [got] = read.fields(answer(*scored_nights(rng, flagged)), ["flagged"])
        expect.close("The number of flagged nights", got, flagged)


@difference.exact(1)
def test_difference(answer: Answer, rng: Generator) -> None:
    """The difference is the first model's total minus the second's"""
    for pair in (rivals(rng, 30), rivals(rng, 200)[::-1]):
        got, _ = read.parts(answer(*pair), 2)
        expect.close("The difference", got, reference.paired_difference(*pair)[0])


@difference.exact(1.5)
def test_error_is_paired(answer: Answer, rng: Generator) -> None:
    """The standard error is that of a sum of night-by-night differences"""
    for nights in (int(rng.integers(30, 50)), int(rng.integers(150, 250))):
        pair = rivals(rng, nights)
        _, got = read.parts(answer(*pair), 2)
        _, exact = reference.paired_difference(*pair)
        # The divisor is left to the next check.
        expect.between("The standard error", got, exact, exact * np.sqrt(1 - 1 / nights))


@difference.exact(0.5, examples=few_rows.map(as_pair))
def test_error_of_few_nights(answer: Answer, example: Pair) -> None:
    """The variance divides by n - 1, and is right for a handful of nights"""
    _, got = read.parts(answer(*example), 2)
    # A one-pass variance can be off by 1e-13, and its root by 3e-7.
    expect.close("The standard error", got, reference.paired_difference(*example)[1], atol=1e-6)


@bootstrap.stochastic(1.5)
def test_resampled_totals(answer: Answer, rng: Generator) -> None:
    """The totals are independent, with the centre and spread of resampled pairs"""
    nights, n_resamples = int(rng.integers(25, 35)), int(rng.integers(800, 900))
    first, second = rivals(rng, nights)
    totals = read.array(answer(first, second, n_resamples, rng), n_resamples)
    gaps = first - second
    variance, fourth = (np.mean((gaps - gaps.mean()) ** power) for power in (2, 4))
    sd, kurtosis = np.sqrt(nights * variance), 3 + (fourth / variance**2 - 3) / nights
    expect.spread("Standard deviation of the totals", totals, sd, kurtosis=kurtosis)
    expect.mean("Mean of the totals", totals, gaps.sum(), sd)
    expect.uncorrelated("Correlation between neighbouring totals", totals[:-1], totals[1:])


@bootstrap.stochastic(1)
def test_resamples_of_three_nights(answer: Answer, rng: Generator) -> None:
    """With three nights, each of the ten possible totals comes up as often as it should"""
    # Gaps this far apart give every choice of three nights a total of its own.
    gaps = rng.permutation([1.0, 2.0, 6.0]) * rng.uniform(0.1, 0.3)
    second, n_resamples = rng.uniform(-8, -6, 3), 600
    totals = read.array(answer(second + gaps, second, n_resamples, rng), n_resamples)
    every = np.sum(list(itertools.product(gaps, repeat=3)), axis=1)
    possible, ways = np.unique(every.round(9), return_counts=True)
    hits = np.abs(totals[:, None] - possible) < 1e-5
    expect.that(
        hits.any(axis=1).all(),
        "Every total should be the sum of three of the nights' differences, repeats allowed.",
    )
    label = "Share of each possible total, from the smallest to the largest"
    expect.proportion(label, hits.mean(axis=0), ways / len(every), n_resamples)


@bootstrap.repeats_differ(0.5)
def test_resamples_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call draws new resamples"""
    return *rivals(rng, 20), 15, rng


def expect_weights(answer: Answer, cases: list[Array]) -> None:
    for elpd in cases:
        got = read.array(answer(elpd), len(elpd))
        expect.close("The weights", got, np.asarray(reference.pseudo_weights(elpd)))


@weights.exact(0.5)
def test_weights(answer: Answer, rng: Generator) -> None:
    """They are proportional to exp(elpd), and add up to 1"""
    expect_weights(answer, [rng.permutation(k) - rng.uniform(20, 20.5, k) for k in (2, 5)])


@weights.exact(0.5)
def test_weights_without_underflow(answer: Answer, rng: Generator) -> None:
    """They survive totals in the thousands, and a model far behind the rest"""
    close = rng.permutation(3) - rng.uniform(1200, 1200.5, 3)
    expect_weights(answer, [close, np.array([-9000, close[0] - 3000, close[1] - 3000, -4300])])
