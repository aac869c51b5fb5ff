"""Runs notebook cells one statement at a time, so that a stray error costs no definition."""

import ast
import linecache
from contextlib import suppress
from types import CodeType, ModuleType
from typing import Any

from autograder.base.clock import cpu_limit
from autograder.base.parsing import parse_cell
from autograder.steps.run.inside import faults
from autograder.steps.run.inside.display import OUTPUTS, show_figures

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign)


def is_stub(statement: ast.stmt) -> bool:
    """A function that does nothing but raise NotImplementedError."""
    if not isinstance(statement, ast.FunctionDef):
        return False
    body = statement.body[1:] if ast.get_docstring(statement) else statement.body
    return len(body) == 1 and ast.unparse(body[0]).startswith("raise NotImplementedError")


def _only_defines(statement: ast.stmt) -> bool:
    """Whether a statement is safe to keep from a cell that killed the process."""
    if isinstance(statement, ASSIGNMENTS):
        return isinstance(statement.value, ast.Lambda | ast.Constant | ast.Name | ast.Attribute)
    return isinstance(statement, DEFINITIONS)


class Notebook:
    """The namespace that a submission builds up."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.namespace: dict[str, Any] = shell.user_ns
        self._defined: dict[str, Any] = {}  # what each `def` and `import` last bound

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        OUTPUTS.start(request["text_room"], request["total_room"])
        filename, source = faults.cell_filename(request["number"]), request["source"]
        linecache.cache[filename] = len(source), None, source.splitlines(True), filename
        fault = None
        try:
            with cpu_limit(request["cpu"]):
                statements = parse_cell(source, filename).body
                if request["definitions_only"]:
                    statements = list(filter(_only_defines, statements))
                try:
                    self._run_all(statements, filename, quiet=source.rstrip().endswith(";"))
                finally:
                    show_figures()
        except BaseException as error:
            fault = faults.describe(error)
        reply = {"outputs": OUTPUTS.items, "fault": fault}
        OUTPUTS.start(0, 0)
        return reply

    def _run_all(self, statements: list[ast.stmt], filename: str, quiet: bool) -> None:
        for position, statement in enumerate(statements, 1):
            try:
                self._run(statement, filename, shown=position == len(statements) and not quiet)
            except MemoryError:
                raise
            except (Exception, SystemExit):
                for later in statements[position:]:
                    if isinstance(later, DEFINITIONS + ASSIGNMENTS):
                        with suppress(Exception, SystemExit):
                            self._run(later, filename, shown=False)
                raise

    def _run(self, statement: ast.stmt, filename: str, shown: bool) -> None:
        name = statement.name if isinstance(statement, ast.FunctionDef) else None
        if name in self.namespace and is_stub(statement):
            return  # a leftover stub must not replace an answer written above it
        if shown and isinstance(statement, ast.Expr):
            code = compile(ast.Expression(statement.value), filename, "eval")
            value = eval(code, self.namespace)
            if value is not None and OUTPUTS.wanted:
                OUTPUTS.show(self.shell.display_formatter.format(value)[0])
            return
        exec(compile(ast.Module([statement], []), filename, "exec"), self.namespace)
        if isinstance(statement, ast.Import | ast.ImportFrom):
            names = [(alias.asname or alias.name).partition(".")[0] for alias in statement.names]
        else:
            names = [name] if name else []
        self._defined |= {name: self.namespace.get(name) for name in names}

    def function(self, name: str) -> Any:
        """The function of that name, or None.

        A scratch line such as `stats = days.describe()` must not break an answer that worked
        where it was written, so a function or module that data has replaced is put back.
        """
        for defined, value in self._defined.items():
            if _is_code(value) and not _is_code(self.namespace.get(defined)):
                self.namespace[defined] = value
        found = self.namespace.get(name)
        return found if callable(found) else None

    def names_used(self, name: str) -> list[str]:
        """The global names that a function comes to use, through any helpers."""
        found: set[str] = set()
        pending = [getattr(self.function(name), "__code__", None)]
        while pending:
            if isinstance(code := pending.pop(), CodeType):
                new = set(code.co_names) - found
                found |= new
                pending += code.co_consts
                pending += [getattr(self.namespace.get(used), "__code__", None) for used in new]
        return sorted(found - {name})


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)
