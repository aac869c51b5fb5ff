"""Picks the few inputs that a random answer is repeated on."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from autograder.rule.domain import Case


def far_apart(cases: Sequence[Case], count: int) -> list[Case]:
    """The first, then those that add most to the range of each number and each length."""
    width = max(map(len, cases))
    table = np.array([[*map(_measure, case), *[0] * (width - len(case))] for case in cases], float)
    table = np.arcsinh(np.nan_to_num(table))
    table /= np.where(np.ptp(table, axis=0) > 0, np.ptp(table, axis=0), 1)
    chosen = [0]
    while len(chosen) < min(count, len(cases)):
        novelty = np.abs(table[:, None] - table[chosen]).min(axis=1).sum(axis=1)
        novelty[chosen] = -1
        chosen.append(int(novelty.argmax()))
    return [cases[number] for number in chosen]


def _measure(argument: Any) -> float:
    if isinstance(argument, Real):
        return float(argument)
    return len(argument) if isinstance(argument, list | str) else getattr(argument, "size", 0)
