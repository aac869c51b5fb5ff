"""Plain values of any shape: their numbers, their parts, and whether two mean the same."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autograder.base.formulas import Formula
from autograder.base.wire import Opaque
from autograder.rule.types import Array

Arguments = tuple[Any, ...]
SEQUENCES = (list, tuple, np.ndarray, pd.Series)
TABLES = (Mapping, pd.DataFrame)
MOST_PARTS = 12


def failed(value: Any) -> bool:
    """While screening, a call that raises gives its error, which is opaque."""
    return isinstance(value, Opaque)


def numbers(value: Any) -> Array | None:
    """The value as an array of floats, if it is one."""
    if isinstance(value, str | Mapping | Opaque) or value is None:
        return None
    try:
        found = np.asarray(value)
    except (ValueError, TypeError):
        return None
    return found.astype(float) if found.dtype.kind in "biuf" else None


def flat(value: Any) -> Array:
    """Every number in it."""
    if isinstance(value, TABLES):
        value = [value[key] for key in sorted(value.keys(), key=str)]
    if (found := numbers(value)) is not None:
        return found.ravel()
    items = [flat(item) for item in value] if isinstance(value, SEQUENCES) else []
    return np.concatenate([*items, np.empty(0)])


def is_finite(value: Any) -> bool:
    return bool(np.isfinite(flat(value)).all())


def size_of(value: Any) -> int:
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        return int(value.size)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        return sum(map(size_of, value))
    return 1 + len(value) // 4 if isinstance(value, str) else 1


def bulk(arguments: Arguments) -> tuple[int, int]:
    """Puts calls in order of size. A whole number may be a count of things to make."""
    return size_of(arguments), max((abs(x) for x in arguments if is_whole(x)), default=0)


def is_stream(value: Any) -> bool:
    return isinstance(value, np.random.Generator)


def is_hidden(argument: Any) -> bool:
    """A supplied function whose code belongs to the hidden tests."""
    return callable(argument) and not isinstance(argument, Formula)


def is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """With `change` applied to each array, list of scalars or scalar, however they are nested."""
    if isinstance(value, Mapping):
        return {key: mapped(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple) and any(isinstance(x, SEQUENCES + TABLES) for x in value):
        items = [mapped(item, change) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return change(value)


def with_argument(arguments: Arguments, position: int, value: Any) -> Arguments:
    return (*arguments[:position], value, *arguments[position + 1 :])


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 1e-6
    atol: float = 1e-9
    accepted: Collection[float] = ()  # values that a check allowed, though not the model's own

    def close(self, yours: Array, right: Array) -> Any:
        with np.errstate(all="ignore"):
            near = np.abs(yours - right) <= self.atol + self.rtol * np.abs(right)
        near = (near & np.isfinite(right)) | (yours == right) | (np.isnan(yours) & np.isnan(right))
        if self.accepted and not near.all():
            known = [value in self.accepted for value in yours.ravel().tolist()]
            return near | np.reshape(known, yours.shape)
        return near


EXACT = Tolerance()


def same(yours: Any, right: Any, tolerance: Tolerance = EXACT) -> bool:
    """As the checks read values: a list is as good as an array, and axes of length one are moot."""
    if failed(yours) or failed(right):
        return False
    if isinstance(right, TABLES):
        if not isinstance(yours, (*TABLES, pd.Series)) or len(yours.keys()) != len(right.keys()):
            return False
        return all(same(part(yours, key), right[key], tolerance) for key in right)
    ours, theirs = numbers(yours), numbers(right)
    if ours is not None and theirs is not None:
        ours, theirs = ours.squeeze(), theirs.squeeze()
        return ours.shape == theirs.shape and bool(tolerance.close(ours, theirs).all())
    if isinstance(yours, SEQUENCES) and isinstance(right, SEQUENCES):
        pairs = zip(yours, right, strict=False)
        return len(yours) == len(right) and all(same(a, b, tolerance) for a, b in pairs)
    return type(yours) is type(right) and not isinstance(yours, SEQUENCES) and bool(yours == right)


def part_names(value: Any) -> list[Any]:
    """The positions of a tuple, or the keys of a record or a table."""
    names: list[Any] = []
    if isinstance(value, TABLES):
        names = list(value.keys())
    elif isinstance(value, tuple):
        names = list(range(len(value)))
    return names if len(names) <= MOST_PARTS else []


def part(value: Any, name: Any) -> Any:
    try:
        return value[name]
    except (LookupError, TypeError):
        return Opaque("missing part")


def collections_in(value: Any) -> Iterator[Any]:
    """Each array, table, list or text in the value, outermost first."""
    if isinstance(value, list | np.ndarray | pd.Series | pd.DataFrame | str):
        yield value
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from collections_in(item)
