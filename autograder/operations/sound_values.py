"""Finds the simulated values whose range is so wide that a typed constant earns the marks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from autograder.rule import Value, read
from autograder.steps.check.value_scoring import judged


def guessable(task: Value, right: Any) -> list[str]:
    """The reason to refuse a release, if any. A share may well be near a half, so 0.5 is let be."""

    def passes(constant: float) -> bool:
        return all(verdict.passed for verdict in judged(task, _filled(right, constant), right))

    if not task.is_random:
        return []
    is_share = bool(read.numeric_kind(right)) and np.ndim(right) == 0 and 0 <= right <= 1
    guesses = [(0,), (1,), (0.25, 0.75)] if is_share else [(0,)]
    return [
        f"A typed {' or '.join(map(str, guess))} earns full marks in {task.function}, since its "
        "Monte Carlo error allows so wide a range. Ask for more draws and state the smaller se, "
        "give expected=, or ask for a quantity that is further from that constant."
        for guess in guesses
        if all(map(passes, guess))
    ][:1]


def _filled(right: Any, constant: float) -> Any:
    """A value of the same form, with the constant for each number."""
    if isinstance(right, Mapping | pd.DataFrame):
        return {key: _filled(right[key], constant) for key in right}
    if not read.numeric_kind(right):
        return right
    return np.where(np.isnan(np.asarray(right, float)), np.nan, constant)
