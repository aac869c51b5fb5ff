"""Runs a task's blind answers through its checks, on several course secrets."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.course.blind_answers import BlindAnswer, blind_answers
from autograder.course.lab import Lab
from autograder.operations.calibration.trial import candidate_for, first_failure, quietly, reason
from autograder.rule.task import Task
from autograder.steps.check.examiner import Examiner


@dataclass(frozen=True)
class BlindRate:
    function: str
    label: str
    right: bool
    secrets: int
    misjudged: int  # the secrets on which a right answer lost marks, or a wrong one kept them
    reason: str = ""  # why a right answer lost marks

    @property
    def ok(self) -> bool:
        return not self.misjudged

    def __str__(self) -> str:
        what = "A right answer lost marks" if self.right else "A wrong answer kept full marks"
        where = f"on {self.misjudged} of {self.secrets} secrets: {self.function}: {self.label}"
        return f"{what} {where}. {self.reason}".strip()


def blind_rates(lab: Lab, task: Task, secrets: int, seed: int = 0) -> list[BlindRate]:
    examiners = [Examiner(f"blind {seed}, run {run}/{lab.name}") for run in range(secrets)]
    return judge_blind(lab, task, examiners)


def judge_blind(lab: Lab, task: Task, examiners: Sequence[Examiner]) -> list[BlindRate]:
    answers = [answer for answer in blind_answers(lab) if answer.function == task.function]
    with quietly():
        return [_rate(lab, task, answer, examiners) for answer in answers]


def _rate(lab: Lab, task: Task, answer: BlindAnswer, examiners: Sequence[Examiner]) -> BlindRate:
    secrets = len(examiners)
    try:
        candidate = candidate_for(lab, answer.source, answer.label)
    except Exception as error:
        why = f"Its cell raised {type(error).__name__}: {error}"
        return BlindRate(task.function, answer.label, answer.right, secrets, secrets, why)
    checks, reasons = sorted(task.checks, key=lambda check: check.stochastic), []
    for examiner in examiners:
        if failure := first_failure(examiner, checks, candidate):
            reasons.append(reason(failure))
            checks.sort(key=lambda check: check is not failure.check)  # likely to fail again
    if answer.right:
        why = reasons[0] if reasons else ""
        return BlindRate(task.function, answer.label, True, secrets, len(reasons), why)
    return BlindRate(task.function, answer.label, False, secrets, secrets - len(reasons))
