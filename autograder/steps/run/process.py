"""Supervises one student process from outside: its messages, time, threads and disk."""

import os
import re
import select
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

import psutil

from autograder.base.faults import Fault
from autograder.base.limits import MB
from autograder.base.wire import Packer, WireError, read_message
from autograder.base.workers import keep_on, own_cores
from autograder.steps.run.inside.faults import CRASH_FILE, PROGRESS_FILE
from autograder.steps.run.memory_cap import memory_cap
from autograder.steps.run.places import TaskPlace
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.scratch import furnish
from autograder.steps.run.users import SpareUser

TICK = 0.1  # seconds between looks at a busy process
GRACE = 1.0  # CPU seconds in which the process may report its own timeout, with the line
MAX_FILES = 2000
REWRITES = 5  # all that is ever written may come to this many times the disk limit


class StudentProcess:
    def __init__(
        self,
        sandbox: Sandbox,
        kit: Path,
        seed: int,
        tasks: Mapping[str, TaskPlace],
        files: Mapping[str, bytes],
    ) -> None:
        self.limits = sandbox.limits
        self._folder = tempfile.TemporaryDirectory(dir=sandbox.folder, ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)
        self._user = SpareUser() if sandbox.by_user else None
        user = self._user.id if self._user else None
        furnish(self.scratch, kit, files, user)
        self._channel = sandbox.connect()
        self._ticket, self._give_way = 0, sandbox.give_way
        self._process: psutil.Process | None = None
        try:
            self._process = psutil.Process(self.receive()[0]["pid"])
            keep_on(own_cores(), self._process.pid)
            setup = sandbox.setup(kit, self.scratch, seed, user)
            setup["tasks"] = {name: vars(place) for name, place in tasks.items()}
            self.send(Packer(0).message(setup))
            reply, _ = self.receive()
        except (Fault, psutil.Error) as error:
            reply = {"refused": repr(error)}
        if "unsafe" in reply:
            self.close()
            raise sandbox.refusal(reply["unsafe"])
        if "refused" in reply:
            self.close()
            raise sandbox.failure(reply["refused"])
        self._channel.settimeout(TICK)
        self.allow(0)

    def cpu_used(self) -> float:
        assert self._process
        try:
            times = self._process.cpu_times()
        except psutil.Error as error:
            raise Fault("crash") from error
        return times.user + times.system

    def allow(self, cpu_seconds: float) -> None:
        """Start a new allowance of CPU time and of waiting."""
        self._last_cpu = self.cpu_used()
        self._deadline = self._last_cpu + cpu_seconds
        self._last_look = time.monotonic()
        self.idle = 0.0

    def cpu_left(self) -> float:
        return self._deadline - self.cpu_used()

    def charge(self, cpu_seconds: float) -> None:
        """Count work that the grader did at the student's request."""
        self._deadline -= cpu_seconds

    def squeezed(self, room_mb: float) -> AbstractContextManager[None]:
        """With 0, it keeps its usual limit."""
        return memory_cap(room_mb, self._process) if room_mb else nullcontext()

    def ask(self, request: dict[str, Any], packer: Packer | None = None) -> None:
        self._ticket += 1
        self.send((packer or Packer(0)).message({**request, "ticket": self._ticket}))

    def send(self, message: bytes) -> None:
        rest = memoryview(message)
        while rest:
            rest = rest[self._transfer(self._channel.send, rest, select.POLLOUT) :]

    def receive(self) -> tuple[dict[str, Any], memoryview]:
        try:
            reply, block = read_message(self._receive_exactly, self.limits.value_mb * MB)
        except WireError as error:
            raise Fault("reply", str(error)) from error
        # Otherwise one stray message would shift every later reply onto the wrong question.
        if reply.get("ticket") != self._ticket:
            raise Fault("reply", "it is malformed")
        return reply, block

    def last_place(self) -> str:
        """The end of the traceback that Python writes when it crashes, if it did."""
        with suppress(OSError), (self.scratch / CRASH_FILE).open(errors="replace") as file:
            return file.read(20_000).rpartition("Current thread")[2]
        return ""

    def last_statement(self) -> int | None:
        """The position, in its cell, of the statement that was running."""
        with suppress(OSError, ValueError), (self.scratch / PROGRESS_FILE).open("rb") as file:
            return max(int(file.read(9)), 0)
        return None

    def _receive_exactly(self, size: int) -> bytearray:
        buffer = bytearray(size)
        rest = memoryview(buffer)
        while rest:
            rest = rest[self._transfer(self._channel.recv_into, rest, select.POLLIN) :]
        return buffer

    def _transfer(self, move: Callable[[memoryview], int], data: memoryview, event: int) -> int:
        while True:
            if self._channel.gettimeout():
                until_look = self._last_look + TICK - time.monotonic()
                if until_look <= 0:
                    self._look(awaited=None)
                self._channel.settimeout(until_look if until_look > 0 else TICK)
            try:
                moved = move(data)
            except TimeoutError:
                self._look(awaited=event)
                continue
            except OSError as error:
                raise Fault("crash") from error
            if not moved:
                raise Fault("crash")
            return moved

    def _ready(self, event: int) -> bool:
        channel = select.poll()
        channel.register(self._channel, event)
        return bool(channel.poll(0))

    def _look(self, awaited: int | None) -> None:
        """`awaited` is what the grader was waiting for when the look fell due, if anything."""
        assert self._process
        self._give_way(self._process)
        now, cpu = time.monotonic(), self.cpu_used()
        try:
            runnable = self._process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        except psutil.Error as error:
            raise Fault("crash") from error
        # Waiting for a core, a disk or the grader is not idling, and a late look counts once.
        its_turn = awaited is not None and not self._ready(awaited)
        if its_turn and not runnable and cpu - self._last_cpu < TICK / 10:
            self.idle += TICK
        self._last_look, self._last_cpu = now, cpu
        if cpu > self._deadline + GRACE:
            raise Fault("time")
        if self.idle > self.limits.idle_seconds:
            raise Fault("idle")
        self.check_holdings()

    def check_holdings(self) -> None:
        """Refuse a process that holds too many threads or too much disk."""
        assert self._process
        with suppress(psutil.Error):
            if self._process.num_threads() > self.limits.threads:
                raise Fault("threads")
            # Files that were deleted while open take up room, but are in no folder.
            if _written(self._process.pid) > REWRITES * self.limits.disk_mb * MB:
                raise Fault("disk")
        if not _fits(self.scratch, self.limits.disk_mb * MB, self.limits.folder_depth):
            raise Fault("disk")

    def close(self) -> None:
        if self._process:
            with suppress(psutil.Error):
                self._process.kill()
        self._channel.close()
        with suppress(RecursionError):
            self._folder.cleanup()
        if self._user:
            self._user.close()


def _written(pid: int) -> int:
    """Bytes, or 0 where the system does not say. psutil cannot read gVisor's form of this file."""
    with suppress(OSError):
        if found := re.search(rb"wchar: (\d+)", Path(f"/proc/{pid}/io").read_bytes()):
            return int(found[1])
    return 0


def _fits(folder: Path, size: float, max_depth: int) -> bool:
    count, pending = 0, [(str(folder), 0)]
    while pending:
        path, depth = pending.pop()
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    count += 1
                    size -= entry.stat(follow_symlinks=False).st_size
                    if size < 0 or count > MAX_FILES or depth > max_depth:
                        return False
                    if entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, depth + 1))
        except FileNotFoundError:
            continue  # the process is still at work
        except OSError:
            return False
    return True
