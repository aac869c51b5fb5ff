"""Results of any origin, as densities of the same observations in one order and on one scale."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reference import validation as check
from reference.comparison.elpd import Elpd
from reference.comparison.psis import psis_loo
from reference.inputs.containers import is_fit
from reference.inputs.dimensions import has_draws, is_named
from reference.inputs.labels import labelled_values
from reference.inputs.observations import Observations, common_footing
from reference.results import Result

# What ArviZ multiplies an elpd by, on each of its scales.
ARVIZ_SCALES = {"log": 1, "negative_log": -1, "deviance": -2}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ArvizElpd(Elpd):
    """A criterion that ArviZ computed, which reports `p` only in total."""

    total_p: float
    unreliable: bool

    @property
    def p(self) -> float:
        return self.total_p

    @property
    def notes(self) -> list[str]:
        return (
            ["ArviZ found this estimate unreliable; print its result."] if self.unreliable else []
        )


def paired_elpds(models: Mapping[Any, Any]) -> dict[Any, Elpd]:
    if not isinstance(models, Mapping) or not models:
        raise ValueError("models must be a non-empty dict from names to results")
    results = {name: as_elpd(name, model) for name, model in models.items()}
    sizes = {name: len(result.pointwise) for name, result in results.items()}
    if len(set(sizes.values())) > 1:
        raise ValueError(
            f"models must be scored on the same observations, but the counts are {sizes}"
        )
    footings = common_footing({name: result.observations for name, result in results.items()})
    for name, (order, log_jacobian) in footings.items():
        result = results[name]
        if log_jacobian is not None:
            result = result.on_scale(np.asarray(result.observations.original), log_jacobian)
            result = replace(result, method=f"{result.method} with Jacobian")
        results[name] = result if order is None else result._reordered(order)
    first, *others = map(_units, results.values())
    if not all(np.array_equal(first, other) for other in others):
        raise ValueError("models must be scored with the same groups, or the same origins")
    return results


def is_result(model: Any) -> bool:
    return isinstance(model, Result) or _is_from_arviz(model) or is_fit(model)


def as_elpd(name: Any, model: Any) -> Elpd:
    if hasattr(type(model), "as_elpd"):
        model = model.as_elpd()
    if isinstance(model, Elpd):
        return model
    if isinstance(model, Result):
        raise TypeError(
            f"{name!r} has not been scored; pass it through exact_loo, kfold or the like"
        )
    if _is_from_arviz(model):
        return _from_arviz(name, model)
    if is_fit(model):
        return psis_loo(model)
    if is_named(model) and has_draws(model):
        raise TypeError(f"{name!r} holds draws; pass it through psis_loo or waic")
    values, labels = labelled_values(model)
    pointwise = check.finite(str(name), values, ("observation",))
    return Elpd("Log density", pointwise, observations=Observations(labels))


def _is_from_arviz(model: Any) -> bool:
    return hasattr(model, "n_data_points") and hasattr(model, "scale")


def _from_arviz(name: Any, result: Any) -> Elpd:
    def first(*fields: str) -> Any:
        """ArviZ 1 has one name for a field, where ArviZ 0 had one per criterion."""
        return next((x for f in fields if (x := getattr(result, f, None)) is not None), None)

    if (pointwise := first("elpd_i", "loo_i", "waic_i")) is None:
        raise ValueError(f"{name!r} has only totals; compute it in ArviZ with pointwise=True")
    if first("subsample_size") is not None:
        raise ValueError(f"{name!r} scores only a subsample; use psis_loo on the whole fit")
    values, labels = labelled_values(pointwise)
    kind = first("kind") or ("loo" if hasattr(result, "loo_i") else "waic")
    return ArvizElpd(
        f"ArviZ {kind}",
        check.finite(str(name), values).ravel() / ARVIZ_SCALES[result.scale],
        observations=Observations(labels),
        total_p=float(check.numbers("p", first("p", "p_loo", "p_waic"))),
        unreliable=bool(first("warning")),
    )


def _units(result: Elpd) -> Any:
    """The first row of each row's group, which does not depend on what groups are called."""
    if result.groups is None:
        return np.arange(len(result.pointwise))
    _, first_rows, codes = np.unique(result.groups, return_index=True, return_inverse=True)
    return first_rows[codes]
