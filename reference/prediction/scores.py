"""How well a predictive distribution forecast what then happened."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.comparison.elpd import Elpd
from reference.inputs.labels import in_row_order, labelled_values
from reference.inputs.observations import Observations
from reference.prediction.distributions import Predictive
from reference.results import Result, table
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class Scores(Result):
    """How well forecasts did. `score`, `holdout` and `rolling_origin` make these.

    Parameters
    ----------
    y, mean, log_density, lower, upper, pit, probability : ndarray, shape (forecast,)
        The outcomes and what was forecast for them. `probability` is of passing the threshold.
    level : float
        Of the intervals.
    threshold : float or None
        Without one, `probability` and `brier` are NaN.
    observations : Observations, optional
        The labels, outcomes and scale that were scored, which `compare` checks.

    Attributes
    ----------
    rmse, mean_log_density, brier, coverage, width : float
        Their terms are in `pointwise`.

    References
    ----------
    .. [1] Gneiting and Raftery (2007). Strictly proper scoring rules, prediction, and estimation.
       Journal of the American Statistical Association 102(477).

    Examples
    --------
    >>> import reference as ref
    >>> scores = ref.score(ref.StudentT([0, 0], 1, df=5), [1, 9])
    >>> scores.coverage, scores.subset([True, False]).coverage
    (0.5, 1.0)
    """

    y: Floats
    mean: Floats
    log_density: Floats
    lower: Floats
    upper: Floats
    pit: Floats
    probability: Floats
    level: float
    threshold: float | None
    observations: Observations = field(default=Observations(), kw_only=True)

    @property
    def pointwise(self) -> dict[str, Floats]:
        """The terms that each score averages; RMSE's are the squared errors."""
        happened = np.nan if self.threshold is None else self.y > self.threshold
        return {
            "rmse": (self.y - self.mean) ** 2,
            "mean_log_density": self.log_density,
            "brier": (self.probability - happened) ** 2,
            "coverage": ((self.lower <= self.y) & (self.y <= self.upper)).astype(np.float64),
            "width": self.upper - self.lower,
        }

    @property
    def rmse(self) -> float:
        return float(np.sqrt(self.pointwise["rmse"].mean()))

    @property
    def mean_log_density(self) -> float:
        return float(self.log_density.mean())

    @property
    def brier(self) -> float:
        return float(self.pointwise["brier"].mean())

    @property
    def coverage(self) -> float:
        return float(self.pointwise["coverage"].mean())

    @property
    def width(self) -> float:
        return float(self.pointwise["width"].mean())

    def as_elpd(self) -> Elpd:
        return Elpd("Held-out density", self.log_density, observations=self.observations)

    def subset(self, where: ArrayLike) -> "Scores":
        """The scores of the forecasts where `where` is true."""
        chosen = check.mask("where", in_row_order("where", where, self.observations.labels))
        check.same_length(where=chosen, y=self.y)
        check.count("the number of chosen forecasts", int(chosen.sum()))
        arrays = {name: array[chosen] for name, array in self._arrays().items()}
        return replace(self, **arrays, observations=self.observations.take(chosen))

    @staticmethod
    def pool(parts: Sequence["Scores"]) -> "Scores":
        arrays = [part._arrays() for part in parts]
        joined: Any = {name: np.concatenate([a[name] for a in arrays]) for name in arrays[0]}
        observations = Observations.join([part.observations for part in parts])
        return replace(parts[0], **joined, observations=observations)

    def summary(self) -> "DataFrame":
        """Standard errors take the forecasts as independent; RMSE's is by the delta method."""
        terms = table(self.pointwise).dropna(axis="columns")
        se = terms.sem()
        se["rmse"] /= 2 * self.rmse or 1
        return table({"estimate": [getattr(self, str(n)) for n in terms], "se": se}, terms.columns)

    def _arrays(self) -> dict[str, Any]:
        values = {part.name: getattr(self, part.name) for part in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def _title(self) -> str:
        event = "" if self.threshold is None else f", Brier score for y > {self.threshold:g}"
        return f"{len(self.y)} forecasts, {100 * self.level:g}% intervals{event}"


def score(
    predictive: Predictive, y: ArrayLike, *, threshold: float | None = None, level: float = 0.9
) -> Scores:
    """Score forecasts against what then happened.

    Parameters
    ----------
    predictive : Predictive
        One distribution per forecast.
    y : array_like, shape (forecast,)
        The outcomes. A Series goes by label if the forecasts are for the rows of a DataFrame, and
        anything else by position.
    threshold : float, optional
        The Brier score is for y > `threshold`.
    level : float, default 0.9
        Of the equal-tailed intervals.

    Returns
    -------
    Scores
        With `rmse`, `mean_log_density`, `brier`, `coverage` and `width`.

    References
    ----------
    .. [1] Gneiting and Raftery (2007). Strictly proper scoring rules, prediction, and estimation.
       Journal of the American Statistical Association 102(477).

    Examples
    --------
    >>> import reference as ref
    >>> ref.score(ref.StudentT([0, 0], 1, df=5), [1, -1], threshold=0).brier
    0.25
    """
    y = in_row_order("y", y, predictive.labels)
    seen = Observations(labelled_values(y)[1], check.finite("y", y, ("observation",)).copy())
    return score_observations(predictive, seen, threshold, level)


def score_observations(
    predictive: Predictive, seen: Observations, threshold: float | None, level: float
) -> Scores:
    y = check.finite("y", np.asarray(seen.y), ("observation",))
    if len(y) != len(predictive):
        raise ValueError(f"there are {len(predictive)} forecasts, but y has {len(y)} values")
    threshold = None if threshold is None else check.number("threshold", threshold)
    probability = np.full(len(y), np.nan) if threshold is None else predictive.exceedance(threshold)
    lower, upper = predictive.interval(level)
    density, pit = predictive.logpdf(y), predictive.cdf(y)
    arrays = y, predictive.mean, density, lower, upper, pit, probability
    return Scores(*arrays, float(level), threshold, observations=seen)
