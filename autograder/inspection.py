"""One notebook under pytest: the same inputs and verdicts as grading, and nothing recorded."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.engine import Engine
from autograder.errors import CourseError
from autograder.results import TaskResult
from autograder.rule.task import Check
from autograder.step1_collect.entries import file_entry
from autograder.step1_collect.handed_in import HandedIn
from autograder.step2_repair.choosing import choose_notebook
from autograder.step3_run.sandbox import Sandbox
from autograder.step3_run.support import confined_by_default
from autograder.step4_check.evidence import task_result
from autograder.step4_check.marking import Marked
from autograder.step6_report.feedback import evidence_text


class Inspected:
    def __init__(self, marked: Iterator[Marked], engine: Engine) -> None:
        self._marked = marked
        self._engine = engine
        self._results: dict[str, TaskResult] = {}

    def require(self, check: Check) -> None:
        __tracebackhide__ = True
        # Earlier tasks go first, as in grading: a later one may be excused their mistakes.
        while check.task.function not in self._results:
            result = task_result(self._engine.lab, next(self._marked))
            self._results[result.function] = result
        task = self._results[check.task.function]
        outcome = task.checks[check.task.checks.index(check)]
        if not outcome.passed:
            known = f"\nKnown mistake: {task.mistake}. {task.advice}" if task.mistake else ""
            pytest.fail(f"{check.title}\n{evidence_text(outcome.evidence)}{known}", pytrace=False)


@contextmanager
def inspected(lab_name: str, path: Path | None) -> Iterator[Inspected]:
    course = Course.around(Path.cwd())
    path = path or course.source(lab_name)
    if not path.is_file():
        raise CourseError(f"{path} is not a file")
    with Sandbox(course, confined_by_default()) as sandbox:
        engine = Engine(course, load_lab(course, lab_name), sandbox)
        content = file_entry(path.resolve(), (path.name,)).read(engine.limits)
        code = choose_notebook(HandedIn({path.name: content}, []), engine.lab, engine.limits).code
        with engine.session() as session:
            session.run_cells(code)
            yield Inspected(engine.marker.mark(session, code), engine)
