"""Each written answer of a notebook: given, blank or lost."""

import functools
from itertools import takewhile

from autograder.base.notebooks import (
    Cell,
    grade_id,
    is_answer,
    is_task_cell,
    is_written,
    points,
)
from autograder.course.results import WrittenAnswer
from autograder.course.rubric import split_heading
from autograder.steps.repair.added_text import added_text
from autograder.steps.repair.digests import cell_digests, text_digest
from autograder.steps.repair.repair import Repaired


def written_answers(repaired: Repaired) -> list[WrittenAnswer]:
    """An empty answer cell is a blank only if the student has written nothing anywhere else."""
    lab, answers = repaired.lab, []
    elsewhere = added_text(repaired) if repaired.blank or repaired.lost else ""
    for name in lab.written:
        part = name, lab.question_title(name), points(lab.cells[name])
        answer = functools.partial(
            WrittenAnswer, *part, question=split_heading(lab.question(name))[1]
        )
        if not is_answer(lab.cells[name]) and not repaired.absent:
            # A task cell may be about anything in the notebook, so it is never a blank.
            text = "\n\n".join(map(_as_prose, _below(repaired, name)))
            digest = text_digest("\n".join(cell.source for cell in _theirs(repaired)))
            answers.append(answer("answered" if text else "lost", digest, text))
        elif name in repaired.lost or (name in repaired.blank and elsewhere):
            answers.append(answer("lost", text_digest(f"lost {elsewhere}"), elsewhere))
        elif name in repaired.blank:
            answers.append(answer("blank", text_digest("")))
        else:
            cell = next(cell for cell in repaired.notebook.cells if grade_id(cell) == name)
            text = cell.source
            if cell.cell_type == "code" and lab.is_assignment:
                # What it shows depends on the cells above it.
                text += cell_digests(repaired.notebook, [name])[name]
            answers.append(answer("answered", text_digest(text), _as_prose(cell)))
    return answers


def _as_prose(cell: Cell) -> str:
    return f"````python\n{cell.source}\n````" if cell.cell_type == "code" else str(cell.source)


def _theirs(repaired: Repaired) -> list[Cell]:
    """The cells that the student added or changed."""
    given = {cell.id: cell.source for cell in repaired.lab.released.cells}
    cells = repaired.notebook.cells
    return [c for c in cells if c.source.strip() and c.source != given.get(c.id)]


def _below(repaired: Repaired, task: str) -> list[Cell]:
    """The student's cells from a task cell down to the next."""
    cells, theirs = repaired.notebook.cells, {cell.id for cell in _theirs(repaired)}
    after = cells[[grade_id(cell) for cell in cells].index(task) + 1 :]
    below = takewhile(lambda cell: not is_task_cell(cell), after)
    return [cell for cell in below if cell.id in theirs and not is_written(cell)]
