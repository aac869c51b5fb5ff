"""Pareto smoothing of importance weights (Vehtari, Simpson, Gelman, Yao and Gabry, 2024)."""

from dataclasses import dataclass
from math import isqrt, log10
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.computation.kernels import sum_log1p
from reference.results import Result, table
from reference.validation import Floats, Indices

if TYPE_CHECKING:
    from pandas import DataFrame

MIN_TAIL = 5
# The tails' lengths: one for all the rows, or a column of them.
Size: TypeAlias = int | Indices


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
    """How many of the largest weights are smoothed: min(S / 5, 3 sqrt(S / r_eff)), rounded up.

    Parameters
    ----------
    draws : int
        S, over all the chains.
    r_eff : float, default 1
        The effective sample size as a share of S.

    Returns
    -------
    int
        The tail's length.

    References
    ----------
    .. [1] Vehtari, Simpson, Gelman, Yao and Gabry (2024). Pareto smoothed importance sampling.
       Journal of Machine Learning Research 25(72).

    Examples
    --------
    >>> import reference as ref
    >>> ref.tail_length(4000)
    190
    """
    return int(tail_lengths(draws, check.positive("r_eff", r_eff, ())))


def tail_lengths(draws: int, r_eff: Floats) -> Indices:
    return np.asarray(np.ceil(np.minimum(0.2 * draws, 3 * np.sqrt(draws / r_eff))), np.intp)


def k_threshold(draws: int) -> float:
    """The largest Pareto k at which this many draws give a reliable estimate.

    Parameters
    ----------
    draws : int
        S, over all the chains.

    Returns
    -------
    float
        min(1 - 1 / log10(S), 0.7).

    References
    ----------
    .. [1] Vehtari, Simpson, Gelman, Yao and Gabry (2024). Pareto smoothed importance sampling.
       Journal of Machine Learning Research 25(72).

    Examples
    --------
    >>> import reference as ref
    >>> ref.k_threshold(100), ref.k_threshold(4000)
    (0.5, 0.7)
    """
    return min(1 - 1 / log10(check.count("draws", draws, 2)), 0.7)


def pareto_smooth(log_ratios: ArrayLike, r_eff: float = 1.0) -> SmoothedWeights:
    """Replace the largest importance ratios by quantiles of a Pareto fit to them.

    Parameters
    ----------
    log_ratios : array_like, shape (draw,)
        For LOO they are minus the log likelihood.
    r_eff : float, default 1
        The effective sample size as a share of the draws.

    Returns
    -------
    SmoothedWeights
        Normalised `log_weights`, `pareto_k` and `n_eff`. k is infinite, and the weights are left as
        they are, if ties or too few draws prevent a fit.

    References
    ----------
    .. [1] Vehtari, Simpson, Gelman, Yao and Gabry (2024). Pareto smoothed importance sampling.
       Journal of Machine Learning Research 25(72).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> levels = (np.arange(4000) + 0.5) / 4000
    >>> round(ref.pareto_smooth(-0.5 * np.log(levels)).pareto_k, 1)
    0.5
    """
    ratios = check.log_weights("log_ratios", log_ratios)
    r_eff = check.positive_number("r_eff", r_eff)
    [log_weights], k = smoothed_log_weights(ratios[None], np.array([r_eff]))
    return SmoothedWeights(log_weights, float(k[0]), r_eff / np.exp(2 * log_weights).sum())


def fit_generalized_pareto(excesses: ArrayLike) -> tuple[float, float]:
    """Fit a generalized Pareto distribution, with k shrunk a little towards 0.5.

    Parameters
    ----------
    excesses : array_like, shape (draw,)
        At least five values above a cutoff, measured from that cutoff.

    Returns
    -------
    k, sigma : float
        The shape and the scale.

    References
    ----------
    .. [1] Zhang and Stephens (2009). A new and efficient estimation method for the generalized
       Pareto distribution. Technometrics 51(3).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> levels = (np.arange(1000) + 0.5) / 1000
    >>> np.round(ref.fit_generalized_pareto(levels**-0.5 - 1), 2).tolist()
    [0.5, 0.5]
    """
    values = np.sort(check.finite("excesses", excesses, ("draw",)))
    check.count("the number of excesses", len(values), MIN_TAIL)
    if values[0] < 0:
        raise ValueError(f"excesses must not be negative, got {values[0]:g}")
    with np.errstate(all="ignore"):
        k, sigma = _fit(values[None], len(values))
    return k.item(), sigma.item()


