"""Stores a graded submission: marks, the marker's notebook, the feedback page and the result."""

from functools import cached_property
from typing import Self

from autograder.base.files import write_whole, writing_whole
from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.course.results import Result, stored_result
from autograder.steps.collect.problems import clear_problem
from autograder.steps.collect.timestamps import handed_in_at
from autograder.steps.marking.cell_sync import sync_cells
from autograder.steps.marking.database import open_gradebook
from autograder.steps.marking.gradebook import read_marks
from autograder.steps.marking.marks import LabMarks
from autograder.steps.marking.standing import LabClass
from autograder.steps.report.returning import store_page


class Recorder:
    def __init__(self, course: Course, lab: Lab) -> None:
        self._course, self._lab = course, lab
        self._gradebook = open_gradebook(course)
        with course.lock("gradebook"):
            sync_cells(self._gradebook, lab)
        self._marks = LabMarks(self._gradebook, lab.name)

    @cached_property
    def _class(self) -> LabClass:
        return LabClass(self._course, self._lab)

    def record(self, result: Result, notebook: bytes) -> None:
        """The result goes last: until it is there, a rerun does this student again."""
        course, student, lab = self._course, result.student, self._lab.name
        result_path, moment = course.result(student, lab), handed_in_at(course, student, lab)
        # The large file is on the disk before the marks are, and in place only after them.
        with writing_whole(course.autograded(student, lab), notebook):
            self._marks.record(result, stored_result(result_path), moment)
        with course.lock("pages"):
            standing = self._class.with_result(result, read_marks(course, lab, student)[student])
            store_page(course, standing, lab)
        clear_problem(course, student, lab)
        write_whole(result_path, result.to_bytes())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._gradebook.close()
