"""What an answer does with its arguments: one is ignored, or is in effect something else."""

from collections.abc import Callable, Collection, Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from autograder.course.results import Phrase
from autograder.steps.explain.probing import Probe, Subject
from autograder.steps.explain.values import (
    SEQUENCES,
    Arguments,
    Tolerance,
    bulk,
    failed,
    flat,
    is_finite,
    is_stream,
    is_whole,
    numbers,
    same,
    size_of,
    with_argument,
)
from autograder.steps.explain.wording import say

SAME = Tolerance(1e-9, 1e-300)
MOST_PROBES = 12
Change = Callable[[Any], Any]


def ignored_argument(subject: Subject, unread: list[int], constants: list[str]) -> Phrase | None:
    """`unread` are the arguments that its code never names, and `constants` the notebook's."""
    probes = [probe for probe in subject.wrong if not failed(probe.yours)][-3:]
    for position in unread:
        if position < len(subject.names) and _is_ignored(subject, probes, position):
            name = subject.names[position]
            if len(constants) == 1:
                return say(
                    "Your function ignores its argument `{0}`, and reads the notebook's `{1}`.",
                    name,
                    constants[0],
                )
            return say("Your function ignores its argument `{0}`.", name)
    return None


def _is_ignored(subject: Subject, probes: list[Probe], position: int) -> bool:
    matters = False
    for probe in probes:
        call = _disturbed(probe.arguments, position)
        if call is None or not same(subject.yours(probe, [call])[0], probe.yours, SAME):
            return False
        [right] = subject.values(subject.rights[0], probe, [call])
        matters |= not failed(right) and not same(right, probe.right)
    return matters


def _disturbed(arguments: Arguments, position: int) -> Arguments | None:
    value: Any = arguments[position] if position < len(arguments) else None
    if isinstance(value, bool):
        value = not value
    elif is_whole(value):
        value = value // 2 if value > 3 else value + 1
    elif isinstance(value, float):
        value = 0.83 * value
    elif isinstance(value, np.ndarray) and value.dtype.kind == "f":
        value = value[::-1] * 0.83
    elif isinstance(value, dict):
        value = {k: v * 1.5 if isinstance(v, int | float) else v for k, v in value.items()}
    elif isinstance(value, pd.DataFrame):
        value = value[::-1].reset_index(drop=True)
    elif isinstance(value, str | list | np.ndarray):
        value = value[::-1] if len(value) > 1 else value * 2
    else:
        return None
    return with_argument(arguments, position, value)


def as_if_given(subject: Subject) -> Phrase | None:
    """The answer is what the model gives for other arguments, on every probe."""
    wrong = [p for p in subject.wrong if not failed(p.yours)][::-1][:MOST_PROBES]
    telling = [p for p in wrong if is_finite(p.yours) and size_of(p.arguments) > 0]
    has_fractions = any(np.any(flat(p.yours) * 840 % 1 > 1e-6) for p in telling)
    if len({repr(p.yours) for p in telling}) < 3 and not has_fractions and len(telling) < 8:
        return None  # a few round values could match by chance
    agreeing = [p for p in subject.probes if p.agrees and _can_refute(p.arguments)][:MOST_PROBES]
    if subject.random and len({repr(p.yours) for p in telling}) < 3:
        return None  # so could one share of a few draws
    cheapest = min(telling, key=lambda p: (size_of(p.arguments) < 8, bulk(p.arguments)))

    def gives(probe: Probe, change: Change) -> bool:
        try:
            call = change(probe.arguments)
        except (TypeError, ValueError, AttributeError, IndexError, ArithmeticError):
            return False
        [value] = subject.values(subject.rights[0], probe, [call])
        # A changed input can be one that the model refuses, such as an empty one.
        if failed(value):
            return probe is not cheapest and size_of(call) < size_of(probe.arguments)
        return same(probe.yours, value, SAME)

    def is_sharp(probe: Probe, change: Change) -> bool:
        """On a plateau of the model's, any of many changes would give the same result."""
        pairs = list(zip(change(probe.arguments), probe.arguments, strict=True))
        if not any(new is not old and isinstance(new, float) for new, old in pairs):
            return True
        nudged = tuple(new if new is old else 0.98 * new for new, old in pairs)
        return not same(subject.values(subject.rights[0], probe, [nudged])[0], probe.yours, SAME)

    for change, phrase in _changes(subject.names, cheapest.arguments):
        fits = all(gives(probe, change) for probe in [cheapest, *wrong, *agreeing])
        if fits and sum(is_sharp(probe, change) for probe in telling[:4]) >= min(2, len(telling)):
            return phrase
    return None


