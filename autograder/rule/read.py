"""Structure first: reads what came back as the thing that the task asked for, or says why not.

Whatever means the same is accepted: a list, Series or array; a NumPy or Python scalar; a
DataFrame or a dict of columns, in any order.
"""

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from autograder.base.wire import Opaque
from autograder.rule.stage import Finding, Malformed, current_stage
from autograder.rule.types import Array

RESULT = "The result"
LOST_AXIS_SHARE = 0.25  # of the check


def kind_of(value: Any) -> str:
    if value is None:
        return "None (is a `return` missing?)"
    if isinstance(value, Opaque):
        return f"a {value.type_name}"
    if isinstance(value, bool):
        return "True or False"
    if isinstance(value, int | float):
        return "a single number"
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        name = "an array" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
        return f"{name} of shape {value.shape}"
    return "text" if isinstance(value, str) else f"a {type(value).__name__} of length {len(value)}"


def array(
    value: Any, shape: int | Sequence[int], what: str = RESULT, *, infinite: bool = False
) -> Array:
    """Numbers of this shape, finite unless allowed.

    A number or a vector may come with spare axes of length one. A shape with several axes must
    keep such an axis in its place, as a side condition.
    """
    shape = (shape,) if isinstance(shape, int) else tuple(shape)
    found = _numbers(value, shape, what, infinite)
    _keeps_axes(value, shape, what)
    return found


def _numbers(value: Any, shape: tuple[int, ...], what: str, infinite: bool = False) -> Array:
    wanted = f"an array of shape {shape}" if shape else "a single number"
    try:
        found = np.asarray(value)
        if found.dtype == object and all(isinstance(x, int | float) for x in found.flat):
            found = found.astype(float)
    except (ValueError, TypeError):
        found = np.asarray(None)
    if found.dtype.kind not in "biuf" or found.squeeze().shape != tuple(n for n in shape if n != 1):
        raise Malformed(f"{what} should be {wanted}, but it is {kind_of(value)}.")
    if np.isnan(found).any() if infinite else not np.isfinite(found).all():
        culprit = "NaN" if np.isnan(found).any() else "an infinite value"
        raise Malformed(f"{what} should be finite, but {culprit} came back.")
    return found.astype(float).reshape(shape)


def _keeps_axes(value: Any, shape: tuple[int, ...], what: str) -> None:
    if len(shape) < 2 or np.shape(value) == shape or np.ndim(value) > len(shape):
        return
    stage = current_stage.get(None)
    if stage is None:
        return
    arguments = stage.call.arguments if stage.call else ()
    if np.size(value) == 1 and any(isinstance(item, np.random.Generator) for item in arguments):
        return  # SciPy's `rvs` turns a random table of one entry into a number
    wanted = f"an array of shape {shape}"
    label = f"{what} should be {wanted}, but it is {kind_of(np.asarray(value))}."
    no, yes, cost = np.zeros(()), np.ones(()), min(stage.cost, LOST_AXIS_SHARE)
    stage.add(Finding(label, no, yes, None, lambda _: (1, 1), stage, stage.call, True, cost))


def number(value: Any, what: str = RESULT) -> float:
    return float(array(value, (), what))


def arrays(values: Sequence[Any], shape: int | Sequence[int] = (), what: str = RESULT) -> Array:
    """The values of a batch of calls, stacked along a new first axis."""
    shape = (shape,) if isinstance(shape, int) else tuple(shape)
    with suppress(Malformed):  # all at once is quicker, but one by one can say what is wrong
        found = _numbers(values, (len(values), *shape), what)
        for value in values[:1]:  # they could be stacked, so they share a shape
            _keeps_axes(value, shape, what)
        return found
    return np.stack([array(value, shape, what) for value in values])


def parts(value: Any, count: int, what: str = RESULT) -> list[Any]:
    """The items of a tuple, or of any other sequence of that length."""
    if isinstance(value, pd.DataFrame | np.ndarray) and count != 1 and value.shape == (1, count):
        value = np.asarray(value)[0]
    if isinstance(value, pd.DataFrame):
        value = value.to_numpy()
    if not isinstance(value, tuple | list | np.ndarray | pd.Series) or len(value) != count:
        raise Malformed(f"{what} should hold {count} items, but it is {kind_of(value)}.")
    return list(value)


def fields(value: Any, names: Sequence[str], what: str = RESULT) -> list[Any]:
    """The named entries of a dict, Series, dataclass or DataFrame, in the order of `names`."""
    listed = ", ".join(map(repr, names))
    if not isinstance(value, Mapping | pd.Series | pd.DataFrame):
        raise Malformed(f"{what} should have the entries {listed}, but it is {kind_of(value)}.")
    for name in names:
        if name not in value:
            raise Malformed(f"{what} should have the entries {listed}, but it has no {name!r}.")
    return [value[name] for name in names]


def entries(value: Any, keys: Sequence[Any], what: str = RESULT) -> list[Any]:
    """As `fields`, for a dict that must have no other key."""
    if not isinstance(value, Mapping | pd.Series | pd.DataFrame):
        raise Malformed(f"{what} should be a dict, but it is {kind_of(value)}.")
    known = set(keys)
    for key in value.keys():  # noqa: SIM118 (a Series iterates over its values)
        if key not in known:
            raise Malformed(f"{what} should not have the key {key!r}.")
    for key in keys:
        if key not in value:
            raise Malformed(f"{what} should have the key {key!r}.")
    return [value[key] for key in keys]


def like(value: Any, model: str | Set[Any] | None, what: str = RESULT) -> Any:
    """Text, a set or None, as `model` is."""
    if isinstance(model, str) and not isinstance(value, str):
        raise Malformed(f"{what} should be text, but it is {kind_of(value)}.")
    if isinstance(model, Set) and not isinstance(value, Set):
        raise Malformed(f"{what} should be a set, but it is {kind_of(value)}.")
    if model is None and value is not None:
        raise Malformed(f"{what} should be None, but it is {kind_of(value)}.")
    return value


def numeric_kind(value: Any) -> str:
    """NumPy's letter for the type of a number or a regular array of them, or else nothing."""
    try:
        kind = np.asarray(value).dtype.kind
    except ValueError:
        return ""
    return kind if kind in "biuf" else "f" * isinstance(value, int)


def columns(value: Any, names: Sequence[str], rows: int, what: str = RESULT) -> list[Array]:
    """The named numeric columns of a table."""
    found = fields(value, names, what)
    return [array(column, rows, f"Column {n!r}") for n, column in zip(names, found, strict=True)]


def axes(value: list[dict[str, Any]], count: int = 1) -> list[dict[str, Any]]:
    """The axes with data on them, from a task that plots. See docs/authoring.md for the keys."""
    used = [ax for ax in value if ax["curves"] or len(ax["bars"]) or ax.get("bands")]
    if len(used) != count:
        raise Malformed(f"It should draw {count} set(s) of axes with data, but drew {len(used)}.")
    return used
