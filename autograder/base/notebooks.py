"""Small questions about notebooks in nbgrader's format."""

import json
import re
from pathlib import Path
from typing import Any, TypeAlias

from autograder.base.errors import CourseError

# nbformat.NotebookNode, which has no type annotations.
Notebook: TypeAlias = Any
Cell: TypeAlias = Any

STAFF_ONLY = re.compile(r"(?m)^.*BEGIN (MARK SCHEME|SOLUTION|HIDDEN TESTS)(?s:.*?)(END \1.*|\Z)")


def as_node(content: Any) -> Any:
    """A notebook or a cell, whose keys can be read as attributes."""
    import nbformat  # only now, so that the warm parent can be started first

    return nbformat.from_dict(content)


def read_source(path: Path) -> Notebook:
    import nbformat

    try:
        return nbformat.read(path, as_version=4)
    except FileNotFoundError as error:
        raise CourseError(f"{path} is missing") from error
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a valid notebook: {error}") from error


def to_bytes(notebook: Notebook) -> bytes:
    return json.dumps(notebook, ensure_ascii=False).encode()


def new_cell(cell_type: str, source: str, cell_id: str, metadata: Any = None) -> Cell:
    cell = {"cell_type": cell_type, "id": cell_id, "metadata": metadata or {}, "source": source}
    if cell_type == "code":
        cell |= {"execution_count": None, "outputs": []}
    return as_node(cell)


def grade_id(cell: Cell) -> str:
    return str(_marking(cell).get("grade_id", ""))


def points(cell: Cell) -> float:
    return float(_marking(cell).get("points", 0))


def is_answer(cell: Cell) -> bool:
    return bool(_marking(cell).get("solution"))


def is_written(cell: Cell) -> bool:
    """An answer that a person marks."""
    return is_answer(cell) and bool(_marking(cell).get("grade"))


def is_task_cell(cell: Cell) -> bool:
    """nbgrader's "manually graded task": it asks for work that goes in cells below it."""
    return bool(_marking(cell).get("task"))


def is_test_cell(cell: Cell) -> bool:
    graded = _marking(cell).get("grade") and not is_answer(cell) and not is_task_cell(cell)
    return bool(graded) and cell.cell_type == "code"


def is_marked_by_hand(cell: Cell) -> bool:
    return is_task_cell(cell) or (bool(_marking(cell).get("grade")) and not is_test_cell(cell))


def question_for(cells: list[Cell], position: int) -> str:
    """What students are asked where a person marks. It never has a solution or a mark scheme."""
    cell = cells[position]
    if is_answer(cell):
        cell = cells[max(position - 1, 0)]
    if cell.cell_type == "code" or is_answer(cell):
        return ""
    return STAFF_ONLY.sub("", cell.source)


def first_heading(text: str) -> str:
    found = re.search(r"^#+ (.*)", text, re.MULTILINE)
    return found[1] if found else ""


def heading(cell: Cell) -> str:
    return first_heading(cell.source) if cell.cell_type == "markdown" else ""


def _marking(cell: Cell) -> Any:
    return cell.metadata.get("nbgrader", {})
