"""Edits that undo the usual slips within an expression, in plain Python and in NumPy."""

import ast
from collections.abc import Iterator
from itertools import combinations

from autograder.steps.explain.place.definitions import Definition, root_is_module
from autograder.steps.explain.place.edit import Edit, Hint, replacing

Change = tuple[str, Hint, float] | tuple[str, Hint, float, str]  # as `replacing` takes them

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "- *",
    ast.Sub: "+ /",
    ast.Mult: "/ + ** @",
    ast.Div: "* // -",
    ast.FloorDiv: "/ % *",
    ast.Mod: "// /",
    ast.Pow: "*",
    ast.MatMult: "*",
    ast.BitAnd: "|",
    ast.BitOr: "&",
    ast.BitXor: "** | &",
}
ORDERINGS = "< <= > >= == !="
COMPARISONS: dict[type[ast.AST], str] = {
    ast.In: "not_in",
    ast.NotIn: "in",
    ast.Is: "== is_not",
    ast.IsNot: "!= is",
}
LOOKALIKES = [
    family.split()
    for family in (
        "mean sum median", "sum cumsum prod", "std var", "max min argmax argmin", "max sum len",
        "maximum minimum", "sf cdf pdf", "logpdf pdf", "logpmf pmf", "ppf isf cdf", "any all",
        "ceil floor round", "int round float", "log log10 log2 log1p exp", "sort argsort",
        "quantile percentile", "random standard_normal", "rand randn", "uniform normal",
        "zeros ones", "loc iloc", "head tail", "axhline axvline", "xlabel ylabel", "expit logit",
        "set_xlabel set_ylabel", "xscale yscale", "set_xscale set_yscale", "lower upper",
        "plot semilogx semilogy", "strip lstrip rstrip", "append extend", "find rfind",
        "startswith endswith", "keys values items", "isalpha isalnum isdigit", "islower isupper",
        "sorted list set reversed", "split rsplit", "index count", "randint randrange",
        "sample choices", "pop popleft", "bisect_left bisect_right", "title capitalize",
    )
]  # fmt: skip
KEYWORDS = {
    "axis=0 axis=1": "mean sum max min std var any all median quantile percentile logsumexp sort",
    "ddof=1 ddof=0": "std var",
    "reverse=True": "sorted sort",
    "dtype=float": "zeros_like empty_like array asarray full",
    "start=1": "enumerate",
    "replace=False": "choice",
}
NUMPY = "__import__('numpy')"  # the notebook may not have imported it
NUMERIC_STEPS = (
    "-{}", "{} ** 2", "{} ** 0.5", "1 / {}", "1 - {}", "{} / 2", "2 * {}", "abs({})", "{}.T",
    NUMPY + ".log({})", NUMPY + ".exp({})", "{} * 1.0", "100 * {}", "{} / 100", "{} == 1",
    "{}[:, None]", "{}.copy()", "{} / 2**0.5", "{} * 2**0.5",
)  # fmt: skip
PLAIN_STEPS = (
    "{}.lower()", "{}.strip()", "sorted({})", "list({})", "set({})", "{}[::-1]", "len({})",
    "{}[1:]", "{}[:-1]", "abs({})", "-{}", "int({})", "str({})", "{}.copy()", "max({}, 0)",
)  # fmt: skip


def expression_edits(definition: Definition, steps: tuple[str, ...]) -> Iterator[Edit]:
    """`steps` are those that may have been left out, each with a slot for the expression."""
    for node in definition.expressions:
        for changes in (_operations, _calls, _leaves):
            for change in changes(definition, node):
                yield replacing(definition, node, *change)
        yield from _left_out(definition, node, steps)
    for part in definition.nodes:
        if isinstance(part, ast.Slice):
            yield from _slices(definition, part)
        elif isinstance(part, ast.comprehension):
            for condition in part.ifs:
                yield replacing(definition, condition, "True", Hint.NEEDLESS, 1.5)


