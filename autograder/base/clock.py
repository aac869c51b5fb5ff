"""A CPU-time limit that interrupts Python code, so that the line it had reached can be named."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` in a loop does not swallow it."""


def _interrupt(signum: int, frame: object) -> None:
    raise OutOfTime


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    signal.signal(signal.SIGPROF, _interrupt)
    signal.setitimer(signal.ITIMER_PROF, max(seconds, 0.01))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
