"""Writes one student's marks into nbgrader's tables, in one transaction.

nbgrader's own methods commit once per cell and total the whole class on each load, so this
goes to its tables directly.
"""

from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import select, update
from sqlalchemy.dialects.sqlite import insert

from autograder.course.results import Result, WrittenAnswer

STUDENTS = api.Student.__table__
SUBMISSIONS = api.SubmittedAssignment.__table__
NOTEBOOKS = api.SubmittedNotebook.__table__
GRADES = api.Grade.__table__
COMMENTS = api.Comment.__table__


class LabMarks:
    def __init__(self, gradebook: Any, lab: str) -> None:
        notebook = gradebook.find_notebook(lab, lab)
        self._db = gradebook.db
        self._assignment, self._notebook = notebook.assignment_id, notebook.id
        self._grade_cells = {cell.name: cell.id for cell in notebook.grade_cells}
        self._solution_cells = {cell.name: cell.id for cell in notebook.solution_cells}
        self._db.rollback()

    def record(self, result: Result, previous: Result | None, timestamp: datetime | None) -> None:
        """Marks and comments by a person stay, unless the written answer itself has changed."""
        before = {answer.cell: answer.digest for answer in previous.written} if previous else {}
        try:
            notebook = self._submission(result.student, timestamp)
            for task in result.tasks:
                values = {"auto_score": task.points, "needs_manual_grade": False}
                self._set(GRADES, notebook, self._grade_cells[task.cell], values)
            for answer in result.written:
                changed = before.get(answer.cell, answer.digest) != answer.digest
                self._record_written(notebook, answer, changed)
            self._db.commit()
        finally:
            self._db.rollback()

    def _submission(self, student: str, timestamp: datetime | None) -> str:
        """The id of the student's submitted notebook, with all of its rows in place."""
        self._db.execute(insert(STUDENTS).on_conflict_do_nothing(), {"id": student})
        submission = self._row_id(SUBMISSIONS, assignment_id=self._assignment, student_id=student)
        if timestamp:
            this = update(SUBMISSIONS).where(SUBMISSIONS.c.id == submission)
            self._db.execute(this.values(timestamp=timestamp))
        notebook = self._row_id(NOTEBOOKS, assignment_id=submission, notebook_id=self._notebook)
        for table, cells in ((GRADES, self._grade_cells), (COMMENTS, self._solution_cells)):
            rows = [{"notebook_id": notebook, "cell_id": cell} for cell in cells.values()]
            self._db.execute(insert(table).on_conflict_do_nothing(), rows)
        return notebook

    def _row_id(self, table: Any, **key: str) -> str:
        self._db.execute(insert(table).on_conflict_do_nothing(), key)
        return str(self._db.scalar(select(table.c.id).filter_by(**key)))

    def _record_written(self, notebook: str, answer: WrittenAnswer, changed: bool) -> None:
        grade_cell = self._grade_cells[answer.cell]
        manual = self._db.scalar(
            select(GRADES.c.manual_score).filter_by(notebook_id=notebook, cell_id=grade_cell)
        )
        notes = {"blank": "No response.", "lost": "Not found in its place: look through the rest."}
        note = notes.get(answer.state)
        if changed and manual is not None:
            note, manual = f"Changed since it was given {manual:g}.", None
        blank = answer.state == "blank"
        grade = {
            "auto_score": 0.0 if blank else None,
            "manual_score": manual,
            "needs_manual_grade": not blank and manual is None,
        }
        self._set(GRADES, notebook, grade_cell, grade)
        self._set(COMMENTS, notebook, self._solution_cells[answer.cell], {"auto_comment": note})

    def _set(self, table: Any, notebook: str, cell: str, values: dict[str, Any]) -> None:
        self._db.execute(update(table).filter_by(notebook_id=notebook, cell_id=cell), values)
