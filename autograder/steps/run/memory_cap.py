"""Caps a process's memory for a while, when it must compute with sizes that others chose."""

import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from autograder.base.limits import MB


@contextmanager
def memory_cap(extra_mb: float, process: psutil.Process | None = None) -> Iterator[None]:
    """By default, this process's. A lower cap stays, and only Linux has any."""
    if sys.platform != "linux":
        yield
        return
    process, before = process or psutil.Process(), None
    with suppress(psutil.Error):  # a student's may have ended
        soft, hard = before = process.rlimit(resource.RLIMIT_AS)
        cap = process.memory_info().vms + int(extra_mb * MB)
        if soft == resource.RLIM_INFINITY or cap < soft:
            process.rlimit(resource.RLIMIT_AS, (cap, hard))
    try:
        yield
    finally:
        with suppress(psutil.Error):
            process.rlimit(resource.RLIMIT_AS, before)
