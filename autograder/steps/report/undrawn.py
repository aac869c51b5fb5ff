"""A marker's copy of a notebook that has no outputs yet."""

from contextlib import suppress

from autograder.base.notebooks import Notebook
from autograder.course.folder import Course

FLAG = "bayeslab_undrawn"
NOTE = (
    "[Outputs are drawn when a marker opens this notebook in `bayeslab mark`, or for the whole "
    "class by `bayeslab grade LAB --figures`.]\n"
)


def mark_undrawn(notebook: Notebook) -> None:
    """The note is for whoever opens the file in Jupyter or in stock nbgrader."""
    notebook.metadata = {**notebook.metadata, FLAG: True}
    for cell in [cell for cell in notebook.cells if cell.cell_type == "code"][:1]:
        cell.outputs = [{"output_type": "stream", "name": "stdout", "text": NOTE}]


def undrawn_copy(course: Course, student: str, lab: str) -> bytes | None:
    with suppress(FileNotFoundError):
        content = course.autograded(student, lab).read_bytes()
        # In a cell's text the quotes would be escaped.
        if f'"{FLAG}": true'.encode() in content:
            return content
    return None
