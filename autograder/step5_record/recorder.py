"""Stores a graded submission: marks, the marker's notebook, the feedback page and the result."""

from datetime import datetime
from pathlib import Path
from typing import Self

from nbgrader.utils import parse_utc

from autograder.course.folder import Course, write_whole, writing_whole
from autograder.course.lab import Lab
from autograder.results import Result, stored_result
from autograder.step5_record.cell_sync import sync_cells
from autograder.step5_record.database import open_gradebook
from autograder.step5_record.marks import LabMarks
from autograder.step6_report.feedback import feedback_page


class Recorder:
    def __init__(self, course: Course, lab: Lab) -> None:
        self._course, self._lab = course, lab.name
        self._gradebook = open_gradebook(course)
        with course.lock("gradebook"):
            sync_cells(self._gradebook, lab)
        self.marks = LabMarks(self._gradebook, lab.name)

    def finished(self, student: str) -> Result | None:
        """The student's stored result, if everything that goes with it is in place."""
        result = stored_result(self._course.result(student, self._lab))
        files = (
            path(student, self._lab) for path in (self._course.autograded, self._course.feedback)
        )
        if result is None or not all(map(Path.exists, files)):
            return None
        marks = self.marks.of(student)
        scored = all(t.cell in marks and marks[t.cell].score is not None for t in result.tasks)
        return result if scored else None

    def record(self, result: Result, notebook: bytes) -> None:
        """The result goes last: until it is there, a rerun does this student again."""
        course, student = self._course, result.student
        stamp = course.submitted(student, self._lab).with_name("timestamp.txt")
        result_path = course.result(student, self._lab)
        # The large file is on the disk before the marks are, and in place only after them.
        with writing_whole(course.autograded(student, self._lab), notebook):
            self.marks.record(result, stored_result(result_path), _timestamp(stamp))
        page = feedback_page(result, self.marks.of(student))
        write_whole(course.feedback(student, self._lab), page.encode())
        if _timestamp(stamp):  # nbgrader looks for it in both places
            for path in (course.autograded, course.feedback):
                write_whole(path(student, self._lab).with_name(stamp.name), stamp.read_bytes())
        write_whole(result_path, result.to_bytes())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._gradebook.close()


def _timestamp(path: Path) -> datetime | None:
    try:
        moment: datetime = parse_utc(path.read_text().strip())
    except (FileNotFoundError, IsADirectoryError, ValueError, OverflowError):
        return None
    return moment
