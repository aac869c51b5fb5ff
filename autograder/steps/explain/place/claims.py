"""Says no more of an edit than its passing shows.

An edit can pass by making up for a mistake beside it, or by switching a needless step off. Its hint
then describes the edit and not the mistake, so the student gets every place that could hold the
mistake, and no diagnosis.
"""

import ast
from collections import Counter
from dataclasses import replace

from autograder.steps.explain.place.definitions import (
    MAX_QUOTED,
    MODULES,
    Definition,
    assignments,
    names_in,
    tokens,
)
from autograder.steps.explain.place.edit import Edit, Hint, Repair
from autograder.steps.explain.place.expressions import called

WIDEST = 0.7  # of a function's body: pointing at more says nothing
MOST_PLACES = 3
ROUNDINGS = {"round", "rint", "int", "floor", "ceil", "astype"}
CONTAINERS = {"DataFrame", "Series"}
SMALL_STEP = 5  # tokens
PLACINGS = {Hint.MISSING, Hint.BEFORE, Hint.AFTER, Hint.OTHERWISE, Hint.NESTING, Hint.ORDER}


def claim(repair: Repair, model: Definition) -> Edit | None:
    """What to point at, and with which hint. None if too many places could hold the mistake."""
    edit, definition = repair.edit, repair.edit.definition
    if any(rival.definition is not definition for rival in repair.rivals):
        return None
    if edit.only_removes and CONTAINERS & (-edit.tokens_changed).keys():
        return None  # every later step then goes by NumPy's defaults, and any may be the mistake
    known = as_far_as_known(edit, model)
    if not repair.is_exact and not edit.only_removes:
        # Beside a statement that is added or moved there may be nothing wrong to compare.
        known = known if isinstance(edit.places[0], ast.stmt) else _vague(edit)
    as_modelled = {model.outline(value) for _, value in assignments(model.nodes)}
    if known.origin and definition.outline(known.origin) in as_modelled:
        known = replace(known, origin=None)
    # A step that is missing or misplaced can often go in several places, all equally right.
    rivals = [rival for rival in repair.rivals if not {known.hint, rival.hint} <= PLACINGS]
    rivals = [rival for rival in rivals if not _is_its_use(edit, rival.places[0])]
    others = [*repair.switched_off, *(place for rival in rivals for place in rival.places)]
    others += _bypassed(edit, model)
    own = (known if edit.only_removes else edit).every_place
    if all(any(_holds(definition, place, other) for place in own) for other in others):
        return known
    places = _spanning(definition, [*known.every_place, *others])
    if len(places) > MOST_PLACES:
        return None
    if len(places) == 1:
        return replace(known, places=places, hint=Hint.FORMULA, second=None)
    places = tuple(_widest(definition, place) for place in places)
    return replace(known, places=places, hint=Hint.TOGETHER, second=None, origin=None)


def as_far_as_known(edit: Edit, model: Definition) -> Edit:
    """From the code alone."""
    definition = edit.definition
    if edit.second:
        first, second = (as_far_as_known(part, model) for part in edit.parts)
        return replace(first, second=second)
    if _may_switch_off(edit):
        places = tuple(_step_around(definition, place) for place in edit.places)
        return replace(edit, places=places, hint=Hint.FORMULA)
    if _cancels_a_factor(edit):
        return _vague(replace(edit, places=tuple(_product(definition, p) for p in edit.places)))
    if _may_make_up(edit):
        vague = _vague(edit)
        return replace(vague, hint=edit.hint) if _supplies_what_is_absent(edit, model) else vague
    if _is_unlike_the_model(edit, model):
        return _vague(edit)
    if edit.hint is Hint.VARIABLE:
        return replace(edit, places=tuple(_quantity(definition, place) for place in edit.places))
    if edit.hint is Hint.NEEDLESS:
        return replace(edit, places=tuple(_guarded(definition, place) for place in edit.places))
    return replace(edit, hint=Hint.FORMULA) if _is_a_rewrite(edit) else edit


def _is_its_use(edit: Edit, node: ast.AST) -> bool:
    """Whether `node` only names the value that the edit mends."""
    return isinstance(node, ast.Name) and _origin(edit.definition, node) is edit.places[0]


def _bypassed(edit: Edit, model: Definition) -> list[ast.AST]:
    """An edit that brings in arguments which the code uses further on may do that code's work."""
    definition, added = edit.definition, _added(edit)
    if added.total() <= SMALL_STEP:
        return []
    end = max(definition.span(place)[1] for place in edit.every_place)
    ours, theirs = _body(definition), _body(model)
    pairs = zip(definition.parameters, model.parameters, strict=False)
    again = {own for own, name in pairs if own in added and ours[own] >= theirs[name]}
    uses = (node for node in definition.expressions if getattr(node, "id", "") in again)
    return [node for node in uses if len(again) > 1 and definition.span(node)[0] >= end]


