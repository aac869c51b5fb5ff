"""Completes the markers' copies of notebooks, which grading leaves without outputs."""

from collections.abc import Mapping
from contextlib import suppress

from autograder.base.errors import SubmissionError
from autograder.base.files import write_whole
from autograder.base.progress import tracked
from autograder.base.workers import in_parallel
from autograder.course.folder import Course
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.report.undrawn import undrawn_copy


def draw_class(engine: Engine, group: LabClass, jobs: int) -> None:
    def draw_one(student: str) -> None:
        draw(group.course, engine, student, group.students[student].counting.upload.files)

    undrawn = [name for name in group.students if undrawn_copy(group.course, name, engine.lab.name)]
    with in_parallel(draw_one, undrawn, jobs) as finished:
        for _ in tracked(finished, "Drawing", len(undrawn)):
            pass


def draw(course: Course, engine: Engine, student: str, files: Mapping[str, str]) -> None:
    """`files` has the store's key for each file of the upload that was graded."""
    lab = engine.lab.name
    if (before := undrawn_copy(course, student, lab)) is None:
        return
    with course.store.ledger(lab) as ledger:
        found = HandedIn(ledger.files(files), [])
    with suppress(SubmissionError):  # the lab has changed, and `grade` will say how
        notebook = engine.drawn(found)
        # A grading replaces the copy under this lock, and may have done so meanwhile.
        with course.store.ledger(lab, write=True):
            if undrawn_copy(course, student, lab) == before:
                write_whole(course.autograded(student, lab), notebook)
