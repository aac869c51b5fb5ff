"""Other correct solutions to Lab 2. The first of each task uses plain loops."""

import itertools
import math
import random
import statistics
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from scipy import stats

from autograder.rule import Array, Generator

from . import test_tasks as task

Draw = Callable[[int, Generator], tuple[Array, Array]]


@task.replicate.correct
def replicates_in_loops(draw_posterior: Draw, X: Array, n_replicates: int, rng: Generator) -> Any:
    """Plain loops that ask for one posterior draw at a time, and return nested lists."""
    table = []
    for _ in range(n_replicates):
        beta, sigma = draw_posterior(1, rng)
        sd = float(sigma[0])
        table.append([random.gauss(mean, sd) for mean in (X @ beta[0]).tolist()])
    return table


@task.replicate.correct
def replicates_by_night(draw_posterior: Draw, X: Array, n_replicates: int, rng: Generator) -> Any:
    """Keeps the draws while it fills one column at a time, on the global generator."""
    beta, sigma = draw_posterior(n_replicates, rng)
    return pd.DataFrame(np.transpose([np.random.normal(beta @ x, sigma) for x in X]))


@task.replicate.correct
def replicates_from_spares(
    draw_posterior: Draw, X: Array, n_replicates: int, rng: Generator
) -> Any:
    """Takes more draws than it needs, and picks some without replacement for scipy.stats."""
    beta, sigma = draw_posterior(2 * n_replicates, rng)
    chosen = rng.choice(len(sigma), n_replicates, replace=False)
    noise = stats.norm.rvs(size=(len(X), n_replicates), random_state=rng)
    return (X @ beta[chosen].T + sigma[chosen] * noise).T


@task.largest.correct
def busiest_in_a_loop(orders: Array) -> Any:
    """A plain loop that returns a list."""
    return [max(row) for row in orders.tolist()]


@task.largest.correct
def busiest_by_sorting(orders: Array) -> Any:
    """The last column after sorting, kept as a column."""
    return np.sort(orders)[:, -1:]


@task.quantile.correct
def quantile_in_a_loop(orders: Array, rain: Array, level: float) -> Any:
    """A plain loop that interpolates by hand."""
    results, flags = [], rain.tolist()
    for row in orders.tolist():
        wet = sorted(value for value, flag in zip(row, flags, strict=True) if flag)
        position = level * (len(wet) - 1)
        low, high = wet[math.floor(position)], wet[math.ceil(position)]
        results.append(low + (position % 1) * (high - low))
    return results


@task.quantile.correct
def quantile_by_pandas(orders: Array, rain: Array, level: float) -> Any:
    """pandas' quantile, as a Series."""
    return pd.DataFrame(orders.T[np.flatnonzero(rain)]).quantile(level)


@task.pairs.correct
def pairs_in_loops(orders: Array, capacity: float) -> Any:
    """Plain loops over rows and neighbours."""
    counts = []
    for row in orders.tolist():
        count = 0
        for tonight, tomorrow in itertools.pairwise(row):
            if tonight > capacity and tomorrow > capacity:
                count += 1
        counts.append(count)
    return counts


@task.pairs.correct
def pairs_from_runs(orders: Array, capacity: float) -> Any:
    """The number of peak nights less the number of runs."""
    peak = (orders > capacity).astype(float)
    return peak.sum(axis=1) - (np.diff(peak, prepend=0) == 1).sum(axis=1)


@task.p_value.correct
def p_value_in_a_loop(replicated: Array, observed: float) -> Any:
    """A plain loop that counts."""
    count = 0
    for value in replicated:
        if value >= observed:
            count += 1
    return count / len(replicated)


@task.p_value.correct
def p_value_from_the_rank(replicated: Array, observed: float) -> Any:
    """One minus the share that lies strictly below."""
    return 1 - np.searchsorted(np.sort(replicated), observed) / replicated.size


@task.picture.correct
def picture_bar_by_bar(replicated: Array, observed: float, name: str) -> None:
    """A plain loop of bars with gaps between them, and a line from two points."""
    counts, edges = np.histogram(replicated, 8)
    for count, (left, right) in zip(counts, itertools.pairwise(edges), strict=True):
        plt.bar((left + right) / 2, count, 0.8 * (right - left), color="grey")
    plt.plot([observed, observed], [0, int(counts.max())])
    plt.xlabel(name)


@task.picture.correct
def picture_with_extras(replicated: Array, observed: float, name: str) -> None:
    """A density with a shaded tail, a second line for the average, and a longer label."""
    ax = plt.gca()
    ax.hist(replicated, bins="auto", density=True)
    ax.axvspan(observed, replicated.max(), alpha=0.1)
    ax.axvline(replicated.mean(), linestyle=":")
    ax.vlines(observed, 0, ax.get_ylim()[1], label="observed")
    ax.set_xlabel(f"{name.capitalize()} (replicated)")
    ax.legend()


@task.picture.correct
def picture_in_its_own_figure(replicated: Array, observed: float, name: str) -> None:
    """A figure of its own, with the tail painted over in another colour."""
    _, ax = plt.subplots()
    _, edges, _ = ax.hist(replicated, 12)
    ax.hist(replicated[replicated >= observed], edges.tolist())
    ax.axvline(x=observed)
    ax.set(xlabel=name)


@task.gap.correct
def gap_in_a_loop(orders: Array, rain: Array) -> Any:
    """A plain loop that works out each standard deviation by hand."""
    gaps, flags = [], rain.tolist()
    for row in orders.tolist():
        sds = []
        for group in (1, 0):
            values = [value for value, flag in zip(row, flags, strict=True) if flag == group]
            centre = statistics.fmean(values)
            sds.append(math.dist(values, [centre] * len(values)) / math.sqrt(len(values) - 1))
        gaps.append(sds[0] - sds[1])
    return gaps


@task.gap.correct
def gap_by_pandas(orders: Array, rain: Array) -> Any:
    """pandas' grouped standard deviations."""
    sds = pd.DataFrame(orders.T).groupby(rain).std()
    return sds.loc[1] - sds.loc[0]
