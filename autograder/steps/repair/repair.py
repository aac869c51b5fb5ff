"""Rebuilds a submission around the lab's own cells, keeping all that the student wrote."""

import ast
import copy
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

import nbformat

from autograder.base.errors import SubmissionError
from autograder.base.joining import qualified, shared_in
from autograder.base.notebooks import (
    Cell,
    Notebook,
    grade_id,
    is_answer,
    is_test_cell,
    is_written,
    new_cell,
)
from autograder.course.lab import Lab
from autograder.steps.repair.handouts import cell_name, up_to_date
from autograder.steps.repair.matching import (
    assigns,
    defines,
    match_by_place,
    match_cells,
    same_text,
)
from autograder.steps.repair.reading import HandedCell

OWN_CELL = "student-"  # starts the id of a cell that is not the lab's
IMPORT = re.compile(r"(?m)^(?:from [\w.]+ )?import [\w., ]+$")
RAISE = re.compile(r"(?m)^raise NotImplementedError(\(.*\))? *$")
ABOVE_CODE = re.compile(r"(?m)^raise NotImplementedError\b.*\n(?:[ \t]*(?:#.*)?\n)*[^\s#)]")
INDENT = re.compile(r"[ \t]+")


@dataclass
class Repaired:
    lab: Lab  # in the language that the student worked in
    notebook: Notebook
    repairs: list[str] = field(default_factory=list)
    # Written answers that could not be found, and that a person must look for.
    lost: list[str] = field(default_factory=list)
    blank: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # the student's own, beside the notebook
    not_given: set[str] = field(default_factory=set)  # cells added to the lab since their handout
    instead: dict[str, str] = field(default_factory=dict)  # by a cell's id, all of it that is run
    left: dict[str, bytes] = field(default_factory=dict)  # what the notebooks before it wrote
    # Of several notebooks, those that are not there, and whether each may be an unreadable file.
    absent: dict[str, bool] = field(default_factory=dict)

    @property
    def code(self) -> dict[int, str]:
        """Code cells by their number among all cells."""
        cells = enumerate(self.notebook.cells, 1)
        return {n: self.instead.get(c.id, c.source) for n, c in cells if c.cell_type == "code"}

    def text_of(self, name: str) -> str:
        return next(str(cell.source) for cell in self.notebook.cells if grade_id(cell) == name)


def repair(handed: list[HandedCell], lab: Lab) -> Repaired:
    [name], shared = lab.notebooks, shared_in(lab.source)
    if shared:
        handed = [replace(c, grade_id=qualified(name, c.grade_id, shared)) for c in handed]
    current = up_to_date(handed, lab)
    lab, handed = current.lab, current.cells
    released = lab.released.cells
    matches = match_cells(handed, released)
    if lab.is_assignment:
        match_by_place(handed, released, matches)
    _refuse_other_notebooks(handed, matches, lab)
    copies: defaultdict[int, list[int]] = defaultdict(list)
    for i, position in enumerate(matches):
        if position is not None:
            copies[position].append(i)

    result = Repaired(lab, nbformat.from_dict({**lab.released, "cells": []}))
    result.not_given = current.added_since
    result.notebook.cells = cells = []
    missing = [position for position in range(len(released)) if position not in copies]
    for i, (theirs, position) in enumerate(zip(handed, matches, strict=True)):
        own = new_cell(theirs.cell_type, theirs.source, f"{OWN_CELL}{i}")
        if position is None:
            _add_own(own, result)
            continue
        ours = released[position]
        while missing and missing[0] < position:
            _put_back(released[missing.pop(0)], result, current.added_since)
        if lab.is_assignment and grade_id(ours) and not is_answer(ours):
            _add_read_only(ours, own, i == copies[position][-1], result)
        elif i == copies[position][0]:
            cells += _first_copy(ours, own, [handed[j] for j in copies[position]], result)
        elif not is_written(ours):
            _add_own(own, result)
    for position in missing:
        _put_back(released[position], result, current.added_since)
    if lab.is_assignment:
        _end_at_stubs(result)
    runs = (result.instead.get(c.id, c.source) for c in cells if _is_run_leniently(c, lab))
    if any(map(ABOVE_CODE.search, runs)):
        result.repairs.append(
            "A leftover `raise NotImplementedError()` was passed over, and the code below it was "
            "run. Delete that line."
        )

    if any(grade_id(released[p]) not in {handed[i].grade_id for i in copies[p]} for p in copies):
        result.repairs.append("Cells without nbgrader's labels were recognised in other ways.")
    for task in lab.tasks:
        home = grade_id(lab.answer_cell(task))
        elsewhere = (c for c in cells if c.cell_type == "code" and grade_id(c) != home)
        if any(defines(cell.source, task.function) for cell in elsewhere):
            result.repairs.append(
                f"{task.function} is defined outside its answer cell. "
                "The better of its versions, at its self-check and at the end, was marked."
            )
    return result


def _is_run_leniently(cell: Cell, lab: Lab) -> bool:
    return cell.cell_type == "code" and not (lab.is_assignment and is_test_cell(cell))


