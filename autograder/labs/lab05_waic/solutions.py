"""Other correct solutions to Lab 5. The first of each task uses plain loops."""

import math
import random
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from autograder.rule import Array, Generator

from . import test_tasks as task


@task.loglik.correct
def loglik_in_a_loop(y: Array, mu: Array, sigma: Array) -> Any:
    """A plain loop over the draws that returns a list of rows."""
    rows = []
    for s in range(len(sigma)):
        z = (y - mu[s]) / sigma[s]
        rows.append(-0.5 * z**2 - math.log(sigma[s] * math.sqrt(2 * math.pi)))
    return rows


@task.loglik.correct
def loglik_night_by_night(y: Array, mu: Array, sigma: Array) -> Any:
    """A scipy.stats call for every night, collected in a DataFrame."""
    return pd.DataFrame({i: stats.norm.logpdf(y[i], mu[:, i], sigma) for i in range(len(y))})


@task.lppd.correct
def lppd_in_a_loop(loglik: Array) -> Any:
    """A plain loop that takes out each night's largest value."""
    values = []
    for i in range(loglik.shape[1]):
        top = loglik[:, i].max()
        values.append(top + math.log(np.mean(np.exp(loglik[:, i] - top))))
    return values


@task.lppd.correct
def lppd_by_logaddexp(loglik: Array) -> Any:
    """A running sum in log space, changing its argument and keeping the axis."""
    loglik -= np.log(len(loglik))
    return np.logaddexp.reduce(loglik, axis=0, keepdims=True)


@task.penalty.correct
def penalty_in_a_loop(loglik: Array) -> Any:
    """A plain loop with the one-pass formula."""
    draws, values = len(loglik), []
    for column in loglik.T:
        values.append((np.sum(column**2) - np.sum(column) ** 2 / draws) / (draws - 1))
    return values


@task.penalty.correct
def penalty_by_pandas(loglik: Array) -> Any:
    """pandas' variance, as a Series."""
    return pd.DataFrame(loglik).var()


@task.summary.correct
def summary_in_a_loop(lppd: Array, p_waic: Array) -> Any:
    """A plain loop, with the entries in another order."""
    elpd, flagged = 0.0, 0
    for fit, penalty in zip(lppd, p_waic, strict=True):
        elpd += fit - penalty
        if penalty > 0.4:
            flagged += 1
    return {"flagged": flagged, "waic": -2 * elpd, "elpd": elpd}


@task.summary.correct
def summary_as_a_series(lppd: Array, p_waic: Array) -> Any:
    """A Series with an extra entry."""
    waic = 2 * p_waic.sum() - 2 * lppd.sum()
    flagged = len(p_waic[p_waic > 0.4])
    return pd.Series({"elpd": -waic / 2, "p": p_waic.sum(), "waic": waic, "flagged": flagged})


@task.difference.correct
def difference_in_a_loop(first: Array, second: Array) -> Any:
    """A plain loop that returns a list."""
    n, total, squares = len(first), sum(first) - sum(second), 0.0
    for i in range(n):
        squares += (first[i] - second[i] - total / n) ** 2
    return [total, math.sqrt(n * squares / (n - 1))]


@task.difference.correct
def difference_by_covariance(first: Array, second: Array) -> Any:
    """The two variances less twice the covariance, as an array."""
    c = np.cov(first, second)
    variance = abs(c[0, 0] + c[1, 1] - 2 * c[0, 1])
    return np.array([first.sum() - second.sum(), np.sqrt(len(first) * variance)])


@task.bootstrap.correct
def bootstrap_in_a_loop(first: Array, second: Array, n_resamples: int, rng: Generator) -> Any:
    """A plain loop on the standard library's generator, returning a list."""
    gaps, totals = list(first - second), []
    for _ in range(n_resamples):
        totals.append(sum(random.choices(gaps, k=len(gaps))))
    return totals


@task.bootstrap.correct
def bootstrap_by_counts(first: Array, second: Array, n_resamples: int, rng: Generator) -> Any:
    """How often each night is picked, applied to each model in turn."""
    n = len(first)
    times = rng.multinomial(n, np.full(n, 1 / n), size=n_resamples)
    return pd.Series(times @ first - times @ second)


@task.bootstrap.correct
def bootstrap_by_choice(first: Array, second: Array, n_resamples: int, rng: Generator) -> Any:
    """The global generator's choice, with a column for each resample."""
    return len(first) * np.random.choice(first - second, (len(first), n_resamples)).mean(axis=0)


@task.weights.correct
def weights_in_a_loop(elpd: Array) -> Any:
    """A plain loop over differences in WAIC."""
    waic = [-2 * value for value in elpd]
    raw = [math.exp(-0.5 * (value - min(waic))) for value in waic]
    return [value / sum(raw) for value in raw]


@task.weights.correct
def weights_in_log_space(elpd: Array) -> Any:
    """Normalised before leaving log space."""
    return np.exp(elpd - np.logaddexp.reduce(elpd))
