"""Makes stock nbgrader's commands, and the formgrader's buttons, use this engine."""

import atexit
import functools
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.preprocessors import NbGraderPreprocessor

from autograder.course.folder import Course
from autograder.course.lab import Lab, load_lab
from autograder.course.release import release
from autograder.engine import Engine
from autograder.notebooks import Notebook
from autograder.pipeline import files_of
from autograder.step3_run.sandbox import Sandbox
from autograder.step3_run.support import confined_by_default
from autograder.step5_record.recorder import Recorder


class GradeWithEngine(NbGraderPreprocessor):  # type: ignore[misc]
    """Stands in for nbgrader's sanitising, execution and scoring."""

    def preprocess(self, nb: Notebook, resources: Any) -> tuple[Notebook, Any]:
        course = Course.around(Path.cwd())  # nbgrader's converters work in the course's root
        student = resources["nbgrader"]["student"]
        engine = _engine(course, _lab(course, resources["nbgrader"]["assignment"]))
        graded = engine.grade(student, files_of(course, engine, student))
        with course.lock("grade"), Recorder(course, engine.lab) as recorder:
            recorder.record(graded.result, graded.notebook)
        return nbformat.reads(graded.notebook.decode(), as_version=4), resources


def sync_gradebook(notebooks: list[str], **ignored: Any) -> None:
    """Before autograding: a fresh clone has a release, but no lab in its gradebook."""
    course = Course.around(Path.cwd())
    with Recorder(course, _lab(course, Path(notebooks[0]).parent.name)):
        pass


def complete_release(notebooks: list[str], **ignored: Any) -> None:
    """After `nbgrader generate_assignment`, whose release would lack labkit."""
    course = Course.around(Path.cwd())
    release(course, _lab(course, Path(notebooks[0]).parent.name))


def _lab(course: Course, name: str) -> Lab:
    """The formgrader lives for days, in which the source may be edited."""
    return _lab_as_of(course, name, course.source(name).stat().st_mtime_ns)


@functools.lru_cache(maxsize=4)
def _lab_as_of(course: Course, name: str, modified: int) -> Lab:
    return load_lab(course, name)


@functools.lru_cache(maxsize=4)
def _engine(course: Course, lab: Lab) -> Engine:
    return Engine(course, lab, _sandbox(course))


@functools.cache
def _sandbox(course: Course) -> Sandbox:
    sandbox = Sandbox(course, confined_by_default())
    atexit.register(sandbox.close)
    return sandbox
