"""Lab 3's hidden tests."""

from typing import Any

import numpy as np

import reference
from autograder.rule import Answer, Array, Generator, Task, chains, expect, read

from . import inputs
from .inputs import Problem

coefficients = Task("beta_conditional", "The coefficients, given the variances")
noise = Task("variance_conditional", "The variances, given the coefficients")
sweep = Task("gibbs_sweep", "One sweep")
chain = Task("sample_posterior", "A chain")
nights = Task("night_parameters", "Each night's mean and sd")
gaps = Task("replicated_gaps", "Replicate the gap")
density = Task("log_densities", "The log predictive density")
coverage = Task("covered", "Inside the interval?")


def pairs(values: list[Any], first: tuple[int, ...], second: tuple[int, ...]) -> list[Array]:
    """Both items of each call's result, stacked over the calls."""
    ones, others = zip(*(read.parts(value, 2) for value in values), strict=True)
    return [
        read.arrays(ones, first, "The first item"),
        read.arrays(others, second, "The second item"),
    ]


def beta_cases(answer: Answer, rng: Generator) -> list[tuple[list[Any], Any]]:
    """What came back and what should have, on two data sets and on one with no rain."""
    cases = []
    for sizes in ((9, 5, 3), (4, 11, 2), (7, 0, 4)):
        problem = inputs.strong_prior(rng, *sizes)
        variances = rng.uniform([500, 4000], [1500, 9000]).round()
        exact = problem.model.beta_conditional(variances[np.unique(problem.rain)])
        cases.append((read.parts(answer(variances, *problem.arguments), 2), exact))
    return cases


@coefficients.exact(1.5)
def test_conditional_mean(answer: Answer, rng: Generator) -> None:
    """The mean weighs dry nights, rainy nights and the prior by their precisions"""
    for got, exact in beta_cases(answer, rng):
        expect.close("The mean", got[0], exact[0], atol=1e-6)


@coefficients.exact(1.5)
def test_conditional_covariance(answer: Answer, rng: Generator) -> None:
    """The covariance matrix is the inverse of the total precision"""
    for got, exact in beta_cases(answer, rng):
        expect.close("The covariance matrix", got[1], exact[1], atol=1e-6)


def expect_inverse_gammas(answer: Answer, beta: Array, problem: Problem) -> None:
    # A group with no nights keeps its prior.
    exact = np.array([[problem.prior["a0"]] * 2, [problem.prior["d0"]] * 2])
    exact[:, np.unique(problem.rain)] = problem.model.precision_conditional(beta)
    shapes, scales = read.parts(answer(beta, *problem.arguments), 2)
    expect.close("The shapes", shapes, exact[0])
    expect.close("The scales", scales, exact[1])


@noise.exact(1.5)
def test_unequal_groups(answer: Answer, rng: Generator) -> None:
    """Each variance is updated by its own group's nights"""
    for sizes in ((9, 4, 3), (5, 12, 2)):
        problem = inputs.strong_prior(rng, *sizes)
        expect_inverse_gammas(answer, problem.prior["b0"] + rng.integers(5, 30, sizes[2]), problem)


@noise.exact(0.5, examples=inputs.handful_of_nights)
def test_handful_of_nights(answer: Answer, example: tuple[Any, ...]) -> None:
    """It is right for a handful of nights, also when a group has none"""
    expect_inverse_gammas(answer, example[0], Problem(*example[1:]))


def expect_valid_sweep(answer: Answer, problem: Problem, runs: int, rng: Generator) -> None:
    before = problem.exact_states(runs, rng)
    calls = [(*state, *problem.arguments, rng) for state in zip(*before, strict=True)]
    beta, variances = pairs(answer.each(calls), problem.X.shape[1:], (2,))
    chains.valid_sweep(problem.blocks(*before), problem.blocks(beta, variances))
    problem.expect_marginals(variances)


@sweep.stochastic(1)
def test_sweep_on_many_nights(answer: Answer, rng: Generator) -> None:
    """With many nights, a sweep turns exact posterior draws into new ones"""
    expect_valid_sweep(answer, inputs.many_nights(rng), 80, rng)


@sweep.stochastic(1.5)
def test_sweep_on_few_nights(answer: Answer, rng: Generator) -> None:
    """With few nights, where beta and the variances depend strongly, the new values fit together"""
    expect_valid_sweep(answer, inputs.few_nights(rng), 300, rng)


