"""Makes stock nbgrader's commands, and the formgrader's buttons, use this engine."""

import atexit
import functools
import json
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import temp_attrs

from autograder.base.errors import CourseError, SubmissionError
from autograder.base.joining import split
from autograder.base.notebooks import Notebook
from autograder.course.folder import Course
from autograder.course.lab import Lab, load_lab
from autograder.operations.grade import Attempt, attempt, follow_lab
from autograder.operations.opening import open_course
from autograder.operations.release import release
from autograder.steps.collect.handed_in import EXCHANGE_FILES
from autograder.steps.engine import Engine
from autograder.steps.marking.appeals import find_standing
from autograder.steps.marking.lab_class import LabClass, changing, read_class
from autograder.steps.marking.recorder import record
from autograder.steps.report.returning import page_of, refresh_pages, store_page
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.support import confined_by_default


class GradeWithEngine(NbGraderPreprocessor):  # type: ignore[misc]
    """Stands in for nbgrader's sanitising, execution and scoring."""

    def preprocess(self, nb: Notebook, resources: Any) -> tuple[Notebook, Any]:
        course, which = current_course(), resources["nbgrader"]
        lab = current_lab(course, which["assignment"])
        group = _taken_in(course, lab)
        student = find_standing(group, which["student"]).student
        done = _attempt(course, lab, group, student)
        with course.lock("grade"):
            standing = record(group, student, done.grading, done.notebook)
        if done.notebook is None:
            raise SubmissionError(standing.cause)
        with course.lock("pages"):
            store_page(course, standing, lab.name)
        books = split(lab.name, nbformat.from_dict(json.loads(done.notebook)))
        return books.get(which["notebook"]) or next(iter(books.values())), resources


class FeedbackExporter(Exporter):
    """Our page in place of nbgrader's, which would be the whole notebook."""

    def from_notebook_node(self, nb: Notebook, resources: Any = None, **kw: Any) -> Any:
        course, which = current_course(), resources["nbgrader"]
        if which["assignment"] not in self._classes:
            self._classes[which["assignment"]] = read_class(course, which["assignment"])
        standing = find_standing(self._classes[which["assignment"]], which["student"])
        if standing.state != "graded":
            raise CourseError(f"{standing.student} has no feedback: {standing.cause}")
        return page_of(course, standing).decode(), {**resources, "output_extension": ".html"}

    @functools.cached_property
    def _classes(self) -> dict[str, LabClass]:
        """An exporter serves one run, over which each class need be read only once."""
        return {}


class ReleaseCurrentFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    """Pages take in the latest marks, and go to the students who used the exchange."""

    def copy_files(self) -> None:
        course = open_course(Path(self.coursedir.root))
        lab = course.find_known_lab(self.coursedir.assignment_id)
        causes = {s.student: s.cause for s in refresh_pages(course, lab).standings()}
        left_out = []
        # nbgrader goes through every folder, and a group's members have one each.
        for student in sorted({*causes, *course.students_with("feedback", lab)}):
            page, cause = course.feedback(student, lab), causes.get(student)
            if cause or not all(page.with_name(name).exists() for name in EXCHANGE_FILES):
                cause = cause or "it did not come through the exchange"
                self.log.warning("No feedback released to %s: %s", student, cause)
                left_out.append(student)
        excluded = ",".join([self.coursedir.student_id_exclude, *left_out])
        with temp_attrs(self.coursedir, student_id_exclude=excluded):
            super().copy_files()


def sync_gradebook(notebooks: list[str], **ignored: Any) -> None:
    """Before autograding: takes in what is new in submitted/, and lists the lab's cells."""
    course = current_course()
    _taken_in.cache_clear()
    _taken_in(course, current_lab(course, Path(notebooks[0]).parent.name))


def complete_release(notebooks: list[str], **ignored: Any) -> None:
    """After `nbgrader generate_assignment`, whose release would not be checked or remembered."""
    course = current_course()
    release(course, current_lab(course, Path(notebooks[0]).parent.name))


def current_course() -> Course:
    return open_course(Path.cwd())  # nbgrader's converters work in the course's root


def current_lab(course: Course, name: str) -> Lab:
    """The formgrader lives for days, in which the source or the tests may be edited."""
    return _lab_as_of(course, name, course.folders(name).version())


@functools.lru_cache(maxsize=4)
def _lab_as_of(course: Course, name: str, version: str) -> Lab:
    return load_lab(course, name)


@functools.lru_cache(maxsize=4)
def _taken_in(course: Course, lab: Lab) -> LabClass:
    with course.lock("grade"), changing(course, lab.name) as change:
        follow_lab(change.ledger, lab)
    return change.after


@functools.lru_cache(maxsize=1)
def _attempt(course: Course, lab: Lab, group: LabClass, student: str) -> Attempt:
    """nbgrader asks once for each notebook, and they are all graded at once."""
    return attempt(_engine(course, lab), group, student, whole=True)


@functools.lru_cache(maxsize=4)
def _engine(course: Course, lab: Lab) -> Engine:
    return Engine(course, lab, _sandbox(course))


@functools.cache
def _sandbox(course: Course) -> Sandbox:
    sandbox = Sandbox(course, confined_by_default())
    atexit.register(sandbox.close)
    return sandbox
