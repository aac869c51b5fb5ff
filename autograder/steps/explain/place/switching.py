"""Finds the steps that an edit switches off: they changed the result before it, and no longer do.

Such an edit may only get round the mistake, which is then in one of those steps.
"""

import ast
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from autograder.steps.explain.place.definitions import Definition, names_in, root_is_module
from autograder.steps.explain.place.edit import Edit, Hint
from autograder.steps.explain.place.screening import Screen

SECONDS = 0.08  # for the steps tried
FEWEST_STEPS = 8


def switched_off(edit: Edit, screen: Screen) -> list[ast.AST]:
    definition = edit.definition
    # What fed a step that was taken out is idle too, but the step itself is the mistake.
    first = min(map(definition.line_of, edit.every_place)) if edit.only_removes else 0
    at, both = edit.splices[0][0], {}
    for step in sorted(_without_each_step(definition), key=lambda s: abs(s.splices[0][0] - at)):
        splices = tuple(sorted(edit.splices + step.splices))
        is_apart = all(a[1] <= b[0] for a, b in pairwise(splices))
        # A stray fraction is the mistake, unless it only set the bound of a step around it.
        is_open = not edit.removes_a_fraction or edit.places[0] in ast.walk(step.places[0])
        if is_apart and is_open and definition.line_of(step.places[0]) >= first:
            both[replace(step, splices=splices)] = step
    tried = list(both)[: max(FEWEST_STEPS, int(SECONDS / screen.cost))]
    idle = [both[step] for step in screen.just_like(edit, tried)]
    return [step.places[0] for step in screen.changing(idle)]


def _without_each_step(definition: Definition) -> Iterator[Edit]:
    """What a step is applied to is left in place, so that it can hold another edit."""
    for node in definition.nodes:
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr):
            yield Edit(definition, (node,), ((*definition.span(node), "pass"),), Hint.NEEDLESS, 1)
    for node in definition.expressions:
        start, end = definition.span(node)
        for first, last in map(definition.span, _operands(node)):
            splices = (start, first, "("), (last, end, ")")
            yield Edit(definition, (node,), splices, Hint.NEEDLESS, 1)


def _operands(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(ast.Name(name), ast.Div(), total) if name in names_in(total):
            return []  # rescaling is idle whenever what it rescales is right
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.UnaryOp(_, operand) | ast.Subscript(operand):
            return [] if isinstance(operand, ast.Constant) else [operand]
        case ast.Call(ast.Attribute(owner)) if not root_is_module(owner):
            return [owner]
        case ast.Call(_, given):
            return given[:2]
    return []
