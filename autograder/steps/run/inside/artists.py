"""Reduces the many kinds of Matplotlib artist to curves, bars, bands and reference lines."""

from typing import Any, NamedTuple

import numpy as np

FAINTEST = 0.02  # alpha
MARGIN = 1e-6  # of the axes' size: a line on the frame is in view
SHORTEST = 0.01  # of the axes' size: a line in view that is shorter is a speck


class Curve(NamedTuple):
    points: Any
    in_view: Any
    colour: str | None


class Marks:
    """All that can be seen on one axes, in the data's coordinates."""

    def __init__(self, ax: Any) -> None:
        self.ax = ax
        self.curves: list[Curve] = []
        self.bar_sets: list[Any] = []
        self.bands: list[Any] = []
        self.horizontal: list[tuple[float, bool]] = []  # with whether the limits show it
        self.vertical: list[tuple[float, bool]] = []
        self.sloped: list[tuple[float, float]] = []
        self._limits = np.sort([ax.get_xlim(), ax.get_ylim()]).T  # this settles the autoscaling
        for line in filter(visible, ax.lines):
            self._line(line)
        for collection in filter(visible, ax.collections):
            self._collection(collection)
        self._patches(list(filter(visible, ax.patches)))
        for text in filter(visible, ax.texts):
            if getattr(text, "arrow_patch", None) and text.xycoords == text.anncoords == "data":
                self._rule(np.array([text.xy, text.xyann], float))

    def _line(self, line: Any) -> None:
        from matplotlib.lines import AxLine

        if isinstance(line, AxLine):
            self._endless(line)
            return
        points = self._in_data(line.get_xydata(), line.get_transform())
        if _stroked(line):
            self._rule(points)
            if line.get_drawstyle() != "default":
                self._staircase(line.get_path().vertices)
        if line.get_transform() == self.ax.transData:
            self._curve(points, line)

    def _endless(self, line: Any) -> None:
        """An `axline` computes its ends from the limits, unless it is level or upright."""
        (x, y), other, slope = line.get_xy1(), line.get_xy2(), line.get_slope()
        if np.isinf(slope) if other is None else other[0] == x:
            self._rule(np.array([[x, x], self._limits[:, 1]], float).T)
            return
        slope = slope if other is None else (other[1] - y) / (other[0] - x)
        if slope == 0:
            self._rule(np.array([self._limits[:, 0], [y, y]], float).T)
        self.sloped.append((float(slope), float(y - slope * x)))

    def _collection(self, collection: Any) -> None:
        from matplotlib.collections import LineCollection, PathCollection, PolyCollection

        transform = collection.get_transform()
        if isinstance(collection, PathCollection):
            if np.any(collection.get_sizes()):
                offsets: Any = np.ma.asarray(collection.get_offsets(), float).filled(np.nan)
                self._curve(self._in_data(offsets, collection.get_offset_transform()), collection)
        elif isinstance(collection, LineCollection):
            for segment in collection.get_segments():
                self._rule(points := self._in_data(segment, transform))
                if transform == self.ax.transData:
                    self._curve(points, collection)
        elif isinstance(collection, PolyCollection):
            for path in collection.get_paths():
                self._area(self._in_data(path.vertices, transform))

    def _patches(self, patches: list[Any]) -> None:
        from matplotlib.patches import Polygon, Rectangle, StepPatch

        drawn_with = {id(bar): id(bars) for bars in self.ax.containers for bar in bars}
        sets: dict[int | None, list[Any]] = {}
        for patch in patches:
            transform = patch.get_data_transform()
            if isinstance(patch, Rectangle) and transform == self.ax.transData:
                sets.setdefault(drawn_with.get(id(patch)), []).append(patch.get_bbox().bounds)
            elif isinstance(patch, Rectangle):  # a span
                self._area(self._in_data(patch.get_bbox().corners(), transform))
            elif isinstance(patch, Polygon | StepPatch):
                self._area(self._in_data(patch.get_path().vertices, transform))
        for bars in sets.values():
            self.bar_sets.append(np.array(bars, float))
            if len(bars) == 1:  # a lone thin bar serves as a line
                left, bottom, width, height = bars[0]
                if abs(width) < np.ptp(self._limits[:, 0]) / 50:
                    self._rule(np.array([[left + width / 2] * 2, [bottom, bottom + height]]).T)

    def _area(self, outline: Any) -> None:
        self.bands.append(outline)
        self._rule(outline)
        self._staircase(outline)

    def _curve(self, points: Any, artist: Any) -> None:
        if len(points):  # empty lines are a common way to make a legend's entries
            low, high = self._view()
            in_view = np.all((points >= low) & (points <= high), axis=1)
            self.curves.append(Curve(points, in_view, colour(artist)))

    def _rule(self, points: Any) -> None:
        """Notes these joined points if they make a level or an upright line."""
        points = points[np.isfinite(points).all(axis=1)]
        if len(points) < 2:
            return
        least, most = points.min(axis=0), points.max(axis=0)
        low, high = self._view()
        seen = bool(np.all((most >= low) & (least <= high)))
        flat = most - least <= 1e-12 * np.abs(most)
        if flat[0] != flat[1] and not (seen and self._speck(least, most, int(flat[0]))):
            lines = self.vertical if flat[0] else self.horizontal
            lines.append((float(least[0 if flat[0] else 1]), seen))

    def _speck(self, least: Any, most: Any, along: int) -> bool:
        """Whether too little of a line lies inside the limits to be seen as one."""
        ends = np.clip([least, most], *self._limits)
        on_axes = (self.ax.transData - self.ax.transAxes).transform(ends)
        return bool(np.ptp(on_axes[:, along]) < SHORTEST)

    def _staircase(self, outline: Any) -> None:
        """Notes the bars under an outline that has only level and upright edges."""
        outline = np.asarray(outline, float)
        start, end = outline[:-1], outline[1:]
        across, up = (start != end).T & np.isfinite(start + end).all(axis=1)
        edges = np.unique([start[across, 0], end[across, 0]])
        if len(edges) < 4 or np.sum(across & up) > 1:  # one edge may close a polygon
            return
        tops = np.full(len(edges) - 1, -np.inf)
        for (x0, y), (x1, _) in zip(start[across & ~up], end[across & ~up], strict=True):
            first, last = np.searchsorted(edges, sorted([x0, x1]))
            tops[first:last] = np.maximum(tops[first:last], y)
        widths = np.diff(edges)
        # Steps that are centred on their points stop halfway through the outer bins.
        if np.allclose(2 * widths[[0, -1]], widths[[1, -2]]):
            edges[[0, -1]] += widths[[0, -1]] * [-1, 1]
        tops[np.isinf(tops)] = 0
        self.bar_sets.append(np.column_stack([edges[:-1], 0 * tops, np.diff(edges), tops]))

    def _view(self) -> Any:
        return self._limits + MARGIN * np.abs(self._limits) * [[-1], [1]]

    def _in_data(self, points: Any, transform: Any) -> Any:
        """A coordinate that is already in the data's units is kept exactly."""
        points = np.asarray(points, float).reshape(-1, 2)
        if transform == self.ax.transData or not len(points):
            return points
        moved = (transform - self.ax.transData).transform(points)
        return np.where(np.isclose(moved, points, 1e-9, 1e-12), points, moved)


def visible(artist: Any) -> bool:
    """Whether it leaves any ink."""
    from matplotlib.collections import Collection
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    alpha = artist.get_alpha()
    if not artist.get_visible() or (alpha is not None and np.all(np.less(alpha, FAINTEST))):
        return False
    if isinstance(artist, Line2D):
        marked = artist.get_marker() not in ("None", "none", "", " ", None)
        return _stroked(artist) or (marked and artist.get_markersize() > 0)
    if isinstance(artist, Collection | Patch):
        outlined = _inked(artist.get_edgecolor()) and bool(np.any(artist.get_linewidth()))
        mapped = isinstance(artist, Collection) and artist.get_array() is not None
        return outlined or mapped or _inked(artist.get_facecolor())
    return True


def _stroked(line: Any) -> bool:
    return line.get_linestyle() != "None" and line.get_linewidth() > 0 and _inked(line.get_color())


def _inked(colours: Any) -> bool:
    from matplotlib.colors import to_rgba_array

    return bool(np.any(to_rgba_array(colours)[:, 3] >= FAINTEST))


def colour(artist: Any) -> str | None:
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
