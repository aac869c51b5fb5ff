"""The rows that a model was fitted to, and how new rows become the same columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.inputs.dimensions import is_table
from reference.inputs.labels import Labels, in_row_order, labelled_values, row_order
from reference.inputs.observations import Observations
from reference.regression.formulas import Formula, Table, as_frame, require_columns
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame

Rows: TypeAlias = "Table | ArrayLike | None"


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """The rows that a model was fitted to. Make one with `from_formula` or `from_arrays`.

    Attributes
    ----------
    X : ndarray, shape (observation, term)
        It holds any intercept column itself.
    y : ndarray, shape (observation,)
        The response, after any transformation.
    terms : tuple of str
        The columns' names.

    References
    ----------
    .. [1] Wilkinson and Rogers (1973). Symbolic description of factorial models for analysis of
       variance. Applied Statistics 22(3).

    Examples
    --------
    >>> import reference as ref
    >>> design = ref.Design.from_formula("y ~ x + I(x^2)", {"x": [1, 2], "y": [3, 5]})
    >>> design.matrix({"x": 3}).tolist()
    [[1.0, 3.0, 9.0]]
    """

    X: Floats
    y: Floats
    terms: tuple[str, ...]
    formula: Formula | None = None
    # Set when X was a DataFrame, so that later ones are matched by name and not by position.
    columns: tuple[Any, ...] | None = None
    labels: Labels = None
    # The columns that a transformed response was made from.
    sources: "DataFrame | None" = None

    @classmethod
    def from_formula(cls, formula: str, data: Table) -> "Design":
        if not isinstance(formula, str):
            raise TypeError("formula must be a string; for arrays use the _arrays function")
        learnt, X, y = Formula.learn(formula, frame := as_frame(data))
        if X.shape[1] == 0:
            raise ValueError(f"the formula {formula!r} has no terms")
        return cls(X, y, learnt.terms, learnt, labels=frame.index, sources=learnt.sources(frame))

    @classmethod
    def from_arrays(
        cls, X: ArrayLike, y: ArrayLike, terms: tuple[str, ...] | None = None
    ) -> "Design":
        columns = tuple(X.columns) if hasattr(X, "columns") else None
        labels = labelled_values(y)[1]
        rows = getattr(X, "index", None) if is_table(X) else None
        # A table made from an array is numbered afresh, so either pairing could be the one meant.
        if row_order("y", labels, rows) is not None:
            raise ValueError(
                "X and y have their rows in different orders, by their labels; pass "
                "y.loc[X.index], or y.values to go by position"
            )
        X, y = regression_arrays(X, y)
        names = terms or columns or [f"x{j}" for j in range(X.shape[1])]
        if len(names) != X.shape[1]:
            raise ValueError(f"X has {X.shape[1]} columns, but there are {len(names)} terms")
        # Copies, so that a later change to the caller's arrays cannot change the fit.
        return cls(X.copy(), y.copy(), tuple(map(str, names)), columns=columns, labels=labels)

    def matrix(self, new: Rows = None) -> Floats:
        """The design matrix of `new`: a table, a matrix, one row, or the fitted rows if None."""
        if new is None:
            return self.X
        rows: Any = new
        if hasattr(rows, "keys"):
            if self.formula is not None:
                return self.formula.matrix(rows)
            if self.columns is not None or isinstance(rows, dict):
                frame, names = as_frame(rows), list(self.columns or self.terms)
                require_columns(frame, names)
                rows = frame[names]
        return design_rows(rows, len(self.terms))

    def labels_of(self, new: Rows = None) -> Labels:
        """The labels of the rows of `matrix(new)`, if they came with any."""
        if new is None:
            return self.labels
        rows: Any = new
        if isinstance(rows, dict) and any(map(is_table, rows.values())):
            rows = as_frame(rows)
        return rows.index if is_table(rows) and rows.ndim == 2 else None

    def response(self, new: Rows = None, y: ArrayLike | None = None) -> Floats:
        """`y` if given, or else the response held in the table `new`, or the fitted one."""
        if y is not None:
            return np.atleast_1d(check.finite("y", y))
        if new is None:
            return self.y
        if self.formula is None:
            raise ValueError("this model was fitted to arrays, so new rows need their y")
        return self.formula.outcome(as_frame(new))

    def observations(self, new: Rows = None, y: ArrayLike | None = None) -> Observations:
        """The record of what `response` gives for the same arguments."""
        if y is not None or (new is not None and self.formula is None):
            y = in_row_order("y", y, self.labels_of(new))
            return Observations(labelled_values(y)[1], self.response(new, y).copy())
        if new is None or self.formula is None:
            return self._fitted_observations
        scale = self.formula.change_of_scale(self.formula.sources(frame := as_frame(new)))
        return Observations(frame.index, self.formula.outcome(frame), *scale)

    @cached_property
    def _fitted_observations(self) -> Observations:
        scale = self.formula.change_of_scale(self.sources) if self.formula else ()
        return Observations(self.labels, self.y, *scale)

    def __repr__(self) -> str:
        name = self.formula.text if self.formula else f"{len(self.terms)} terms"
        return f"{name}, {len(self.y)} observations"


def regression_arrays(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    X = check.finite("X", X, ("observation", "term"))
    y = check.finite("y", y, ("observation",))
    check.same_length(X=X, y=y)
    return X, y


def design_rows(X: ArrayLike, terms: int) -> Floats:
    """X as (observation, term). A vector is one row, unless there is only one term."""
    X = check.finite("X", X)
    if X.ndim < 2:
        X = X.reshape(-1, 1) if terms == 1 else X.reshape(1, -1)
    if X.ndim != 2 or X.shape[1] != terms:
        raise ValueError(f"X must have one column per term ({terms}), got shape {X.shape}")
    return X
