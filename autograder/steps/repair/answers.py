"""What a student answered, in a form by which a person's mark knows the answer again."""

import ast
import functools
import hashlib
import re
import warnings
from collections.abc import Collection, Iterator
from itertools import pairwise, takewhile

from autograder.base.notebooks import (
    Cell,
    Notebook,
    grade_id,
    is_answer,
    is_task_cell,
    is_written,
    points,
)
from autograder.base.parsing import parse_cell
from autograder.course.lab import Lab
from autograder.course.results import WrittenAnswer
from autograder.course.rubric import split_heading
from autograder.rule.open_case import ID_CELL
from autograder.steps.repair.repair import OWN_CELL, Repaired

WORDS = re.compile(r"[^\W\d_]{2}")
# A comment, or a string or a bare line with the spaces or the script of prose.
REMARK = re.compile(r"#.*|(?:[^\W\d_]+[,.]? ){3}[^\W\d_]+.*|.*[\u4e00-\u9fff].*")
KEYWORDS = re.compile(r"\b(for|in|if|else|import|as|from|return|and|or|not|is|lambda)\b")
MARKERS = re.compile(r"#+ *(BEGIN|END) SOLUTION|# YOUR CODE HERE")


def text_digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:20]


def written_answers(repaired: Repaired) -> list[WrittenAnswer]:
    """An empty answer cell is a blank only if the student has written nothing anywhere else."""
    lab, answers = repaired.lab, []
    elsewhere = added_text(repaired) if repaired.blank or repaired.lost else ""
    for name in lab.written:
        part = name, lab.question_title(name), points(lab.cells[name])
        answer = functools.partial(
            WrittenAnswer, *part, question=split_heading(lab.question(name))[1]
        )
        if not is_answer(lab.cells[name]) and not repaired.absent:
            # A task cell may be about anything in the notebook, so it is never a blank.
            text = "\n\n".join(map(_as_prose, _below(repaired, name)))
            digest = text_digest("\n".join(cell.source for cell in _theirs(repaired)))
            answers.append(answer("answered" if text else "lost", digest, text))
        elif name in repaired.lost or (name in repaired.blank and elsewhere):
            answers.append(answer("lost", text_digest(f"lost {elsewhere}"), elsewhere))
        elif name in repaired.blank:
            answers.append(answer("blank", text_digest("")))
        else:
            cell = next(cell for cell in repaired.notebook.cells if grade_id(cell) == name)
            text = cell.source
            if (
                cell.cell_type == "code" and lab.is_assignment
            ):  # what it shows depends on the cells above it
                text += cell_digests(repaired.notebook, [name])[name]
            answers.append(answer("answered", text_digest(text), _as_prose(cell)))
    return answers


def _as_prose(cell: Cell) -> str:
    return f"````python\n{cell.source}\n````" if cell.cell_type == "code" else str(cell.source)


def _theirs(repaired: Repaired) -> list[Cell]:
    """The cells that the student added or changed."""
    given = {cell.id: cell.source for cell in repaired.lab.released.cells}
    cells = repaired.notebook.cells
    return [c for c in cells if c.source.strip() and c.source != given.get(c.id)]


def _below(repaired: Repaired, task: str) -> list[Cell]:
    """The student's cells from a task cell down to the next."""
    cells, theirs = repaired.notebook.cells, {cell.id for cell in _theirs(repaired)}
    after = cells[[grade_id(cell) for cell in cells].index(task) + 1 :]
    below = takewhile(lambda cell: not is_task_cell(cell), after)
    return [cell for cell in below if cell.id in theirs and not is_written(cell)]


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
    tree = _parsed(cell.source)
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
    return line.lstrip().startswith("# assert ") and _parsed(_bare(line)) is not None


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


def code_digests(notebook: Notebook, tasks: Collection[str]) -> dict[str, str]:
    """Of each task's code, with what it uses of the student's own. Layout does not count."""
    cells = [
        cell
        for cell in notebook.cells
        if cell.cell_type == "code" and (is_answer(cell) or cell.id.startswith(OWN_CELL))
    ]
    trees = [_parsed(cell.source) for cell in cells]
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
        if cell.cell_type == "code" and (is_answer(cell) or cell.id.startswith(OWN_CELL)):
            tree = _parsed(cell.source)
            so_far.update(ascii(ast.unparse(tree) if tree else cell.source).strip("'").encode())
        if grade_id(cell) in names:
            digests[grade_id(cell)] = so_far.hexdigest()[:20]
    return digests


def _defined(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = parse_cell(source)
        ast.unparse(tree)  # which a deep enough expression defeats
    except Exception:
        return None
    return tree
