"""Tells an error that comes from the grader's Python from one that the student would see too."""

import ast
import difflib
import linecache
import re
import sys
import traceback
from contextlib import suppress
from itertools import islice
from pathlib import PureWindowsPath
from types import FrameType, ModuleType, TracebackType

import numpy as np
import pandas as pd

from autograder.base.packages import OWN_PACKAGES
from autograder.base.parsing import parse_cell
from autograder.steps.run.inside import causes, changes
from autograder.steps.run.inside.faults import is_student_file

SIZE_ONE = re.compile("arrays can be converted to Python scalars")
SERIES_AS_NUMBER = re.compile(r"real number, not '?Series")
SAYS_WITHDRAWN = re.compile("is deprecated|no longer supported|(was|has been) removed")
KEYWORD = re.compile(r"(\w+)\(\) got an unexpected keyword argument '(\w+)'")
NOT_IMPORTED = re.compile(r"cannot import name '(\w+)'")
NO_ATTRIBUTE = re.compile(r"module '([\w.]+)' has no attribute '(\w+)'")
SAYS_REMOVED = re.compile(r"`([\w.]+)` (?:was|has been) removed")

# Such a line fails on any machine, even if a later input happens to have one entry.
_given_longer_arrays: set[tuple[str, int]] = set()


class LackingError(RuntimeError):
    """Raised on using something that the grader's Python could not make."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


def cause_of(error: BaseException) -> str:
    """What the grader lacks, or "" if the error is the student's own."""
    link: BaseException | None = error
    for _ in range(5):
        if link is None:
            break
        if cause := _direct_cause(link):
            return cause
        link = link.__cause__
    return ""


def _direct_cause(error: BaseException) -> str:
    text = str(error)
    if isinstance(error, LackingError):
        return error.cause
    if isinstance(error, ImportError):
        return _import_cause(error)
    if isinstance(error, AttributeError):
        return _attribute_cause(error)
    if SIZE_ONE.search(f"{text} {error.__cause__}") and _has_one_entry(error):
        return causes.SIZE_ONE
    if isinstance(error, TypeError) and SERIES_AS_NUMBER.search(text) and _has_one_entry(error):
        return causes.SERIES_OF_ONE
    if SAYS_WITHDRAWN.search(text) and (function := _library_entered(error)):
        return causes.WITHDRAWN.format(function)
    if isinstance(error, TypeError) and (found := KEYWORD.search(text)):
        if found[2] in changes.KEYWORDS.get(found[1], "").split():
            return causes.KEYWORD.format(found[2], found[1])
    elif isinstance(error, TypeError) and re.match("Invalid value .* for dtype", text, re.S):
        return causes.UPCAST
    elif isinstance(error, ValueError) and text.endswith("is read-only"):
        return causes.WRITABLE
    elif isinstance(error, KeyError):
        return _key_cause(error)
    elif isinstance(error, FileNotFoundError):
        # np.loadtxt names the file only in its message.
        path = str(error.filename or text.removesuffix(" not found."))
        return causes.FILE.format(PureWindowsPath(path).name)
    elif isinstance(error, PermissionError) and _passed_through(error, "multiprocessing"):
        return causes.PROCESSES
    return ""


def _import_cause(error: ImportError) -> str:
    module = error.name or ""
    package, _, _ = module.partition(".")
    if package in OWN_PACKAGES:
        return ""
    if found := NOT_IMPORTED.match(str(error)):
        return _name_cause(module, found[1])
    if not module:  # a library asking for an optional package, in its own words
        found = re.search(r"(?:dependency '|Import |install )([\w-]+)", str(error))
        return causes.PACKAGE.format(found[1]) if found else ""
    if package in sys.modules and module != package:
        parent, _, name = module.rpartition(".")
        return _name_cause(parent, name)
    if package in changes.NICKNAMES or any(_is_slip(package, x) for x in changes.USUAL_PACKAGES):
        return ""
    return causes.PACKAGE.format(package)


def _attribute_cause(error: AttributeError) -> str:
    if found := NO_ATTRIBUTE.match(str(error)):
        return _name_cause(found[1], found[2])
    if found := SAYS_REMOVED.match(str(error)):
        return causes.NAME.format(found[1].replace("np.", "numpy."))
    # On an object, an unknown name is far more often a column or a guess than a lost method.
    kind = type(error.obj)
    package = kind.__module__.partition(".")[0]
    if error.name in changes.METHODS.get(package, "").split():
        return causes.NAME.format(f"{kind.__name__}.{error.name}")
    return ""


