"""Reads what a student's function draws, for the self-checks of tasks that plot."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray


def axes_drawn(draw: Callable[[], Any]) -> list[Any]:
    """The axes that `draw()` puts data on. Its figures are closed without being shown."""
    before, show, close = set(plt.get_fignums()), plt.show, plt.close
    plt.figure()
    ignore: Any = lambda *_, **__: None  # noqa: E731
    plt.show = plt.close = ignore  # either would discard the figure unread
    try:
        draw()
    finally:
        plt.show, plt.close = show, close
        figures = [plt.figure(number) for number in plt.get_fignums() if number not in before]
        for figure in figures:
            close(figure)
    return [ax for figure in figures for ax in figure.axes if ax.has_data()]


def outlines(ax: Any) -> list[NDArray[np.float64]]:
    """The corners of every line and shape, and the markers' places, in the data's coordinates."""
    ax.get_xlim()  # settles the limits, on which lines across the whole axes depend
    shapes = [(line.get_xydata(), line.get_transform()) for line in ax.lines]
    shapes += [(patch.get_path().vertices, patch.get_transform()) for patch in ax.patches]
    for group in ax.collections:
        if group.get_offset_transform() == ax.transData:
            shapes.append((group.get_offsets(), ax.transData))
        else:
            shapes += [(path.vertices, group.get_transform()) for path in group.get_paths()]
    return [(transform - ax.transData).transform(xy) for xy, transform in shapes if len(xy)]


def has_line(ax: Any, axis: str, place: float) -> bool:
    """Whether a straight line is drawn where "x" or "y" equals `place`."""
    column = "xy".index(axis)
    return any(len(xy) > 1 and np.allclose(xy[:, column], place) for xy in outlines(ax))
