"""Edits of whole statements: one too many, out of order, or in the wrong block."""

import ast
import textwrap
from collections.abc import Iterator
from itertools import pairwise

from autograder.steps.explain.place.definitions import Definition, assignments, names_in
from autograder.steps.explain.place.edit import Edit, Hint, replacing

LOOPS = (ast.For, ast.While)
FURTHEST_MOVE = 4


def statement_edits(definition: Definition) -> Iterator[Edit]:
    for owner in [definition.tree, *definition.nodes]:
        for block in (getattr(owner, "body", None), getattr(owner, "orelse", None)):
            if isinstance(block, list):
                for position, statement in enumerate(block):
                    if not definition.text(statement).startswith("elif"):
                        yield from _rewritten(definition, statement)
                        yield from _moved(definition, block, position)
                yield from _repeated_guards(definition, block)
                yield from _copied(definition, block)


def _rewritten(definition: Definition, node: ast.stmt) -> Iterator[Edit]:
    def instead(code: str, hint: Hint, size: float = 1.2) -> Edit:
        return replacing(definition, node, _indented(code, node), hint, size)

    if not isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef):
        yield instead("pass", Hint.NEEDLESS, 1.5)
    match node:
        case ast.Assign([target], value):
            yield instead(f"{ast.unparse(target)} += {ast.unparse(value)}", Hint.UPDATE)
            for name in definition.variables if isinstance(target, ast.Name) else ():
                yield instead(f"{name} = {ast.unparse(value)}", Hint.UPDATE, 1.8)
        case ast.AugAssign(target, operator, value):
            name = ast.unparse(target)
            for symbol in ("=", "+=", "-=", "*=", "/=", "//="):
                hint = Hint.UPDATE if symbol == "=" else Hint.OPERATOR
                yield instead(f"{name} {symbol} {ast.unparse(value)}", hint)
            copied = ast.unparse(ast.BinOp(target, operator, value))
            yield instead(f"{name} = {copied}", Hint.UPDATE)
        case ast.Break():
            yield instead("continue", Hint.FLOW, 1)
        case ast.Continue():
            yield instead("break", Hint.FLOW, 1)
        case ast.Return():
            yield from (instead(word, Hint.FLOW, 1.4) for word in ("continue", "break"))
        case ast.Expr(value):
            code = ast.unparse(value)
            yield instead(f"return {code}", Hint.MISSING)
            if isinstance(value, ast.Call):
                for shown in value.args[:1] if code.startswith("print(") else ():
                    yield instead(f"return {ast.unparse(shown)}", Hint.MISSING)
                for name in sorted(
                    names_in(value) & {*definition.parameters, *definition.variables}
                ):
                    yield instead(f"{name} = {code}", Hint.MISSING, 1.4)  # a result thrown away
                    if code.startswith(f"{name}.sort("):
                        ordered = f"{name} = sorted({name}, {code.partition('(')[2]}"
                        yield instead(ordered, Hint.FUNCTION)
        case ast.If(test, body, orelse):
            yield instead(_code(body), Hint.NEEDLESS, 1.6)
            if not orelse:
                yield instead(_code([ast.While(test, body, [])]), Hint.FLOW, 1.4)
                yield instead(_code([ast.If(test, [*body, ast.Break()], [])]), Hint.FLOW, 1.7)
                return
            yield instead(_code(orelse), Hint.NEEDLESS, 1.6)
            yield instead(_code([ast.If(test, body, []), *orelse]), Hint.FLOW, 1.4)
            # As when a loop gives up at the first item that does not match.
            without = _indented(_code([ast.If(test, body, [])]), node)
            splice = (*definition.span(node), without)
            yield Edit(definition, (orelse[0],), (splice,), Hint.NEEDLESS, 1.5)
            if isinstance(second := orelse[0], ast.If) and len(orelse) == 1:
                swapped = ast.If(second.test, second.body, [ast.If(test, body, second.orelse)])
                yield instead(_code([swapped]), Hint.ORDER, 1.6)
        case ast.While(test, body):
            yield instead(_code([ast.If(test, body, [])]), Hint.FLOW, 1.6)


