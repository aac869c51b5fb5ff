"""Formulas and tables to matrices, through formulaic, refusing what it would let slip."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from reference.regression.response import log_jacobian
from reference.results import first_few
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame

Table: TypeAlias = "DataFrame | Mapping[str, Any]"


@dataclass(frozen=True)
class Formula:
    """A formula with what it learnt from the fitted rows: levels, centres, spline knots."""

    text: str
    predictors: Any
    response: Any

    @classmethod
    def learn(cls, text: str, data: Table) -> tuple["Formula", Floats, Floats]:
        """The formula, and the design matrix and response of `data`."""
        import formulaic

        frame = as_frame(data)
        # What "." stands for in "y ~ .".
        context = {"__formulaic_variables_available__": list(map(str, frame.columns))}
        try:
            parsed: Any = formulaic.Formula.from_spec(_carets_as_powers(text), context=context)
        except (formulaic.errors.FormulaicError, SyntaxError) as error:
            raise ValueError(f"cannot read the formula {text!r}: {_first_line(error)}") from None
        if not hasattr(parsed, "lhs") or isinstance(parsed.rhs, tuple):
            raise ValueError(f"the formula must look like 'y ~ x1 + x2', got {text!r}")
        _refuse_numbers_as_text(parsed, frame)
        y, response = _evaluate(parsed.lhs, frame)
        if y.shape[1] != 1 or _kinds(response) - {"numerical"}:
            raise ValueError(f"the response {str(parsed.lhs)!r} must be one numeric column")
        X, predictors = _evaluate(parsed.rhs, frame)
        _refuse_dependence_on_other_rows(predictors, frame, X)
        return cls(text, predictors, response), X, y[:, 0]

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(self.predictors.column_names)

    def matrix(self, data: Table) -> Floats:
        return _evaluate(self.predictors, as_frame(data))[0]

    def outcome(self, data: Table) -> Floats:
        return _evaluate(self.response, as_frame(data))[0][:, 0]

    @property
    def left_side(self) -> str:
        return str(self.response.formula)

    def sources(self, data: Table) -> "DataFrame | None":
        """The columns that a transformed response is made from, in the order that it names them."""
        frame = as_frame(data)
        if self.left_side in frame.columns or self.left_side.strip("`") in frame.columns:
            return None
        factors = [factor for term in self.response.formula for factor in term.factors]
        names = [name for factor in factors for name in _columns_in(factor, frame)]
        return _plain_columns(self.response, frame)[list(dict.fromkeys(names))].copy()

    def change_of_scale(self, sources: "DataFrame | None") -> tuple[Floats | None, ...]:
        """The first of these columns, the response's log Jacobian in it, and any second one."""
        if sources is None or sources.columns.empty or sources.dtypes.iloc[0].kind != "f":
            return None, None, None
        column = sources.columns[0]
        numeric = sources.select_dtypes("number")
        second = numeric.iloc[:, 1].to_numpy(float) if numeric.shape[1] > 1 else None
        return sources[column].to_numpy(), log_jacobian(self.response, sources, column), second


def as_frame(data: Any) -> "DataFrame":
    """A DataFrame from itself, a dict of columns, or one row as a dict or Series."""
    import pandas as pd

    if isinstance(data, Mapping | pd.Series):
        columns = dict(data.items())
        one_row = all(np.ndim(value) == 0 for value in columns.values())
        data = pd.DataFrame([columns]) if one_row else pd.DataFrame(columns)
    if not isinstance(data, pd.DataFrame):
        raise TypeError(f"data must be a DataFrame or a dict of columns, got {type(data).__name__}")
    if len(data) == 0:
        raise ValueError("data has no rows")
    return data.infer_objects()


def require_columns(frame: "DataFrame", names: Iterable[str]) -> None:
    """Each column is there, once, with a value in every row."""
    names = sorted(names)
    if absent := [name for name in names if name not in frame.columns]:
        raise ValueError(
            f"data has no column {first_few(map(repr, absent))}; "
            f"its columns are {first_few(map(repr, frame.columns), 20)}"
        )
    for name in names:
        if frame[name].ndim > 1:
            raise ValueError(f"data has more than one column named {name!r}")
        if (missing := frame[name].isna().to_numpy()).any():
            raise ValueError(
                f"column {name!r} has {missing.sum()} missing value(s), in row(s) "
                f"{first_few(frame.index[missing])}; fill or drop those rows first"
            )


def _carets_as_powers(text: str) -> str:
    """In R, I(x^2) is a square; Python would compute a bitwise xor. Quoted names are kept."""
    return re.sub(r"""(`[^`]*`|"[^"]*"|'[^']*')|\^""", lambda match: match[1] or "**", text)


