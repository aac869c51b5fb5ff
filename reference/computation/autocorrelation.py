"""Autocorrelation: estimated from a chain, and exact for AR(1)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.computation.kernels import lagged_products
from reference.results import Result, table
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame


def autocovariance(chain: ArrayLike) -> Floats:
    """gamma_k of one chain at every lag, each with divisor n.

    Parameters
    ----------
    chain : array_like, shape (draw,)
        The draws in order.

    Returns
    -------
    ndarray, shape (draw,)
        Lags 0 to n - 1.

    References
    ----------
    .. [1] Geyer (1992). Practical Markov chain Monte Carlo. Statistical Science 7(4).

    Examples
    --------
    >>> import reference as ref
    >>> ref.autocovariance([1, -1, 1, -1]).tolist()
    [1.0, -0.75, 0.5, -0.25]
    """
    x = check.finite("chain", chain, ("draw",))
    return lagged_products((x - x.mean())[None, None], len(x)).ravel() / len(x)


@dataclass(frozen=True, repr=False)
class AR1(Result):
    """Exact results for the mean of a stationary Gaussian AR(1) chain.

    Parameters
    ----------
    rho : float
        The autocorrelation at lag 1, strictly between -1 and 1.
    draws : int
        The chain's length.
    sd : float, default 1
        The stationary sd.

    Attributes
    ----------
    long_run_variance, ess, mcse, exact_mcse : float
        Of one chain's mean.

    References
    ----------
    .. [1] Geyer (1992). Practical Markov chain Monte Carlo. Statistical Science 7(4).

    Examples
    --------
    >>> import reference as ref
    >>> ref.AR1(rho=0.5, draws=300).ess
    100.0
    """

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
