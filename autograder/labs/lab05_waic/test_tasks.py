"""Lab 5's hidden tests."""

import itertools

import numpy as np

import reference
from autograder.rule import Answer, Array, Generator, Task, draws, either_type, expect, read
from autograder.rule.domain import lone_outliers, nearly_equal

from . import inputs

loglik = Task("pointwise_loglik", "The pointwise log likelihood")
lppd = Task("pointwise_lppd", "The fit to each night")
penalty = Task("pointwise_p_waic", "The penalty for each night")
summary = Task("waic_summary", "The totals, and the warning count")
difference = Task("elpd_difference", "The paired difference")
bootstrap = Task("bootstrap_differences", "Other nights we might have had")
weights = Task("pseudo_weights", "Pseudo-weights")


def expect_loglik(answer: Answer, cases: list[tuple[Array, ...]]) -> None:
    for (y, mu, sigma), got in answer.over(cases):
        exact = reference.pointwise_loglik(y, mu, sigma)
        expect.close("The log likelihood", read.array(got, mu.shape), exact)


@loglik.exact(1.5)
def test_loglik(answer: Answer, rng: Generator) -> None:
    """Each entry is the log density of its night's orders, under its own draw"""
    typical, sharp = inputs.wide_draws(rng, 6, 4), inputs.sharp_draws(rng, 4, 5)
    rescaled = [tuple(unit * part for part in typical) for unit in (1e-18, 1e12)]
    y, mu, sigma = (part.round() for part in typical)
    rescaled.append((y + 2**23, mu + 2**23, sigma))  # `np.isclose` sees no residual here
    expect_loglik(answer, [typical, *inputs.nights_and_draws.cases(rng), sharp, *rescaled])
    either_type(answer, y, mu, sigma)


@loglik.exact(0.5)
def test_loglik_far_out(answer: Answer, rng: Generator) -> None:
    """It is right for a night hundreds of standard deviations from its mean"""
    for shape, distance in (((5, 3), 850), ((3, 8), -850)):
        y, mu, sigma = inputs.wide_draws(rng, *shape)
        y[1] += np.round(distance * sigma.min())
        expect_loglik(answer, [(y, mu, sigma)])
    # At about 38.5 standard deviations, a density is not yet 0 but has lost its digits.
    mu, sigma = np.zeros((3, 2)), rng.uniform(1, 1.001, 3)
    # A million out, any cap on the distance shows.
    expect_loglik(answer, [(np.array(y), mu, sigma) for y in ([38.4, -38.5], [1e6, -1e6])])


def expect_lppd(answer: Answer, cases: list[tuple[Array, ...]]) -> None:
    for (matrix,), got in answer.over(cases):
        exact = np.logaddexp.reduce(matrix, axis=0) - np.log(len(matrix))
        expect.close("Each night's lppd", read.array(got, len(exact)), exact)


@lppd.exact(2)
def test_lppd(answer: Answer, rng: Generator) -> None:
    """It is the log of each night's density, averaged over the draws"""
    expect_lppd(answer, [(inputs.wide_loglik(rng, 6, 4),), *inputs.logliks.cases(rng)])
    either_type(answer, np.array([[-3.0, -7], [-5, -6]]))


@lppd.exact(1)
def test_lppd_without_underflow(answer: Answer, rng: Generator) -> None:
    """It survives densities too small for a float, on every night, on one, or under some draws"""
    everywhere, one_night = inputs.wide_loglik(rng, 6, 4), inputs.wide_loglik(rng, 4, 7)
    one_night[:, 2] -= rng.uniform(9700, 9900)
    some_draws = inputs.wide_loglik(rng, 5, 3)
    some_draws[[0, 2, 4], [0, 1, 2]] -= rng.uniform(5000, 9000, 3)
    some_draws[:3, 0] -= 900
    nearly = inputs.NEARLY_UNDERFLOWS + rng.uniform(-1, 1, (4, 2))
    cases = everywhere - rng.uniform(900, 1500), one_night, some_draws, nearly, one_night[:1]
    pairs = np.column_stack(lone_outliers(rng, 15, together=2))
    alike = nearly_equal(rng, -9000, 6).reshape(3, 2)
    expect_lppd(answer, [(matrix,) for matrix in (*cases, pairs, alike)])


