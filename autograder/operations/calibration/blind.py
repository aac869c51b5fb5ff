"""Runs a task's blind answers through its checks, on several course secrets."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial

from autograder.base.limits import Limits
from autograder.course.blind_answers import BlindAnswer, blind_answers
from autograder.operations.calibration.trial import (
    Trials,
    candidate_for,
    first_clear_failure,
    first_failure,
    reason,
)


@dataclass(frozen=True)
class BlindRate:
    function: str
    label: str
    right: bool
    secrets: int  # none, if a quick run left it out
    misjudged: int  # the secrets on which a right answer lost marks, or a wrong one kept them
    reason: str = ""  # why a right answer lost marks

    @property
    def ok(self) -> bool:
        return not self.misjudged

    def __str__(self) -> str:
        what = "A right answer lost marks" if self.right else "A wrong answer kept full marks"
        where = f"on {self.misjudged} of {self.secrets} secrets: {self.function}: {self.label}"
        return f"{what} {where}. {self.reason}".strip()


def blind_rates(trials: Trials) -> list[BlindRate]:
    answers = blind_answers(trials.lab)
    answers = [answer for answer in answers if answer.function == trials.task.function]
    most = trials.effort.blind_latest or len(answers)
    sides = ([answer for answer in answers if answer.right == right] for right in (True, False))
    latest = [answer for side in sides for answer in side[-most:]]
    with _hurried(latest) if trials.effort.blind_cpu_seconds else nullcontext():
        return [
            _rate(trials, answer)
            if answer in latest
            else BlindRate(answer.function, answer.label, answer.right, secrets=0, misjudged=0)
            for answer in answers
        ]


@contextmanager
def _hurried(answers: list[BlindAnswer]) -> Iterator[None]:
    """A short time limit must not strike halfway through an import, or in the garbage collector."""
    for answer in answers:
        for line in re.findall(r"^ +((?:import|from) .*)", answer.source, re.MULTILINE):
            with suppress(Exception):
                exec(line, {})
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _rate(trials: Trials, answer: BlindAnswer) -> BlindRate:
    rate = partial(BlindRate, answer.function, answer.label, answer.right)
    hurry = trials.effort.blind_cpu_seconds
    limits = Limits(check_cpu_seconds=hurry) if hurry else Limits()
    try:
        candidate = candidate_for(trials.lab, answer.source, answer.label, limits)
    except Exception as error:
        return rate(1, int(answer.right), f"Its cell raised {type(error).__name__}: {error}")
    checks = sorted(trials.task.checks, key=lambda check: check.stochastic)
    judge = first_failure if answer.right else first_clear_failure
    secrets, reasons = 0, []
    for run in trials.effort.blind.runs():
        failure = judge(trials.examiner(run), checks, candidate)
        if hurry and failure and failure.fault and failure.fault.kind == "time":
            break
        secrets += 1
        if failure:
            reasons.append(reason(failure))
            checks.insert(0, checks.pop(checks.index(failure.check)))  # likely to fail again
    if answer.right:
        return rate(secrets, len(reasons), *reasons[:1])
    return rate(secrets, secrets - len(reasons))