def _vague(edit: Edit) -> Edit:
    """A wider place, where its value comes from, and no diagnosis."""
    definition = edit.definition
    places = tuple(_widest(definition, place) for place in edit.every_place)
    origin = _origin(definition, edit.places[0])
    return replace(edit, places=places, hint=Hint.FORMULA, second=None, origin=origin)


def _added(edit: Edit) -> Counter[str]:
    return +edit.tokens_changed


def _is_unlike_the_model(edit: Edit, model: Definition) -> bool:
    """The hint speaks of something that a right answer need not have, so it passed by a trick."""
    definition, node, added = edit.definition, edit.places[0], _added(edit)
    ours, theirs = _body(definition), _body(model)
    match edit.hint:
        case Hint.FIXED if isinstance(node, ast.Constant):
            pairs = zip(definition.parameters, model.parameters, strict=False)
            return not any(own in added and ours[own] < theirs[name] for own, name in pairs)
        case Hint.FIXED if isinstance(node, ast.Name):  # one that is written to is not fixed
            items = (part for part in definition.nodes if isinstance(part, ast.Subscript))
            return any(isinstance(i.ctx, ast.Store) and node.id in names_in(i.value) for i in items)
        case Hint.FIXED:
            return any(map(names_in, getattr(node, "args", [])))
        case Hint.COMPARISON:
            calls = {called(part) for part in ast.walk(node) if isinstance(part, ast.Call)}
            if calls & ROUNDINGS - theirs.keys():
                return True  # the ties are the rounding's doing
            alike = {"<", ">"} if added.keys() & {"<", ">"} else {"<=", ">=", "==", "!="}
            return not alike & theirs.keys() and not definition.is_test(node)
        case Hint.FUNCTION:
            return not (added.keys() - MODULES - {"int", "__import__"}) & theirs.keys()
    return False


def _may_switch_off(edit: Edit) -> bool:
    """As another bound does to a clip that should not be there."""
    node = edit.places[0]
    around = _step_around(edit.definition, node)
    if isinstance(node, ast.Constant) and isinstance(around, ast.Call):
        return called(around) != "range"
    if isinstance(node, ast.Constant) and isinstance(around, ast.BinOp):
        return node.value == 1 and isinstance(around.op, ast.Mult | ast.Div)
    if isinstance(node, ast.Constant) and isinstance(around, ast.AugAssign):
        return "0" in _added(edit)
    return edit.move.startswith("drop [") and isinstance(around, ast.Compare)


def _is_product(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div)


def _cancels_a_factor(edit: Edit) -> bool:
    """A right factor looks needless if another has it too, as `n` does beside a sum for a mean."""
    is_dropped = edit.hint is Hint.NEEDLESS and _is_product(edit.places[0])
    return is_dropped and any(map(str.isidentifier, -edit.tokens_changed))


def _product(definition: Definition, node: ast.AST) -> ast.AST:
    while _is_product(definition.parents[node]):
        node = definition.parents[node]
    return node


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
    is_step = edit.hint is Hint.MISSING and _added(edit).total() <= SMALL_STEP
    return is_step and any(map(str.isidentifier, absent & _added(edit).keys()))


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
    if isinstance(node, ast.stmt):
        return node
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


def _guarded(definition: Definition, node: ast.AST) -> ast.AST:
    """If `x = f(x)` is needless and is all that an `if` does, so is the `if`."""
    statement = definition.parents[node]
    guard = definition.parents.get(statement)
    if not isinstance(statement, ast.Assign) or not isinstance(guard, ast.If) or guard.orelse:
        return node
    is_all = guard.body == [statement] and names_in(statement.targets[0]) == names_in(node)
    return guard if is_all else node


def _holds(definition: Definition, outer: ast.AST, inner: ast.AST) -> bool:
    (start, end), (first, last) = definition.span(outer), definition.span(inner)
    return start <= first and last <= end


def _spanning(definition: Definition, nodes: list[ast.AST]) -> tuple[ast.AST, ...]:
    """For each statement, in order, the least of it that holds all of its nodes."""
    groups: dict[ast.AST, list[ast.AST]] = {}
    for node in sorted(nodes, key=definition.span):
        statement = node
        while not isinstance(statement, ast.stmt):
            statement = definition.parents[statement]
        groups.setdefault(statement, []).append(node)
    places = []
    for group in groups.values():
        span = group[0]
        while not all(_holds(definition, span, node) for node in group):
            span = definition.parents[span]
            while not isinstance(span, ast.expr | ast.stmt):
                span = definition.parents[span]
        places.append(span)
    return tuple(places)


def _origin(definition: Definition, node: ast.AST) -> ast.AST | None:
    """What the only variable in it was set to, if it is set just once."""
    names = names_in(node) & {*definition.variables}
    values = [value for name, value in assignments(definition.nodes) if name in names]
    return values[0] if len(values) == 1 and isinstance(node, ast.expr) else None
