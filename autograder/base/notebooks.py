"""Small questions about notebooks in nbgrader's format."""

import json
import re
from pathlib import Path
from typing import Any, TypeAlias

import nbformat

from autograder.base.errors import CourseError

# nbformat.NotebookNode, which has no type annotations.
Notebook: TypeAlias = Any
Cell: TypeAlias = Any


def read_source(path: Path) -> Notebook:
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
    return nbformat.from_dict(cell)


def grade_id(cell: Cell) -> str:
    return str(_marking(cell).get("grade_id", ""))


def points(cell: Cell) -> float:
    return float(_marking(cell).get("points", 0))


def is_answer(cell: Cell) -> bool:
    return bool(_marking(cell).get("solution"))


def is_written(cell: Cell) -> bool:
    """An answer that a person marks."""
    return is_answer(cell) and bool(_marking(cell).get("grade"))


def heading(cell: Cell) -> str:
    headings = re.findall(r"^#+ (.*)", cell.source, re.MULTILINE)
    return headings[0] if headings and cell.cell_type == "markdown" else ""


def _marking(cell: Cell) -> Any:
    return cell.metadata.get("nbgrader", {})
