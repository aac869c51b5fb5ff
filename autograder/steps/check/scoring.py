"""Scores every task of one submission."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from autograder.base.faults import Fault
from autograder.course.lab import Lab
from autograder.rule.task import Task
from autograder.steps.check.examiner import Candidate, Examiner, Verdict
from autograder.steps.run.model import model_of
from autograder.steps.run.session import Session, View


@dataclass
class Scored:
    task: Task
    verdicts: list[Verdict]
    candidate: Candidate  # the attempt that counted
    followed_through: Collection[str] = field(default_factory=tuple)
    at_self_check: bool = False
    held: str = ""  # what the grader's Python lacks, if that may have cost marks
    notes: list[str] = field(default_factory=list)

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

    def score(
        self, session: Session, sources: Mapping[int, str], tasks: list[Task] | None = None
    ) -> Iterator[Scored]:
        """By default, all of the lab's `tasks`."""
        wrong: list[str] = []
        for task in self._lab.tasks if tasks is None else tasks:
            scored = self._score_task(task, session, wrong)
            scored.notes = _notes(task, session)
            _blame_broken_cell(scored, session, sources)
            # A later task may have been built on a version that did not count.
            rough = any(verdict.approximate for verdict in scored.verdicts)
            if not scored.full or rough or scored.at_self_check:
                wrong.append(task.function)
            yield scored

    def _score_task(self, task: Task, session: Session, wrong: list[str]) -> Scored:
        """A function is judged as its author saw it: at the end, or at its self-check."""
        at_end = self._score_view(task, View(session), wrong)
        if at_end.full or not session.differs(task.function):
            return at_end
        earlier = self._score_view(task, View(session, at_self_check=True), wrong)
        earlier.at_self_check = True
        best = max(earlier, at_end, key=lambda attempt: attempt.share)
        best.held = "" if best.full else earlier.held or at_end.held
        return best

    def _score_view(self, task: Task, view: View, wrong: list[str]) -> Scored:
        """One mistake costs once: earlier wrong answers are replaced by the model's."""
        session = view.session
        model = {name: model_of(self._lab.notebook_with(task)).stand_in(name) for name in wrong}
        called: set[str] = set()
        watched = {name: _noting(called, name, model[name]) for name in wrong}
        session.forget()
        verdicts = self._examiner.examine(task, Candidate(view, stand_ins=watched))
        used = {name: model[name] for name in wrong if name in called}
        best = Scored(task, verdicts, Candidate(view, stand_ins=used), list(used))
        held = next(iter(session.lacking), "")
        # Two mistakes can cancel, and a change in place can be counted on, so the notebook as
        # written always gets its chance.
        if not best.full and (used or session.shielded):
            alone = Candidate(View(session, view.at_self_check, shielded=False))
            as_written = Scored(task, self._examiner.examine(task, alone), alone)
            best = max(best, as_written, key=lambda attempt: attempt.share)
        best.held = "" if best.full else held
        return best


def _noting(called: set[str], name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        called.add(name)
        return function(*args, **kwargs)

    return call


def _notes(task: Task, session: Session) -> list[str]:
    if not (argument := session.changed_arguments.get(task.function)):
        return []
    return [
        f"`{task.function}` changes its argument `{argument}` in place, so in your notebook the "
        "cells and functions that use it afterwards get the changed values. Work on a copy. For "
        "grading, they were given the original values."
    ]


def _blame_broken_cell(scored: Scored, session: Session, sources: Mapping[int, str]) -> None:
    """When a function is missing because its cell did not run, name that cell's fault."""
    for verdict in scored.verdicts:
        if verdict.fault and verdict.fault.kind == "missing":
            for number, run in session.runs.items():
                if run.fault and f"def {scored.task.function}" in sources[number]:
                    cause = f"Cell {number}, which should define it, failed. {run.fault}"
                    verdict.stages[-1].stopped_by = Fault("missing", cause, run.fault.where)
