"""Whether bars are a histogram of some values, on any bins and any scale."""

import itertools
from collections.abc import Iterator

import numpy as np

from autograder.rule.types import Array

LEFT_OUT = 0.02  # the share of the values that the bins may miss
ON_EDGE = 1e-6  # a value this close to an edge, relatively, may count on either side


def from_bars(bars: Array) -> Iterator[tuple[Array, Array]]:
    """Each reading of bars (left, bottom, width, height) as the edges and heights of bins."""
    bars = bars[np.isfinite(bars).all(axis=1) & (bars[:, 2] != 0)]
    if len(bars) < 2:
        return
    left, bottom, width, height = bars.T
    unit = np.abs(width).min()
    _, first, place = np.unique(
        np.round((left + width / 2 - left.min()) / unit, 5), return_index=True, return_inverse=True
    )
    # Bars in one place are a tail painted over, or parts of one bin.
    tops, sums = np.zeros(len(first)), np.bincount(place, height).astype(float)
    np.maximum.at(tops, place, bottom + height)
    for heights in (tops, sums):
        # A bar may be narrower than its bin, but lies within it: in the middle, or at one end.
        for reading, share in enumerate((0.5, 0, 1)):
            marks = (np.minimum(left, left + width) + share * np.abs(width))[first]
            yield from itertools.islice(from_centres(marks, heights), reading, reading + 1)
        edges = np.append(left[first], (left + width)[first[-1]])
        yield edges, heights
        yield edges, heights * np.diff(edges)  # a density


def from_centres(centres: Array, heights: Array) -> Iterator[tuple[Array, Array]]:
    """The same for points at the middle of each bin, then at its left end, then its right."""
    order = np.argsort(centres)
    centres, heights = centres[order], heights[order]
    if len(centres) > 1:
        half = np.diff(centres).min() / 2
        middles = (centres[1:] + centres[:-1]) / 2
        yield np.r_[centres[0] - half, middles, centres[-1] + half], heights
        yield np.r_[centres, centres[-1] + 2 * half], heights
        yield np.r_[centres[0] - 2 * half, centres], heights


def counts(edges: Array, heights: Array, ranked: Array) -> bool:
    """Whether the heights are in proportion to the number of these sorted values in each bin."""
    if not heights.sum() > 0 or heights.min() < 0:
        return False
    fuzz = ON_EDGE * (np.abs(edges) + np.ptp(edges))
    least, most = np.searchsorted(ranked, edges - fuzz), np.searchsorted(ranked, edges + fuzz)
    shares = np.r_[0, np.cumsum(heights)] / heights.sum()
    for start, end in ((least[0], most[-1]), (least[0], least[-1]), (most[0], most[-1])):
        below = start + (end - start) * shares
        fits = np.all((below > least - 0.25) & (below < most + 0.25))
        if fits and end - start >= (1 - LEFT_OUT) * len(ranked):
            return True
    return False
