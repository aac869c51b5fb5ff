"""Fitting a model to some rows and predicting others: the step that all validation repeats."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

from reference import validation as check
from reference.inputs.labels import Labels
from reference.inputs.observations import Observations
from reference.prediction.distributions import Predictive
from reference.regression.conjugate import Regression, fit, fit_arrays
from reference.regression.design import Design
from reference.regression.formulas import Table, as_frame
from reference.regression.priors import Prior
from reference.validation import Floats, Indices

if TYPE_CHECKING:
    from pandas import DataFrame


class Fitted(Protocol):
    def predictive(self, new: Any, /) -> Predictive: ...

    def response(self, new: Any, /) -> Floats: ...


# A formula, a function that fits a training table, or a regression to refit on its own rows.
Model: TypeAlias = "str | Callable[[DataFrame], Fitted] | Regression"


class Refitter(NamedTuple):
    """`forecast(train, test)` takes row positions, and gives the forecast and the outcomes."""

    rows: int
    forecast: Callable[[Indices, Indices], tuple[Predictive, Observations]]
    labels: Labels


def refitter(model: Model, data: "Table | None", prior: Prior) -> Refitter:
    if prior is not None and not isinstance(model, str):
        raise ValueError("prior goes with a formula; a fitted model or a function has its own")
    if isinstance(model, Regression):
        if data is not None:
            raise ValueError("a fitted model is refitted on its own rows; leave data out")
        return _on_own_rows(model)
    if not (isinstance(model, str) or callable(model)):
        raise TypeError(
            "model must be a formula, a Regression, or a function that fits a training table; "
            f"got {type(model).__name__}"
        )
    frame = as_frame(data)

    def forecast(train: Indices, test: Indices) -> tuple[Predictive, Observations]:
        past, future = frame.iloc[train], frame.iloc[test]
        fitted = fit(model, past, prior) if isinstance(model, str) else model(past)
        return fitted.predictive(future), _observations(fitted, future)

    return Refitter(len(frame), forecast, frame.index)


def _observations(fitted: Any, rows: "DataFrame") -> Observations:
    """A mixture's are those of any of its models. A user's own model tells only the values."""
    y = check.finite("the response", fitted.response(rows))
    while models := getattr(fitted, "models", None):
        fitted = next(iter(models))
    design = getattr(fitted, "design", None)
    if isinstance(design, Design) and design.sources is not None:
        return design.observations(rows)
    return Observations(rows.index, y)


def _on_own_rows(model: Regression) -> Refitter:
    # The default prior has seen every row, so it is made afresh from the training rows.
    prior = None if model.prior_from_data else model.prior

    def forecast(train: Indices, test: Indices) -> tuple[Predictive, Observations]:
        fitted = fit_arrays(model.X[train], model.y[train], prior)
        return fitted.predictive(model.X[test]), model.design.observations().take(test)

    return Refitter(len(model.y), forecast, model.design.labels)