@sweep.repeats_differ(0.5)
def test_sweep_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call makes new draws"""
    problem = inputs.many_nights(rng)
    return problem.prior["b0"], np.full(2, problem.unit), *problem.arguments, rng


@chain.stochastic(1.5)
def test_independent_chains(answer: Answer, rng: Generator) -> None:
    """From a poor start, the kept draws of independent chains follow the posterior"""
    problem, n_warmup, n_draws = inputs.many_nights(rng), 5, 3
    start = problem.prior["b0"] - problem.prior["sd0"], np.full(2, 400 * problem.unit)
    runs = answer.repeat(60, *start, *problem.arguments, n_warmup, n_draws, rng)
    betas, sigmas = pairs(runs, (n_draws, 2), (n_draws, 2))
    variances = chains.positive(sigmas, "The standard deviations") ** 2
    first, second, last = (problem.blocks(betas[:, s], variances[:, s]) for s in range(n_draws))
    chains.follow_target(first)
    chains.move(first, second)
    chains.valid_sweep(second, last)
    problem.expect_marginals(variances[:, -1])


@chain.repeats_differ(0.5)
def test_chain_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call runs a new chain"""
    problem = inputs.many_nights(rng)
    return problem.prior["b0"], np.full(2, problem.unit), *problem.arguments, 1, 2, rng


@nights.exact()
def test_means_and_sds(answer: Answer, rng: Generator) -> None:
    """Each draw gives each night its own mean, and the sd of that night's weather"""
    for draws, sizes in ((6, (5, 3, 3)), (5, (1, 4, 2)), (3, (4, 0, 2))):
        problem = inputs.strong_prior(rng, *sizes)
        betas, sigmas = rng.normal(50, 20, (draws, sizes[2])), rng.uniform(20, 90, (draws, 2))
        mu, sd = read.parts(answer(betas, sigmas, problem.X, problem.rain), 2)
        expect.close("mu", mu, np.inner(betas, problem.X))
        expect.close("sd", sd, np.take(sigmas, problem.rain, axis=1))


def three_draws(rng: Generator) -> tuple[Array, Array, Any]:
    """Small, unequal groups. The draws differ in the slope of their means and in both sds."""
    rain = rng.permutation(np.repeat([0, 1], [5, 3]))
    pattern = np.empty(len(rain))
    pattern[rain == 0], pattern[rain == 1] = [-2, -1, 0, 1, 2], [0, 2, 4]
    unit = rng.uniform(15, 30)
    mu = rng.uniform(400, 700) + unit * np.outer([0.2, 2.5, 1], pattern)
    return mu, unit * np.array([[1, 4], [1.5, 0.8], [3, 2.0]])[:, rain], rain


@gaps.stochastic(1.5)
def test_gaps_follow_their_draws(answer: Answer, rng: Generator) -> None:
    """Each gap has the mean and spread that its own draw implies, independently of the others"""
    (mu, sd, rain), copies = three_draws(rng), 1000
    got = answer(np.tile(mu, (copies, 1)), np.tile(sd, (copies, 1)), rain, rng)
    found = read.array(got, 3 * copies).reshape(copies, 3)
    mean, spread, kurtosis = inputs.gap_moments(mu, sd, rain)
    expect.mean("Mean gap over copies of a draw", found, mean, spread)
    expect.spread("Sd of the gap over copies of a draw", found, spread, kurtosis=kurtosis)
    expect.uncorrelated("Correlation between neighbouring gaps", found[:, :2], found[:, 1:])


@gaps.repeats_differ(0.5)
def test_gaps_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new data sets"""
    return *three_draws(rng), rng


@density.exact(1.5)
def test_density_on_wide_posteriors(answer: Answer, rng: Generator) -> None:
    """It is the log of each night's average density"""
    for shape in ((40, 7), (5, 9)):
        mu, sd = inputs.wide_forecasts(rng, *shape)
        y = rng.normal(mu[0], sd[0]).round()
        expect.close(
            "The log densities", answer(y, mu, sd), reference.NormalMixture(mu, sd).logpdf(y)
        )


@density.exact(0.5)
def test_density_far_out(answer: Answer, rng: Generator) -> None:
    """It stays finite and right for a night far outside every draw's range"""
    for shape in ((12, 3), (4, 5)):
        mu, sd = inputs.wide_forecasts(rng, *shape)
        y = np.max(mu + rng.uniform(45, 60) * sd, axis=0).round()
        expect.close(
            "The log densities", answer(y, mu, sd), reference.NormalMixture(mu, sd).logpdf(y)
        )


@coverage.exact()
def test_inside_the_interval(answer: Answer, rng: Generator) -> None:
    """It marks just the nights inside their central predictive intervals"""
    for level in (0.9, 0.6):
        mu, sd = inputs.wide_forecasts(rng, 8, 300)
        y = rng.normal(mu.mean(axis=0), 110).round()
        margin = level / 2 - np.abs(reference.NormalMixture(mu, sd).cdf(y) - 0.5)
        clear = np.abs(margin) > 1e-4
        got = answer(y[clear], mu[:, clear], sd[:, clear], level)
        expect.close("Whether each night is covered", got, margin[clear] > 0)
