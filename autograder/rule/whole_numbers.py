"""Whole numbers mean the same in an array of integers as in one of floats."""

from typing import Any

import numpy as np

from autograder.rule import expect
from autograder.rule.answer import Answer
from autograder.rule.domain.features import leaves

ALIKE = 2e-4  # more than single precision or rounding to four decimals can explain


def either_type(answer: Answer, *arguments: Any) -> None:
    """The result is the same if each array of whole floats comes as integers. A side condition.

    For a task that does not promise integers: an error is let pass, but a result cut short is not.
    """
    floats = answer.attempt(*arguments)
    if floats is None:
        return
    whole = _as_integers(arguments)
    found = answer.attempt(*whole, again=True)
    differs = found is not None and not _alike(floats, found)
    if differs:
        # An answer may keep a generator of its own, and then differs on the same floats too.
        differs = _alike(floats, answer.attempt(*arguments, again=True))
        answer.attempt(*whole, again=True)  # the call that the feedback shows
    with expect.side_condition():
        expect.that(
            not differs, "The result changes when the same numbers come in an array of integers."
        )


def _as_integers(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_as_integers, value))
    if isinstance(value, dict):
        return {name: _as_integers(item) for name, item in value.items()}
    if isinstance(value, np.ndarray) and np.all(value == value.round()):
        return value.astype(np.int64)
    return value


def _alike(one: Any, other: Any) -> bool:
    first, second = (
        np.array([leaf for leaf in leaves(value) if isinstance(leaf, int | float)], float)
        for value in (one, other)
    )
    return len(first) == len(second) and np.allclose(first, second, ALIKE, ALIKE, equal_nan=True)
