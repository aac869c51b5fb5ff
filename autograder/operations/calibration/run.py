"""Calibrates labs task by task, keeping each finished task so that a run can resume."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.workers import Progress, in_parallel, no_progress
from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.operations.calibration.measure import FULL, QUICK, Calibrator
from autograder.operations.calibration.mutation import REQUIRED_SHARE, Mutation, mutate
from autograder.operations.calibration.rates import LAB_RATE, TaskRates, false_failure_bound
from autograder.rule.task import Task

Measured = tuple[TaskRates, Mutation]


@dataclass(frozen=True)
class LabRates:
    lab: str
    quick: bool
    tasks: list[TaskRates]
    mutations: list[Mutation]

    @property
    def mutants(self) -> tuple[int, int]:
        """Those caught, and all that change an answer."""
        caught = sum(mutation.caught for mutation in self.mutations)
        return caught, caught + sum(len(mutation.survivors) for mutation in self.mutations)

    @property
    def ok(self) -> bool:
        caught, changed = self.mutants
        return (
            all(task.ok for task in self.tasks)
            and caught >= REQUIRED_SHARE * changed
            and not any(mutation.wrongly_failed for mutation in self.mutations)
            and (self.quick or false_failure_bound(self.tasks) < LAB_RATE)
        )


def chosen_tasks(labs: Sequence[Lab], function: str | None) -> list[tuple[Lab, Task]]:
    found = [(lab, task) for lab in labs for task in lab.tasks if function in (None, task.function)]
    if function and not found:
        raise CourseError(f"There is no task {function} in {', '.join(lab.name for lab in labs)}")
    return found


def calibrate(
    course: Course,
    labs: Sequence[Lab],
    *,
    quick: bool = False,
    seed: int = 0,
    jobs: int = 1,
    progress: Progress = no_progress,
) -> list[LabRates]:
    work = [(lab, task) for lab in labs for task in lab.tasks]
    work.sort(key=lambda item: not any(check.stochastic for check in item[1].checks))  # slow first
    found: defaultdict[str, dict[str, Measured]] = defaultdict(dict)
    with in_parallel(partial(_measure, course, quick, seed), work, jobs) as finished:
        for name, measured in progress(finished, len(work)):
            found[name][measured[0].function] = measured
    ordered = {lab.name: [found[lab.name][task.function] for task in lab.tasks] for lab in labs}
    return [
        LabRates(name, quick, [rates for rates, _ in tasks], [mutation for _, mutation in tasks])
        for name, tasks in ordered.items()
    ]


def _measure(
    course: Course, quick: bool, seed: int, item: tuple[Lab, Task]
) -> tuple[str, Measured]:
    lab, task = item
    run = f"{lab.calibration_version}-{'quick' if quick else 'full'}-{seed}"
    path = course.state / "calibration" / lab.name / run / f"{task.function}.json"
    if not path.exists():
        with warnings.catch_warnings(action="ignore"):  # known mistakes overflow, on purpose
            rates = Calibrator(lab, task, QUICK if quick else FULL, seed).measure()
            write_whole(path, msgspec.json.encode((rates, mutate(lab, task, seed, slips=False))))
    return lab.name, msgspec.json.decode(path.read_bytes(), type=Measured)
