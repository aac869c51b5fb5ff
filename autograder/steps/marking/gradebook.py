"""Reads a whole class's marks, and stores a person's, straight from nbgrader's tables.

Importing nbgrader takes seconds, and its totals take a query for each cell of each student.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from autograder.base.errors import CourseError
from autograder.course.folder import Course

ROWS = """
    from assignment a
    cross join submitted_assignment s on s.assignment_id = a.id
    cross join submitted_notebook n on n.assignment_id = s.id
    cross join base_cell c on c.notebook_id = n.notebook_id
    cross join {table} t on t.cell_id = c.id and t.notebook_id = n.id
    where a.name = :lab
"""
OF_STUDENT = " and s.student_id = :student"


@dataclass(frozen=True)
class Mark:
    """A cell's entry in the gradebook. `score` is None while it waits for a person."""

    score: float | None
    by_person: bool = False
    comment: str = ""
    extra_credit: float = 0  # the part of `score` that the formgrader calls so


class MarkBook:
    def __init__(self, database: sqlite3.Connection, lab: str) -> None:
        self._database, self._lab = database, lab

    def read(self, student: str | None = None) -> dict[str, dict[str, Mark]]:
        """By student, then by the cell that carries the points."""
        found = self._select("comment", "t.manual_comment", student)
        comments = {(who, cell): text for who, cell, text in found if text}
        marks: defaultdict[str, dict[str, Mark]] = defaultdict(dict)
        columns = "t.auto_score, t.manual_score, t.extra_credit"
        for who, cell, auto, manual, extra in self._select("grade", columns, student):
            score, extra = auto if manual is None else manual, extra or 0
            # A coding task's comment is on its answer cell, and its marks on its check cell.
            comment = comments.get((who, cell)) or comments.get((who, cell.removeprefix("check_")))
            total = None if score is None else score + extra
            marks[who][cell] = Mark(total, manual is not None, comment or "", extra)
        return dict(marks)

    def set_mark(self, student: str, cell: str, score: float | None) -> None:
        """None takes a person's mark away."""
        change = "manual_score = :value, needs_manual_grade = :value is null and auto_score is null"
        self._update("grade", change, student, cell, score)

    def set_comment(self, student: str, cell: str, text: str) -> None:
        self._update("comment", "manual_comment = :value", student, cell, text)

    def _select(self, table: str, columns: str, student: str | None) -> sqlite3.Cursor:
        rows = ROWS.format(table=table) + (OF_STUDENT if student else "")
        query = f"select s.student_id, c.name, {columns} {rows}"
        return self._database.execute(query, {"lab": self._lab, "student": student})

    def _update(self, table: str, change: str, student: str, cell: str, value: object) -> None:
        row = f"select t.id {ROWS.format(table=table)} {OF_STUDENT} and c.name = :cell"
        values = {"lab": self._lab, "student": student, "cell": cell, "value": value}
        done = self._database.execute(f"update {table} set {change} where id = ({row})", values)
        if done.rowcount != 1:
            raise CourseError(f"{student} has no {cell} to mark. Run `bayeslab grade {self._lab}`.")


@contextmanager
def mark_book(course: Course, lab: str, *, write: bool = False) -> Iterator[MarkBook]:
    """One transaction: what is read is of one moment, and all changes are stored or none."""
    if not course.gradebook.exists():
        raise CourseError(f"Nothing is graded yet. Run `bayeslab grade {lab}`.")
    with (
        explaining_errors(course),
        closing(sqlite3.connect(course.gradebook, timeout=120)) as database,
        database,
    ):
        database.execute("begin immediate" if write else "begin")
        yield MarkBook(database, lab)


@contextmanager
def explaining_errors(course: Course) -> Iterator[None]:
    """Says what SQLite said, such as a full disk, though SQLAlchemy and nbgrader wrap it."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, sqlite3.DatabaseError):
            cause = cause.__context__
        if cause is None:
            raise
        raise CourseError(f"{course.gradebook.name} cannot be used: {cause}") from error


def read_marks(course: Course, lab: str, student: str | None = None) -> dict[str, dict[str, Mark]]:
    if not course.gradebook.exists():
        return {}
    with mark_book(course, lab) as book:
        return book.read(student)
