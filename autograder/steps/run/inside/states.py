"""The notebook as it was at each self-check, so that later cells cannot spoil a function."""

import builtins
import functools
import warnings
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from autograder.steps.run.inside import data
from autograder.steps.run.inside.relays import Relay
from autograder.steps.run.inside.unavailable import Unavailable

MAX_REACHED = 5000


@dataclass
class State:
    names: dict[str, Any]
    # Either can be set to turn a harmless warning into an error.
    numpy_errors: Any
    warning_filters: list[Any]


class States:
    """Functions keep one dict as their globals, so a state is put in force by refilling it."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._saved: dict[str, State] = {}  # by task, with the end under ""
        self._in_force = ""

    def __contains__(self, task: str) -> bool:
        return task in self._saved

    def remember(self, task: str) -> None:
        state = self._now()
        with suppress(MemoryError):
            for name in names_reached(state.names, self._namespace, task) & state.names.keys():
                state.names[name] = data.copied(state.names[name])
        self._saved[task] = state

    def differs(self, task: str) -> bool:
        """Whether anything that a function uses has changed since its self-check."""
        self.select("")
        if task not in self._saved:
            return False
        then, now = self._saved[task], self._now()
        if then.numpy_errors != now.numpy_errors or _strict(then) != _strict(now):
            return True
        names = _with_later(then.names, now.names)
        used = names_reached(names, self._namespace, task)
        return not all(data.same(names.get(name), now.names.get(name)) for name in used)

    def select(self, task: str) -> None:
        """Put in force the state at a task's self-check or, for "", the one at the end."""
        if task == self._in_force or (task and task not in self._saved):
            return
        self._saved[self._in_force] = self._now()
        state, self._in_force = self._saved[task], task
        self._namespace.clear()
        self._namespace.update(_with_later(state.names, self._saved[""].names))
        np.seterr(**state.numpy_errors)
        warnings.resetwarnings()
        warnings.filters[:] = state.warning_filters  # type: ignore[index]

    def _now(self) -> State:
        return State(dict(self._namespace), np.geterr(), list(warnings.filters))


def _strict(state: State) -> list[Any]:
    return [rule for rule in state.warning_filters if rule[0] == "error"]


def _with_later(then: dict[str, Any], end: dict[str, Any]) -> dict[str, Any]:
    """A helper may be defined below its use. But `sum` meant Python's own until it was taken."""
    later = {name: value for name, value in end.items() if name not in vars(builtins)}
    return later | then


def names_reached(names: dict[str, Any], namespace: dict[str, Any], task: str) -> set[str]:
    """The global names that a function may come to use, through any helper or wrapper."""
    found, pending = {task}, [names.get(task)]
    seen: dict[int, Any] = {}
    while pending and len(seen) < MAX_REACHED:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, CodeType):
            found.update(value.co_names)
            pending += [*value.co_consts, *map(names.get, value.co_names)]
        else:
            pending += _parts(value, namespace)
    return found


def _parts(value: Any, namespace: dict[str, Any]) -> list[Any]:
    """What a value holds that may be the notebook's code."""
    if isinstance(value, Unavailable | ModuleType):
        return []
    if isinstance(value, Relay | staticmethod | classmethod):
        return [value.__wrapped__]
    if isinstance(value, FunctionType):
        parts = [value.__defaults__, value.__kwdefaults__, vars(value)]
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # not yet filled
                parts.append(cell.cell_contents)
        return [*parts, value.__code__] if value.__globals__ is namespace else parts
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, type):
        return [*vars(value).values(), *value.__bases__] if value.__module__ == "__main__" else []
    if isinstance(value, list | tuple | dict):
        return list(value.values() if isinstance(value, dict) else value)[:100]
    if callable(value) or type(value).__module__ == "__main__":
        return [type(value), getattr(value, "__dict__", None)]
    return []
