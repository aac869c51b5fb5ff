"""Sample quantiles of simulated outcomes: their exact law, and how they vary between calls."""

import functools
from typing import Any

import numpy as np
from scipy import special, stats

from autograder.rule import expect
from autograder.rule.types import Array

FAR_LEVEL = 0.998
FAR_DRAWS, DECOYS = (
    20_001,
    14,
)  # an end is the 21st draw from the edge: the 7th after the decoys


def law(n_draws: int, probabilities: Array) -> Any:
    """The distribution of F(sample quantile), whatever F is. Exact at a whole-numbered rank."""
    rank = 1 + (n_draws - 1) * probabilities
    return stats.beta(rank, n_draws + 1 - rank)


def quartiles_vary(ends: Array, centre: float, sd: float, n_draws: int) -> None:
    """Each row of `ends` is one call's two quartiles of `n_draws` normal outcomes."""
    offset, error = _normal_quartile(n_draws)
    expect.spread("Standard deviation of each end over calls", ends, sd * error)
    # Quartiles of one sample have a correlation of 1/3: not 0, as of two, nor -1, as if mirrored.
    if np.ptp(ends, axis=0).all():
        together = np.arctanh(np.clip(np.asarray(np.corrcoef(ends.T))[0, 1], -0.999, 0.999))
        expect.plausible(
            2 * special.ndtr(-abs(together - np.arctanh(1 / 3)) * np.sqrt(len(ends) - 3)),
            "From call to call, the two ends do not move together as those of one sample do.",
        )
    # Quantile rules differ by up to a rank, which shows in so few draws.
    expect.that(
        np.all(np.abs((ends.mean(axis=0) - centre) / sd - [-offset, offset]) < 0.3),
        "The ends of a 50% interval should lie near the 25% and 75% points.",
    )


def in_order(lower: Array, upper: Array) -> None:
    """The ends of 30 or more intervals of a level near 0. Those of separate samples often cross."""
    expect.that(
        np.all(lower <= upper),
        "The low end is sometimes above the high end. Take both from the same simulated values.",
    )


def enclose(ends: Array, low: float, high: float) -> None:
    """A wide interval of very few draws, with under one in each tail. A side condition."""
    with expect.side_condition():
        expect.that(
            ends[0] < low and high < ends[1],
            "With few draws and a high level, the interval should still hold nearly all of them.",
        )


def far_means(centre: float, sd: float) -> Array:
    """Equal means, but for a few so far off that the ends at `FAR_LEVEL` lie 3.4 sds out."""
    means = np.full(FAR_DRAWS, centre)
    means[:DECOYS], means[-DECOYS:] = centre - 30 * sd, centre + 30 * sd
    return means


def reach_far(ends: Array, centre: float, sd: float) -> None:
    """The interval of one outcome for each of `far_means`, which clipped noise would shorten."""
    outside = special.ndtr(np.array([ends[0] - centre, centre - ends[1]]) / sd)
    rank = np.full(2, 1 + (FAR_DRAWS - 1) * (1 - FAR_LEVEL) / 2 - DECOYS)
    with expect.side_condition():
        tails = stats.beta(rank, FAR_DRAWS - 2 * DECOYS + 1 - rank)
        expect.follows("Probability on each side of a very wide interval", outside, tails)


@functools.cache
def _normal_quartile(n_draws: int) -> tuple[float, float]:
    """The mean and sd of the upper sample quartile of standard normal draws."""
    grid = (np.arange(2000) + 0.5) / 2000
    values = stats.norm.ppf(law(n_draws, np.array(0.75)).ppf(grid))
    return float(values.mean()), float(values.std())
