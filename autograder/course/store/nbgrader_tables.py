"""nbgrader's own tables, read and written inside our transactions.

Its API commits after each cell, totals the whole class on each load and takes seconds to import,
so it supplies only the tables' definitions.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from autograder.base.joining import split
from autograder.base.notebooks import Notebook, as_node, grade_id, is_answer, is_task_cell, points
from autograder.course.store.nbgrader_cells import GradedCell, graded_cells
from autograder.course.store.nbgrader_course import StockCourse, stock_course

COURSE = "default_course"
# Without these, each total in the formgrader scans every grade in the course.
INDEXES = (
    ("grade", "notebook_id"),
    ("comment", "notebook_id"),
    ("submitted_notebook", "assignment_id"),
)
OF_LAB = """
    from assignment a
    cross join submitted_assignment s on s.assignment_id = a.id
    cross join submitted_notebook n on n.assignment_id = s.id
    cross join base_cell c on c.notebook_id = n.notebook_id
    cross join {table} t on t.cell_id = c.id and t.notebook_id = n.id
    where a.name = :lab
"""
ABSURD = 1e9  # stands for a mark that is no finite number


@dataclass(frozen=True)
class Row:
    """One cell of one submission: its grade and its comment."""

    automatic: float | None = None
    manual: float | None = None
    extra_credit: float = 0
    comment: str = ""
    note: str = ""  # what the formgrader shows until someone comments
    takes_comment: bool = field(default=True, compare=False)  # nbgrader may have no place for one

    @property
    def by_person(self) -> tuple[float | None, float, str]:
        return self.manual, self.extra_credit, self.comment


def create_nbgrader_tables(database: sqlite3.Connection) -> None:
    if database.execute("select 1 from sqlite_master where name = 'assignment'").fetchone():
        return
    from alembic.script import ScriptDirectory
    from nbgrader.api import Base
    from nbgrader.dbutil import ALEMBIC_DIR
    from sqlalchemy.dialects import sqlite
    from sqlalchemy.schema import CreateTable

    for table in Base.metadata.sorted_tables:
        database.execute(str(CreateTable(table).compile(dialect=sqlite.dialect())))
    for table, column in INDEXES:
        database.execute(f"create index {table}_by_{column} on {table} ({column})")
    database.execute("create table alembic_version (version_num varchar(32) not null)")
    version = ScriptDirectory(ALEMBIC_DIR).get_current_head()
    database.execute("insert into alembic_version values (?)", (version,))


class NbgraderTables:
    """Rows are by the cell that carries the points, under its name in the joined notebooks."""

    def __init__(self, database: sqlite3.Connection, lab: str) -> None:
        self._database, self._lab = database, lab
        self._cells: list[GradedCell] | None = None

    def stock_course(self) -> StockCourse:
        return stock_course(self._database)

    def cells(self) -> list[GradedCell]:
        if self._cells is None:
            self._cells = graded_cells(self._database, self._lab)
        return self._cells

    def read(self, student: str | None = None) -> dict[str, dict[str, Row]]:
        """By student, then by cell."""
        found = self._select("comment", "t.manual_comment, t.auto_comment", student)
        comments = {(who, cell): (text or "", note or "") for who, cell, text, note in found}
        cells = {cell.id: cell for cell in self.cells()}
        rows: defaultdict[str, dict[str, Row]] = defaultdict(dict)
        columns = "t.auto_score, t.manual_score, t.extra_credit"
        for who, key, automatic, manual, extra in self._select("grade", columns, student):
            if cell := cells.get(key):
                words = [comments.get((who, holder), ("", "")) for holder in cell.commented]
                comment = "\n\n".join(text for text, _ in words if text)
                note = words[-1][1] if words else ""
                scores = automatic, _number(manual), _number(extra) or 0
                rows[who][cell.name] = Row(*scores, comment, note, takes_comment=bool(words))
        return dict(rows)

    def write(self, student: str, rows: Mapping[str, Row], time: datetime | None) -> None:
        assignment = self._assignment()
        self._database.execute("insert or ignore into student (id) values (?)", (student,))
        submission = self._id("submitted_assignment", assignment_id=assignment, student_id=student)
        stamp = time and f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
        self._update("submitted_assignment", submission, timestamp=stamp)
        theirs = {
            notebook: self._id("submitted_notebook", assignment_id=submission, notebook_id=notebook)
            for notebook in self._notebooks().values()
        }
        self._database.execute(
            "update submitted_notebook set flagged = coalesce(flagged, 0) where assignment_id = ?",
            (submission,),
        )
        for cell in self.cells():
            row, notebook = rows.get(cell.name) or Row(), theirs[cell.notebook]
            values = {
                "auto_score": row.automatic,
                "manual_score": row.manual,
                "extra_credit": row.extra_credit or None,
                "needs_manual_grade": row.automatic is None and row.manual is None,
            }
            self._id("grade", values, cell_id=cell.id, notebook_id=notebook)
            for holder in cell.commented:
                said = row if holder == cell.commented[-1] else Row()
                words = {"manual_comment": said.comment or None, "auto_comment": said.note or None}
                self._id("comment", words, cell_id=holder, notebook_id=notebook)

    def remove(self, student: str) -> None:
        submission = (
            "select s.id from submitted_assignment s join assignment a on a.id = s.assignment_id "
            "where a.name = ? and s.student_id = ?"
        )
        notebook = f"select id from submitted_notebook where assignment_id in ({submission})"
        for rows in (
            f"grade where notebook_id in ({notebook})",
            f"comment where notebook_id in ({notebook})",
            f"submitted_notebook where id in ({notebook})",
            f"submitted_assignment where id in ({submission})",
        ):
            self._database.execute(f"delete from {rows}", (self._lab, student))
        # Unless nbgrader's own commands have told it more of them than an id.
        self._database.execute(
            "delete from student where id = :id and coalesce(first_name, last_name, email) is null "
            "and id not in (select student_id from submitted_assignment where student_id = :id)",
            {"id": student},
        )

    def describe(self, released: Notebook) -> None:
        """Lists the lab's cells. nbgrader's SaveCells refuses once anything is handed in."""
        books, assignment, self._cells = split(self._lab, released), self._assignment(), None
        for name, notebook in self._notebooks().items():
            if name not in books:
                self._describe(notebook, as_node({"metadata": {}, "cells": []}))
                query = "delete from submitted_notebook where notebook_id = ?"
                self._database.execute(query, (notebook,))
                self._database.execute("delete from notebook where id = ?", (notebook,))
        for name, book in books.items():
            self._describe(self._id("notebook", name=name, assignment_id=assignment), book)

    def _describe(self, notebook: str, released: Notebook) -> None:
        kernel = json.dumps(released.metadata.get("kernelspec", {}))
        self._update("notebook", notebook, kernelspec=kernel)
        self._database.execute("delete from source_cell where notebook_id = ?", (notebook,))
        wanted = set()
        for cell in filter(grade_id, released.cells):
            marking, key = cell.metadata.nbgrader, {"name": grade_id(cell), "notebook_id": notebook}
            source = {
                "cell_type": cell.cell_type,
                "locked": not is_answer(cell) and bool(marking.get("locked") or marking["grade"]),
                "source": cell.source,
                "checksum": marking.get("checksum"),
            }
            self._id("source_cell", source, **key)
            if marking["grade"] or is_task_cell(cell):
                kind = "task" if is_task_cell(cell) else "grade"
                wanted.add(graded := self._id("base_cell", None, type=f"{kind.title()}Cell", **key))
                row = graded, points(cell), cell.cell_type
                query = f"replace into {kind}_cells (id, max_score, cell_type) values (?, ?, ?)"
                self._database.execute(query, row)
            if is_answer(cell):
                wanted.add(answer := self._id("base_cell", None, type="SolutionCell", **key))
                self._database.execute("replace into solution_cells values (?)", (answer,))
        query = "select id from base_cell where notebook_id = ?"
        gone = [row for row in self._database.execute(query, (notebook,)) if row[0] not in wanted]
        for table in ("grade", "comment"):
            self._database.executemany(f"delete from {table} where cell_id = ?", gone)
        for table in ("grade_cells", "solution_cells", "task_cells", "base_cell"):
            self._database.executemany(f"delete from {table} where id = ?", gone)

    def _assignment(self) -> str:
        query = "select id from assignment where name = ?"
        if found := self._database.execute(query, (self._lab,)).fetchone():
            return str(found[0])
        query = "select course_id from assignment where course_id is not null"
        [course] = self._database.execute(query).fetchone() or [COURSE]
        self._database.execute("insert or ignore into course values (?)", (course,))
        return self._id("assignment", {"course_id": course}, name=self._lab)

    def _notebooks(self) -> dict[str, str]:
        query = "select name, id from notebook where assignment_id = ?"
        return dict(self._database.execute(query, (self._assignment(),)))

    def _select(self, table: str, columns: str, student: str | None) -> sqlite3.Cursor:
        rows = OF_LAB.format(table=table) + (" and s.student_id = :student" if student else "")
        query = f"select s.student_id, c.id, {columns} {rows}"
        return self._database.execute(query, {"lab": self._lab, "student": student})

    def _id(self, table: str, values: Mapping[str, Any] | None = None, **key: str) -> str:
        """Of the row with this key, which is made if need be and given these values."""
        query = f"select id from {table} where {' and '.join(f'{name} = ?' for name in key)}"
        if found := self._database.execute(query, list(key.values())).fetchone():
            if values:
                self._update(table, found[0], **values)
            return str(found[0])
        row = {"id": uuid4().hex, **key, **(values or {})}
        query = f"insert into {table} ({', '.join(row)}) values ({', '.join('?' * len(row))})"
        self._database.execute(query, list(row.values()))
        return str(row["id"])

    def _update(self, table: str, row: str, **values: Any) -> None:
        changes = ", ".join(f"{column} = ?" for column in values)
        query = f"update {table} set {changes} where id = ?"
        self._database.execute(query, [*values.values(), row])


def _number(value: Any) -> float | None:
    if value is None or (isinstance(value, int | float) and abs(value) < ABSURD):
        return value
    return ABSURD
