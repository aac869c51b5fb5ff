"""Mutants that change what goes into the model answer or comes out of it, and not its code.

Which of them make sense for a task is read from the calls that its checks make.
"""

import inspect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial, wraps
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

Function = Callable[..., Any]
Arguments = dict[str, Any]
# Makes a call in place of the model answer, which it is given.
Slip = Callable[[Function, Arguments], Any]
Key = int | str | None  # one part of a tuple, dict or table; None for the whole value

MAX_PARTS = 12  # beyond this, the parts are like values and not named quantities
ENDS = {"first": slice(1, None), "last": slice(None, -1)}


def _extremes_clipped(values: np.ndarray) -> np.ndarray:
    finite = values[np.isfinite(values)]
    return np.clip(values, *np.quantile(finite, [0.01, 0.99])) if finite.size > 2 else values


def _last_repeated(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values[:-1], values[-2:-1]]) if _length(values, 0) > 1 else values


RESULT_CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "rounded to whole numbers": np.round,
    "rounded to 2 decimals": lambda values: np.round(values, 2),
    "clipped at 0": lambda values: np.maximum(values, 0),
    "clipped at its 1% and 99% points": _extremes_clipped,
    "with the last entry a copy of the one before": _last_repeated,
}


class _Watched(dict[Any, Any]):
    """Tells which of its entries are read: the others may as well be constant."""

    note: Callable[[Any, Any], None]

    def __getitem__(self, key: Any) -> Any:
        self.note(key, value := super().__getitem__(key))
        return value


class Observer:
    """Stands in for the model answer, and notes the slips that its calls leave room for."""

    def __init__(self) -> None:
        self._slips: dict[str, Slip] = {}
        self._scalars: defaultdict[tuple[str, Key], Counter[Any]] = defaultdict(Counter)
        self._numeric: dict[str, None] = {}

    def __call__(self, model: Function, arguments: Arguments) -> Any:
        self._note_sequences(arguments)
        result = model(*(self._watched(name, value) for name, value in arguments.items()))
        self._note_result(result)
        return result

    @property
    def slips(self) -> dict[str, Slip]:
        found = dict(self._slips)
        for (name, key), seen in self._scalars.items():
            [(commonest, _)] = seen.most_common(1)
            found[f"{_named(name, key)} held constant"] = partial(_held, name, key, commonest)
        return found

    @property
    def never_varied(self) -> set[str]:
        """The slips that hold constant what the checks hold constant too."""
        fixed = (_named(*place) for place, seen in self._scalars.items() if len(seen) == 1)
        return {f"{name} held constant" for name in fixed}

    @property
    def never_negative(self) -> list[str]:
        """The parts of the result on which no check could notice clipping at 0."""
        return [part for part in self._numeric if f"{part} clipped at 0" not in self._slips]

    def _watched(self, name: str, value: Any) -> Any:
        self._note_scalar(name, None, value)
        if type(value) is dict and len(value) <= MAX_PARTS:
            value = _Watched(value)
            value.note = partial(self._note_scalar, name)
        return value

    def _note_scalar(self, name: str, key: Key, value: Any) -> None:
        if isinstance(value, Real | str):
            self._scalars[name, key][value] += 1

    def _note_sequences(self, arguments: Arguments) -> None:
        covered = {0, 1}  # arguments of one length lose their entry together
        for name, value in arguments.items():
            for axis, what in enumerate(("entry", "column")):
                for end in () if _length(value, axis) in covered else ENDS:
                    title = f"the {end} {what} of {name} skipped"
                    self._slips.setdefault(title, partial(_skipping, name, axis, end))
            covered |= {_length(value, 0), _length(value, 1)}

    def _note_result(self, result: Any) -> None:
        for key, part in _parts(result):
            if (values := _numbers(part)) is None:
                continue
            self._numeric[_named("result", key)] = None
            for how, change in RESULT_CHANGES.items():
                title = f"{_named('result', key)} {how}"
                if title not in self._slips and _differ(change(values), values):
                    self._slips[title] = partial(_changing, key, change)


def _differ(changed: np.ndarray, values: np.ndarray) -> bool:
    """By more than a task that states no precision may ask for."""
    return bool(np.any(np.abs(changed - values) > 1e-4 * np.maximum(np.abs(values), 1)))


def with_slip(model: Function, slip: Slip) -> Function:
    names = inspect.getfullargspec(inspect.unwrap(model)).args

    @wraps(model)  # so that a check's stand-ins still reach the model answer
    def slipping(*values: Any) -> Any:
        keys = (names[n] if n < len(names) else f"argument {n + 1}" for n in range(len(values)))
        return slip(model, dict(zip(keys, values, strict=True)))

    return slipping


def _held(name: str, key: Key, constant: Any, model: Function, arguments: Arguments) -> Any:
    if name in arguments:
        arguments[name] = constant if key is None else {**arguments[name], key: constant}
    return model(*arguments.values())


def _skipping(name: str, axis: int, end: str, model: Function, arguments: Arguments) -> Any:
    """Arguments that run alongside lose the entry too, or the shapes alone would give it away."""
    length = _length(arguments.get(name), axis)
    for other, value in arguments.items() if length > 1 else ():
        axes = [along for along in (axis, 1 - axis) if _length(value, along) == length]
        if axes:
            index = (slice(None), ENDS[end]) if axes[0] else ENDS[end]
            arguments[other] = (value.iloc if hasattr(value, "iloc") else value)[index]
    return model(*arguments.values())


def _changing(key: Key, change: Function, model: Function, arguments: Arguments) -> Any:
    result = model(*arguments.values())
    part = dict(_parts(result)).get(key)
    if (values := _numbers(part)) is None:
        return result
    changed = change(values)
    if isinstance(part, pd.Series):
        changed = pd.Series(changed, part.index)
    elif not isinstance(part, np.ndarray):
        changed = changed.tolist()
    if key is None:
        return changed
    if isinstance(result, tuple):
        return tuple(changed if index == key else item for index, item in enumerate(result))
    result = result.copy()
    result[key] = changed
    return result


def _parts(result: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(result, dict | pd.DataFrame):
        yield from list(result.items())[:MAX_PARTS]
    elif isinstance(result, tuple) and len(result) <= MAX_PARTS:
        yield from enumerate(result)
    else:
        yield None, result


def _numbers(value: Any) -> np.ndarray | None:
    try:
        values = np.asarray(value)
    except ValueError:  # ragged
        return None
    return values if values.dtype.kind in "if" else None


def _length(value: Any, axis: int) -> int:
    if isinstance(value, pd.DataFrame | list | tuple):
        return 0 if axis else len(value)
    shape = value.shape if isinstance(value, np.ndarray | pd.Series) else ()
    return shape[axis] if axis < len(shape) else 0


def _named(name: str, key: Key) -> str:
    return name if key is None else f"{name}[{key!r}]"
