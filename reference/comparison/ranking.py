"""Models side by side, with standard errors from paired differences."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from reference import validation as check
from reference.comparison.elpd import Elpd, se_of_sum
from reference.results import Result, first_few, table

if TYPE_CHECKING:
    from pandas import DataFrame

SMALL_SAMPLE = 100
SMALL_GAP = 4


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """`models` runs from the best to the worst."""

    models: dict[str, Elpd]
    baseline: str

    @property
    def best(self) -> str:
        return next(iter(self.models))

    def difference(self, model: str, baseline: str | None = None) -> Elpd:
        """`model` minus the baseline, pointwise: its `.elpd` and `.se` are the paired ones."""
        baseline = self.baseline if baseline is None else baseline
        first, second = self.models[model], self.models[baseline]
        gaps = first.pointwise - second.pointwise
        return Elpd(f"{model} minus {baseline}", gaps, groups=first.groups)

    @property
    def notes(self) -> list[str]:
        notes = [f"{name}: {note}" for name, model in self.models.items() for note in model.notes]
        gaps = {name: self.difference(name, self.best) for name in list(self.models)[1:]}
        if close := [name for name, gap in gaps.items() if -gap.elpd < max(SMALL_GAP, 2 * gap.se)]:
            notes.append(
                f"Not clearly worse than {self.best} (within {SMALL_GAP}, or two standard "
                f"errors): {first_few(close)}."
            )
        best = self.models[self.best]
        units = len(best.pointwise) if best.groups is None else best.groups.max() + 1
        if units < SMALL_SAMPLE:
            notes.append(f"With only {units} independent units, the standard errors are rough.")
        return notes

    def summary(self) -> "DataFrame":
        models, gaps = self.models.values(), [self.difference(name) for name in self.models]
        columns = {
            "elpd": [model.elpd for model in models],
            "se": [model.se for model in models],
            "p": [model.p for model in models],
            "elpd_diff": [gap.elpd for gap in gaps],
            "se_diff": [gap.se for gap in gaps],
        }
        return table(columns, self.models)

    def _title(self) -> str:
        methods = ", ".join(dict.fromkeys(model.method for model in self.models.values()))
        return f"{methods}; differences are from {self.baseline}"


def compare(models: Mapping[str, Any], *, baseline: str | None = None) -> Comparison:
    """Rank models scored on the same observations, against the best unless told otherwise.

    Each value is the result of a criterion, of `holdout` or of `rolling_origin`, or an array of
    pointwise log densities.
    """
    results = named_elpds(models)
    if baseline is not None and baseline not in results:
        raise ValueError(f"baseline {baseline!r} is not one of the models {list(results)}")
    ranked = dict(sorted(results.items(), key=lambda item: -item[1].elpd))
    return Comparison(ranked, next(iter(ranked)) if baseline is None else baseline)


def paired_difference(first: Any, second: Any) -> tuple[float, float]:
    """The elpd of `first` minus that of `second`, and the standard error of that difference."""
    one, other = named_elpds({"first": first, "second": second}).values()
    gaps = one.pointwise - other.pointwise
    return float(gaps.sum()), se_of_sum(gaps, one.groups)


def named_elpds(models: Mapping[str, Any]) -> dict[str, Elpd]:
    if not isinstance(models, Mapping) or not models:
        raise ValueError("models must be a non-empty dict from names to results")
    results = {name: _as_elpd(name, model) for name, model in models.items()}
    sizes = {name: len(result.pointwise) for name, result in results.items()}
    if len(set(sizes.values())) > 1:
        raise ValueError(
            f"models must be scored on the same observations, but the counts are {sizes}"
        )
    groupings = [result.groups for result in results.values()]
    if not all(np.array_equal(np.asarray(g), np.asarray(groupings[0])) for g in groupings):
        raise ValueError("models must be scored with the same groups, or the same origins")
    return results


def _as_elpd(name: str, model: Any) -> Elpd:
    if hasattr(model, "as_elpd"):
        model = model.as_elpd()
    if isinstance(model, Elpd):
        return model
    if isinstance(model, Result):
        raise TypeError(
            f"{name!r} has not been scored; pass it through exact_loo, kfold or the like"
        )
    return Elpd("Log density", check.finite(str(name), model, ("observation",)))
