"""Scores every task of one submission."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from autograder.base.faults import Fault
from autograder.course.lab import Lab
from autograder.rule.task import Task
from autograder.steps.check.examiner import Candidate, Examiner, Verdict
from autograder.steps.run.session import Session
from autograder.steps.run.trusted import model_namespace


@dataclass
class Scored:
    task: Task
    verdicts: list[Verdict]
    candidate: Candidate  # the attempt that counted
    followed_through: Collection[str] = field(default_factory=tuple)

    @property
    def share(self) -> float:
        earned = sum(verdict.check.weight * verdict.credit for verdict in self.verdicts)
        return earned / sum(check.weight for check in self.task.checks)

    @property
    def full(self) -> bool:
        return all(verdict.passed for verdict in self.verdicts)


class Scorer:
    def __init__(self, lab: Lab, examiner: Examiner) -> None:
        self._lab, self._examiner = lab, examiner

    def score(self, session: Session, sources: Mapping[int, str]) -> Iterator[Scored]:
        wrong: list[str] = []
        for task in self._lab.tasks:
            used = session.used_by(task.function, wrong) if wrong else []
            scored = self._score_task(task, session, used)
            _blame_broken_cell(scored, session, sources)
            if not scored.full or any(verdict.approximate for verdict in scored.verdicts):
                wrong.append(task.function)
            yield scored

    def _score_task(self, task: Task, session: Session, wrong_helpers: list[str]) -> Scored:
        """One mistake costs once: an answer that calls an earlier wrong one gets the model's."""
        attempts = []
        if wrong_helpers:
            model = model_namespace(self._lab)
            helped = Candidate(session, stand_ins={name: model[name] for name in wrong_helpers})
            verdicts = self._examiner.examine(task, helped)
            attempts.append(Scored(task, verdicts, helped, wrong_helpers))
        # Two mistakes can cancel, so the notebook as written always gets its chance.
        if not attempts or not attempts[0].full:
            alone = Candidate(session)
            attempts.append(Scored(task, self._examiner.examine(task, alone), alone))
        return max(attempts, key=lambda attempt: attempt.share)


def _blame_broken_cell(scored: Scored, session: Session, sources: Mapping[int, str]) -> None:
    """When a function is missing because its cell did not run, name that cell's fault."""
    for verdict in scored.verdicts:
        if verdict.fault and verdict.fault.kind == "missing":
            for number, run in session.runs.items():
                if run.fault and f"def {scored.task.function}" in sources[number]:
                    cause = f"Cell {number}, which should define it, failed. {run.fault}"
                    verdict.stages[-1].stopped_by = Fault("missing", cause, run.fault.where)
