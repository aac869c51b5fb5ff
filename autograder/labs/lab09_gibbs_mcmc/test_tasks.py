"""Lab 9's hidden tests."""

from typing import Any

import numpy as np
from scipy import linalg

import reference
from autograder.rule import Answer, Array, Generator, Malformed, Task, chains, expect, read
from reference import HierarchicalState as State

from . import inputs
from .inputs import Problem

theta = Task("theta_conditional", "The group means")
mu = Task("mu_conditional", "The overall mean")
precisions = Task("precision_conditionals", "The two precisions")
sweep = Task("gibbs_sweep", "One sweep")
driver = Task("run_chains", "Several chains")
error = Task("monte_carlo_error", "The error of a chain's mean")
split = Task("split_rhat", "Split R-hat")
rank = Task("rank_rhat", "Rank-normalised R-hat")


def expect_theta(answer: Answer, state: State, problem: Problem) -> None:
    means, variances = read.parts(answer(*state[1:], problem.groups), 2)
    exact = problem.model.theta_conditional(state)
    expect.close("The means", means, exact.mean)
    expect.close("The variances", variances, exact.variance)


@theta.exact(1)
def test_unequal_groups(answer: Answer, rng: Generator) -> None:
    """Each group's mean is shrunk towards mu according to its own size"""
    for n_groups in (3, 5):
        expect_theta(answer, *inputs.any_state(rng, n_groups))


@theta.exact(0.5, examples=inputs.tiny_groups)
def test_extreme_precisions(answer: Answer, example: tuple[Any, ...]) -> None:
    """It is right for tiny groups, from no pooling to complete pooling"""
    *rest, groups = example
    problem = Problem(groups, inputs.prior_of(0, 1, 1, 1, 1, 1))
    expect_theta(answer, State(np.zeros(len(groups)), *rest), problem)


@mu.exact()
def test_overall_mean(answer: Answer, rng: Generator) -> None:
    """It combines the prior with all of the group means"""
    for n_groups in (3, 6):
        state, problem = inputs.any_state(rng, n_groups)
        mean, variance = read.parts(answer(state.theta, state.omega, problem.prior), 2)
        exact = problem.model.mu_conditional(state)
        expect.close("The mean", mean, exact.mean)
        expect.close("The variance", variance, exact.variance)


def expect_gamma(answer: Answer, rng: Generator, position: int) -> None:
    for n_groups in (3, 5):
        state, problem = inputs.any_state(rng, n_groups)
        both = read.parts(answer(state.theta, state.mu, problem.groups, problem.prior), 2)
        exact = problem.model.lam_conditional(state), problem.model.omega_conditional(state)
        expect.close("(shape, rate)", both[position], exact[position])


@precisions.exact()
def test_lam(answer: Answer, rng: Generator) -> None:
    """lam is updated by the observations' distances from their groups' means"""
    expect_gamma(answer, rng, 0)


@precisions.exact()
def test_omega(answer: Answer, rng: Generator) -> None:
    """omega is updated by the group means' distances from mu"""
    expect_gamma(answer, rng, 1)


def expect_valid_sweep(answer: Answer, problem: Problem, runs: int, rng: Generator) -> None:
    before = problem.exact_states(runs, rng)
    starts = zip(before.theta, *(part.tolist() for part in before[1:]), strict=True)
    values = answer.each([(*start, problem.groups, problem.prior, rng) for start in starts])
    thetas, *rest = zip(*(read.parts(value, 4) for value in values), strict=True)
    after = State(
        read.arrays(thetas, len(problem.groups), "theta"),
        *(read.arrays(part, (), name) for part, name in zip(rest, State._fields[1:], strict=True)),
    )
    blocks = problem.blocks(after)
    logs, grid = np.log(np.column_stack(after[2:])), problem.grid
    # So far out, the scores below are erratic, and would hide which mistake this is.
    if np.any(np.median(logs, axis=0) - grid.mean > np.log(10_000)):
        raise Malformed("A new precision is over 10,000 times as large as the posterior allows.")
    chains.valid_sweep(problem.blocks(before), blocks)
    expect.mean("Mean of (log lam, log omega) over runs", logs, grid.mean, grid.sd)


@sweep.stochastic(1)
def test_sweep_on_large_groups(answer: Answer, rng: Generator) -> None:
    """With large groups, a sweep turns exact posterior draws into new ones"""
    expect_valid_sweep(answer, inputs.large_groups(rng), 80, rng)


