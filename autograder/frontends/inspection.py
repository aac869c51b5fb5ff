"""One notebook under pytest: the same inputs and verdicts as grading, and nothing recorded."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from autograder.base.entries import file_entry
from autograder.base.errors import CourseError
from autograder.course.lab import load_lab
from autograder.course.results import TaskResult
from autograder.operations.opening import open_course
from autograder.operations.sample_class import as_handed_in
from autograder.rule.task import Check
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine
from autograder.steps.repair.choosing import choose_notebooks
from autograder.steps.repair.repair import Repaired
from autograder.steps.report.feedback import evidence_text, explanation_text
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.support import confined_by_default


class Inspected:
    def __init__(self, results: Iterator[TaskResult], functions: list[str]) -> None:
        self._functions = functions
        self._coming = results
        self._results: dict[str, TaskResult] = {}

    def require(self, check: Check) -> None:
        __tracebackhide__ = True
        if check.task.function not in self._functions:
            pytest.skip("The notebook does not have this task.")
        # Earlier tasks go first, as in grading: a later one may be excused their mistakes.
        while check.task.function not in self._results:
            result = next(self._coming)
            self._results[result.function] = result
        task = self._results[check.task.function]
        outcome = task.checks[check.task.checks.index(check)]
        if not outcome.passed:
            lines = check.title, evidence_text(outcome.evidence), explanation_text(task)
            pytest.fail("\n".join(lines), pytrace=False)


@contextmanager
def inspected(root: Path, lab_name: str, path: Path | None) -> Iterator[Inspected]:
    course = open_course(root)
    if path and not path.is_file():
        raise CourseError(f"{path} is not a file")
    with Sandbox(course, confined_by_default()) as sandbox:
        engine = Engine(course, load_lab(course, lab_name), sandbox)
        work = as_handed_in(engine.lab, engine.lab.source)
        if path:
            content = file_entry(path.resolve(), (path.name,)).read(engine.limits)
            work = HandedIn({path.name: content}, [])
        parts = [one for one in choose_notebooks(work, engine.lab, engine.limits) if not one.absent]
        functions = [task.function for part in parts for task in part.lab.all_tasks]
        yield Inspected(_results(engine, parts), functions)


def _results(engine: Engine, notebooks: list[Repaired]) -> Iterator[TaskResult]:
    for repaired in notebooks:
        with engine.session(repaired) as session:
            session.run_cells(repaired.code)
            results = engine.task_results(session, repaired)
        yield from results
