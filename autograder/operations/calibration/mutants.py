"""Mechanical changes to a model answer: the mistakes that nobody listed."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator

OPERATORS: dict[type[ast.AST], list[ast.operator]] = {
    ast.Add: [ast.Sub()],
    ast.Sub: [ast.Add()],
    ast.Mult: [ast.Div()],
    ast.Div: [ast.Mult()],
    ast.FloorDiv: [ast.Mult()],
    ast.Pow: [ast.Mult()],
    ast.MatMult: [ast.Mult()],
    ast.BitAnd: [ast.BitOr()],
    ast.BitOr: [ast.BitAnd()],
}
COMPARISONS: dict[type[ast.AST], list[ast.cmpop]] = {
    ast.Gt: [ast.GtE(), ast.Lt()],
    ast.GtE: [ast.Gt(), ast.LtE()],
    ast.Lt: [ast.LtE(), ast.Gt()],
    ast.LtE: [ast.Lt(), ast.GtE()],
    ast.Eq: [ast.NotEq()],
    ast.NotEq: [ast.Eq()],
}
LOOKALIKES = [
    ("mean", "sum"),
    ("std", "var"),
    ("max", "min"),
    ("argmax", "argmin"),
    ("maximum", "minimum"),
    ("sf", "cdf"),
    ("logpdf", "pdf"),
    ("ceil", "floor"),
    ("any", "all"),
]
SWAPS = dict(LOOKALIKES) | {second: first for first, second in LOOKALIKES}
DROPPABLE_CALLS = {"sqrt", "exp", "log", "log1p", "abs", "inv", "sort", "cholesky"}
SPOILT_DRAWS = ("np.round({})", "np.maximum({}, 0)")


def mutants(source: str) -> dict[str, str]:
    """The source of each mutant, by a name such as `a + b -> a - b`."""
    tree = ast.parse(f"{source}\nimport numpy as np" if ".normal(" in source else source)
    seen, names = {ast.unparse(tree)}, Counter[str]()
    found = {}
    for node in ast.walk(tree):
        for replacement in _changes(node):
            # Copying with a primed memo swaps the one node.
            mutant = ast.unparse(copy.deepcopy(tree, {id(node): replacement}))
            if mutant not in seen:
                seen.add(mutant)
                name = f"{ast.unparse(node)} -> {ast.unparse(replacement)}"
                names[name] += 1
                found[name if names[name] == 1 else f"{name} #{names[name]}"] = mutant
    return found


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, operator, right):
            yield from (ast.BinOp(left, new, right) for new in OPERATORS.get(type(operator), []))
            yield from (left, right)
        case ast.AugAssign(target, operator, value):
            yield from (
                ast.AugAssign(target, op, value) for op in OPERATORS.get(type(operator), [])
            )
            yield ast.Pass()
        case ast.Compare(left, [comparison], right):
            swaps = COMPARISONS.get(type(comparison), [])
            yield from (ast.Compare(left, [new], right) for new in swaps)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(abs(value - 1)))
        case ast.Constant(float(value)):
            yield from (ast.Constant(value * 2 or 1.0), ast.Constant(value / 2))
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(value, name) if name in SWAPS:
            yield ast.Attribute(value, SWAPS[name], ast.Load())
        case ast.Call(function, arguments, keywords):
            if getattr(function, "attr", getattr(function, "id", "")) in DROPPABLE_CALLS:
                yield from arguments[:1]
            if getattr(function, "attr", "") == "normal":
                yield from (_expression(form, node) for form in SPOILT_DRAWS)
            for dropped in keywords:
                yield ast.Call(function, arguments, [k for k in keywords if k is not dropped])
            if len(arguments) > 1:
                yield ast.Call(function, [*arguments[:-2], *arguments[:-3:-1]], keywords)


def _expression(form: str, inner: ast.AST) -> ast.expr:
    return ast.parse(form.format(ast.unparse(inner)), mode="eval").body
