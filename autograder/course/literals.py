"""Finds the wording that students may read among a module's string literals."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

WORDS = re.compile(r"(?<![\w{])[A-Za-z]{2,}(?![\w}])")
# Errors meant for a programmer, and text that goes into figures, which stay in English.
SKIPPED_CALLS = {
    "ValueError",
    "RuntimeError",
    "TypeError",
    "CourseError",
    "Formula",
    "compile",
    "einsum",
}
FIGURE_FUNCTIONS = ("plot_", "_plot")


def wordings(path: Path) -> Iterator[str]:
    """Each literal of two words or more. An f-string's values become the slots {0}, {1}..."""
    return _within(ast.parse(path.read_bytes()))


def _within(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Expr(ast.Constant()):  # a docstring
            return
        case ast.FunctionDef(name, decorator_list=[]) if name.startswith(FIGURE_FUNCTIONS):
            return  # a decorated one is the self-check of a task that plots
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in SKIPPED_CALLS:
            return
        case ast.arg() | ast.AnnAssign(value=None):  # a type may be written as a string
            return
        case ast.AnnAssign(value=ast.expr() as value):
            yield from _within(value)
        case ast.Constant(str(text)):
            if _is_prose(text):
                yield text
        case ast.JoinedStr(parts):
            values = [part.value for part in parts if isinstance(part, ast.FormattedValue)]
            slots = (f"{{{number}}}" for number in range(len(values)))
            text = "".join(
                str(part.value) if isinstance(part, ast.Constant) else next(slots) for part in parts
            )
            if _is_prose(text):
                yield text
            for value in values:
                yield from _within(value)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _within(child)


def _is_prose(text: str) -> bool:
    is_code = (
        text.startswith(("def ", "# ", "STUDENT_ID =")) or "np.random." in text or " = ..." in text
    )
    return " " in text.strip() and bool(WORDS.search(text)) and not is_code
