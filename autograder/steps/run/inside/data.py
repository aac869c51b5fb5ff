"""Copies and compares the data that code can change in place. All else is left alone."""

from typing import Any

import numpy as np
import pandas as pd

MAX_DEPTH = 4


def copied(value: Any, depth: int = 0) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy(order="K")
    if isinstance(value, pd.DataFrame | pd.Series) or type(value) is set:
        return value.copy()
    if depth < MAX_DEPTH and type(value) in (list, tuple):
        return type(value)([copied(item, depth + 1) for item in value])
    if depth < MAX_DEPTH and type(value) is dict:
        return {key: copied(item, depth + 1) for key, item in value.items()}
    return value


def same(first: Any, second: Any) -> bool:
    """Whether a value and what `copied` made of it still agree."""
    if first is second:
        return True
    if type(first) is not type(second):
        return False
    if isinstance(first, np.ndarray):
        return bool(first.shape == second.shape and first.tobytes() == second.tobytes())
    if isinstance(first, pd.DataFrame | pd.Series):
        return first.equals(second)
    if type(first) is dict:
        return list(first) == list(second) and all(map(same, first.values(), second.values()))
    if type(first) in (list, tuple):
        return len(first) == len(second) and all(map(same, first, second))
    return isinstance(first, set | int | float | str) and bool(first == second)
