"""Predictive checks: where a statistic of the data falls among those of replicated data."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from reference import validation as check
from reference.computation.chains import MIN_DRAWS
from reference.inputs.containers import REPLICATES, Names, is_fit, read_pointwise
from reference.inputs.labels import labelled_values
from reference.inputs.loglik import matched, observed_values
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
    y: Any,
    y_rep: Any = None,
    statistic: Statistic | None = None,
    *,
    var_name: Names = None,
    chains: int | None = None,
) -> PredictiveCheck:
    """Where a statistic of the data falls among those of replicated data.

    A whole fit holds both, so `predictive_check(fit, statistic)` is enough.

    Parameters
    ----------
    y : array_like of shape (observation,), or fit
        The outcomes. Labelled ones are matched to the replicates by label.
    y_rep : array or labelled draws
        An array is (draw, observation) or (chain, draw, ...).
    statistic : callable
        From a flat data set to a number. If it has an `axis` argument, it gets all at once.
    var_name : str or list of str, optional
        Which variable, if there are several. A list joins their observations.
    chains : int, optional
        How many Markov chains are laid end to end, if the draws do not say. Without chains, draws
        count as independent.

    Returns
    -------
    PredictiveCheck
        `p_value` is P(replicated >= observed), with its `mcse`.

    References
    ----------
    .. [1] Gelman, Meng and Stern (1996). Posterior predictive assessment of model fitness via
       realized discrepancies. Statistica Sinica 6(4).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> ref.predictive_check([1, 5], [[2, 3], [4, 6], [5, 0], [1, 1]], np.max).p_value
    0.5
    """
    if statistic is None:
        y_rep, statistic = None, y_rep
    name = getattr(statistic, "__name__", "statistic")
    return predictive_checks(y, y_rep, {name: statistic}, var_name=var_name, chains=chains)[name]


def predictive_checks(
    y: Any,
    y_rep: Any = None,
    statistics: Mapping[str, Statistic] | None = None,
    *,
    var_name: Names = None,
    chains: int | None = None,
) -> PredictiveChecks:
    """`predictive_check` for each of several named statistics.

    Parameters
    ----------
    y, y_rep : array_like or fit
        As in `predictive_check`: (observation,) and (draw, observation), or a whole fit alone.
    statistics : dict
        From names to functions.
    var_name, chains : optional
        As in `predictive_check`.

    Returns
    -------
    PredictiveChecks
        A table; index it by name for one check.

    References
    ----------
    .. [1] Gelman, Meng and Stern (1996). Posterior predictive assessment of model fitness via
       realized discrepancies. Statistica Sinica 6(4).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> checks = ref.predictive_checks([1, 5], [[2, 3], [4, 6]], {"low": np.min, "high": np.max})
    >>> checks["low"].p_value, checks["high"].p_value
    (1.0, 0.5)
    """
    if statistics is None:
        y_rep, statistics = None, y_rep
    if not isinstance(statistics, Mapping) or not all(map(callable, statistics.values())):
        raise TypeError("give a statistic as a function, and several as a dict of functions")
    y, y_rep, chains = _data_sets(y, y_rep, var_name, chains)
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


def _data_sets(
    y: Any, y_rep: Any, var_name: Names, chains: int | None
) -> tuple[Floats, Floats, int | None]:
    """y, the replicates as (draw, observation) in the same order, and the number of chains."""
    if y_rep is None and not is_fit(y):
        raise ValueError("y_rep is needed, unless y is a whole fit that holds the replicates")
    samples = read_pointwise(y if y_rep is None else y_rep, REPLICATES, var_name, chains)
    observed, replicates = observed_values(y, samples), samples.cube().reshape(samples.draws, -1)
    # A statistic may depend on the order, and the user knows that of y.
    if (order := matched("y_rep", samples.labels, labelled_values(y)[1])) is not None:
        observed, replicates = observed[order], replicates[:, order]
    if samples.chains_known and samples.draws >= MIN_DRAWS * samples.chains:
        chains = samples.chains
    return observed, replicates, chains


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
