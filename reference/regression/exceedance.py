"""A threshold probability in closed form, with the exact precision of its two estimators."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.inputs.labels import in_row_order
from reference.regression.conjugate import Regression
from reference.regression.design import Rows
from reference.results import Result, table
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class ExactExceedance(Result):
    """The sds are per draw: divide by sqrt(S) for each estimator's standard error."""

    probability: Floats
    simulated_sd: Floats
    averaged_sd: Floats

    @property
    def variance_ratio(self) -> Floats:
        """How many simulated outcomes one averaged tail probability is worth."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return (self.simulated_sd / self.averaged_sd) ** 2

    def summary(self) -> "DataFrame":
        names = ["probability", "simulated_sd", "averaged_sd", "variance_ratio"]
        return table({name: getattr(self, name) for name in names})

    def _title(self) -> str:
        return "Exact P(y > threshold), and the per-draw sd of each estimator"


def exact_exceedance(model: Regression, new: Rows, threshold: ArrayLike) -> ExactExceedance:
    """P(y > threshold) in closed form, with the per-draw sd of its two estimators.

    Parameters
    ----------
    model : Regression
        From `fit` or `fit_arrays`.
    new : DataFrame, dict, array_like of shape (observation, term), or None
        The rows; None for the fitted ones.
    threshold : float or array_like
        One, one per row, or several for one row.

    Returns
    -------
    ExactExceedance
        `probability`, `simulated_sd`, `averaged_sd` and `variance_ratio`, each (observation,).

    References
    ----------
    .. [1] Gelfand and Smith (1990). Sampling-based approaches to calculating marginal densities.
       Journal of the American Statistical Association 85(410).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> model = ref.fit("y ~ x", data)
    >>> print(ref.exact_exceedance(model, {"x": 8}, [8, 9]).probability.round(2))
    [0.98 0.47]
    """
    predictive = model.predictive(new)
    threshold = in_row_order("threshold", threshold, predictive.labels)
    threshold = np.atleast_1d(check.finite("threshold", threshold))
    check.require_axes("threshold", threshold, ("observation",))
    probability = predictive.exceedance(threshold)
    rare = np.minimum(probability, predictive.cdf(threshold))
    t = np.abs(threshold - predictive.location) / predictive.scale

    # The mean of a squared tail probability is the chance that two outcomes sharing one draw
    # both pass the threshold. That is a bivariate t orthant, an integral over an angle as in
    # Owen's T function. Integrate whichever side of the angle is smooth and avoids cancellation.
    leverage = model.posterior.leverage(model.design.matrix(new))
    angle, central = np.arctan(1 / np.sqrt(1 + 2 * leverage)), t < 1
    lower, upper = np.where(central, 0, angle), np.where(central, angle, np.pi / 2)
    nodes, weights = _quadrature()
    cosines = np.cos(lower[:, None] + (upper - lower)[:, None] * nodes)
    heights = np.exp(-predictive.df / 2 * np.log1p((t[:, None] / cosines) ** 2 / predictive.df))
    area = heights @ weights * (upper - lower) / np.pi
    variance = np.where(central, rare - area, area) - rare**2
    return ExactExceedance(probability, np.sqrt(rare * (1 - rare)), np.sqrt(variance.clip(0)))


@functools.cache
def _quadrature() -> tuple[Floats, Floats]:
    nodes, weights = special.roots_sh_legendre(128)
    return nodes, weights