def _name_cause(module_name: str, name: str) -> str:
    """A library lacks a name. That is the student's slip only where there is a sign of one."""
    module = sys.modules.get(module_name)
    if module is None or module_name.partition(".")[0] in OWN_PACKAGES:
        return ""
    if is_student_file(vars(module).get("__file__") or ""):
        return ""
    if name not in changes.NAMES.get(module_name, "").split():
        if difflib.get_close_matches(name, dir(module), n=1, cutoff=0.75):
            return ""
        neighbours = (sys.modules.get(other) for other in changes.OFTEN_CONFUSED)
        if any(isinstance(other, ModuleType) and name in dir(other) for other in neighbours):
            return ""
    return causes.NAME.format(f"{module_name}.{name}")


def _is_slip(typed: str, meant: str) -> bool:
    """Whether they differ by case, or by one letter added, dropped, changed or swapped."""
    typed = typed.lower()

    def shortened(word: str) -> set[str]:
        return {word, *(word[:i] + word[i + 1 :] for i in range(len(word)))}

    if typed in shortened(meant) or meant in shortened(typed):
        return True
    if len(typed) != len(meant):
        return False
    differing = sum(a != b for a, b in zip(typed, meant, strict=True))
    return differing == 1 or (differing == 2 and sorted(typed) == sorted(meant))


def _frames(error: BaseException) -> list[FrameType]:
    return [frame for frame, _ in traceback.walk_tb(error.__traceback__)]


def _passed_through(error: BaseException, package: str) -> bool:
    return any(f.f_globals.get("__name__", "").startswith(package) for f in _frames(error))


def _key_cause(error: KeyError) -> str:
    key = error.args[0] if error.args else None
    for frame in _frames(error):
        owner, method = frame.f_locals.get("self"), frame.f_code.co_name
        if isinstance(owner, pd.Series) and method == "__getitem__":
            by_position = isinstance(key, int | np.integer) and -len(owner) <= key < len(owner)
            if by_position and not pd.api.types.is_numeric_dtype(owner.index):
                return causes.POSITION
        elif isinstance(owner, pd.api.typing.DataFrameGroupBy) and method == "apply":
            grouping = owner.keys if isinstance(owner.keys, list) else [owner.keys]
            if key in [name for name in grouping if isinstance(name, str)]:
                return causes.GROUPING
    return ""


def _library_entered(error: BaseException) -> str:
    """The library's function that the student's code called last, as in "numpy.sum"."""
    entered = ""
    for frame in _frames(error):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if is_student_file(frame.f_code.co_filename) or package in OWN_PACKAGES:
            entered = ""
        else:
            entered = entered or f"{package}.{frame.f_code.co_name}"
    return entered


def _has_one_entry(error: BaseException) -> bool:
    """The message is alike for an array of size 1, once taken as a number, and a longer one."""
    if error.__traceback__ is None:
        return False
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    sizes = [value.size for value in _operands(last) if isinstance(value, np.ndarray | pd.Series)]
    line = last.tb_frame.f_code.co_filename, last.tb_lineno
    if any(size != 1 for size in sizes):
        _given_longer_arrays.add(line)
    return line not in _given_longer_arrays


def _operands(place: TracebackType) -> list[object]:
    """What the student's failing call or assignment was given, found by evaluating it again."""
    frame, values = place.tb_frame, list[object]()
    filename = frame.f_code.co_filename
    if not is_student_file(filename):
        return values
    position = next(islice(frame.f_code.co_positions(), place.tb_lasti // 2, None))

    def is_there(node: ast.expr) -> bool:
        return (node.end_lineno, node.end_col_offset) == (position[1], position[3])

    with suppress(Exception):
        for node in ast.walk(parse_cell("".join(linecache.getlines(filename)))):
            match node:
                case ast.Call(args=operands) if is_there(node):
                    pass
                case ast.Assign([target], value) | ast.AugAssign(target, _, value) if is_there(
                    target
                ):
                    operands = [value]
                case _:
                    continue
            names = frame.f_globals | dict(frame.f_locals)
            return [eval(compile(ast.Expression(x), filename, "eval"), names) for x in operands]
    return values
