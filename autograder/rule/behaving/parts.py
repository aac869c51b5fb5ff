"""Reads random results as named arrays of fixed shapes, whatever form the model answer gives."""

import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autograder.rule import read
from autograder.rule.domain.features import leaves
from autograder.rule.stage import Malformed
from autograder.rule.types import Array

WHOLE = "the result"
FEW = 4  # columns or entries that are each compared by name
MOST_ITEMS = 12  # of a tuple or dict, beyond which its numbers count as one array
COMMONEST = 4
SPAN = 2**32


@dataclass(frozen=True)
class Reader:
    names: list[str]
    read: Callable[[Any], list[Array]]  # one array for each name. It raises Malformed

    def read_all(self, values: Sequence[Any]) -> tuple[list[list[Array] | None], str]:
        """None for each value of another form, and what is wrong with the first of those."""
        found: list[list[Array] | None] = []
        complaint = ""
        for value in values:
            try:
                found.append(self.read(value))
            except Malformed as error:
                found.append(None)
                complaint = complaint or str(error)
        return found, complaint


def reader_for(examples: Sequence[Any], path: str = "") -> Reader:
    """`examples` are results of the model answer, and `path` is a place in them, as in `[0]`."""
    first = examples[0]
    if all(isinstance(value, Mapping | pd.DataFrame) for value in examples):
        return _by_key(examples, path)
    if all(map(read.numeric_kind, examples)):
        shapes = {np.shape(value) for value in examples}
        is_record = isinstance(first, tuple) and len(first) <= MOST_ITEMS
        if len(shapes) > 1:
            return _of_any_length(path)
        if not is_record:
            finite = all(np.isfinite(np.asarray(value, float)).all() for value in examples)
            return _of_shape(shapes.pop(), path, finite)
    if all(isinstance(value, tuple | list) for value in examples):
        count, what = len(first), _label(path)
        is_words = isinstance(first, list) and any(isinstance(item, str) for item in first)
        if set(map(len, examples)) == {count} and count <= MOST_ITEMS and not is_words:
            return _joined(examples, range(count), lambda v: read.parts(v, count, what), path)
    return _of_anything(examples, path)


def _name(path: str) -> str:
    return f"`result{path}`" if path else WHOLE


def _label(path: str) -> str:
    return f"`result{path}`" if path else read.RESULT


def _joined(
    examples: Sequence[Any], keys: Sequence[Any], split: Callable[[Any], list[Any]], path: str
) -> Reader:
    columns = zip(*map(split, examples), strict=True)
    readers = [reader_for(c, f"{path}[{key!r}]") for key, c in zip(keys, columns, strict=True)]

    def read_items(value: Any) -> list[Array]:
        items = zip(readers, split(value), strict=True)
        return [part for reader, item in items for part in reader.read(item)]

    return Reader([name for reader in readers for name in reader.names], read_items)


def _by_key(examples: Sequence[Any], path: str) -> Reader:
    keys, what = list(dict.fromkeys(key for value in examples for key in value)), _label(path)
    if all(len(value.keys()) == len(keys) for value in examples):
        if len(keys) > MOST_ITEMS and read.numeric_kind(rows := [examples[0][k] for k in keys]):
            whole = _of_shape(np.shape(rows), path, finite=False)
            return Reader(whole.names, lambda value: whole.read(read.fields(value, keys, what)))
        return _joined(examples, keys, lambda value: read.fields(value, keys, what), path)

    def counts(value: Any) -> list[Any]:
        """In a tally, an outcome that did not occur may be left out or be 0."""
        if not isinstance(value, Mapping | pd.Series):
            raise Malformed(f"{what} should be a dict, but it is {read.kind_of(value)}.")
        return [value.get(key, 0) for key in keys[:MOST_ITEMS]]

    return _joined(examples, keys[:MOST_ITEMS], counts, path)


def _of_shape(shape: tuple[int, ...], path: str, finite: bool) -> Reader:
    what = _label(path)
    split = bool(shape) and 1 < shape[-1] <= FEW
    front = ":, " * (len(shape) - 1)
    paths = [f"{path}[{front}{i}]" for i in range(shape[-1])] if split else [path]

    def read_numbers(value: Any) -> list[Array]:
        gaps = []
        if not finite and read.numeric_kind(value):
            value = np.asarray(value, float)
            gaps = [np.asarray(np.sum(~np.isfinite(value)), float)]
            value = np.where(np.isfinite(value), value, 0)
        if (type(value) is np.ndarray and value.shape == shape) or (
            type(value) is float and not shape
        ):
            found = np.asarray(value, float)  # the usual case, which must be quick
            if not np.isfinite(found).all():
                read.array(value, shape, what)
        else:
            found = read.array(value, shape, what)
        return [*(np.moveaxis(found, -1, 0) if split else [found]), *gaps]

    missing = [] if finite else [f"the number of NaN or infinite values in {_name(path)}"]
    return Reader([*map(_name, paths), *missing], read_numbers)


def _of_any_length(path: str) -> Reader:
    name = _name(path)

    def summarise(value: Any) -> list[Array]:
        if not read.numeric_kind(value):
            raise Malformed(f"{_label(path)} should hold numbers, but it is {read.kind_of(value)}.")
        return _summary(np.asarray(value, float).ravel())

    return Reader(_summary_names(name), summarise)


def _summary_names(name: str) -> list[str]:
    return [
        f"the length of {name}",
        f"the first entry of {name}",
        f"the last entry of {name}",
        f"the average entry of {name}",
        f"the standard deviation within {name}",
        f"the average step between neighbours in {name}",
    ]


def _summary(numbers: Array) -> list[Array]:
    length = len(numbers)
    numbers = np.where(np.isfinite(numbers), numbers, 0) if length else np.zeros(1)
    step = np.abs(np.diff(numbers)).sum() / len(numbers)
    found = length, numbers[0], numbers[-1], numbers.mean(), numbers.std(), step
    return [np.asarray(number, float) for number in found]


def _of_anything(examples: Sequence[Any], path: str) -> Reader:
    """Text, None, sets and mixtures: by the words that occur, and by the numbers."""
    name = _name(path)
    seen = Counter(word for value in examples for word in _words(_items(value)))
    common = [word for word, _ in seen.most_common(COMMONEST)]

    def summarise(value: Any) -> list[Array]:
        items = _items(value)
        words = _words(items)
        numbers = np.array([item for item in items if not isinstance(item, str)], float)
        codes = [zlib.crc32(word.encode()) / SPAN for word in words] or [0]
        found = [len(words), len(set(words)), *map(words.count, common)]
        hashed = [codes[0], codes[-1], np.mean(codes)]
        return [np.asarray(n, float) for n in (*found, *hashed)] + _summary(numbers)

    names = [
        f"the number of texts in {name}",
        f"the number of different texts in {name}",
        *(f"the count of `{word!r}` in {name}" for word in common),
        f"a checksum of the first text in {name}",
        f"a checksum of the last text in {name}",
        f"a checksum of all the text in {name}",
        *_summary_names(f"the numbers in {name}"),
    ]
    return Reader(names, summarise)


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [value, *value] if len(value) > 1 else [value]
    return leaves(sorted(value, key=repr) if isinstance(value, Set) else value)


def _words(items: list[Any]) -> list[str]:
    return [item for item in items if isinstance(item, str)]
