"""Runs the mutants of a task's model answer through its checks."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.course.lab import Lab
from autograder.operations.calibration.mutants import mutants
from autograder.operations.calibration.slips import Observer, Slip, with_slip
from autograder.operations.calibration.trial import first_failure, quietly
from autograder.rule.task import Check, Task
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.run.trusted import runner_for

REQUIRED_SHARE = 0.98


@dataclass(frozen=True)
class Mutation:
    function: str
    caught: int
    equivalent: list[str]  # declared to be correct still, and given full marks
    survivors: list[str]
    wrongly_failed: list[str]  # declared to be correct, yet lost marks
    never_negative: list[str]  # parts of the result, for which clipping at 0 could not be tried

    @property
    def problems(self) -> list[str]:
        kept = [f"A mutant kept full marks: {self.function}: {name}" for name in self.survivors]
        return kept + [
            f"A mutant declared equivalent lost marks: {self.function}: {name}"
            for name in self.wrongly_failed
        ]


def mutate(lab: Lab, task: Task, seed: int, slips: bool = True) -> Mutation:
    model = lab.model_answer(task)
    with quietly():
        observer = _observed(lab, task)
        candidates = {name: _candidate(lab, task, code) for name, code in mutants(model).items()}
        candidates |= {n: _candidate(lab, task, model, slip) for n, slip in observer.slips.items()}
        if stale := task.harmless.keys() - candidates.keys():
            raise CourseError(f"{task.function} has no such mutant: {', '.join(sorted(stale))}")
        if not slips:
            new = (
                *observer.slips,
                *(n for n in candidates if "-> np.round(" in n or "-> np.maximum(rng" in n),
            )
            candidates = {n: c for n, c in candidates.items() if n not in new}
        passed = _with_full_marks(task, candidates, Examiner(f"mutation {seed}/{lab.name}"))
    wrongly_failed = [name for name in task.harmless if name in candidates and name not in passed]
    return Mutation(
        task.function,
        caught=len(candidates) - len(passed) - len(wrongly_failed),
        equivalent=[name for name in passed if name in task.harmless],
        survivors=[name for name in passed if name not in task.harmless],
        wrongly_failed=wrongly_failed,
        never_negative=observer.never_negative,
    )


def _candidate(lab: Lab, task: Task, source: str, slip: Slip | None = None) -> Candidate:
    runner = runner_for(lab, source, Limits())
    runner.namespace.setdefault("np", np)  # type: ignore[attr-defined]
    if slip:
        runner.namespace = {task.function: with_slip(runner.namespace[task.function], slip)}
    return Candidate(runner)


def _observed(lab: Lab, task: Task) -> Observer:
    """On a secret of its own, so that a constant is one that a student could have come by.

    That secret is fixed, so that the mutants' names do not change with the seed.
    """
    observer, examiner = Observer(), Examiner(f"observation/{lab.name}")
    candidate = _candidate(lab, task, lab.model_answer(task), observer)
    for check in task.checks:
        examiner.stage(check, candidate)
    return observer


def _with_full_marks(task: Task, candidates: dict[str, Candidate], examiner: Examiner) -> list[str]:
    passed, catches = [], Counter[Check]()
    for name, candidate in candidates.items():
        # Any order gives the same verdict. This one gives it soonest.
        checks = sorted(task.checks, key=lambda check: (check.stochastic, -catches[check]))
        if failure := first_failure(examiner, checks, candidate):
            catches[failure.check] += 1
        else:
            passed.append(name)
    return passed
