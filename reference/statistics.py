"""Ready-made statistics for predictive checks. Each takes one data set, or a stack of them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reference import validation as check
from reference.prediction.checks import Statistic
from reference.validation import Floats


def sd(y: ArrayLike, axis: int = -1) -> Any:
    """The sample standard deviation, with divisor n - 1."""
    return np.std(np.asarray(y), axis=axis, ddof=1)


def share_above(threshold: float) -> Statistic:
    """The share of values strictly above `threshold`."""
    threshold = check.number("threshold", threshold)

    def share(y: ArrayLike, axis: int = -1) -> Any:
        return np.mean(np.asarray(y) > threshold, axis=axis)

    return share


def consecutive_above(threshold: float) -> Statistic:
    """How many adjacent pairs are both strictly above `threshold`. Three in a row are two."""
    threshold = check.number("threshold", threshold)

    def pairs(y: ArrayLike, axis: int = -1) -> Any:
        high = np.moveaxis(np.asarray(y) > threshold, axis, -1)
        return np.sum(high[..., 1:] & high[..., :-1], axis=-1)

    return pairs


def sd_gap(group: ArrayLike) -> Statistic:
    """The sd of the values where `group` is true, minus the sd of the rest."""
    inside = check.mask("group", group)
    check.count("the size of the smaller group", int(min(inside.sum(), (~inside).sum())), 2)

    def gap(y: ArrayLike, axis: int = -1) -> Any:
        return sd(_select(y, inside, axis)) - sd(_select(y, ~inside, axis))

    return gap


def group_quantile(group: ArrayLike, q: float) -> Statistic:
    """The linearly interpolated `q` quantile of the values where `group` is true."""
    inside, level = check.mask("group", group), check.open_unit("q", q)
    check.count("the size of the group", int(inside.sum()))

    def quantile(y: ArrayLike, axis: int = -1) -> Any:
        return np.quantile(_select(y, inside, axis), level, axis=-1)

    return quantile


def chapter(rain: ArrayLike, peak: float = 700) -> dict[str, Statistic]:
    """The four statistics of section 19.3."""
    return {
        "mean": np.mean,
        "sd": sd,
        "high_share": share_above(peak),
        "rainy_minus_dry_sd": sd_gap(rain),
    }


def lab2(rain: ArrayLike, peak: float = 700) -> dict[str, Statistic]:
    """The three statistics that Lab 2 adds."""
    return {
        "max": np.max,
        "rainy_q90": group_quantile(rain, 0.9),
        "consecutive_peak_pairs": consecutive_above(peak),
    }


def _select(y: ArrayLike, chosen: NDArray[np.bool_], axis: int) -> Floats:
    values = np.moveaxis(np.asarray(y, dtype=np.float64), axis, -1)
    if values.shape[-1] != len(chosen):
        raise ValueError(f"group has {len(chosen)} values, but the data have {values.shape[-1]}")
    return values[..., chosen]
