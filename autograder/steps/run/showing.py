"""Finds the lab's own cells that only show things, which no mark waits for.

Most of a notebook's time goes on given experiments, self-checks and figures. A given cell matters
to the marks only if the student's code can reach a name that the cell sets or changes.
"""

import ast
import functools
import symtable
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from autograder.base.notebooks import Notebook, grade_id, is_answer, points
from autograder.course.lab import Lab, check_cell_id

# Code that uses one of these can reach any name without spelling it out.
UNBOUNDED = frozenset({"globals", "locals", "vars", "dir", "eval", "exec", "get_ipython", "*"})
SHOWERS = frozenset({"print", "display", "plt"})
MAY_NOT_RUN = "with when_ready():"  # so nothing can count on what it calls
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef)


@dataclass(frozen=True)
class Statement:
    reads: frozenset[str]
    sets: frozenset[str]  # or changes in place
    calls: frozenset[str]  # the first names of calls whose values are thrown away
    imports: Mapping[str, str]  # the package behind each name
    defines: bool  # it runs even when its cell does not


def showing_cells(lab: Lab, notebook: Notebook) -> set[int]:
    """By their number among all cells. None, where the code cannot be followed."""
    if any(task is not lab.case for task in lab.values):
        return set()  # a cell may move on the generator that later makes the data of a value
    self_checks = {check_cell_id(task) for task in lab.all_tasks}
    given: dict[int, tuple[Statement, ...]] = {}
    wanted: set[str] = set()
    try:
        for number, cell in enumerate(notebook.cells, 1):
            name = grade_id(cell)
            if cell.cell_type != "code":
                continue
            is_test = points(cell) and name not in self_checks
            if name in lab.cells and not is_answer(cell) and not is_test:
                given[number] = _statements(cell.source)
            else:
                wanted |= _reads(cell.source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # a magic, for one
        return set()
    needed = _needed(given, wanted, {task.function for task in lab.tasks})
    return set() if wanted & UNBOUNDED else given.keys() - needed


def _needed(
    given: Mapping[int, tuple[Statement, ...]], wanted: set[str], tasks: Collection[str]
) -> set[int]:
    """Adds to `wanted` whatever the needed cells read in their turn."""
    statements = [(number, one) for number, cell in given.items() for one in cell]
    packages = {name: package for _, one in statements for name, package in one.imports.items()}
    data = {name for _, one in statements if not one.defines for name in one.sets}
    harmless = {*SHOWERS, *tasks, *(name for name in packages if packages[name] == "labkit")}
    # The first sets things up, and a call such as `np.random.seed(1)` may do anything.
    needed = {*list(given)[:1], *(n for n, one in statements if one.calls - harmless - data)}
    while True:
        size = len(needed) + len(wanted)
        for number, one in statements:
            changes = one.sets | (one.reads & data if one.calls - harmless else set())
            if changes & wanted or (number in needed and not one.defines):
                wanted |= one.reads
                needed |= set() if one.defines else {number}
        if size == len(needed) + len(wanted):
            return needed


@functools.lru_cache(maxsize=1000)
def _statements(source: str) -> tuple[Statement, ...]:
    return tuple(map(_statement, ast.parse(source).body))


def _statement(statement: ast.stmt) -> Statement:
    source, sets, calls, imports = ast.unparse(statement), set(), set(), {}
    for node in _outside_functions(statement):
        match node:
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del())
                | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                sets.add(_first_name(node))
            case ast.Expr(ast.Call() as call) if not source.startswith(MAY_NOT_RUN):
                calls.add(_first_name(call))
            case ast.Import(names) | ast.ImportFrom(names=names):
                for alias in names:
                    package = getattr(node, "module", None) or alias.name
                    imports[alias.asname or alias.name.split(".")[0]] = package.split(".")[0]
    symbols = symtable.symtable(source, "<cell>", "exec").get_symbols()
    sets |= {symbol.get_name() for symbol in symbols if symbol.is_local()}
    defines = isinstance(statement, DEFINITIONS)
    return Statement(_reads(source), frozenset(sets), frozenset(calls), imports, defines)


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _outside_functions(child)


def _first_name(node: ast.AST) -> str:
    """`a` in `a.b[0].c()`."""
    while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _reads(source: str) -> frozenset[str]:
    """The notebook's names that this code uses, now or when its functions are called."""
    top = symtable.symtable(source, "<cell>", "exec")
    names = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_referenced()}
    for node in _outside_functions(ast.parse(source)):
        match node:
            case ast.AugAssign(ast.Name(name)) | ast.Name(name, ast.Del()):
                names.add(name)
    pending = top.get_children()
    while pending:
        scope = pending.pop()
        pending += scope.get_children()
        for symbol in scope.get_symbols():
            if symbol.is_declared_global():  # so it matters who has called the function
                names.add("*")
            elif symbol.is_global() or isinstance(scope, symtable.Class):
                names.add(symbol.get_name())
    return frozenset(names)