def _refuse_other_notebooks(handed: list[HandedCell], matches: list[int | None], lab: Lab) -> None:
    """Labs share cell ids and even a function or two, but not most of their tasks or text."""
    code = "\n".join(cell.source for cell in handed)
    answers = sum(defines(code, task.function) for task in lab.tasks)
    answers += sum(bool(assigns(code, task.function)) for task in lab.values)
    same = sum(
        position is not None and same_text(cell.source, lab.released.cells[position].source)
        for cell, position in zip(handed, matches, strict=True)
    )
    strangers = [cell for cell in handed if cell.grade_id and cell.grade_id not in lab.cells]
    familiar = 2 * answers > len(lab.all_tasks) or 4 * same > len(lab.released.cells)
    if lab.is_assignment:  # which may have few cells but its answers and its tests
        known = {cell.grade_id for cell in handed} & lab.cells.keys()
        familiar |= 2 * len(known) > len(lab.cells) and len(strangers) < len(known)
    if not familiar and (not answers or len(strangers) > answers):
        title = next((c.source for c in handed if c.source.startswith("# ")), "").split("\n")[0]
        heading = f" (its title is {title[2:80]!r})" if title else ""
        raise SubmissionError(f"it is not a notebook of {lab.name}{heading}")


def _put_back(ours: Cell, result: Repaired, added_since: set[str]) -> None:
    cells, name = result.notebook.cells, cell_name(ours)
    place = len(cells)
    # A stub would undo the cells that the student wrote in its place.
    if result.lab.is_assignment and ours.cell_type == "code" and not is_test_cell(ours):
        while place and cells[place - 1].id.startswith(OWN_CELL):
            place -= 1
    cells.insert(place, copy.deepcopy(ours))
    if is_written(ours):
        result.lost.append(name)
        result.repairs.append(f"The written answer {name} was not found. A person will look.")
    elif name not in added_since:
        result.repairs.append(f"The cell {name} was missing and has been put back.")


def _add_read_only(ours: Cell, own: Cell, counts: bool, result: Repaired) -> None:
    """As in nbgrader, the lab's text replaces the last copy. Run twice, it could spoil a test."""
    if counts:
        result.notebook.cells.append(copy.deepcopy(ours))
    if not same_text(own.source, ours.source):
        result.repairs.append(f"The cell {cell_name(ours)} was edited. The original was used.")
        result.notebook.cells.append(own)
        result.instead[own.id] = "\n".join(IMPORT.findall(own.source))


def _end_at_stubs(result: Repaired) -> None:
    """Nothing after the `raise` of an untouched answer cell runs, so a blank earns nothing."""
    stubs = {cell.id: cell.source for cell in result.lab.released.cells if is_answer(cell)}
    for cell in result.notebook.cells:
        if cell.source == stubs.get(cell.id) and (end := RAISE.search(cell.source)):
            result.instead[cell.id] = cell.source[: end.end()]


def _first_copy(ours: Cell, own: Cell, copies: list[HandedCell], result: Repaired) -> list[Cell]:
    """The lab's cell with the student's answer in it, or followed by the student's edit of it."""
    cell, name = copy.deepcopy(ours), cell_name(ours)
    if len(copies) > 1:
        result.repairs.append(f"The cell {name} came in {len(copies)} parts. All were kept.")
    if is_written(ours):
        texts = [c.source for c in copies if c.source.strip()]
        texts = [text for text in texts if not same_text(text, ours.source)]
        cell.source = "\n\n".join(dict.fromkeys(texts)) or ours.source
        if not texts:
            result.blank.append(name)
    elif is_answer(ours) or not grade_id(ours):
        cell.source = own.source
        if is_answer(ours) and own.cell_type != ours.cell_type:
            result.repairs.append(f"The answer cell {name} was not a code cell, but was run.")
    elif not same_text(own.source, ours.source):
        result.repairs.append(f"The cell {name} was edited. The original and the edit were kept.")
        return [cell, own]
    return [cell]


def _add_own(own: Cell, result: Repaired) -> None:
    cells = result.notebook.cells
    is_open = cells and not is_test_cell(cells[-1]) and cells[-1].id not in result.instead
    if is_open and own.cell_type == cells[-1].cell_type == "code" and _continues(own, cells[-1]):
        cells[-1].source += "\n" + own.source
        result.repairs.append("A cell that was split in the middle of a block has been joined.")
    else:
        cells.append(own)


def _continues(cell: Cell, previous: Cell) -> bool:
    """Whether a cell is the sound, indented rest of a block that the previous one leaves open."""
    indent = INDENT.match(cell.source.lstrip("\n"))
    last_line = previous.source.rstrip().rpartition("\n")[2]
    if not indent or not (last_line.startswith(indent[0]) or last_line.endswith(":")):
        return False
    try:
        # From the last function on, since the cell may open with IPython's magics.
        ast.parse(previous.source[previous.source.rfind("\ndef ") + 1 :] + "\n" + cell.source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