def _can_refute(arguments: Arguments) -> bool:
    """Tiny lists are often special cases. Plain numbers are not."""
    return size_of(arguments) > 3 or not any(map(_has_rows, arguments))


def _changes(names: list[str], arguments: Arguments) -> Iterator[tuple[Change, Phrase]]:
    usable = [
        (position, name, value)
        for position, (name, value) in enumerate(zip(names, arguments, strict=False))
        if not callable(value) and not is_stream(value)
    ]
    for position, name, value in usable:
        if _has_rows(value):
            alike = [i for i, _, other in usable if _has_rows(other) and len(other) == len(value)]
            for together in dict.fromkeys([tuple(alike), (position,)]):
                for change, phrase in _fewer_entries(name):
                    yield _applied(together, change), phrase
        for change, phrase in _changes_of_one(name, value):
            yield _applied([position], change), phrase
    for (i, first, a), (j, second, b) in combinations(usable, 2):
        if _has_rows(a) == _has_rows(b) and size_of(a) == size_of(b):
            phrase = say("Your function acts as if `{0}` and `{1}` were swapped.", first, second)
            yield _swapping(i, j), phrase


def _has_rows(value: Any) -> bool:
    return isinstance(value, (*SEQUENCES, str, pd.DataFrame))


def _applied(positions: Collection[int], change: Change) -> Change:
    return lambda call: tuple(change(x) if i in positions else x for i, x in enumerate(call))


def _swapping(i: int, j: int) -> Change:
    return lambda call: with_argument(with_argument(call, i, call[j]), j, call[i])


def _fewer_entries(name: str) -> Iterator[tuple[Change, Phrase]]:
    yield lambda x: x[:-1], say("Your function leaves out the last entry of `{0}`.", name)
    yield lambda x: x[1:], say("Your function leaves out the first entry of `{0}`.", name)
    yield lambda x: x[:1], say("Your function uses only the first entry of `{0}`.", name)
    yield lambda x: x[-1:], say("Your function uses only the last entry of `{0}`.", name)


def _changes_of_one(name: str, value: Any) -> Iterator[tuple[Change, Phrase]]:
    def as_if(code: str) -> Phrase:
        return say("Your function acts as if it had been given `{0}` for `{1}`.", code, name)

    if isinstance(value, list):
        yield lambda x: list(dict.fromkeys(x)), say("Your function ignores repeats in `{0}`.", name)
        yield sorted, as_if(f"sorted({name})")
    if isinstance(value, list | str):
        yield lambda x: x[::-1], as_if(f"{name}[::-1]")
    if isinstance(value, str):
        yield str.lower, as_if(f"{name}.lower()")
    if is_whole(value):
        yield lambda x: x + 1, as_if(f"{name} + 1")
        yield lambda x: x - 1, as_if(f"{name} - 1")
    if isinstance(value, float | np.ndarray) and numbers(value) is not None:
        yield lambda x: -x, as_if(f"-{name}")
        yield abs, as_if(f"abs({name})")
        yield lambda x: x**2, as_if(f"{name} ** 2")
        yield np.sqrt, as_if(f"sqrt({name})")
        yield lambda x: 1 / x, as_if(f"1 / {name}")
        yield lambda x: 1 - x, as_if(f"1 - {name}")
    if isinstance(value, np.ndarray) and value.ndim:
        phrase = say("Your function acts as if every entry of `{0}` were their mean.", name)
        yield lambda x: x * 0 + x.mean(axis=0), phrase
        yield lambda x: np.sort(x, axis=0), as_if(f"sorted({name})")
        if value.ndim == 2:
            yield np.transpose, as_if(f"{name}.T")


def remembers(subject: Subject) -> Phrase | None:
    probe = subject.culprit
    if probe and subject.exact:
        first, second = subject.samples(subject.runner, probe, probe.arguments, 2)
        if not failed(first) and same(first, first) and not same(first, second):
            return say(
                "Two calls with the same arguments give different results. Your function keeps "
                "something from one call to the next, or draws needless random numbers."
            )
    return None
