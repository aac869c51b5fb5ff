"""Joins two people's changes to a file: the instructor's and the package's.

Where both changed the same lines, or the same cell, the instructor's version is kept whole.
"""

import copy
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

import nbformat

from autograder.base.notebooks import Cell, grade_id

Hunk = tuple[int, int, list[Any]]  # a range of the original, and what replaces it


@dataclass
class Merged:
    content: bytes | None  # None for no file
    changes: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # the instructor's edits, which stay
    clashes: list[str] = field(default_factory=list)  # the package's changes that were not taken


def merge_file(name: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> Merged:
    if name.endswith(".ipynb") and base and ours and theirs and theirs not in (base, ours):
        return _merge_notebook(name, base, ours, theirs)
    if theirs in (base, ours):
        edited = ours not in (base, theirs)
        return Merged(ours, kept=[name] if edited else [])
    change = f"{name}: {_verb(base, theirs)}"
    if ours == base:
        return Merged(theirs, [change])
    if base and ours and theirs and b"\0" not in ours:
        lines = merge_lists(*(text.splitlines(keepends=True) for text in (base, ours, theirs)))
        if lines is not None:
            return Merged(b"".join(lines), [change], kept=[name])
    return Merged(ours, clashes=[name])


def merge_lists(base: list[Any], ours: list[Any], theirs: list[Any]) -> list[Any] | None:
    """None if the two have changed the same place in different ways."""
    first = _hunks(base, ours)
    hunks = sorted(first + [hunk for hunk in _hunks(base, theirs) if hunk not in first])
    merged, position, last_start = [], 0, -1
    for start, end, replacement in hunks:
        if start < position or (start == last_start and start != end):
            return None
        merged += base[position:start] + replacement
        position, last_start = end, start
    return merged + base[position:]


def _hunks(base: list[Any], new: list[Any]) -> list[Hunk]:
    opcodes = SequenceMatcher(None, base, new, autojunk=False).get_opcodes()
    return [(i, j, new[k:m]) for kind, i, j, k, m in opcodes if kind != "equal"]


def _merge_notebook(name: str, *versions: bytes) -> Merged:
    notebooks = [nbformat.reads(content.decode(), as_version=4) for content in versions]
    base, ours, theirs = ({_name(cell): cell for cell in book.cells} for book in notebooks)
    merged, cells = Merged(None), {}
    for key in dict.fromkeys([*theirs, *ours]):
        old, own, new = (_essence(side.get(key)) for side in (base, ours, theirs))
        label, cells[key] = f"{name}, cell {key}", ours.get(key)
        if new in (old, own):
            merged.kept += [label] if own not in (old, new) else []
        elif own == old:
            cells[key] = theirs.get(key)
            merged.changes.append(f"{label}: {_verb(old, new)}")
        elif old and own and new and (joined := _merge_cell(base[key], ours[key], theirs[key])):
            cells[key] = joined
            merged.changes.append(f"{label}: changed")
            merged.kept.append(label)
        else:
            merged.clashes.append(label)
    order = _order(list(base), list(ours), list(theirs))
    notebooks[1].cells = [cells[key] for key in order if cells[key] is not None]
    untouched = versions[0] == versions[1]
    merged.content = versions[2] if untouched else (nbformat.writes(notebooks[1]) + "\n").encode()
    return merged


def _merge_cell(base: Cell, ours: Cell, theirs: Cell) -> Cell | None:
    sides = base, ours, theirs
    lines = merge_lists(*((cell.source + "\n").splitlines(keepends=True) for cell in sides))
    old, own, new = (_essence(cell)[2] for cell in sides)
    if lines is None or (own not in (old, new) and new != old):
        return None
    cell = copy.deepcopy(theirs if own == old else ours)
    cell.source = "".join(lines).removesuffix("\n")
    return cell


def _order(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    """The package's, unless the instructor has moved cells. The other's follow their neighbours."""
    moved = [key for key in ours if key in base] != [key for key in base if key in ours]
    order, other = (list(ours), theirs) if moved else (list(theirs), ours)
    for position, key in enumerate(other):
        if key not in order:
            order.insert(order.index(other[position - 1]) + 1 if position else 0, key)
    return order


def _name(cell: Cell) -> str:
    return grade_id(cell) or str(cell.get("id") or cell.source[:40])


def _essence(cell: Cell | None) -> tuple[Any, ...]:
    """Running a notebook, or saving it in Jupyter, is no edit."""
    if cell is None:
        return ()
    marking = cell.metadata.get("nbgrader", {})
    settings = [marking.get(key) or False for key in ("grade", "solution", "locked", "points")]
    return cell.cell_type, cell.source.rstrip(), settings


def _verb(old: object, new: object) -> str:
    return "added" if old in (None, ()) else "removed" if new in (None, ()) else "changed"
