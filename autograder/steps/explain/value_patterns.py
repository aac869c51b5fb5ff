"""How a wrong value relates to the right one, if one simple change makes it pass."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from autograder.course.results import Phrase
from autograder.rule import read
from autograder.rule.values import Value
from autograder.steps.check.value_scoring import judged
from autograder.steps.explain.wording import say

# A wide tolerance lets almost any change pass, so a slip must also fit within this share.
CLOSE = 0.05
MOST_LEFT = 0.25  # of the gap to the right value, once the slip is allowed for
SMALL_COUNT = 10


@np.errstate(all="ignore")
def value_pattern(task: Value, got: Any, right: Any) -> Phrase | None:
    """If two changes would each do, neither is named."""
    if isinstance(got, str) and got.strip().endswith(("%", "\uff05")) and read.numeric_kind(right):
        return say("Yours is a percentage, as text. The task asks for a number.")
    if isinstance(right, pd.DataFrame) and isinstance(got, pd.DataFrame):
        changes: Any = [(got.T, say("Yours has its rows and columns swapped."))]
    elif read.numeric_kind(got) and read.numeric_kind(right) in ("f", "i"):
        changes = _undone(np.asarray(got, float), np.asarray(right, float))
    else:
        return None
    found = [why for value, why in changes if all(v.passed for v in judged(task, value, right))]
    return found[0] if len(found) == 1 else None


def _undone(got: Any, right: Any) -> Iterator[tuple[Any, Phrase]]:
    """Each slip that fits closely, with the value as it would be without it."""
    if got.ndim == 2:
        yield got.T, say("Yours has its rows and columns swapped.")
    got, right = got.squeeze(), right.squeeze()
    if got.shape != right.shape:
        return
    if got.ndim == 1 and got.size > 2 and np.allclose(np.sort(got), np.sort(right)):
        yield right, say("Yours has the right numbers, in another order.")
    if _close(got, right) and any(np.array_equal(got, right.round(places)) for places in range(4)):
        yield right, say("Yours is the right value, but rounded more than the task allows.")
    # Anything can give a lone 0 or 1. And near either end, a share's error is large beside it.
    shares = _are_shares(right) and _are_shares(got) and (got.ndim or got % 1)
    if shares and _size(1 - got - right) <= min(CLOSE, MOST_LEFT * _size(got - right)):
        yield 1 - got, say("Yours is one minus the right value: the share of the opposite event.")
    for undone, slipped, why in _slips(got, right):
        explains = _size(got - slipped) <= MOST_LEFT * _size(got - right)
        if explains and _close(undone, right) and _close(got, slipped):
            yield undone, why


def _slips(got: Any, right: Any) -> Iterator[tuple[Any, Any, Phrase]]:
    """The value without the slip, the right one with it, and its name."""
    if _are_shares(right):
        why = say("Yours is 100 times the right value: a percentage, not a share.")
        yield got / 100, right * 100, why
    if _are_shares(got):
        why = say("Yours is a hundredth of the right value: a share, not a percentage.")
        yield got * 100, right / 100, why
    yield -got, -right, say("Yours has the opposite sign.")
    whole = not (np.any(got % 1) or np.any(right % 1))  # small counts are related by accident
    if not whole or got.ndim or max(got, right) > SMALL_COUNT:
        why = say("Yours is the square of the right value, as a variance is of an sd.")
        yield np.sqrt(got), right**2, why
        why = say("Yours is the square root of the right value, as an sd is of a variance.")
        yield got**2, np.sqrt(right), why
    if not whole:
        yield 1 / got, 1 / right, say("Yours is one divided by the right value.")
        yield np.exp(got), np.log(right), say("Yours is the logarithm of the right value.")
        yield np.log(got), np.exp(right), say("The right value is the logarithm of yours.")


def _are_shares(values: Any) -> bool:
    return not np.any((values < 0) | (values > 1))


def _size(values: Any) -> float:
    """Of the largest entry. The task itself judges where NaN may be."""
    return float(np.max(np.abs(values), initial=0, where=~np.isnan(values)))


def _close(values: Any, to: Any) -> bool:
    return _size(values - to) <= CLOSE * _size(to) < np.inf
