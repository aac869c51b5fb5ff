"""Lab 3's hidden tests of the tasks that draw: the sweep, the chain and the replicated gaps."""

from typing import Any

import numpy as np
from scipy import special

from autograder.rule import (
    Answer,
    Array,
    Fault,
    Formula,
    Generator,
    Malformed,
    chains,
    draws,
    expect,
    read,
    sweeps,
)
from reference import statistics

from . import inputs
from .clock import FIRM, UNKNOWNS, Clock, readings
from .inputs import Problem
from .test_tasks import chain, gaps, sweep


def pairs(values: list[Any], first: tuple[int, ...], second: tuple[int, ...]) -> list[Array]:
    """Both items of each call's result, stacked over the calls."""
    ones, others = zip(*(read.parts(value, 2) for value in values), strict=True)
    return [
        read.arrays(ones, first, "The first item"),
        read.arrays(others, second, "The second item"),
    ]


def long_steps(answer: Answer, clocks: list[Clock], rng: Generator) -> list[sweeps.Step]:
    starts = [clock.state(*rng.uniform([0.2, 4], [0.4, 6])) for clock in clocks]
    calls = [(s[:2], s[2:], *c.arguments, rng) for s, c in zip(starts, clocks, strict=True)]
    beta, variances = pairs(answer.each(calls), (2,), (2,))
    ends = np.hstack([beta, chains.positive(variances, "The variances")])
    return [
        sweeps.Step(*step)
        for step in zip(starts, ends, (c.conditionals for c in clocks), strict=True)
    ]


@sweep.exact(0.75)
def test_newest_values(answer: Answer, rng: Generator) -> None:
    """The second update uses the result of the first, on any scale and in any weather"""
    steps = long_steps(answer, [Clock(rng, 1000) for _ in range(4)], rng)
    sweeps.none_stale(UNKNOWNS, steps)
    sweeps.drawn_once(UNKNOWNS, steps)
    if all(step.explained.all() for step in steps):
        others = [
            Clock(rng, 0.002),
            Clock(rng, 1e7),
            Clock(rng, 0.002, (0, 0)),
            Clock(rng, 1000, (1, 1)),
        ]
        with expect.side_condition():
            sweeps.drawn_once(UNKNOWNS, long_steps(answer, others, rng))


def expect_valid_sweep(answer: Answer, problem: Problem, runs: int, rng: Generator) -> None:
    before = problem.exact_states(runs, rng)
    calls = [(*state, *problem.arguments, rng) for state in zip(*before, strict=True)]
    beta, variances = pairs(answer.each(calls), problem.X.shape[1:], (2,))
    chains.valid_sweep(problem.blocks(*before), problem.blocks(beta, variances))
    problem.expect_marginals(variances)


@sweep.stochastic(0.75)
def test_sweep_on_many_nights(answer: Answer, rng: Generator) -> None:
    """With many nights, a sweep turns exact posterior draws into new ones"""
    expect_valid_sweep(answer, inputs.many_nights(rng), 60, rng)
    # A very firm prior fixes the variances, so each night's own coefficient is exactly normal.
    y, rain, variances = rng.normal(0, 3, 50), np.arange(50) % 2, np.full(2, 4.0)
    prior = {"b0": np.zeros(50), "sd0": np.full(50, 2.0), "a0": FIRM, "d0": 4 * FIRM}
    beta, _ = pairs(
        answer.repeat(10, y / 2, variances, np.eye(50), y, rain, prior, rng), (50,), (2,)
    )
    draws.normal("beta", beta, y / 2, np.sqrt(2))
    # Two nights all but fix the sum of 40 coefficients, though each correlation is weak.
    zeros, night = np.zeros(40), (np.full((2, 40), 20.0), np.zeros(2), np.zeros(2, int))
    prior |= {"b0": zeros, "sd0": np.ones(40)}
    beta, _ = pairs(answer.repeat(3, zeros, variances, *night, prior, rng), (40,), (2,))
    draws.confined("the sums of the coefficients", beta.sum(axis=1), 0.1)
    prior |= {"sd0": np.full(40, 1e-6)}
    beta, _ = pairs([answer(zeros, variances, *night, prior, rng)], (40,), (2,))
    draws.confined("the coefficients", beta, 1e-6)
    with expect.side_condition():
        expect_vague_prior(answer, rng)
    with expect.side_condition():
        expect_one_coefficient(answer, rng)
    with expect.side_condition():
        expect_separate_noise(answer, rng)


