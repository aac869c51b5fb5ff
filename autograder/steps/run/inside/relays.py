"""Comes between a task's function and whatever in the notebook calls it.

A relay takes the function's name as soon as it is defined, so an alias, a partial, a decorator or
a default argument holds the relay too. That lets one mistake cost once: the call can go to the
model's version, or get copies of the arguments that the function would change in place.
"""

import inspect
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from types import FunctionType
from typing import Any

import numpy as np

from autograder.steps.run.inside import data, notices
from autograder.steps.run.inside.environment import cause_of
from autograder.steps.run.inside.faults import is_student_file
from autograder.steps.run.inside.unavailable import Unavailable

Function = Callable[..., Any]
# Copying costs time in a long loop, so only so many calls in a cell or a batch are watched,
# unless the function is seen to change an argument.
WATCHED_CALLS = 3


class Relay:
    __slots__ = ("__wrapped__", "_relays", "_task")
    __module__ = "__main__"  # where pickle looks for it
    __doc__ = property(lambda self: self.__wrapped__.__doc__)
    __wrapped__: Function
    _relays: "Relays"
    _task: str

    def __init__(self, relays: "Relays", task: str, function: Function) -> None:
        for slot, value in zip(self.__slots__, (function, relays, task), strict=True):
            object.__setattr__(self, slot, value)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._relays.call(self._task, self.__wrapped__, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.__wrapped__, name, value)

    def __reduce__(self) -> str:
        return self._task  # copied and pickled by name, as a function is

    def __repr__(self) -> str:
        return repr(self.__wrapped__)


class Relays:
    def __init__(self, namespace: dict[str, Any], parameters: Mapping[str, list[str]]) -> None:
        """`parameters` has each task's function, and the parameters that the task gives it."""
        self._namespace = namespace
        self._parameters = parameters
        self._stand_ins: Mapping[str, Function] = {}
        self._shielding = True
        self._under_test = ""
        self._running: set[tuple[str, int]] = set()
        self._changers: set[str] = set()
        self.watched = Counter[str]()

    def take_names(self) -> None:
        """Put a relay in place of each task's function that has none, under all its names."""
        for task in self._parameters:
            function = self._namespace.get(task)
            if not callable(function) or isinstance(function, type | Unavailable):
                continue
            if isinstance(function, Relay) and function._task == task:
                continue
            relay = self._namespace[task] = Relay(self, task, function)
            if isinstance(function, FunctionType) and is_student_file(
                function.__code__.co_filename
            ):
                for names in (self._namespace, function.__globals__):
                    names.update({name: relay for name in names if names[name] is function})

    @contextmanager
    def testing(
        self, task: str, stand_ins: Mapping[str, Function], shielding: bool
    ) -> Iterator[None]:
        absent = [name for name in stand_ins if not isinstance(self._namespace.get(name), Relay)]
        hidden = {name: self._namespace[name] for name in absent if name in self._namespace}
        self._namespace.update({name: stand_ins[name] for name in absent})
        self._under_test, self._stand_ins, self._shielding = task, stand_ins, shielding
        self.watched.clear()
        try:
            yield
        finally:
            self._under_test, self._stand_ins, self._shielding = "", {}, True
            for name in absent:
                self._namespace.pop(name, None)
            self._namespace.update(hidden)

    def call(self, task: str, function: Function, args: Any, kwargs: dict[str, Any]) -> Any:
        if task in self._stand_ins:
            asked = self._asked_for(task, function, args, kwargs)
            return self._stand_ins[task](*map(_as_generator, asked))
        cleared = self.watched[task] >= WATCHED_CALLS and task not in self._changers
        if cleared or not self._shielding or task == self._under_test:
            return function(*args, **kwargs)
        caller = task, threading.get_ident()
        if caller in self._running:  # a function that calls itself may count on its own changes
            return function(*args, **kwargs)
        self.watched[task] += 1
        self._running.add(caller)
        try:
            return self._shielded(task, function, args, kwargs)
        finally:
            self._running.discard(caller)

    def _shielded(self, task: str, function: Function, args: Any, kwargs: dict[str, Any]) -> Any:
        # Arguments of the student's own, such as `out` or `cache`, are meant to be changed.
        names = self._parameters[task]
        given = dict(zip(names, args, strict=False))
        given |= {name: kwargs[name] for name in _own_names(function, names) if name in kwargs}
        copies = {name: data.copied(value) for name, value in given.items()}
        count = min(len(args), len(names))
        positional = [*list(copies.values())[:count], *args[count:]]
        try:
            return function(*positional, **{k: copies.get(k, v) for k, v in kwargs.items()})
        except (TypeError, ValueError) as error:
            cause_of(error)  # which learns from the self-check's inputs
            raise
        finally:
            for name in given:
                if not data.same(given[name], copies[name]):
                    self._note_change(task, name)

    def note_changes(self, task: str, positions: Iterable[int]) -> None:
        """A hidden test has seen the function change these of its arguments."""
        names = self._parameters.get(task, [])
        for position in sorted(positions):
            if position < len(names):
                self._note_change(task, names[position])

    def _note_change(self, task: str, name: str) -> None:
        self._changers.add(task)
        notices.changed(task, name)

    def _asked_for(self, task: str, function: Function, args: Any, kwargs: Any) -> list[Any]:
        """The task's own arguments, in order, less any option that the student has added."""
        names = self._parameters[task]
        if len(args) >= len(names):
            return list(args[: len(names)])
        with suppress(TypeError, ValueError):
            bound = inspect.signature(function).bind(*args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs
        by_name = [kwargs[name] for name in names[len(args) :] if name in kwargs]
        return [*args[: len(names)], *by_name]


def _own_names(function: Function, names: list[str]) -> list[str]:
    """The task's parameters, with any other names that the student has given them."""
    code = getattr(function, "__code__", None)
    return [*names, *code.co_varnames[: min(code.co_argcount, len(names))]] if code else names


def _as_generator(value: Any) -> Any:
    """Only a Generator can cross to the grader."""
    is_legacy = value is np.random or isinstance(value, np.random.RandomState)
    return np.random.default_rng(value.randint(2**31)) if is_legacy else value


def unwrapped(value: Any) -> Any:
    return value.__wrapped__ if isinstance(value, Relay) else value
