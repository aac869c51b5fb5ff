"""Expected log predictive density: the result type of every criterion, and WAIC."""

from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.computation.chains import pool
from reference.inputs.containers import Names
from reference.inputs.labels import Labels, labelled_values, some_labels
from reference.inputs.loglik import matched, read_loglik
from reference.inputs.observations import Observations
from reference.results import Result, table, warn_unreliable
from reference.validation import Floats, Indices

if TYPE_CHECKING:
    from pandas import DataFrame

P_WAIC_LIMIT = 0.4


def se_of_sum(pointwise: Floats, groups: Indices | None = None) -> float:
    """sqrt(n x sample variance), or its cluster-robust form. NaN for a single unit."""
    deviations = pointwise - pointwise.mean()
    if groups is not None:
        deviations = np.asarray(np.bincount(groups, deviations), dtype=np.float64)
    n = len(deviations)
    return float(np.sqrt(n / (n - 1) * (deviations @ deviations))) if n > 1 else np.nan


@dataclass(frozen=True, repr=False, eq=False)
class Elpd(Result):
    """A log predictive density for each observation, and their sum. Higher is better.

    Parameters
    ----------
    method : str
        A name for the criterion.
    pointwise : ndarray, shape (observation,)
        The out-of-sample log densities.
    pointwise_lppd : ndarray, shape (observation,), optional
        The in-sample ones, which give `p`.
    groups : ndarray of int, shape (observation,), optional
        Rows of one group are one unit in the standard error.
    observations : Observations, optional
        The labels, outcomes and scale that were scored, which `compare` checks.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> result = ref.Elpd("By hand", np.array([-1.0, -3.0]))
    >>> result.elpd, result.se, result.deviance
    (-4.0, 2.0, 8.0)
    """

    method: str
    pointwise: Floats
    pointwise_lppd: Floats | None = None
    groups: Indices | None = field(default=None, kw_only=True)
    observations: Observations = field(default=Observations(), kw_only=True)

    @property
    def labels(self) -> Labels:
        """The observations' labels as a pandas index, or None if they came without any."""
        return self.observations.labels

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

    def by_observation(self) -> "DataFrame":
        """The pointwise values as a table, a row per observation under its label."""
        frame = table(self._pointwise_columns()).dropna(axis="columns", how="all")
        return frame if self.labels is None else frame.set_axis(self.labels)

    def on_scale(self, y: ArrayLike, log_jacobian: ArrayLike = 0.0) -> Self:
        """This result as a density of `y`, when the model described a transformation of it.

        `log_jacobian` is log |d scored / dy| at each observation: -log(y) for a model of log(y).
        """

        def pointwise(name: str, given: ArrayLike) -> Floats:
            flat, labels = labelled_values(given)
            values = check.finite(name, flat)
            values = values.ravel() if values.ndim else values
            values = check.one_each(name, values, len(self.pointwise), "observation")
            order = matched(name, labels, self.labels)
            return values.copy() if order is None else values[order]

        shift = pointwise("log_jacobian", log_jacobian)
        return replace(
            self,
            pointwise=self.pointwise + shift,
            pointwise_lppd=None if self.pointwise_lppd is None else self.pointwise_lppd + shift,
            observations=Observations(self.labels, pointwise("y", y)),
        )

    def _reordered(self, order: Indices) -> Self:
        values = {part.name: getattr(self, part.name) for part in fields(self)}
        arrays: Any = {name: x[order] for name, x in values.items() if isinstance(x, np.ndarray)}
        return replace(self, **arrays, observations=self.observations.take(order))

    def _pointwise_columns(self) -> dict[str, Any]:
        return {"elpd": self.pointwise, "p": self.pointwise_p}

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
            f"{P_WAIC_LIMIT} (at {some_labels(self.labels, self.flagged)}), so WAIC may be "
            "unreliable. Use psis_loo, or exact_loo or kfold."
        ]

    @classmethod
    def of(cls, method: str, lppd: Floats, p_waic: Floats, observations: Observations) -> "Waic":
        result = cls(method, lppd - p_waic, lppd, observations=observations)
        warn_unreliable(result.notes)
        return result


def waic(loglik: Any, *, var_name: Names = None) -> Waic:
    """WAIC: lppd less the variance of each log likelihood, with divisor S - 1.

    Parameters
    ----------
    loglik : array, DataFrame, DataArray, Dataset, dict or fit
        Pointwise log likelihood. An array is (draw, observation) or (chain, draw, ...). Named
        dimensions may be in any order or stacked.
    var_name : str or list of str, optional
        Which variable, if there are several. A list joins their observations.

    Returns
    -------
    Waic
        An `Elpd`. It warns of each observation whose p_waic exceeds 0.4.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import reference as ref
    >>> round(ref.waic([[-1.0, -2.0], [-1.5, -2.0]]).p, 3)
    0.125
    """
    samples, observations = read_loglik(loglik, var_name)
    lppd, p_waic = np.empty((2, samples.size))
    for place, block in samples.blocks():
        rows = pool(block)
        lppd[place] = log_mean_exp(rows)
        rows -= rows.mean(axis=1, keepdims=True)
        p_waic[place] = np.vecdot(rows, rows) / (samples.draws - 1)
    return Waic.of("WAIC", lppd, p_waic, observations)


def log_mean_exp(rows: Floats) -> Floats:
    top = rows.max(axis=1)
    scaled = rows - top[:, None]
    return np.asarray(top + np.log(np.exp(scaled, out=scaled).mean(axis=1)))
