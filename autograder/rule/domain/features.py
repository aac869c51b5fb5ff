"""What is notable about a call's arguments, so that feedback can say "wrong only with ties"."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

LONG = 1000
HUGE, TINY = 1e6, 1e-6


class Feature(NamedTuple):
    """`name` holds for the argument at `position`.

    Of a collection: empty, single, long, odd, ties, constant, unsorted; of a matrix: square,
    tall, wide; of numbers: integers (by type), negative, zero, infinite, huge, tiny, equal (to a
    number in another argument), boundary (of the domain); of text: uppercase, spaces, punctuation.
    """

    name: str
    position: int


def features_of(arguments: Sequence[Any]) -> frozenset[Feature]:
    entries = [leaves(argument) for argument in arguments]
    numbers = [set(filter(is_number, items)) for items in entries]
    found = set()
    for position, (argument, items) in enumerate(zip(arguments, entries, strict=True)):
        facts = dict([*_of_collection(argument, items), *_of_entries(items)])
        others = (other for place, other in enumerate(numbers) if place != position)
        facts["equal"] = any(not numbers[position].isdisjoint(other) for other in others)
        found |= {Feature(name, position) for name, holds in facts.items() if holds}
    return frozenset(found)


def leaves(value: Any) -> list[Any]:
    """The numbers and strings in a value, however they are nested."""
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.DataFrame):
        return list(np.asarray(value).ravel().tolist())
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | set | frozenset):
        return [leaf for item in value for leaf in leaves(item)]
    return [value] if isinstance(value, int | float | str) else []


def is_number(value: Any) -> bool:
    return type(value) is not bool and isinstance(value, int | float)


def _of_collection(value: Any, items: list[Any]) -> Iterator[tuple[str, bool]]:
    if not isinstance(value, str | list | tuple | dict | np.ndarray | pd.Series | pd.DataFrame):
        return
    shape: Any = (value.shape or (1,)) if hasattr(value, "shape") else (len(value),)
    items = list(value) if isinstance(value, str) else items
    different = len(set(items))
    yield "empty", 0 in shape
    yield "single", 1 in shape
    yield "long", math.prod(shape) >= LONG
    yield "odd", shape[-1] % 2 == 1
    yield "ties", different < len(items)
    yield "constant", different == 1 < len(items)
    if all(map(is_number, items)) or all(isinstance(item, str) for item in items):
        yield "unsorted", items != sorted(items)
    if len(shape) == 2:
        yield "square", shape[0] == shape[1]
        yield "tall", shape[0] > shape[1]
        yield "wide", shape[0] < shape[1]


def _of_entries(items: list[Any]) -> Iterator[tuple[str, bool]]:
    if numbers := list(filter(is_number, items)):
        sizes = [abs(number) for number in numbers]
        yield "integers", all(isinstance(number, int) for number in numbers)
        yield "negative", min(numbers) < 0
        yield "zero", 0 in sizes
        yield "infinite", math.inf in sizes
        yield "huge", any(HUGE <= size < math.inf for size in sizes)
        yield "tiny", any(0 < size <= TINY for size in sizes)
    letters = set("".join(item for item in items if isinstance(item, str)))
    yield "uppercase", any(map(str.isupper, letters))
    yield "spaces", any(map(str.isspace, letters))
    yield "punctuation", any(not (c.isalnum() or c.isspace()) for c in letters)
