"""Lab 1's hidden tests."""

import math

import numpy as np
from scipy import special

import reference
from autograder.rule import Answer, Array, Formula, Generator, Task, draws, expect, read, recording
from autograder.rule.domain import PAST_CAPS

from . import inputs
from .inputs import (
    Posterior,
    decisive_posterior,
    draws_at,
    known_posterior,
    tails,
    thresholds,
    whole_draws,
    wide_draws,
)

simulate = Task("simulate_orders", "Simulate tomorrow", time_factor=3)
simulated = Task("simulated_exceedance", "The simulated share")
averaged = Task("averaged_exceedance", "The averaged tail probability")
simulated_se = Task("simulated_se", "The error of the simulated share")
averaged_se = Task("averaged_se", "The error of the averaged probability")
repeat = Task("repeat_experiment", "Repeat the whole experiment")
needed = Task("draws_needed", "The draws needed")

COLUMNS = "simulated", "averaged"
MANY_REPEATS = 3000  # some 45 pairs share a seed below 100,000, and `unshared` allows 19
SLOW_REPEAT = 300  # steps of Python


@simulate.stochastic(1.25)
def test_nights_follow_their_draws(answer: Answer, rng: Generator) -> None:
    """Each night is independent and normal, with its own draw's mean and sd"""
    mu, sigma = wide_draws(rng, 24_000)
    orders = read.array(answer(mu, sigma, rng), len(mu))
    draws.normal("the orders", orders, mu, sigma)
    draws.unstratified("the orders", (orders - mu) / sigma)

    def nights_of(count: int) -> draws.NormalCall:
        means, sds = np.resize(mu, count), np.resize(sigma, count)
        return (means, sds, rng), means, sds

    draws.far_tails("the orders", answer, nights_of, 250_000)


@simulate.stochastic(0.25, extra=True)
def test_nights_from_any_draws(answer: Answer, rng: Generator) -> None:
    """It is right for a single draw, negative means and small sds"""
    calls = answer.over(inputs.any_draws.cases(rng))
    scores = [(read.array(got, case.n) - case.mu) / case.sigma for case, got in calls]
    expect.standard_normal("the z-scores of the orders", np.concatenate(scores))
    _, sigma = wide_draws(rng, 2)
    mu = 0.1 * sigma  # every mean is positive, but many nights are not
    pairs = read.arrays(answer.repeat(120, mu, sigma, rng), 2)
    draws.across_calls("the z-scores of the orders", (pairs - mu) / sigma)
    quiet = read.array(answer(np.zeros(5), draws.tiny_sds(5), rng), 5)
    draws.confined("the orders", quiet, draws.tiny_sds(5))
    if (got := answer.attempt(*whole_draws(rng), rng)) is not None:
        draws.continuous("the orders", read.array(got, 30))