def smoothed_log_weights(log_ratios: Floats, r_eff: Floats) -> tuple[Floats, Floats]:
    """Each row's normalised log weights, with the largest smoothed, and its k."""
    log_weights = log_ratios - log_ratios.max(axis=1, keepdims=True)
    lengths = tail_lengths(log_ratios.shape[1], r_eff)
    largest = np.argsort(log_weights, axis=1, kind="stable")[:, -lengths.max() - 1 :]
    logs = np.take_along_axis(log_weights, largest, axis=1)
    raw = np.exp(logs)
    smoothed, k = smooth_tails(raw, lengths)
    # A ratio that was left alone keeps its log, which may be too low for exp.
    np.log(smoothed, out=logs[:, 1:], where=smoothed != raw[:, 1:])
    np.put_along_axis(log_weights, largest, logs, axis=1)
    return log_weights - special.logsumexp(log_weights, axis=1, keepdims=True), k


def smooth_tails(largest: Floats, lengths: Indices) -> tuple[Floats, Floats]:
    """Replace each row's last `lengths` ratios by quantiles of a Pareto fit to them; also give k.

    A row holds ascending ratios. Its first can only be a cutoff, and is not returned.
    """
    ratios, top = largest[:, 1:], largest[:, -1:]
    width = ratios.shape[1]
    # Rows usually share one length, and a number is cheaper than a column.
    ragged = lengths.min() < width
    size: Size = lengths[:, None] if ragged else width
    cutoff = _from_end(largest, size + 1)
    with np.errstate(all="ignore"):
        # The share of a row's tail that lies above each place; over 1 where the tail has not begun.
        above = np.arange(width - 0.5, 0, -1) / size
        excess = ratios - cutoff
        if ragged:
            np.maximum(excess, 0.0, out=excess)
        k, sigma = _fit(excess, size)
        k[(_from_end(largest, size) == top) | (size < MIN_TAIL)] = np.inf
        # The quantiles, cutoff + sigma / k (above^-k - 1), take the place of the excesses.
        smoothed = np.expm1(np.multiply(-k, np.log(above), out=excess), out=excess)
        smoothed *= sigma / k
        smoothed += cutoff
    # No smoothed weight may exceed the largest raw one.
    np.copyto(smoothed, top, where=smoothed > top)
    if ragged:
        np.copyto(smoothed, ratios, where=above > 1)
    unfitted = np.isinf(k[:, 0])
    if np.count_nonzero(unfitted):
        smoothed[unfitted] = ratios[unfitted]
    return smoothed, k[:, 0]


def _from_end(rows: Floats, place: Size) -> Floats:
    """A column of each row's value at this place, where 1 is the last."""
    if isinstance(place, int):
        return rows[:, -place, None]
    return rows[np.arange(len(rows))[:, None], -place]


def _fit(excess: Floats, size: Size) -> tuple[Floats, Floats]:
    """Zhang and Stephens (2009): average theta = -k / sigma over a grid, by profile likelihood.

    A row holds zeros, which add nothing, and then its `size` ascending excesses.
    """
    points = 30 + size**0.5 // 1
    steps = np.arange(0.5, 30 + isqrt(excess.shape[1]))
    # A row with a shorter grid than the others repeats its last point, with no weight.
    grid = (1 - np.sqrt(points / np.minimum(steps, points - 0.5))) / 3
    quartile = _from_end(excess, size - (size - 2) // 4 * (size > 1))
    theta = 1 / excess[:, -1:] + grid / quartile
    shape = sum_log1p(theta, excess) / size
    profile = size * (np.log(-theta / shape) - shape)
    weights = np.exp(profile - profile.max(axis=1, keepdims=True)) * (steps < points)
    best = (np.vecdot(weights, theta) / weights.sum(axis=1))[:, None]
    terms = -best * excess
    k = np.log1p(terms, out=terms).sum(axis=1, keepdims=True) / size
    # Ten pseudo-observations at k = 0.5 steady the estimate; sigma belongs to the unshrunk k.
    shrunk = (size * k + 5) / (size + 10)
    shrunk[np.isnan(shrunk)] = np.inf
    return shrunk, -k / best
