"""Works out which submitted cell is which cell of the lab, by the best evidence that is left."""

import re
from collections.abc import Callable

from autograder.base.notebooks import Cell, grade_id, is_answer, is_written
from autograder.steps.repair.reading import HandedCell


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


def _claim_written_by_position(
    handed: list[HandedCell], released: list[Cell], matches: list[int | None]
) -> None:
    """Unclaimed text between a question and the lab's next cell belongs to its answer."""
    answer = None
    for i, position in enumerate(list(matches)):
        if position is not None:
            nearby = (p for p in (position, position + 1) if p < len(released))
            answer = next((p for p in nearby if is_written(released[p])), None)
        elif answer is not None and handed[i].cell_type == "markdown":
            matches[i] = answer
