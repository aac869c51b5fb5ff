"""A normal approximation at a mode, with numerical derivatives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.computation.quadrature import Density
from reference.computation.transforms import Transform, TransformSpec, parse_transforms
from reference.prediction.distributions import LOG_SQRT_2PI
from reference.results import Result, table
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame

Objective: TypeAlias = Callable[[Floats], float]

STEP = 0.04  # in approximate posterior sds
MAX_CLIMBS = 50
NO_MODE = (
    "found no smooth interior mode with positive curvature; try another start, or a transform if a "
    "parameter is bounded"
)


@dataclass(frozen=True, repr=False, eq=False)
class Laplace(Result):
    """N(mode, covariance) for the transformed parameters. Methods work on the original scale."""

    mode: Floats
    covariance: Floats
    log_peak: float
    transforms: tuple[Transform, ...]

    @property
    def sd(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    @property
    def curvature(self) -> Floats:
        """Minus the Hessian of the log density at the mode."""
        return np.asarray(np.linalg.inv(self.covariance))

    @property
    def log_normaliser(self) -> float:
        """The approximate log integral: the log evidence, if given likelihood times prior."""
        return self.log_peak + self._log_volume

    def logpdf(self, theta: ArrayLike) -> Floats:
        """The joint density at (parameter, ...), or at any shape if there is one parameter."""
        points = check.finite("theta", theta)
        points = points[None] if len(self.mode) == 1 else np.atleast_1d(points)
        if len(points) != len(self.mode):
            raise ValueError(f"theta's first axis must have length {len(self.mode)}")
        u = np.array([t.unconstrain(x) for t, x in zip(self.transforms, points, strict=True)])
        inside = np.isfinite(u).all(axis=0)
        u = np.where(inside, u, 0)
        jacobian = sum(t.log_jacobian(x) for t, x in zip(self.transforms, u, strict=True))
        gaps = u.reshape(len(u), -1) - self.mode[:, None]
        z = scipy.linalg.solve_triangular(np.linalg.cholesky(self.covariance), gaps, lower=True)
        kernel = -0.5 * (z * z).sum(axis=0).reshape(u.shape[1:])
        return np.where(inside, kernel - self._log_volume - jacobian, -np.inf)

    def pdf(self, theta: ArrayLike) -> Floats:
        return np.exp(self.logpdf(theta))

    def cdf(self, value: ArrayLike, parameter: int = 0) -> Any:
        u = self.transforms[parameter].unconstrain(check.finite("value", value))
        return special.ndtr((u - self.mode[parameter]) / self.sd[parameter])

    def quantile(self, q: ArrayLike, parameter: int = 0) -> Any:
        u = self.mode[parameter] + self.sd[parameter] * special.ndtri(check.open_unit("q", q))
        return self.transforms[parameter].constrain(u)[()]

    def sample(self, draws: int, rng: Seed) -> Floats:
        """(draw, parameter)."""
        z = check.generator(rng).standard_normal((check.count("draws", draws), len(self.mode)))
        u = self.mode + z @ np.linalg.cholesky(self.covariance).T
        return np.column_stack([t.constrain(x) for t, x in zip(self.transforms, u.T, strict=True)])

    def summary(self) -> "DataFrame":
        ends = np.array([self.quantile([0.5, 0.025, 0.975], j) for j in range(len(self.mode))])
        return table(dict(zip(["median", "2.5%", "97.5%"], ends.T, strict=True)))

    @property
    def _log_volume(self) -> float:
        return float(len(self.mode) * LOG_SQRT_2PI + np.linalg.slogdet(self.covariance)[1] / 2)

    def _title(self) -> str:
        return f"Laplace approximation, log normaliser {self.log_normaliser:.6g}"


def laplace(
    log_density: Density, start: ArrayLike, transforms: str | Sequence[TransformSpec] = "identity"
) -> Laplace:
    """A normal approximation at the mode uphill from `start`. Other modes go unseen.

    Parameters
    ----------
    log_density : callable
        Of a number or a (parameter,) vector, on the original scale.
    start : float or array_like, shape (parameter,)
        On the original scale too.
    transforms : str or sequence, default "identity"
        For each parameter "identity", "log", "logit" or a (lower, upper) support. The Jacobian is
        added here.

    Returns
    -------
    Laplace
        `mode` and `covariance` are on the transformed scale, and the methods on the original.

    References
    ----------
    .. [1] Tierney and Kadane (1986). Accurate approximations for posterior moments and marginal
       densities. Journal of the American Statistical Association 81(393).

    Examples
    --------
    >>> import reference as ref
    >>> normal = ref.laplace(lambda x: -((x - 3) ** 2) / 8, start=0)
    >>> print(normal.mode.round(4), normal.sd.round(4))
    [3.] [2.]
    """
    initial = np.atleast_1d(check.finite("start", start))
    check.require_axes("start", initial, ("parameter",))
    maps, scalar = parse_transforms(transforms, len(initial)), np.ndim(start) == 0

    def objective(u: Floats) -> float:
        theta = np.array([t.constrain(x) for t, x in zip(maps, u, strict=True)])
        value = np.asarray(log_density(theta[0] if scalar else theta), dtype=np.float64)
        if value.size != 1:
            raise ValueError(f"log_density must give one number, got shape {value.shape}")
        total = value.item() + sum(float(t.log_jacobian(x)) for t, x in zip(maps, u, strict=True))
        return total if np.isfinite(total) else -np.inf

    u = np.array([t.unconstrain(x) for t, x in zip(maps, initial, strict=True)])
    with np.errstate(all="ignore"):
        if not (np.isfinite(u).all() and np.isfinite(objective(u))):
            raise ValueError(f"start must be inside the support, with a finite density: {initial}")
        # Far from the mode the scales mislead, so each climb measures them afresh.
        for _ in range(MAX_CLIMBS):
            height, u = objective(u), _climb(objective, u)
            if objective(u) - height < 0.01:
                break
        mode, basis = _polish(objective, u)
        return Laplace(mode, basis @ basis.T, objective(mode), maps)


def _axis_scales(f: Objective, u: Floats, drop: float = 1) -> Floats:
    """Roughly how far each parameter can move before the log density changes by `drop`."""
    scales, here = np.ones(len(u)), f(u)
    for j, axis in enumerate(np.eye(len(u))):

        def change(step: float, axis: Floats = axis) -> float:
            return max(abs(f(u + step * axis) - here), abs(f(u - step * axis) - here))

        while change(scales[j]) < drop / 4 and scales[j] < 1e30:
            scales[j] *= 2
        while change(scales[j]) > drop and scales[j] > 1e-30:
            scales[j] /= 2
    return scales


def _climb(f: Objective, u: Floats) -> Floats:
    from scipy import optimize

    # Far below the peak, a change of one would be lost in the rounding of the log density.
    scales = _axis_scales(f, u, max(1, 1e-6 * abs(f(u))))

    def cost(z: Any) -> float:
        # A finite wall, unlike infinity, lets the line search back away from it.
        return min(-f(u + scales * z), wall)

    def slope(z: Any) -> Floats:
        return np.array([(cost(z + h) - cost(z - h)) / 2e-3 for h in 1e-3 * np.eye(len(u))])

    wall = -f(u) + 1e3 * (1 + abs(f(u)))
    found = optimize.minimize(cost, np.zeros(len(u)), jac=slope, method="BFGS")
    return np.asarray(u + scales * found.x)


def _polish(f: Objective, u: Floats) -> tuple[Floats, Floats]:
    """Newton steps, each in coordinates that the last curvature whitened.

    Returns the mode and a square root of the covariance.
    """
    basis = np.diag(_axis_scales(f, u))
    for _ in range(30):
        gradient, hessian, roughness = _derivatives(f, u, basis)
        if not np.isfinite(hessian).all() or np.linalg.eigvalsh(-hessian)[0] <= 0:
            break
        whiten = np.linalg.inv(np.linalg.cholesky(-hessian)).T
        step = whiten.T @ gradient
        basis = basis @ whiten
        u = u + basis @ step
        settled = np.abs(step).max() < 1e-4 and np.abs(hessian + np.eye(len(u))).max() < 1e-2
        if settled and roughness < 0.05:
            return u, basis
    raise ValueError(NO_MODE)


def _derivatives(f: Objective, u: Floats, basis: Floats) -> tuple[Floats, Floats, float]:
    """Central differences along the basis at three steps, extrapolated to a step of zero.

    Last comes how far extrapolating moved the Hessian, which is large at a kink.
    """
    here, size = f(u), len(u)
    gradient, hessian = np.zeros(size), np.zeros((size, size))
    for step, weight in ((STEP, 1 / 45), (STEP / 2, -20 / 45), (STEP / 4, 64 / 45)):
        moves = step * basis.T
        up, down = np.array([[f(u + move), f(u - move)] for move in moves]).T - here
        second = np.diag(up + down)
        for i, j in combinations(range(size), 2):
            both = f(u + moves[i] + moves[j]) + f(u - moves[i] - moves[j]) - 2 * here
            second[i, j] = second[j, i] = (both - second[i, i] - second[j, j]) / 2
        gradient += weight * (up - down) / (2 * step)
        hessian += weight * second / step**2
    return gradient, hessian, float(np.abs(hessian - second / step**2).max())
