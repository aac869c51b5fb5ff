"""The student's own functions that an answer runs, in a form that is easy to edit."""

import ast
import copy
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

from autograder.base.parsing import parse_cell
from autograder.steps.run.inside.faults import cell_filename

MAX_NODES = 1500  # of one definition; a longer one is not searched
MAX_QUOTED = 90
TOKEN = re.compile(r"\d[\d.]*(?:e-?\d+)?|\w+|[<>=!]=|\*\*|//|[-+*/%@<>&|~:]")

Splice = tuple[int, int, str]  # replace these bytes of the tidied source with this text


@lru_cache(maxsize=10_000)
def tokens(code: str) -> tuple[str, ...]:
    return tuple(TOKEN.findall(code))


def names_in(node: ast.AST) -> set[str]:
    return {found.id for found in ast.walk(node) if isinstance(found, ast.Name)}


def assignments(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, ast.expr]]:
    """Each name that is assigned, with its own value, also from `a = b = 0` and `a, b = 0, 1`."""
    for node in nodes:
        for target in node.targets if isinstance(node, ast.Assign) else ():
            match target, getattr(node, "value", None):
                case ast.Name(name), ast.expr() as value:
                    yield name, value
                case ast.Tuple(names), ast.Tuple(values):
                    yield from zip(map(ast.unparse, names), values, strict=False)


