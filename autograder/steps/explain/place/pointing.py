"""Words an edit as a pointer into the student's code, showing nothing of what it wrote there."""

import ast

from autograder.course.results import Explanation, Phrase
from autograder.steps.explain.place.definitions import Definition
from autograder.steps.explain.place.edit import Edit, Hint
from autograder.steps.explain.place.expressions import called
from autograder.steps.explain.wording import say

# What a bare name, number or slice is quoted within, so that the student can find it.
TELLING = (ast.stmt, ast.Call, ast.BinOp, ast.Compare, ast.Subscript, ast.BoolOp, ast.IfExp)


def pointer(edit: Edit, function: str) -> Explanation:
    definition = edit.definition
    first, *others = dict.fromkeys(_place(definition, node) for node in edit.places)
    if edit.hint is Hint.TOGETHER:
        details = [say("Also look at {0}.", other) for other in others]
    else:
        details = [say("The same goes for {0}.", other) for other in others]
    details.append(edit.hint.value)
    if edit.second:
        places = dict.fromkeys(_place(definition, node) for node in edit.second.places)
        details += [say("Also look at {0}.", place) for place in places]
        details.append(edit.second.hint.value)
    details.append(say("With a small change there, your function passes every check."))
    if edit.origin:
        origin = _place(definition, edit.origin)
        details.append(say("The mistake may also be where that value comes from: {0}.", origin))
    return Explanation("place", say("Look at {0}.", first), tuple(details), _topic(edit, function))


def _place(definition: Definition, node: ast.AST) -> Phrase:
    line, quoted = definition.line_of(node), definition.quoted(node)
    if not isinstance(node, ast.Name | ast.Constant | ast.Slice):
        return say("`{0}`, on line {1} of cell {2}", quoted, line, definition.cell)
    outer = definition.parents[node]
    while not isinstance(outer, TELLING):
        outer = definition.parents[outer]
    around = definition.quoted(outer)
    return say("the `{0}` in `{1}`, on line {2} of cell {3}", quoted, around, line, definition.cell)


def _topic(edit: Edit, function: str) -> str:
    """Some slips are the same in any task. The rest are alike only within one."""
    node = edit.places[0]
    if edit.hint is Hint.NEEDLESS and isinstance(node, ast.Call):
        return f"A needless `{called(node)}`"
    if edit.hint is Hint.FIXED:
        return "A fixed value is used in place of an argument"
    if edit.hint is Hint.OFF_BY_ONE:
        return "Off by one"
    if edit.hint is Hint.NEEDLESS:
        return f"Something needless in `{function}`"
    hint = Hint.FORMULA if edit.hint is Hint.TOGETHER else edit.hint
    return f"In `{function}`: {hint.value}"
