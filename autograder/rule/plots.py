"""Comparisons for a task that plots: what is on the axes, however it was put there.

Lines, markers and bars count alike, in any order, drawn at once or a point at a time. Anything
else on the axes, such as a reference line or a marked peak, is ignored.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograder.base.calls import GIVEN_AXES
from autograder.rule import expect, histograms, read
from autograder.rule.stage import Malformed
from autograder.rule.types import Array

RTOL, ATOL = 1e-6, 1e-7
ROUNDED = 5.001e-5  # no eye can tell a height that is rounded to four decimals
AX = GIVEN_AXES  # pass this where the task takes an `ax`


@dataclass(frozen=True)
class Curve:
    x: Array
    y: Array
    names: Sequence[str] = ()  # the legend's entries in this curve's colour
    in_view: Any = True  # for each point, whether it is inside the axis limits
    of_bars: bool = False  # the points are the tops of bars


@dataclass(frozen=True)
class Axes:
    curves: list[Curve]
    horizontal: list[float]
    vertical: list[float]
    scales: dict[str, str]  # by "x" and "y"
    labels: dict[str, str]
    legend: list[str]
    title: str
    limits: dict[str, tuple[float, float]]
    cut_off: dict[str, list[float]]  # by "x" and "y": lines that the limits hide
    sloped: Array  # the slope and intercept of each `axline`
    bar_sets: list[Array]  # rows of left, bottom, width and height
    bands: list[Curve]  # the outline of each shaded area
    given: bool  # whether these are the axes that `AX` stood for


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
    seen = [Curve(line.x[line.in_view], line.y[line.in_view]) for line in ax.curves]
    _mostly_in_view(np.isclose(_heights(seen, x, got), got))


def histogram(ax: Axes, values: ArrayLike, *, least_bins: int = 5) -> None:
    """A histogram of these values: bars, steps or stems, on any bins, as counts or a density."""
    ranked = np.sort(np.ravel(values)).astype(float)
    least_bins = min(least_bins, len(np.unique(ranked)))
    readings = [(edges, tops) for edges, tops in _binned(ax) if len(tops) >= least_bins]
    if not readings:
        raise Malformed(f"The plot should have a histogram with at least {least_bins} bins.")
    expect.that(
        any(histograms.counts(edges, tops, ranked) for edges, tops in readings),
        "The bars' heights do not follow the number of values in each bin.",
    )
    low, high = ax.limits["x"]
    _mostly_in_view((ranked >= low) & (ranked <= high))


def _binned(ax: Axes) -> Iterator[tuple[Array, Array]]:
    for bars in ax.bar_sets:
        yield from histograms.from_bars(bars)
    if len(ax.bar_sets) > 1:
        yield from histograms.from_bars(np.vstack(ax.bar_sets))
    stems = [line for line in ax.curves if _level(line.x, line.y) and line.y.min() == 0]
    tips = Curve(np.array([s.x[0] for s in stems]), np.array([s.y.max() for s in stems]))
    for line in [*(curve for curve in ax.curves if not curve.of_bars), tips]:
        # Evenly spaced: other points of equal height, such as a rug, would count as bins of one.
        steps = np.diff(np.sort(line.x))
        if len(steps) and np.allclose(steps / steps.min(), np.round(steps / steps.min()), 0, 1e-4):
            yield from histograms.from_centres(line.x, line.y)


def _mostly_in_view(seen: Any) -> None:
    with expect.side_condition():
        expect.that(np.mean(seen) >= 0.5, "The axis limits cut off most of what should be shown.")


def band(ax: Axes, label: str, x: ArrayLike, low: ArrayLike, high: ArrayLike) -> None:
    """At each x an interval is drawn: by shading, by error bars or by two curves."""
    for side in (low, high):
        curve(replace(ax, curves=[*ax.curves, *ax.bands]), label, x, side)


def covers(ax: Axes, x: ArrayLike) -> bool:
    """Whether something is drawn at every x. Records nothing: use it to choose between readings."""
    return not np.isnan(_heights(ax.curves, x, np.zeros(np.shape(x)))).any()


def horizontal(ax: Axes, y: float) -> None:
    """There is a horizontal line at this height."""
    _rule(ax.horizontal, ax.cut_off["y"], y, f"The plot should have a horizontal line at {y:g}.")


def vertical(ax: Axes, x: float) -> None:
    """There is a vertical line at this place."""
    _rule(ax.vertical, ax.cut_off["x"], x, f"The plot should have a vertical line at {x:g}.")


def _rule(seen: list[float], cut_off: list[float], place: float, otherwise: str) -> None:
    found, hidden = (np.isclose(lines, place, RTOL, ROUNDED).any() for lines in (seen, cut_off))
    expect.that(found or hidden, otherwise)
    with expect.side_condition(0.5):
        expect.that(found or not hidden, f"The axis limits cut off the line at {place:g}.")


def line(ax: Axes, slope: float, intercept: float) -> None:
    """There is a straight line with this slope and intercept, such as the diagonal."""
    endless = np.isclose(ax.sloped, [slope, intercept], RTOL, ROUNDED).all(axis=1).any()
    plotted = any(
        np.ptp(c.x) > 0 and np.allclose(c.y, intercept + slope * c.x, RTOL, ROUNDED)
        for c in ax.curves
    )
    expect.that(
        endless or plotted,
        f"The plot should have a line with slope {slope:g} and intercept {intercept:g}.",
    )


def on_given(ax: Axes) -> None:
    """The drawing is on the axes that were passed as `AX`."""
    with expect.side_condition():
        expect.that(ax.given, "It should draw on the axes that it is given.")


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
        return np.allclose(_heights(curves, x, y), np.asarray(y), RTOL, ROUNDED)

    listed = any(map(mentions, ax.legend))
    expect.that(listed, f"The plot should have a legend with an entry for {name}.")
    named = [line for line in ax.curves if any(map(mentions, line.names))]
    expect.that(
        not listed or drawn(named) or not drawn(ax.curves),
        f"The legend's entry for {name} should have the colour of that curve.",
    )


def _read(ax: dict[str, Any]) -> Axes:
    def table(rows: Any, columns: int) -> Array:
        return np.asarray(rows, float).reshape(-1, columns)

    def within_limits(x: Array, y: Array, names: Sequence[str] = ()) -> Curve:
        return Curve(x, y, names, (x >= limits["x"][0]) & (x <= limits["x"][1]))

    limits = {axis: (float(ax[f"{axis}lim"][0]), float(ax[f"{axis}lim"][1])) for axis in "xy"}
    curves = []
    for points, names, seen in zip(ax["curves"], ax["names"], ax["in_view"], strict=True):
        x, y = table(points, 2).T
        curves.append(Curve(x, y, list(map(str, names)), np.asarray(seen, bool).reshape(len(x))))
    legend = list(map(str, ax["legend"]))
    left, bottom, width, height = table(ax["bars"], 4).T
    curves.append(replace(within_limits(left + width / 2, bottom + height, legend), of_bars=True))
    return Axes(
        curves=[curve for curve in curves if len(curve.x)],
        horizontal=list(map(float, ax["horizontal"])),
        vertical=list(map(float, ax["vertical"])),
        scales={axis: str(ax[f"{axis}scale"]) for axis in "xy"},
        labels={axis: str(ax[f"{axis}label"]) for axis in "xy"},
        legend=legend,
        title=str(ax["title"]),
        limits=limits,
        cut_off={
            "x": list(map(float, ax["vertical_cut_off"])),
            "y": list(map(float, ax["horizontal_cut_off"])),
        },
        sloped=table(ax["sloped"], 2),
        bar_sets=[table(bars, 4) for bars in ax["bar_sets"]],
        bands=[within_limits(x, y) for x, y in (table(band, 2).T for band in ax["bands"])],
        given=bool(ax["given"]),
    )


def _level(fixed: Array, running: Array) -> bool:
    return bool(len(fixed) > 1 and np.ptp(fixed) == 0 and np.ptp(running) > 0)


def _heights(curves: list[Curve], x: ArrayLike, y: ArrayLike) -> Array:
    """What is drawn at each x, as near to y as can be found, or NaN where nothing is."""
    at, wanted = np.asarray(x, float), np.asarray(y, float)
    each = np.array([_nearest(line, at, wanted) for line in curves] or [np.nan * at])
    gaps = np.nan_to_num(np.abs(each - wanted), nan=np.inf, posinf=np.inf)
    pooled: Array = each[gaps.argmin(axis=0), np.arange(len(at))]
    if np.allclose(pooled, wanted, RTOL, ROUNDED):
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
