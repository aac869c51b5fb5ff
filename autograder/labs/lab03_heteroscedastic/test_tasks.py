"""Lab 3's hidden tests."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

import reference
from autograder.rule import Answer, Array, Generator, Malformed, Task, expect, read
from autograder.rule.domain import each_apart

from . import domains, inputs
from .inputs import Problem

Prior = dict[str, Any]

coefficients = Task("beta_conditional", "The coefficients, given the variances")
noise = Task("variance_conditional", "The variances, given the coefficients")
sweep = Task("gibbs_sweep", "One sweep")
chain = Task("sample_posterior", "A chain")
nights = Task("night_parameters", "Each night's mean and sd")
gaps = Task("replicated_gaps", "Replicate the gap")
density = Task("log_densities", "The log predictive density")
coverage = Task("covered", "Inside the interval?")


def beta_cases(answer: Answer, rng: Generator) -> Iterator[tuple[list[Any], Any]]:
    """What came back and what should have, on two data sets."""
    for sizes in ((9, 5, 3), (4, 11, 2)):
        problem = inputs.strong_prior(rng, *sizes)
        variances = rng.uniform([500, 4000], [1500, 9000]).round()
        got = read.parts(answer(variances, *problem.arguments), 2)
        yield got, problem.model.beta_conditional(variances)


@coefficients.exact(1.25)
def test_conditional_mean(answer: Answer, rng: Generator) -> None:
    """The mean weighs dry nights, rainy nights and the prior by their precisions"""
    for got, exact in beta_cases(answer, rng):
        expect.close("The mean", got[0], exact[0], atol=1e-6)


@coefficients.exact(1.25)
def test_conditional_covariance(answer: Answer, rng: Generator) -> None:
    """The covariance matrix is the inverse of the total precision"""
    for got, exact in beta_cases(answer, rng):
        expect.close("The covariance matrix", got[1], exact[1], atol=1e-6)


@coefficients.agrees(0.5, domains.coefficients, label="(mean, covariance)", rtol=1e-5, atol=1e-7)
def test_any_nights(variances: Array, X: Array, y: Array, rain: Any, prior: Prior) -> Any:
    """Both are right for any nights and prior, also when all nights have the same weather"""
    return tuple(Problem(X, y, rain, prior).model.beta_conditional(variances[np.unique(rain)]))


def inverse_gammas(beta: Array, problem: Problem) -> Array:
    # A group with no nights keeps its prior.
    exact = np.array([[problem.prior["a0"]] * 2, [problem.prior["d0"]] * 2])
    exact[:, np.unique(problem.rain)] = problem.model.precision_conditional(beta)
    return exact


@noise.exact(1.5)
def test_unequal_groups(answer: Answer, rng: Generator) -> None:
    """Each variance is updated by its own group's nights"""
    for sizes in ((9, 4, 3), (5, 12, 2)):
        problem = inputs.strong_prior(rng, *sizes)
        beta = problem.prior["b0"] + rng.integers(5, 30, sizes[2])
        shapes, scales = read.parts(answer(beta, *problem.arguments), 2)
        exact = inverse_gammas(beta, problem)
        expect.close("The shapes", shapes, exact[0])
        expect.close("The scales", scales, exact[1])


@noise.agrees(0.5, domains.noise, label="(shapes, scales)")
def test_any_groups(beta: Array, X: Array, y: Array, rain: Any, prior: Prior) -> Array:
    """It is right for any nights and prior, also when a group has none"""
    return inverse_gammas(beta, Problem(X, y, rain, prior))


@nights.exact(0.75)
def test_means_and_sds(answer: Answer, rng: Generator) -> None:
    """Each draw gives each night its own mean, and the sd of that night's weather"""
    for draws, sizes in ((6, (5, 3, 3)), (4, (1, 4, 2))):
        problem = inputs.strong_prior(rng, *sizes)
        betas, sigmas = rng.normal(50, 20, (draws, sizes[2])), rng.uniform(20, 90, (draws, 2))
        mu, sd = read.parts(answer(betas, sigmas, problem.X, problem.rain), 2)
        expect.close("mu", mu, np.inner(betas, problem.X))
        expect.close("sd", sd, np.take(sigmas, problem.rain, axis=1))


@nights.agrees(0.25, domains.nights, label="(mu, sd)")
def test_any_draws(betas: Array, sigmas: Array, X: Array, rain: Any) -> Any:
    """It is right for any draws and nights, also when all nights have the same weather"""
    return np.inner(betas, X), np.take(sigmas, rain, axis=1)


