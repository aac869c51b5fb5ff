"""One submission at work: its cells run once, then its functions answer the hidden tests.

When the process dies, a new one is brought to the same state by running the cells again,
keeping what it can of any cell that proved fatal.
"""

import re
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from autograder.base.calls import Batch
from autograder.base.clock import OutOfTime, cpu_limit
from autograder.base.faults import Fault
from autograder.base.limits import MB
from autograder.base.text import clean_text
from autograder.base.wire import Packer, Unpacker
from autograder.steps.run.cell_run import CellRun
from autograder.steps.run.cell_tests import TestCell
from autograder.steps.run.memory_cap import memory_cap
from autograder.steps.run.outputs import error_output, read_outputs
from autograder.steps.run.places import TaskPlace
from autograder.steps.run.process import StudentProcess
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.scratch import written_in

# One endless function would otherwise use the full limit again in each cell that calls it.
SHARE_AFTER_TIMEOUT = 0.2
MAX_FATAL_CELLS = 12
MAX_NOTICES = 50
CRASH_PLACE = re.compile(r'File "<cell (\d{1,9})>", line (\d{1,9})')


@dataclass(frozen=True)
class View:
    """One way to run a session's functions. It is a `Runner`."""

    session: "Session"
    at_self_check: bool = False  # or with the notebook's names as they are at its end
    shielded: bool = True  # earlier tasks' functions get copies of what they would change

    def start_stage(self, time_factor: float) -> None:
        self.session.start_stage(time_factor)

    def call(self, batch: Batch) -> list[Any]:
        return self.session.call(batch, self.at_self_check, self.shielded)


