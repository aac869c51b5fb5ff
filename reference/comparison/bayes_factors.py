"""Model evidence: Bayes factors for regressions, and BIC's version."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.inputs.observations import common_footing
from reference.regression.conjugate import Regression
from reference.regression.default_prior import least_squares
from reference.results import Result, table, warn_unreliable
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class BayesFactor(Result):
    """The evidence for an alternative over a null, as a natural log, and BIC's approximation."""

    log_bf: float
    bic_log_bf: float

    @property
    def bf(self) -> float:
        with np.errstate(over="ignore"):
            return float(np.exp(self.log_bf))

    def posterior_probability(self, prior: float = 0.5) -> float:
        return float(posterior_probability(self.log_bf, prior))

    def summary(self) -> "DataFrame":
        columns = {name: getattr(self, name) for name in ("bf", "log_bf", "bic_log_bf")}
        return table({**columns, "probability": self.posterior_probability()}, ["alternative"])

    def _title(self) -> str:
        return "Bayes factor against the null; the probability is at equal prior odds"


def bayes_factor(alternative: Regression, null: Regression) -> BayesFactor:
    """The exact Bayes factor of two conjugate regressions. It warns of a default prior.

    Parameters
    ----------
    alternative, null : Regression
        Of the same outcomes, in any order. A transformed response is treated as in `compare`.

    Returns
    -------
    BayesFactor
        With `bf`, its natural log `log_bf`, and BIC's version `bic_log_bf`.

    References
    ----------
    .. [1] Kass and Raftery (1995). Bayes factors. Journal of the American Statistical Association
       90(430).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> line = ref.fit("y ~ x", data, ref.NormalInverseGamma([0, 0], 10, 2, 1))
    >>> flat = ref.fit("y ~ 1", data, ref.NormalInverseGamma([0], 10, 2, 1))
    >>> round(ref.bayes_factor(line, flat).log_bf, 1)
    13.7
    """
    first, second = log_marginal_likelihoods([alternative, null])
    shift = float(np.subtract(*_log_jacobians([alternative, null])))
    return BayesFactor(float(first - second), (bic(null) - bic(alternative)) / 2 + shift)


def bic(model: Regression) -> float:
    """-2 (maximum log likelihood) + k log n, counting sigma.

    Parameters
    ----------
    model : Regression
        Its prior plays no part.

    Returns
    -------
    float
        On the scale of the model's own response. NaN if the fit is exact.

    References
    ----------
    .. [1] Kass and Raftery (1995). Bayes factors. Journal of the American Statistical Association
       90(430).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> model = ref.fit("y ~ x", data)
    >>> round(ref.bic(model), 1)
    7.2
    """
    n = len(model.y)
    residual, rank = least_squares(model.X, model.y)
    if rank >= n or residual == 0:
        return np.nan
    return float(n * (np.log(2 * np.pi * residual**2 / n) + 1) + (rank + 1) * np.log(n))


def log_marginal_likelihoods(models: Sequence[Any]) -> Floats:
    """From numbers, or from fitted models once they are seen to be comparable."""
    fits = [model for model in models if isinstance(model, Regression)]
    shifts = _log_jacobians(models)
    if scaled := sum(fit.prior_from_data for fit in fits):
        warn_unreliable(
            [
                f"{scaled} of {len(models)} models use the default prior, which is scaled to the "
                "data. Marginal likelihoods depend strongly on the prior: state your own, or "
                "compare with exact_loo."
            ]
        )
    values = [getattr(model, "log_marginal_likelihood", model) for model in models]
    return check.finite("log marginal likelihoods", values, ("model",)) + shifts


def _log_jacobians(models: Sequence[Any]) -> Floats:
    """What puts each model's log evidence on the scale of a response that all of them share."""
    seen = {i: m.design.observations() for i, m in enumerate(models) if isinstance(m, Regression)}
    shifts = np.zeros(len(models))
    if not seen:
        return shifts
    try:
        if len(sizes := {len(np.asarray(record.y)) for record in seen.values()}) > 1:
            raise ValueError(f"their numbers of rows are {sorted(sizes)}")
        # Evidence is a total, so the order of the rows is immaterial.
        footings = common_footing({i: record.in_order_of_value() for i, record in seen.items()})
    except ValueError as error:
        raise ValueError(f"models must be fitted to the same response values: {error}") from None
    for i, (_, log_jacobian) in footings.items():
        shifts[i] = 0 if log_jacobian is None else log_jacobian.sum()
    return shifts


def posterior_probability(log_bf: ArrayLike, prior: ArrayLike = 0.5) -> Any:
    """P(alternative | y) from a Bayes factor and the prior odds.

    Parameters
    ----------
    log_bf : array_like
        The natural log of BF10.
    prior : array_like, default 0.5
        The alternative's prior probability. It broadcasts against `log_bf`.

    Returns
    -------
    float or ndarray
        Of the broadcast shape.

    References
    ----------
    .. [1] Kass and Raftery (1995). Bayes factors. Journal of the American Statistical Association
       90(430).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> print(ref.posterior_probability(np.log(4), prior=0.2).round(4))
    0.5
    """
    prior_log_odds = special.logit(check.open_unit("prior", prior))
    return special.expit(check.finite("log_bf", log_bf) + prior_log_odds)
