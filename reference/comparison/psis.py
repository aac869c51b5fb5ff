"""Leave-one-out densities from one set of posterior draws, by importance sampling."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reference import validation as check
from reference.comparison.elpd import Elpd, log_mean_exp, loglik_matrix, observation_blocks
from reference.computation.diagnostics import ess_mean
from reference.computation.pareto import k_threshold, smooth_tails, tail_length
from reference.results import first_few, warn_unreliable
from reference.validation import Floats, Indices

if TYPE_CHECKING:
    from pandas import DataFrame

TAILS_AT_ONCE = 256


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PsisLoo(Elpd):
    """`pareto_k`, `n_eff` and `pointwise_mcse` have one value per observation."""

    pareto_k: Floats
    n_eff: Floats
    pointwise_mcse: Floats
    k_threshold: float

    @property
    def flagged(self) -> Indices:
        """The observations whose k exceeds the threshold."""
        return np.flatnonzero(self.pareto_k > self.k_threshold)

    @property
    def mcse(self) -> float:
        """The Monte Carlo error of `elpd`. NaN if any k is high, when it cannot be estimated."""
        return np.nan if len(self.flagged) else float(np.linalg.norm(self.pointwise_mcse))

    @property
    def notes(self) -> list[str]:
        if not len(self.flagged):
            return []
        note = (
            f"{len(self.flagged)} of {len(self.pointwise)} observations have Pareto k above "
            f"{self.k_threshold:.2f} (at {first_few(self.flagged)}), so PSIS-LOO is unreliable "
            "there. Look at those observations, and use exact_loo, refit_loo or kfold."
        )
        if (self.pareto_k[self.flagged] <= 0.7).any():
            note += " Where k is below 0.7, more draws may be enough."
        if unfitted := np.isinf(self.pareto_k).sum():
            note += f" For {unfitted}, ties or too few draws prevented the tail fit."
        return [note]

    def summary(self) -> "DataFrame":
        return super().summary().assign(mcse=[self.mcse, np.nan, 2 * self.mcse])

    def _title(self) -> str:
        limits = f"largest k {self.pareto_k.max():.2f} (threshold {self.k_threshold:.2f})"
        return f"{super()._title()}, {limits}"


def psis_loo(loglik: ArrayLike, r_eff: ArrayLike = 1.0) -> PsisLoo:
    """PSIS-LOO from a (draw, observation) log likelihood.

    `r_eff` is 1 for independent draws; for Markov chains use `relative_efficiency`.
    """
    matrix = loglik_matrix(loglik)
    draws, n = matrix.shape
    r_eff = check.one_each("r_eff", check.positive("r_eff", r_eff), n, "observation")
    distinct, which = np.unique(r_eff, return_inverse=True)
    lengths = np.array([tail_length(draws, value) for value in distinct])[which]
    values = np.empty((5, n))
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for start in range(0, len(alike), TAILS_AT_ONCE):
            columns = alike[start : start + TAILS_AT_ONCE]
            values[:, columns] = _leave_out(matrix, columns, int(length))
    elpd, lppd, k, squared_weights, relative_variance = values
    result = PsisLoo(
        "PSIS-LOO",
        elpd,
        lppd,
        pareto_k=k,
        n_eff=r_eff / squared_weights,
        # The density estimate is taken to be log-normal, to carry its variance to the log scale.
        pointwise_mcse=np.sqrt(np.log1p(relative_variance / r_eff)),
        k_threshold=k_threshold(draws),
    )
    warn_unreliable(result.notes)
    return result


def importance_loo(loglik: ArrayLike) -> Elpd:
    """LOO with raw importance ratios: the harmonic mean of the likelihood. Prefer `psis_loo`."""
    matrix = loglik_matrix(loglik)
    elpd, lppd = np.empty((2, matrix.shape[1]))
    for columns, block in observation_blocks(matrix, np.arange(matrix.shape[1])):
        elpd[columns], lppd[columns] = -log_mean_exp(-block), log_mean_exp(block)
    return Elpd("Raw importance LOO", elpd, lppd)


def relative_efficiency(loglik: ArrayLike, chains: int) -> Floats:
    """Each observation's `r_eff`, when the rows are `chains` Markov chains laid end to end."""
    matrix = loglik_matrix(loglik)
    r_eff = np.empty(matrix.shape[1])
    for columns, block in observation_blocks(matrix, np.arange(matrix.shape[1])):
        likelihood = np.exp(block - block.max(axis=1, keepdims=True))
        r_eff[columns] = ess_mean(check.by_chain(likelihood.T, chains)) / len(matrix)
    # A constant likelihood has no ESS, and no Monte Carlo error to scale.
    return np.nan_to_num(r_eff, nan=1.0)


def _leave_out(matrix: NDArray[Any], columns: Indices, length: int) -> tuple[Floats, ...]:
    """elpd, lppd, k, the sum of squared weights and the density's relative variance.

    Outside the tail a weight is 1 / likelihood, so weight x likelihood is one constant, and
    that body of draws enters only through the mean and spread of its weights.
    """
    body = len(matrix) - length
    smallest, body_mean, body_spread, lppd = _split_off_tails(matrix, columns, length)
    floor = smallest[:, :1]
    log_ratios = floor - smallest[:, ::-1]
    log_weights, k = smooth_tails(log_ratios)

    weights = np.exp(log_weights)
    weight_sum = body * body_mean + weights.sum(axis=1)
    # Weight x likelihood, relative to the largest such product, which can be far above the body's.
    log_products = log_weights - log_ratios[:, 1:]
    top = np.maximum(log_products.max(axis=1), 0)
    products, body_product = np.exp(log_products - top[:, None]), np.exp(-top)
    product_sum = body * body_product + products.sum(axis=1)
    elpd = floor[:, 0] + top + np.log(product_sum / weight_sum)

    squared_weights = body_spread + body * body_mean**2 + np.vecdot(weights, weights)
    gaps = products / product_sum[:, None] - weights / weight_sum[:, None]
    body_gap = body_product / product_sum - body_mean / weight_sum
    relative_variance = np.vecdot(gaps, gaps) + body * body_gap**2 + body_spread / weight_sum**2
    return elpd, lppd, k, squared_weights / weight_sum**2, relative_variance


def _split_off_tails(matrix: NDArray[Any], columns: Indices, length: int) -> tuple[Floats, ...]:
    """The one pass over the draws: each observation's `length + 1` smallest log likelihoods,
    the mean and sum of squared deviations of the ratios outside the tail, and lppd."""
    smallest = np.empty((len(columns), length + 1))
    body_mean, body_spread, lppd = np.empty((3, len(columns)))
    for part, block in observation_blocks(matrix, columns):
        block.partition(length, axis=1)
        smallest[part] = np.sort(block[:, : length + 1], axis=1)
        floor = smallest[part, :1]
        ratios = np.exp(np.subtract(floor, block, out=block), out=block)
        with np.errstate(divide="ignore", over="ignore"):
            lppd[part] = floor[:, 0] + np.log((1 / ratios).mean(axis=1))
        body = ratios[:, length:]
        body_mean[part] = body.mean(axis=1)
        body -= body_mean[part, None]
        body_spread[part] = np.vecdot(body, body)
    # Reusing the ratios saves a second exp, but overflows if the draws span over 700 log units.
    wide = np.flatnonzero(np.isinf(lppd))
    for part, block in observation_blocks(matrix, columns[wide]):
        lppd[wide[part]] = log_mean_exp(block)
    return smallest, body_mean, body_spread, lppd