@sweep.stochastic(0.75)
def test_sweep_on_alike_groups(answer: Answer, rng: Generator) -> None:
    """With small groups that are pooled strongly, the new theta, mu and omega fit together"""
    expect_valid_sweep(answer, inputs.alike_groups(rng), 400, rng)


@sweep.stochastic(0.75)
def test_sweep_on_distinct_groups(answer: Answer, rng: Generator) -> None:
    """With small groups that are hardly pooled, the new theta and lam fit together"""
    expect_valid_sweep(answer, inputs.distinct_groups(rng), 300, rng)


@sweep.repeats_differ(0.5)
def test_sweep_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call makes new draws"""
    state, problem = inputs.any_state(rng, 3)
    return *state, problem.groups, problem.prior, rng


def count_up(state: Array, rng: Generator) -> Array:
    """A sweep that shows in its state how often it has run."""
    return np.asarray(state) + 0.25


def halve_and_shake(state: Array, rng: Generator) -> Array:
    """AR(1) with a standard normal target."""
    return np.asarray(rng.normal(np.asarray(state) / 2, np.sqrt(0.75)))


@driver.exact(1)
def test_which_states_are_kept(answer: Answer, rng: Generator) -> None:
    """Each chain runs on from its own start, and the states after the warm-up are kept"""
    for n_chains, n_warmup, n_draws, size in ((3, 2, 5, 2), (2, 0, 3, 4), (1, 6, 4, 3)):
        starts = rng.integers(-50, 50, (n_chains, size)).astype(float)
        sweeps = n_warmup + 1 + np.arange(n_draws)
        got = answer(count_up, starts, n_warmup, n_draws, rng)
        expect.close("The kept states", got, starts[:, None] + 0.25 * sweeps[:, None])


@driver.stochastic(0.5)
def test_independent_chains(answer: Answer, rng: Generator) -> None:
    """The chains are independent runs, with new random numbers for every sweep"""
    starts = rng.normal(8, 4, (60, 2))
    draws = read.array(answer(halve_and_shake, starts, 1, 2, rng), (60, 2, 2))
    # Given the start, the first kept state and the step after it are independent normals.
    means = np.hstack([starts / 4, draws[:, 0] / 2])
    variances = np.repeat([15 / 16, 3 / 4], 2)
    chains.follow_target([chains.normal("the kept states", draws.reshape(60, 4), means, variances)])


@driver.repeats_differ(0.5)
def test_chains_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call runs new chains"""
    return halve_and_shake, rng.normal(size=(2, 2)), 0, 2, rng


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


@error.exact(1)
def test_long_run_variance(answer: Answer, rng: Generator) -> None:
    """The long-run variance and the effective sample size are right"""
    expect_entries(answer, rng, "long_run_variance", "ess")


@error.exact(0.5)
def test_mcse(answer: Answer, rng: Generator) -> None:
    """The MCSE is the long-run standard error of the mean"""
    expect_entries(answer, rng, "mcse")


@error.exact(1)
def test_exact_se(answer: Answer, rng: Generator) -> None:
    """The exact standard error is right for short chains and long ones"""
    expect_entries(answer, rng, "exact_se")


@split.exact()
def test_split_rhat(answer: Answer, rng: Generator) -> None:
    """It is right for chains that sit apart, chains that drift, and a single chain"""
    apart, drift = inputs.rough_chains(rng, "apart"), inputs.rough_chains(rng, "drift")
    for draws in (apart, drift, drift[:1]):
        expect.close("Split R-hat", answer(draws), reference.rhat_basic(draws))


def expect_rank_rhat(answer: Answer, rng: Generator, *kinds: str) -> None:
    for draws in (inputs.rough_chains(rng, kind) for kind in kinds):
        expect.close("Rank-normalised R-hat", answer(draws), reference.rhat(draws))


@rank.exact()
def test_chains_in_different_places(answer: Answer, rng: Generator) -> None:
    """It is right for skewed chains with ties that sit apart or drift"""
    expect_rank_rhat(answer, rng, "apart", "drift")


@rank.exact()
def test_chains_of_different_widths(answer: Answer, rng: Generator) -> None:
    """It is right when one chain is narrower than the others"""
    expect_rank_rhat(answer, rng, "narrow", "narrow")