@penalty.exact(1.5)
def test_penalty(answer: Answer, rng: Generator) -> None:
    """It is the variance of each night's log likelihood over the draws"""
    typical = inputs.wide_loglik(rng, 9, 4)
    surprising = rng.normal([-900, -5, -8000, -6], [60, 0.03, 400, 0.0005], (9, 4))
    extremes = np.column_stack([inputs.ALIKE, [-10_000, -1, -5000, -3]])
    cases = [(typical,), *inputs.logliks_that_vary.cases(rng), (surprising,), (extremes,)]
    for (matrix,), got in answer.over(cases):
        exact, (count, nights) = matrix.var(axis=0, ddof=1), matrix.shape
        # The divisor is left to the next check.
        expect.between(
            "Each night's p_waic", read.array(got, nights), exact, exact * (1 - 1 / count)
        )


@penalty.agrees(0.5, inputs.logliks_that_vary, label="Each night's p_waic")
def test_penalty_divisor(loglik: Array) -> Array:
    """It divides by S - 1, for a handful of draws and for thousands"""
    return np.asarray(loglik.var(axis=0, ddof=1))


@summary.exact(1)
def test_totals(answer: Answer, rng: Generator) -> None:
    """elpd is the total fit less the total penalty, and WAIC is -2 times that"""
    for (fit, p_waic), got in answer.over(inputs.scored_nights.cases(rng)):
        exact, (elpd, waic) = np.sum(fit - p_waic), read.fields(got, ["elpd", "waic"])
        expect.close("The elpd", elpd, exact)
        expect.close("WAIC", waic, -2 * exact)


@summary.exact(1)
def test_flagged(answer: Answer, rng: Generator) -> None:
    """It counts the nights whose penalty is strictly above 0.4"""
    for (_, p_waic), got in answer.over(inputs.scored_nights.cases(rng)):
        [flagged] = read.fields(got, ["flagged"])
        expect.close("The number of flagged nights", flagged, np.sum(p_waic > 0.4))


@difference.exact(1)
def test_difference(answer: Answer, rng: Generator) -> None:
    """The difference is the first model's total minus the second's"""
    pairs = inputs.rivals(rng, 30), inputs.rivals(rng, 200)[::-1], inputs.rivals(rng, 2)
    for pair in (*pairs, *inputs.unusual_rivals(rng)):
        got, _ = read.parts(answer(*pair), 2)
        expect.close("The difference", got, reference.paired_difference(*pair)[0])


@difference.exact(1.5)
def test_error_is_paired(answer: Answer, rng: Generator) -> None:
    """The standard error is that of a sum of night-by-night differences"""
    for pair in (inputs.rivals(rng, int(rng.integers(30, 50))), *inputs.unusual_rivals(rng)):
        _, got = read.parts(answer(*pair), 2)
        _, exact = reference.paired_difference(*pair)
        # The divisor is left to the next check.
        expect.between("The standard error", got, exact, exact * np.sqrt(1 - 1 / len(pair[0])))


@difference.exact(0.5)
def test_error_of_few_nights(answer: Answer, rng: Generator) -> None:
    """The variance divides by n - 1, for a handful of nights and for a thousand"""
    for pair, result in answer.over([*inputs.few_nights.cases(rng), inputs.rivals(rng, 1100)]):
        _, got = read.parts(result, 2)
        # A one-pass variance can be off by 1e-13, and its root by 3e-7.
        expect.close("The standard error", got, reference.paired_difference(*pair)[1], atol=1e-6)


def expect_centre_and_spread(totals: Array, gaps: Array) -> None:
    nights = len(gaps)
    variance, fourth = (np.mean((gaps - gaps.mean()) ** power) for power in (2, 4))
    sd, kurtosis = np.sqrt(nights * variance), 3 + (fourth / variance**2 - 3) / nights
    expect.spread("Standard deviation of the totals", totals, sd, kurtosis=kurtosis)
    expect.mean("Mean of the totals", totals, gaps.sum(), sd)


@bootstrap.stochastic(1.5)
def test_resampled_totals(answer: Answer, rng: Generator) -> None:
    """The totals are independent, with the centre and spread of resampled pairs"""
    nights, n_resamples = int(rng.integers(25, 35)), int(rng.integers(2100, 2200))
    first, second = inputs.rivals(rng, nights)
    totals = read.array(answer(first, second, n_resamples, rng), n_resamples)
    expect_centre_and_spread(totals, first - second)
    expect.uncorrelated("Correlation between neighbouring totals", totals[:-1], totals[1:])
    draws.continuous("the totals", totals)
    first, second = inputs.drifting_rivals(rng)
    totals = read.array(answer(first, second, 150, rng), 150)
    expect_centre_and_spread(totals, first - second)
    with expect.side_condition():
        expect.that(
            np.allclose(8 * totals, np.round(8 * totals), rtol=0, atol=0.01),
            f"Every total should be the sum of {len(first)} nights' differences, repeats allowed.",
        )


