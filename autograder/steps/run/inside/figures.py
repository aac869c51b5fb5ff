"""What a function draws with Matplotlib, as plain values that a hidden test can check."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from autograder.base.calls import GIVEN_AXES
from autograder.steps.run.inside import artists

_created: list[Any] = []


def drawn_by(function: Callable[..., Any], arguments: tuple[Any, ...]) -> list[dict[str, Any]]:
    """Every axes that a reader of the notebook would see. Twin axes count as one."""
    import matplotlib.pyplot as plt

    with _watching() as shown:
        given = None
        if any(map(_stands_for_axes, arguments)):
            given = plt.figure().subplots()
            plt.figure()  # so that the given axes are not also the current ones
        value = function(*(given if _stands_for_axes(item) else item for item in arguments))
        plt.show()
        returned = value if isinstance(value, tuple | list) else [value]
        owners = [getattr(item, "figure", None) for item in returned]
        shown += [owner for owner in owners if isinstance(owner, plt.Figure)]  # type: ignore[attr-defined]
        found = _described(shown, given)
        # A figure that was closed unseen is a draft, unless there is no other: `display` shows too.
        return found if any(map(_has_data, found)) else _described(_created, given) or found


def note(figure: Any) -> None:
    """Matplotlib calls this, by name, with each new figure."""
    _created.append(figure)


def _stands_for_axes(argument: Any) -> bool:
    return isinstance(argument, str) and argument == GIVEN_AXES


@contextmanager
def _watching() -> Iterator[list[Any]]:
    """As in a notebook, `show` ends the open figures. They are kept, and nothing is rendered."""
    import matplotlib.pyplot as plt

    shown: list[Any] = []

    def show(*args: Any, **kwargs: Any) -> None:
        shown.extend(map(plt.figure, plt.get_fignums()))
        plt.close("all")

    plt.close("all")
    # Known answers are drawn in the grader's own process, where no window must open.
    usual_show, backend = plt.show, plt.get_backend(auto_select=False) or "agg"
    if backend.lower() != "agg" or not plt.get_backend(auto_select=False):
        plt.switch_backend("agg")
    try:
        plt.show = show
        with plt.rc_context({"figure.hooks": [f"{__name__}:note"]}):
            yield shown
    finally:
        plt.show = usual_show
        plt.close("all")
        _created.clear()
        if backend.lower() != "agg":
            plt.switch_backend(backend)


def _described(figures: list[Any], given: Any) -> list[dict[str, Any]]:
    places: dict[tuple[Any, ...], list[Any]] = {}
    for figure in dict.fromkeys(figures):
        for ax in figure.axes:
            if figure.get_visible() and ax.get_visible() and ax.get_label() != "<colorbar>":
                place = id(ax.figure), *np.round(ax.get_position(original=True).bounds, 6)
                places.setdefault(place, []).append(ax)
    return [_describe(twins) | {"given": given in twins} for twins in places.values()]


def _has_data(described: dict[str, Any]) -> bool:
    return bool(described["curves"] or len(described["bars"]))


def _describe(twins: list[Any]) -> dict[str, Any]:
    marks = [artists.Marks(ax) for ax in twins]
    main = next((m.ax for m in marks if m.curves or m.bar_sets), twins[0])
    key = [entry for ax in twins for entry in _legend(ax)]
    curves = [curve for m in marks for curve in m.curves]
    bar_sets = [bars for m in marks for bars in m.bar_sets]

    def first(text: Callable[[Any], str]) -> str:
        return next(filter(None, map(text, [main, *twins])), "")

    return {
        "curves": [curve.points for curve in curves],  # each (points, 2), joined up or not
        "in_view": [curve.in_view for curve in curves],
        # For each curve, the legend's entries that a reader could take for it.
        "names": [
            [text for text, shown in key if curve.colour is None or shown in (curve.colour, None)]
            for curve in curves
        ],
        "horizontal": [y for m in marks for y, seen in m.horizontal if seen],
        "vertical": [x for m in marks for x, seen in m.vertical if seen],
        "horizontal_cut_off": [y for m in marks for y, seen in m.horizontal if not seen],
        "vertical_cut_off": [x for m in marks for x, seen in m.vertical if not seen],
        "sloped": [line for m in marks for line in m.sloped],  # slope, intercept
        "bars": np.vstack([np.empty((0, 4)), *bar_sets]),  # left, bottom, width, height
        "bar_sets": bar_sets,  # the same, by the call that drew them
        "bands": [band for m in marks for band in m.bands],  # the outline of each shaded area
        "xlim": sorted(main.get_xlim()),
        "ylim": sorted(main.get_ylim()),
        "xscale": main.get_xscale(),
        "yscale": main.get_yscale(),
        "xlabel": first(lambda ax: _label(ax, ax.xaxis) or ax.figure.get_supxlabel()),
        "ylabel": first(lambda ax: _label(ax, ax.yaxis) or ax.figure.get_supylabel()),
        "title": first(lambda ax: ax.get_title() or ax.figure.get_suptitle()),
        "legend": [text for text, _ in key],
    }


def _label(ax: Any, axis: Any) -> str:
    seen = ax.axison and axis.get_visible() and artists.visible(axis.label)
    return str(axis.label.get_text()) if seen else ""


def _legend(ax: Any) -> list[tuple[str, str | None]]:
    """The text and colour of each entry, in the axes' legends or the figure's."""
    from matplotlib.legend import Legend

    legends = [ax.get_legend(), *ax.artists, *ax.figure.legends]
    return [
        (text.get_text(), artists.colour(handle))
        for legend in legends
        if isinstance(legend, Legend) and legend.get_visible()
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False)
    ]
