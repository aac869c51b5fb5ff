"""Leave-one-out and K-fold densities without importance sampling: in closed form or by refits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.comparison.elpd import Elpd, Waic
from reference.prediction.distributions import StudentT
from reference.prediction.refitting import Model, Refitter, refitter
from reference.regression.conjugate import Regression
from reference.regression.formulas import Table, as_frame, require_columns
from reference.regression.priors import Prior
from reference.validation import Floats, Indices, Seed

# Removing a row by subtraction loses digits when less than this share is left.
CANCELLATION = 1e-5


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KFold(Elpd):
    """`folds` holds the fold in which each observation was left out."""

    folds: Indices


def exact_loo(model: Regression) -> Elpd:
    """LOO of a conjugate regression in closed form, in time linear in the rows."""
    posterior, (residual, leverage, lppd) = model.posterior, _in_sample(model)
    kept = np.maximum(1 - leverage, CANCELLATION)
    error = residual / kept
    a, d = posterior.a - 0.5, posterior.d - residual * error / 2
    fragile = (kept <= CANCELLATION) | (d < CANCELLATION * posterior.d)
    scale = np.sqrt(np.where(fragile, 1, d) / (a * kept))
    pointwise = StudentT(np.zeros(len(error)), scale, 2 * a).logpdf(error)

    # A row can dominate a coefficient or the variance only alone, so there are few of these.
    if len(rows := np.flatnonzero(fragile)):
        others = model.prior
        if not fragile.all():
            others = others.update(model.X[~fragile], model.y[~fragile])
        for row in rows:
            rest = rows[rows != row]
            without = others.update(model.X[rest], model.y[rest]) if len(rest) else others
            pointwise[row] = without.predictive(model.X[[row]]).logpdf(model.y[row])[0]
    return Elpd("Exact LOO", pointwise, lppd)


def exact_waic(model: Regression) -> Waic:
    """The value that WAIC of a conjugate regression tends to as the draws grow."""
    a, (residual, leverage, lppd) = model.a_n, _in_sample(model)
    # Up to a constant the log likelihood is (log t - (sqrt(t) e - sqrt(h) z)^2) / 2, with the
    # precision t ~ Gamma(a, d) and z standard normal. This is its variance.
    u = residual**2 / model.d_n
    from_precision = (special.polygamma(1, a) + a * u**2 - 2 * u) / 4
    return Waic.of("Exact WAIC", lppd, from_precision + a * u * leverage + leverage**2 / 2)


def refit_loo(model: Model, data: "Table | None" = None, *, prior: Prior = None) -> Elpd:
    """LOO by one fit per observation: slow, but good for any model."""
    refit = refitter(model, data, prior)
    folds = np.arange(check.count("the number of rows", refit.rows, 2))
    return Elpd("LOO by refits", _held_out_density(refit, folds), _lppd(model))


def kfold(
    model: Model,
    data: "Table | None" = None,
    *,
    folds: int | ArrayLike = 10,
    groups: str | ArrayLike | None = None,
    prior: Prior = None,
    rng: "Seed | None" = None,
) -> KFold:
    """K-fold cross-validation. `folds` is a count to assign by `rng`, or each row's fold.

    Rows that share a value of `groups` (a column's name, or labels) are left out together,
    and count as one unit in the standard error.
    """
    refit = refitter(model, data, prior)
    if isinstance(groups, str):
        if data is None:
            raise ValueError("groups can name a column only when data is given; pass the labels")
        require_columns(frame := as_frame(data), [groups])
        groups = frame[groups]
    units = None if groups is None else _codes("groups", groups, refit.rows)
    if isinstance(folds, int | np.integer):
        if rng is None:
            raise ValueError("rng is needed to assign folds at random; or give each row's fold")
        folds = assign_folds(refit.rows, int(folds), rng, groups=units)
    assigned = _codes("folds", folds, refit.rows)
    size = check.count("the number of folds", int(assigned.max()) + 1, 2)
    if units is not None and len(np.unique(units * size + assigned)) > units.max() + 1:
        raise ValueError("folds splits a group, whose rows must be left out together")
    pointwise = _held_out_density(refit, assigned)
    return KFold(f"{size}-fold CV", pointwise, _lppd(model), groups=units, folds=assigned)


def assign_folds(rows: int, folds: int, rng: Seed, *, groups: ArrayLike | None = None) -> Indices:
    """A random fold for each row. Folds hold equal numbers of rows, or of whole groups."""
    rows = check.count("rows", rows)
    units = np.arange(rows) if groups is None else _codes("groups", groups, rows)
    available = int(units.max()) + 1
    if check.count("folds", folds, 2) > available:
        kind = "rows" if groups is None else "groups"
        raise ValueError(f"cannot make {folds} folds from {available} {kind}")
    return np.asarray(check.generator(rng).permutation(available)[units] % folds, dtype=np.intp)


def _in_sample(model: Regression) -> tuple[Floats, Floats, Floats]:
    """Each fitted row's residual, leverage and log posterior predictive density."""
    if not isinstance(model, Regression):
        raise TypeError(f"model must come from fit or fit_arrays, got {type(model).__name__}")
    location, leverage = model.X @ model.b_n, model.posterior.leverage(model.X)
    predictive = model.posterior.student_t(location, 1 + leverage)
    return model.y - location, leverage, predictive.logpdf(model.y)


def _lppd(model: Model) -> Floats | None:
    return _in_sample(model)[2] if isinstance(model, Regression) else None


def _codes(name: str, values: ArrayLike, rows: int) -> Indices:
    codes = check.labels(name, values)[1]
    if len(codes) != rows:
        raise ValueError(f"{name} must have one label per row ({rows}), got {len(codes)}")
    return codes


def _held_out_density(refit: Refitter, folds: Indices) -> Floats:
    pointwise = np.empty(refit.rows)
    for fold in range(folds.max() + 1):
        test = np.flatnonzero(folds == fold)
        predictive, y = refit.forecast(np.flatnonzero(folds != fold), test)
        pointwise[test] = predictive.logpdf(y)
    return pointwise