@density.exact(1.25)
def test_density_on_wide_posteriors(answer: Answer, rng: Generator) -> None:
    """It is the log of each night's average density"""
    for shape in ((40, 7), (5, 9)):
        mu, sd = inputs.wide_forecasts(rng, *shape)
        y = rng.normal(mu[0], sd[0]).round()
        expect.close(
            "The log densities", answer(y, mu, sd), reference.NormalMixture(mu, sd).logpdf(y)
        )


@density.agrees(0.25, domains.densities, label="The log densities")
def test_density_of_any_forecast(y: Array, mu: Array, sd: Array) -> Any:
    """It is right for one draw or thousands, on any scale"""
    return reference.NormalMixture(mu, sd).logpdf(y)


@density.exact(0.5)
def test_density_far_out(answer: Answer, rng: Generator) -> None:
    """It stays finite and right for a night far outside every draw's range"""
    for shape in ((12, 3), (4, 5)):
        mu, sd = inputs.wide_forecasts(rng, *shape)
        sd[[0, -1]] /= 5  # so that only the likeliest draw is a safe one to shift by
        reach = rng.uniform(48, 52) * sd
        # A night far above, one far below and an ordinary one: no one shift suits them all.
        kinds = np.max(mu + reach, axis=0), np.min(mu - reach, axis=0), mu[0]
        y = np.choose(np.arange(shape[1]) % 3, kinds).round()
        exact = reference.NormalMixture(mu, sd).logpdf(y)
        expect.close("The log densities", answer(y, mu, sd), exact)
    # One draw alone is far off. Then a density that has lost its digits, and yet is not 0.
    mu, sd = rng.normal(600, 0.3, (3, 2)), rng.uniform(50, 50.01, (3, 2))
    cases = [(np.array([640.0, 590]), apart, sd) for apart in each_apart(mu, 2500)]
    cases.append((np.array([2519.0, -1320]), mu, sd))
    # A cap on the distance shows at 140 sds, which extended precision still reaches.
    cases.append((600 + 50 * np.array([140.0, -140]), mu, sd))
    with expect.side_condition(0.5):
        for (y, *forecast), got in answer.over(cases):
            expect.close("The log densities", got, reference.NormalMixture(*forecast).logpdf(y))
        # The task does not ask for a finite value this far out, but one that comes must be right.
        y = 600 + 50 * np.array([1e6, -1e6])
        with suppress(Malformed):
            found = read.array(answer.attempt(y, mu, sd), 2)
            expect.close("The log densities", found, reference.NormalMixture(mu, sd).logpdf(y))


def expect_covered(got: Any, y: Array, mu: Array, sd: Array, level: float) -> None:
    inside = np.abs(domains.probabilities(y, mu, sd) - 0.5) < level / 2
    expect.close("Whether each night is covered", got, inside)


@coverage.exact(0.75)
def test_inside_the_interval(answer: Answer, rng: Generator) -> None:
    """It marks just the nights inside their central predictive intervals"""
    for level in (0.9, 0.6):
        mu, sd = inputs.wide_forecasts(rng, 8, 300)
        y = rng.normal(mu.mean(axis=0), 110).round()
        clear = np.abs(level / 2 - np.abs(domains.probabilities(y, mu, sd) - 0.5)) > 0.002
        case = y[clear], mu[:, clear], sd[:, clear], level
        expect_covered(answer(*case), *case)


def at_the_edges(rng: Generator, draws: int, level: float) -> tuple[Any, ...]:
    """Nights whose u is a hair inside and outside both ends, which any approximation misplaces."""
    u = 0.5 + np.outer([-1, 1], level / 2 + np.array([-2e-5, 2e-5])).ravel()
    mu, sd = inputs.wide_forecasts(rng, draws, 1)
    y = np.ravel(reference.NormalMixture(mu, sd).quantile(u))
    return y, np.tile(mu, len(u)), np.tile(sd, len(u)), level


@coverage.exact(0.25)
def test_any_interval(answer: Answer, rng: Generator) -> None:
    """It is right at any level, and for nights right at the ends of their intervals"""
    shapes = (3, 0.9), (5, 0.875), (2200, 0.995), (2, 0.9999), (4, 0.005)
    edges = [at_the_edges(rng, *shape) for shape in shapes]
    for case, got in answer.over([*edges, *domains.coverages.cases(rng)]):
        expect_covered(got, *case)
