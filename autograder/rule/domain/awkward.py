"""Awkward versions of an array, for checks whose inputs are made by hand."""

import numpy as np
from numpy.random import Generator

from autograder.rule.types import Array

PAST_CAPS = 10_500  # a count beyond the round ones at which an answer may thin or reuse its draws

# A weight of SLIGHT makes up for a lead of LEAD, and exp(-LEAD) still has all its digits. So the
# usual shift by the largest is exact, while a floor, an epsilon or a dropped term shows.
SLIGHT, LEAD = 1e-305, 703


def each_apart(values: Array, gap: float, axis: int = 0) -> list[Array]:
    """A copy for each entry, row or column, in which that one alone is moved by `gap`.

    Whichever an answer takes as typical (the first, the heaviest, the median), one copy moves it.
    """
    copies = [np.array(values, float) for _ in range(values.shape[axis])]
    for place, copy in enumerate(copies):
        np.moveaxis(copy, axis, 0)[place] += gap
    return copies


def leading_pair(rng: Generator) -> Array:
    """Two logs lie 707 and 705 above the mean: exp just copes, and a clip would tie them."""
    rest = rng.uniform(-1, 1, 10)
    return rng.permutation(np.append([707, 705], rest - rest.mean() - (707 + 705) / 10))


def lone_outliers(rng: Generator, count: int, together: int = 1) -> list[Array]:
    """Logs between -1000 and 0, of which one is far ahead of the rest, or far behind.

    `exp` overflows after a shift by their median and, with six or more, by their mean too.
    With `together=2` a close pair stands apart, which a clip after either shift would tie.
    """
    ahead, behind = rng.uniform(-1, 1, (2, count)) - [[905], [5]]
    for logs, gap in ((ahead, 900), (behind, -900)):
        first = rng.integers(1, count - together)
        logs[first : first + together] += gap
    return [ahead, behind]


def nearly_equal(rng: Generator, level: float, count: int) -> Array:
    """Values near `level`, far from 0, that differ although `np.allclose` calls them equal."""
    return np.asarray(level * (1 + rng.permutation(np.linspace(0, 9e-6, count))))


def met_exactly(values: Array, fitted: Array) -> list[Array]:
    """Copies in which every other value, and then each one, equals its fitted value.

    Their residuals are exactly 0, provided that whole numbers make `fitted` free of rounding.
    """
    return [np.where(np.arange(len(values)) % step, values, fitted) for step in (2, 1)]


def gapped_weights(rng: Generator, count: int) -> Array:
    """Seven or more shares. The first, middle and last are 0, and the rest take three values."""
    parts = np.zeros(count)
    used = np.delete(np.arange(count), [0, count // 2, -1])
    parts[used] = rng.permutation(np.resize([2, 3, 5], len(used)))
    return np.asarray(parts / parts.sum())


def uneven_lengths(rng: Generator, count: int) -> list[int]:
    """Three or more lengths of groups or windows, one of them 1, that equal parts would misplace.

    They add up to a multiple of `count`, so that a reshape raises no error.
    """
    lengths = [int(length) for length in rng.integers(2, 5, count)]
    lengths[0], lengths[1] = 3 * count, 1
    lengths[0] += -sum(lengths) % count
    return lengths