class Definition:
    """A `def`, or a named lambda. `tree` is parsed from `source`, one statement to a line."""

    def __init__(self, cell: int, cell_source: str, written: ast.stmt) -> None:
        self.cell, self._cell_source = cell, cell_source
        decorators = getattr(written, "decorator_list", [])
        self.line: int = min(node.lineno for node in [written, *decorators])
        if isinstance(written, ast.FunctionDef):
            written = copy.copy(written)
            written.decorator_list = []
            if ast.get_docstring(written) and written.body[1:]:
                written.body = written.body[1:]
        self.source = ast.unparse(written).encode()
        self.tree = ast.parse(self.source).body[0]
        self._written = dict(zip(ast.walk(self.tree), ast.walk(written), strict=False))
        self._starts = [0, *accumulate(len(line) + 1 for line in self.source.split(b"\n"))]
        self.parents = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }

    @cached_property
    def parameters(self) -> list[str]:
        first = next(node for node in ast.walk(self.tree) if isinstance(node, ast.arguments))
        return [argument.arg for argument in [*first.posonlyargs, *first.args]]

    @cached_property
    def variables(self) -> list[str]:
        """Its local names, but for its parameters."""
        found = [
            node.arg if isinstance(node, ast.arg) else node.id
            for node in self.nodes
            if isinstance(node, ast.arg)
            or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        ]
        return [name for name in dict.fromkeys(found) if name not in (*self.parameters, "_")]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """What its body holds, in the order written."""
        function: Any = getattr(self.tree, "value", self.tree)
        body = function.body if isinstance(function.body, list) else [function.body]
        return [node for statement in body for node in _within(statement)]

    @cached_property
    def expressions(self) -> list[ast.expr]:
        """Those that stand for a value, and so not `np.mean` in `np.mean(x)`."""
        return [
            node
            for node in self.nodes
            if isinstance(node, ast.expr)
            and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            and not isinstance(node, ast.Slice | ast.Starred)
            and not any(isinstance(item, ast.Slice) for item in getattr(node, "elts", []))
            and not self._names_a_function(node)
        ]

    def _names_a_function(self, node: ast.expr) -> bool:
        parent = self.parents[node]
        if isinstance(parent, ast.Call):
            return parent.func is node
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        is_outside = isinstance(root, ast.Name) and root.id not in self.parameters + self.variables
        return isinstance(parent, ast.Attribute) and is_outside and root_is_module(root)

    def is_test(self, node: ast.AST) -> bool:
        """Whether only its truth counts, so that arithmetic on it would mend it by accident."""
        parent = self.parents[node]
        tests = [getattr(parent, "test", None), *getattr(parent, "ifs", [])]
        is_joined = isinstance(parent, ast.BoolOp) and self.is_test(parent)
        is_logic = isinstance(node, ast.Compare | ast.BoolOp | ast.UnaryOp)
        return is_logic and (node in tests or is_joined)

    def span(self, node: ast.AST) -> tuple[int, int]:
        assert isinstance(node, ast.expr | ast.stmt | ast.keyword)
        assert node.end_lineno is not None
        assert node.end_col_offset is not None
        return (
            self._starts[node.lineno - 1] + node.col_offset,
            self._starts[node.end_lineno - 1] + node.end_col_offset,
        )

    def text(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.source[start:end].decode()

    def outline(self, node: ast.AST, token: re.Pattern[str] = TOKEN) -> tuple[str, ...]:
        """Its tokens, whatever its author called the variables and the parameters."""
        names = dict.fromkeys(self.variables, "_")
        names |= {name: f"_{position}" for position, name in enumerate(self.parameters)}
        return tuple(names.get(found, found) for found in token.findall(self.text(node)))

    def change(self, splices: Sequence[Splice], rounds: int = 0) -> tuple[str, int, str]:
        """With `rounds`, `while` loops raise after so many in all, as an edit may remove an end."""
        source = self.source
        for start, end, text in sorted(splices, reverse=True):
            source = source[:start] + text.encode() + source[end:]
        code = source.decode()
        if rounds and "while " in code and isinstance(self.tree, ast.FunctionDef):
            code = re.sub(r"(?m)^( +)while (.*):$", r"\1while next(_rounds) and (\2):", code)
            code = code.replace("\n", f"\n    _rounds = iter(range(1, {rounds}))\n", 1)
        return cell_filename(self.cell), self.line, code

    def line_of(self, node: ast.AST) -> int:
        return int(getattr(self._written[node], "lineno", self.line))

    def quoted(self, node: ast.AST) -> str:
        """As the student wrote it. Of a block, its first line."""
        text = ast.get_source_segment(self._cell_source, self._written[node]) or self.text(node)
        text = text.partition("\n")[0] if hasattr(node, "orelse") else text
        text = " ".join(text.replace("`", "'").split())
        return text if len(text) <= MAX_QUOTED else text[: MAX_QUOTED - 3] + "..."


MODULES = {"np", "numpy", "pd", "plt", "math", "stats", "special", "optimize", "linalg", "scipy"}


def root_is_module(node: ast.AST) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id in MODULES


def _within(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, ast.JoinedStr | ast.Raise):  # neither holds a computation
        for child in ast.iter_child_nodes(node):
            yield from _within(child)


@dataclass(frozen=True)
class Code:
    """A notebook's code cells, by number."""

    cells: Mapping[int, str]

    @cached_property
    def statements(self) -> list[tuple[int, ast.stmt]]:
        found: list[tuple[int, ast.stmt]] = []
        for number, source in self.cells.items():
            found += [(number, statement) for statement in _statements(source)]
        return found

    @cached_property
    def data_names(self) -> set[str]:
        """The names that its cells bind to something other than a function."""
        return {
            name
            for _, statement in self.statements
            if isinstance(statement, ast.Assign) and not _defines(statement)
            for target in statement.targets
            for name in names_in(target)
        }

    def definitions(self, function: str, others: Collection[str] = ()) -> list[Definition]:
        """The function, and the helpers that it comes to use, but for those named in `others`."""
        found, names = [], [function]
        for name in names:
            for number, statement in reversed(self.statements):
                if _defines(statement) == name and len([*ast.walk(statement)]) <= MAX_NODES:
                    found.append(Definition(number, self.cells[number], statement))
                    names += sorted(names_in(statement) - {*names, *others})
        return found


@lru_cache(maxsize=200)  # most cells are the lab's own
def _statements(source: str) -> list[ast.stmt]:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return parse_cell(source).body
    return []


def _defines(statement: ast.stmt) -> str:
    match statement:
        case ast.FunctionDef(name) | ast.Assign([ast.Name(name)], ast.Lambda()):
            return name
    return ""
