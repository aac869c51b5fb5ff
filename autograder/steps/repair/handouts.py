"""Recognises a notebook that was made from an earlier release, whose cells are not edits."""

import functools
from dataclasses import dataclass, replace

from autograder.base.notebooks import Cell, grade_id, is_answer, is_written
from autograder.course.edition import edition, edition_of
from autograder.course.lab import Lab
from autograder.steps.repair.reading import HandedCell


@dataclass(frozen=True)
class UpToDate:
    lab: Lab  # in the language that the student worked in
    cells: list[HandedCell]
    added_since: set[str]  # cells that the student was never given


def cell_name(cell: Cell) -> str:
    return grade_id(cell) or str(cell.id)


def up_to_date(handed: list[HandedCell], lab: Lab) -> UpToDate:
    """Each cell that is as it was once handed out is replaced by what the lab now has there."""
    texts = {_plain(cell.source) for cell in handed}
    current = edition_of((cell.source for cell in handed), lab)
    if lab.is_assignment and lab.handouts:  # its prose is the same in every language
        current = edition(lab, lab.handouts[-1][0])
    now = _given(current.released.cells)
    earlier = _earlier(lab)
    nearest = max(earlier, key=lambda handout: _fit(texts, handout.given), default=None)
    added_since = set()
    if nearest and _fit(texts, nearest.given) > _fit(texts, now):
        current = edition(lab, nearest.language)
        now = _given(current.released.cells)
        added_since = set(map(cell_name, current.released.cells)) - nearest.names
    ours = {cell_name(cell): cell for cell in current.released.cells}
    cells = []
    for cell in handed:
        text = _plain(cell.source)
        was = next((h.given[text] for h in earlier if text in h.given), None)
        if text in now or was is None or _is_an_answer(cell, was, ours):
            cells.append(cell)
        elif is_written(was):  # every question has the same placeholder
            places = filter(None, [ours.get(cell.grade_id), *filter(is_written, ours.values())])
            stubs = (c.source for c in places if c.cell_type == was.cell_type)
            cells.append(replace(cell, source=next(stubs, "")))
        elif new := ours.get(cell_name(was)):
            cells.append(HandedCell(new.cell_type, new.source, grade_id(new), new.id))
    return UpToDate(current, cells, added_since)


def _is_an_answer(cell: HandedCell, was: Cell, ours: dict[str, Cell]) -> bool:
    """Such as when code that was once given has become a task."""
    places = (ours.get(cell.grade_id), ours.get(cell_name(was)))
    return not is_written(was) and any(place and is_answer(place) for place in places)


def _fit(texts: set[str], given: dict[str, Cell]) -> tuple[int, int]:
    return len(texts & given.keys()), -len(given.keys() - texts)


@dataclass(frozen=True)
class _Handout:
    language: str
    given: dict[str, Cell]
    names: set[str]


@functools.lru_cache(maxsize=16)
def _earlier(lab: Lab) -> list[_Handout]:
    return [
        _Handout(language, _given(notebook.cells), set(map(cell_name, notebook.cells)))
        for language, notebook in reversed(lab.handouts)
    ]


def _given(cells: list[Cell]) -> dict[str, Cell]:
    """By their text: all but the stubs of tasks."""
    given = (cell for cell in cells if is_written(cell) or not is_answer(cell))
    return {text: cell for cell in given if (text := _plain(cell.source))}


def _plain(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.strip().splitlines())
