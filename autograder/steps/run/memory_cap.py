"""Caps this process's memory for a while, when it must compute with sizes that others chose."""

import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from autograder.base.limits import MB


@contextmanager
def memory_cap(extra_mb: float) -> Iterator[None]:
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if sys.platform == "linux" and soft == resource.RLIM_INFINITY:
        cap = psutil.Process().memory_info().vms + int(extra_mb * MB)
        resource.setrlimit(resource.RLIMIT_AS, (cap, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
