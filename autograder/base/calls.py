"""A batch of calls to one function, and what can run it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from autograder.base.faults import Fault
from autograder.base.wire import Packer, Unpacker, WireError

GIVEN_AXES = "<new axes>"  # as an argument of a task that plots, it stands for a Matplotlib Axes


@dataclass(frozen=True)
class Trial:
    """Edits to the student's code, tried while explaining. See steps/run/inside/editing.py."""

    # Each is a file's name, a first line and a definition's new source. None changes nothing.
    edits: Sequence[tuple[str, int, str] | None]
    cpu: float  # for each call
    screening: bool = False  # every call gets the same random numbers, and an error is a value
    counting: bool = False  # a call gives its steps, the size of its value, and its bytes or 0
    weighing: bool = False  # the most bytes that it held are counted: they stand for NumPy's work


@dataclass(frozen=True)
class Batch:
    name: str
    calls: Sequence[tuple[Any, ...]]
    seed: int
    salted: bool = True
    plots: bool = False
    # Functions that replace the student's own for the length of these calls.
    stand_ins: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    trial: Trial | None = None
    room_mb: float = 0  # if set, all the memory that it may take
    # Filled in from the reply: by call, the positions of the arguments that it changed in place.
    changed: dict[int, tuple[int, ...]] = field(default_factory=dict, init=False, compare=False)

    def request(self, packer: Packer, cpu: float) -> dict[str, Any]:
        return {
            "name": self.name,
            "calls": [packer.pack(call) for call in self.calls],
            "stand_ins": packer.pack(self.stand_ins),
            "seed": self.seed,
            "salted": self.salted,
            "plots": self.plots,
            "cpu": cpu,
            "trial": self.trial and vars(self.trial),
        }

    def values(self, reply: dict[str, Any], unpacker: Unpacker) -> list[Any]:
        values = reply.get("values")
        if not isinstance(values, list) or len(values) != len(self.calls):
            raise Fault.reported(reply.get("fault"), reply.get("index"))
        self._note_changes(reply.get("changed"))
        try:
            return [unpacker.unpack(value) for value in values]
        except WireError as error:
            raise Fault("value", str(error)) from error

    def _note_changes(self, changed: Any) -> None:
        reports = changed if isinstance(changed, list) else []
        for number, (call, report) in enumerate(zip(self.calls, reports, strict=False)):
            if report and isinstance(report, list):
                self.changed[number] = tuple(i for i in range(len(call)) if i in report)


class Runner(Protocol):
    def start_stage(self, time_factor: float) -> None:
        """Give the calls that follow a new allowance of CPU time."""

    def call(self, batch: Batch) -> list[Any]:
        """The value of each call. Raises Fault."""


class Model(Protocol):
    """A task's model answer."""

    name: str
    drew: bool  # whether the last calls took numbers from a generator that they were not given

    @property
    def troubles(self) -> str:
        """Errors in the rest of its notebook, which may be why it fails."""

    def repeat(
        self, times: int, call: tuple[Any, ...], seed: int, salted: bool = True
    ) -> list[Any]:
        """The values of independent calls. Raises Fault."""

    def cost(self, call: tuple[Any, ...]) -> float:
        """The seconds of one call, estimated without a clock."""

    def variables(self, names: Sequence[str]) -> dict[str, Any]:
        """Copies of these variables of the source notebook."""
