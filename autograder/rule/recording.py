"""Stand-ins that record, to check exactly how an answer drives a function that it is given."""

import copy
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograder.rule import expect
from autograder.rule.stage import Malformed
from autograder.rule.types import Array

RTOL, ATOL = 1e-6, 5.1e-5  # single precision, or four decimals, still tells which value it was


@dataclass(frozen=True)
class Record:
    arguments: dict[str, Any]  # by name, as they were at the call, without generators
    value: Any
    stream: int | None  # equal in two calls if they were given the same random numbers


class Recorded:
    """Pass it in place of `function`. `name` is what the task calls it."""

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self.name = name
        self.calls: list[Record] = []
        self._function, self._signature = function, inspect.signature(function)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        arguments, stream = {}, None
        for name, value in bound.arguments.items():
            if isinstance(value, np.random.Generator):
                stream = int(value.integers(2**62))
            else:
                arguments[name] = copy.deepcopy(value)
        value = self._function(*args, **kwargs)
        self.calls.append(Record(arguments, copy.deepcopy(value), stream))
        return value

    def given(self, parameter: str) -> list[Any]:
        return [call.arguments[parameter] for call in self.calls]

    @property
    def values(self) -> list[Any]:
        return [call.value for call in self.calls]


def called(function: Recorded, times: int) -> None:
    """It was called exactly so often. If not, the check ends."""
    count = len(function.calls)
    if count != times:
        raise Malformed(f"Here `{function.name}` should be called {times} time(s), not {count}.")


def always_given(function: Recorded, **arguments: Any) -> None:
    """Every call had these arguments."""
    for parameter, expected in arguments.items():
        for got in function.given(parameter):
            expect.same(f"The `{parameter}` passed to `{function.name}`", got, expected)


def fresh_streams(function: Recorded) -> None:
    """No two calls were given the same random numbers."""
    streams = [call.stream for call in function.calls if call.stream is not None]
    expect.that(
        len(set(streams)) == len(streams),
        f"Two calls of `{function.name}` were given the same random numbers.",
    )


def which(got: ArrayLike, supplied: ArrayLike, *, atol: float = ATOL) -> Any:
    """For each row of `got`, the index of the row of `supplied` that it is, or -1."""
    rows, pool = _rows(got), _rows(supplied)
    if not len(pool) or rows.shape[1] != pool.shape[1]:
        return np.full(len(rows), -1)
    gaps = np.max(np.abs(rows[:, None] - pool) / (atol + RTOL * np.abs(pool)), axis=2)
    return np.where(gaps.min(axis=1) <= 1, gaps.argmin(axis=1), -1)


def each_once(label: str, got: ArrayLike, supplied: ArrayLike, *, atol: float = ATOL) -> None:
    """Each row of `got` is a different row of `supplied`, in any order."""
    found = which(got, supplied, atol=atol)
    expect.that(np.all(found >= 0), f"Some of {label} do not come from the supplied draws.")
    known = found[found >= 0]
    expect.that(len(set(known)) == len(known), f"Some of {label} use the same supplied draw.")


def chains(
    sweep: Recorded, state: Sequence[str], starts: ArrayLike, kept: Array, n_warmup: int
) -> None:
    """`kept[c, s]` is the state after `n_warmup + s + 1` sweeps from `starts[c]`.

    `state` names the sweep's parameters that hold the state, in the order in which it returns
    them. States are compared as flat rows, so the sweep must return a new one at every call.
    The chains may be run in any order, or in step.
    """
    if not sweep.calls:
        raise Malformed(f"It should call `{sweep.name}`, but never did.")
    origins = _rows(starts)
    try:
        before = _rows([_flat([call.arguments[name] for name in state]) for call in sweep.calls])
        states = np.vstack([origins, _rows([_flat(value) for value in sweep.values])])
    except (ValueError, TypeError):
        raise Malformed(f"`{sweep.name}` should be given one whole state at a time.") from None
    lineage = [(chain, 0) for chain in range(len(origins))]  # whose state, after how many sweeps
    for row in before:
        [parent] = which([row], states[: len(lineage)])
        if parent < 0:
            raise Malformed(
                f"`{sweep.name}` was given neither a start nor a state that it returned."
            )
        lineage.append((lineage[parent][0], lineage[parent][1] + 1))
    for chain, rows in enumerate(kept):
        for draw, found in enumerate(which(rows, states)):
            if found < 0:
                raise Malformed(f"Kept draw {draw} is not a state that `{sweep.name}` returned.")
            (owner, sweeps), wanted = lineage[found], n_warmup + draw + 1
            if owner != chain:
                raise Malformed(f"Kept draw {draw} of chain {chain} descends from start {owner}.")
            if sweeps != wanted:
                raise Malformed(
                    f"Kept draw {draw} should be the state after {wanted} sweep(s) from the "
                    f"start, but it is the state after {sweeps}."
                )


def _rows(values: ArrayLike) -> Array:
    array = np.asarray(values, float)
    return array.reshape(len(array), array.size // max(len(array), 1))


def _flat(state: Any) -> Array:
    if isinstance(state, tuple | list):
        return np.concatenate([_flat(part) for part in state])
    return np.ravel(np.asarray(state, float))