@simulate.repeats_differ(0.5)
def test_nights_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new nights"""
    return *wide_draws(rng, 20), rng


@simulated.stochastic(1.25)
def test_share_is_centred(answer: Answer, rng: Generator) -> None:
    """The share agrees with the exact probability, within Monte Carlo error"""
    mu, sigma = wide_draws(rng, 4000)
    low, high, _ = thresholds(mu)
    calls = [(mu, sigma, low, rng)]
    # Noise of the wrong size or shape shows most when all the draws are equally far out.
    for n, z in ((3000, 0.8), (9000, -1.8)):
        calls.append((*draws_at(rng, high, np.full(n, z)), high, rng))
    calls.append((np.full(600, high - 5), np.resize([0.5, 50], 600), high, rng))  # equal means
    calls.append((np.full(200, 5.0), np.full(200, 50.0), -5, rng))  # only noise goes below 0
    whole = True
    for call, got in answer.over(calls):
        q, share = tails(*call[:3]), read.number(got)
        whole &= abs(share - round(share * len(q)) / len(q)) < 6e-5  # allows four decimals
        se = np.sqrt(np.mean(q * (1 - q)) / len(q))
        exact = reference.averaged_exceedance(*call[:3]).value
        expect.normal("P(orders > threshold)", got, exact, se)
    # Noise that is clipped or truncated at 3 sds never gets this far.
    got = answer(*draws_at(rng, high, np.full(12_000, -3.01)), high, rng)
    with expect.side_condition():
        expect.that(whole, "The result should be a share of the nights, one for each draw.")
        hits = np.round(12_000 * read.number(got))
        expect.proportion("P(orders > threshold)", hits / 12_000, special.ndtr(-3.01), 12_000)


@simulated.stochastic(0.75)
def test_share_varies_as_it_should(answer: Answer, rng: Generator) -> None:
    """From call to call it varies as one simulated night per draw should"""
    n, z, threshold = 12, rng.uniform(-1.1, -1), int(rng.integers(500, 650))
    mu, sigma = draws_at(rng, threshold, np.full(n, z))
    shares = read.arrays(answer.repeat(320, mu, sigma, threshold, rng))
    q = special.ndtr(z)
    sd, kurtosis = np.sqrt(q * (1 - q) / n), 3 + (1 / (q * (1 - q)) - 6) / n
    expect.spread("Standard deviation of the share over calls", shares, sd, kurtosis=kurtosis)
    expect.mean("Mean of the share over calls", shares, q, sd)
    with expect.side_condition():
        expect.proportion("Share of calls that give 0", np.mean(shares == 0), (1 - q) ** n, 320)


@simulated.exact(0.5, extra=True)
def test_every_draw_counts_once(answer: Answer, rng: Generator) -> None:
    """Every draw is used exactly once"""
    settings = (7, rng.uniform(-9, -1)), (1, 0), (2, 0), (PAST_CAPS + 7, rng.uniform(500, 800))
    for n, threshold in settings:
        above = (np.arange(n) % 3 == 0) | (np.arange(n) > 4200)
        mu, sigma = draws_at(rng, threshold, np.where(above, 9, -9), scale=0.001)
        result = (answer.attempt if n == 1 else answer)(mu, sigma, threshold, rng)
        if n == 1 and result is None:  # for one draw SciPy's `rvs` gives a number, with no length
            continue
        got, share = read.number(result), above.mean()
        if abs(got - share) > 5e-4 * share * (1 - share) + 1e-12:  # allows four decimals
            expect.that(
                False,
                "Every mean here is 9 sds above or below the threshold, so the result should be "
                "the share of all the means that are above it.",
            )
            return
    # A floor under sigma lifts half of these nights over the threshold, and a margin none.
    quiet = draws_at(rng, 0, np.resize([-9, -9, -9, 9], 60), draws.TINY)
    with expect.side_condition():
        expect.close("P(orders > threshold)", answer(*quiet, 0, rng), 0.25)
    # Nights that take the type of whole-numbered means fall short of this threshold.
    whole = answer.attempt(np.resize([5, 4], 60), np.full(60, 0.02), 4.5, rng)
    if whole is not None:
        expect.close("P(orders > threshold)", whole, 0.5)


@simulated.repeats_differ(0.5)
def test_share_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new nights"""
    return *draws_at(rng, 600, np.zeros(300)), 600, rng


@averaged.exact(2)
def test_average_on_wide_posteriors(answer: Answer, rng: Generator) -> None:
    """It matches the exact average on wide posteriors"""
    mu, sigma = wide_draws(rng, 300)
    for call, got in answer.over((mu, sigma, threshold) for threshold in thresholds(mu)):
        expect.close("P(orders > threshold)", got, reference.averaged_exceedance(*call).value)
    whole = *whole_draws(rng), 660.5
    with expect.side_condition():
        if (got := answer.attempt(*whole)) is not None:
            expect.close("P(orders > threshold)", got, tails(*whole).mean())


@averaged.agrees(1, inputs.any_question, label="P(orders > threshold)")
def test_average_on_any_draws(mu: Array, sigma: Array, threshold: float) -> float:
    """It is right for few draws or many, for any threshold, and far in the tails"""
    return float(tails(mu, sigma, threshold).mean())


@simulated_se.exact()
def test_binomial_error(answer: Answer, rng: Generator) -> None:
    """It is the standard error of a mean of 0s and 1s"""
    for (p, n_draws), got in answer.over(inputs.any_share.cases(rng)):
        expect_error(got, p * (1 - p), n_draws)


