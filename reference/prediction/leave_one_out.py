"""What a model would have predicted for each observation, had it been left out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.comparison.cross_validation import left_out_predictive
from reference.comparison.psis import resolve_r_eff
from reference.computation.chains import pool
from reference.computation.pareto import k_threshold, smoothed_log_weights
from reference.inputs.containers import Names, is_fit
from reference.inputs.labels import Labels, some_labels
from reference.inputs.loglik import observed_values, read_loglik, read_replicates
from reference.regression.conjugate import Regression
from reference.results import Result, table, warn_unreliable
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class _LeftOut(Result):
    """Arrays have one value per observation. An exact result has no `pareto_k`: it is NaN."""

    labels: Labels
    pareto_k: Floats
    k_threshold: float = np.inf

    @property
    def notes(self) -> list[str]:
        if not len(high := np.flatnonzero(self.pareto_k > self.k_threshold)):
            return []
        return [
            f"{len(high)} of {len(self.pareto_k)} observations have Pareto k above "
            f"{self.k_threshold:.2f} (at {some_labels(self.labels, high)}), so their values are "
            "unreliable. Refit the model without each of them."
        ]

    def _table(self, columns: dict[str, Floats]) -> "DataFrame":
        exact = np.isnan(self.pareto_k).all()
        frame = table(columns if exact else {**columns, "pareto_k": self.pareto_k})
        return frame if self.labels is None else frame.set_axis(self.labels)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LooPit(_LeftOut):
    """`values` holds P(replicate <= y | the other observations), with Monte Carlo error `mcse`."""

    values: Floats
    mcse: Floats

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def summary(self) -> "DataFrame":
        return self._table({"pit": self.values, "mcse": self.mcse})

    def _title(self) -> str:
        return f"LOO-PIT, {len(self.values)} observations; near uniform if the model is calibrated"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LooPredictive(_LeftOut):
    """Each observation's left-out mean, its Monte Carlo error, sd and equal-tailed interval."""

    mean: Floats
    mcse: Floats
    sd: Floats
    lower: Floats
    upper: Floats
    level: float

    def summary(self) -> "DataFrame":
        ends = {f"{50 - 50 * self.level:g}%": self.lower, f"{50 + 50 * self.level:g}%": self.upper}
        return self._table({"mean": self.mean, "mcse": self.mcse, "sd": self.sd, **ends})

    def _title(self) -> str:
        return f"Leave-one-out predictions, {len(self.mean)} observations"


def loo_pit(
    fit: Any,
    y_rep: Any = None,
    y: Any = None,
    *,
    rng: "Seed | None" = None,
    r_eff: ArrayLike | None = None,
    var_name: Names = None,
    chains: int | None = None,
    rep_name: Names = None,
) -> LooPit:
    """The probability of a value up to each observation, had that observation been left out.

    Parameters
    ----------
    fit : Regression, or anything that `psis_loo` takes
        A conjugate regression has an exact answer. Otherwise replicates are weighted by PSIS.
    y_rep : array or labelled draws, optional
        A replicate per draw and observation. By default the fit's posterior predictive.
    y : array_like, shape (observation,), optional
        By default the fit's observed data.
    rng : Generator or int, optional
        Breaks ties with the replicates at random; needed for counts.
    r_eff, var_name, chains : optional
        As in `psis_loo`.
    rep_name : str or list of str, optional
        The replicates' variable, if it is named neither as the likelihood's nor y_rep.

    Returns
    -------
    LooPit
        `values`, `mcse` and `pareto_k`, each (observation,).

    References
    ----------
    .. [1] Gabry, Simpson, Vehtari, Betancourt and Gelman (2019). Visualization in Bayesian
       workflow. Journal of the Royal Statistical Society A 182(2).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> x = np.linspace(0, 1, 60)
    >>> model = ref.fit("y ~ x", {"x": x, "y": 3 * x + np.sin(100 * x)})
    >>> draws = model.sample(4000, rng=2)
    >>> pit = ref.loo_pit(draws, draws.predict(rng=3))
    >>> print(np.abs(pit.values - ref.loo_pit(model).values).max() < 0.03)
    True
    """
    if isinstance(fit, Regression):
        _refuse_beside_regression(y_rep, y)
        pit, labels = left_out_predictive(fit).cdf(fit.y), fit.design.labels
        return LooPit(values=pit, mcse=0 * pit, labels=labels, pareto_k=np.nan * pit)
    draws = _WeightedReplicates(fit, y_rep, r_eff, var_name, rep_name, chains)
    y = draws.observed(y)
    spread = None if rng is None else check.generator(rng).random(len(y))
    values, mcse = np.empty((2, len(y)))
    for place, weights, replicates in draws:
        below, tied = replicates < y[place, None], replicates == y[place, None]
        if spread is None and tied.any():
            raise ValueError(
                "some replicates equal their observation, as with counts, so the PIT is uniform "
                "only if ties are broken at random; give rng"
            )
        share = below if spread is None else below + spread[place, None] * tied
        values[place], mcse[place] = _weighted_mean(share, weights, draws.r_eff[place])
    result = LooPit(values=values.clip(0, 1), mcse=mcse, **draws.diagnostics())
    warn_unreliable(result.notes)
    return result


