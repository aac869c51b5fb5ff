"""Explains an answer that gave no result: what stopped it, where, and what lay behind that."""

import ast
import difflib
import re
from collections.abc import Iterator, Mapping

from autograder.base.faults import Fault
from autograder.course.results import Explanation, Phrase
from autograder.steps.explain.place.definitions import Code, Definition
from autograder.steps.explain.wording import say

UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
PLACE = re.compile(r"cell (\d+), line (\d+): (.*)", re.DOTALL)


def fault_explanation(
    fault: Fault, code: Code, definitions: list[Definition], broken: Mapping[int, Fault]
) -> Explanation:
    """`broken` has the fault of each cell that did not finish."""
    details = [*_where(fault.where), *_causes(fault, code, definitions, broken)]
    error = fault.message.partition(":")[0]
    topic = str(Fault(fault.kind, error if fault.kind == "error" else "…"))
    return Explanation("fault", _sentence(fault), tuple(details), topic)


def _sentence(fault: Fault) -> Phrase:
    if fault.kind == "error":
        return say("It raised `{0}`.", fault.message.replace("`", "'"))
    return Phrase(str(fault))


def _where(where: str) -> Iterator[Phrase]:
    if found := PLACE.fullmatch(where):
        cell, line, text = found.groups()
        yield say("It stopped on line {0} of cell {1}: `{2}`.", line, cell, text.replace("`", "'"))
    elif where:
        yield Phrase(where)


def _causes(
    fault: Fault, code: Code, definitions: list[Definition], broken: Mapping[int, Fault]
) -> Iterator[Phrase]:
    if not (undefined := UNDEFINED.match(fault.message)):
        return
    name = undefined[1]
    for number, cause in broken.items():
        is_bound = any(n == number and name in _bound(s) for n, s in code.statements)
        if is_bound or re.search(rf"(?m)^(def {name}\b|{name} *=)", code.cells.get(number, "")):
            yield say("Cell {0} should define `{1}`, but it did not finish.", number, name)
            yield _sentence(cause)
            yield from _where(cause.where)
            return
    known = [own for d in definitions for own in d.parameters + d.variables]
    known += [bound for _, statement in code.statements for bound in _bound(statement)]
    if name not in known:
        yield say("Nothing in the notebook that you handed in defines `{0}`.", name)
        for near in difflib.get_close_matches(name, known, 1, 0.75):
            yield say("There is a `{0}`.", near)


def _bound(statement: ast.stmt) -> Iterator[str]:
    """The names that a statement of a cell defines."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            yield (node.asname or node.name).partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
