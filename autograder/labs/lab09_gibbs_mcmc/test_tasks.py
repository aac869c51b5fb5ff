"""Lab 9's hidden tests."""

from typing import Any

import numpy as np
from scipy import linalg

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, read
from reference import HierarchicalState as State

from . import domains, inputs
from .inputs import Problem

theta = Task("theta_conditional", "The group means")
mu = Task("mu_conditional", "The overall mean")
precisions = Task("precision_conditionals", "The two precisions")
sweep = Task("gibbs_sweep", "One sweep")
driver = Task("run_chains", "Several chains")
error = Task("monte_carlo_error", "The error of a chain's mean")
split = Task("split_rhat", "Split R-hat")
rank = Task("rank_rhat", "Rank-normalised R-hat")


@theta.exact(1.25)
def test_unequal_groups(answer: Answer, rng: Generator) -> None:
    """Each group's mean is shrunk towards mu according to its own size"""
    for n_groups in (3, 5):
        state, problem = inputs.any_state(rng, n_groups)
        means, variances = read.parts(answer(*state[1:], problem.groups), 2)
        exact = problem.model.theta_conditional(state)
        expect.close("The means", means, exact.mean)
        expect.close("The variances", variances, exact.variance)
    with expect.side_condition():  # groups that share their average, but not their size
        tied = [np.array(y, float) for y in ([1, 5], [2, 3, 4], [4, 8], [0, 4, 4, 4], [7, 9])]
        exact = Problem(tied, problem.prior).model.theta_conditional(state)
        expect.close("The means", read.parts(answer(*state[1:], tied), 2)[0], exact.mean)
    # The task does not promise integers, so an error is let pass, but a wrong value is not.
    groups = [np.round(group).astype(int) for group in problem.groups]
    if (got := answer.attempt(*state[1:], groups)) is not None:
        with expect.side_condition():
            exact = Problem(groups, problem.prior).model.theta_conditional(state)
            expect.close("The means", read.parts(got, 2)[0], exact.mean)


@theta.agrees(0.25, domains.theta, label="(means, variances)")
def test_any_groups(mu: float, lam: float, omega: float, groups: list[Array]) -> Any:
    """It is right for any groups, from no pooling to complete pooling"""
    model = Problem(groups, inputs.prior_of(0, 1, 1, 1, 1, 1)).model
    return tuple(model.theta_conditional(State(np.zeros(len(groups)), mu, lam, omega)))


@mu.exact(0.75)
def test_overall_mean(answer: Answer, rng: Generator) -> None:
    """It combines the prior with all of the group means"""
    for n_groups in (3, 6):
        state, problem = inputs.any_state(rng, n_groups)
        mean, variance = read.parts(answer(state.theta, state.omega, problem.prior), 2)
        exact = problem.model.mu_conditional(state)
        expect.close("The mean", mean, exact.mean)
        expect.close("The variance", variance, exact.variance)


@mu.agrees(0.25, domains.mu, label="(mean, variance)")
def test_any_group_means(theta: Array, omega: float, prior: dict[str, float]) -> Any:
    """It is right for any group means, and for firm and vague priors"""
    weights = np.append(1 / prior["v0"], np.full(len(theta), omega))
    return np.average(np.append(prior["m0"], theta), weights=weights), 1 / weights.sum()


def expect_gamma(answer: Answer, rng: Generator, position: int) -> None:
    for n_groups in (3, 5):
        state, problem = inputs.any_state(rng, n_groups)
        both = read.parts(answer(state.theta, state.mu, problem.groups, problem.prior), 2)
        exact = problem.model.lam_conditional(state), problem.model.omega_conditional(state)
        expect.close("(shape, rate)", both[position], exact[position])


@precisions.exact(0.875)
def test_lam(answer: Answer, rng: Generator) -> None:
    """lam is updated by the observations' distances from their groups' means"""
    expect_gamma(answer, rng, 0)


@precisions.exact(0.875)
def test_omega(answer: Answer, rng: Generator) -> None:
    """omega is updated by the group means' distances from mu"""
    expect_gamma(answer, rng, 1)


@precisions.agrees(0.25, domains.precisions)
def test_any_state(theta: Array, mu: float, groups: list[Array], prior: dict[str, float]) -> Any:
    """Both are right for any groups, state and prior"""
    model, state = Problem(groups, prior).model, State(theta, mu, 1.0, 1.0)
    return np.array([model.lam_conditional(state), model.omega_conditional(state)])


