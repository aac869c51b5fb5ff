"""The data on a Matplotlib figure, as plain values that a hidden test can check."""

from collections.abc import Iterator
from typing import Any

import numpy as np


def drawn_axes() -> list[dict[str, Any]]:
    """Every axes of the open figures, which are then closed."""
    import matplotlib.pyplot as plt

    try:
        return [_describe(ax) for number in plt.get_fignums() for ax in plt.figure(number).axes]
    finally:
        plt.close("all")
        # Known answers are drawn in the grader's own process, where no window must open.
        if plt.get_backend().lower() != "agg":
            plt.switch_backend("agg")


def _describe(ax: Any) -> dict[str, Any]:
    from matplotlib.patches import Rectangle

    curves, key = list(_curves(ax)), _legend(ax)
    across, upright = ax.get_yaxis_transform(), ax.get_xaxis_transform()
    lines = [(line.get_transform(), line.get_xydata()) for line in ax.lines]
    bars = [patch.get_bbox().bounds for patch in ax.patches if isinstance(patch, Rectangle)]
    return {
        "curves": [points for points, _ in curves],  # each (points, 2), whether joined up or not
        # For each curve, the legend's entries that a reader could take for it.
        "names": [
            [text for text, shown in key if colour is None or shown in (colour, None)]
            for _, colour in curves
        ],
        "horizontal": [float(xy[0, 1]) for transform, xy in lines if transform is across],
        "vertical": [float(xy[0, 0]) for transform, xy in lines if transform is upright],
        "bars": np.asarray(bars, float).reshape(-1, 4),  # left, bottom, width, height
        "xscale": ax.get_xscale(),
        "yscale": ax.get_yscale(),
        "xlabel": ax.get_xlabel() or ax.figure.get_supxlabel(),
        "ylabel": ax.get_ylabel() or ax.figure.get_supylabel(),
        "legend": [text for text, _ in key],
    }


def _curves(ax: Any) -> Iterator[tuple[Any, str | None]]:
    """The points and colour of each line or scatter that is placed in the data's coordinates."""
    from matplotlib.collections import LineCollection, PathCollection

    rules = ax.get_xaxis_transform(), ax.get_yaxis_transform()
    found = [
        (x.get_xydata(), x) for x in ax.lines if not any(x.get_transform() is r for r in rules)
    ]
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            found.append((collection.get_offsets(), collection))
        elif isinstance(collection, LineCollection):
            found += [(segment, collection) for segment in collection.get_segments()]
    for points, artist in found:
        # Empty lines are a common way to make a legend's entries.
        if len(points) and artist.get_visible():
            yield np.ma.filled(np.ma.asarray(points, float), np.nan), _colour(artist)


def _legend(ax: Any) -> list[tuple[str, str | None]]:
    """The text and colour of each entry, in the axes' legend or the figure's."""
    return [
        (text.get_text(), _colour(handle))
        for legend in filter(None, [ax.get_legend(), *ax.figure.legends])
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False)
    ]


def _colour(artist: Any) -> str | None:
    """None unless the artist plainly has one colour."""
    from matplotlib.collections import PathCollection
    from matplotlib.colors import to_hex
    from matplotlib.lines import Line2D

    if isinstance(artist, Line2D):
        return to_hex(artist.get_color())
    if isinstance(artist, PathCollection) and artist.get_array() is None:
        faces: Any = artist.get_facecolor()
        return to_hex(faces[0]) if len(faces) == 1 else None
    return None
