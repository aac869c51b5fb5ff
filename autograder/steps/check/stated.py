"""Reads the values that a notebook states, whatever became of the work that led to them."""

import ast
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from autograder.base.calls import Batch
from autograder.base.faults import Fault
from autograder.base.text import clean_text
from autograder.base.wire import Opaque
from autograder.rule.open_case import OpenCase
from autograder.rule.values import ValueTask
from autograder.steps.repair.matching import assigns
from autograder.steps.run.session import Session
from labkit.cases import ID

MAX_LINES, MAX_CHARACTERS = 40, 4000  # of an assignment that is read without running it
MAX_ID = 200
UNREADABLE = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)
CHANGED = (
    r"(?:\n|[:;])[ \t]*{0}"
    r"(?:(?:\[.*\])? *[-+*/]*=(?!=)|\.(?:append|extend|update|add|remove|sort)\()"
)
GIVEN_DIRECTLY = re.compile(r"""\bmy_case\( *["']?((?<=["'])[^"'\n]+|\d+)""")


@dataclass
class Stated:
    task: ValueTask
    # The one that counts comes first. A name may have been given another value later on.
    values: list[Any] = field(default_factory=list)
    fault: Fault | None = None  # why there is none
    typed: bool = False  # it is a literal, so no code of the student's can have spoilt it
    student: str = ""  # the id of their case
    lacking: str = ""


def stated(task: ValueTask, session: Session, code: Mapping[int, str]) -> Stated:
    session.forget()
    found = Stated(task)
    is_case = isinstance(task, OpenCase)
    # Any name can be used again for something else, but later findings are a correction.
    for at_self_check in (False, True) if is_case else (True, False):
        try:
            found.values.append(_value(session, task.function, at_self_check))
        except Fault as fault:
            found.fault = fault
    literal, whole = _literal(task.function, code)
    found.values = [value for value in (*found.values, literal) if not task.is_blank(value)]
    found.values.sort(key=lambda value: len(task.problems(value)))
    found.typed = whole and bool(found.values) and repr(found.values[0]) == repr(literal)
    if found.values and (found.values[0] is not literal or whole):
        found.fault = None
    else:
        found.fault = _cause(task.function, found.fault, session, code)
    found.lacking = next(iter(session.lacking), "")
    if isinstance(task, OpenCase):
        found.student = _student(task, session, code)
    return found


def _value(session: Session, name: str, at_self_check: bool) -> Any:
    session.start_stage(1)
    [value] = session.call(Batch(name, [()], seed=0), at_self_check)
    if isinstance(value, dict):
        return {key: _or_blank(entry) for key, entry in value.items()}
    return _or_blank(value)


def _or_blank(value: Any) -> Any:
    return ... if isinstance(value, Opaque) and value.type_name == "ellipsis" else value


def _student(case: OpenCase, session: Session, code: Mapping[int, str]) -> str:
    ids = []
    with suppress(Fault):
        ids.append(_value(session, ID, at_self_check=False))
    ids += [_literal(ID, code)[0], *reversed(GIVEN_DIRECTLY.findall("\n".join(code.values())))]
    short = (one for one in ids if not isinstance(one, str) or len(one) <= MAX_ID)
    return clean_text(next(filter(None, map(case.cases.key, short)), ""))


def _cause(name: str, fault: Fault | None, session: Session, code: Mapping[int, str]) -> Fault:
    """What stopped the cell that should have set the value."""
    for number, run in reversed(session.runs.items()):
        if run.fault and assigns(code[number], name):
            return run.fault
    return fault or Fault("unwritten")


def _literal(name: str, code: Mapping[int, str]) -> tuple[Any, bool]:
    """As much of the last assignment as is typed out, and whether that is all of it."""
    for source in reversed(list(code.values())):
        for start in assigns(source, name)[-1:]:
            if re.search(CHANGED.format(re.escape(name)), source[start.end() :]):
                return ..., False  # only a starting point
            lines = source[start.end() :][:MAX_CHARACTERS].strip().splitlines()
            for count in range(1, min(len(lines), MAX_LINES) + 1):
                with suppress(*UNREADABLE), warnings.catch_warnings(action="ignore"):
                    return _typed(ast.parse("\n".join(lines[:count]), mode="eval").body)
            return ..., False
    return ..., False


def _typed(node: ast.expr) -> tuple[Any, bool]:
    match node:
        case ast.Dict(keys, values):
            pairs = [(_typed(k)[0], _typed(v)) for k, v in zip(keys, values, strict=True) if k]
        case ast.Call(ast.Name("dict"), [], keywords):
            pairs = [(keyword.arg, _typed(keyword.value)) for keyword in keywords]
        case _:
            with suppress(*UNREADABLE):
                return ast.literal_eval(node), True
            return ..., False
    return {key: value for key, (value, _) in pairs}, all(whole for _, (_, whole) in pairs)