def expect_separate_noise(answer: Answer, rng: Generator) -> None:
    """With terms that are all 0, only shared random numbers can link beta to the variances."""
    X, y, rain = np.zeros((4, 2)), rng.normal(0, 1, 4), np.arange(4) % 2
    prior = {"b0": np.zeros(2), "sd0": np.array([2.0, 1]), "a0": 30.0, "d0": 30.0}
    values = answer.repeat(60, prior["b0"], np.ones(2), X, y, rain, prior, rng)
    beta, variances = pairs(values, (2,), (2,))
    logs = np.log(chains.positive(variances, "The variances"))
    label = "Correlation of beta with the variances, where they should be independent"
    expect.uncorrelated(label, beta[:, [0, 0, 1, 1]], logs[:, [0, 1, 0, 1]])


def expect_one_coefficient(answer: Answer, rng: Generator) -> None:
    """An error is let pass: SciPy's multivariate normal gives a number here, which `@` refuses."""
    problem = inputs.one_coefficient(rng)
    try:
        expect_valid_sweep(answer, problem, 40, rng)
    except Fault as fault:  # of any call, since a sweep may pick its order at random
        if fault.fatal:
            raise


def expect_vague_prior(answer: Answer, rng: Generator) -> None:
    """A group with no nights draws from its prior, here with a shape that is well below 1."""
    X, y, rain = np.eye(4, 2), rng.normal(5, 1, 4), np.zeros(4, int)
    prior = {"b0": np.full(2, 5.0), "sd0": np.ones(2), "a0": 0.24, "d0": 3.0}
    values = answer.repeat(25, prior["b0"], np.ones(2), X, y, rain, prior, rng)
    rainy = chains.positive(pairs(values, (2,), (2,))[1][:, 1], "The variances")
    scores = expect.normal_scores(special.gammaincc(0.24, 3 / rainy))
    expect.mean("Mean normal score of the variance of a group with no nights", scores, 0, 1)


@sweep.stochastic(1)
def test_sweep_on_few_nights(answer: Answer, rng: Generator) -> None:
    """With few nights, where beta and the variances depend strongly, the new values fit together"""
    expect_valid_sweep(answer, inputs.few_nights(rng), 300, rng)


def coarse_parts(value: Any) -> list[Array]:
    """The rainy coefficient and variance, rounded so that rounding errors do not vary them."""
    [beta], [variances] = pairs([value], (2,), (2,))
    logs = np.log(chains.positive(variances, "The variances"))
    return [np.round(50 * part[1:]) + 0.0 for part in (beta, logs)]


@sweep.repeats_differ(0.5, parts=coarse_parts)
def test_sweep_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call makes new draws"""
    # With no rainy night both parts are draws of the prior, so neither hides the other's seed.
    X, y, rain = np.tile([1.0, 0], (4, 1)), rng.normal(5, 1, 4), np.zeros(4, int)
    prior = {"b0": np.array([5.0, 3]), "sd0": np.array([2.0, 1]), "a0": 2.0, "d0": 3.0}
    return prior["b0"], np.ones(2), X, y, rain, prior, rng


def count_sweeps(value: Any, path: Array, n_draws: int) -> Array:
    """For each kept draw, the place on the clock's path of both coefficients and both sds."""
    betas, sigmas = (part[0] for part in pairs([value], (n_draws, 2), (n_draws, 2)))
    variances = chains.positive(sigmas, "The standard deviations") ** 2
    counts = readings(path, np.hstack([betas, variances]))
    if np.isnan(counts[:, 2:]).any():
        if not np.isnan(readings(path, np.hstack([betas, sigmas]))[:, 2:]).any():
            raise Malformed("`sigmas` holds the variances, not their square roots.")
        raise Malformed("`sigmas` holds values that no sweep from this start would reach.")
    if np.isnan(counts[:, :2]).any():
        raise Malformed("`betas` holds values that no sweep from this start would reach.")
    return np.asarray(counts)


