"""Models side by side, with standard errors from paired differences."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from reference.comparison.elpd import Elpd, se_of_sum
from reference.comparison.pairing import paired_elpds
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
        return Elpd(
            f"{model} minus {baseline}", gaps, groups=first.groups, observations=first.observations
        )

    @property
    def notes(self) -> list[str]:
        notes = [f"{name}: {note}" for name, model in self.models.items() for note in model.notes]
        gaps = {name: self.difference(name, self.best) for name in list(self.models)[1:]}
        if close := [name for name, gap in gaps.items() if -gap.elpd < max(SMALL_GAP, 2 * gap.se)]:
            notes.append(
                f"Not clearly worse than {self.best} (within {SMALL_GAP}, or two standard "
                f"errors): {first_few(close)}."
            )
        blind = [name for name, model in self.models.items() if model.observations.y is None]
        if blind and len(self.models) > 1:
            notes.append(
                f"No outcomes came with {first_few(blind)}, so it is taken on trust that the "
                "models score the same ones, on the same scale."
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
    """Rank models, with standard errors from paired differences.

    Observations are paired by their labels and outcomes, and a formula's transformed response is
    brought to the scale of its column if the models' responses differ.

    Parameters
    ----------
    models : dict
        From each name to a result of a criterion, of `holdout` or of `rolling_origin`, one of
        ArviZ's, a whole fit (scored by `psis_loo`), or pointwise log densities.
    baseline : str, optional
        The model that differences are from; by default the best.

    Returns
    -------
    Comparison
        A table, with `best` and `difference(name)`.

    Raises
    ------
    ValueError
        If the models scored other observations, or have no known common scale.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> loos = {f: ref.exact_loo(ref.fit(f, data)) for f in ["y ~ x", "log(y) ~ x"]}
    >>> ref.compare(loos).best
    'y ~ x'
    """
    results = paired_elpds(models)
    if baseline is not None and baseline not in results:
        raise ValueError(f"baseline {baseline!r} is not one of the models {list(results)}")
    ranked = dict(sorted(results.items(), key=lambda item: -item[1].elpd))
    return Comparison(ranked, next(iter(ranked)) if baseline is None else baseline)


def paired_difference(first: Any, second: Any) -> tuple[float, float]:
    """The elpd of one model minus that of another, paired as in `compare`.

    Parameters
    ----------
    first, second : result or array_like of shape (observation,)
        Each is a result of a criterion, of `holdout` or of `rolling_origin`, one of ArviZ's, a
        whole fit (scored by `psis_loo`), or pointwise log densities.

    Returns
    -------
    difference, se : float
        `first` minus `second`, and sqrt(n) times the sd of the pointwise differences.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import reference as ref
    >>> ref.paired_difference([-1, -2], [-2, -5])
    (4.0, 2.0)
    """
    one, other = paired_elpds({"first": first, "second": second}).values()
    gaps = one.pointwise - other.pointwise
    return float(gaps.sum()), se_of_sum(gaps, one.groups)
