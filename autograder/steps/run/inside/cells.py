"""Runs notebook cells one statement at a time, so that a stray error costs no definition."""

import ast
import builtins
import linecache
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import Any

from IPython.core.error import UsageError

from autograder.base.clock import OutOfTime, cpu_limit
from autograder.base.parsing import DEFINITIONS
from autograder.steps.run.inside import faults, newer_syntax
from autograder.steps.run.inside.after_error import (
    ASSIGNMENTS,
    AfterError,
    is_code,
    names_bound,
)
from autograder.steps.run.inside.display import OUTPUTS, show_figures
from autograder.steps.run.inside.environment import LackingError, cause_of
from autograder.steps.run.inside.imports import LAZY_ANNOTATIONS, compile_leniently
from autograder.steps.run.inside.relays import Relays, unwrapped
from autograder.steps.run.inside.states import States
from autograder.steps.run.inside.unavailable import Unavailable

# No keyboard, network or screen, or an unknown magic: at home, the cell would have gone on.
ELSEWHERE_HARMLESS = (OSError, EOFError, ImportError, UsageError)
DEFINED_NAME = re.compile(r"^(?:(?:def|class|type) +(\w+)|(\w+) *=)", re.MULTILINE)
# CPU seconds for each statement from a fatal one on, and how many may use them up.
BRIEF, MAX_BRIEF_TIMEOUTS = 0.2, 3


def is_stub(statement: ast.stmt) -> bool:
    """A function that does nothing but raise NotImplementedError."""
    if not isinstance(statement, ast.FunctionDef):
        return False
    body = statement.body[1:] if ast.get_docstring(statement) else statement.body
    return len(body) == 1 and _is_stub_raise(body[0])


def _is_stub_raise(statement: ast.stmt) -> bool:
    is_raise = isinstance(statement, ast.Raise)
    return is_raise and ast.unparse(statement).startswith("raise NotImplementedError")


def _only_defines(statement: ast.stmt) -> bool:
    """Whether a statement is safe to keep from a cell that cannot be run."""
    if isinstance(statement, ASSIGNMENTS):
        return isinstance(statement.value, ast.Lambda | ast.Constant | ast.Name | ast.Attribute)
    return isinstance(statement, DEFINITIONS)


