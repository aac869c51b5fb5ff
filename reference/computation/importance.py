"""Self-normalised importance sampling."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.computation.pareto import pareto_smooth
from reference.results import Result, table, warn_unreliable
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame

FINITE_VARIANCE_K = 0.5
MIN_ESS = 100


@dataclass(frozen=True, repr=False, eq=False)
class ImportanceEstimate(Result):
    """`weights` sum to one. `log_normaliser` is the log of their mean before normalising.

    `pareto_k` describes the weights' tail; it is NaN if ties or too few draws prevent a fit.
    """

    value: float
    se: float
    ess: float
    pareto_k: float
    log_normaliser: float
    weights: Floats

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.pareto_k > FINITE_VARIANCE_K:
            notes.append(
                f"The {len(self.weights)} weights have Pareto k = {self.pareto_k:.2f}, above "
                f"{FINITE_VARIANCE_K}: their variance may be infinite, and then the standard "
                "error means nothing. Use a proposal with heavier tails than the target."
            )
        if self.ess < min(MIN_ESS, len(self.weights) / 2):
            notes.append(
                f"The {len(self.weights)} weights are worth only {self.ess:.1f} equal ones. "
                "Move the proposal towards the target, or take more draws."
            )
        return notes

    def summary(self) -> "DataFrame":
        names = ["value", "se", "ess", "pareto_k"]
        return table({name: getattr(self, name) for name in names}, ["estimate"])

    def _title(self) -> str:
        return f"Self-normalised importance sampling, {len(self.weights)} draws"


def importance_sampling(values: ArrayLike, log_weights: ArrayLike) -> ImportanceEstimate:
    """E[g] by self-normalised importance sampling, with weights that are not smoothed.

    With w summing to one, the SE is sqrt(sum(w^2 (g - estimate)^2)) and the ESS is 1 / sum(w^2).

    Parameters
    ----------
    values : array_like, shape (draw,)
        g at independent draws from the proposal.
    log_weights : array_like, shape (draw,)
        log target - log proposal at the same. The target need not be normalised.

    Returns
    -------
    ImportanceEstimate
        With `value`, `se`, `ess` and `pareto_k`. It warns if k exceeds 0.5 or the ESS is small.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 10.4.

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> x = np.random.default_rng(1).normal(0, 2, 10_000)
    >>> round(ref.importance_sampling(x**2, -(x**2) / 2 + x**2 / 8).value, 1)
    1.0
    """
    values = check.finite("values", values, ("draw",))
    logs = check.log_weights("log_weights", log_weights)
    check.same_length(values=values, log_weights=logs)
    weights = special.softmax(logs)
    estimate = float(weights @ values)
    # Weights that differ only by rounding error have no tail to fit.
    k = pareto_smooth(np.round(logs - logs.max(), 10)).pareto_k
    result = ImportanceEstimate(
        value=estimate,
        se=float(np.linalg.norm(weights * (values - estimate))),
        ess=float(1 / (weights @ weights)),
        pareto_k=k if np.isfinite(k) else np.nan,
        log_normaliser=float(special.logsumexp(logs) - np.log(len(logs))),
        weights=weights,
    )
    warn_unreliable(result.notes)
    return result
