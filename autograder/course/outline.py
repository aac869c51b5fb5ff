"""A lab's tasks and questions with their points: all that totals need to know of it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from autograder.base.notebooks import Notebook, grade_id, heading, is_written, points

CHECK = "check_"  # before a task's name, the id of the cell with its self-check and its points
# How a heading states them, in English and in Chinese.
STATED_POINTS = re.compile(r" *[(\uff08]([\d.]+) *(?:points?|分)[)\uff09] *$")


@dataclass(frozen=True)
class Part:
    """A coding task or a written question. `cell` carries its points."""

    name: str
    cell: str
    title: str
    max_points: float
    written: bool


@dataclass(frozen=True)
class Outline:
    name: str
    title: str
    parts: list[Part]


def outline_of(name: str, notebook: Notebook, titles: Mapping[str, str] | None = None) -> Outline:
    """The notebook alone gives all but the tasks' titles, which are in the hidden tests."""
    ids = {grade_id(cell) for cell in notebook.cells}
    tasks, questions = [], []
    for position, cell in enumerate(notebook.cells):
        cell_id, function = grade_id(cell), grade_id(cell).removeprefix(CHECK)
        if is_written(cell):
            title = heading(notebook.cells[position - 1]) or cell_id
            questions.append(Part(cell_id, cell_id, title, points(cell), written=True))
        elif function != cell_id and function in (ids if titles is None else titles):
            title = titles[function] if titles else function
            tasks.append(Part(function, cell_id, title, points(cell), written=False))
    title = heading(notebook.cells[0]) if notebook.cells else ""
    return Outline(name, title or name, tasks + questions)


def without_points(title: str) -> str:
    """For where the points are shown beside it, as the course counts them."""
    return STATED_POINTS.sub("", title)
