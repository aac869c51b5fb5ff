"""Posterior integrals on a grid, and the total-variation distance between two densities."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.results import Result, table, warn_unreliable
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame

# Takes a number if there is one parameter, and otherwise an array whose first axis is parameters.
Density: TypeAlias = Callable[[Any], Any]

DEFAULT_POINTS = {1: 4000, 2: 120, 3: 48, 4: 32}
MAX_NODES = 10_000_000
TOLERANCE = 1e-4


@dataclass(frozen=True, repr=False, eq=False)
class Grid(Result):
    """A distribution on the midpoints of equal cells. `nodes` is (parameter, node).

    `refinement_error` is the largest change from a grid half as fine: in the log normaliser,
    or in a mean or sd as a share of that sd. `edge_density` is the largest marginal density at
    a bound, as a share of that marginal's peak.
    """

    axes: tuple[Floats, ...]
    nodes: Floats
    weights: Floats
    log_normaliser: float
    refinement_error: float = np.nan
    whole_support: bool = False

    @property
    def mean(self) -> Floats:
        return np.asarray(self.nodes @ self.weights)

    @property
    def covariance(self) -> Floats:
        centred = self.nodes - self.mean[:, None]
        return np.asarray((centred * self.weights) @ centred.T)

    @property
    def sd(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    @property
    def edge_density(self) -> float:
        marginals = map(self.marginal, range(len(self.axes)))
        return max(float(max(mass[0], mass[-1]) / mass.max()) for mass in marginals)

    def expect(self, function: Density) -> Any:
        """E[function(theta)], for a function that takes all the nodes at once."""
        return np.asarray(function(_as_argument(self.nodes))) @ self.weights

    def marginal(self, parameter: int = 0) -> Floats:
        """The probability of each cell along one axis."""
        cube = self.weights.reshape([len(axis) for axis in self.axes])
        return np.asarray(np.moveaxis(cube, parameter, 0).reshape(len(cube), -1).sum(axis=1))

    def quantile(self, q: ArrayLike, parameter: int = 0) -> Any:
        axis = self.axes[parameter]
        edges = np.append(axis, 2 * axis[-1] - axis[-2]) - (axis[1] - axis[0]) / 2
        cumulative = np.append(0, self.marginal(parameter).cumsum())
        return np.interp(check.open_unit("q", q), cumulative, edges)

    def sample(self, draws: int, rng: Seed) -> Floats:
        """Nodes picked by their weights, as (draw, parameter)."""
        size = check.count("draws", draws)
        return self.nodes.T[check.generator(rng).choice(len(self.weights), size, p=self.weights)]

    @property
    def notes(self) -> list[str]:
        notes = []
        if not self.refinement_error <= TOLERANCE:
            notes.append(
                f"A grid half as fine changes the results by {self.refinement_error:.2g}, above "
                f"{TOLERANCE}. Use more points or narrower bounds."
            )
        if not self.whole_support and self.edge_density > TOLERANCE:
            notes.append(
                f"The density at a bound is {self.edge_density:.2g} of its peak, so mass may be "
                "cut off. Widen the bounds, or pass whole_support=True if none lies beyond them."
            )
        return notes

    def summary(self) -> "DataFrame":
        ends = np.array([self.quantile([0.025, 0.975], j) for j in range(len(self.axes))])
        return table({"mean": self.mean, "sd": self.sd, "2.5%": ends[:, 0], "97.5%": ends[:, 1]})

    def _title(self) -> str:
        return (
            f"Grid of {len(self.weights)} nodes, log normaliser {self.log_normaliser:.6g}, "
            f"refinement error {self.refinement_error:.1g}"
        )


def grid_quadrature(
    log_density: Density,
    bounds: ArrayLike,
    points: int | None = None,
    *,
    vectorized: bool = False,
    whole_support: bool = False,
) -> Grid:
    """Normalise a log density by the midpoint rule.

    Parameters
    ----------
    log_density : callable
        Of a number, or of an array whose first axis is the parameters.
    bounds : array_like, shape (2,) or (parameter, 2)
        Lower and upper ends.
    points : int, optional
        Per axis; by default 4000, 120, 48 or 32 for one to four parameters.
    vectorized : bool, default False
        Whether the density takes all the nodes in one call.
    whole_support : bool, default False
        Whether the support really ends at the bounds, so that mass there needs no warning.

    Returns
    -------
    Grid
        With `mean`, `sd`, `log_normaliser`, `quantile`, `expect` and `sample`.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 10.1.

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> grid = ref.grid_quadrature(lambda p: 7 * np.log(p) + 3 * np.log1p(-p), (0, 1))
    >>> print(grid.mean.round(4))  # Beta(8, 4)
    [0.6667]
    """
    box = _box(bounds)
    points = check.count("points", DEFAULT_POINTS.get(len(box), 8) if points is None else points, 4)
    if points ** len(box) > MAX_NODES:
        raise ValueError(
            f"{points} points on each of {len(box)} axes exceed the limit of {MAX_NODES:,} nodes; "
            "use fewer, or use laplace or a sampler"
        )
    fine, coarse = (_integrate(log_density, box, n, vectorized) for n in (points, points // 2))
    with np.errstate(divide="ignore", invalid="ignore"):
        moments = np.abs([fine.mean - coarse.mean, fine.sd - coarse.sd]) / fine.sd
    error = np.append(moments, abs(fine.log_normaliser - coarse.log_normaliser)).max()
    result = replace(fine, refinement_error=float(error), whole_support=whole_support)
    warn_unreliable(result.notes)
    return result


def total_variation(p: Density, q: Density, bounds: ArrayLike, points: int = 200_000) -> float:
    """The largest gap in probability between two densities: 1 - integral(min(p, q)).

    Parameters
    ----------
    p, q : callable
        Normalised densities of one variable, each taking an array.
    bounds : (float, float)
        They need hold the mass of only one: for a Beta against a normal, (0, 1) also counts the
        normal's spill.
    points : int, default 200000
        For the midpoint rule.

    Returns
    -------
    float
        Between 0 and 1.

    References
    ----------
    .. [1] Gibbs and Su (2002). On choosing and bounding probability metrics. International
       Statistical Review 70(3).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> round(ref.total_variation(lambda x: 2 * x, np.ones_like, (0, 1)), 4)
    0.25
    """
    box = _box(bounds)
    if len(box) != 1:
        raise ValueError(f"bounds must be one (lower, upper) pair, got {len(box)}")

    def integrals(size: int) -> Floats:
        x = _midpoints(box[0, 0], box[0, 1], size)
        heights = [check.one_each(n, check.finite(n, f(x)), size, "point") for n, f in densities]
        if min(height.min() for height in heights) < 0:
            raise ValueError("p and q must be densities, not log densities: one is negative")
        return np.array([h.mean() * np.ptp(box) for h in (*heights, np.minimum(*heights))])

    densities = [("p", p), ("q", q)]
    *masses, overlap = integrals(check.count("points", points, 4))
    if max(masses) > 1.01:
        raise ValueError(f"p and q must be normalised, but one integrates to {max(masses):.4g}")
    error = max(1 - max(masses), abs(overlap - integrals(points // 2)[2]))
    if error > TOLERANCE:
        warn_unreliable(
            [
                f"The distance may be off by {error:.2g}. Give bounds that closely hold the "
                "mass of p or of q, or more points."
            ]
        )
    return float(np.clip(1 - overlap, 0, 1))


def _box(bounds: ArrayLike) -> Floats:
    box = np.atleast_2d(check.finite("bounds", bounds))
    if box.shape[1:] != (2,) or (box[:, 0] >= box[:, 1]).any():
        raise ValueError(f"bounds must be (lower, upper) pairs with lower < upper, got {box}")
    return box


def _midpoints(lower: float, upper: float, points: int) -> Floats:
    return np.asarray(lower + (upper - lower) * (np.arange(points) + 0.5) / points)


def _as_argument(nodes: Floats) -> Floats:
    return nodes[0] if len(nodes) == 1 else nodes


def _integrate(log_density: Density, box: Floats, points: int, vectorized: bool) -> Grid:
    axes = tuple(_midpoints(lower, upper, points) for lower, upper in box)
    nodes = np.array(np.meshgrid(*axes, indexing="ij")).reshape(len(axes), -1)
    theta = _as_argument(nodes)
    values = log_density(theta) if vectorized else [log_density(node) for node in theta.T]
    if np.shape(values) != (nodes.shape[1],):
        raise ValueError(f"log_density must give one number per node, got shape {np.shape(values)}")
    logs = check.log_weights("log_density on the grid", values)
    log_cell = np.log(np.ptp(box, axis=1) / points).sum()
    return Grid(axes, nodes, special.softmax(logs), float(special.logsumexp(logs) + log_cell))
