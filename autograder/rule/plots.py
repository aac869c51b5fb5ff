"""Comparisons for a task that plots: what is on the axes, however it was put there.

Lines, markers and bars count alike, in any order, drawn at once or a point at a time. Anything
else on the axes, such as a reference line or a marked peak, is ignored.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograder.rule import expect, read
from autograder.rule.stage import Malformed
from autograder.rule.types import Array

RTOL, ATOL = 1e-6, 1e-7


@dataclass(frozen=True)
class Curve:
    x: Array
    y: Array
    names: Sequence[str] = ()  # the legend's entries in this curve's colour


@dataclass(frozen=True)
class Axes:
    curves: list[Curve]
    horizontal: list[float]
    vertical: list[float]
    scales: dict[str, str]  # by "x" and "y"
    labels: dict[str, str]
    legend: list[str]


def axes(value: Any, count: int = 1) -> list[Axes]:
    """The `count` sets of axes with data on them, from a call to a task that plots."""
    try:
        return [_read(ax) for ax in read.axes(value, count)]
    except (TypeError, ValueError, LookupError):
        raise Malformed("The figure could not be read.") from None


def curve(
    ax: Axes, label: str, x: ArrayLike, y: ArrayLike, *, rtol: float = RTOL, atol: float = ATOL
) -> None:
    """The points (x, y) are drawn. The x values must differ from one another."""
    got = _heights(ax.curves, x, y)
    if np.isnan(got).any():
        missing = np.asarray(x)[np.isnan(got)][0]
        raise Malformed(f"The plot should have a point at x = {missing:.6g}, but has none there.")
    expect.close(label, got, y, rtol=rtol, atol=atol)


def covers(ax: Axes, x: ArrayLike) -> bool:
    """Whether something is drawn at every x. Records nothing: use it to choose between readings."""
    return not np.isnan(_heights(ax.curves, x, np.zeros(np.shape(x)))).any()


def horizontal(ax: Axes, y: float) -> None:
    """There is a horizontal line at this height."""
    found = np.isclose(ax.horizontal, y, RTOL, ATOL).any()
    expect.that(found, f"The plot should have a horizontal line at {y:g}.")


def vertical(ax: Axes, x: float) -> None:
    """There is a vertical line at this place."""
    found = np.isclose(ax.vertical, x, RTOL, ATOL).any()
    expect.that(found, f"The plot should have a vertical line at {x:g}.")


def logarithmic(ax: Axes, axis: str) -> None:
    """The "x" or "y" axis has a log scale."""
    expect.that(ax.scales[axis] == "log", f"The {axis} axis should have a logarithmic scale.")


def labelled(ax: Axes) -> None:
    """Both axes have a label, in any words."""
    for axis, text in ax.labels.items():
        expect.that(text.strip(), f"The {axis} axis should have a label.")


def legend(ax: Axes, name: str | int, x: ArrayLike, y: ArrayLike) -> None:
    """An entry mentions this word or whole number, in the colour of the points (x, y).

    If those points are not drawn at all, any colour will do: that is for `curve` to report.
    """
    mentions = re.compile(rf"(?<!\d)(?<!\d\.){re.escape(str(name))}(?!\d)", re.IGNORECASE).search

    def drawn(curves: list[Curve]) -> bool:
        return np.allclose(_heights(curves, x, y), np.asarray(y), RTOL, ATOL)

    listed = any(map(mentions, ax.legend))
    expect.that(listed, f"The plot should have a legend with an entry for {name}.")
    named = [line for line in ax.curves if any(map(mentions, line.names))]
    expect.that(
        not listed or drawn(named) or not drawn(ax.curves),
        f"The legend's entry for {name} should have the colour of that curve.",
    )


def _read(ax: dict[str, Any]) -> Axes:
    curves = []
    for points, names in zip(ax["curves"], ax["names"], strict=True):
        x, y = np.asarray(points, float).reshape(-1, 2).T
        curves.append(Curve(x, y, list(map(str, names))))
    legend = list(map(str, ax["legend"]))
    left, bottom, width, height = np.asarray(ax["bars"], float).reshape(-1, 4).T
    return Axes(
        [*curves, Curve(left + width / 2, bottom + height, legend)],
        [*map(float, ax["horizontal"]), *(c.y[0] for c in curves if _level(c.y, c.x))],
        [*map(float, ax["vertical"]), *(c.x[0] for c in curves if _level(c.x, c.y))],
        {axis: str(ax[f"{axis}scale"]) for axis in "xy"},
        {axis: str(ax[f"{axis}label"]) for axis in "xy"},
        legend,
    )


def _level(fixed: Array, running: Array) -> bool:
    return bool(len(fixed) > 1 and np.ptp(fixed) == 0 and np.ptp(running) > 0)


def _heights(curves: list[Curve], x: ArrayLike, y: ArrayLike) -> Array:
    """What is drawn at each x, as near to y as can be found, or NaN where nothing is."""
    at, wanted = np.asarray(x, float), np.asarray(y, float)
    each = np.array([_nearest(line, at, wanted) for line in curves] or [np.nan * at])
    gaps = np.nan_to_num(np.abs(each - wanted), nan=np.inf, posinf=np.inf)
    pooled: Array = each[gaps.argmin(axis=0), np.arange(len(at))]
    if np.allclose(pooled, wanted, RTOL, ATOL):
        return pooled
    # A wrong answer is reported by one of its own curves, not by a patchwork or a reference line.
    whole = [
        row
        for row, line in enumerate(curves)
        if np.isfinite(gaps[row]).all() and not _level(line.y, line.x)
    ]
    return each[min(whole, key=lambda row: gaps[row].sum())] if whole else pooled


def _nearest(line: Curve, at: Array, wanted: Array) -> Array:
    heights = np.full(len(at), np.nan)
    there = np.abs(line.x - at[:, None]) <= RTOL * np.abs(at[:, None]) + 1e-12
    for row in np.flatnonzero(there.any(axis=1)):
        found = line.y[there[row] & np.isfinite(line.y)]
        if len(found):
            heights[row] = found[np.abs(found - wanted[row]).argmin()]
    return heights
