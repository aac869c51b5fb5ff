"""Which inputs an answer is wrong on: those with ties, say, and no others.

Many features go together, so a feature is blamed only if taking it away makes the answer right.
"""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.course.results import Phrase
from autograder.rule.domain.features import features_of
from autograder.steps.explain.probing import Probe, Subject
from autograder.steps.explain.values import (
    SEQUENCES,
    Arguments,
    failed,
    flat,
    is_finite,
    is_whole,
    mapped,
    numbers,
    same,
    with_argument,
)
from autograder.steps.explain.wording import say

ENOUGH_PROBES = 8
ENOUGH_RIGHT = 2
TRIED_WITHOUT = 4
MOST_REFUTING = 40
EXTREME = 30  # exp() of a number beyond this swamps, or is lost beside, 1
Change = Callable[[Any], Any]


@dataclass(frozen=True)
class Condition:
    phrase: Phrase
    holds: str | Change  # a feature that the rule knows, or a test of the argument
    without: Change | None = None  # the argument, rid of the feature
    otherwise: Change | None = None  # another way, where the first changes much else too

    def holds_for(self, value: Any, features: Callable[[], set[str]]) -> bool:
        if isinstance(self.holds, str):
            return self.holds in features()
        try:
            return bool(self.holds(value))
        except (TypeError, ValueError, AttributeError):
            return False


def condition(subject: Subject) -> Phrase | None:
    judged = [probe for probe in subject.probes if not failed(probe.right)]
    wrong, right = [p for p in judged if not p.agrees], [p for p in judged if p.agrees]
    if not subject.exact or not subject.wrong or not right or len(judged) < ENOUGH_PROBES:
        return None
    names = subject.names[: min(len(probe.arguments) for probe in judged)]
    found = next(_explaining(subject, names, wrong, right), None)
    return found and say("On the inputs tried, your function is wrong only when {0}.", found)


def _explaining(
    subject: Subject, names: list[str], wrong: list[Probe], right: list[Probe]
) -> Iterator[Phrase]:
    known: dict[tuple[Probe, int], set[str]] = {}

    def has(probe: Probe, position: int, option: Condition) -> bool:
        def features() -> set[str]:
            if (probe, position) not in known:
                found = features_of([probe.arguments[position]])
                known[probe, position] = {feature.name for feature in found}
            return known[probe, position]

        return option.holds_for(probe.arguments[position], features)

    yield from _on_a_boundary(subject, names, wrong, right)
    for options in zip(*map(_conditions, names), strict=True):
        for position, option in enumerate(options):
            if not all(has(probe, position, option) for probe in wrong):
                continue
            others = sum(not has(probe, position, option) for probe in right)
            if option.without is None:
                is_cause = others >= ENOUGH_RIGHT and others == len(right)
            else:
                # What nearly every input has cannot be what sets the wrong ones apart.
                is_cause = others >= len(right) / 4
                is_cause = is_cause and _is_right_without(subject, position, option.without)
            if is_cause and option.otherwise:
                is_cause = _is_right_after(subject, position, option.otherwise)
            if is_cause and not _is_mended_anyway(subject, position, option):
                yield option.phrase


def _is_right_after(subject: Subject, position: int, change: Change) -> bool:
    for probe in subject.wrong[-TRIED_WITHOUT:]:
        try:
            value = mapped(probe.arguments[position], change)
        except (TypeError, ValueError, AttributeError):
            return False
        call: Arguments = with_argument(probe.arguments, position, value)
        [right] = subject.values(subject.rights[0], probe, [call])
        if not same(subject.yours(probe, [call])[0], right) or np.isnan(flat(right)).any():
            return False
    return True


def _is_mended_anyway(subject: Subject, position: int, option: Condition) -> bool:
    """By a change that keeps the feature, as when what matters is equalling another argument."""
    values = [probe.arguments[position] for probe in subject.wrong[-TRIED_WITHOUT:]]
    if not all(isinstance(value, np.ndarray) and value.dtype.kind == "f" for value in values):
        return False
    nudge = (lambda x: 1.001 * x + 1e-3) if option.holds == "ties" else (lambda x: 1.001 * x)
    return _is_right_after(subject, position, nudge)


def _is_right_without(subject: Subject, position: int, change: Change) -> bool:
    """Tries to refute the claim on varied probes, each rid of the feature."""
    if not _is_right_after(subject, position, change):
        return False
    like, shuffler = subject.wrong[0], random.Random(0)
    probes = [probe for probe in subject.probes if probe.batch.stand_ins == like.batch.stand_ins]
    calls, before = [], []
    for probe in probes[:MOST_REFUTING]:
        with suppress(TypeError, ValueError, AttributeError):
            value = probe.arguments[position]
            values = [value]
            if isinstance(value, list) and value != sorted(value):
                values += [shuffler.sample(value, len(value)) for _ in range(3)]
            for varied, other in zip(
                values * 3, [probe, *shuffler.choices(probes, k=4)], strict=False
            ):
                pairs = zip(probe.arguments, other.arguments, strict=True)
                mixed = tuple(b if isinstance(b, int | float) else a for a, b in pairs)
                calls.append(with_argument(mixed, position, mapped(varied, change)))
                before.append(probe.right)
    each = zip(
        subject.yours(like, calls),
        subject.values(subject.rights[0], like, calls),
        before,
        strict=True,
    )
    usable = [found for found in each if not failed(found[1]) and is_finite(found[1])]
    if not usable or not all(same(yours, right) for yours, right, _ in usable):
        return False
    # If the task is trivial without the feature, being right there says nothing.
    _, after, was = zip(*usable, strict=True)
    is_varied = len(set(map(repr, after))) >= min(3, len(set(map(repr, was))))
    return is_varied and _entries(after) >= 0.6 * _entries(was)


