"""Predictive checks: where a statistic of the data falls among those of replicated data."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.prediction.thresholds import mean_estimate
from reference.results import Result, table
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame

# From one data set to one number. If it has an `axis` argument, it gets all data sets at once.
Statistic: TypeAlias = Callable[..., Any]


@dataclass(frozen=True, repr=False, eq=False)
class PredictiveCheck(Result):
    """`p_value` is P(T_rep >= T_obs), with Monte Carlo error `mcse`; `p_greater` omits ties."""

    name: str
    observed: float
    replicated: Floats
    p_value: float
    p_greater: float
    mcse: float

    @property
    def replicated_mean(self) -> float:
        return float(self.replicated.mean())

    def summary(self) -> "DataFrame":
        return PredictiveChecks({self.name: self}).summary()

    def _title(self) -> str:
        return f"Predictive check, {len(self.replicated)} replicates"


@dataclass(frozen=True, repr=False, eq=False)
class PredictiveChecks(Result):
    checks: dict[str, PredictiveCheck]

    def __getitem__(self, name: str) -> PredictiveCheck:
        return self.checks[name]

    def summary(self) -> "DataFrame":
        names = ["observed", "replicated_mean", "p_value", "mcse"]
        return table({n: [getattr(c, n) for c in self.checks.values()] for n in names}, self.checks)

    def _title(self) -> str:
        return "Predictive checks; p_value is P(replicated >= observed)"


def predictive_check(
    y: ArrayLike, y_rep: ArrayLike, statistic: Statistic, *, chains: int | None = None
) -> PredictiveCheck:
    """Check one statistic of `y` against (draw, observation) replicates.

    Give `chains` when the replicates come from that many Markov chains laid end to end.
    """
    name = getattr(statistic, "__name__", "statistic")
    return predictive_checks(y, y_rep, {name: statistic}, chains=chains)[name]


def predictive_checks(
    y: ArrayLike,
    y_rep: ArrayLike,
    statistics: Mapping[str, Statistic],
    *,
    chains: int | None = None,
) -> PredictiveChecks:
    """`predictive_check` for each of several named statistics."""
    y = check.finite("y", y, ("observation",))
    y_rep = check.finite("y_rep", y_rep, ("draw", "observation"))
    if y_rep.shape[1] != len(y):
        raise ValueError(f"y_rep has {y_rep.shape[1]} observations (columns), but y has {len(y)}")
    checks = {}
    for name, statistic in statistics.items():
        observed = float(_evaluate(name, statistic, y[None])[0])
        replicated = _evaluate(name, statistic, y_rep)
        # The same values summed in another order differ by rounding, and are still a tie.
        rounding = 16 * np.spacing(abs(observed))
        p = mean_estimate(replicated >= observed - rounding, chains=chains)
        greater = float(np.mean(replicated > observed + rounding))
        checks[name] = PredictiveCheck(name, observed, replicated, p.value, greater, p.mcse)
    return PredictiveChecks(checks)


def _evaluate(name: str, statistic: Statistic, data_sets: Floats) -> Floats:
    try:
        vectorised = "axis" in inspect.signature(statistic).parameters
    except ValueError:  # builtins such as max have no signature
        vectorised = False
    data_sets = data_sets.copy()  # a statistic may sort its argument in place
    values = statistic(data_sets, axis=-1) if vectorised else [statistic(y) for y in data_sets]
    if np.shape(values) != (len(data_sets),):
        raise ValueError(f"the statistic {name!r} must give one number per data set")
    return check.finite(f"the statistic {name!r}", values)
