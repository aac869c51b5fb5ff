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
    """Each slip, with the value as it would be without it."""
    if np.all((right >= 0) & (right <= 1)):
        yield got / 100, say("Yours is 100 times the right value: a percentage, not a share.")
        yield 1 - got, say("Yours is one minus the right value: the share of the opposite event.")
    if np.all((got >= 0) & (got <= 1)):
        yield got * 100, say("Yours is a hundredth of the right value: a share, not a percentage.")
    yield -got, say("Yours has the opposite sign.")
    if got.ndim == 2:
        yield got.T, say("Yours has its rows and columns swapped.")
    if got.shape != right.shape:
        return
    if got.ndim == 1 and got.size > 2 and np.allclose(np.sort(got), np.sort(right)):
        yield right, say("Yours has the right numbers, in another order.")
    if np.any(got) and any(np.array_equal(got, right.round(places)) for places in range(4)):
        yield right, say("Yours is the right value, but rounded more than the task allows.")
    yield np.sqrt(got), say("Yours is the square of the right value, as a variance is of an sd.")
    yield got**2, say("Yours is the square root of the right value, as an sd is of a variance.")
    if np.any(got % 1) or np.any(right % 1):  # small counts are related by accident
        yield 1 / got, say("Yours is one divided by the right value.")
        yield np.exp(got), say("Yours is the logarithm of the right value.")
        yield np.log(got), say("The right value is the logarithm of yours.")