@averaged_se.exact(1.5)
def test_error_on_wide_posteriors(answer: Answer, rng: Generator) -> None:
    """It matches the exact standard error on wide posteriors"""
    mu, sigma = wide_draws(rng, int(rng.integers(200, 400)))
    for call, got in answer.over((mu, sigma, threshold) for threshold in thresholds(mu)):
        exact = reference.averaged_exceedance(*call).mcse  # with the divisor S - 1
        expect_error(got, exact**2 * (len(mu) - 1), len(mu))


@averaged_se.exact(0.5)
def test_error_on_any_draws(answer: Answer, rng: Generator) -> None:
    """It is right for two draws or many, and for any threshold"""
    for case, got in answer.over(inputs.varied_tails.cases(rng)):
        expect_error(got, tails(*case).var(), len(case.mu))
    whole = *whole_draws(rng), 660.5
    if (got := answer.attempt(*whole)) is not None:
        expect_error(got, tails(*whole).var(), 30)


def expect_error(got: object, variance: float, n_draws: int) -> None:
    """`variance` has the divisor S, and S - 1 is right too."""
    either = math.sqrt(variance / (n_draws - 1)), math.sqrt(variance / n_draws)
    expect.between("The standard error", got, *either, atol=1e-7)


@repeat.stochastic(2)
def test_repeats_are_independent_estimates(answer: Answer, rng: Generator) -> None:
    """Both columns have the right centre and spread, and the repeats are independent"""
    posterior, n_draws, n_repeats = Posterior(rng), 20, 120
    p, sds = posterior.per_draw()
    table = answer(posterior.draw, posterior.threshold, n_draws, n_repeats, rng)
    columns = read.columns(table, COLUMNS, n_repeats)
    if np.ptp(columns[1]) == 0:
        expect.that(False, "Every repeat gave the same averaged estimate.")
        return
    for (name, sd), column in zip(sds.items(), columns, strict=True):
        se = sd / np.sqrt(n_draws)
        expect.mean(f"Mean of the {name} column", column, p, se)
        expect.spread(f"Standard deviation of the {name} column", column, se)
        expect.uncorrelated(f"Correlation of neighbouring {name} rows", column[:-1], column[1:])


@repeat.exact(0.25, extra=True)
def test_every_repeat_redraws(answer: Answer, rng: Generator) -> None:
    """Every repeat has new posterior draws, which both estimates use"""
    threshold = rng.uniform(-9, -1)
    for n_draws, n_repeats in ((int(rng.integers(260, 300)), 7), (2, 1), (1, 4), (PAST_CAPS, 1)):
        posterior = recording.Recorded(decisive_posterior(threshold), "draw_posterior")
        call = answer.attempt if n_draws == 1 else answer
        table = call(posterior, threshold, n_draws, n_repeats, rng)
        if n_draws == 1 and table is None:  # as for the simulated share
            continue
        shares, averages = read.columns(table, COLUMNS, n_repeats)
        above = np.concatenate([[], *(mu > threshold for mu, _ in posterior.values)])
        expect.that(
            len(above) >= n_draws * n_repeats,
            f"{n_repeats} repeats of {n_draws} draws need {n_draws * n_repeats} posterior draws, "
            f"but {len(above)} were taken.",
        )
        expect.that(
            np.allclose(shares, averages, rtol=0, atol=1e-4),
            "Every mean here is 9 sds above or below the threshold, so a row's two estimates "
            "agree if they come from the same draws. Yours differ.",
        )
        expect.that(
            len(above) != n_draws * n_repeats or abs(averages.mean() - above.mean()) < 1e-4,
            "The averaged column does not use every posterior draw exactly once.",
        )


