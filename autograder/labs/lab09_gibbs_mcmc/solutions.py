"""Other correct solutions to Lab 9. The first of each task uses plain loops."""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from autograder.rule import Array, Generator

from . import test_tasks as task

Groups = list[Array]
Prior = dict[str, float]
Sweep = Callable[[Array, Generator], Array]

# The notebook's earlier answers, which these solutions may call.
theta_conditional: Any = None
mu_conditional: Any = None
precision_conditionals: Any = None
split_rhat: Any = None


@task.theta.correct
def shrink_in_a_loop(mu: float, lam: float, omega: float, groups: Groups) -> Any:
    """A plain loop that shrinks each group's average, returning lists."""
    means, variances = [], []
    for y in groups:
        pull = omega / (omega + lam * len(y))
        means.append(pull * mu + (1 - pull) * sum(y) / len(y))
        variances.append(pull / omega)
    return means, variances


@task.mu.correct
def one_group_at_a_time(theta: Array, omega: float, prior: Prior) -> Any:
    """A plain loop that updates the prior with each group mean in turn."""
    mean, variance = prior["m0"], prior["v0"]
    for value in theta:
        gain = variance / (variance + 1 / omega)
        mean, variance = mean + gain * (value - mean), (1 - gain) * variance
    return [mean, variance]


@task.precisions.correct
def add_up_in_loops(theta: Array, mu: float, groups: Groups, prior: Prior) -> Any:
    """Plain loops that add each term to the prior, returning a 2 by 2 array."""
    lam, omega = [prior["a_sigma"], prior["b_sigma"]], [prior["a_tau"], prior["b_tau"]]
    for j, group in enumerate(groups):
        omega = [omega[0] + 0.5, omega[1] + 0.5 * (theta[j] - mu) ** 2]
        for y in group:
            lam = [lam[0] + 0.5, lam[1] + 0.5 * (y - theta[j]) ** 2]
    return np.array([lam, omega])


@task.sweep.correct
def backwards_in_a_loop(
    theta: Array, mu: float, lam: float, omega: float, groups: Groups, prior: Prior, rng: Generator
) -> Any:
    """The reverse order, with a plain loop that overwrites theta."""
    for_lam, for_omega = precision_conditionals(theta, mu, groups, prior)
    omega = rng.gamma(for_omega[0]) / for_omega[1]
    lam = rng.gamma(for_lam[0]) / for_lam[1]
    mean, variance = mu_conditional(theta, omega, prior)
    mu = mean + math.sqrt(variance) * rng.standard_normal()
    means, variances = theta_conditional(mu, lam, omega, groups)
    for j in range(len(theta)):
        theta[j] = rng.normal(means[j], math.sqrt(variances[j]))
    return theta, mu, lam, omega


@task.sweep.correct
def in_random_order(
    theta: Array, mu: float, lam: float, omega: float, groups: Groups, prior: Prior, rng: Generator
) -> Any:
    """A new order in every sweep, on the global generators."""
    for update in random.sample(["theta", "mu", "lam", "omega"], 4):
        if update == "theta":
            means, variances = theta_conditional(mu, lam, omega, groups)
            theta = means + np.sqrt(variances) * np.random.randn(len(groups))
        elif update == "mu":
            mean, variance = mu_conditional(theta, omega, prior)
            mu = random.gauss(mean, variance**0.5)
        elif update == "lam":
            shape, rate = precision_conditionals(theta, mu, groups, prior)[0]
            lam = random.gammavariate(shape, 1 / rate)
        else:
            shape, rate = precision_conditionals(theta, mu, groups, prior)[1]
            omega = np.random.chisquare(2 * shape) / (2 * rate)
    return [theta, mu, lam, omega]


@task.sweep.correct
def mu_and_theta_together(
    theta: Array, mu: float, lam: float, omega: float, groups: Groups, prior: Prior, rng: Generator
) -> Any:
    """mu with theta integrated out and then theta, which mixes faster, and SciPy's gamma."""
    weights = np.array([1 / (1 / (lam * len(y)) + 1 / omega) for y in groups])
    precision = 1 / prior["v0"] + weights.sum()
    linear = prior["m0"] / prior["v0"] + weights @ [y.mean() for y in groups]
    mu = rng.normal(linear / precision, precision**-0.5)
    means, variances = theta_conditional(mu, lam, omega, groups)
    theta = rng.normal(means, np.sqrt(variances))
    shapes, rates = np.transpose(precision_conditionals(theta, mu, groups, prior))
    return theta, mu, *np.asarray(stats.gamma.rvs(shapes, scale=1 / rates, random_state=rng))


@task.driver.correct
def nested_lists(sweep: Sweep, starts: Array, n_warmup: int, n_draws: int, rng: Generator) -> Any:
    """Plain loops that keep every state and cut the warm-up off at the end."""
    chains = []
    for start in starts:
        states = [start]
        for _ in range(n_warmup + n_draws):
            states.append(sweep(states[-1], rng))
        chains.append(states[1 + n_warmup :])
    return chains


@task.driver.correct
def side_by_side(sweep: Sweep, starts: Array, n_warmup: int, n_draws: int, rng: Generator) -> Any:
    """All chains step together, each on a generator spawned for it."""
    streams, states, kept = rng.spawn(len(starts)), list(starts), []
    for _ in range(n_warmup + n_draws):
        states = [sweep(state, stream) for state, stream in zip(states, streams, strict=True)]
        kept.append(states)
    return np.swapaxes(kept[-n_draws:], 0, 1)


@task.error.correct
def lag_by_lag(gamma: Array, n_draws: int) -> Any:
    """A plain loop over the lags, returning a Series in another order."""
    long_run, total = gamma[0], n_draws * gamma[0]
    for k in range(1, len(gamma)):
        long_run += 2 * gamma[k]
        if k < n_draws:
            total += 2 * (n_draws - k) * gamma[k]
    ess = n_draws * gamma[0] / long_run
    errors = {"exact_se": math.sqrt(total) / n_draws, "mcse": math.sqrt(gamma[0] / ess)}
    return pd.Series(errors | {"ess": ess, "long_run_variance": long_run})


@task.split.correct
def halves_in_a_loop(chains: Array) -> Any:
    """A plain loop, with the between-chain variance scaled by n as in older books."""
    n, means, variances = len(chains[0]) // 2, [], []
    for chain in chains:
        for half in (chain[:n], chain[n:]):
            means.append(sum(half) / n)
            variances.append(sum((half - means[-1]) ** 2) / (n - 1))
    within, between = sum(variances) / len(variances), n * np.var(means, ddof=1)
    return math.sqrt(((n - 1) * within + between) / n / within)


@task.rank.correct
def ranks_by_counting(chains: Array) -> Any:
    """A plain loop that finds each rank from the counts of smaller and of equal values."""
    results = []
    for values in (chains, abs(chains - np.quantile(chains, 0.5))):
        ordered = np.sort(values, axis=None)
        smaller, at_most = (np.searchsorted(ordered, values, side) for side in ("left", "right"))
        ranks = (smaller + 1 + at_most) / 2
        results.append(split_rhat(special.ndtri((8 * ranks - 3) / (8 * values.size + 2))))
    return max(results)
