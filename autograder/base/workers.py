"""Runs a function over many items in forked copies of this process."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

# Forked workers find their job here, so neither it nor the items need to be picklable.
_job: Callable[[int], Any]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
    pool = ProcessPoolExecutor(min(jobs, len(items)), fork, initializer=follow_parent)
    try:
        finished = as_completed([pool.submit(_run, index) for index in range(len(items))])
        yield (future.result() for future in finished)
    finally:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()  # after an error or Ctrl-C, nobody wants the rest
        pool.shutdown(cancel_futures=True)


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
