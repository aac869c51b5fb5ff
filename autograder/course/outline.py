"""A lab's tasks and questions with their points: all that totals need to know of it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from autograder.base.joining import names_in, notebook_of
from autograder.base.notebooks import (
    STAFF_ONLY,
    Notebook,
    first_heading,
    grade_id,
    heading,
    is_answer,
    is_marked_by_hand,
    is_test_cell,
    points,
    question_for,
)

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


def outline_of(
    name: str, notebook: Notebook, titles: Mapping[str, str] | None = None, assignment: bool = False
) -> Outline:
    """The notebook alone gives all but the tasks' titles, which are in the hidden tests.

    `titles` is by the cell that carries the points. In an `assignment`, that cell names the part.
    """
    ids = {CHECK + grade_id(cell) for cell in notebook.cells}
    tasks, questions = [], []
    for position, cell in enumerate(notebook.cells):
        cell_id, known = grade_id(cell), (titles or {}).get(grade_id(cell))
        if is_marked_by_hand(cell):
            title = _question_title(name, notebook, position)
            questions.append(Part(cell_id, cell_id, title, points(cell), written=True))
        elif assignment and is_test_cell(cell):
            title = known or _placed_title(name, notebook, position)
            tasks.append(Part(cell_id, cell_id, title, points(cell), written=False))
        elif not assignment and cell_id != CHECK and cell_id in (ids if titles is None else titles):
            function = cell_id.removeprefix(CHECK)
            tasks.append(Part(function, cell_id, known or function, points(cell), written=False))
    title = heading(notebook.cells[0]) if notebook.cells and not assignment else ""
    return Outline(name, title or name, tasks + questions)


def _question_title(lab: str, notebook: Notebook, position: int) -> str:
    title = first_heading(question_for(notebook.cells, position))
    if title and len(names_in(lab, notebook)) > 1:
        return f"{notebook_of(notebook.cells[position])}, {title}"
    return title or _placed_title(lab, notebook, position)


def _placed_title(lab: str, notebook: Notebook, position: int) -> str:
    """A cell with no title of its own goes by its id, under the heading that is last above it."""
    cell = notebook.cells[position]
    above = (c for c in notebook.cells[:position] if notebook_of(c) == notebook_of(cell))
    texts = (c.source for c in above if c.cell_type == "markdown" and not is_answer(c))
    headings = [h for text in texts for h in re.findall(r"(?m)^#+ (.*)", STAFF_ONLY.sub("", text))]
    place = [notebook_of(cell)] if len(names_in(lab, notebook)) > 1 else []
    place += [without_points(text) for text in headings[-1:]]
    own_id = grade_id(cell).rpartition(".")[2]
    return f"{', '.join(place)}: {own_id}" if place else own_id


def without_points(title: str) -> str:
    """For where the points are shown beside it, as the course counts them."""
    return STATED_POINTS.sub("", title)
