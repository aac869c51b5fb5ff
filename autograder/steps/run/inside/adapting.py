"""Fits the libraries to the student's process. Nothing here may be called in the grader's."""

import multiprocessing.context
import os
import sys
from typing import Any

import matplotlib
import pandas as pd

from autograder.steps.run.inside import causes, notices, seeding
from autograder.steps.run.inside.quick_scipy import speed_up_scipy

CORES = 2  # so that a pool's size, and its share of the limits, is the same on every machine


def adapt_libraries() -> None:
    seeding.install()
    _allow_thread_pools()
    _notice_chained_assignment()
    speed_up_scipy()
    matplotlib.rcParams.validate["text.usetex"] = lambda wanted: False  # LaTeX cannot be started
    sys.setrecursionlimit(4000)  # a relay adds frames to each call of a recursive answer


def _allow_thread_pools() -> None:
    # ThreadPool wakes its own thread through a queue made for processes, whose lock would be a
    # file in /dev/shm.
    context: Any = multiprocessing.context.BaseContext
    context.SimpleQueue = lambda self: _ThreadQueue()
    os.cpu_count = lambda: CORES
    os.environ.update(JOBLIB_MULTIPROCESSING="0", LOKY_MAX_CPU_COUNT=str(CORES))


class _ThreadQueue:
    """As much of multiprocessing's SimpleQueue as ThreadPool uses."""

    def __init__(self) -> None:
        self._reader, self._writer = multiprocessing.Pipe(duplex=False)
        self.put, self.get = self._writer.send, self._reader.recv

    def empty(self) -> bool:
        return not self._reader.poll()


def _notice_chained_assignment() -> None:
    """From pandas 3 it does nothing but warn. A warning is made even if it is filtered out."""

    def noticed(self: Warning, *args: Any) -> None:
        notices.lacking(causes.CHAINED)

    errors: Any = pd.errors
    errors.ChainedAssignmentError.__init__ = noticed
