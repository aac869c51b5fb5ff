"""Which names each function of a notebook comes to use, through any helpers."""

import ast
from collections import defaultdict
from collections.abc import Iterable

from autograder.step3_run.inside.cells import parse_cell


def parsed(source: str) -> list[ast.stmt]:
    """The statements of an untrusted cell: none if it is not Python."""
    try:
        return parse_cell(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def names_used(function: str, sources: Iterable[str]) -> set[str]:
    uses: defaultdict[str, set[str]] = defaultdict(set)
    for source in sources:
        for node in parsed(source):
            if isinstance(node, ast.FunctionDef):
                uses[node.name] |= {n.id for n in ast.walk(node) if isinstance(n, ast.Name)}
    found: set[str] = set()
    pending = [function]
    while pending:
        new = uses[pending.pop()] - found
        found |= new
        pending += new
    return found - {function}
