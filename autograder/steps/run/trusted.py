"""Runs the instructor's own code in the grader's process: model answers and known mistakes."""

import copy
import functools
import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from autograder.base.calls import Batch
from autograder.base.faults import Fault
from autograder.base.limits import Limits
from autograder.base.wire import Packer, Unpacker
from autograder.course.lab import Lab
from autograder.steps.run.inside import seeding
from autograder.steps.run.inside.calling import call_batch
from autograder.steps.run.inside.editing import with_edits
from autograder.steps.run.inside.quick_scipy import speed_up_scipy
from autograder.steps.run.model import model_of
from autograder.steps.run.prerequisites import names_read

DATA = (np.ndarray, pd.DataFrame, pd.Series, list, dict, set)


class TrustedRunner:
    def __init__(
        self,
        namespace: Mapping[str, Any],
        limits: Limits,
        in_folder: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        speed_up_scipy()
        self._in_folder = in_folder
        self.namespace = namespace
        self.limits = limits
        self.start_stage(1)

    def start_stage(self, time_factor: float) -> None:
        self._cpu = self.limits.check_cpu_seconds * time_factor

    def call(self, batch: Batch) -> list[Any]:
        # Values take the same route as a student's, so both are copied and converted alike.
        depth = self.limits.value_depth
        functions: list[Callable[..., Any]] = []
        inputs, outputs = Packer(depth, functions), Packer(depth)
        request = batch.request(inputs, self._cpu)
        arguments = Unpacker(inputs.block, depth, function=functions.__getitem__)
        if batch.name not in self.namespace:
            raise Fault("missing")
        function = self.namespace[batch.name]
        called = with_edits(function, request["trial"]) if batch.trial else function
        # Known mistakes warn, on purpose.
        with (
            warnings.catch_warnings(action="ignore"),
            self._in_folder(),
            seeding.borrowed(),
            _replaced(function, batch.stand_ins),
        ):
            reply = call_batch(called, request, arguments, outputs)
        return batch.values(reply, Unpacker(outputs.block, depth))


@contextmanager
def _replaced(function: Callable[..., Any], stand_ins: Mapping[str, Any]) -> Iterator[None]:
    """Puts the stand-ins among the notebook's names, as the function sees them."""
    names = getattr(inspect.unwrap(function), "__globals__", {})
    originals = {name: names[name] for name in stand_ins if name in names}
    names.update({name: stand_ins[name] for name in originals})
    try:
        yield
    finally:
        names.update(originals)


def runner_for(lab: Lab, source: str, limits: Limits) -> TrustedRunner:
    """The model notebook with one answer cell replaced."""
    notebook, (code, used) = model_of(lab), _compiled(source)
    namespace = dict(notebook.names(used))
    for name in used:  # a mistake may change the notebook's data in place
        if isinstance(namespace.get(name), DATA):
            namespace[name] = copy.copy(namespace[name])
    with notebook.in_folder(), seeding.borrowed():  # it may import one of those functions by name
        exec(code, namespace)
    return TrustedRunner(namespace, limits, notebook.in_folder)


@functools.lru_cache(maxsize=1000)
def _compiled(source: str) -> tuple[CodeType, set[str]]:
    return compile(source, "<known answer>", "exec"), names_read(source)
