"""Tries many edits on one call, to find the few that are worth running the checks on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np

from autograder.base.faults import Fault
from autograder.steps.explain.examples.shrinking import cut_to
from autograder.steps.explain.place.edit import Edit
from autograder.steps.explain.probing import Probe, Subject
from autograder.steps.explain.values import (
    Arguments,
    failed,
    flat,
    is_whole,
    same,
    size_of,
    with_argument,
)

CHUNK_SECONDS = 0.03
FIRST_CHUNK = 16
RIVAL_SECONDS = 0.05
KEPT_FOR_CHECKS = 0.45  # of the budget, when screening cannot be sure
PILOT_RUNS = 24
USUAL_SQUARE = 1.15  # of a right value, standardised by that many runs
LOOP_ROUNDS = 5000
FEW_DRAWS, FEW_ROUNDS = 150, 20
SLOW_CALL = 1e-3


class Screen:
    def __init__(self, subject: Subject, probe: Probe) -> None:
        self._subject, self._probe = subject, probe
        self._errors: dict[Edit, float] = {}  # of the edits that ran and changed the result
        self._mended: list[Edit] = []  # those that were right on this call
        self.matching: list[Edit] = []  # those that were right on other calls too
        self._call, self._yours, self._right = probe.arguments, probe.yours, probe.right
        for most in (60, 12) if subject.random else ():
            if size_of(self._call) > 2000 or subject.cost(probe, self._call) > SLOW_CALL:
                call = cut_to(probe.arguments, most)
                [right] = subject.values(subject.rights[0], probe, [call])
                if not failed(right):
                    self._call, self._right = call, right
                    [self._yours] = subject.yours(probe, [call])
        if subject.random:
            self._lower_counts()
        self.cost = 2e-4 + subject.cost(probe, self._call)  # of trying one edit
        is_sure = subject.exact and not probe.slack > 1e-4 * _scale(self._right)
        self._reserve = subject.runner.left * (0.1 if is_sure else KEPT_FOR_CHECKS)
        self._others: list[tuple[Edit, Any]] = []  # each different result that is not the model's
        self._seen = {flat(self._yours).tobytes()}
        self._tried: set[tuple[str, int, str]] = set()

    def _lower_counts(self) -> None:
        """An edit may square a count of draws, and then run for seconds inside NumPy."""
        subject, probe = self._subject, self._probe
        for position, count in enumerate(self._call):
            is_slow = subject.cost(probe, self._call) > SLOW_CALL
            few = FEW_ROUNDS if is_slow else FEW_DRAWS
            if is_whole(count) and count > 2 * few:
                call = with_argument(self._call, position, few + position)
                [right] = subject.values(subject.rights[0], probe, [call])
                [yours] = subject.yours(probe, [call])
                is_cheaper = subject.cost(probe, call) < 0.9 * subject.cost(probe, self._call)
                if is_cheaper and not failed(right) and same(yours, right) <= self._is_hidden():
                    self._call, self._yours, self._right = call, yours, right

    def _is_hidden(self) -> bool:
        """Whether only a check sees the fault, and this call does not."""
        return same(self._yours, self._right)

    @cached_property
    def _distance(self) -> Callable[[Any], float]:
        return self._random_distance() if self._subject.random else self._exact_distance()

    def run(self, edits: list[Edit]) -> Iterator[Edit]:
        """Those that give the model's values as they are found, then those that might do."""
        yield from self.matches(edits)
        possible = [(self._distance(value), edit) for edit, value in self._others]
        self._others = []
        near = [(not edit.only_removes, round(3 * far), edit) for far, edit in possible if far < 1]
        ordered = [entry[-1] for entry in sorted(near, key=lambda entry: entry[:2])]
        yield from self._agreeing(ordered) if self._subject.exact else ordered

    def matches(self, edits: list[Edit]) -> Iterator[Edit]:
        for chunk in _chunks(edits, max(4, int(CHUNK_SECONDS / self.cost))):
            if self._subject.runner.left <= self._reserve:
                break
            matches = []
            for edit, value in self._results(chunk):
                if same(value, self._right):
                    matches.append(edit)
                elif not failed(value) and (key := flat(value).tobytes()) not in self._seen:
                    self._seen.add(key)
                    self._others.append((edit, value))
                    self._errors[edit] = _error(value, self._right)
            self._mended += matches
            self.matching += (found := self._agreeing(matches))
            yield from found

    def also_matching(self, edits: list[Edit]) -> list[Edit]:
        """Those of them that give the model's values, whether or not they were tried before."""
        if self._is_hidden():
            return []  # any harmless edit would match
        untried = (edit for edit in edits if edit.change() not in self._tried)
        results = self._results([*islice(untried, max(4, int(RIVAL_SECONDS / self.cost)))])
        self.matching += self._agreeing([e for e, value in results if same(value, self._right)])
        changes = {edit.change() for edit in edits}
        return [edit for edit in self.matching if edit.change() in changes]

    def just_like(self, edit: Edit, others: list[Edit]) -> list[Edit]:
        """The others that give what `edit` does, on calls that it mends and on one more."""
        subject = self._subject
        probes = [*subject.wrong[-1:], *[p for p in subject.probes if p.agrees][-1:]]
        cheap = [(p, p.arguments) for p in probes if subject.cost(p, p.arguments) < CHUNK_SECONDS]
        for like, call in [(self._probe, self._call), *cheap]:
            if others:
                own, *values = self._values([edit, *others], like, call)
                others = [e for e, value in zip(others, values, strict=True) if same(value, own)]
        return others

    def changing(self, edits: list[Edit]) -> list[Edit]:
        """Those that change the answer's wrong result."""
        pairs = zip(edits, self._values(edits, self._probe, self._call), strict=True)
        return [edit for edit, value in pairs if not same(value, self._yours)]

    def _results(self, edits: list[Edit]) -> Iterator[tuple[Edit, Any]]:
        """Of those whose code has not been tried."""
        new = []
        for edit in edits:
            if (change := edit.change()) not in self._tried:
                self._tried.add(change)
                new.append(edit)
        return zip(new, self._values(new, self._probe, self._call), strict=True)

    def pairs(self, edits: list[Edit]) -> list[Edit]:
        """For two mistakes: each edit that helped, with each likely one elsewhere."""
        before = _error(self._yours, self._right)
        helped = sorted((e for e in self._errors if self._errors[e] < before), key=self._merit)
        firsts = dict.fromkeys([*self._mended[:3], *helped[:4], *list(self._errors)[:4]])
        seconds = list(dict.fromkeys([*helped[:40], *edits[:120]]))
        found = (_joined(first, second) for second in seconds for first in firsts)
        return [edit for edit in found if edit]

    def _merit(self, edit: Edit) -> float:
        return edit.size + 2 * self._errors[edit] / _error(self._yours, self._right)

    def _agreeing(self, edits: list[Edit]) -> list[Edit]:
        """Those that also give the model's values on other calls."""
        subject = self._subject
        usable = [p for p in subject.probes if p.agrees and p is not self._probe]
        others = [*subject.wrong[:0:-1][:: 1 + len(subject.wrong) // 3], *usable[-2:]]
        for probe in others:
            if edits and (subject.exact or probe.agrees):
                pairs = zip(edits, self._values(edits, probe, probe.arguments), strict=True)
                loose = replace(subject.tolerance, atol=probe.slack + 1e-9)
                edits = [edit for edit, value in pairs if same(value, probe.right, loose)]
        return edits

    def _values(self, edits: Sequence[Edit], like: Probe, call: Arguments) -> list[Any]:
        if not edits:
            return []
        batch = self._subject.batch(like, [call] * len(edits))
        rounds = LOOP_ROUNDS + int(1e7 * self._subject.cost(like, call))
        try:
            return self._subject.runner.screen(batch, [edit.change(rounds) for edit in edits])
        except Fault:
            return [None] * len(edits)

    def _exact_distance(self) -> Callable[[Any], float]:
        """Below 1 within what the check allows, where it allows more than the model's value."""
        right, slack = flat(self._right), self._probe.slack

        def distance(value: Any) -> float:
            found = flat(value)
            if found.shape != right.shape or not right.size or not slack:
                return np.inf
            return float(np.max(np.abs(found - right))) / slack

        return distance

    def _random_distance(self) -> Callable[[Any], float]:
        """Below 1 for a value that the model could have given."""
        subject = self._subject
        count = int(np.clip(0.1 / subject.cost(self._probe, self._call), 6, PILOT_RUNS))
        runs = [flat(v) for v in subject.samples(subject.rights[0], self._probe, self._call, count)]
        if len({run.shape for run in runs}) > 1 or not runs[0].size:
            return lambda value: 0
        centre, scale = np.mean(runs, axis=0), np.std(runs, axis=0, ddof=1)
        varies = scale > 1e-9 * np.abs(centre)
        scale = np.where(varies, scale, 1e-3 * np.abs(centre) + 1e-9)

        def distance(value: Any) -> float:
            found = flat(value)
            if found.shape != centre.shape:
                return np.inf
            usable = np.isfinite(centre)
            squares = np.minimum(((found - centre) / scale)[usable] ** 2, 100)
            if not squares.size:
                return 0
            ratio = float(squares.mean()) / (USUAL_SQUARE * max(float(varies.mean()), 0.1))
            if varies.sum() < 20:  # too few to tell that they vary too little
                return max(0, ratio - 2) / (1 + 15 / len(squares))
            return float(abs(np.log(ratio))) / (0.7 + 10 / len(squares))

        return distance


def _chunks(edits: list[Edit], most: int) -> Iterator[list[Edit]]:
    """Small at first, since the repair is usually among the first few."""
    start, count = 0, min(FIRST_CHUNK, most)
    while start < len(edits):
        yield edits[start : start + count]
        start, count = start + count, min(2 * count, most)


def _joined(first: Edit, second: Edit) -> Edit | None:
    splices = tuple(sorted(first.splices + second.splices))
    is_apart = all(a[1] < b[0] for a, b in pairwise(splices))
    if first.definition is second.definition and is_apart and first.size + second.size <= 3.2:
        size, parts = first.size + second.size, (first, second)
        return replace(first, splices=splices, size=size, second=second, parts=parts)
    return None


def _error(value: Any, right: Any) -> float:
    """Each wrong entry counts, and then how far off it is."""
    found, wanted = flat(value), flat(right)
    if found.shape != wanted.shape or not wanted.size:
        return 3
    gaps = np.nan_to_num(np.abs(found - wanted) / (np.abs(found) + np.abs(wanted) + 1e-12), nan=1)
    return float(np.mean(0.1 * (gaps > 1e-6) + gaps)) + 1e-12


def _scale(value: Any) -> float:
    return float(np.max(np.abs(flat(value)), initial=1e-3))