def loo_predictive(
    fit: Any,
    y_rep: Any = None,
    *,
    level: float = 0.9,
    r_eff: ArrayLike | None = None,
    var_name: Names = None,
    chains: int | None = None,
    rep_name: Names = None,
) -> LooPredictive:
    """The mean, sd and interval predicted for each observation, had it been left out.

    Parameters
    ----------
    fit : Regression, or anything that `psis_loo` takes
        A conjugate regression has an exact answer. Otherwise replicates are weighted by PSIS.
    y_rep : array or labelled draws, optional
        A replicate per draw and observation. By default the fit's posterior predictive.
    level : float, default 0.9
        Of the equal-tailed interval.
    r_eff, var_name, chains : optional
        As in `psis_loo`.
    rep_name : str or list of str, optional
        The replicates' variable, if it is named neither as the likelihood's nor y_rep.

    Returns
    -------
    LooPredictive
        `mean`, its `mcse`, `sd`, `lower`, `upper` and `pareto_k`, each (observation,).

    References
    ----------
    .. [1] Vehtari, Simpson, Gelman, Yao and Gabry (2024). Pareto smoothed importance sampling.
       Journal of Machine Learning Research 25(72).

    Examples
    --------
    >>> import reference as ref
    >>> left_out = ref.loo_predictive(ref.fit("y ~ 1", {"y": [1, 2, 3, 6]}))
    >>> print(left_out.mean.round(1))
    [3.6 3.3 3.  2.1]
    """
    level = check.number("level", check.open_unit("level", level))
    if isinstance(fit, Regression):
        _refuse_beside_regression(y_rep)
        exact, zeros = left_out_predictive(fit), np.zeros(len(fit.y))
        mean, mcse, sd, (lower, upper) = exact.mean, zeros, exact.sd, exact.interval(level)
        diagnostics: dict[str, Any] = {"labels": fit.design.labels, "pareto_k": np.nan * zeros}
    else:
        draws = _WeightedReplicates(fit, y_rep, r_eff, var_name, rep_name, chains)
        mean, mcse, sd, lower, upper = np.empty((5, len(draws.r_eff)))
        tails = [(1 - level) / 2, (1 + level) / 2]
        for place, weights, x in draws:
            mean[place], mcse[place] = _weighted_mean(x, weights, draws.r_eff[place])
            sd[place] = np.sqrt(np.vecdot(weights, (x - mean[place, None]) ** 2))
            ends = np.quantile(x, tails, axis=1, weights=weights, method="inverted_cdf")
            lower[place], upper[place] = ends
        diagnostics = draws.diagnostics()
    result = LooPredictive(
        mean=mean, mcse=mcse, sd=sd, lower=lower, upper=upper, level=level, **diagnostics
    )
    warn_unreliable(result.notes)
    return result


class _WeightedReplicates:
    """Yields a few observations at a time: their place, PSIS weights and replicates by draw."""

    def __init__(
        self,
        fit: Any,
        y_rep: Any,
        r_eff: ArrayLike | None,
        var_name: Names,
        rep_name: Names,
        chains: int | None,
    ) -> None:
        self.fit = fit
        self.samples, self.seen = read_loglik(fit, var_name, chains)
        if y_rep is None and not hasattr(fit, "keys") and not is_fit(fit):
            raise ValueError("y_rep is needed: a replicate of each observation for each draw")
        self.replicates = read_replicates(y_rep, fit, rep_name, self.samples, self.seen.labels)
        self.r_eff = resolve_r_eff(r_eff, fit, self.samples, self.seen.labels)
        self.pareto_k = np.empty(self.samples.size)

    def __iter__(self) -> Iterator[tuple[slice, Floats, Floats]]:
        for place, block in self.samples.blocks():
            logs, self.pareto_k[place] = smoothed_log_weights(-pool(block), self.r_eff[place])
            yield place, np.exp(logs), self.replicates[:, place].T

    def observed(self, y: Any) -> Floats:
        if y is None and self.seen.y is not None:
            return self.seen.y
        if y is None and not is_fit(self.fit):
            raise ValueError("y is needed: the observed outcomes")
        return observed_values(self.fit if y is None else y, self.samples, self.seen.labels)

    def diagnostics(self) -> dict[str, Any]:
        limit = k_threshold(self.samples.draws)
        return {"labels": self.seen.labels, "pareto_k": self.pareto_k, "k_threshold": limit}


def _weighted_mean(x: Any, weights: Floats, r_eff: Floats) -> tuple[Floats, Floats]:
    """Each row's mean, and its self-normalised Monte Carlo error."""
    mean = (weights * x).sum(axis=1)
    return mean, np.linalg.norm(weights * (x - mean[:, None]), axis=1) / np.sqrt(r_eff)


def _refuse_beside_regression(*extras: Any) -> None:
    if any(extra is not None for extra in extras):
        raise ValueError("a conjugate regression needs no replicates or outcomes; pass it alone")
