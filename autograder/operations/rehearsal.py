"""Rehearses what grading does only when an answer is wrong, so that no class is the first to."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autograder.base.calls import Batch, Runner
from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.course.lab import Lab
from autograder.operations.calibration.trial import quietly, reason
from autograder.rule.task import Task
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.run.model import model_of
from autograder.steps.run.trusted import runner_for


def _numbers_changed(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: _numbers_changed(item, change) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(_numbers_changed(item, change) for item in value)
    if isinstance(value, pd.DataFrame):
        return value.apply(_numbers_changed, args=(change,))
    return change(value) if np.asarray(value).dtype.kind in "iuf" else value


def _shortened(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(list(value.items())[1:])
    return value[1:] if hasattr(value, "__len__") else [value, value]


# By what the answer does.
WRONG: dict[str, Callable[[Any], Any]] = {
    "returns None": lambda value: None,
    "returns text": lambda value: "text",
    "returns too many or too few values": _shortened,
    "returns NaN": lambda value: _numbers_changed(value, lambda x: x * np.nan),
    "returns zeros": lambda value: _numbers_changed(value, lambda x: x * 0),
    "returns other numbers": lambda value: _numbers_changed(value, lambda x: -2 * x - 1),
}


@dataclass
class Spoilt:
    """The model answer, with each result changed."""

    model: Runner
    change: Callable[[Any], Any]

    def start_stage(self, time_factor: float) -> None:
        self.model.start_stage(time_factor)

    def call(self, batch: Batch) -> list[Any]:
        return list(map(self.change, self.model.call(batch)))


def grading_problems(lab: Lab, examiner: Examiner, limits: Limits) -> list[str]:
    with quietly():
        return [text for task in lab.tasks for text in _problems(lab, task, examiner, limits)]


def _problems(lab: Lab, task: Task, examiner: Examiner, limits: Limits) -> Iterator[str]:
    doing = "is right"
    try:
        model = runner_for(lab.notebook_with(task), lab.model_answer(task), limits)
        for check in task.checks:
            doing = "is right"
            if not (verdict := examiner.verdict(check, Candidate(model))).passed:
                yield (
                    f"The model answer of {task.function} passes in its notebook, but not in the "
                    f"grader, which needs it to mark wrong answers: {reason(verdict)}"
                    + model_of(lab.notebook_with(task)).troubles
                )
                return
            for number in range(len(verdict.stages), check.stages if check.stochastic else 0):
                doing = "is retested"
                examiner.stage(check, Candidate(model), number)
            # What a figure gives is made by the grader, so it always has the right form.
            for doing in () if task.plots else WRONG:
                examiner.stage(check, Candidate(Spoilt(model, WRONG[doing])))
    except CourseError as error:
        yield str(error)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith(str(lab.tests_folder))]
        last = (own or frames)[-1]
        yield (
            f"An answer to {task.function} that {doing} could not be graded. {last.filename}, line "
            f"{last.lineno}: {type(error).__name__}: {error}\nBefore computing with a result, "
            "pass it through `read.number`, `read.array` or their kin."
        )
