"""A batch of calls to one function, and the two things that can run it."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from autograder.limits import Limits
from autograder.step3_run.answer_fault import Fault
from autograder.step3_run.inside.calling import call_batch
from autograder.step3_run.inside.wire import Packer, Unpacker, WireError


@dataclass(frozen=True)
class Batch:
    name: str
    calls: Sequence[tuple[Any, ...]]
    seed: int
    salted: bool = True
    plots: bool = False
    # Functions that replace the student's own for the length of these calls.
    stand_ins: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def request(self, packer: Packer, cpu: float) -> dict[str, Any]:
        return {
            "name": self.name,
            "calls": [packer.pack(call) for call in self.calls],
            "stand_ins": packer.pack(self.stand_ins),
            "seed": self.seed,
            "salted": self.salted,
            "plots": self.plots,
            "cpu": cpu,
        }

    def values(self, reply: dict[str, Any], unpacker: Unpacker) -> list[Any]:
        values = reply.get("values")
        if not isinstance(values, list) or len(values) != len(self.calls):
            raise Fault.reported(reply.get("fault"), reply.get("index"))
        try:
            return [unpacker.unpack(value) for value in values]
        except WireError as error:
            raise Fault("value", str(error)) from error


class Runner(Protocol):
    def start_stage(self, time_factor: float) -> None:
        """Give the calls that follow a new allowance of CPU time."""

    def call(self, batch: Batch) -> list[Any]:
        """The value of each call. Raises Fault."""


class TrustedRunner:
    """Runs the instructor's own code in this process: model answers and known mistakes."""

    def __init__(self, namespace: Mapping[str, Any], limits: Limits) -> None:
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
        with warnings.catch_warnings(action="ignore"):  # known mistakes warn, on purpose
            reply = call_batch(self.namespace[batch.name], request, arguments, outputs)
        return batch.values(reply, Unpacker(outputs.block, depth))
