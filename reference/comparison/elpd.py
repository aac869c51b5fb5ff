"""Expected log predictive density: the result type of every criterion, and WAIC."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reference import validation as check
from reference.results import Result, first_few, table, warn_unreliable
from reference.validation import Floats, Indices

if TYPE_CHECKING:
    from pandas import DataFrame

P_WAIC_LIMIT = 0.4
BLOCK_VALUES = 2**17
TILE_DRAWS = 256


def se_of_sum(pointwise: Floats, groups: Indices | None = None) -> float:
    """sqrt(n x sample variance), or its cluster-robust form. NaN for a single unit."""
    deviations = pointwise - pointwise.mean()
    if groups is not None:
        deviations = np.asarray(np.bincount(groups, deviations), dtype=np.float64)
    n = len(deviations)
    return float(np.sqrt(n / (n - 1) * (deviations @ deviations))) if n > 1 else np.nan


@dataclass(frozen=True, repr=False, eq=False)
class Elpd(Result):
    """A log predictive density for each observation, and their sum. Higher is better."""

    method: str
    pointwise: Floats
    pointwise_lppd: Floats | None = None
    groups: Indices | None = field(default=None, kw_only=True)

    @property
    def elpd(self) -> float:
        return float(self.pointwise.sum())

    @property
    def se(self) -> float:
        """The uncertainty from having only these observations; not Monte Carlo error."""
        return se_of_sum(self.pointwise, self.groups)

    @property
    def pointwise_p(self) -> Floats:
        """In-sample minus out-of-sample density; NaN if there was no fit to all the rows."""
        in_sample = np.nan if self.pointwise_lppd is None else self.pointwise_lppd
        return in_sample - self.pointwise

    @property
    def p(self) -> float:
        """The effective number of parameters: p_loo or p_waic."""
        return float(self.pointwise_p.sum())

    @property
    def p_se(self) -> float:
        return se_of_sum(self.pointwise_p, self.groups)

    @property
    def lppd(self) -> float:
        return self.elpd + self.p

    @property
    def deviance(self) -> float:
        """-2 elpd: the scale of WAIC and LOOIC, where lower is better."""
        return -2 * self.elpd

    def summary(self) -> "DataFrame":
        columns = {
            "estimate": [self.elpd, self.p, self.deviance],
            "se": [self.se, self.p_se, 2 * self.se],
        }
        return table(columns, ["elpd", "p", "deviance"]).dropna(how="all")

    def _title(self) -> str:
        return f"{self.method}, {len(self.pointwise)} observations"


class Waic(Elpd):
    @property
    def flagged(self) -> Indices:
        """The observations whose p_waic exceeds 0.4."""
        return np.flatnonzero(self.pointwise_p > P_WAIC_LIMIT)

    @property
    def notes(self) -> list[str]:
        if not len(self.flagged):
            return []
        return [
            f"{len(self.flagged)} of {len(self.pointwise)} observations have p_waic above "
            f"{P_WAIC_LIMIT} (at {first_few(self.flagged)}), so WAIC may be unreliable. "
            "Use psis_loo, or exact_loo or kfold."
        ]

    @classmethod
    def of(cls, method: str, lppd: Floats, p_waic: Floats) -> "Waic":
        result = cls(method, lppd - p_waic, lppd)
        warn_unreliable(result.notes)
        return result


def waic(loglik: ArrayLike) -> Waic:
    """WAIC from a (draw, observation) log likelihood; p_waic's variance divides by S - 1."""
    matrix = loglik_matrix(loglik)
    draws, n = matrix.shape
    lppd, p_waic = np.empty(n), np.empty(n)
    for columns, block in observation_blocks(matrix, np.arange(n)):
        lppd[columns] = log_mean_exp(block)
        block -= block.mean(axis=1, keepdims=True)
        p_waic[columns] = np.vecdot(block, block) / (draws - 1)
    return Waic.of("WAIC", lppd, p_waic)


def log_mean_exp(rows: Floats) -> Floats:
    top = rows.max(axis=1)
    scaled = rows - top[:, None]
    return np.asarray(top + np.log(np.exp(scaled, out=scaled).mean(axis=1)))


def loglik_matrix(loglik: ArrayLike) -> NDArray[Any]:
    """Check the shape. Values are checked, and float32 widened, later: a block at a time."""
    single = type(loglik) in (np.ndarray, np.memmap) and np.asarray(loglik).dtype == np.float32
    matrix = np.asarray(loglik) if single else check.numbers("loglik", loglik)
    check.require_axes("loglik", matrix, ("draw", "observation"))
    if matrix.shape[0] < 2 or matrix.shape[1] < 1:
        raise ValueError(f"loglik needs at least 2 draws and 1 observation, got {matrix.shape}")
    return matrix


def observation_blocks(matrix: NDArray[Any], columns: Indices) -> Iterator[tuple[slice, Floats]]:
    """The ascending `columns` as (observation, draw) scratch copies small enough for the cache.

    Each comes with its place among `columns`, and is overwritten by the next.
    """
    width = max(1, BLOCK_VALUES // len(matrix))
    scratch = np.empty((min(width, len(columns)), len(matrix)))
    for start in range(0, len(columns), width):
        chosen = columns[start : start + width]
        adjacent = chosen[-1] - chosen[0] == len(chosen) - 1
        source = matrix[:, chosen[0] : chosen[-1] + 1] if adjacent else matrix[:, chosen]
        block = scratch[: len(chosen)]
        # Transposing in tiles reads each cache line once, and is four times faster.
        for first in range(0, len(matrix), TILE_DRAWS):
            block[:, first : first + TILE_DRAWS] = source[first : first + TILE_DRAWS].T
        if not (np.isfinite(block.min()) and np.isfinite(block.max())):
            check.require_finite("loglik", matrix)
        yield slice(start, start + len(chosen)), block