def _entries(values: Iterable[Any]) -> int:
    return sum(len(value) if isinstance(value, (*SEQUENCES, dict)) else 1 for value in values)


def _each(change: Change) -> Change:
    """Applies a NumPy function to a number, a list or an array, keeping which it is."""

    def apply(value: Any) -> Any:
        if numbers(value) is None:
            return value
        found = change(np.asarray(value))
        return found if isinstance(value, np.ndarray) else found.tolist()

    return apply


def _letters(keep: Callable[[str], str]) -> Change:
    return lambda x: keep(x) if isinstance(x, str) else [keep(item) for item in x]


def _untied(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype.kind != "f":
            raise TypeError("Labels and counts would become something else")
        return value + 1e-3 * np.linspace(0, 1, value.size).reshape(value.shape)
    kept = list(dict.fromkeys(value))
    return "".join(kept) if isinstance(value, str) else kept


def _conditions(name: str) -> list[Condition]:
    return [
        Condition(say("`{0}` is empty", name), "empty"),
        Condition(say("`{0}` has just one entry or row", name), lambda x: len(x) == 1),
        Condition(say("`{0}` has at most one entry", name), lambda x: len(x) <= 1),
        Condition(say("`{0}` has just one column", name), lambda x: x.shape[1:] == (1,)),
        Condition(
            say("`{0}` is given as integers, not as floats", name),
            "integers",
            _each(lambda x: x.astype(float)),
        ),
        Condition(
            say("`{0}` holds an infinite value", name),
            "infinite",
            _each(lambda x: np.where(np.isinf(x), np.sign(x), x)),
        ),
        Condition(say("`{0}` is 0", name), lambda x: np.ndim(x) == 0 and x == 0),
        Condition(say("`{0}` has upper-case letters", name), "uppercase", _letters(str.lower)),
        Condition(
            say("`{0}` has spaces at an end or in a row, or tabs or line breaks", name),
            lambda x: x != " ".join(x.split()),
            lambda x: " ".join(x.split()),
        ),
        Condition(
            say("`{0}` has punctuation", name),
            "punctuation",
            _letters(lambda text: "".join(c for c in text if c.isalnum() or c.isspace())),
        ),
        Condition(
            say("`{0}` has spaces", name), "spaces", _letters(lambda text: "".join(text.split()))
        ),
        Condition(
            say("`{0}` holds a zero", name),
            lambda x: np.ndim(x) and (flat(x) == 0).any() and set(flat(x)) - {0, 1},
            _each(lambda x: np.where(x == 0, np.abs(x).max() + 1, x)),
        ),
        Condition(
            say("`{0}` holds numbers far from zero", name),
            lambda x: np.asarray(x).dtype.kind == "f" and np.abs(flat(x)).max() > EXTREME,
            _each(lambda x: x * (5 / np.abs(x[np.isfinite(x)]).max())),
            _each(lambda x: np.clip(x, -5, 5)),
        ),
        Condition(say("`{0}` has equal entries", name), "ties", _untied),
        Condition(
            say("`{0}` is negative, or holds a negative number", name),
            "negative",
            _each(np.abs),
            _each(lambda x: x - x.min(initial=0) + 1),
        ),
        Condition(
            say("`{0}` is not in increasing order", name),
            "unsorted",
            lambda x: np.sort(x) if isinstance(x, np.ndarray) else sorted(x),
        ),
        Condition(
            say("`{0}` has an even length", name), lambda x: len(x) % 2 == 0, lambda x: x[:-1]
        ),
        Condition(say("`{0}` has an odd length", name), lambda x: len(x) % 2, lambda x: x[:-1]),
    ]


def _on_a_boundary(
    subject: Subject, names: list[str], wrong: list[Probe], right: list[Probe]
) -> Iterator[Phrase]:
    """A number among the arguments equals an entry of another, and moving it a hair mends it."""

    def ties(probe: Probe, i: int, j: int) -> bool:
        return bool(np.isin(flat(probe.arguments[i]), flat(probe.arguments[j])).any())

    for i, (name, value) in enumerate(zip(names, wrong[0].arguments, strict=False)):
        for j, other in enumerate(names if is_whole(value) or isinstance(value, float) else ()):
            is_tied = all(ties(p, i, j) for p in wrong) and not all(ties(p, i, j) for p in right)
            if is_tied and _is_right_after(subject, i, lambda x: x + 1e-3):
                yield say("`{0}` is exactly equal to a value of `{1}`", name, other)
