"""Leave-one-out and K-fold densities by refitting, for any model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.comparison.cross_validation import in_sample
from reference.comparison.elpd import Elpd
from reference.inputs.labels import Labels, labelled_values, pairing
from reference.inputs.observations import Observations
from reference.prediction.refitting import Model, Refitter, refitter
from reference.regression.conjugate import Regression
from reference.regression.formulas import Table, as_frame, require_columns
from reference.regression.priors import Prior
from reference.validation import Floats, Indices, Seed


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class KFold(Elpd):
    """`folds` holds the fold in which each observation was left out."""

    folds: Indices


def refit_loo(model: Model, data: "Table | None" = None, *, prior: Prior = None) -> Elpd:
    """LOO by one fit per observation: slow, but good for any model.

    Parameters
    ----------
    model : Regression, str or callable
        A fitted regression, a formula, or a function that fits a training table and returns
        something with `predictive(table)` and `response(table)`.
    data : DataFrame or dict, optional
        The rows, for a formula or a function.
    prior : optional
        With a formula, as in `fit`.

    Returns
    -------
    Elpd
        `pointwise` is (observation,).

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> round(ref.refit_loo("y ~ x", data).elpd, 1)
    -3.8
    """
    refit = refitter(model, data, prior)
    folds = np.arange(check.count("the number of rows", refit.rows, 2))
    pointwise, seen = _held_out_density(refit, folds)
    return Elpd("LOO by refits", pointwise, _lppd(model), observations=seen)


def kfold(
    model: Model,
    data: "Table | None" = None,
    *,
    folds: int | ArrayLike = 10,
    groups: str | ArrayLike | None = None,
    prior: Prior = None,
    rng: "Seed | None" = None,
) -> KFold:
    """K-fold cross-validation.

    Parameters
    ----------
    model : Regression, str or callable
        A fitted regression, a formula, or a function that fits a training table and returns
        something with `predictive(table)` and `response(table)`.
    data : DataFrame or dict, optional
        The rows, for a formula or a function.
    folds : int or array_like of shape (observation,), default 10
        A count to assign by `rng`, or each row's fold.
    groups : str or array_like of shape (observation,), optional
        A column's name, or labels. A group is left out whole, and is one unit in the SE.
    prior : optional
        With a formula, as in `fit`.
    rng : Generator or int, optional
        Needed if `folds` is a count.

    Returns
    -------
    KFold
        An `Elpd` that also holds each row's fold.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> round(ref.kfold("y ~ x", data, folds=[0, 1, 2, 3] * 2).elpd, 1)
    -5.1
    """
    refit = refitter(model, data, prior)
    if isinstance(groups, str):
        if data is None:
            raise ValueError("groups can name a column only when data is given; pass the labels")
        require_columns(frame := as_frame(data), [groups])
        groups = frame[groups]
    units = None if groups is None else _codes("groups", groups, refit.rows, refit.labels)
    if isinstance(folds, int | np.integer):
        if rng is None:
            raise ValueError("rng is needed to assign folds at random; or give each row's fold")
        folds = assign_folds(refit.rows, int(folds), rng, groups=units)
    assigned = _codes("folds", folds, refit.rows, refit.labels)
    size = check.count("the number of folds", int(assigned.max()) + 1, 2)
    if units is not None and len(np.unique(units * size + assigned)) > units.max() + 1:
        raise ValueError("folds splits a group, whose rows must be left out together")
    pointwise, seen = _held_out_density(refit, assigned)
    return KFold(
        f"{size}-fold CV", pointwise, _lppd(model), groups=units, folds=assigned, observations=seen
    )


def assign_folds(rows: int, folds: int, rng: Seed, *, groups: ArrayLike | None = None) -> Indices:
    """A random fold for each row. Folds hold equal numbers of rows, or of whole groups.

    Parameters
    ----------
    rows, folds : int
        How many of each.
    rng : Generator or int
        The source of randomness.
    groups : array_like, shape (rows,), optional
        Rows with one label go to one fold.

    Returns
    -------
    ndarray of int, shape (rows,)
        Folds count from 0.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> np.bincount(ref.assign_folds(12, 3, rng=1)).tolist()
    [4, 4, 4]
    """
    rows = check.count("rows", rows)
    units = np.arange(rows) if groups is None else _codes("groups", groups, rows)
    available = int(units.max()) + 1
    if check.count("folds", folds, 2) > available:
        kind = "rows" if groups is None else "groups"
        raise ValueError(f"cannot make {folds} folds from {available} {kind}")
    return np.asarray(check.generator(rng).permutation(available)[units] % folds, dtype=np.intp)


def _lppd(model: Model) -> Floats | None:
    return in_sample(model)[2] if isinstance(model, Regression) else None


def _codes(name: str, values: ArrayLike, rows: int, labels: Labels = None) -> Indices:
    """A Series is taken by its labels."""
    codes = check.labels(name, values)[1]
    if len(codes) != rows:
        raise ValueError(f"{name} must have one label per row ({rows}), got {len(codes)}")
    try:
        order = pairing(labels, labelled_values(values)[1])
    except ValueError as error:
        raise ValueError(f"{name} is for other rows than the model's: {error}") from None
    return codes if order is None else codes[order]


def _held_out_density(refit: Refitter, folds: Indices) -> tuple[Floats, Observations]:
    pointwise, parts = np.empty(refit.rows), []
    for fold in range(folds.max() + 1):
        test = np.flatnonzero(folds == fold)
        predictive, seen = refit.forecast(np.flatnonzero(folds != fold), test)
        pointwise[test] = predictive.logpdf(np.asarray(seen.y))
        parts.append(seen)
    by_fold = np.argsort(folds, kind="stable")
    return pointwise, Observations.join(parts).take(np.argsort(by_fold))
