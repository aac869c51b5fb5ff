"""Autocovariance and effective sample size: estimated from chains, and exact for AR(1)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.results import Result, table
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame


def autocovariance(chain: ArrayLike) -> Floats:
    """gamma_k of one chain at lags 0 to n - 1, each with divisor n."""
    x = check.finite("chain", chain, ("draw",))
    return np.asarray(_mean_autocovariance((x - x.mean())[None, None])[0])


def effective_size(x: Floats) -> Floats:
    """The ESS of each quantity's mean, from (quantity, chain, draw) with two or more chains.

    Autocorrelations are summed in pairs while the pairs stay positive, and are forced to
    decrease: Geyer's initial monotone sequence.
    """
    quantities, chains, n = x.shape
    # Shifting by the first draw makes a constant quantity's variance exactly zero.
    x = x - x[:, :1, :1]
    means = x.mean(axis=2, keepdims=True)
    x -= means
    gamma = _mean_autocovariance(x)
    within = gamma[:, :1] * n / (n - 1)
    pooled = gamma[:, :1] + means.var(axis=1, ddof=1)
    # The last few lags rest on too few products to use.
    lags = 2 * max((n - 4) // 2, 0) + 2
    rho = 1 - (within - gamma[:, :lags]) / pooled
    rho[:, 0] = 1

    pairs = rho[:, ::2] + rho[:, 1::2]
    ended = pairs <= 0
    ended[:, -1] = True
    end, rows = ended.argmax(axis=1), np.arange(quantities)
    kept = np.arange(end.max()) < end[:, None]
    total = np.minimum.accumulate(pairs[:, : end.max()], axis=1).sum(axis=1, where=kept)
    # Counting the next even lag once steadies the estimate for antithetic chains.
    last = rho[rows, 2 * end]
    tau = 2 * total - 1 + np.where(pairs[rows, end] >= 0, last, np.maximum(last, 0))
    # With no usable pair there is nothing to estimate from: count every second draw, as R does.
    tau[end == 0] = 2
    size = chains * n
    ess: Floats = size / np.maximum(tau, 1 / np.log10(size))
    return np.where(pooled[:, 0] > 0, ess, np.nan)


def _mean_autocovariance(centred: Floats) -> Floats:
    """Averaged over chains while still a spectrum, which leaves one inverse transform."""
    from scipy import fft

    _, chains, n = centred.shape
    padded = fft.next_fast_len(2 * n, real=True)
    parts = np.asarray(fft.rfft(centred, padded)).view(np.float64)
    squares = np.einsum("qcf,qcf->qf", parts, parts)
    power = squares[:, ::2] + squares[:, 1::2]
    return np.asarray(fft.irfft(power, padded)[:, :n] / (chains * n), dtype=np.float64)


@dataclass(frozen=True, repr=False)
class AR1(Result):
    """Exact results for the mean of `draws` steps of a stationary Gaussian AR(1) chain."""

    rho: float
    draws: int
    sd: float = 1.0

    def __post_init__(self) -> None:
        if abs(check.number("rho", self.rho)) >= 1:
            raise ValueError(f"rho must lie strictly between -1 and 1, got {self.rho}")
        check.count("draws", self.draws)
        check.positive_number("sd", self.sd)

    @property
    def long_run_variance(self) -> float:
        return self.sd**2 * (1 + self.rho) / (1 - self.rho)

    @property
    def ess(self) -> float:
        return self.draws * self.sd**2 / self.long_run_variance

    @property
    def mcse(self) -> float:
        """The asymptotic standard error of the mean."""
        return float(np.sqrt(self.long_run_variance / self.draws))

    @property
    def exact_mcse(self) -> float:
        """The standard deviation of the mean at this number of draws."""
        lags = np.arange(1, self.draws)
        total = self.draws + 2 * np.sum((self.draws - lags) * float(self.rho) ** lags)
        return float(self.sd * np.sqrt(total) / self.draws)

    def sample(self, chains: int, rng: Seed) -> Floats:
        """(chain, draw), started from the stationary distribution."""
        x = check.generator(rng).normal(0, self.sd, (self.draws, check.count("chains", chains)))
        x[1:] *= np.sqrt(1 - self.rho**2)
        for step in range(1, self.draws):
            x[step] += self.rho * x[step - 1]
        return x.T

    def summary(self) -> "DataFrame":
        names = ["long_run_variance", "ess", "mcse", "exact_mcse"]
        return table({name: getattr(self, name) for name in names}, ["mean"])

    def _title(self) -> str:
        return f"AR(1) chain, rho = {self.rho:g}, {self.draws} draws"