@chain.exact(1)
def test_which_sweeps_are_kept(answer: Answer, rng: Generator) -> None:
    """Each sweep begins where the last one ended, and those after the warm-up are kept"""
    clock = Clock(rng, 1000)
    path = clock.path()

    def call(n_warmup: int, n_draws: int) -> tuple[Any, ...]:
        return path[0, :2], path[0, 2:], *clock.arguments, n_warmup, n_draws, rng

    # Sweeps that pick their order at random may advance the clock only every other time.
    repeats = [count_sweeps(got, path, 12)[:, 2:] for got in answer.repeat(6, *call(0, 12))]
    order_varies = np.ptp(repeats, axis=0).any()
    calls = [call(*lengths) for lengths in ((3, 5), (0, 4), (0, 1), (1, 2), (21, 3))]
    for (*_, n_warmup, n_draws, _), got in answer.over(calls):
        counts, wanted = count_sweeps(got, path, n_draws), n_warmup + 1 + np.arange(n_draws)
        slowest = (wanted + 1) // 2 if order_varies else wanted
        for column in counts.T[2:]:
            expect.between("The number of sweeps behind each kept draw", column, wanted, slowest)
        # beta was drawn just before these variances, or just after them.
        expect.that(
            np.isin(counts[:, 2:] - counts[:, :2], [0, 1]).all(),
            "A row of `betas` and the same row of `sigmas` come from different sweeps.",
        )
    with expect.side_condition():
        expect_long_chain(answer, clock, rng)
    # One coefficient still makes a column. An error is let pass, as for a sweep.
    single = inputs.one_coefficient(rng)
    start = single.prior["b0"], np.full(2, single.unit)
    with expect.side_condition():
        if (got := answer.attempt(*start, *single.arguments, 1, 3, rng)) is not None:
            pairs([got], (3, 1), (3, 2))


def expect_long_chain(answer: Answer, clock: Clock, rng: Generator) -> None:
    """Under a sweep that only counts. An answer with a sweep of its own shows nothing here."""
    counter = Formula(  # the second coefficient gives the sweep's random numbers away
        "lambda beta, variances, X, y, rain, prior, rng: "
        "(np.array([beta[0] + 0.25, rng.uniform(0, 1e7)]), variances)"
    )
    counting, start = answer.using(gibbs_sweep=counter), (np.array([-3.0, 2]), np.array([9.0, 4]))
    trial = counting.attempt(*start, *clock.arguments, 1, 2, rng)
    if trial is None or not np.allclose(pairs([trial], (2, 2), (2, 2))[1], [3, 2]):
        return
    [betas], _ = pairs([counting(*start, *clock.arguments, 1010, 2010, rng)], (2010, 2), (2010, 2))
    label = "The number of sweeps behind each kept draw"
    expect.close(label, 4 * (betas[:, 0] + 3), np.arange(1011, 3021))
    draws.unshared("the sweeps", betas[:, 1])


@chain.stochastic(0.5)
def test_independent_chains(answer: Answer, rng: Generator) -> None:
    """From exact posterior draws, the kept draws follow the posterior, and each is new"""
    problem = inputs.few_nights(rng)
    starts = problem.exact_states(60, rng)
    calls = [(*start, *problem.arguments, 0, 2, rng) for start in zip(*starts, strict=True)]
    betas, sigmas = pairs(answer.each(calls), (2, 4), (2, 2))
    variances = chains.positive(sigmas, "The standard deviations") ** 2
    first, last = (problem.blocks(betas[:, s], variances[:, s]) for s in range(2))
    chains.valid_sweep(first, last)
    problem.expect_marginals(variances[:, -1])
    # With no rainy night, the rainy variances of one chain are independent draws of the prior.
    X, y, rain, prior = problem.arguments
    value = answer(starts[0][0], starts[1][0], X, y, 0 * rain, prior, 0, 120, rng)
    [betas], [sigmas] = pairs([value], (120, 4), (120, 2))
    rainy = chains.positive(sigmas[:, 1], "The standard deviations")
    scores = expect.normal_scores(special.gammaincc(prior["a0"], prior["d0"] / rainy**2))
    expect.standard_normal("the normal scores of the sd of a group with no nights", scores)
    label = "Correlation of beta with the variances, where they should be independent"
    expect.uncorrelated(label, betas, scores[:, None])
    draws.continuous("`betas`", betas)
    draws.continuous("`sigmas`", sigmas)


