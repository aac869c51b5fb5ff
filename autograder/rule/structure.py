"""Signs that values are not fresh draws of a continuous law, each as a p-value.

Each is conservative, and allows for single precision and for rounding to four decimals.
"""

import numpy as np
from scipy import special

from autograder.rule.types import Array

SINGLE = 2.0**-23  # the spacing of float32 values, as a share of their size
GRIDS = 1, 0.1, 0.01, 0.001
ON_GRID = 0.15  # bounds the chance that a fresh value passes for a rounded one
RESOLUTION = 2e-5  # in sds: draws this close may come out equal
COARSEST = 2e-3
BEND = 30  # the usual step between possible scores, over the finest
SAME_SCORE = 1e-11  # z-scores of the same noise differ by rounding alone
NEXT_TIES = 0.003  # bounds the chance that the next most extreme draw equals the last
BANDS, ENOUGH = 20, 1000  # of |z|, and the scores that it takes to fill them
PEAK = 0.8  # the density of |z| at 0


def unrounded(values: Array) -> float:
    """Small if the values are whole, or have three decimals or fewer."""
    fuzz = SINGLE * np.abs(values)
    chances = []
    for grid in GRIDS:
        readable = fuzz < min(grid, _scale(values) or grid) / 20
        hits = np.abs(values - grid * np.round(values / grid)) <= fuzz
        count = int(np.sum(hits & readable))
        chances.append(special.bdtrc(count - 1, int(readable.sum()), ON_GRID) if count else 1.0)
    return float(len(GRIDS) * min(chances))


def unrepeated(values: Array, *, scores: bool = False) -> float:
    """Small if values recur, as when they are resampled or noise is shared.

    `scores` are N(0, 1) values that were computed from what the answer returned.
    """
    gaps, tolerance = np.diff(np.sort(values)), SAME_SCORE * scores
    repeats = int(np.sum(gaps <= tolerance))
    if not repeats:
        return 1.0
    # Limited precision makes values recur too, but then so do the gaps between them.
    steps = np.sort(gaps[gaps > tolerance])
    on_lattice = np.sum(np.diff(steps) <= 1e-12 * np.abs(values).max())
    # A curved scale bends that lattice, but still leaves a floor under the gaps.
    floor = steps[0] if scores and len(steps) else 0
    resolution = np.clip(BEND * floor, RESOLUTION, COARSEST)
    expected = 0.2 + 0.2 * resolution * len(values) ** 2 + 2 * on_lattice
    return float(special.pdtrc(repeats - 1, expected))


def unclipped(values: Array, tolerance: float = 0) -> float:
    """Small if values pile up at the largest or the smallest of them."""
    ranked, chances = np.sort(values), []
    for side in (ranked, ranked[::-1]):
        pile = int(np.sum(np.abs(side - side[0]) <= tolerance))
        nearby = np.abs(np.diff(side[pile : pile + 100])) <= tolerance
        usual = 3 * nearby.mean() if len(nearby) else 0
        # At a pole of the density, values crowd closer than single precision can tell apart.
        crowded = pile < len(side) and abs(side[pile] - side[0]) < 100 * SINGLE * abs(side[0])
        chances.append(min(1.0, NEXT_TIES + usual + crowded) ** (pile - 1))
    return float(2 * min(chances))


def not_zero(scores: Array) -> float:
    """Small if one of these few N(0, 1) values is all but zero."""
    return float(len(scores) * PEAK * np.abs(scores).min())


def unbalanced(scores: Array) -> float:
    """Small if N(0, 1) values mirror each other too well, as stratified or antithetic ones do."""
    if len(scores) < ENOUGH:
        return 1.0
    band = np.minimum(special.erf(np.abs(scores) / np.sqrt(2)) * BANDS, BANDS - 1).astype(int)
    surplus, count = np.bincount(band, np.sign(scores)), np.bincount(band)
    if np.count_nonzero(count) < BANDS:
        return 1.0  # the wrong law altogether, which other comparisons report
    return float(special.chdtr(BANDS, np.sum(surplus**2 / count)))


def _scale(values: Array) -> float:
    low, high = np.quantile(values, [0.25, 0.75])
    return float(high - low)
