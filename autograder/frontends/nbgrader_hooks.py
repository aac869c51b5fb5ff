"""Makes stock nbgrader's commands, and the formgrader's buttons, use this engine."""

import atexit
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import temp_attrs

from autograder.base.errors import CourseError
from autograder.base.notebooks import Notebook
from autograder.course.folder import Course
from autograder.course.hidden_tests import tests_folder
from autograder.course.lab import Lab, digest, load_lab
from autograder.operations.grade import files_of
from autograder.operations.release import release
from autograder.steps.collect.handed_in import EXCHANGE_FILES
from autograder.steps.engine import Engine
from autograder.steps.marking.recorder import Recorder
from autograder.steps.marking.standing import LabClass
from autograder.steps.report.returning import page_of, refresh_pages
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.support import confined_by_default


class GradeWithEngine(NbGraderPreprocessor):  # type: ignore[misc]
    """Stands in for nbgrader's sanitising, execution and scoring."""

    def preprocess(self, nb: Notebook, resources: Any) -> tuple[Notebook, Any]:
        course = Course.around(Path.cwd())  # nbgrader's converters work in the course's root
        student = resources["nbgrader"]["student"]
        engine = _engine(course, current_lab(course, resources["nbgrader"]["assignment"]))
        graded = engine.grade(student, files_of(course, engine, student))
        with course.lock("grade"), Recorder(course, engine.lab) as recorder:
            recorder.record(graded.result, graded.notebook)
        return nbformat.reads(graded.notebook.decode(), as_version=4), resources


class FeedbackExporter(Exporter):
    """Our page in place of nbgrader's, which would be the whole notebook."""

    def from_notebook_node(self, nb: Notebook, resources: Any = None, **kw: Any) -> Any:
        course, which = Course.around(Path.cwd()), resources["nbgrader"]
        group = self._class(course, which["assignment"])
        standing = group.standing(which["student"])
        if standing.state != "graded":
            raise CourseError(f"{standing.student} has no feedback: {standing.cause}")
        return page_of(standing).decode(), {**resources, "output_extension": ".html"}

    @functools.cached_property
    def _class(self) -> Callable[[Course, str], LabClass]:
        """An exporter serves one run, over which the class list need be read only once."""
        return functools.cache(lambda course, lab: LabClass(course, current_lab(course, lab)))


class ReleaseCurrentFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    """Pages take in the latest marks, and go to the students who used the exchange."""

    def copy_files(self) -> None:
        course = Course(Path(self.coursedir.root).resolve())
        lab = current_lab(course, self.coursedir.assignment_id)
        left_out = []
        for standing in refresh_pages(LabClass(course, lab)):
            page = course.feedback(standing.student, lab.name)
            if standing.cause or not all(page.with_name(n).exists() for n in EXCHANGE_FILES):
                cause = standing.cause or "it did not come through the exchange"
                self.log.warning("No feedback released to %s: %s", standing.student, cause)
                left_out.append(standing.student)
        excluded = ",".join([self.coursedir.student_id_exclude, *left_out])
        with temp_attrs(self.coursedir, student_id_exclude=excluded):
            super().copy_files()


def sync_gradebook(notebooks: list[str], **ignored: Any) -> None:
    """Before autograding: a fresh clone has a release, but no lab in its gradebook."""
    course = Course.around(Path.cwd())
    with Recorder(course, current_lab(course, Path(notebooks[0]).parent.name)):
        pass


def complete_release(notebooks: list[str], **ignored: Any) -> None:
    """After `nbgrader generate_assignment`, whose release would lack labkit."""
    course = Course.around(Path.cwd())
    release(course, current_lab(course, Path(notebooks[0]).parent.name))


def current_lab(course: Course, name: str) -> Lab:
    """The formgrader lives for days, in which the source or the tests may be edited."""
    files = [course.source(name), *sorted(tests_folder(course, name).glob("*.py"))]
    return _lab_as_of(course, name, digest(files))


@functools.lru_cache(maxsize=4)
def _lab_as_of(course: Course, name: str, version: str) -> Lab:
    return load_lab(course, name)


@functools.lru_cache(maxsize=4)
def _engine(course: Course, lab: Lab) -> Engine:
    return Engine(course, lab, _sandbox(course))


@functools.cache
def _sandbox(course: Course) -> Sandbox:
    sandbox = Sandbox(course, confined_by_default())
    atexit.register(sandbox.close)
    return sandbox
