"""Finds the words that a student wrote in other places than the cells for written answers."""

import ast
import functools
import re
from collections.abc import Iterator
from itertools import pairwise

from autograder.base.notebooks import (
    Cell,
    grade_id,
    is_answer,
    is_task_cell,
    is_written,
)
from autograder.course.lab import Lab
from autograder.rule.open_case import ID_CELL
from autograder.steps.repair.digests import parsed
from autograder.steps.repair.repair import OWN_CELL, Repaired

WORDS = re.compile(r"[^\W\d_]{2}")
# A comment, or a string or a bare line with the spaces or the script of prose.
REMARK = re.compile(r"#.*|(?:[^\W\d_]+[,.]? ){3}[^\W\d_]+.*|.*[\u4e00-\u9fff].*")
KEYWORDS = re.compile(r"\b(for|in|if|else|import|as|from|return|and|or|not|is|lambda)\b")
MARKERS = re.compile(r"#+ *(BEGIN|END) SOLUTION|# YOUR CODE HERE")


def added_text(repaired: Repaired) -> str:
    """The student's own words outside the cells for written answers."""
    given, found = _given_lines(repaired.lab), []
    for_a_task = False  # cells straight below a task cell are its answer, and reach a person
    cells = _below_the_header(repaired)
    for above, cell in pairwise([*cells[:1], *cells]):
        for_a_task = is_task_cell(cell) or (for_a_task and cell.id.startswith(OWN_CELL))
        if is_written(cell) or for_a_task:
            continue
        if grade_id(cell) == ID_CELL:  # a name is no answer
            continue
        lines = [line for line in cell.source.splitlines() if _bare(line) not in given]
        in_place = is_written(above) and above.cell_type == "code"
        if cell.cell_type == "code" and not (in_place and cell.id.startswith(OWN_CELL)):
            lines = _remarks(cell, lines)
        found += [line.strip() for line in lines if re.search(r"\w", line)]
    return "\n".join(found)


def _below_the_header(repaired: Repaired) -> list[Cell]:
    """An assignment opens with a place for names, and with notices that change over the years."""
    cells = list(repaired.notebook.cells)
    if not repaired.lab.is_assignment:
        return cells
    first = next((n for n, cell in enumerate(cells) if is_answer(cell) or is_task_cell(cell)), 0)
    given = [n for n, cell in enumerate(cells[:first]) if not cell.id.startswith(OWN_CELL)]
    return cells[max(given, default=first) :]


def _remarks(cell: Cell, lines: list[str]) -> list[str]:
    tree = parsed(cell.source)
    if tree is None and not is_answer(cell):
        return lines  # prose, typed into a code cell
    prose = {part.strip() for text in _strings(tree) for part in text.split("\n")} if tree else ()
    remarks = []
    for line in lines:
        remark = REMARK.search(line)
        if remark and not MARKERS.search(line) and not _is_commented_code(line):
            comment = "#" in line and WORDS.search(line.partition("#")[2])
            in_string = any(REMARK.search(text) and text in line for text in prose)
            if comment or in_string or (tree is None and not KEYWORDS.search(line)):
                remarks.append(line)
    return remarks


def _is_commented_code(line: str) -> bool:
    return line.lstrip().startswith("# assert ") and parsed(_bare(line)) is not None


def _strings(node: ast.AST, in_function: bool = False) -> Iterator[str]:
    """In a function, only those that stand alone: the rest are labels and error messages."""
    match node:
        case ast.Expr(ast.Constant(str(text))):
            yield text
        case ast.Constant(str(text)) if not in_function:
            yield text
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _strings(child, in_function or isinstance(node, ast.FunctionDef))


@functools.lru_cache(maxsize=16)
def _given_lines(lab: Lab) -> set[str]:
    notebooks = [lab.released, *(notebook for _, notebook in lab.handouts)]
    cells = (cell for notebook in notebooks for cell in notebook.cells)
    return {_bare(line) for cell in cells for line in cell.source.splitlines()}


def _bare(line: str) -> str:
    return " ".join(line.lstrip("# \t").split())
