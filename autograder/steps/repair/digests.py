"""Digests of what a student answered, by which a person's mark knows the answer again."""

import ast
import hashlib
import warnings
from collections.abc import Collection, Iterator

from autograder.base.notebooks import (
    Cell,
    Notebook,
    grade_id,
    is_answer,
)
from autograder.base.parsing import parse_cell
from autograder.steps.repair.repair import OWN_CELL


def text_digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:20]


def code_digests(notebook: Notebook, tasks: Collection[str]) -> dict[str, str]:
    """Of each task's code, with what it uses of the student's own. Layout does not count."""
    cells = [cell for cell in notebook.cells if _is_their_code(cell)]
    trees = [parsed(cell.source) for cell in cells]
    statements: dict[str, list[ast.stmt]] = {}
    for statement in (statement for tree in trees if tree for statement in tree.body):
        for name in _defined(statement):
            statements.setdefault(name, []).append(statement)
    digests = {}
    for task in tasks:
        names, parts = [task], []
        for name in names:
            for statement in statements.get(name, []):
                parts.append(ast.unparse(statement))
                used = (node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
                names += [n for n in dict.fromkeys(used) if n not in names and n not in tasks]
        for cell, tree in zip(cells, trees, strict=True):
            if tree is None and (grade_id(cell) == task or f"def {task}" in cell.source):
                parts.append(cell.source)
        digests[task] = hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
    return digests


def cell_digests(notebook: Notebook, names: Collection[str]) -> dict[str, str]:
    """Of all the student's code down to each of these cells. Layout does not count."""
    so_far, digests = hashlib.sha256(), {}
    for cell in notebook.cells:
        if _is_their_code(cell):
            tree = parsed(cell.source)
            so_far.update(ascii(ast.unparse(tree) if tree else cell.source).strip("'").encode())
        if grade_id(cell) in names:
            digests[grade_id(cell)] = so_far.hexdigest()[:20]
    return digests


def _is_their_code(cell: Cell) -> bool:
    return cell.cell_type == "code" and (is_answer(cell) or cell.id.startswith(OWN_CELL))


def _defined(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = parse_cell(source)
        ast.unparse(tree)  # which a deep enough expression defeats
    except Exception:
        return None
    return tree