def _evaluate(spec: Any, frame: "DataFrame") -> tuple[Floats, Any]:
    from formulaic import ModelSpec
    from formulaic.errors import DataMismatchWarning, FormulaicError

    spec = ModelSpec.from_spec(spec, na_action="ignore", output="numpy")
    plain = _plain_columns(spec, frame)
    _refuse_text_for_numbers(spec, frame)
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            # formulaic would only warn, and treat an unseen level as the baseline.
            warnings.simplefilter("error", DataMismatchWarning)
            matrix = spec.get_model_matrix(plain, context={})
        values = np.asarray(matrix, dtype=np.float64)
    except DataMismatchWarning as warning:
        cause = _unseen_levels(spec, frame) or str(warning).partition(". They")[0]
        raise ValueError(cause) from None
    except (FormulaicError, TypeError, ValueError) as error:
        cause = _unseen_levels(spec, frame) or _first_line(error)
        raise ValueError(f"cannot evaluate {str(spec.formula)!r}: {cause}") from None
    if not (good := np.isfinite(values)).all():
        column = int(good.all(axis=0).argmin())
        raise ValueError(
            f"{matrix.model_spec.column_names[column]!r} is NaN or infinite in row(s) "
            f"{first_few(frame.index[~good[:, column]])}"
        )
    return values, matrix.model_spec


def _plain_columns(spec: Any, frame: "DataFrame") -> "DataFrame":
    """Check the columns in use; make numbers doubles, since integer powers overflow silently."""
    import pandas as pd

    uses = [(f.expr, _columns_in(f, frame)) for term in spec.formula for f in term.factors]
    used = {name for _, names in uses for name in names}
    require_columns(frame, used.union(map(str, spec.required_variables)))
    computed = {name for expr, names in uses if not expr.startswith("C(") for name in names}
    # Leaving out the rest also keeps a column named C or I from hiding that function.
    plain = frame[sorted(used)].reset_index(drop=True)
    for name in used:
        if isinstance(plain[name].dtype, pd.CategoricalDtype):
            plain[name] = plain[name].cat.remove_unused_categories()
        elif name in computed and plain[name].dtype.kind in "iuf":
            plain[name] = plain[name].astype(np.float64)
    return plain


def _columns_in(factor: Any, frame: "DataFrame") -> list[str]:
    """Before a first fit, formulaic cannot list the columns inside center(x) and the like."""
    if factor.eval_method.value == "lookup":
        return [factor.expr]
    quoted, text = r"""`([^`]*)`|Q\(['"](.*?)['"]\)""", r""""[^"]*"|'[^']*'"""
    variable = r"(?<![\w.])(\w+)\b(?!\(|=[^=])"
    found = re.findall(f"{quoted}|{text}|{variable}", factor.expr)
    return [name for name in dict.fromkeys(map("".join, found)) if name in frame.columns]


def _kinds(spec: Any) -> set[str]:
    return {kind.value for kind, _ in spec.encoder_state.values()}


def _unseen_levels(spec: Any, frame: "DataFrame") -> str | None:
    for factor in (factor for term in spec.formula for factor in term.factors):
        known = spec.encoder_state.get(factor.expr, (None, {}))[1].get("categories")
        columns = _columns_in(factor, frame)
        if known is None or len(columns) != 1:
            continue
        if unseen := [level for level in frame[columns[0]].unique().tolist() if level not in known]:
            return (
                f"column {columns[0]!r} has level(s) {first_few(map(repr, unseen))} that the "
                f"fitted data did not have; the known levels are {first_few(known)}"
            )
    return None


def _refuse_text_for_numbers(spec: Any, frame: "DataFrame") -> None:
    """A column that was numeric when fitted must still be."""
    for name, (kind, _) in spec.encoder_state.items():
        if kind.value == "numerical" and name in frame and frame[name].dtype.kind not in "biuf":
            raise ValueError(f"column {name!r} must be numeric, got {frame[name].dtype}")


def _refuse_numbers_as_text(parsed: Any, frame: "DataFrame") -> None:
    """One 'n/a' or decimal comma makes a column text, and each value would get a coefficient."""
    import pandas as pd

    bare = {f.expr for side in (parsed.lhs, parsed.rhs) for term in side for f in term.factors}
    for name in sorted(bare.intersection(frame.columns)):
        require_columns(frame, [name])
        column = frame[name]
        if column.dtype.kind in "mM":
            raise ValueError(f"column {name!r} holds dates or times; convert it to a number first")
        if column.dtype.kind in "biuf" or isinstance(column.dtype, pd.CategoricalDtype):
            continue
        values = pd.Series(column.unique()).astype(str)
        if values.str.fullmatch(r"\s*[-+]?[\d.,]*\d([eE][-+]?\d+)?\s*").mean() > 0.5:
            odd = values[pd.to_numeric(values, errors="coerce").isna()]
            example = (odd if len(odd) else values).iloc[0]
            raise ValueError(
                f"column {name!r} holds numbers stored as text (such as {example!r}); "
                f"convert it, or write C({name}) if its values are categories"
            )


def _refuse_dependence_on_other_rows(spec: Any, frame: "DataFrame", X: Floats) -> None:
    """I(x - x.mean()) would be recomputed from new rows, and predict wrongly without a sign."""
    if not any(f.eval_method.value == "python" for term in spec.formula for f in term.factors):
        return
    try:
        alone = _evaluate(spec, frame.iloc[-1:])[0][0]
    except ValueError:
        alone = np.full(X.shape[1], np.nan)
    if not np.allclose(alone, X[-1], rtol=1e-9, atol=1e-12):
        raise ValueError(
            f"a term of {str(spec.formula)!r} depends on other rows, so it would change on new "
            "data; use center() or scale(), or add it to the table as a column"
        )


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]
