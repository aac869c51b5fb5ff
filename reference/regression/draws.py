"""Draws of a regression's parameters, and the predictions that follow from them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.prediction.distributions import VarianceSplit, normal_logpdf
from reference.prediction.mixtures import NormalMixture
from reference.regression.design import Design, Rows
from reference.results import Result, table
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame


def pointwise_loglik(y: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """log N(y | mu, sigma) as (draw, observation). `sigma` is (draw,) or shaped like `mu`."""
    y = check.finite("y", y, ("observation",))
    mu, sigma = check.normal_draws(mu, sigma)
    if mu.shape[1] != len(y):
        raise ValueError(f"mu has {mu.shape[1]} observations (columns), but y has {len(y)}")
    return normal_logpdf(y, mu, sigma)


def variance_split(mu: ArrayLike, sigma: ArrayLike) -> VarianceSplit:
    """mean(sigma^2) and var(mu), with divisor S, from `mu` as (draw,) or (draw, observation)."""
    mu = check.finite("mu", mu)
    mu, sigma = check.normal_draws(mu[:, None] if mu.ndim == 1 else mu, sigma)
    return VarianceSplit(np.broadcast_to((sigma**2).mean(axis=0), mu.shape[1]), mu.var(axis=0))


@dataclass(frozen=True, repr=False, eq=False)
class Draws(Result):
    """beta is (draw, term) and sigma is (draw,). Methods use the fitted rows unless given `new`."""

    beta: Floats
    sigma: Floats
    design: Design

    def mu(self, new: Rows = None) -> Floats:
        """The conditional mean, as (draw, observation)."""
        return np.asarray(self.beta @ self.design.matrix(new).T)

    def predict(self, new: Rows = None, *, rng: Seed) -> Floats:
        """One simulated data set per draw, as (draw, observation)."""
        return check.generator(rng).normal(self.mu(new), self.sigma[:, None])

    def loglik(self, new: Rows = None, y: ArrayLike | None = None) -> Floats:
        """The pointwise log likelihood, as (draw, observation)."""
        return pointwise_loglik(self.design.response(new, y), self.mu(new), self.sigma)

    def predictive(self, new: Rows = None) -> NormalMixture:
        """The predictive distribution as these draws estimate it."""
        return NormalMixture(self.mu(new), self.sigma)

    def response(self, new: Rows = None) -> Floats:
        return self.design.response(new)

    def variance_split(self, new: Rows = None) -> VarianceSplit:
        return variance_split(self.mu(new), self.sigma)

    def summary(self) -> "DataFrame":
        values = np.column_stack([self.beta, self.sigma])
        lower, upper = np.quantile(values, [0.025, 0.975], axis=0)
        columns = {"mean": values.mean(0), "sd": values.std(0, ddof=1), "2.5%": lower}
        return table({**columns, "97.5%": upper}, [*self.design.terms, "sigma"])

    def _title(self) -> str:
        return f"{len(self.beta)} independent draws: {self.design}"
