"""Says no more of an edit than its passing shows.

An edit can pass by making up for a mistake beside it, or by switching a needless step off. Its hint
then describes the edit and not the mistake, so the student gets a wider place and no diagnosis.
"""

import ast
from collections import Counter
from dataclasses import replace

from autograder.steps.explain.place.definitions import (
    MAX_QUOTED,
    MODULES,
    Definition,
    assignments,
    tokens,
)
from autograder.steps.explain.place.edit import Edit, Hint
from autograder.steps.explain.place.expressions import called

WIDEST = 0.7  # of a function's body: pointing at more says nothing


def as_far_as_known(edit: Edit, model: Definition) -> Edit:
    definition, node = edit.definition, edit.places[0]
    if edit.second:
        edit = replace(edit, second=as_far_as_known(edit.second, model))
    if edit.hint is Hint.VARIABLE:
        return replace(edit, places=tuple(_quantity(definition, place) for place in edit.places))
    if _may_switch_off(edit):
        places = tuple(_step_around(definition, place) for place in edit.places)
        return replace(edit, places=places, hint=Hint.FORMULA)
    if _may_make_up(edit):
        hint = edit.hint if _supplies_what_is_absent(edit, model) else Hint.FORMULA
        places = tuple(_widest(definition, place) for place in edit.places)
        return replace(edit, places=places, hint=hint, origin=_origin(definition, node))
    return replace(edit, hint=Hint.FORMULA) if _is_a_rewrite(edit) else edit


def _added(edit: Edit) -> Counter[str]:
    change = Counter[str]()
    for start, end, text in edit.splices:
        change.update(tokens(text))
        change.subtract(tokens(edit.definition.source[start:end].decode()))
    return +change


def _may_switch_off(edit: Edit) -> bool:
    """As another bound does to a clip that should not be there."""
    node = edit.places[0]
    around = _step_around(edit.definition, node)
    if isinstance(node, ast.Constant) and isinstance(around, ast.Call):
        return called(around) != "range"
    if isinstance(node, ast.Constant) and isinstance(around, ast.BinOp):
        return node.value == 1 and isinstance(around.op, ast.Mult | ast.Div)
    return edit.move.startswith("drop [") and isinstance(around, ast.Compare)


def _may_make_up(edit: Edit) -> bool:
    """What is added to a value can as well undo a mistake in how it is made or used."""
    node = edit.places[0]
    if edit.hint is Hint.OFF_BY_ONE and not edit.move.startswith("drop"):
        parent = edit.definition.parents[node]
        is_range = isinstance(parent, ast.Call) and called(parent) == "range"
        return not is_range and not isinstance(parent, ast.Slice | ast.Subscript)
    return edit.hint is Hint.MISSING and isinstance(node, ast.expr)


def _supplies_what_is_absent(edit: Edit, model: Definition) -> bool:
    absent = _body(model).keys() - _body(edit.definition).keys() - MODULES - {*model.variables}
    return edit.hint is Hint.MISSING and any(map(str.isidentifier, absent & _added(edit).keys()))


def _is_a_rewrite(edit: Edit) -> bool:
    """The place is right, but the edit reaches the right result by another road."""
    node, added = edit.places[0], _added(edit)
    match edit.hint:
        case Hint.FUNCTION:
            return edit.move.startswith("call ")
        case Hint.COMPARISON:
            return "==" in added or "!=" in added
        case Hint.FLOW:
            return isinstance(node, ast.If)
        case Hint.AFTER:  # it may only overwrite what the statement has just set
            return any(name in added for name, _ in assignments([node]))
    return False


def _body(definition: Definition) -> Counter[str]:
    return Counter(tokens(definition.source.decode().partition("\n")[2]))


def _step_around(definition: Definition, node: ast.AST) -> ast.AST:
    outer = definition.parents[node]
    while isinstance(outer, ast.UnaryOp | ast.Tuple | ast.List):
        outer = definition.parents[outer]
    return outer


def _quantity(definition: Definition, node: ast.AST) -> ast.AST:
    """In `np.mean(x)` or `x.var()`, it may be the summary that is wrong and not `x`."""
    outer = definition.parents[node]
    if isinstance(outer, ast.Attribute):
        node, outer = outer, definition.parents[outer]
    if isinstance(outer, ast.Call) and (outer.func is node or outer.args == [node]):
        return outer
    return node


def _widest(definition: Definition, node: ast.AST) -> ast.AST:
    """The most of its statement that can be quoted."""
    most, outer = WIDEST * _body(definition).total(), definition.parents[node]
    while not isinstance(outer, ast.stmt):
        is_method = getattr(definition.parents[outer], "func", None) is outer
        if isinstance(outer, ast.expr) and not is_method:
            text = definition.text(outer)
            if len(text) > MAX_QUOTED or len(tokens(text)) > most:
                break
            node = outer
        outer = definition.parents[outer]
    return node


def _origin(definition: Definition, node: ast.AST) -> ast.AST | None:
    """What a variable was set to, if it is set just once."""
    values = [v for name, v in assignments(definition.nodes) if name == getattr(node, "id", "")]
    return values[0] if len(values) == 1 else None
