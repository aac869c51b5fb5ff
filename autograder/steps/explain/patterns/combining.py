"""Finds answers that are right when there is nothing to combine, along one axis of an array."""

from typing import Any

import numpy as np

from autograder.course.results import Phrase
from autograder.steps.explain.probing import Probe, Subject
from autograder.steps.explain.values import Arguments, flat, is_finite, same
from autograder.steps.explain.wording import say


def combining(subject: Subject) -> Phrase | None:
    probes = subject.wrong[-3:] if subject.exact else []
    for position, name in enumerate(subject.names if probes else ()):
        shapes = [getattr(probe.arguments[position], "shape", ()) for probe in probes]
        for axis in range(min(2, *map(len, shapes))):
            lengths = [shape[axis] for shape in shapes]
            if all(map(_is_right_when_alike, [subject] * len(probes), probes, lengths)):
                if len(shapes[0]) == 1:
                    entries = say("entries of `{0}`", name)
                else:
                    entries = say("columns of `{0}`", name) if axis else say("rows of `{0}`", name)
                return say(
                    "Your function is right when the {0}, and the values that go with them, are "
                    "all the same. So look at how it treats ones that differ, and combines them.",
                    entries,
                )
    return None


def _is_right_when_alike(subject: Subject, probe: Probe, length: int) -> bool:
    if length < 2:
        return False
    calls = [_all_alike(probe.arguments, length, kept) for kept in (0, length - 1)]
    first, last = subject.values(subject.rights[0], probe, calls)
    # A result that no longer depends on the values, such as a spread of 0, is right too easily.
    if not is_finite([first, last]) or flat(first).shape != flat(last).shape:
        return False
    if not flat(first).size or np.mean(flat(first) != flat(last)) < 0.6 or same(first, last):
        return False
    return same(subject.yours(probe, calls), [first, last])


def _all_alike(arguments: Arguments, length: int, kept: int) -> Arguments:
    def repeat(value: Any) -> Any:
        if not isinstance(value, np.ndarray) or length not in value.shape:
            return value
        if value.ndim == 1 and abs(value.sum() - 1) < 1e-9:  # weights
            return np.full(length, 1 / length)
        return value.take([kept] * length, axis=value.shape.index(length))

    return tuple(map(repeat, arguments))
