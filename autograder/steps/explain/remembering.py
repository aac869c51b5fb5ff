"""Keeps the repeated runs of known answers, which students who fail alike are compared with."""

import hashlib
import pickle
from typing import Any

from autograder.base.calls import Batch, Runner
from autograder.steps.explain.values import is_hidden, size_of

FEWEST_REPEATS = 6
MOST_NUMBERS = 200_000  # that are kept for one known answer


class Remembering:
    """A `Runner`, for the instructor's code only. Its values are shared: do not change them."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._kept: dict[bytes, list[Any]] = {}
        self._room = MOST_NUMBERS

    def start_stage(self, time_factor: float) -> None:
        self._runner.start_stage(time_factor)

    def call(self, batch: Batch) -> list[Any]:
        if (key := _key(batch)) in self._kept:
            return self._kept[key]
        values = self._runner.call(batch)
        if key and (size := len(values) * (20 + size_of(values[0]))) <= self._room:
            self._kept[key] = values
            self._room -= size
        return values


def _key(batch: Batch) -> bytes:
    """Empty unless it repeats one call, and is given no function that could have a memory."""
    if len(batch.calls) < FEWEST_REPEATS or batch.trial:
        return b""
    first, *others = batch.calls
    given = *first, *batch.stand_ins.values()
    if any(call is not first for call in others) or any(map(is_hidden, given)):
        return b""
    whole = tuple(first), len(others), batch.seed, batch.salted, dict(batch.stand_ins)
    return hashlib.sha256(pickle.dumps(whole)).digest()
