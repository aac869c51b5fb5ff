"""Prepares an assignment's notebook to be run: its test cells, and the files beside it."""

import ast
import base64
import marshal
import secrets
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from autograder.base.joining import split
from autograder.base.limits import MB
from autograder.base.notebooks import grade_id, is_answer, is_test_cell, to_bytes
from autograder.base.parsing import parse_cell
from autograder.course.lab import Lab
from autograder.steps.repair.repair import Repaired
from autograder.steps.run.inside.faults import cell_filename
from autograder.steps.run.inside.proof import PROOF, RESULT

# Each process gets copies of the given files, which it may change, as far as that is quick.
COPIED_BYTES, COPIED_FILES = 5 * MB, 200


@dataclass(frozen=True)
class TestCell:
    request: dict[str, Any]  # for inside/testing.py
    proof: str  # only the cell's last statement has it


def with_hidden_tests(repaired: Repaired) -> dict[int, str]:
    """The code to run, with each read-only cell as it is in source/."""
    code = repaired.code
    for number, cell in enumerate(repaired.notebook.cells, 1):
        if number in code and grade_id(cell) and not is_answer(cell):
            code[number] = repaired.lab.cells[grade_id(cell)].source
    return code


def tests_among(repaired: Repaired, code: Mapping[int, str]) -> dict[int, TestCell]:
    if not repaired.lab.is_assignment:
        return {}
    cells = {number: repaired.notebook.cells[number - 1] for number in code}
    given = [number for number, cell in cells.items() if grade_id(cell) and not is_answer(cell)]
    return {n: _compiled(n, code[n], given) for n, cell in cells.items() if is_test_cell(cell)}


def _compiled(number: int, source: str, given: list[int]) -> TestCell:
    """Compiled here, where nothing that a notebook has changed can alter it."""
    filename, proof = cell_filename(number), secrets.token_hex(8)
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = parse_cell(source, filename)
            last = tree.body[-1] if tree.body else None
            if isinstance(last, ast.Expr) and not _is_quiet(source):
                kept = ast.Assign([ast.Name(RESULT, ast.Store())], last.value)
                tree.body[-1] = ast.copy_location(kept, last)
            tree.body += ast.parse(f"{PROOF} = {proof!r}").body
            code = compile(ast.fix_missing_locations(tree), filename, "exec", optimize=0)
        except SyntaxError as error:
            tree = ast.parse(f"raise SyntaxError({error.msg!r})")
            code = compile(tree, filename, "exec")
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    bound = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    bound |= {node.asname or node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    request = {
        "test": base64.b64encode(marshal.dumps(code)).decode(),
        "reads": sorted({node.id for node in names} - bound),
        "given": given,
    }
    return TestCell(request, proof)


def _is_quiet(source: str) -> bool:
    """A semicolon at the end keeps a cell's last value from being its result."""
    lines = [line.strip() for line in source.splitlines()]
    return [line for line in lines if line and not line.startswith("#")][-1].endswith(";")


def linked_files(lab: Lab) -> dict[str, bytes]:
    """The given files that all processes share, and that none can change."""
    if not lab.is_assignment:
        return lab.kit_contents
    copied = _copied(lab)
    return {name: content for name, content in lab.kit_contents.items() if name not in copied}


def share_notebooks(parts: Sequence[Repaired]) -> None:
    """Puts the notebooks beside each other, if any may read or `%run` one."""
    if any("ipynb" in code for part in parts for code in with_hidden_tests(part).values()):
        books = (split(part.lab.name, part.notebook) for part in parts if not part.absent)
        files = {f"{name}.ipynb": to_bytes(book) for one in books for name, book in one.items()}
        for part in parts:
            part.files = part.files | files


def own_files(repaired: Repaired) -> dict[str, bytes]:
    """What a process gets copies of. As in nbgrader, a given file replaces the student's."""
    lab = repaired.lab
    if not lab.is_assignment:
        return repaired.files
    theirs = lab.folders.nbgrader.students_own(lab.name)
    kept = {name: content for name, content in repaired.files.items() if name in theirs}
    # A linked file is never replaced, but naming it makes its folder one that can be written in.
    linked = dict.fromkeys(_in_small_folders(lab), b"")
    given = {name: lab.kit_contents[name] for name in _copied(lab)}
    others = {name: file for name, file in repaired.files.items() if name not in lab.kit_contents}
    return others | linked | given | kept | repaired.left


def _in_small_folders(lab: Lab) -> list[str]:
    """Smallest first."""
    files = {name: file for name, file in lab.kit_contents.items() if "labkit/" not in name}
    sizes = Counter(PurePosixPath(name).parent for name in files)
    small = [name for name in files if sizes[PurePosixPath(name).parent] <= COPIED_FILES]
    return sorted(small, key=lambda name: len(files[name]))[:COPIED_FILES]


def _copied(lab: Lab) -> set[str]:
    copied = lab.kit_contents.keys() & lab.folders.nbgrader.students_own(lab.name)
    room = COPIED_BYTES
    for name in _in_small_folders(lab):
        room -= len(lab.kit_contents[name])
        if room >= 0:
            copied.add(name)
    return copied