def _moved(definition: Definition, block: list[ast.stmt], position: int) -> Iterator[Edit]:
    node = block[position]

    def move(anchor: ast.stmt, after: bool, hint: Hint, size: float) -> Edit:
        code, gap = _indented(_code([node]), anchor), "\n" + " " * anchor.col_offset
        at = definition.span(anchor)[after]
        splices = (*definition.span(node), "pass"), (at, at, gap + code if after else code + gap)
        return Edit(definition, (node,), splices, hint, size)

    for other in range(max(0, position - FURTHEST_MOVE), position + FURTHEST_MOVE + 1):
        # Changing places with a `return` only cuts statements off.
        is_movable = other not in (position, position - 1) and not isinstance(node, ast.Return)
        if other < len(block) and is_movable:
            size = 1.5 + 0.1 * abs(other - position)
            if not isinstance(block[other], ast.Return):
                yield move(block[other], other > position, Hint.ORDER, size)
    outer = definition.parents[node]
    while outer is not definition.tree and isinstance(outer, ast.stmt):
        if not definition.text(outer).startswith("elif"):
            is_likely = node is block[-1] and isinstance(outer, LOOPS)
            yield move(outer, True, Hint.NESTING, 1.1 if is_likely else 1.6)
            yield move(outer, False, Hint.NESTING, 1.3)
        outer = definition.parents[outer]
    for inner in block[position - 1 : position] if position else ():
        while isinstance(inner, (*LOOPS, ast.If)):
            inner = inner.body[-1]
            yield move(inner, True, Hint.NESTING, 1.3)
    for later in block[position + 1 :]:
        if isinstance(later, (*LOOPS, ast.If)):
            yield move(later.body[0], False, Hint.NESTING, 1.3)
    for following in block[position + 1 : position + 2]:
        if isinstance(node, ast.If) and isinstance(following, ast.If) and not node.orelse:
            joined = _indented(_code([ast.If(node.test, node.body, [following])]), node)
            splice = definition.span(node)[0], definition.span(following)[1], joined
            yield Edit(definition, (following,), (splice,), Hint.FLOW, 1.3)
    if node is block[-1] and definition.parents[node] is definition.tree:
        end = definition.span(node)[1]
        for name in [] if isinstance(node, ast.Return) else definition.variables:
            yield Edit(definition, (node,), ((end, end, f"\n    return {name}"),), Hint.FLOW, 1.2)


def _copied(definition: Definition, block: list[ast.stmt]) -> Iterator[Edit]:
    """A loop often lacks a reset of what was set above it, or a last round of its own work."""

    def after(anchor: ast.stmt, code: str, hint: Hint) -> Edit:
        end = definition.span(anchor)[1]
        text = "\n" + " " * anchor.col_offset + _indented(code, anchor)
        return Edit(definition, (anchor,), ((end, end, text),), hint, 1.9)

    for position, loop in enumerate(block):
        if not isinstance(loop, LOOPS):
            continue
        starts = [f"{name} = {ast.unparse(value)}" for name, value in assignments(block[:position])]
        inside = [node for part in loop.body for node in ast.walk(part)]
        for node in (node for node in inside if isinstance(node, ast.stmt)):
            if definition.text(node).startswith("elif"):
                continue
            yield after(loop, ast.unparse(node), Hint.AFTER)
            for start in starts:
                yield after(node, start, Hint.AFTER)
                if isinstance(node, ast.If) and not node.orelse:
                    yield after(node, f"else:\n    {start}", Hint.OTHERWISE)


def _repeated_guards(definition: Definition, block: list[ast.stmt]) -> Iterator[Edit]:
    """Shortcuts often come in pairs, one for each extreme, and so do overwritten entries."""
    guards = [node for node in block if isinstance(node, ast.If) and not node.orelse]
    if len(guards) == 2:
        splices = tuple((*definition.span(guard), "pass") for guard in guards)
        yield Edit(definition, tuple(guards), splices, Hint.NEEDLESS, 2.2)
    for pair in pairwise(block):
        if all(isinstance(getattr(node, "targets", [None])[0], ast.Subscript) for node in pair):
            splices = tuple((*definition.span(node), "pass") for node in pair)
            yield Edit(definition, pair, splices, Hint.NEEDLESS, 2.2)


def _code(statements: list[ast.stmt]) -> str:
    return "\n".join(map(ast.unparse, statements))


def _indented(code: str, like: ast.stmt) -> str:
    return textwrap.indent(code, " " * like.col_offset).lstrip()
