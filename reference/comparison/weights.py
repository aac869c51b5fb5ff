"""Weights for mixing models, from three different aims, and the mixed model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import linalg, special

from reference import validation as check
from reference.comparison.bayes_factors import log_marginal_likelihoods
from reference.comparison.elpd import Elpd
from reference.comparison.ranking import named_elpds
from reference.prediction.mixtures import Mixture, weighted
from reference.prediction.refitting import Fitted
from reference.results import Result, table, warn_unreliable
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class Weights(Result):
    """Works as an array, and as a mapping from the models' names (or positions) to weights."""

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
    """Posterior model probabilities, from fitted models or their log marginal likelihoods.

    `models` is a dict or a sequence. `prior` holds their prior probabilities; equal by default.
    """
    named = _named(models)
    logs = log_marginal_likelihoods(list(named.values()))
    if prior is not None:
        with np.errstate(divide="ignore"):
            logs = logs + np.log(weighted(named, prior)[1])
    return Weights("Posterior model probabilities", tuple(named), special.softmax(logs))


def pseudo_weights(models: Any) -> Weights:
    """Weights proportional to exp(elpd), from a dict or sequence of results or elpd totals.

    They are a heuristic: not model probabilities, and blind to the standard errors.
    """
    named = _named(models)
    if all(isinstance(model, int | float | np.number) for model in named.values()):
        totals = check.finite("models", list(named.values()))
    else:
        totals = np.array([result.elpd for result in named_elpds(named).values()])
    return Weights("Pseudo-weights", tuple(named), special.softmax(totals))


def stacking_weights(models: Any) -> Weights:
    """The weights whose mixture has the highest held-out log density.

    `models` is a dict or list of results, a dict of pointwise log densities, or an
    (observation, model) matrix of them.
    """
    if not hasattr(models, "keys") and not any(isinstance(row, Result) for row in models[:1]):
        matrix = check.finite("models", models, ("observation", "model"))
        if matrix.shape[1] > matrix.shape[0]:
            raise ValueError(f"models must be (observation, model), but has shape {matrix.shape}")
        models = matrix.T
    results: dict[Any, Elpd] = named_elpds(_named(models))
    logs = np.column_stack([result.pointwise for result in results.values()])
    weights = _maximise_mixture(np.exp(logs - logs.max(axis=1, keepdims=True)))
    return Weights("Stacking weights", tuple(results), weights)


class MixedModel:
    """Fitted models that predict together. It can stand wherever one fitted model is scored."""

    def __init__(self, models: Sequence[Fitted] | Mapping[str, Fitted], weights: Any) -> None:
        self.models, self.weights = weighted(models, weights)

    def predictive(self, new: Any = None) -> Mixture:
        return Mixture([model.predictive(new) for model in self.models], self.weights)

    def response(self, new: Any = None) -> Floats:
        first, *others = (model.response(new) for model in self.models)
        if not all(np.array_equal(first, other) for other in others):
            raise ValueError("mixed models must share one response")
        return np.asarray(first)

    def __repr__(self) -> str:
        return f"Mixture of {len(self.models)} models, with weights {self.weights.round(3)}"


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
        aim = root @ weights + linalg.solve_triangular(root, slope, trans="T")
        target = optimize.nnls(root, aim, maxiter=100 * size)[0]
        # The quadratic model holds only while no observation's density falls by much.
        fall = 1 - (shares @ target).min()
        weights = target if fall <= 0.5 else weights + (target - weights) * 0.5 / fall
    if slope.max() > 1e-6:
        warn_unreliable([f"Stacking stopped up to {n * slope.max():.2g} short of the best elpd."])
    return np.asarray(weights / weights.sum())
