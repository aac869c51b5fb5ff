"""Ready-made statistics for predictive checks. Each takes one data set, or a stack of them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reference import validation as check
from reference.prediction.checks import Statistic
from reference.validation import Floats

__all__ = ["chapter", "consecutive_above", "group_quantile", "lab2", "sd", "sd_gap", "share_above"]


def sd(y: ArrayLike, axis: int = -1) -> Any:
    """The sample standard deviation, with divisor n - 1.

    Parameters
    ----------
    y : array_like, shape (..., observation)
        One data set, or a stack of them.
    axis : int, default -1
        That of the observations.

    Returns
    -------
    float or ndarray
        One value per data set.

    References
    ----------
    .. [1] Gelman, Meng and Stern (1996). Posterior predictive assessment of model fitness via
       realized discrepancies. Statistica Sinica 6(4).

    Examples
    --------
    >>> import reference as ref
    >>> print(ref.statistics.sd([1, 3, 5]))
    2.0
    """
    return np.std(np.asarray(y), axis=axis, ddof=1)


def share_above(threshold: float) -> Statistic:
    """The share of values above a threshold.

    Parameters
    ----------
    threshold : float
        A value equal to it does not count.

    Returns
    -------
    callable
        It takes one data set, or a stack of them with `axis`.

    References
    ----------
    .. [1] Gelman, Meng and Stern (1996). Posterior predictive assessment of model fitness via
       realized discrepancies. Statistica Sinica 6(4).

    Examples
    --------
    >>> import reference as ref
    >>> print(ref.statistics.share_above(2)([1, 2, 3, 4]))
    0.5
    """
    threshold = check.number("threshold", threshold)

    def share(y: ArrayLike, axis: int = -1) -> Any:
        return np.mean(np.asarray(y) > threshold, axis=axis)

    return share


def consecutive_above(threshold: float) -> Statistic:
    """How many adjacent pairs are both above a threshold. Three in a row are two.

    Parameters
    ----------
    threshold : float
        A value equal to it does not count.

    Returns
    -------
    callable
        It takes one data set, or a stack of them with `axis`.

    References
    ----------
    .. [1] Gelman, Meng and Stern (1996). Posterior predictive assessment of model fitness via
       realized discrepancies. Statistica Sinica 6(4).

    Examples
    --------
    >>> import reference as ref
    >>> print(ref.statistics.consecutive_above(0)([1, 1, 1, 0, 1]))
    2
    """
    threshold = check.number("threshold", threshold)

    def pairs(y: ArrayLike, axis: int = -1) -> Any:
        high = np.moveaxis(np.asarray(y) > threshold, axis, -1)
        return np.sum(high[..., 1:] & high[..., :-1], axis=-1)

    return pairs


def sd_gap(group: ArrayLike) -> Statistic:
    """The sd of the values in a group, minus the sd of the rest.

    Parameters
    ----------
    group : array_like of bool, shape (observation,)
        With at least two rows on each side.

    Returns
    -------
    callable
        It takes one data set, or a stack of them with `axis`.

    References
    ----------
    .. [1] Gelman, Meng and Stern (1996). Posterior predictive assessment of model fitness via
       realized discrepancies. Statistica Sinica 6(4).

    Examples
    --------
    >>> import reference as ref
    >>> print(ref.statistics.sd_gap([1, 1, 1, 0, 0, 0])([0, 3, 6, 1, 2, 3]))
    2.0
    """
    inside = check.mask("group", group)
    check.count("the size of the smaller group", int(min(inside.sum(), (~inside).sum())), 2)

    def gap(y: ArrayLike, axis: int = -1) -> Any:
        return sd(_select(y, inside, axis)) - sd(_select(y, ~inside, axis))

    return gap


def group_quantile(group: ArrayLike, q: float) -> Statistic:
    """A linearly interpolated quantile of the values in a group.

    Parameters
    ----------
    group : array_like of bool, shape (observation,)
        The rows that count.
    q : float
        Strictly between 0 and 1.

    Returns
    -------
    callable
        It takes one data set, or a stack of them with `axis`.

    References
    ----------
    .. [1] Gelman, Meng and Stern (1996). Posterior predictive assessment of model fitness via
       realized discrepancies. Statistica Sinica 6(4).

    Examples
    --------
    >>> import reference as ref
    >>> print(ref.statistics.group_quantile([1, 1, 0], 0.5)([2, 4, 99]))
    3.0
    """
    inside, level = check.mask("group", group), check.open_unit("q", q)
    check.count("the size of the group", int(inside.sum()))

    def quantile(y: ArrayLike, axis: int = -1) -> Any:
        return np.quantile(_select(y, inside, axis), level, axis=-1)

    return quantile


def chapter(rain: ArrayLike, peak: float = 700) -> dict[str, Statistic]:
    """The four statistics of section 19.3.

    Parameters
    ----------
    rain : array_like of bool, shape (observation,)
        The rainy days.
    peak : float, default 700
        Orders above this are high.

    Returns
    -------
    dict
        From names to statistics, for `predictive_checks`.

    References
    ----------
    .. [1] Gelman, Meng and Stern (1996). Posterior predictive assessment of model fitness via
       realized discrepancies. Statistica Sinica 6(4).

    Examples
    --------
    >>> import reference as ref
    >>> list(ref.statistics.chapter([1, 1, 0, 0]))
    ['mean', 'sd', 'high_share', 'rainy_minus_dry_sd']
    """
    return {
        "mean": np.mean,
        "sd": sd,
        "high_share": share_above(peak),
        "rainy_minus_dry_sd": sd_gap(rain),
    }


def lab2(rain: ArrayLike, peak: float = 700) -> dict[str, Statistic]:
    """The three statistics that Lab 2 adds.

    Parameters
    ----------
    rain : array_like of bool, shape (observation,)
        The rainy days.
    peak : float, default 700
        Orders above this are high.

    Returns
    -------
    dict
        From names to statistics, for `predictive_checks`.

    References
    ----------
    .. [1] Gelman, Meng and Stern (1996). Posterior predictive assessment of model fitness via
       realized discrepancies. Statistica Sinica 6(4).

    Examples
    --------
    >>> import reference as ref
    >>> list(ref.statistics.lab2([1, 1, 0, 0]))
    ['max', 'rainy_q90', 'consecutive_peak_pairs']
    """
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
