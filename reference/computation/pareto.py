"""Pareto smoothing of importance weights (Vehtari, Simpson, Gelman, Yao and Gabry, 2024)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.results import Result, table
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame

MIN_TAIL = 5
PROFILE_ROWS = 8


@dataclass(frozen=True, repr=False, eq=False)
class SmoothedWeights(Result):
    """Normalised log weights in the order given, with the tail's shape and the weights' ESS."""

    log_weights: Floats
    pareto_k: float
    n_eff: float

    @property
    def weights(self) -> Floats:
        return np.exp(self.log_weights)

    def _title(self) -> str:
        return f"{len(self.log_weights)} Pareto-smoothed weights"

    def summary(self) -> "DataFrame":
        columns = {"pareto_k": self.pareto_k, "n_eff": self.n_eff, "largest": self.weights.max()}
        return table(columns, ["weights"])


def tail_length(draws: int, r_eff: float = 1.0) -> int:
    """How many of the largest weights are smoothed: min(S / 5, 3 sqrt(S / r_eff)), rounded up."""
    return int(np.ceil(min(0.2 * draws, 3 * np.sqrt(draws / r_eff))))


def k_threshold(draws: int) -> float:
    """The largest Pareto k at which this many draws give a reliable estimate."""
    return float(min(1 - 1 / np.log10(check.count("draws", draws, 2)), 0.7))


def pareto_smooth(log_ratios: ArrayLike, r_eff: float = 1.0) -> SmoothedWeights:
    """Smooth one vector of log importance ratios. For LOO they are minus the log likelihood.

    k is infinite, and the weights are left as they are, if ties or too few draws prevent a fit.
    """
    ratios = check.log_weights("log_ratios", log_ratios)
    r_eff = check.positive_number("r_eff", r_eff)
    log_weights = ratios - ratios.max()
    largest = np.argsort(log_weights, kind="stable")[-tail_length(len(ratios), r_eff) - 1 :]
    smoothed, k = smooth_tails(log_weights[None, largest])
    log_weights[largest[1:]] = smoothed[0]
    log_weights -= special.logsumexp(log_weights)
    return SmoothedWeights(log_weights, float(k[0]), r_eff / np.exp(2 * log_weights).sum())


def fit_generalized_pareto(excesses: ArrayLike) -> tuple[float, float]:
    """The shape k and scale sigma of values above a cutoff, measured from that cutoff."""
    values = np.sort(check.finite("excesses", excesses, ("draw",)))
    check.count("the number of excesses", len(values), MIN_TAIL)
    if values[0] < 0:
        raise ValueError(f"excesses must not be negative, got {values[0]:g}")
    with np.errstate(all="ignore"):
        k, sigma = _fit(values[None])
    return float(k[0]), float(sigma[0])


def smooth_tails(largest: Floats) -> tuple[Floats, Floats]:
    """Each row's smoothed tail, as log weights, and its k.

    A row holds the cutoff and then the tail, as ascending log ratios that end at 0.
    """
    tail = largest[:, 1:]
    size = tail.shape[1]
    if size < MIN_TAIL:
        return tail, np.full(len(tail), np.inf)
    with np.errstate(all="ignore"):
        cutoff = np.exp(largest[:, :1])
        k, sigma = _fit(np.exp(tail) - cutoff)
        k[tail[:, 0] == tail[:, -1]] = np.inf
        exponential = -np.log1p(-(np.arange(size) + 0.5) / size)
        quantiles = (sigma / k)[:, None] * np.expm1(k[:, None] * exponential)
        # No smoothed weight may exceed the largest raw one.
        smoothed = np.minimum(np.log(cutoff + quantiles), 0)
    return np.where(np.isfinite(k)[:, None], smoothed, tail), k


def _fit(excess: Floats) -> tuple[Floats, Floats]:
    """Zhang and Stephens (2009): average theta = -k / sigma over a grid, by profile likelihood."""
    size = excess.shape[1]
    points = 30 + int(np.sqrt(size))
    quartile = excess[:, int(size / 4 + 0.5) - 1, None]
    offsets = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    theta = 1 / excess[:, -1:] + offsets / (3 * quartile)
    shape = _mean_log_terms(theta, excess)
    profile = size * (np.log(-theta / shape) - shape - 1)
    weights = np.exp(profile - profile.max(axis=1, keepdims=True))
    best = (weights * theta).sum(axis=1) / weights.sum(axis=1)
    k = np.log1p(-best[:, None] * excess).mean(axis=1)
    # Ten pseudo-observations at k = 0.5 steady the estimate; sigma belongs to the unshrunk k.
    shrunk = (size * k + 5) / (size + 10)
    return np.where(np.isnan(shrunk), np.inf, shrunk), -k / best


def _mean_log_terms(theta: Floats, excess: Floats) -> Floats:
    """The mean over the tail of log(1 - theta x), as (row, grid point).

    Taken directly, these logs would cost more than all the rest of PSIS-LOO. So the terms are
    multiplied in groups first, and only a product that overflows or loses digits is redone.
    """
    rows, size = excess.shape
    groups = -(-size // 32)
    x = np.zeros((rows, 32 * groups, 2))
    x[:, :, 0], x[:, :size, 1] = 1, excess
    coefficients = np.stack([np.ones_like(theta), -theta], axis=1)
    products = np.empty((rows, groups * theta.shape[1]))
    for start in range(0, rows, PROFILE_ROWS):
        part = slice(start, start + PROFILE_ROWS)
        terms = x[part] @ coefficients[part]
        terms.reshape(len(terms), 32, -1).prod(axis=1, out=products[part])
    total = np.log(products).reshape(rows, groups, -1).sum(axis=1)
    redo = (np.isinf(total) | (np.abs(total) < 1e-3)) & np.isfinite(theta)
    row, point = np.nonzero(redo)
    total[row, point] = np.log1p(-theta[row, point, None] * excess[row]).sum(axis=1)
    return np.asarray(total / size)
