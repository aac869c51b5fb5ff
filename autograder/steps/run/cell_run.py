"""What running one cell came to."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from autograder.base.faults import Fault
from autograder.steps.run.cell_tests import TestCell


@dataclass
class CellRun:
    outputs: list[dict[str, Any]] = field(default_factory=list)
    fault: Fault | None = None
    # The rest is only of one of nbgrader's test cells.
    ended: bool = False
    result: str = ""  # its last value, as Jupyter shows it
    number: float | None = None  # that value, if it is one of NumPy's numbers
    lacking: str = ""
    untried: bool = False  # the model answers are unwritten, so its failure says nothing

    def take_verdict(self, test: TestCell, reply: Mapping[str, Any], lacking: list[str]) -> None:
        self.ended = not self.fault and reply.get("proof") == test.proof
        self.result, self.lacking = str(reply.get("result", ""))[:100], next(iter(lacking), "")
        with suppress(ValueError):
            self.number = float(str(reply.get("numpy"))[:100])