@chain.repeats_differ(0.5)
def test_chain_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call runs a new chain"""
    problem = inputs.many_nights(rng)
    return problem.prior["b0"], np.full(2, problem.unit), *problem.arguments, 1, 2, rng


@gaps.exact(0.5)
def test_gaps_without_noise(answer: Answer, rng: Generator) -> None:
    """With almost no noise, each gap is that of its own draw's means, unrounded and unclipped"""
    calls = []
    for n_draws, sizes in ((1, (2, 2)), (3, (4, 3)), (5, (2, 3)), (7, (140, 110)), (4100, (2, 2))):
        rain = rng.permutation(np.repeat([0, 1], sizes))
        mu = rng.normal(0, 1, (n_draws, len(rain))) * rng.uniform(1, 60, (n_draws, 2))[:, rain]
        calls.append((mu.round(3), np.full(mu.shape, 1e-8), rain, rng))
    single, *others = calls
    for (mu, _, rain, _), got in answer.over(others):
        expect.close("The gaps", got, statistics.sd_gap(rain)(mu), atol=1e-4)
    # An error is let pass: SciPy's `rvs` drops the axis of a single draw by itself.
    if (got := answer.attempt(*single)) is not None:
        mu, _, rain, _ = single
        expect.close("The gaps", got, statistics.sd_gap(rain)(mu), atol=1e-4)


def three_draws(rng: Generator) -> tuple[Array, Array, Any]:
    """Small, unequal groups. The draws differ in the slope of their means and in both sds."""
    rain = rng.permutation(np.repeat([0, 1], [5, 3]))
    pattern = np.empty(len(rain))
    pattern[rain == 0], pattern[rain == 1] = [-2, -1, 0, 1, 2], [0, 2, 4]
    unit = rng.uniform(15, 30)
    mu = rng.uniform(400, 700) + unit * np.outer([0.2, 2.5, 1], pattern)
    return mu, unit * np.array([[1, 4], [1.5, 0.8], [3, 2.0]])[:, rain], rain


@gaps.stochastic(0.75)
def test_gaps_follow_their_draws(answer: Answer, rng: Generator) -> None:
    """Each gap has the mean and spread that its own draw implies, independently of the others"""
    (mu, sd, rain), copies = three_draws(rng), 1000
    got = answer(np.tile(mu, (copies, 1)), np.tile(sd, (copies, 1)), rain, rng)
    found = read.array(got, 3 * copies).reshape(copies, 3)
    mean, spread, kurtosis = inputs.gap_moments(mu, sd, rain)
    expect.mean("Mean gap over copies of a draw", found, mean, spread)
    expect.spread("Sd of the gap over copies of a draw", found, spread, kurtosis=kurtosis)
    expect.uncorrelated("Correlation between neighbouring gaps", found[:, :2], found[:, 1:])


@gaps.stochastic(0.25)
def test_each_night_is_normal(answer: Answer, rng: Generator) -> None:
    """Each night is normal with its own sd, which need not be that of its group"""
    n_draws, rain = 4000, np.array([1, 0, 0, 1])
    # A pair's sd is its difference over root 2. With the pair far apart and one noisy night in
    # each data set, the gap gives that night's noise away.
    mu, sd = np.tile([4001.0, 1, 4001, 1], (n_draws, 1)), np.full((n_draws, 4), 1e-8)
    noisy, spread = rng.integers(4, size=n_draws), rng.uniform(20, 200, n_draws)
    sd[np.arange(n_draws), noisy] = spread
    found = read.array(answer(mu, sd, rain, rng), n_draws)
    noise = np.sqrt(2) * found * np.array([1, 1, -1, -1])[noisy]
    # As two rows, whose column sums show a second half that mirrors the first.
    draws.normal("the nights' orders", noise.reshape(2, -1), 0, spread.reshape(2, -1))
    # Noise that is centred or standardised within a call shows only in many small calls.
    sd = np.tile([50, 1e-8, 1e-8, 1e-8], (2, 1))
    found = read.arrays(answer.repeat(30, mu[:2], sd, rain, rng), 2)
    with expect.side_condition():
        draws.across_calls("the z-scores of the orders", np.sqrt(2) * found / 50)
    quiet = read.array(answer(np.zeros((5, 4)), np.full((5, 4), draws.TINY), rain, rng), 5)
    draws.confined("the gaps", quiet, draws.TINY)
    # Noise in the middle night of three barely moves their sd, unless the three share it out.
    mu, sd = np.tile([-1000.0, 0, 1000], (12, 2)), np.tile([1e-8, 1, 1e-8], (12, 2))
    steady = read.array(answer(mu, sd, np.repeat([0, 1], 3), rng), 12)
    draws.confined("the gaps", steady, 0.005)


@gaps.repeats_differ(0.5)
def test_gaps_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new data sets"""
    return *three_draws(rng), rng
