"""Makes a failing input smaller and rounder, while it stays of the same kind and still fails."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from autograder.steps.explain.values import (
    Arguments,
    collections_in,
    mapped,
    size_of,
    with_argument,
)

MOST_TRIES = 40
LENGTHS = (3, 6, 12, 30, 60)
ARRAYS = (np.ndarray, pd.Series, pd.DataFrame)


def shrink(arguments: Arguments, fails: Callable[[Arguments], bool]) -> Arguments:
    tries = 0

    def first_failing(options: Iterator[Arguments]) -> Arguments | None:
        nonlocal tries
        for option in options:
            tries += 1
            if tries > MOST_TRIES:
                break
            if fails(option):
                return option
        return None

    for simpler in (_shorter, _fewer_columns, _one_item_fewer):
        while (found := first_failing(simpler(arguments))) is not None:
            arguments = found
    tries = 0
    return first_failing(rounded(arguments, digits) for digits in (2, 4)) or arguments


def _lengths_in(arguments: Arguments) -> list[int]:
    """Longest first."""
    found: set[int] = set()
    for value in collections_in(arguments):
        if not isinstance(value, str):
            found |= set(value.shape) if isinstance(value, np.ndarray) else {len(value)}
    return sorted(found, reverse=True)


def cut_to(arguments: Arguments, most: int) -> Arguments:
    """Lengths that differed still differ, so that a wrong axis still shows."""
    long = [length for length in _lengths_in(arguments) if length > most]
    kept = {length: range(max(2, most - rank)) for rank, length in enumerate(long)}
    return tuple(_taken(arguments, kept))


def _shorter(arguments: Arguments) -> Iterator[Arguments]:
    lengths = _lengths_in(arguments)
    for length in lengths:
        for kept in (n + (n in lengths) for n in LENGTHS):
            if kept < length:
                yield _taken(arguments, {length: range(kept)})
                if kept < 12:
                    yield _taken(arguments, {length: range(length - kept, length)})


def _taken(value: Any, kept: Mapping[int, range]) -> Any:
    """Axes of one length are taken to belong together, and keep the same entries."""
    if isinstance(value, np.ndarray) and value.ndim:
        found = value[np.ix_(*(kept.get(n, range(n)) for n in value.shape))]
        return found / found.sum() if _are_weights(value) and found.sum() else found
    if isinstance(value, pd.Series | pd.DataFrame):
        rows = kept.get(len(value))
        return value.iloc[list(rows)].reset_index(drop=True) if rows else value
    if isinstance(value, list):
        return [_taken(value[i], kept) for i in kept.get(len(value), range(len(value)))]
    if isinstance(value, tuple):
        return tuple(_taken(item, kept) for item in value)
    if isinstance(value, Mapping):
        return {key: _taken(item, kept) for key, item in value.items()}
    return value


def _are_weights(value: Any) -> bool:
    is_row = value.ndim == 1 and value.dtype.kind == "f" and value.size > 1
    return bool(is_row and value.min() >= 0 and abs(value.sum() - 1) < 1e-9)


def _fewer_columns(arguments: Arguments) -> Iterator[Arguments]:
    for position, value in enumerate(arguments):
        if isinstance(value, pd.DataFrame) and size_of(value) > 100:
            for column in value.columns[::-1]:
                yield with_argument(arguments, position, value.drop(columns=column))


def _one_item_fewer(arguments: Arguments) -> Iterator[Arguments]:
    """Of plain lists and texts, unless another argument has an entry for each item."""
    sizes = [len(value) for value in arguments if isinstance(value, list | str)]
    is_plain = not any(isinstance(value, ARRAYS) for value in collections_in(arguments))
    for position, value in enumerate(arguments if is_plain else ()):
        if isinstance(value, list | str) and sizes.count(len(value)) == 1:
            items: Any = value
            for step in dict.fromkeys((max(1, len(items) // 2), 1)):
                for start in range(0, min(len(items), 12 * step), step):
                    if len(rest := items[:start] + items[start + step :]) > 1:
                        yield with_argument(arguments, position, rest)


def rounded(arguments: Arguments, digits: int) -> Arguments:
    """To so many digits of each array's spread, so that entries which differed mostly still do."""

    def round_off(value: Any) -> Any:
        if isinstance(value, pd.DataFrame):
            return value.apply(round_off)
        if isinstance(value, list) and value and all(isinstance(x, float) for x in value):
            return round_off(np.array(value)).tolist()
        if isinstance(value, float):
            short = float(f"{value:.{digits + 1}g}")
            return value if abs(short) == 1 else short  # a probability must not become certain
        if not isinstance(value, np.ndarray | pd.Series) or value.dtype.kind != "f":
            return value
        finite = np.asarray(value)[np.isfinite(np.asarray(value))]
        sizes = np.abs(finite[finite != 0])
        if not sizes.size:
            return value
        scale = min(np.ptp(finite) or np.inf, np.median(sizes), 10 * sizes.min())
        found = value.round(int(np.clip(digits - np.floor(np.log10(scale)) - 1, 0, 300)))
        if isinstance(found, np.ndarray) and _are_weights(value):
            found[np.argmax(found)] = round(found.max() + 1 - found.sum(), 12)
        return found

    return tuple(mapped(argument, round_off) for argument in arguments)
