"""Calibrates labs task by task, keeping each finished task so that a run can resume."""

import hashlib
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import msgspec

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.progress import tracked
from autograder.base.workers import in_parallel
from autograder.course.blind_answers import blind_answers
from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.operations.calibration.blind import BlindRate, blind_rates
from autograder.operations.calibration.effort import FULL, QUICK, Quota
from autograder.operations.calibration.mistakes import mistake_rates
from autograder.operations.calibration.mutation import REQUIRED_SHARE, Mutation, mutate
from autograder.operations.calibration.rates import (
    LAB_RATE,
    TaskRates,
    ValueRates,
    false_failure_bound,
)
from autograder.operations.calibration.solutions import solution_rates
from autograder.operations.calibration.trial import Trials, quietly
from autograder.operations.calibration.values import value_rates
from autograder.rule.expected import ONE_LOOK
from autograder.rule.task import Task

Measured = tuple[TaskRates, Mutation, list[BlindRate]]


@dataclass(frozen=True)
class LabRates:
    lab: str
    quick: bool
    whole: bool  # whether every task was measured
    tasks: list[TaskRates]
    mutations: list[Mutation]
    blind: list[BlindRate]
    values: list[ValueRates] = field(default_factory=list)

    @property
    def mutants(self) -> tuple[int, int]:
        """Those caught, and all that change an answer."""
        caught = sum(mutation.caught for mutation in self.mutations)
        return caught, caught + sum(len(mutation.survivors) for mutation in self.mutations)

    @property
    def bound(self) -> float | None:
        """On a correct notebook losing a mark by chance, if this run measured that."""
        bound = false_failure_bound(self.tasks) if self.whole and not self.quick else None
        return None if bound is None else bound + ONE_LOOK * sum(v.looks for v in self.values)

    @property
    def ok(self) -> bool:
        caught, changed = self.mutants
        return (
            all(task.ok for task in self.tasks)
            and all(answer.ok for answer in self.blind)
            and all(row.ok for value in self.values for row in value.rows)
            and caught >= REQUIRED_SHARE * changed
            and not any(mutation.wrongly_failed for mutation in self.mutations)
            and (self.bound or 0) < LAB_RATE
        )


def chosen_tasks(labs: Sequence[Lab], function: str | None) -> list[tuple[Lab, Task]]:
    found = [(lab, task) for lab in labs for task in lab.tasks if function in (None, task.function)]
    if function and not found:
        raise CourseError(f"There is no task {function} in {', '.join(lab.name for lab in labs)}")
    return found


def blind_only(lab: Lab, task: Task, secrets: int, seed: int = 0) -> list[BlindRate]:
    with quietly():
        return blind_rates(
            Trials(
                lab.notebook_with(task), task, replace(FULL, blind=Quota(secrets, secrets)), seed
            )
        )


def mutants_only(lab: Lab, task: Task, seed: int = 0) -> Mutation:
    with quietly():
        return mutate(Trials(lab.notebook_with(task), task, FULL, seed))


def calibrate(
    course: Course,
    labs: Sequence[Lab],
    *,
    function: str | None = None,
    quick: bool = False,
    seed: int = 0,
    jobs: int = 1,
) -> list[LabRates]:
    is_value = any(task.function == function for lab in labs for task in lab.values)
    work = [] if is_value else chosen_tasks(labs, function)
    work.sort(key=lambda item: not any(check.stochastic for check in item[1].checks))  # slow first
    with in_parallel(partial(_kept, course, quick, seed), work, jobs) as finished:
        found = dict(tracked(finished, "Calibrating", len(work)))
    rates = []
    for lab in tracked(labs, "Calibrating values and cases"):
        keys = [(lab.name, task.function) for task in lab.tasks]
        measured = [found[key] for key in keys if key in found]
        values = value_rates(course, lab, function, quick, seed)
        if measured or values:
            tasks, mutations = [one[0] for one in measured], [one[1] for one in measured]
            answers = [answer for one in measured for answer in one[2]]
            whole = len(tasks) == len(keys)
            rates.append(LabRates(lab.name, quick, whole, tasks, mutations, answers, values))
    return rates


def _kept(
    course: Course, quick: bool, seed: int, item: tuple[Lab, Task]
) -> tuple[tuple[str, str], Measured]:
    lab, task = item
    answers = hashlib.sha256(msgspec.json.encode(blind_answers(lab))).hexdigest()[:8]
    run = f"{lab.calibration_version}-{answers}-{'quick' if quick else 'full'}-{seed}"
    path = course.cache / "calibration" / lab.name / run / f"{task.function}.json"
    if not path.exists():
        measured = _measure(Trials(lab.notebook_with(task), task, QUICK if quick else FULL, seed))
        write_whole(path, msgspec.json.encode(measured))
    return (lab.name, task.function), msgspec.json.decode(path.read_bytes(), type=Measured)


def _measure(trials: Trials) -> Measured:
    function = trials.task.function
    try:
        with quietly():
            solutions = solution_rates(trials)
            if solutions[0].secrets_failed == solutions[0].secrets:
                # Checks that fail the model answer would catch every mistake, and prove nothing.
                return TaskRates(function, solutions, []), Mutation(function, 0, [], [], [], []), []
            rates = TaskRates(function, solutions, mistake_rates(trials))
            return rates, mutate(trials), blind_rates(trials)
    except (CourseError, OSError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if f.filename.startswith(str(trials.lab.tests_folder))]
        last = (own or frames)[-1]
        raise CourseError(
            f"{function} cannot be calibrated: {last.filename}, line {last.lineno}: "
            f"{type(error).__name__}: {error}"
        ) from error
