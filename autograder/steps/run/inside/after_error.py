"""Below an error only some statements run. This keeps what the others could not have changed."""

import ast
import re
from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any

from autograder.base.parsing import DEFINITIONS
from autograder.steps.run.inside import data
from autograder.steps.run.inside.states import names_reached

ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
# A call whose result is thrown away is made for its effect, unless it is one of these.
ONLY_SHOWS = re.compile(
    r"print|display|check\w*|(plt|sns|ax|axes|fig)\b.*|.*\.(head|tail|info|describe|hist|plot\b.*)"
)
CHANGES_AND_GIVES = ("pop", "popleft", "popitem", "setdefault")
UNSET = object()


class AfterError:
    """One cell, from its first error on."""

    def __init__(
        self,
        namespace: dict[str, Any],
        statements: list[ast.stmt],
        functions: Collection[str],
        values: Collection[str],
    ) -> None:
        """`functions` and `values` name the tasks."""
        self._namespace = namespace
        self._doubtful: set[str] = set()
        self._before: dict[str, Any] = {}  # what each name that was set since the error had
        # A function task is judged on fresh inputs, so a best guess at its constants is harmless.
        used = self._reached(functions)
        for _ in statements:
            needed = (s for s in statements if used.intersection(names_bound(s)))
            if not (more := {name for s in needed for name in _names_in(s)} - used):
                break
            used |= more
        self._of_functions = used.difference(values)

    def admits(self, statement: ast.stmt) -> bool:
        """Whether to run it. If not, it counts as lost."""
        if isinstance(statement, DEFINITIONS):
            self._doubtful.difference_update(names_bound(statement))
            return True
        if isinstance(statement, ASSIGNMENTS):
            names = self._touched(statement)
            read = _names_in(statement, ast.Load)
            if not self._doubtful & self._reached(read):
                self._doubtful -= names
                for name in names - self._before.keys():
                    was = self._namespace.get(name, UNSET)
                    self._before[name] = data.copied(was) if name in read else was
                return True
            if names & self._of_functions or isinstance(statement.value, ast.Lambda):
                self._doubtful |= names
                return True
        self.lose(statement)
        return False

    def lose(self, statement: ast.stmt) -> None:
        """It failed or was skipped. What it would have changed is as it was at the error."""
        names = self._touched(statement)
        held = (self._namespace.get(name) for name in names)
        shared = {id(value) for value in held if type(value).__hash__ is None}
        names |= {name for name, value in self._namespace.items() if id(value) in shared}
        self._doubtful |= names
        for name in (names & self._before.keys()) - self._of_functions:
            if (was := self._before.pop(name)) is UNSET:
                self._namespace.pop(name, None)
            else:
                self._namespace[name] = was

    def _touched(self, statement: ast.stmt) -> set[str]:
        changed = {name for node in ast.walk(statement) for name in self._changed_in_place(node)}
        for node in ast.walk(statement):
            if isinstance(node, ast.For) and changed & _names_in(node.target):
                changed |= _names_in(node.iter)
        changed = {name for name in changed if not is_code(self._namespace.get(name))}
        return changed | _names_in(statement, ast.Del) | set(names_bound(statement))

    def _changed_in_place(self, node: ast.AST) -> set[str]:
        match node:
            case ast.Subscript() | ast.Attribute() if not isinstance(node.ctx, ast.Load):
                return _owner(node)
            case ast.Expr(ast.Call(callee) as call):
                if ONLY_SHOWS.fullmatch(ast.unparse(callee)):
                    return set()
                if isinstance(callee, ast.Name):
                    return _names_in(call) | self._reached([callee.id])
                return _names_in(call)
            case ast.Call(ast.Attribute(owner, method)) if method in CHANGES_AND_GIVES:
                return _owner(owner)
            case ast.Call(keywords=given) if any(k.arg in ("inplace", "out") for k in given):
                return _names_in(node)
        return set()

    def _reached(self, names: Iterable[str]) -> set[str]:
        known = self._namespace
        return {found for name in names for found in names_reached(known, known, name)}


def _owner(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return _names_in(node)


def _names_in(tree: ast.AST, use: type = ast.expr_context) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def names_bound(node: ast.AST) -> list[str]:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
            return [name]
        case ast.alias(name, nickname):
            return [(nickname or name).partition(".")[0]]
        case ast.comprehension():
            return []
    return [name for child in ast.iter_child_nodes(node) for name in names_bound(child)]


def is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)
