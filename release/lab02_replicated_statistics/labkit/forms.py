"""The forms that a finding can take. The self-check and the grader read findings by these."""

import math
import numbers
import unicodedata
from typing import Any

import numpy as np


class Unfit(AssertionError):
    """A finding does not have the form that was asked for."""


def plain(text: object) -> str:
    """Without what typing varies: letter case, spaces, invisible and full-width characters."""
    if isinstance(text, numbers.Real) and float(text).is_integer() and not isinstance(text, int):
        text = int(float(text))
    letters = unicodedata.normalize("NFKC", str(text)).casefold()
    return "".join(c for c in letters if not c.isspace() and unicodedata.category(c) != "Cf")


class Form:
    def read(self, name: str, value: Any) -> Any:
        """The value as a plain one of this form."""
        raise NotImplementedError


class Choice(Form):
    def __init__(self, *options: str | int) -> None:
        self.options = options
        self._by_spelling = {plain(option): option for option in options}

    def read(self, name: str, value: Any) -> str | int:
        spelling = plain(_unwrapped(value))
        if spelling not in self._by_spelling:
            listed = ", ".join(map(repr, self.options))
            raise Unfit(f"`{name}` should be one of {listed}.")
        return self._by_spelling[spelling]


class Several(Form):
    """Any number of the options, in any order."""

    def __init__(self, *options: str | int) -> None:
        self._choice = Choice(*options)

    def read(self, name: str, value: Any) -> frozenset[str | int]:
        items = [value] if isinstance(value, str | numbers.Real) else value
        try:
            return frozenset(self._choice.read(name, item) for item in items)
        except (Unfit, TypeError):
            listed = ", ".join(map(repr, self._choice.options))
            raise Unfit(f"`{name}` should be a list of items from {listed}.") from None


class Number(Form):
    def __init__(self, low: float = -math.inf, high: float = math.inf) -> None:
        self.low, self.high = low, high

    def read(self, name: str, value: Any) -> float:
        value = _unwrapped(value)
        try:
            number = float(plain(value) if isinstance(value, str) else value)
        except (TypeError, ValueError, OverflowError):
            raise Unfit(f"`{name}` should be one number.") from None
        if not math.isfinite(number):
            raise Unfit(f"`{name}` should be a finite number.")
        if number < self.low:
            raise Unfit(f"`{name}` should be at least {self.low:g}, but it is {number:g}.")
        if number > self.high:
            raise Unfit(f"`{name}` should be at most {self.high:g}, but it is {number:g}.")
        return number


class Whole(Number):
    def read(self, name: str, value: Any) -> int:
        number = super().read(name, value)
        if not number.is_integer():
            raise Unfit(f"`{name}` should be a whole number, but it is {number:g}.")
        return int(number)


class Numbers(Form):
    def __init__(self, length: int, low: float = -math.inf, high: float = math.inf) -> None:
        self.length, self._each = length, Number(low, high)

    def read(self, name: str, value: Any) -> np.ndarray[Any, Any]:
        try:
            items = np.asarray(value, dtype=float).reshape(self.length)
        except (TypeError, ValueError, OverflowError):
            raise Unfit(f"`{name}` should be a list of {self.length} numbers.") from None
        return np.array([self._each.read(f"{name}[{i}]", item) for i, item in enumerate(items)])


def _unwrapped(value: Any) -> Any:
    """A list, array or Series of one item stands for that item."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if isinstance(value, np.ndarray):
        return value.item() if value.size == 1 else None
    return value[0] if isinstance(value, list | tuple) and len(value) == 1 else value
