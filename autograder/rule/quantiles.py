"""Sample quantiles of simulated outcomes: their exact law, and how they vary between calls."""

import functools
from typing import Any

import numpy as np
from scipy import stats

from autograder.rule import expect
from autograder.rule.types import Array


def law(n_draws: int, probabilities: Array) -> Any:
    """The distribution of F(sample quantile), whatever F is. Exact at a whole-numbered rank."""
    rank = 1 + (n_draws - 1) * probabilities
    return stats.beta(rank, n_draws + 1 - rank)


def quartiles_vary(ends: Array, centre: float, sd: float, n_draws: int) -> None:
    """Each row of `ends` is one call's two quartiles of `n_draws` normal outcomes."""
    offset, error = _normal_quartile(n_draws)
    expect.spread("Standard deviation of each end over calls", ends, sd * error)
    # Quantile rules differ by up to a rank, which shows in so few draws.
    expect.that(
        np.all(np.abs((ends.mean(axis=0) - centre) / sd - [-offset, offset]) < 0.3),
        "The ends of a 50% interval should lie near the 25% and 75% points.",
    )


@functools.cache
def _normal_quartile(n_draws: int) -> tuple[float, float]:
    """The mean and sd of the upper sample quartile of standard normal draws."""
    grid = (np.arange(2000) + 0.5) / 2000
    values = stats.norm.ppf(law(n_draws, np.array(0.75)).ppf(grid))
    return float(values.mean()), float(values.std())
