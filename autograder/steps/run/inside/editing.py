"""Calls a student's function with small edits in force, to find where a mistake lies.

An edit replaces the code of function objects, so it reaches them through any decorator, alias or
partial, and it is undone when the call ends.
"""

import ast
import copy
import functools
import gc
import itertools
import signal
import sys
import tracemalloc
import warnings
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from autograder.steps.run.inside import seeding
from autograder.steps.run.inside.imports import compile_leniently

MOST_STEPS = 10**6
WEIGHED_STEPS = 1000  # tracing memory makes a long loop several times as slow


class TooSlow(BaseException):
    """An edit can make a loop endless, which must not cost the process its life."""


def with_edits(function: Callable[..., Any], trial: dict[str, Any]) -> Callable[..., Any]:
    """`trial` is a `base.calls.Trial`. Its edits are used in turn, one for each call."""
    edits = itertools.cycle(trial["edits"])
    if trial["counting"]:
        function = functools.partial(_counted, function, trial["weighing"])

    def call(*arguments: Any) -> Any:
        if trial["screening"]:
            seeding.reseed(0)
            seeding.set_salt(0)
            arguments = tuple(
                copy.deepcopy(item) if isinstance(item, np.random.Generator) else item
                for item in arguments
            )
        try:
            return _call(function, arguments, next(edits), trial["cpu"])
        except (Exception, TooSlow) as error:
            if trial["screening"]:
                return error  # which crosses as an opaque value
            raise RuntimeError(type(error).__name__) from None

    return call


def _counted(function: Callable[..., Any], weighing: bool, *arguments: Any) -> tuple[int, int, int]:
    """A measure of its cost that, unlike a clock, is the same on every run."""
    steps, held, value = 0, 0, None

    def stop_weighing() -> None:
        nonlocal held
        if weighing and tracemalloc.is_tracing():
            held = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()

    def count(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal steps
        steps += 1
        if steps == WEIGHED_STEPS:
            stop_weighing()
        is_followed = steps < MOST_STEPS and frame.f_code.co_filename.startswith("<")
        return count if is_followed else None

    if weighing:
        tracemalloc.start()
    sys.settrace(count)
    try:
        with suppress(Exception):
            value = function(*arguments)
    finally:
        sys.settrace(None)
        stop_weighing()
    parts = value if isinstance(value, tuple) else [value]
    return steps, sum(part.size for part in parts if isinstance(part, np.ndarray)), held


def _call(function: Callable[..., Any], arguments: Any, edit: Any, cpu: float) -> Any:
    swaps = [(target, target.__code__, code) for target, code in _swaps(*edit)] if edit else []
    signal.signal(signal.SIGVTALRM, _interrupt)
    try:
        for target, _, code in swaps:
            target.__code__ = code
        signal.setitimer(signal.ITIMER_VIRTUAL, cpu, cpu)
        with warnings.catch_warnings(action="ignore"):
            return function(*arguments)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        for target, original, _ in swaps:
            target.__code__ = original


def _interrupt(signum: int, frame: object) -> None:
    raise TooSlow


@functools.lru_cache(maxsize=8)
def _swaps(filename: str, line: int, source: str) -> list[tuple[FunctionType, CodeType]]:
    with warnings.catch_warnings(action="ignore"):
        source = "\n" * (line - 1) + source
        if "import " in source:
            module = compile_leniently(ast.parse(source), filename)
        else:
            module = compile(source, filename, "exec")  # several times as fast
    return [
        (target, code)
        for code in module.co_consts
        if isinstance(code, CodeType)
        for target in _functions(filename, code.co_name, code.co_firstlineno)
    ]


@functools.cache
def _functions(filename: str, name: str, line: int) -> list[FunctionType]:
    return [
        found
        for found in gc.get_objects()
        if type(found) is FunctionType
        and (code := found.__code__).co_filename == filename
        and (code.co_qualname, code.co_firstlineno) == (name, line)
    ]
