"""Runs a function over many items in forked copies of this process."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

# Forked workers find their job here, so neither it nor the items need to be picklable.
_job: Callable[[int], Any]


def own_cores() -> list[int]:
    """Those that this process may run on, where the system says."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def keep_on(cores: list[int], pid: int = 0) -> None:
    """Only for speed, so a refusal does not matter."""
    if cores:
        with suppress(OSError):
            os.sched_setaffinity(pid, cores)


def available_cores() -> int:
    return len(own_cores()) or os.cpu_count() or 1


@contextmanager
def in_parallel(
    function: Callable[[Item], Value], items: Sequence[Item], jobs: int
) -> Iterator[Iterator[Value]]:
    """The values, as they finish. Enter this before starting any thread."""
    global _job
    if min(jobs, len(items)) <= 1:
        yield map(function, items)
        return
    _job = lambda index: function(items[index])  # noqa: E731
    fork = multiprocessing.get_context("fork")
    others = set(multiprocessing.active_children())
    count, cores = min(jobs, len(items)), fork.SimpleQueue()
    # A worker and its student's process take turns, so they are quickest on one core.
    for number in range(count):
        cores.put(own_cores()[number : number + 1] if count == available_cores() else [])
    pool = ProcessPoolExecutor(count, fork, initializer=lambda: _start(cores.get()))
    try:
        finished = as_completed([pool.submit(_run, index) for index in range(len(items))])
        yield (future.result() for future in finished)
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()  # after an error or Ctrl-C, nobody wants the rest
        pool.shutdown(cancel_futures=True)


def _start(cores: list[int]) -> None:
    keep_on(cores)
    follow_parent()


def _run(index: int) -> Any:
    return _job(index)


def follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    gc.freeze()  # or the collector would copy every page of the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