@repeat.exact(0.25, extra=True)
def test_every_repeat_has_new_nights(answer: Answer, rng: Generator) -> None:
    """Every repeat simulates one new night for each draw"""
    # In tiny units, where a floor under sigma or a rounded threshold shows.
    # They are powers of 2, so that an answer which shifts both by a hundred loses no digit.
    unit, n_draws = 2.0**-42, 211
    mu = unit * int(rng.integers(5, 9))
    table = answer(known_posterior(mu, unit), mu + 0.375 * unit, n_draws, 12, rng)
    shares, averages = read.columns(table, COLUMNS, 12)
    expect.close("The averaged column", averages, np.full(12, special.ndtr(-0.375)))
    expect.that(
        np.allclose(shares, np.round(shares * n_draws) / n_draws, rtol=0, atol=6e-5),
        f"The simulated column should hold shares of {n_draws} nights, one for each draw.",
    )
    expect.that(
        np.ptp(shares) > 0,
        "With all posterior draws equal, every repeat gave the same share. Each repeat needs "
        "new noise for its nights.",
    )
    # Each stand-in gives its random numbers away. So does an average that is not rounded.
    telling = answer.using(
        simulated_exceedance=Formula("lambda mu, sigma, threshold, rng: 2 + 1e7 * rng.random()"),
        averaged_exceedance=Formula("lambda mu, sigma, threshold: 2 + 1e7 * float(mu[0])"),
    )
    draw = Formula("lambda n_draws, rng: (rng.random(n_draws), np.ones(n_draws))")
    # A right answer that grows its table row by row could run out of time on so many.
    slow = telling.loops((draw, 0.5, 2, 2, rng), (draw, 0.5, 2, 12, rng), 10 * SLOW_REPEAT)
    n_repeats = draws.REPEATS if slow else MANY_REPEATS
    if (table := telling.attempt(draw, 0.5, 2, n_repeats, rng)) is not None:
        columns = read.columns(table, COLUMNS, n_repeats)
        told = [c for c in columns if c.min() >= 2 or np.abs(c - c.round(6)).max() > 1e-7]
        with expect.side_condition():
            for column in told:
                draws.unshared("the repeats", column)
            if len(told) == 2:  # one seed for a repeat's draws and its nights makes them equal
                draws.unshared("the repeats", np.concatenate(told))


@repeat.repeats_differ(0.5)
def test_experiment_is_new(rng: Generator) -> list[tuple[object, ...]]:
    """Each call runs a new experiment"""
    return [(draw, 600, 50, 2, rng) for draw in (decisive_posterior(600), known_posterior(600))]


@needed.exact()
def test_draws_needed(answer: Answer, rng: Generator) -> None:
    """It is the smallest whole number that meets the target"""
    calls = []
    # The exact solution is kept away from a whole number, by far more than rounding error.
    for fewest, fraction in ((0, 0.4), (30, 0.0004), (5000, 0.2), (20_000, 0.99), (10**6, 0.6)):
        se, n_draws = 10 ** rng.uniform(-3.5, 1), int(rng.integers(100, 5000))
        solution = int(fewest * rng.uniform(1.01, 1.1)) + fraction
        calls.append((se, n_draws, se * math.sqrt(n_draws / solution)))
    tiny = draws.TINY * rng.uniform(1, 2)
    calls.append((tiny, 2, tiny * math.sqrt(2 / 70.5)))
    # Just more and just fewer than the pilot's.
    for n_draws, solution in ((40_000, 40_000.3), (4000, 3998.7)):
        calls.append((0.02, n_draws, 0.02 * math.sqrt(n_draws / solution)))
    for (se, n_draws, target), got in answer.over(calls):
        exact = reference.draws_needed(se * math.sqrt(n_draws), target)
        expect.close("The number of draws", got, exact, rtol=0)
    # Past 32 bits. Counting up, by ones or by thousands, is right too, but would never get there.
    for few, many in ((30.5, 3000.5), (1000.5, 1_000_000.5)):
        if answer.loops(pilot_needing(few), pilot_needing(many), 500):
            return
    solution = int(rng.uniform(2e13, 3e13)) + 0.5
    with expect.side_condition():
        if (got := answer.attempt(*pilot_needing(solution))) is not None:
            expect.close("The number of draws", got, math.ceil(solution))


def pilot_needing(solution: float) -> tuple[float, int, float]:
    return 0.5, 20, 0.5 * math.sqrt(20 / solution)
