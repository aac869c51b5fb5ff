"""Calls a task's model answer, for the checks that compare a student's with it."""

import copy
import random
import sys
import tracemalloc
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from types import FrameType
from typing import Any

import numpy as np

from autograder.base.calls import Batch
from autograder.base.errors import CourseError
from autograder.base.faults import Fault
from autograder.base.formulas import Formula
from autograder.base.limits import Limits
from autograder.course.lab import Lab
from autograder.rule.task import Task
from autograder.steps.run.inside import seeding
from autograder.steps.run.model import model_of
from autograder.steps.run.trusted import TrustedRunner

# Estimated seconds.
PER_STEP = 2e-7
PER_BLOCK = 2e-4  # of memory, which stands for the work done inside NumPy
PER_CALLBACK = 1e-4
BLOCK = 2**16


def in_folder_of(task: Task) -> AbstractContextManager[None]:
    """A hidden test finds the lab's files by name, as its notebook does."""
    return model_of(task.lab.notebook_with(task)).in_folder() if task.lab else nullcontext()


class ModelCalls:
    """It is a `base.calls.Model`."""

    def __init__(self, task: Task) -> None:
        if not isinstance(task.lab, Lab):
            raise ValueError(f"{task.function} belongs to no lab, so it has no model answer")
        self.name, self.drew = task.function, False
        self._notebook, self._time_factor = model_of(task.lab.notebook_with(task)), task.time_factor
        self._names = self._notebook.names()

    @property
    def troubles(self) -> str:
        return self._notebook.troubles

    def variables(self, names: Sequence[str]) -> dict[str, Any]:
        known = self._notebook.names(names)
        if unknown := [name for name in names if name not in known]:
            raise CourseError(
                f"The inputs of {self.name} ask for `{unknown[0]}`, which the notebook does not "
                "define. After `rng`, each parameter names one of the notebook's variables."
                + self._notebook.troubles
            )
        return {name: copy.deepcopy(known[name]) for name in names}

    def repeat(
        self, times: int, call: tuple[Any, ...], seed: int, salted: bool = True
    ) -> list[Any]:
        arguments = _seeded(call, seed)
        # The notebook's own generators must not remember who was graded before.
        streams = [x for x in self._names.values() if isinstance(x, np.random.Generator)]
        for number, own in enumerate(streams, 1):
            own.bit_generator.state = type(own.bit_generator)([seed, number]).state
        states = [repr(own.bit_generator.state) for own in streams]
        runner = TrustedRunner(self._names, Limits(), self._notebook.in_folder)
        runner.start_stage(self._time_factor)
        values = runner.call(Batch(self.name, [arguments] * times, seed, salted))
        following = _next_global_numbers()
        seeding.reseed(seed)
        self.drew = following != _next_global_numbers()
        self.drew |= states != [repr(own.bit_generator.state) for own in streams]
        return values

    def cost(self, call: tuple[Any, ...]) -> float:
        steps = callbacks = 0

        def count(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal steps
            steps += 1
            return count

        def counted(function: Any) -> Any:
            def supplied(*args: Any, **kwargs: Any) -> Any:
                nonlocal callbacks
                callbacks += 1
                return function(*args, **kwargs)

            return supplied

        call = tuple(counted(x) if callable(x) and not isinstance(x, Formula) else x for x in call)
        with suppress(Fault):
            self.repeat(1, call, 0)  # so that nothing is done for the first time when it counts
        callbacks, model, tracer = 0, self._names[self.name], sys.gettrace()

        def traced(*arguments: Any) -> Any:
            sys.settrace(count)
            try:
                return model(*arguments)
            finally:
                sys.settrace(tracer)

        runner = TrustedRunner({self.name: traced}, Limits(), self._notebook.in_folder)
        arguments = _seeded(call, 0)
        tracemalloc.start()
        with suppress(Fault):
            runner.call(Batch(self.name, [arguments], 0))
        blocks = tracemalloc.get_traced_memory()[1] // BLOCK
        tracemalloc.stop()
        seconds = 5e-5 + PER_STEP * steps + PER_BLOCK * blocks + PER_CALLBACK * callbacks
        return float(2 ** np.round(np.log2(seconds)))  # so that a step or two changes nothing


def _seeded(call: tuple[Any, ...], seed: int) -> tuple[Any, ...]:
    stream = np.random.Generator(np.random.PCG64(seed))
    return tuple(stream if isinstance(x, np.random.Generator) else x for x in call)


def _next_global_numbers() -> tuple[float, float]:
    return np.random.random(), random.random()  # noqa: NPY002
