"""R-hat, effective sample sizes and Monte Carlo errors of Markov chains.

The definitions are those of Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021). Every
function takes (chain, draw, ...), or (draw,) for one chain, and gives one value per quantity.
Constant draws give NaN. Below the public functions, arrays are (quantity, chain, draw).
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.computation.autocorrelation import effective_size
from reference.validation import Floats

MIN_DRAWS = 6
BLOCK_VALUES = 2**15
TAILS = (0.05, 0.95)


def rhat(draws: ArrayLike) -> Any:
    """Rank-normalised split R-hat: the larger of the values for location and for scale."""

    def worse(x: Floats) -> Floats:
        location = _variance_ratio(_normal_scores(_split(x)))
        return np.asarray(np.fmax(location, _variance_ratio(_normal_scores(_split(_fold(x))))))

    return _per_quantity(worse, draws)


def rhat_basic(draws: ArrayLike, *, split: bool = True) -> Any:
    """R-hat of the draws themselves, without ranks; of whole chains if `split` is false."""
    if not split and (np.ndim(draws) < 2 or np.shape(draws)[0] < 2):
        raise ValueError("R-hat without splitting needs at least 2 chains")
    return _per_quantity(lambda x: _variance_ratio(_split(x) if split else x), draws)


def ess_bulk(draws: ArrayLike) -> Any:
    return _per_quantity(lambda x: effective_size(_normal_scores(_split(x))), draws)


def ess_tail(draws: ArrayLike) -> Any:
    """The smaller ESS of the 5% and the 95% quantile."""
    return _per_quantity(lambda x: np.minimum(*(_quantile_ess(x, q) for q in TAILS)), draws)


def ess_mean(draws: ArrayLike) -> Any:
    return _per_quantity(lambda x: effective_size(_split(x)), draws)


def ess_quantile(draws: ArrayLike, q: float) -> Any:
    q = check.number("q", check.open_unit("q", q))
    return _per_quantity(lambda x: _quantile_ess(x, q), draws)


def long_run_variance(draws: ArrayLike) -> Any:
    """An estimate of gamma_0 + 2 sum(gamma_k): the number of draws times the mean's variance."""
    return _per_quantity(_long_run_variance, draws)


def mcse_mean(draws: ArrayLike) -> Any:
    return _per_quantity(lambda x: np.sqrt(_long_run_variance(x) / x[0].size), draws)


def mcse_quantile(draws: ArrayLike, q: float) -> Any:
    """Half the gap between the order statistics one standard error either side of `q`."""
    q = check.number("q", check.open_unit("q", q))

    def half_gap(x: Floats) -> Floats:
        ess, ordered = _quantile_ess(x, q)[:, None], np.sort(_pool(x), axis=1)
        size = ordered.shape[1]
        ends = special.betaincinv(ess * q + 1, ess * (1 - q) + 1, special.ndtr([-1, 1]))
        ranks = np.column_stack([np.floor(ends[:, 0] * size), np.ceil(ends[:, 1] * size)])
        positions = np.nan_to_num(ranks).clip(1, size).astype(np.intp) - 1
        lower, upper = np.take_along_axis(ordered, positions, axis=1).T
        return np.asarray(np.where(np.isnan(ess[:, 0]), np.nan, (upper - lower) / 2))

    return _per_quantity(half_gap, draws)


def split_chains(draws: ArrayLike) -> Floats:
    """Each chain as two halves, (2 x chain, draw // 2, ...). An odd middle draw is dropped."""
    x = chain_array(draws)
    halves = _split(_quantities_first(x))
    return np.moveaxis(halves, 0, -1).reshape(halves.shape[1:] + x.shape[2:])


def rank_normalize(draws: ArrayLike) -> Floats:
    """Normal scores Phi^-1((rank - 3/8) / (S + 1/4)) over all chains; ties share a mean rank."""
    scores = _normal_scores(_quantities_first(chain_array(draws, minimum=1)))
    return np.moveaxis(scores, 0, -1).reshape(np.shape(draws))


