"""The data on a Matplotlib figure, as plain values that a hidden test can check."""

from typing import Any

import numpy as np


def drawn_axes() -> list[dict[str, Any]]:
    """Every axes of the open figures, which are then closed."""
    import matplotlib.pyplot as plt

    axes = [_describe(ax) for number in plt.get_fignums() for ax in plt.figure(number).axes]
    plt.close("all")
    return axes


def _describe(ax: Any) -> dict[str, Any]:
    from matplotlib.collections import LineCollection, PathCollection
    from matplotlib.patches import Rectangle

    lines, points, horizontal, vertical = [], [], [], []
    for line in ax.lines:
        xy = np.asarray(line.get_xydata(), float)
        if line.get_transform() is ax.get_yaxis_transform():
            horizontal.append(xy[0, 1])
        elif line.get_transform() is ax.get_xaxis_transform():
            vertical.append(xy[0, 0])
        else:
            lines.append(xy)
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            points.append(np.asarray(collection.get_offsets(), float))
        elif isinstance(collection, LineCollection):
            lines += [np.asarray(segment, float) for segment in collection.get_segments()]
    bars = [patch.get_bbox().bounds for patch in ax.patches if isinstance(patch, Rectangle)]
    legend = ax.get_legend()
    return {
        "curves": lines + points,  # each of shape (points, 2), whether joined up or not
        "horizontal": horizontal,
        "vertical": vertical,
        "bars": np.asarray(bars, float).reshape(-1, 4),  # left, bottom, width, height
        "xscale": ax.get_xscale(),
        "yscale": ax.get_yscale(),
        "xlabel": ax.get_xlabel(),
        "ylabel": ax.get_ylabel(),
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
    }
