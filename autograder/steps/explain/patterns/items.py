"""What is out of order, missing or extra in a list, an array, a text or a dict."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.course.results import Phrase
from autograder.steps.explain.patterns.relations import Pair
from autograder.steps.explain.values import SEQUENCES, numbers, same
from autograder.steps.explain.wording import say

SIZED = (*SEQUENCES, str, dict, set)
Holds = Callable[[Any, Any], Any]  # of the answer's value and the right one


def arrangement(what: Phrase, pairs: list[Pair]) -> Phrase | None:
    wrong = [pair for pair in pairs if not same(pair.yours, pair.right)]
    if wrong and _always(lambda y, r: y is None, wrong):
        if _always(lambda y, r: y is None, pairs):
            return say("{0} is `None`: no value is returned.", what)
        return say("{0} is `None` on some inputs: one path returns no value.", what)
    if not wrong or not _always(lambda y, r: isinstance(y, SIZED) and isinstance(r, SIZED), pairs):
        return None
    if len(wrong) > 1 or len(wrong[0].right) > 3:
        for holds, phrase in _rearranged(what):
            if _always(holds, pairs):
                return phrase
    for holds, phrase in _incomplete(what) if len(wrong) > 2 else ():
        if _always(holds, wrong):
            return phrase
    return None


def _always(holds: Holds, pairs: list[Pair]) -> bool:
    try:
        return all(holds(pair.yours, pair.right) for pair in pairs)
    except (TypeError, ValueError, AttributeError, LookupError):
        return False


def _bag(value: Any) -> Counter[str]:
    """Its entries. That of a table, or of a list of pairs, is a whole row."""
    if (found := numbers(value)) is not None:
        return Counter(" ".join(f"{x:.7g}" for x in np.ravel(row)) for row in found)
    return Counter(map(repr, value.items() if isinstance(value, dict) else value))


def _has_same_entries(yours: Any, right: Any) -> bool:
    ours, theirs = numbers(yours), numbers(right)
    if ours is None or theirs is None:
        return type(yours) is type(right) and _bag(yours) == _bag(right)
    if isinstance(right, list) and theirs.ndim > 1:
        return _bag(yours) == _bag(right)
    return ours.shape == theirs.shape and same(np.sort(ours, None), np.sort(theirs, None))


def _rearranged(what: Phrase) -> Iterator[tuple[Holds, Phrase]]:
    yield (
        lambda y, r: np.ndim(r) == 2 and same(y, np.transpose(r)),
        say("{0} is transposed: its rows should be its columns.", what),
    )
    yield lambda y, r: same(y, r[::-1]), say("{0} is in reverse order.", what)
    yield (
        lambda y, r: y.lower() == r.lower(),
        say("{0} differs from the right text only in upper and lower case.", what),
    )
    yield (
        lambda y, r: "".join(y.split()) == "".join(r.split()),
        say("{0} differs from the right text only in its spaces.", what),
    )
    yield (
        lambda y, r: len(y) == len(r) and _has_same_entries(y, r),
        say("{0} has the right entries, but in the wrong order.", what),
    )


def _incomplete(what: Phrase) -> Iterator[tuple[Holds, Phrase]]:
    yield lambda y, r: same(y, r[:-1]), say("{0} lacks its last entry, when it is wrong.", what)
    yield lambda y, r: same(y, r[1:]), say("{0} lacks its first entry, when it is wrong.", what)
    yield (
        lambda y, r: same(y[:-1], r),
        say("{0} has one entry too many at its end, when it is wrong.", what),
    )
    yield (
        lambda y, r: same(y[1:], r),
        say("{0} has one entry too many at its start, when it is wrong.", what),
    )
    yield (
        lambda y, r: set(_bag(y)) == set(_bag(r)) and _bag(y) < _bag(r),
        say("{0} leaves out entries that should be repeated.", what),
    )
    yield (
        lambda y, r: set(_bag(y)) == set(_bag(r)) and _bag(y) > _bag(r),
        say("{0} repeats entries that it should not.", what),
    )
    yield (
        lambda y, r: len(y) < len(r) and same(y, r[: len(y)]),
        say("{0} is right as far as it goes, but it stops too soon.", what),
    )
    yield (
        lambda y, r: _bag(y) < _bag(r),
        say("{0} holds nothing wrong, but some entries are missing.", what),
    )
    yield (
        lambda y, r: _bag(y) > _bag(r),
        say("{0} holds all that it should, but also entries that do not belong.", what),
    )