def chain_array(draws: ArrayLike, minimum: int = MIN_DRAWS) -> Floats:
    x = np.atleast_2d(check.finite("draws", draws))
    if x.shape[1] < minimum:
        raise ValueError(
            f"draws must be (chain, draw, ...) with at least {minimum} draws per chain, "
            f"got shape {x.shape}"
        )
    return x


def _per_quantity(statistic: Callable[[Floats], Floats], draws: ArrayLike) -> Any:
    """Apply `statistic` to cache-sized blocks. A float for one quantity, or else an array."""
    x = chain_array(draws)
    stack = _quantities_first(x)
    width = max(1, BLOCK_VALUES // stack[0].size)
    values = np.empty(len(stack))
    with np.errstate(divide="ignore", invalid="ignore"):
        for start in range(0, len(stack), width):
            values[start : start + width] = statistic(stack[start : start + width].copy())
    return values.reshape(x.shape[2:]) if x.ndim > 2 else float(values[0])


def _quantities_first(x: Floats) -> Floats:
    return np.moveaxis(x.reshape(*x.shape[:2], -1), -1, 0)


def _pool(x: Floats) -> Floats:
    return x.reshape(len(x), -1)


def _split(x: Floats) -> Floats:
    half, odd = divmod(x.shape[2], 2)
    return (np.delete(x, half, axis=2) if odd else x).reshape(len(x), -1, half)


def _fold(x: Floats) -> Floats:
    """Distance from the median. One partition finds it in a fraction of np.median's time."""
    middle, odd = divmod(x[0].size, 2)
    parted = np.partition(_pool(x), middle, axis=1)
    median = parted[:, middle] if odd else (parted[:, :middle].max(axis=1) + parted[:, middle]) / 2
    return np.asarray(np.abs(x - median[:, None, None]))


def _normal_scores(x: Floats) -> Floats:
    values = _pool(x)
    rows, size = values.shape
    order = (np.argsort(values, axis=1) + size * np.arange(rows)[:, None]).ravel()
    table = _scores_by_half_rank(size)
    ranked = np.tile(table[::2], rows)

    ordered = values.ravel()[order]
    same_as_next = ordered[:-1] == ordered[1:]
    same_as_next[size - 1 :: size] = False
    if len(tied := np.flatnonzero(same_as_next)):
        starts = np.flatnonzero(np.diff(tied, prepend=-2) > 1)
        lengths = np.diff(starts, append=len(tied))
        shared = np.repeat(table[2 * (tied[starts] % size) + lengths], lengths)
        ranked[tied] = ranked[tied + 1] = shared

    scores = np.empty(x.size)
    scores[order] = ranked
    return scores.reshape(x.shape)


@lru_cache(maxsize=1)
def _scores_by_half_rank(size: int) -> Floats:
    """The scores of ranks 1, 1.5, 2, ..., which every quantity shares."""
    return np.asarray(special.ndtri((np.arange(2, 2 * size + 1) / 2 - 3 / 8) / (size + 1 / 4)))


def _variance_ratio(x: Floats) -> Floats:
    n = x.shape[2]
    # Shifting by the first draw makes a constant chain's variance exactly zero.
    shifted = x - x[:, :, :1]
    means = shifted.mean(axis=2, keepdims=True)
    shifted -= means
    within = np.vecdot(shifted, shifted).mean(axis=1) / (n - 1)
    between = (means + (x[:, :, :1] - x[:, :1, :1]))[:, :, 0].var(axis=1, ddof=1)
    return np.asarray(np.sqrt((n - 1) / n + between / within))


def _quantile_ess(x: Floats, q: float) -> Floats:
    # No draw lies between the interpolated quantile and the order statistic just below it.
    position = int((x[0].size - 1) * q + 1e-9)
    cut = np.partition(_pool(x), position, axis=1)[:, position]
    return effective_size(_split((x <= cut[:, None, None]).astype(np.float64)))


def _long_run_variance(x: Floats) -> Floats:
    return np.asarray(x[0].size * _pool(x).var(axis=1, ddof=1) / effective_size(_split(x)))
