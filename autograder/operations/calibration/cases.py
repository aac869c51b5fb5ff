"""Measures an open case over many students' ids."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.operations.calibration.rates import Row
from autograder.operations.calibration.trial import stage_reason
from autograder.rule.open_case import OpenCase, Route
from autograder.rule.task import Check

IDS, IDS_WITH_A_SAMPLER, QUICK_IDS = 2000, 200, 4
WRONG_ROUTE_LOSES = 0.95
UNEARNED = 0.1  # the most that copying or guessing may earn, on average
CLASSMATES = 3  # for each student
GUESSES, GUESSED_ON = 80, 200


@dataclass(frozen=True)
class Dealt:
    student: str
    facts: Any


def case_rows(case: OpenCase, quick: bool, seed: int) -> Iterator[Row]:
    count = QUICK_IDS if quick else IDS_WITH_A_SAMPLER if case.sampler else IDS
    students, started = [f"calibration {seed}-{n}" for n in range(count)], time.process_time()
    dealt = [Dealt(student, case.analyse(case.cases.of(student))) for student in students]
    each = (time.process_time() - started) / count
    yield Row("CPU time to deal and analyse a case", f"{1000 * each:.1f} ms", True)
    unclear = [one.student for one in dealt if not case.is_clear_cut(one.facts)]
    yield _counted("Clear-cut", count, [f"Not for the id {student!r}." for student in unclear])
    untold = [f"Not for the id {one.student!r}." for one in dealt if not case.tell(one.facts)]
    yield _counted("Feedback says what the data showed", count, untold)
    if len(case.sound_routes) < 2:
        yield Row("At least two sound routes", str(len(case.sound_routes)), False)
    few = dealt[: 1 if quick else IDS_WITH_A_SAMPLER]
    right: list[Mapping[str, Any]] = []
    for route in case.sound_routes:
        tried = few if route.sampler else dealt
        found = _findings(case, route, tried)
        right = max(right, found, key=len)
        misses = map(_miss, [case] * len(found), found, tried)
        yield _counted(f"Full marks: {route.title}", len(found), list(filter(None, misses)))
    for route in case.wrong_routes:
        tried = few if route.sampler else dealt[:IDS_WITH_A_SAMPLER]
        found = _findings(case, route, tried)
        shares = np.array([_share(case, *pair) for pair in zip(found, tried, strict=True)])
        lost = int(np.sum(shares < 1))
        enough = lost >= WRONG_ROUTE_LOSES * len(shares) - quick
        measured = f"{lost}/{len(shares)}, earning {shares.mean():.0%}"
        yield Row(f"Loses marks: {route.title}", measured, enough)
    if len(right) > 1 and not quick:  # a few ids could not tell 5% from 25%
        yield from _unearned(case, dealt, right)


def _unearned(
    case: OpenCase, dealt: Sequence[Dealt], right: Sequence[Mapping[str, Any]]
) -> Iterator[Row]:
    copied = [
        _share(case, right[(place + step) % len(right)], one)
        for place, one in enumerate(dealt)
        for step in range(1, CLASSMATES + 1)
    ]
    share = float(np.mean(copied))
    yield Row("A classmate's findings earn", f"{share:.1%}", share < UNEARNED)
    # Each check gets its own best guess, which no one set of findings could beat.
    guesses = [*right[:GUESSES], *_typical(right)]
    earned = 0.0
    for check in case.checks:
        best = max(guesses, key=lambda guess: _hits(case, check, guess, dealt[-GUESSED_ON:]))
        earned += check.weight * _hits(case, check, best, dealt) / len(dealt)
    share = earned / sum(check.weight for check in case.checks)
    yield Row("The best constant guess earns", f"{share:.1%}", share < UNEARNED)


def _typical(right: Sequence[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
    """Median numbers, beside each of some students' choices."""
    numbers = [name for name, value in right[0].items() if np.asarray(value).dtype.kind == "f"]
    medians = {name: np.median([one[name] for one in right], axis=0) for name in numbers}
    return ({**one, **medians} for one in right[:10])


def _findings(case: OpenCase, route: Route, dealt: Sequence[Dealt]) -> list[Mapping[str, Any]]:
    return [route.findings(case.cases.of(one.student), one.student) for one in dealt]


def _hits(case: OpenCase, check: Check, findings: Any, dealt: Sequence[Dealt]) -> int:
    return sum(not case.judge(check, findings, one.facts).rejects for one in dealt)


def _share(case: OpenCase, findings: Any, one: Dealt) -> float:
    earned = sum(check.weight * _hits(case, check, findings, [one]) for check in case.checks)
    return earned / sum(check.weight for check in case.checks)


def _miss(case: OpenCase, findings: Any, one: Dealt) -> str:
    stages = (case.judge(check, findings, one.facts) for check in case.checks)
    reasons = (stage_reason(stage) for stage in stages if stage.rejects)
    return next((f"For the id {one.student!r}: {reason}" for reason in reasons), "")


def _counted(claim: str, count: int, failures: Sequence[str]) -> Row:
    return Row(claim, f"{count - len(failures)}/{count}", not failures, "".join(failures[:1]))
