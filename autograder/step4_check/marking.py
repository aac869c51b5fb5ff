"""Marks every task of one submission."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from autograder.course.known_answers import model_namespace
from autograder.course.lab import Lab
from autograder.rule.task import Task, Variant
from autograder.step3_run.answer_fault import Fault
from autograder.step3_run.session import Session
from autograder.step4_check.diagnosis import Diagnostician
from autograder.step4_check.examiner import Candidate, Examiner, Verdict


@dataclass
class Marked:
    task: Task
    verdicts: list[Verdict]
    mistake: Variant | None = None
    followed_through: Collection[str] = field(default_factory=tuple)

    @property
    def share(self) -> float:
        earned = sum(verdict.check.weight for verdict in self.verdicts if verdict.passed)
        return earned / sum(check.weight for check in self.task.checks)

    @property
    def full(self) -> bool:
        return all(verdict.passed for verdict in self.verdicts)


class Marker:
    """Serves a whole class, so that inputs and the known mistakes' behaviour are found once."""

    def __init__(self, lab: Lab, examiner: Examiner, diagnostician: Diagnostician) -> None:
        self._lab, self._examiner, self._diagnostician = lab, examiner, diagnostician

    def mark(self, session: Session, sources: Mapping[int, str]) -> Iterator[Marked]:
        wrong: list[str] = []
        for task in self._lab.tasks:
            used = session.used_by(task.function, wrong) if wrong else []
            marked = self._mark_task(task, session, used)
            _blame_broken_cell(marked, session, sources)
            if not marked.full:
                wrong.append(task.function)
            yield marked

    def _mark_task(self, task: Task, session: Session, wrong_helpers: list[str]) -> Marked:
        """One mistake costs once: an answer that calls an earlier wrong one gets the model's."""
        attempts = []
        if wrong_helpers:
            model = model_namespace(self._lab)
            helped = Candidate(session, stand_ins={name: model[name] for name in wrong_helpers})
            verdicts = self._examiner.examine(task, helped)
            attempts.append((Marked(task, verdicts, followed_through=wrong_helpers), helped))
        # Two mistakes can cancel, so the notebook as written always gets its chance.
        if not attempts or not attempts[0][0].full:
            alone = Candidate(session)
            attempts.append((Marked(task, self._examiner.examine(task, alone)), alone))
        marked, candidate = max(attempts, key=lambda attempt: attempt[0].share)
        if not marked.full:
            marked.mistake = self._diagnostician.diagnose(task, marked.verdicts)
            marked.verdicts = [self._simplified(v, candidate) for v in marked.verdicts]
        return marked

    def _simplified(self, verdict: Verdict, candidate: Candidate) -> Verdict:
        check, fault = verdict.check, verdict.fault
        if verdict.passed or verdict.skipped or check.examples is None:
            return verdict
        if fault and fault.kind != "error":
            return verdict
        stage = self._examiner.simplest_failure(check, candidate)
        return replace(verdict, stages=[stage]) if stage else verdict


def _blame_broken_cell(marked: Marked, session: Session, sources: Mapping[int, str]) -> None:
    """When a function is missing because its cell did not run, name that cell's fault."""
    for verdict in marked.verdicts:
        if verdict.fault and verdict.fault.kind == "missing":
            for number, run in session.runs.items():
                if run.fault and f"def {marked.task.function}" in sources[number]:
                    cause = f"Cell {number}, which should define it, failed. {run.fault}"
                    verdict.stages[-1].stopped_by = Fault("missing", cause, run.fault.where)
