"""Weights for mixing models, from three different aims, and the mixed model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from scipy import special

from reference import validation as check
from reference.comparison.bayes_factors import log_marginal_likelihoods
from reference.comparison.elpd import Elpd
from reference.comparison.pairing import is_result, paired_elpds
from reference.inputs.dimensions import is_named
from reference.prediction.mixing import weighted
from reference.prediction.mixtures import Mixture
from reference.prediction.refitting import Fitted
from reference.results import Result, table, warn_unreliable
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class Weights(Result):
    """Works as an array, and as a mapping from the models' names (or positions) to weights.

    Parameters
    ----------
    method : str
        How they were found.
    names : tuple
        One per model.
    values : ndarray, shape (model,)
        They sum to one.

    References
    ----------
    .. [1] Yao, Vehtari, Simpson and Gelman (2018). Using stacking to average Bayesian predictive
       distributions. Bayesian Analysis 13(3).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> ref.Weights("By hand", ("a", "b"), np.array([0.25, 0.75]))["b"]
    0.75
    """

    method: str
    names: tuple[Any, ...]
    values: Floats

    def keys(self) -> tuple[Any, ...]:
        return self.names

    def __getitem__(self, name: Any) -> float:
        return float(dict(zip(self.names, self.values, strict=True))[name])

    def __iter__(self) -> Iterator[float]:
        return iter(self.values)

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def summary(self) -> "DataFrame":
        return table({"weight": self.values}, self.names)

    def _title(self) -> str:
        return self.method


def bma_weights(models: Any, prior: Any = None) -> Weights:
    """Posterior model probabilities.

    Parameters
    ----------
    models : dict or sequence
        Fitted regressions of the same outcomes, or log marginal likelihoods.
    prior : dict or array_like of shape (model,), optional
        Their prior probabilities; equal by default.

    Returns
    -------
    Weights
        One per model.

    References
    ----------
    .. [1] Kass and Raftery (1995). Bayes factors. Journal of the American Statistical Association
       90(430).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> print(ref.bma_weights({"a": np.log(3), "b": 0}).values.round(2))
    [0.75 0.25]
    """
    named = _named(models)
    logs = log_marginal_likelihoods(list(named.values()))
    if prior is not None:
        with np.errstate(divide="ignore"):
            logs = logs + np.log(weighted(named, prior)[1])
    return Weights("Posterior model probabilities", tuple(named), special.softmax(logs))


def pseudo_weights(models: Any) -> Weights:
    """Weights proportional to exp(elpd): a heuristic, blind to the standard errors.

    Parameters
    ----------
    models : dict or sequence
        elpd totals, or anything that `compare` takes.

    Returns
    -------
    Weights
        One per model. They are not model probabilities.

    References
    ----------
    .. [1] Yao, Vehtari, Simpson and Gelman (2018). Using stacking to average Bayesian predictive
       distributions. Bayesian Analysis 13(3).

    Examples
    --------
    >>> import reference as ref
    >>> print(ref.pseudo_weights([-100, -101]).values.round(2))
    [0.73 0.27]
    """
    named = _named(models)
    if all(isinstance(model, int | float | np.number) for model in named.values()):
        totals = check.finite("models", list(named.values()))
    else:
        totals = np.array([result.elpd for result in paired_elpds(named).values()])
    return Weights("Pseudo-weights", tuple(named), special.softmax(totals))


def stacking_weights(models: Any) -> Weights:
    """The weights whose mixture has the highest held-out log density.

    Parameters
    ----------
    models : dict, list or array_like of shape (observation, model)
        Anything that `compare` takes, or a matrix of pointwise log densities.

    Returns
    -------
    Weights
        One per model; exactly zero for one that adds nothing.

    References
    ----------
    .. [1] Yao, Vehtari, Simpson and Gelman (2018). Using stacking to average Bayesian predictive
       distributions. Bayesian Analysis 13(3).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> densities = [[0.9, 0.1], [0.9, 0.1], [0.1, 0.9]]
    >>> print(ref.stacking_weights(np.log(densities)).values.round(2))
    [0.71 0.29]
    """
    if is_named(models):
        if "model" not in models.dims:
            raise ValueError(f"models has the dimensions {models.dims}; name one of them 'model'")
        models = {name: models.sel(model=name) for name in models.get_index("model")}
    if not hasattr(models, "keys") and not any(map(is_result, models[:1])):
        matrix = check.finite("models", models, ("observation", "model"))
        if matrix.shape[1] > matrix.shape[0]:
            raise ValueError(f"models must be (observation, model), but has shape {matrix.shape}")
        models = matrix.T
    results: dict[Any, Elpd] = paired_elpds(_named(models))
    logs = np.column_stack([result.pointwise for result in results.values()])
    weights = _maximise_mixture(np.exp(logs - logs.max(axis=1, keepdims=True)))
    return Weights("Stacking weights", tuple(results), weights)


class MixedModel:
    """Fitted models that predict together. It can stand wherever one fitted model is scored.

    Parameters
    ----------
    models : dict or sequence
        Fitted models of one response.
    weights : Weights, dict or array_like of shape (model,)
        Matched by name if both arguments have names.

    References
    ----------
    .. [1] Yao, Vehtari, Simpson and Gelman (2018). Using stacking to average Bayesian predictive
       distributions. Bayesian Analysis 13(3).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> mixed = ref.MixedModel([ref.fit("y ~ 1", data), ref.fit("y ~ x", data)], [0.5, 0.5])
    >>> print(mixed.predictive({"x": 7}).mean.round(1))
    [6.3]
    """

    def __init__(self, models: Sequence[Fitted] | Mapping[str, Fitted], weights: Any) -> None:
        self.models, self.weights = weighted(models, weights)
        _require_one_response(self.models)

    def predictive(self, new: Any = None) -> Mixture:
        return Mixture([model.predictive(new) for model in self.models], self.weights)

    def response(self, new: Any = None) -> Floats:
        first, *others = (model.response(new) for model in self.models)
        if not all(np.array_equal(first, other) for other in others):
            raise ValueError("mixed models must share one response")
        return np.asarray(first)

    def __repr__(self) -> str:
        return f"Mixture of {len(self.models)} models, with weights {self.weights.round(3)}"


def _require_one_response(models: Sequence[Any]) -> None:
    """Predictions of y and of log(y) cannot be averaged. Two spellings of one response can."""
    designs = [m.design for m in models if getattr(getattr(m, "design", None), "formula", None)]
    for design in designs[1:]:
        sides = designs[0].formula.left_side, design.formula.left_side
        if sides[0] != sides[1] and not np.array_equal(np.sort(designs[0].y), np.sort(design.y)):
            raise ValueError(
                f"mixed models must share one response, but they predict {sides[0]} and {sides[1]}"
            )


def _named(models: Any) -> dict[Any, Any]:
    named = dict(models) if hasattr(models, "keys") else dict(enumerate(models))
    check.count("the number of models", len(named))
    return named


def _maximise_mixture(density: Floats) -> Floats:
    """Newton's method on mean(log(density w)) - sum(w) over w >= 0, whose maximum sums to one.

    Each step is a non-negative least-squares problem, so unused models get exactly zero.
    """
    from scipy import optimize

    n, size = density.shape
    weights = np.full(size, 1 / size)
    for _ in range(200):
        shares = density / (density @ weights)[:, None]
        slope = shares.mean(axis=0) - 1
        if np.abs(slope[weights > 0]).max() < 1e-12 and slope.max() < 1e-12:
            break
        # The ridge keeps the step defined when two models predict alike.
        curvature = shares.T @ shares / n
        root = np.linalg.cholesky(curvature + 1e-12 * np.trace(curvature) * np.eye(size)).T
        aim = root @ weights + scipy.linalg.solve_triangular(root, slope, trans="T")
        target = optimize.nnls(root, aim, maxiter=100 * size)[0]
        # The quadratic model holds only while no observation's density falls by much.
        fall = 1 - (shares @ target).min()
        weights = target if fall <= 0.5 else weights + (target - weights) * 0.5 / fall
    if slope.max() > 1e-6:
        warn_unreliable([f"Stacking stopped up to {n * slope.max():.2g} short of the best elpd."])
    return np.asarray(weights / weights.sum())
