"""Runs the instructor's own code in the grader's process: model answers and known mistakes."""

import ast
import functools
import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from autograder.base.calls import Batch
from autograder.base.limits import Limits
from autograder.base.wire import Packer, Unpacker
from autograder.course.lab import Lab
from autograder.steps.run.inside import seeding
from autograder.steps.run.inside.calling import call_batch
from autograder.steps.run.inside.editing import with_edits
from autograder.steps.run.inside.freezing import freeze_quickly


class TrustedRunner:
    def __init__(self, namespace: Mapping[str, Any], limits: Limits) -> None:
        freeze_quickly()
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
        function = self.namespace[batch.name]
        called = with_edits(function, request["trial"]) if batch.trial else function
        # Known mistakes warn, on purpose.
        with (
            warnings.catch_warnings(action="ignore"),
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


@functools.cache
def model_namespace(lab: Lab) -> dict[str, Any]:
    """The source notebook's imports, functions and constants, without running its analyses."""

    def wanted(node: ast.stmt) -> bool:
        if isinstance(node, ast.Assign):
            return all(isinstance(name, ast.Name) and name.id.isupper() for name in node.targets)
        return isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)

    statements = [node for cell in lab.code for node in cell.body if wanted(node)]
    namespace: dict[str, Any] = {"__builtins__": lab.modules.builtins}
    exec(compile(ast.Module(statements, []), str(lab.path), "exec"), namespace)
    return namespace


def runner_for(lab: Lab, source: str, limits: Limits) -> TrustedRunner:
    """The model notebook with one answer cell replaced."""
    namespace = dict(model_namespace(lab))
    with seeding.borrowed():  # it may import one of those functions by name
        exec(_compiled(source), namespace)
    return TrustedRunner(namespace, limits)


@functools.lru_cache(maxsize=1000)
def _compiled(source: str) -> Any:
    return compile(source, "<known answer>", "exec")
