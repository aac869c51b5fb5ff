"""A student's work, as the grader ran it or as it was handed in."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import islice, takewhile
from typing import Any

from autograder.base.joining import KEY
from autograder.course.scheme import Item
from autograder.operations.desk.answers import Desk, Missing
from autograder.operations.desk.painter import painter_for
from autograder.steps.explain.wording import say
from autograder.steps.marking.standing import Standing

Cell = dict[str, Any]
AHEAD = 12


def standing_at(desk: Desk, key: str) -> Standing:
    with desk.live.current() as ledger:
        return desk.standing(ledger, key)


def prepare_next(desk: Desk, item: Item) -> None:
    """Has the outputs drawn for the answers that markers will be handed next."""
    with desk.live.current():
        piles, group = desk.live.piles(item), desk.live.group
        students = [next(iter(piles.students[pile])) for pile in islice(piles.waiting, AHEAD)]
        standings = [group.standing(student) for student in students]
    painter_for(desk.live.course.root).prepare(desk.lab, standings)


def drawn(desk: Desk, standing: Standing) -> bool:
    """Waits for the outputs of their notebook, and says whether they came."""
    return painter_for(desk.live.course.root).finish(desk.lab, standing)


def cells_of(desk: Desk, standing: Standing) -> list[Cell]:
    """None until `grade` has written the marker's copy. nbformat would take 100 times longer."""
    try:
        content = desk.live.course.autograded(standing.student, desk.lab).read_bytes()
        cells: list[Cell] = json.loads(content)["cells"]
    except (FileNotFoundError, ValueError, KeyError):
        return []
    texts = (
        {a.cell: a.text for a in standing.result.written if a.state == "answered"}
        if standing.result
        else {}
    )
    for cell in cells:
        marking = cell["metadata"].get("nbgrader", {})
        cell["name"] = marking.get("grade_id") or cell.get("id", "")
        is_prose = marking.get("solution") and cell["cell_type"] != "code"
        cell["source"] = (is_prose and texts.get(cell["name"])) or "".join(cell["source"])
    return cells


def named(cells: list[Cell], names: Sequence[str]) -> list[Cell]:
    """A task cell stands for the cells below it, where its answer is, down to the next."""
    found = []
    for name in names:
        for place, cell in enumerate(cells):
            if name in (cell["name"], cell.get("id")):
                below = takewhile(partial(_is_under, cell), cells[place + 1 :])
                found += [cell, *below]
    return found


def _is_under(task: Cell, cell: Cell) -> bool:
    first, other = (one["metadata"] for one in (task, cell))
    is_task, is_next = (bool(one.get("nbgrader", {}).get("task")) for one in (first, other))
    return is_task and not is_next and first.get(KEY) == other.get(KEY)


def handed_in_file(desk: Desk, key: str, number: int) -> tuple[str, bytes]:
    with desk.live.current() as ledger:
        files = sorted(desk.standing(ledger, key).who.counting.upload.files.items())
        if number >= len(files):
            raise Missing(say("There is no such file."))
        name, digest = files[number]
        return name, ledger.content(digest)