def expect_possible_totals(label: str, totals: Array, gaps: Array, picks: int) -> None:
    """So few nights that every resample can be listed."""
    every = np.sum(list(itertools.product(gaps, repeat=picks)), axis=1)
    possible, ways = np.unique(every.round(9), return_counts=True)
    hits = np.abs(totals[:, None] - possible) < 2e-4
    expect.that(
        hits.any(axis=1).all(),
        f"Every total should be the sum of {picks} nights' differences, repeats allowed.",
    )
    expect.proportion(label, hits.mean(axis=0), ways / len(every), len(totals))


@bootstrap.stochastic(1)
def test_resamples_of_few_nights(answer: Answer, rng: Generator) -> None:
    """With very few nights, each possible total comes up as often as it should"""
    label = "Share of each possible total, from the smallest to the largest"
    # The first gaps give every choice of nights a total of its own. The second have ties.
    for pattern in ([1, 2, 6], [0, 0, 0, -1]):
        gaps = rng.permutation(pattern) * rng.uniform(0.1, 0.3)
        second = rng.uniform(-8, -6) + np.zeros(len(gaps))
        second[gaps != 0] += rng.uniform(-1, 1, np.count_nonzero(gaps))
        totals = read.array(answer(second + gaps, second, 600, rng), 600)
        expect_possible_totals(label, totals, gaps, len(gaps))
    # Two resamples add up as four picks do, unless one is balanced against the other or copies it.
    gaps, second = rng.uniform(0.1, 0.3) * np.array([-1, 2]), rng.uniform(-8, -6, 2)
    pairs = read.arrays(answer.repeat(160, second + gaps, second, 2, rng), 2)
    label = "Share of each possible sum of two resamples' totals, over calls"
    expect_possible_totals(label, pairs.sum(axis=1), gaps, 4)
    for totals in pairs.T:
        expect_possible_totals(
            "Share of each possible total in one place, over calls", totals, gaps, 2
        )
    only = answer(np.full(2, gaps[0] - 6), np.full(2, -6.0), 1, rng)
    expect.close("The one resample of two equal gaps", only, [2 * gaps[0]])
    with expect.side_condition():
        expect_equal_gaps(answer, rng)


def expect_equal_gaps(answer: Answer, rng: Generator) -> None:
    """A huge gap, and one that is tiny beside the scores. No cap on the resamples, either."""
    low = np.full(2, -8192.0)
    many = 3 if answer.loops((low, low, 3, rng), (low, low, 24, rng), 21) else 10_100
    cases = [(low + 8000, low, 3, rng), (low + 1 / 32, low, many, rng)]
    for (first, second, count, _), got in answer.over(cases):
        expect.close("The resamples of two equal gaps", got, np.full(count, np.sum(first - second)))


@bootstrap.repeats_differ(0.5)
def test_resamples_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call draws new resamples"""
    return *inputs.rivals(rng, 20), 15, rng


@weights.agrees(0.5, inputs.totals, label="The weights")
def test_weights(elpd: Array) -> Array:
    """They are proportional to exp(elpd), and add up to 1"""
    return reference.pseudo_weights(elpd).values


@weights.exact(0.5)
def test_weights_without_underflow(answer: Answer, rng: Generator) -> None:
    """They survive totals in the thousands, and a model far behind the rest"""
    close = rng.permutation(3) - rng.uniform(1200, 1200.5, 3)
    apart = np.array([-9000, close[0] - 3000, close[1] - 3000, -4300])
    scattered = np.array([-8000, close[2], -7000, close[0], -9500])
    nearly = inputs.NEARLY_UNDERFLOWS + rng.uniform(-1, 1, 3)
    # Totals that are large and close are still not tied.
    twins = rng.uniform(-9000, -8000) + np.array([0, 0.004, -11])
    cases = [close, apart, scattered, nearly, twins, nearly_equal(rng, -8000, 3)]
    cases += [3 * logs - 1200 for logs in lone_outliers(rng, 7, together=2)]
    cases.append(rng.permutation(3) - 2.0**21)  # below a usual start for a running maximum
    # Densities above 1 make a total positive. These are small enough for exp as they stand.
    high = rng.uniform(600, 700) + rng.permutation(3)
    cases += [high, np.array([high[0], -2500, high[1], -300])]
    for (elpd,), got in answer.over((case,) for case in cases):
        expect.close("The weights", got, reference.pseudo_weights(elpd).values)
    either_type(answer, np.array([-1201.0, -1200, -1203]))
