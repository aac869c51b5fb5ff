"""Works out which submitted cell is which cell of the lab, by the best evidence that is left."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

from autograder.base.notebooks import Cell, grade_id, is_answer, is_written
from autograder.steps.repair.reading import HandedCell

ALIKE, NEAREST = 0.6, 10


def same_text(first: str, second: str) -> bool:
    return first.split() == second.split()


def defines(source: str, function: str) -> bool:
    return bool(re.search(rf"^def +{re.escape(function)} *\(", source, re.MULTILINE))


def assigns(source: str, name: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?m)^{re.escape(name)} *(:[^=\n]+)?=(?!=)", source))


def match_cells(handed: list[HandedCell], released: list[Cell]) -> list[int | None]:
    """For each submitted cell, the position of the released cell that it stands for.

    A copied or split cell keeps its id, so several may stand for the same one.
    """
    by_grade_id = {grade_id(cell): i for i, cell in enumerate(released) if grade_id(cell)}
    by_cell_id = {cell.id: i for i, cell in enumerate(released)}
    matches = [by_grade_id.get(cell.grade_id, by_cell_id.get(cell.cell_id)) for cell in handed]

    def claim(is_it: Callable[[HandedCell, Cell], bool]) -> None:
        for position, ours in enumerate(released):
            if position not in matches:
                for i, theirs in enumerate(handed):
                    if matches[i] is None and is_it(theirs, ours):
                        matches[i] = position
                        break

    claim(lambda theirs, ours: is_answer(ours) and defines(theirs.source, grade_id(ours)))
    claim(lambda theirs, ours: is_answer(ours) and _sets_alike(theirs.source, ours.source))
    claim(lambda theirs, ours: not is_written(ours) and _starts_alike(theirs.source, ours.source))
    _claim_written_by_position(handed, released, matches)
    return matches


def _sets_alike(source: str, stub: str) -> bool:
    """Whether a cell sets the variable that the stub of a value leaves blank."""
    blank = re.search(r'(?m)^(\w+) = (\.\.\.|""|\{$)', stub)
    return bool(blank and assigns(source, blank[1]))


def _starts_alike(first: str, second: str) -> bool:
    """Students edit the end of a given cell far more often than its start."""
    return same_text(first.lstrip()[:200], second.lstrip()[:200])


def _takes_prose(cell: Cell) -> bool:
    return is_written(cell) and cell.cell_type != "code"


def match_by_place(
    handed: list[HandedCell], released: list[Cell], matches: list[int | None]
) -> None:
    """In a notebook with no ids, a changed cell is known by its likeness and its neighbours."""
    for position, ours in enumerate(released):
        if position in matches:
            continue
        known = [(i, p) for i, p in enumerate(matches) if p is not None]
        start = max((i + 1 for i, p in known if p < position), default=0)
        end = min((i for i, p in known if p > position and i >= start), default=len(handed))
        free = [i for i in range(start, end) if matches[i] is None and not handed[i].grade_id]
        alike = {
            i: SequenceMatcher(None, ours.source[:300], handed[i].source[:300], False).ratio()
            for i in free[:NEAREST]
            if handed[i].cell_type == ours.cell_type
        }
        best = max(alike, key=alike.__getitem__, default=None)
        if best is not None and (alike[best] > ALIKE or (is_answer(ours) and len(alike) == 1)):
            matches[best] = position


def _claim_written_by_position(
    handed: list[HandedCell], released: list[Cell], matches: list[int | None]
) -> None:
    """Unclaimed text between a question and the lab's next cell belongs to its answer."""
    answer = None
    for i, position in enumerate(list(matches)):
        if position is not None:
            nearby = (p for p in (position, position + 1) if p < len(released))
            answer = next((p for p in nearby if _takes_prose(released[p])), None)
        elif answer is not None and handed[i].cell_type == "markdown":
            matches[i] = answer