def _operations(definition: Definition, node: ast.expr) -> Iterator[Change]:
    def held(child: ast.AST) -> str:
        return f"({definition.text(child)})"

    match node:
        case ast.BinOp(left, operator, right):
            for symbol in OPERATORS.get(type(operator), "").split():
                yield f"{held(left)} {symbol} {held(right)}", Hint.OPERATOR, 1
            for kept, dropped in ((left, right), (right, left)):
                by_one = definition.text(dropped) == "1" and isinstance(operator, ast.Add | ast.Sub)
                hint = Hint.OFF_BY_ONE if by_one else Hint.NEEDLESS
                yield (
                    held(kept),
                    hint,
                    0.9 if by_one else 1.2,
                    f"drop {type(operator)} {held(dropped)}",
                )
            yield ast.unparse(ast.BinOp(right, operator, left)), Hint.OPERATOR, 1.3
            if isinstance(left, ast.BinOp):  # brackets in the wrong place
                regrouped = ast.BinOp(left.left, left.op, ast.BinOp(left.right, operator, right))
                yield ast.unparse(regrouped), Hint.FORMULA, 1.5
            if isinstance(right, ast.BinOp):
                regrouped = ast.BinOp(ast.BinOp(left, operator, right.left), right.op, right.right)
                yield ast.unparse(regrouped), Hint.FORMULA, 1.5
        case ast.Compare(left, comparisons, rights):
            sides = [held(side) for side in [left, *rights]]
            pair = (ast.Compare(ast.Name("a"), [c], [ast.Name("a")]) for c in comparisons)
            symbols = [ast.unparse(compared)[2:-2] for compared in pair]
            for position, comparison in enumerate(comparisons):
                for symbol in COMPARISONS.get(type(comparison), ORDERINGS).split():
                    new = [*symbols[:position], symbol.replace("_", " "), *symbols[position + 1 :]]
                    text = " ".join(f"{a} {b}" for a, b in zip(sides, [*new, ""], strict=True))
                    size = 0.9 if symbol[0] == symbols[position][0] else 1
                    yield text, Hint.COMPARISON, size, f"tie {len(symbol)}" if size < 1 else ""
            if len(symbols) == 2 and symbols[0] == symbols[1]:
                other = symbols[0] + "=" if len(symbols[0]) == 1 else symbols[0][0]
                yield f" {other} ".join(sides), Hint.COMPARISON, 1.3
        case ast.BoolOp(operator, values):
            word, other = (" and ", " or ") if isinstance(operator, ast.And) else (" or ", " and ")
            yield other.join(map(held, values)), Hint.LOGIC, 1
            for dropped in values:
                yield word.join(held(v) for v in values if v is not dropped), Hint.NEEDLESS, 1.3
        case ast.UnaryOp(operator, operand):
            yield held(operand), Hint.LOGIC if isinstance(operator, ast.Not) else Hint.OPERATOR, 1
        case ast.IfExp(test, body, orelse):
            yield from ((held(kept), Hint.NEEDLESS, 1.5) for kept in (body, orelse))
            yield f"{held(orelse)} if {held(test)} else {held(body)}", Hint.LOGIC, 1.3
        case ast.Subscript(value, index):
            yield held(value), Hint.RANGE, 1.3, f"drop [{definition.text(index)}]"
        case ast.Attribute(value, "T"):
            yield held(value), Hint.NEEDLESS, 1
        case ast.Tuple(items) | ast.List(items) if len(items) <= 5:
            for swapped in _swaps([held(item) for item in items]):
                text = ", ".join(swapped)
                yield f"[{text}]" if isinstance(node, ast.List) else text, Hint.FORMULA, 1.5
        case ast.SetComp():
            yield f"[{definition.text(node)[1:-1]}]", Hint.FORMULA, 1.3
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Attribute):
        for name in _lookalikes(node.value.attr):
            inside = definition.text(node.slice)
            yield f"{held(node.value.value)}.{name}[{inside}]", Hint.RANGE, 1


def called(node: ast.Call) -> str:
    return str(getattr(node.func, "attr", getattr(node.func, "id", "")))


def call_text(definition: Definition, node: ast.Call, name: str = "", *extra: str) -> str:
    """The call under another name, or with more arguments."""
    function = definition.text(node.func)
    function = function.removesuffix(called(node)) + name if name else function
    given = [definition.text(argument) for argument in [*node.args, *node.keywords]]
    return f"{function}({', '.join([*given, *extra])})"


def _calls(definition: Definition, node: ast.expr) -> Iterator[Change]:
    if not isinstance(node, ast.Call):
        return
    name, function = called(node), definition.text(node.func)
    given = [definition.text(argument) for argument in node.args]
    named = [definition.text(keyword) for keyword in node.keywords]

    def call(arguments: list[str]) -> str:
        return f"{function}({', '.join(arguments)})"

    inner = list(node.args[:3])
    if isinstance(node.func, ast.Attribute) and not root_is_module(node.func):
        inner.insert(0, node.func.value)
    for position, kept in enumerate(inner):
        yield definition.text(kept), Hint.NEEDLESS, 0.9 + 0.1 * position, f"drop {name} {position}"
    if len(node.args) == 1 and isinstance(nested := node.args[0], ast.Call) and nested.args:
        # The mean of a function is not the function of the mean.
        turned = ast.Call(nested.func, [ast.Call(node.func, nested.args[:1], node.keywords)], [])
        turned.args, turned.keywords = turned.args + nested.args[1:], nested.keywords
        yield ast.unparse(turned), Hint.INSIDE_OUT, 1.6
    for other in _lookalikes(name):
        yield call_text(definition, node, other), Hint.FUNCTION, 1, f"{name} to {other}"
    if name in ("int", "round") and given:
        for other in ("ceil", "floor"):
            yield f"int({NUMPY}.{other}({given[0]}))", Hint.FUNCTION, 1.2, f"{name} to {other}"
    every = given + named
    for position, dropped in enumerate(every):
        rest = every[:position] + every[position + 1 :]
        hint = Hint.RANGE if name == "range" else Hint.ARGUMENTS
        yield call(rest), hint, 1.2, f"drop {name} argument {dropped}"
    if len(given) <= 6:
        for swapped in _swaps(given):
            yield call(swapped + named), Hint.ARGUMENTS, 1.4
    for keywords, functions in KEYWORDS.items():
        for keyword in keywords.split() if name in functions.split() else ():
            yield call([*every, keyword]), Hint.ARGUMENTS, 1.2, f"add {keyword}"
            if keyword == "axis=1":
                yield call([*every, keyword, "keepdims=True"]), Hint.ARGUMENTS, 1.5
    if name == "range" and len(given) == 1:
        yield call(["1", *given]), Hint.RANGE, 1.2
        yield call(["1", f"{given[0]} + 1"]), Hint.RANGE, 1.5
    if name == "range" and len(given) == 2:
        for shift in ("+ 1", "- 1"):
            yield call([f"{end} {shift}" for end in given]), Hint.RANGE, 1.8


