"""A student's function, as a self-check calls it."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

WATCHED_CALLS = 20  # later ones repeat these, and copying would slow a long loop


class Watched:
    """Notes which arguments the function changes, and whether an error is its own."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__ = function
        self.changed: dict[str, None] = {}
        self.raised: BaseException | None = None
        self._calls = 0

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        self._calls += 1
        before = list(map(_contents, arguments)) if self._calls <= WATCHED_CALLS else []
        try:
            result = self.__wrapped__(*arguments, **options)
        except Exception as error:
            self.raised = error
            raise
        for position, contents in enumerate(before):
            if contents != _contents(arguments[position]):
                names = list(inspect.signature(self.__wrapped__).parameters)
                self.changed[names[min(position, len(names) - 1)]] = None
        return result


def _contents(value: Any) -> Any:
    """A snapshot that compares with ==. A generator or a function is meant to change: None."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, pd.Series):
        return _contents(value.index.to_numpy()), repr(value.tolist())
    if isinstance(value, dict | pd.DataFrame):
        return [(key, _contents(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return list(map(_contents, value))
    return repr(value) if isinstance(value, int | float | str | np.number) else None
