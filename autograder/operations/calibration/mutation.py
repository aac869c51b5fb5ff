"""Runs the mutants of a task's model answer through its checks."""

from dataclasses import dataclass

from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.course.lab import Lab
from autograder.operations.calibration.mutants import mutants
from autograder.rule.task import Task
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.run.memory_cap import memory_cap
from autograder.steps.run.trusted import runner_for

REQUIRED_SHARE = 0.98


@dataclass(frozen=True)
class Mutation:
    function: str
    caught: int
    equivalent: list[str]  # declared to be correct still, and given full marks
    survivors: list[str]
    wrongly_failed: list[str]  # declared to be correct, yet lost marks


def mutate(lab: Lab, task: Task, seed: int) -> Mutation:
    sources = mutants(lab.model_answer(task))
    if stale := task.harmless.keys() - sources.keys():
        raise CourseError(f"{task.function} has no such mutant: {', '.join(sorted(stale))}")
    examiner, limits = Examiner(f"mutation {seed}/{lab.name}"), Limits()
    passed = []
    with memory_cap(limits.memory_mb):
        for name, source in sources.items():
            candidate = Candidate(runner_for(lab, source, limits))
            if all(examiner.verdict(check, candidate).passed for check in task.checks):
                passed.append(name)
    wrongly_failed = [name for name in task.harmless if name not in passed]
    return Mutation(
        task.function,
        caught=len(sources) - len(passed) - len(wrongly_failed),
        equivalent=[name for name in passed if name in task.harmless],
        survivors=[name for name in passed if name not in task.harmless],
        wrongly_failed=wrongly_failed,
    )
