"""Compares with a model answer that is not random."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from autograder.base.wire import Opaque, Packer
from autograder.rule import expect, read
from autograder.rule.answer import Answer
from autograder.rule.domain import Case


def compare(
    answer: Answer, results: Sequence[tuple[Case, Any]], tolerances: Mapping[str, float]
) -> None:
    returned = answer.over(case for case, _ in results)
    for (_, got), (_, expected) in zip(returned, results, strict=True):
        if any(np.isnan(numbers).any() for numbers in _floats(expected)):
            expect.that(
                _gaps(got) == _gaps(expected),
                "The result should have NaN exactly where the task leaves a value missing.",
            )
            got, expected = _filled(got), _filled(expected)
        expect.same(read.RESULT, got, expected, **tolerances)


def identical(first: Any, second: Any) -> bool:
    one, other = Packer(depth=100), Packer(depth=100)
    return one.message(one.pack(first)) == other.message(other.pack(second))


def why_undefined(result: Any) -> str:
    """Why nothing can be asked of an answer on the input that gave this, or ""."""
    if result is None:
        return ""
    for leaf in _leaves(result):
        if isinstance(leaf, Opaque):
            return (
                f"It returns a {leaf.type_name}. A task must return numbers, text, arrays, "
                "tuples, lists, dicts, dataclasses or tables."
            )
    floats = [numbers for numbers in _floats(result) if numbers.size]
    return "It returns NaN." if floats and all(np.isnan(n).all() for n in floats) else ""


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, pd.DataFrame | Mapping):
        for key in sorted(value, key=repr):
            yield from _leaves(value[key])
    elif isinstance(value, pd.Series):
        yield from _leaves(value.tolist())
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _floats(value: Any) -> list[Any]:
    leaves = (leaf for leaf in _leaves(value) if read.numeric_kind(leaf))
    return [np.asarray(leaf, float).ravel() for leaf in leaves]


def _gaps(value: Any) -> list[int]:
    return list(np.flatnonzero(np.isnan(np.concatenate([[], *_floats(value)]))))


def _filled(value: Any) -> Any:
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.map(_filled)
    if isinstance(value, Mapping):
        return {key: _filled(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_filled, value))
    if read.numeric_kind(value) == "f":
        return np.where(np.isnan(np.asarray(value, float)), 0, value)[()]
    return value
