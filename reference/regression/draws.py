"""Draws of a regression's parameters, and the predictions that follow from them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.inputs.containers import column_labels, normal_draws, pooled
from reference.inputs.labels import in_row_order
from reference.inputs.loglik import LogLikelihood
from reference.prediction.distributions import VarianceSplit, normal_logpdf
from reference.prediction.mixtures import NormalMixture
from reference.regression.design import Design, Rows
from reference.results import Result, table
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame


def pointwise_loglik(y: ArrayLike, mu: ArrayLike, sigma: ArrayLike) -> Floats:
    """log N(y | mu, sigma) for each draw and observation.

    Parameters
    ----------
    y : array_like, shape (observation,)
        The outcomes.
    mu : array_like, shape (draw, observation)
        Draws of the conditional mean.
    sigma : array_like, shape (draw,) or that of `mu`
        Draws of the noise sd.

    Returns
    -------
    ndarray, shape (draw, observation)
        With every constant.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import reference as ref
    >>> ref.pointwise_loglik([0], [[0], [1]], [1, 1]).round(3).tolist()
    [[-0.919], [-1.419]]
    """
    y = check.finite("y", in_row_order("y", y, column_labels(mu)), ("observation",))
    mu, sigma = normal_draws(mu, sigma)
    if mu.shape[1] != len(y):
        raise ValueError(f"mu has {mu.shape[1]} observations (columns), but y has {len(y)}")
    return normal_logpdf(y, mu, sigma)


def variance_split(mu: ArrayLike, sigma: ArrayLike) -> VarianceSplit:
    """Predictive variance from draws: mean(sigma^2), and var(mu) with divisor S.

    Parameters
    ----------
    mu : array_like, shape (draw,) or (draw, observation)
        Draws of the conditional mean.
    sigma : array_like, shape (draw,) or that of `mu`
        Draws of the noise sd.

    Returns
    -------
    VarianceSplit
        One value per observation.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 1.8.

    Examples
    --------
    >>> import reference as ref
    >>> split = ref.variance_split([-1, 1], [2, 2])
    >>> print(split.noise, split.parameters)
    [4.] [1.]
    """
    values = pooled("mu", mu)[0]
    mu, sigma = normal_draws(values[:, None] if values.ndim == 1 else mu, sigma)
    return VarianceSplit(np.broadcast_to((sigma**2).mean(axis=0), mu.shape[1]), mu.var(axis=0))


@dataclass(frozen=True, repr=False, eq=False)
class Draws(Result):
    """Draws of a regression's parameters. Methods use the fitted rows unless given `new`.

    Parameters
    ----------
    beta : ndarray, shape (draw, term)
        The coefficients.
    sigma : ndarray, shape (draw,)
        The noise sd.
    design : Design
        The fitted rows.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 14.2.

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> draws = ref.fit("y ~ x", data).sample(100, rng=1)
    >>> draws.beta.shape, draws.loglik().shape
    ((100, 2), (100, 8))
    """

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
        seen = self.design.observations(new, y)
        return LogLikelihood.of(
            pointwise_loglik(np.asarray(seen.y), self.mu(new), self.sigma), seen
        )

    def predictive(self, new: Rows = None) -> NormalMixture:
        """The predictive distribution as these draws estimate it."""
        return NormalMixture(self.mu(new), self.sigma)._labelled(self.design.labels_of(new))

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
