"""Repairing PSIS-LOO by refitting only where importance sampling failed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from reference import validation as check
from reference.comparison.elpd import log_mean_exp
from reference.comparison.psis import PsisLoo
from reference.inputs.containers import pooled
from reference.inputs.labels import pairing
from reference.inputs.observations import Observations, common_footing
from reference.prediction.refitting import Model, Refitter, refitter
from reference.prediction.thresholds import mean_estimate
from reference.regression.formulas import Table
from reference.regression.priors import Prior
from reference.results import warn_unreliable
from reference.validation import Floats, Indices

# The default prior is made afresh for each refit, which moves a log density a little.
LARGEST_GAP = 0.25


def reloo(
    loo: PsisLoo,
    model: "Model | Callable[[int], Any]",
    data: "Table | None" = None,
    *,
    prior: Prior = None,
    k_threshold: float | None = None,
) -> PsisLoo:
    """Refit the model without each observation whose Pareto k is high, and keep the rest.

    Parameters
    ----------
    loo : PsisLoo
        A result of `psis_loo`.
    model : Regression, str or callable
        As in `refit_loo`. Without `data`, a function takes an observation's position, refits
        without it, and gives its log likelihood on the scale of `loo`, as (draw,) or (chain, draw).
    data, prior : optional
        As in `refit_loo`.
    k_threshold : float, optional
        Refit where k exceeds this; by default `loo.k_threshold`.

    Returns
    -------
    PsisLoo
        `refitted` marks the values that were replaced. They keep their `pareto_k`.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> x = np.linspace(0, 1, 60)
    >>> model = ref.fit("y ~ x", {"x": x, "y": 3 * x + np.sin(100 * x)})
    >>> loglik = model.sample(4000, rng=2).loglik()
    >>> fixed = ref.reloo(ref.psis_loo(loglik), model, k_threshold=0.1)
    >>> print(0 < fixed.refitted.sum() < 60, round(fixed.elpd))
    True -67
    """
    if not isinstance(loo, PsisLoo):
        raise TypeError(f"loo must be a result of psis_loo, got {type(loo).__name__}")
    limit = loo.k_threshold if k_threshold is None else check.number("k_threshold", k_threshold)
    rows = np.flatnonzero((loo.pareto_k > limit) & ~loo.refitted)
    pointwise, mcse, refitted = loo.pointwise.copy(), loo.pointwise_mcse.copy(), loo.refitted.copy()
    fit: Any = model
    if callable(fit) and data is None and prior is None:
        for row in rows:
            pointwise[row], mcse[row] = _from_draws(fit(int(row)), int(row))
    else:
        refit = refitter(fit, data, prior)
        pointwise[rows], mcse[rows] = _from_forecasts(loo, refit, rows), 0
        if len(rows) and not callable(fit):  # one more refit is cheap only in closed form
            _require_same_model(loo, refit)
    refitted[rows] = True
    n_eff = np.where(refitted, np.nan, loo.n_eff)
    result = replace(loo, pointwise=pointwise, pointwise_mcse=mcse, n_eff=n_eff, refitted=refitted)
    warn_unreliable(result.notes)
    return result


def _from_draws(loglik: Any, row: int) -> tuple[float, float]:
    """The log of the mean likelihood under the refit's draws, and its Monte Carlo error."""
    name = f"the refit's log likelihood of observation {row}"
    values, chains = pooled(name, loglik)
    if values.ndim == 2 and chains is None and 1 < len(values) < values.shape[1]:
        values, chains = values.ravel(), len(values)
    if values.ndim == 0 or values.size != max(values.shape):
        raise ValueError(f"{name} must be (draw,) or (chain, draw), got shape {values.shape}")
    elpd = log_mean_exp(values.reshape(1, -1))[0]
    return float(elpd), mean_estimate(np.exp(values.ravel() - elpd), chains=chains).mcse


def _from_forecasts(loo: PsisLoo, refit: Refitter, rows: Indices) -> Floats:
    if refit.rows != len(loo.pointwise):
        raise ValueError(f"loo has {len(loo.pointwise)} observations, but the model {refit.rows}")
    densities, places = np.empty(len(rows)), _places(loo, refit)[rows]
    for i, row in enumerate(rows):
        predictive, seen = refit.forecast(np.delete(np.arange(refit.rows), places[i]), places[[i]])
        densities[i] = predictive.logpdf(np.asarray(seen.y))[0]
        scored = loo.observations.take([row])
        if scored.y is None:
            scored = Observations(scored.labels)
            seen = Observations(seen.labels)
        # The refit must be of the row that was scored, and come back to the scale of `loo`.
        footing = common_footing({"loo": scored, "the refit": seen})
        if footing["loo"].log_jacobian is not None:
            raise ValueError("loo is of a transformed response, and the model has another")
        if (log_jacobian := footing["the refit"].log_jacobian) is not None:
            densities[i] += log_jacobian[0]
    return densities


def _places(loo: PsisLoo, refit: Refitter) -> Indices:
    """Where each of the observations that were scored is among the model's rows."""
    try:
        order = pairing(loo.labels, refit.labels)
    except ValueError:
        order = None  # The same rows may go by other labels; their values will tell.
    return np.arange(refit.rows) if order is None else order


def _require_same_model(loo: PsisLoo, refit: Refitter) -> None:
    """Where k is lowest PSIS is accurate, so a refit of the same model must agree with it."""
    rows = np.argsort(loo.pareto_k)[:1]
    rows = rows[loo.pareto_k[rows] < 0.5]
    gaps = np.abs(_from_forecasts(loo, refit, rows) - loo.pointwise[rows])
    if (gaps > LARGEST_GAP + 6 * loo.pointwise_mcse[rows]).any():
        raise ValueError(
            f"the refit differs from loo by {gaps.max():.2f} at an observation whose k is low, so "
            "it is not the model that was scored. Are the formula and the prior the same?"
        )
