"""Makes a handout state the points that the course will count."""

import copy
import dataclasses
import re

from autograder.base.notebooks import Cell, grade_id
from autograder.base.sheets import shown
from autograder.course.lab import Lab
from autograder.course.outline import STATED_POINTS
from autograder.course.scheme import Item, Scheme

DROPPED = "**This part does not count in your total.**"
REWEIGHTED = "**This part counts for {0} in your total.** Points for its pieces are scaled to that."
TOTALS = "**This course has its own weights: code counts for {0}, and written answers for {1}.**"
HEADING = re.compile(r"^#+ .*", re.MULTILINE)


def with_course_points(lab: Lab, scheme: Scheme) -> Lab:
    changed = [item for item in scheme.items if item.worth != item.max_points]
    if not changed or lab.is_assignment:  # there, one heading may cover several cells' points
        return lab
    source, known = copy.deepcopy(lab.source), lab.translator(lab.language).translations
    ids = [grade_id(cell) for cell in source.cells]
    for item in changed:
        above = reversed(source.cells[: ids.index(item.name)])
        if cell := next((cell for cell in above if cell.cell_type == "markdown"), None):
            wording = REWEIGHTED if item.worth else DROPPED
            _restate(cell, item, known.get(wording, wording).format(shown(item.worth)))
    if source.cells[0].cell_type == "markdown":  # where a lab states its totals
        written = sum(item.worth for item in scheme.items if item.written)
        note = known.get(TOTALS, TOTALS).format(shown(scheme.worth - written), shown(written))
        source.cells[0].source += f"\n\n{note}"
    return dataclasses.replace(lab, source=source)


def _restate(cell: Cell, item: Item, note: str) -> None:
    def restated(heading: re.Match[str]) -> str:
        stated = STATED_POINTS.search(heading[0])
        if not stated:
            return heading[0]
        points = stated[0].replace(stated[1], shown(item.worth))
        return heading[0][: stated.start()] + re.sub("points?", _unit(item.worth), points)

    cell.source = f"{HEADING.sub(restated, cell.source)}\n\n{note}"


def _unit(points: float) -> str:
    return "point" if points == 1 else "points"