class Session:
    def __init__(
        self,
        sandbox: Sandbox,
        kit: Path,
        seed: int,
        tasks: Mapping[str, TaskPlace] | None = None,
        files: Mapping[str, bytes] | None = None,
        tests: Mapping[int, TestCell] | None = None,
    ) -> None:
        self.limits = sandbox.limits
        self.runs: dict[int, CellRun] = {}
        self.changed_arguments: dict[str, str] = {}  # by the function that changes one in place
        # What was noticed since `forget`: what this Python lacks, and whether a shield was needed.
        self.lacking: list[str] = []
        self.shielded = False
        self._tasks, self._tests, self._files = tasks or {}, tests or {}, files or {}
        self._start = partial(StudentProcess, sandbox, kit, seed, self._tasks, self._files)
        self._process: StudentProcess | None = None
        self._sources: dict[int, str] = {}
        # A fatal cell is run up to that statement. If it fails again, only its definitions are.
        self._stops: dict[int, tuple[int, bool]] = {}
        self._definitions_only: set[int] = set()
        self._skipped: set[int] = set()
        self.start_stage(1)

    def run_cells(
        self, sources: Mapping[int, str], showing: Collection[int] = ()
    ) -> dict[int, CellRun]:
        """Run the code cells, given by their number in the notebook.

        If some are named as only `showing` things, just their definitions run, and no cell has
        outputs.
        """
        room = 0 if showing else int(self.limits.notebook_output_mb * MB)
        self._definitions_only.update(showing)
        cpu_left, share = self.limits.notebook_cpu_seconds, 1.0
        for number, source in sources.items():
            cpu = self.limits.cell_cpu_seconds * share
            fatal = {*self._stops, *self._definitions_only}.difference(showing)
            if cpu_left <= 0 or len(fatal) >= MAX_FATAL_CELLS:
                self._definitions_only.add(number)
            process = self._alive()
            self._sources[number], self.lacking = source, []
            reply, fault, used = self._run_cell(process, number, cpu, room)
            outputs, room = read_outputs(reply.get("outputs"), room)
            fault = None if number in showing else fault
            self.runs[number] = CellRun(
                [*outputs, error_output(fault)] if fault else outputs, fault
            )
            if test := self._tests.get(number):
                self.runs[number].take_verdict(test, reply, self.lacking)
            cpu_left -= used
            if fault and fault.kind == "time":
                share = SHARE_AFTER_TIMEOUT
        return self.runs

    def _run_cell(
        self, process: StudentProcess, number: int, cpu: float, room: int
    ) -> tuple[dict[str, Any], Fault | None, float]:
        """The reply, the fault if any, and the seconds to count against the notebook."""
        stop, interruptible = self._stops.get(number, (None, False))
        request = {
            "number": number,
            "source": self._sources[number],
            "definitions_only": number in self._definitions_only,
            "stop": stop,
            "interruptible": interruptible,
            "cpu": cpu,
            "text_room": int(self.limits.cell_output_kb * 1024),
            "total_room": room,
            "as_nbgrader": bool(self._tests),
            **(self._tests[number].request if number in self._tests else {}),
        }
        reply: dict[str, Any] = {}
        try:
            process.allow(cpu if stop is None else cpu + 1)  # for the statements after it
            process.ask(request)
            reply, _ = self._receive(process)
            process.check_holdings()
            fault = Fault.reported(reply["fault"]) if reply.get("fault") else None
            used = cpu - process.cpu_left() + process.idle
        except Fault as error:
            fault, used = error, cpu if error.kind in ("time", "idle") else 0
        if fault and fault.fatal:
            interrupted = fault.kind == "time" and "fault" in reply
            self._demote(number, process.last_statement(), interrupted)
            self._abandon(process, fault)
        return reply, fault, used

    def _demote(self, number: int, statement: int | None, interrupted: bool) -> None:
        if number in self._definitions_only:
            self._skipped.add(number)
        elif number in self._stops or statement is None:
            self._definitions_only.add(number)
        else:
            self._stops[number] = statement, interrupted

    def _receive(self, process: StudentProcess) -> tuple[dict[str, Any], memoryview]:
        reply, block = process.receive()
        noticed = reply.get("noticed")
        for notice in noticed[:MAX_NOTICES] if isinstance(noticed, list) else ():
            match notice:
                case ["lacking", str(cause)] if len(self.lacking) < MAX_NOTICES:
                    self.lacking.append(clean_text(" ".join(cause[:100].split())))
                case ["changed", str(function), str(argument)] if function in self._tasks:
                    self.changed_arguments.setdefault(function, clean_text(argument[:40]))
                    self.shielded = True
        return reply, block

    def written_files(self) -> dict[str, bytes]:
        return written_in(self._alive().scratch, self._files) if self._sources else {}

    def forget(self) -> None:
        self.lacking, self.shielded = [], False

    def _abandon(self, process: StudentProcess, fault: Fault) -> None:
        if fault.kind == "crash" and (place := CRASH_PLACE.search(process.last_place())):
            number, line = map(int, place.groups())
            text = self._sources.get(number, "").splitlines()[line - 1 : line]
            fault.where = f"cell {number}, line {line}: {''.join(text).strip()}"[:300]
        self.close()

    def _alive(self) -> StudentProcess:
        # Each failed replay demotes a cell, so this ends.
        while self._process is None:
            noticed = self.lacking.copy(), self.shielded  # the cells' own notices are no task's
            self._process = process = self._start()
            for number in self._sources:
                if number not in self._skipped and self._process:
                    self._run_cell(process, number, self.limits.cell_cpu_seconds, room=0)
            self.lacking, self.shielded = noticed
        return self._process

    def differs(self, function: str) -> bool:
        """Whether later cells changed anything that a function used at its self-check."""
        process = self._alive()
        try:
            process.allow(self.limits.check_cpu_seconds)
            process.ask({"differs": function})
            return process.receive()[0].get("differs") is True
        except Fault:
            self.close()
            return True

    def start_stage(self, time_factor: float) -> None:
        self._stage_seconds = self.limits.check_cpu_seconds * time_factor
        self._new_stage = True

    def call(self, batch: Batch, at_self_check: bool = False, shielded: bool = True) -> list[Any]:
        process = self._alive()
        try:
            if self._new_stage:
                process.allow(self._stage_seconds)
                self._new_stage = False
            with process.squeezed(batch.room_mb):
                view = {"at_self_check": at_self_check, "shielded": shielded}
                return self._call(process, batch, view)
        except Fault as fault:
            if fault.fatal:
                self._abandon(process, fault)
            raise

    def _call(self, process: StudentProcess, batch: Batch, view: dict[str, bool]) -> list[Any]:
        functions: list[Callable[..., Any]] = []
        packer = Packer(self.limits.value_depth, functions)
        process.ask(batch.request(packer, process.cpu_left()) | view, packer)
        reply, block = self._receive(process)
        if "callback" in reply:
            # The student chooses these calls' arguments, and so how much they cost.
            room_mb = batch.room_mb or self.limits.memory_mb
            try:
                with memory_cap(room_mb), cpu_limit(process.cpu_left()):
                    while "callback" in reply:
                        started = time.process_time()
                        answer = self._answer_callback(functions, reply, self._unpacker(block))
                        process.charge(time.process_time() - started)
                        process.send(answer)
                        reply, block = self._receive(process)
            except OutOfTime as error:
                raise Fault("time") from error
        return batch.values(reply, self._unpacker(block))

    def _unpacker(self, block: memoryview) -> Unpacker:
        return Unpacker(block, self.limits.value_depth, self.limits.value_mb * MB)

    def _answer_callback(
        self, functions: list[Callable[..., Any]], request: dict[str, Any], unpacker: Unpacker
    ) -> bytes:
        packer = Packer(self.limits.value_depth)
        try:
            args, kwargs = unpacker.unpack(request["arguments"])
            value = functions[request["callback"]](*args, **kwargs)
            return packer.message({"value": packer.pack(value)})
        except Exception as error:
            # The student chose the arguments, so the error is theirs to see.
            return Packer(0).message({"error": f"{type(error).__name__}: {error}"[:300]})

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None
        self._new_stage = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