def error_cases(rng: Generator) -> list[tuple[Array, int, dict[str, float]]]:
    """gamma, M and the answers: a slow chain, an antithetic one, and one that is not AR(1)."""
    cases = []
    for rho, n_draws in ((rng.uniform(0.7, 0.9), 12), (rng.uniform(-0.6, -0.3), 500)):
        chain = reference.AR1(rho, n_draws + int(rng.integers(9)), rng.uniform(2, 5))
        exact = {name: getattr(chain, name) for name in ("long_run_variance", "ess", "mcse")}
        gamma = chain.sd**2 * rho ** np.arange(300)
        cases.append((gamma, chain.draws, exact | {"exact_se": chain.exact_mcse}))
    # A moving average of white noise, whose sum of many terms weighs each shock by sum(weights).
    weights, n_draws = rng.uniform(0.5, 2, 4), int(rng.integers(10, 30))
    gamma, total = np.correlate(weights, weights, "full")[3:], weights.sum()
    covariance = linalg.toeplitz(np.pad(gamma, (0, n_draws - 4)))
    exact = {
        "long_run_variance": total**2,
        "ess": n_draws * gamma[0] / total**2,
        "mcse": total / np.sqrt(n_draws),
        "exact_se": np.sqrt(covariance.mean()),
    }
    return [*cases, (gamma, n_draws, exact)]


def expect_entries(answer: Answer, rng: Generator, *names: str) -> None:
    for gamma, n_draws, exact in error_cases(rng):
        for name, got in zip(names, read.fields(answer(gamma, n_draws), names), strict=True):
            expect.close(name, got, exact[name])


@error.exact(0.875)
def test_long_run_variance(answer: Answer, rng: Generator) -> None:
    """The long-run variance and the effective sample size are right"""
    expect_entries(answer, rng, "long_run_variance", "ess")


@error.exact(0.5)
def test_mcse(answer: Answer, rng: Generator) -> None:
    """The MCSE is the long-run standard error of the mean"""
    expect_entries(answer, rng, "mcse")


@error.exact(0.875)
def test_exact_se(answer: Answer, rng: Generator) -> None:
    """The exact standard error is right for short chains and long ones"""
    expect_entries(answer, rng, "exact_se")


@error.exact(0.25)
def test_any_autocovariances(answer: Answer, rng: Generator) -> None:
    """All four are right for any lags and any M, with the ESS neither rounded nor capped"""
    for (gamma, n_draws), got in answer.over(domains.errors.cases(rng)):
        both_ways = np.append(gamma[:0:-1], gamma)
        pairs = np.maximum(n_draws - np.abs(np.arange(1 - len(gamma), len(gamma))), 0)
        long_run, total = both_ways.sum(), pairs @ both_ways
        exact = {
            "long_run_variance": long_run,
            "ess": n_draws * gamma[0] / long_run,
            "mcse": np.sqrt(long_run / n_draws),
            "exact_se": np.sqrt(total) / n_draws,
        }
        for name, found in zip(exact, read.fields(got, list(exact)), strict=True):
            expect.close(name, found, exact[name], rtol=1e-5)


@split.exact(1.5)
def test_split_rhat(answer: Answer, rng: Generator) -> None:
    """It is right for chains that sit apart and for chains that drift"""
    for draws in (inputs.rough_chains(rng, kind) for kind in ("apart", "drift")):
        expect.close("Split R-hat", answer(draws), reference.rhat_basic(draws))


@split.agrees(0.5, domains.chains, label="Split R-hat")
def test_split_rhat_of_any_chains(chains: Array) -> float:
    """It is right for one chain or many, of any length and scale"""
    return float(reference.rhat_basic(chains))


def expect_rank_rhat(answer: Answer, rng: Generator, *kinds: str) -> None:
    for draws in (inputs.rough_chains(rng, kind) for kind in kinds):
        expect.close("Rank-normalised R-hat", answer(draws), reference.rhat(draws))


@rank.exact(0.75)
def test_chains_in_different_places(answer: Answer, rng: Generator) -> None:
    """It is right for skewed chains with ties that sit apart or drift"""
    expect_rank_rhat(answer, rng, "apart", "drift")
    with expect.side_condition():
        draws = inputs.long_chains(rng)
        expect.close("Rank-normalised R-hat", answer(draws), reference.rhat(draws))


@rank.exact(0.75)
def test_chains_of_different_widths(answer: Answer, rng: Generator) -> None:
    """It is right when one chain is narrower than the others"""
    expect_rank_rhat(answer, rng, "narrow", "narrow")
    # Chains of counts, as for the group means.
    counts = (8 * inputs.rough_chains(rng, "narrow")).astype(int)
    if (got := answer.attempt(counts)) is not None:
        with expect.side_condition():
            expect.close("Rank-normalised R-hat", got, reference.rhat(counts))


@rank.agrees(0.5, domains.chains, label="Rank-normalised R-hat")
def test_rank_rhat_of_any_chains(chains: Array) -> float:
    """It is right for one chain or many, of any length and scale"""
    return float(reference.rhat(chains))
