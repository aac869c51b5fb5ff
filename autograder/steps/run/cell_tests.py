"""Prepares an assignment's test cells to be run."""

import ast
import base64
import marshal
import secrets
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autograder.base.notebooks import grade_id, is_answer, is_test_cell
from autograder.base.parsing import parse_cell
from autograder.steps.repair.repair import Repaired
from autograder.steps.run.inside.faults import cell_filename
from autograder.steps.run.inside.proof import PROOF, RESULT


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
