"""Keeps the gradebook's list of a lab's cells equal to source/, even once there are marks."""

import json
from typing import Any

from nbgrader.api import Comment, Grade, GradeCell, SolutionCell, SourceCell, SubmittedNotebook
from nbgrader.utils import is_grade, is_locked, is_solution
from sqlalchemy import select

from autograder.base.errors import CourseError
from autograder.base.notebooks import grade_id, points
from autograder.course.lab import Lab


def sync_cells(gradebook: Any, lab: Lab) -> None:
    """nbgrader's own SaveCells refuses any change of cells after the first submission."""
    gradebook.update_or_create_assignment(lab.name)
    kernelspec = json.dumps(lab.released.metadata.get("kernelspec", {}))
    notebook = gradebook.update_or_create_notebook(lab.name, lab.name, kernelspec=kernelspec)
    sources, grades, solutions = {}, {}, dict[str, dict[str, Any]]()
    for cell in filter(grade_id, lab.released.cells):
        name = grade_id(cell)
        sources[name] = {
            "cell_type": cell.cell_type,
            "locked": is_locked(cell),
            "source": cell.source,
            "checksum": cell.metadata.nbgrader.get("checksum"),
        }
        if is_grade(cell):
            grades[name] = {"cell_type": cell.cell_type, "max_score": points(cell)}
        if is_solution(cell):
            solutions[name] = {}
    db = gradebook.db
    try:
        _sync(db, notebook, SourceCell, notebook.source_cells, sources)
        _sync(db, notebook, GradeCell, notebook.grade_cells, grades, Grade)
        _sync(db, notebook, SolutionCell, notebook.solution_cells, solutions, Comment)
        db.commit()
    finally:
        db.rollback()


def _sync(
    db: Any, notebook: Any, kind: Any, rows: list[Any], wanted: dict[str, Any], entry: Any = None
) -> None:
    """`entry` is the table that holds one row for each submission and cell of this kind."""
    existing = {row.name: row for row in rows}
    for name in existing.keys() - wanted.keys():
        for row in db.query(entry).filter_by(cell_id=existing[name].id) if entry else []:
            if (row.manual_score if entry is Grade else row.manual_comment or None) is not None:
                raise CourseError(
                    f"The cell {name} is gone from {notebook.name}, but a person has marked it. "
                    "Put it back (with 0 points, if it should not count)."
                )
            db.delete(row)
        db.delete(existing[name])
    for name, values in wanted.items():
        if name in existing:
            for column, value in values.items():
                setattr(existing[name], column, value)
            continue
        db.add(cell := kind(name=name, notebook=notebook, **values))
        db.flush()
        if entry:
            submissions = select(SubmittedNotebook.id).filter_by(notebook_id=notebook.id)
            db.add_all([entry(cell_id=cell.id, notebook_id=i) for i in db.scalars(submissions)])
