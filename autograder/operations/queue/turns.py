"""Shares a few cores between jobs, so that long ones hold up no short one.

Each job runs in a forked copy of this process. One that outruns its slice drops behind all that
have not, and its next slice is longer. A job that loses its core is paused where it is.
"""

import mmap
import multiprocessing
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

import psutil

from autograder.base.workers import follow_parent
from autograder.steps.run.sandbox import Sandbox

FIRST_SLICE = 3.0  # seconds on a core, so sleeping counts as looping does
GROWTH = 4
PAUSED_PER_CORE = 2  # they hold memory, so any more are stopped, and later start afresh
GO, PAUSE, STOP = 0, 1, 2


class Stopped(BaseException):
    """Not an Exception, so that no step takes it for its own failure."""


class Crashed(Exception):
    """The job's process ended without an answer."""


@dataclass(eq=False)
class Job:
    run: Callable[[], Any]
    order: int  # among equals, the lowest goes first
    behind: int = 0  # levels, for work that nobody is waiting to see
    level: int = 0  # slices that it has outrun
    failures: int = 0
    not_before: float = 0

    @property
    def rank(self) -> tuple[int, int, int]:
        return self.level + self.behind, self.behind, self.order


class Worker:
    def __init__(self, job: Job, sandbox: Sandbox) -> None:
        self.ran = 0.0
        self._order = mmap.mmap(-1, 1)  # shared with the fork
        self.results, theirs = multiprocessing.Pipe(duplex=False)
        fork = multiprocessing.get_context("fork")
        self._process = fork.Process(target=self._work, args=(job, sandbox, theirs), daemon=True)
        with theirs:
            self._process.start()

    @property
    def order(self) -> int:
        return self._order[0]

    def tell(self, order: int) -> None:
        if self.order != STOP:
            self._order[0] = order

    def outcome(self) -> Any:
        """What the job returned or raised, once `results` can be read."""
        try:
            return self.results.recv()
        except (EOFError, OSError):
            return Crashed()
        finally:
            self.close()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._process.close()
        self.results.close()

    def _work(self, job: Job, sandbox: Sandbox, results: Connection) -> None:
        follow_parent()
        sandbox.give_way = self._give_way
        try:
            outcome = job.run()
        except Stopped:
            outcome = None
        except Exception as error:
            outcome = error
        results.send(outcome)

    def _give_way(self, student: psutil.Process) -> None:
        """The student's limits are in CPU time and in looks, so a pause uses up neither."""
        if self.order == PAUSE:
            with suppress(psutil.Error):
                student.suspend()
            while self.order == PAUSE:
                time.sleep(0.02)
            with suppress(psutil.Error):
                student.resume()
        if self.order == STOP:
            raise Stopped


class Turns:
    def __init__(self, sandbox: Sandbox, cores: int) -> None:
        self._sandbox, self._cores = sandbox, cores
        self._workers: dict[Job, Worker] = {}

    def share(self, jobs: Iterable[Job], seconds: float) -> list[tuple[Job, Any]]:
        """Runs the first of these jobs for at most this long, and gives those that finish."""
        started = time.monotonic()
        ranked = sorted((job for job in jobs if job.not_before <= started), key=lambda j: j.rank)
        self._assign(ranked[: self._cores], ranked[self._cores :])
        ready = wait([worker.results for worker in self._workers.values()], seconds)
        finished = []
        for job, worker in list(self._workers.items()):
            if worker.order == GO:
                worker.ran += min(time.monotonic() - started, seconds)
                job.level += worker.ran > FIRST_SLICE * GROWTH**job.level
            if worker.results in ready:
                del self._workers[job]
                outcome = worker.outcome()
                finished += [] if outcome is None else [(job, outcome)]
        return finished

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].close()

    def _assign(self, running: list[Job], waiting: list[Job]) -> None:
        begun = [job for job in waiting if job in self._workers]
        paused = begun[: PAUSED_PER_CORE * self._cores]
        for job, worker in self._workers.items():
            worker.tell(GO if job in running else PAUSE if job in paused else STOP)
        for job in running:
            if job not in self._workers:
                self._workers[job] = Worker(job, self._sandbox)