def _leaves(definition: Definition, node: ast.expr) -> Iterator[Change]:
    own = definition.parameters + definition.variables
    sizes = [f"len({name})" for name in definition.parameters]
    match node:
        case ast.Constant(bool(value)):
            yield str(not value), Hint.CONSTANT, 1
        case ast.Constant(int(value) | float(value)):
            for near in (value + 1, value - 1):
                yield repr(near), Hint.CONSTANT, 1.15
            for other in dict.fromkeys((0, 1, 2, -value, value * 2, value / 2)):
                yield repr(other), Hint.CONSTANT, 1.3
            for exact in ("pi", "e", "log(2)", "sqrt(2)", "inf") if value % 1 else ():
                yield f"{NUMPY}.{exact}", Hint.CONSTANT, 1.5
            yield from ((name, Hint.FIXED, 1.4) for name in definition.parameters + sizes)
            yield from ((name, Hint.CONSTANT, 1.7) for name in definition.variables)
            if isinstance(definition.parents[node], ast.Assign):  # the start of a running extreme
                for start in ("float('inf')", "-float('inf')", "None"):
                    yield start, Hint.CONSTANT, 1.4
                yield from ((f"{name}[0]", Hint.CONSTANT, 1.3) for name in definition.parameters)
        case ast.Constant(str()):
            yield from ((name, Hint.FIXED, 1.2) for name in definition.parameters)
            yield from ((text, Hint.CONSTANT, 1.3) for text in ("''", "' '", "None"))
        case ast.Constant(None):
            yield from ((text, Hint.CONSTANT, 1.3) for text in ("0", "-1", "False", "[]", "''"))
        case ast.Name(name) if name in own:
            yield from ((other, Hint.VARIABLE, 1.3) for other in own if other != name)
        case ast.Name():
            yield from ((other, Hint.FIXED, 0.9) for other in own + sizes)
        case ast.Call() if "default_rng" in definition.text(node.func):
            yield from ((name, Hint.FIXED, 1) for name in definition.parameters)
        case ast.Call(ast.Name("len")) | ast.Subscript() | ast.Attribute():
            yield from ((other, Hint.VARIABLE, 1.9) for other in own)


def _left_out(definition: Definition, node: ast.expr, steps: tuple[str, ...]) -> Iterator[Edit]:
    parent, text = definition.parents[node], f"({definition.text(node)})"
    if getattr(parent, "test", None) is node:
        yield replacing(definition, node, f"not {text}", Hint.LOGIC, 1.2)
        if not isinstance(node, ast.Compare | ast.BoolOp | ast.UnaryOp):
            yield replacing(definition, node, f"{text} is not None", Hint.LOGIC, 1.4)
        if isinstance(node, ast.UnaryOp):
            missing = f"({definition.text(node.operand)}) is None"
            yield replacing(definition, node, missing, Hint.LOGIC, 1.4)
    skipped = ast.Constant | ast.Tuple | ast.Dict | ast.Lambda | ast.BoolOp | ast.GeneratorExp
    if isinstance(node, skipped) or isinstance(parent, ast.Expr) or definition.is_test(node):
        return
    for shift in ("+ 1", "- 1"):
        yield replacing(definition, node, f"{text} {shift}", Hint.OFF_BY_ONE, 1.5)
    for step in steps:
        size = 1.6 if step in ("{} ** 2", "{} ** 0.5", "-{}", "{}.T", "{}.lower()") else 2.1
        yield replacing(definition, node, step.format(text), Hint.MISSING, size, step)


def _slices(definition: Definition, node: ast.Slice) -> Iterator[Edit]:
    ends = [definition.text(end) if end else "" for end in (node.lower, node.upper, node.step)]
    for position, end in enumerate(ends):
        for new in [""] if end else ["1", "-1"]:
            text = ":".join([*ends[:position], new, *ends[position + 1 :]])
            yield replacing(definition, node, text, Hint.RANGE, 1.2)
    yield replacing(definition, node, ":".join([ends[1], ends[0], ends[2]]), Hint.RANGE, 1.4)


def _lookalikes(name: str) -> list[str]:
    others = (other for family in LOOKALIKES if name in family for other in family)
    return [other for other in dict.fromkeys(others) if other != name]


def _swaps(items: list[str]) -> Iterator[list[str]]:
    for first, second in combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[first], swapped[second] = items[second], items[first]
        yield swapped
