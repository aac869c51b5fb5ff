"""Works out how much of the source notebook must run before the model answers can be called."""

import ast
import symtable
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from autograder.base.parsing import DEFINITIONS


@dataclass(frozen=True, eq=False)
class Statement:
    """One at the top level of a cell."""

    node: ast.stmt

    @cached_property
    def defines(self) -> bool:
        """Whether it is an import, a function, a class or a constant, and no analysis."""
        if isinstance(self.node, ast.Assign):
            names = (isinstance(n, ast.Name) and n.id.isupper() for n in self.node.targets)
            return all(names)
        return isinstance(self.node, DEFINITIONS)

    @cached_property
    def makes_data(self) -> bool:
        """Whether what it binds could be changed in place by code that merely uses it."""
        if isinstance(self.node, ast.Assign):
            fixed = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.operator, ast.unaryop)
            return not all(isinstance(n, (*fixed, ast.Load)) for n in ast.walk(self.node.value))
        return not isinstance(self.node, DEFINITIONS)

    @cached_property
    def reads(self) -> set[str]:
        return {symbol.get_name() for symbol in self._symbols if symbol.is_referenced()}

    @cached_property
    def binds(self) -> set[str]:
        return {s.get_name() for s in self._symbols if s.is_assigned() or s.is_imported()}

    @cached_property
    def sets_parts_of(self) -> set[str]:
        """As `settings.alpha = 1` and `table["x"] = 1` do, outside any function."""
        nodes = () if self.defines else ast.walk(self.node)
        parts = (n for n in nodes if isinstance(n, ast.Attribute | ast.Subscript))
        targets = (part.value for part in parts if isinstance(part.ctx, ast.Store))
        return {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}

    @cached_property
    def _symbols(self) -> list[symtable.Symbol]:
        return list(_globals_in(symtable.symtable(ast.unparse(self.node), "<cell>", "exec")))


def _globals_in(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    # A function that is itself named "top" would pass for the module with `is_global` alone.
    at_top = table.get_type() == "module"
    yield from (s for s in table.get_symbols() if at_top or (s.is_global() and not s.is_local()))
    yield from (s for s in table.get_symbols() if s.is_declared_global())
    for child in table.get_children():
        yield from _globals_in(child)


def names_read(source: str) -> set[str]:
    """The notebook's names that this code uses."""
    symbols = _globals_in(symtable.symtable(source, "<answer>", "exec"))
    return {symbol.get_name() for symbol in symbols if symbol.is_referenced()}


def statements_needed(statements: Collection[Statement], names: Iterable[str]) -> int:
    """How many must run, from the top, to give these names their final values.

    0 if the definitions alone do. Any use of data may change it, as `table.dropna(inplace=True)`
    does, so it is safe to stop only after the last.
    """
    needed = set(names)
    while (
        more := {n for s in statements if s.defines and s.binds & needed for n in s.reads} - needed
    ):
        needed |= more
    changing = {name for s in statements if s.makes_data for name in s.binds & needed}
    # Calling a function or making an object can change what its code names.
    functions = [s for s in statements if isinstance(s.node, ast.FunctionDef | ast.ClassDef)]
    changing |= {name for s in functions if len(s.binds) > 1 for name in s.binds & needed}
    while (
        more := {n for s in functions if (s.reads | s.binds) & changing for n in s.binds} - changing
    ):
        changing |= more
    relevant = (
        number
        for number, s in enumerate(statements, 1)
        if not s.defines and (s.reads & changing or (s.binds | s.sets_parts_of) & needed)
    )
    return max(relevant, default=0)