class Notebook:
    """The namespace that a submission builds up."""

    def __init__(self, shell: Any, tasks: Mapping[str, Mapping[str, Any]]) -> None:
        """`tasks` holds a `places.TaskPlace` for each task's function."""
        self.shell = shell
        self.namespace: dict[str, Any] = shell.user_ns
        self._values = {name for name, task in tasks.items() if task["value"]}
        functions = {f: task["parameters"] for f, task in tasks.items() if f not in self._values}
        self.relays = Relays(self.namespace, functions)
        self.states = States(self.namespace)
        self.lost_names = ""  # why a `from x import *` gave none, if this Python is the cause
        self._self_checks = {name: task["self_check"] for name, task in tasks.items()}
        self._defined: dict[str, Any] = {}  # what each `def` and `import` last bound
        self._stubs: set[str] = set()
        self._flags = 0
        self._progress = os.open(faults.PROGRESS_FILE, os.O_WRONLY | os.O_CREAT, 0o644)

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        OUTPUTS.start(request["text_room"], request["total_room"])
        filename, source = faults.cell_filename(request["number"]), request["source"]
        linecache.cache[filename] = len(source), None, source.splitlines(True), filename
        self.relays.watched.clear()
        self._mark_progress(0)
        fault, rest = None, list[ast.stmt]()
        try:
            with cpu_limit(request["cpu"]):
                statements = self._parse(source, filename)
                if request["definitions_only"]:
                    statements = list(filter(_only_defines, statements))
                elif (stop := request["stop"]) is not None:
                    statements, rest = statements[:stop], statements[stop:]
                try:
                    self._run_all(statements, filename, quiet=source.rstrip().endswith(";"))
                finally:
                    show_figures()
        except BaseException as error:
            fault = faults.describe(error)
        self._salvage(rest, filename, request["interruptible"])
        self.remember_states(request["number"])
        reply = {"outputs": OUTPUTS.items, "fault": fault}
        OUTPUTS.start(0, 0)
        return reply

    def _mark_progress(self, position: int) -> None:
        """In a file, since the statement may end the process."""
        with suppress(OSError):
            os.pwrite(self._progress, b"%9d" % position, 0)

    def _parse(self, source: str, filename: str) -> list[ast.stmt]:
        try:
            return newer_syntax.parse(source, filename).body
        except LackingError as error:
            self._stand_in_for([a or b for a, b in DEFINED_NAME.findall(source)], error)
            raise

    def _run_all(self, statements: list[ast.stmt], filename: str, quiet: bool) -> None:
        """After the student's own error only what is safe runs, and after one of ours, all do."""
        errors: list[BaseException] = []
        stopped: AfterError | None = None
        for position, statement in enumerate(statements):
            if _is_stub_raise(statement) and statement is not statements[-1]:
                continue  # left over, with the answer below it
            if stopped and not stopped.admits(statement):
                continue
            self._mark_progress(position)
            try:
                self._run(statement, filename, shown=statement is statements[-1] and not quiet)
            except MemoryError:
                raise
            except (Exception, SystemExit) as error:
                errors.append(error)
                if not self._excuse(statement, error):
                    stopped = stopped or self._after_error(statements)
                    stopped.lose(statement)
        self._mark_progress(len(statements))
        if errors:
            raise errors[0]

    def _after_error(self, statements: list[ast.stmt]) -> AfterError:
        functions = self._self_checks.keys() - self._values
        return AfterError(self.namespace, statements, functions, self._values)

    def _salvage(self, statements: list[ast.stmt], filename: str, interruptible: bool) -> None:
        """Keep what is quick, from the statement that proved fatal on."""
        if not statements:
            return
        stopped, timeouts = self._after_error(statements), 0
        for statement in statements:
            # A block may set a constant before its endless part.
            wanted = interruptible if statement is statements[0] else stopped.admits(statement)
            try:
                if wanted and _only_defines(statement):
                    self._run(statement, filename)
                elif wanted and timeouts < MAX_BRIEF_TIMEOUTS:
                    with cpu_limit(BRIEF):
                        self._run(statement, filename)
                else:
                    stopped.lose(statement)
            except (Exception, SystemExit, OutOfTime) as error:
                timeouts += isinstance(error, OutOfTime)
                stopped.lose(statement)

    def _run(self, statement: ast.stmt, filename: str, shown: bool = False) -> None:
        stub = is_stub(statement)
        if stub and names_bound(statement)[0] in self.namespace:
            return  # a leftover stub must not replace an answer written above it
        if shown and isinstance(statement, ast.Expr):
            code = compile(ast.Expression(statement.value), filename, "eval")
            value = eval(code, self.namespace)
            self.relays.take_names()  # `%run` defines things too
            if value is not None and OUTPUTS.wanted:
                OUTPUTS.show(self.shell.display_formatter.format(value)[0])
            return
        if self._spoils_a_library(statement):
            return
        code = compile_leniently(ast.Module([statement], []), filename, self._flags)
        self._flags |= code.co_flags & LAZY_ANNOTATIONS
        try:
            exec(code, self.namespace)
        finally:
            self.relays.take_names()
        if isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef):
            self._defined |= {name: self.namespace.get(name) for name in names_bound(statement)}
        if stub:
            self._stubs.update(names_bound(statement))
        elif self._stubs:
            self._stubs.difference_update(names_bound(statement))

    def _spoils_a_library(self, statement: ast.stmt) -> bool:
        """`plt.xlabel = "orders"` is meant as a call, and would break each function that plots."""
        match statement:
            case ast.Assign([ast.Attribute() as target], ast.Constant() | ast.JoinedStr()):
                first, *path = ast.unparse(target).split(".")
                found = self.namespace.get(first)
                for name in path:
                    found = vars(found).get(name) if isinstance(found, ModuleType) else None
                return callable(found)
        return False

    def _excuse(self, statement: ast.stmt, error: BaseException) -> bool:
        """If this Python is the cause of an error, pass that on to whatever needs the result."""
        if not (cause := cause_of(error)):
            return isinstance(error, ELSEWHERE_HARMLESS)
        names = names_bound(statement)
        if "*" in names:
            self.lost_names = cause
        # After `days = pd.read_csv("C:/...")`, the lab's own `days` is the best guess.
        elif isinstance(statement, DEFINITIONS + ASSIGNMENTS) and not isinstance(error, OSError):
            self._stand_in_for(names, error)
        else:
            self._stand_in_for([name for name in names if name not in self.namespace], error)
        return True

    def _stand_in_for(self, names: list[str], error: BaseException) -> None:
        for name in names:
            # After `f = numba.njit(f)` fails, `f` is as good as it was.
            if name in self._stubs or not is_code(self.namespace.get(name)):
                self.namespace[name] = Unavailable.after(error)
                self._stubs.discard(name)

    def remember_states(self, number: int) -> None:
        """At a function's self-check or, if it is not yet written there, as soon as it is."""
        for name, self_check in self._self_checks.items():
            written = callable(self.namespace.get(name)) and name not in self._stubs
            written |= name in self._values and self.namespace.get(name, ...) is not ...
            if written and number >= self_check and name not in self.states:
                self.states.remember(name)

    def function(self, name: str, at_self_check: bool = False) -> Any:
        """The function of that name, or None, with the notebook's names as they were then.

        A scratch line such as `stats = days.describe()` or `sum = 0` must not break an answer,
        wherever it stands, so at the end a function or module that data has replaced is put back.
        """
        self.states.select(name if at_self_check else "")
        if not at_self_check:
            for defined, value in self._defined.items():
                if is_code(value) and not is_code(self.namespace.get(defined)):
                    self.namespace[defined] = value
            for taken in self.namespace.keys() & vars(builtins).keys():
                if is_code(vars(builtins)[taken]) and not is_code(self.namespace[taken]):
                    del self.namespace[taken]
        found = self.namespace.get(name)
        if name in self._values:
            return partial(_available, found) if name in self.namespace else None
        return unwrapped(found) if callable(found) else None


def _available(value: Any) -> Any:
    for part in value.values() if isinstance(value, dict) else [value]:
        if isinstance(part, Unavailable):
            part.refuse()
    return value
