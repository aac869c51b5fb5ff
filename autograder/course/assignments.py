"""Reads a plain nbgrader assignment, as the course's nbgrader_config.py would have it."""

import hashlib
from collections import Counter
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.notebooks import Cell, Notebook, grade_id, read_source
from autograder.course.nbgrader_settings import NbgraderSettings

# nbgrader's section, its setting, and the line that the rest of bayeslab knows.
DELIMITERS = (
    ("ClearSolutions", "begin_solution_delimeter", "### BEGIN SOLUTION"),
    ("ClearSolutions", "end_solution_delimeter", "### END SOLUTION"),
    ("ClearHiddenTests", "begin_test_delimeter", "### BEGIN HIDDEN TESTS"),
    ("ClearHiddenTests", "end_test_delimeter", "### END HIDDEN TESTS"),
    ("ClearMarkScheme", "begin_mark_scheme_delimeter", "=== BEGIN MARK SCHEME ==="),
    ("ClearMarkScheme", "end_mark_scheme_delimeter", "=== END MARK SCHEME ==="),
)
USUAL_DELIMITERS = {name: line.strip("#= ") for _, name, line in DELIMITERS}


def read_notebook(path: Path, settings: NbgraderSettings) -> Notebook:
    """With the header and the footer, the usual delimiters, and an id on each cell."""
    notebook = read_source(path)
    header, footer = (
        [cell for frame in settings.frame(end) for cell in read_source(frame).cells]
        for end in ("header", "footer")
    )
    notebook.cells = [*header, *notebook.cells, *footer]
    for cell in notebook.cells:
        _respell_delimiters(cell, settings)
    return with_cell_ids(notebook, path.stem)


def _respell_delimiters(cell: Cell, settings: NbgraderSettings) -> None:
    lines, respelt = cell.source.split("\n"), set()
    for section, name, usual in DELIMITERS:
        own = settings.get(section, name, USUAL_DELIMITERS[name])
        if cell.cell_type == "code" and not usual.startswith("#"):
            usual = f"# {usual}"
        for number, line in enumerate(lines):
            if own in line and number not in respelt:
                lines[number] = line[: len(line) - len(line.lstrip())] + usual
                respelt.add(number)
    cell.source = "\n".join(lines)


def with_cell_ids(notebook: Notebook, name: str) -> Notebook:
    """Old notebooks have none. These are the same each time, and in a release as in its source."""
    seen = Counter[str]()
    for cell in notebook.cells:
        if not cell.get("id") or seen[cell.id]:
            key = f"{name}/{grade_id(cell) or cell.source}"
            seen[key] += 1
            cell.id = hashlib.sha256(ascii((key, seen[key])).encode()).hexdigest()[:12]
        seen[cell.id] += 1
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    return notebook


def require_python(path: Path, notebook: Notebook) -> None:
    kernel = notebook.metadata.get("kernelspec", {})
    name = str(kernel.get("name", ""))
    language = kernel.get("language") or notebook.metadata.get("language_info", {}).get("name")
    language = str(language or ("python" if "py" in name or not name else name))
    if not language.lower().startswith("python") or name.startswith("sage"):
        raise CourseError(
            f"{path} is for the kernel {name or language} ({language}). "
            "bayeslab runs only notebooks in Python."
        )
