"""Other correct solutions to Lab 0. The first of each task uses plain loops."""

import math
import random
import statistics
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, stats

from autograder.rule import Array, Generator

from . import test_tasks as task


@task.sigmas.correct
def sigma_in_a_loop(a: float, d: float, n_draws: int, rng: Generator) -> Any:
    """A plain loop on the standard library's generator, which returns a list."""
    draws = []
    for _ in range(n_draws):
        draws.append(math.sqrt(d / random.gammavariate(a, 1)))
    return draws


@task.sigmas.correct
def sigma_from_inverse_gamma(a: float, d: float, n_draws: int, rng: Generator) -> Any:
    """SciPy's inverse gamma, whose scale is the gamma's rate."""
    return stats.invgamma.rvs(a, scale=d, size=n_draws, random_state=rng) ** 0.5


@task.sigmas.correct
def sigma_from_chi_square(a: float, d: float, n_draws: int, rng: Generator) -> Any:
    """A scaled inverse chi-square, as a Series."""
    return pd.Series(np.sqrt(2 * d / rng.chisquare(2 * a, n_draws)))


@task.betas.correct
def beta_in_a_loop(b: Array, V: Array, sigma: Array, rng: Generator) -> Any:
    """A plain loop that returns a list of rows."""
    lower, rows = np.linalg.cholesky(V), []
    for s in range(len(sigma)):
        rows.append(b + sigma[s] * (lower @ rng.normal(size=len(b))))
    return rows


@task.betas.correct
def beta_by_library_per_draw(b: Array, V: Array, sigma: Array, rng: Generator) -> Any:
    """A multivariate normal call for every draw."""
    return np.array([rng.multivariate_normal(b, sd**2 * V, method="cholesky") for sd in sigma])


@task.betas.correct
def beta_by_symmetric_root(b: Array, V: Array, sigma: Array, rng: Generator) -> Any:
    """The symmetric square root of V, with draws in columns and the global generator."""
    values, vectors = np.linalg.eigh(V)
    root = vectors * np.sqrt(values) @ vectors.T
    return (root @ np.random.randn(len(b), len(sigma)) * sigma).T + b


@task.nights.correct
def nights_in_loops(X: Array, beta: Array, sigma: Array, rng: Generator) -> Any:
    """Plain loops over draws and nights, which return nested lists."""
    table = []
    for s in range(len(sigma)):
        means, sd = (X @ beta[s]).tolist(), float(sigma[s])
        table.append([random.gauss(mean, sd) for mean in means])
    return table


@task.nights.correct
def nights_by_column(X: Array, beta: Array, sigma: Array, rng: Generator) -> Any:
    """One night at a time, through scipy.stats."""
    columns = [stats.norm(beta @ x, sigma).rvs(len(sigma), random_state=rng) for x in X]
    return np.column_stack(columns)


@task.nights.correct
def nights_transposed(X: Array, beta: Array, sigma: Array, rng: Generator) -> Any:
    """Scaled standard normals with the draws in columns, turned round at the end."""
    return (X @ beta.T + sigma * rng.standard_normal((len(X), len(sigma)))).T


@task.implausible.correct
def shares_in_loops(orders: Array, low: float, high: float) -> Any:
    """Plain loops that count."""
    nights = data_sets = 0
    for row in orders.tolist():
        count = sum(1 for value in row if not low <= value <= high)
        nights += count
        data_sets += count > 0
    return [nights / orders.size, data_sets / len(orders)]


@task.implausible.correct
def shares_from_extremes(orders: Array, low: float, high: float) -> Any:
    """Adds the two tails, and looks only at each row's extremes."""
    fine = (orders.min(axis=1) >= low) & (orders.max(axis=1) <= high)
    return np.array([np.mean(orders < low) + np.mean(orders > high), 1 - fine.mean()])


@task.update.correct
def update_night_by_night(X: Array, y: Array, b0: Array, V0: Array, a0: float, d0: float) -> Any:
    """A plain loop, in which each night's posterior is the next night's prior."""
    b, V, a, d = b0, V0, a0, d0
    for x, orders in zip(X, y, strict=True):
        spread, miss = 1 + x @ V @ x, orders - x @ b
        gain = V @ x / spread
        b, V = b + gain * miss, V - spread * np.outer(gain, gain)
        a, d = a + 0.5, d + miss**2 / spread / 2
    return [b, V, a, d]


@task.update.correct
def update_by_expansion(X: Array, y: Array, b0: Array, V0: Array, a0: float, d0: float) -> Any:
    """Linear solves, and the squares in d multiplied out."""
    precision = linalg.inv(V0) + X.T @ X
    b = linalg.solve(precision, linalg.solve(V0, b0) + X.T @ y)
    d = d0 + 0.5 * (y @ y + b0 @ linalg.solve(V0, b0) - b @ precision @ b)
    return b, linalg.inv(precision), a0 + X.shape[0] / 2, d


@task.intervals.correct
def intervals_by_sorting(x: Array, beta: Array, sigma: Array, level: float, rng: Generator) -> Any:
    """A plain loop, and order statistics without interpolation."""
    means, nights = [], []
    for mean, sd in zip((beta @ x).tolist(), sigma.tolist(), strict=True):
        means.append(mean)
        nights.append(random.gauss(mean, sd))
    means.sort()
    nights.sort()
    cut = int(len(means) * (1 - level) / 2)
    return (means[cut], means[-1 - cut]), (nights[cut], nights[-1 - cut])


@task.intervals.correct
def intervals_as_a_table(x: Array, beta: Array, sigma: Array, level: float, rng: Generator) -> Any:
    """Percentiles by another rule, in one 2 × 2 array."""
    mu = (beta * x).sum(axis=1)
    both = np.stack([mu, mu + sigma * rng.standard_normal(len(mu))])
    return np.percentile(both, [50 - 50 * level, 50 + 50 * level], axis=1, method="weibull").T


@task.intervals.correct
def intervals_by_pandas(x: Array, beta: Array, sigma: Array, level: float, rng: Generator) -> Any:
    """pandas' quantiles, as two Series."""
    ends = [0.5 - level / 2, 0.5 + level / 2]
    table = pd.DataFrame({"mean": beta @ x, "night": rng.normal(beta @ x, sigma)})
    return table["mean"].quantile(ends), table["night"].quantile(ends)


@task.split.correct
def split_in_a_loop(mu: Array, sigma: Array) -> Any:
    """A plain loop, and the divisor S - 1."""
    noise = 0.0
    for sd in sigma:
        noise += sd * sd / len(sigma)
    return [noise, statistics.variance(mu.tolist())]


@task.split.correct
def split_from_moments(mu: Array, sigma: Array) -> Any:
    """The mean square minus the squared mean."""
    return sigma @ sigma / len(sigma), np.mean(mu**2) - np.mean(mu) ** 2


@task.decision.correct
def decision_in_a_loop(orders: Array, capacity: float, cost: float, loss: float) -> Any:
    """A plain loop that compares the two expected losses."""
    overloads = 0
    for night in orders:
        if night > capacity:
            overloads += 1
    return overloads / len(orders), cost <= loss * overloads / len(orders)


@task.decision.correct
def decision_from_losses(orders: Array, capacity: float, cost: float, loss: float) -> Any:
    """Averages the loss of waiting over the nights, and answers with 0 or 1."""
    waiting = np.where(orders <= capacity, 0, loss).mean()
    return [waiting / loss, int(waiting > cost)]
