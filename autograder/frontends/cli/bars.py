"""Progress bars, at a terminal."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from autograder.base.progress import progress_shown_by

PATIENCE = 1  # seconds of a command, in which no bar flickers by


def progress_bars() -> AbstractContextManager[None]:
    return progress_shown_by(_Bars() if sys.stderr.isatty() else None)


class _Bars:
    """One at a time: a loop inside another has none of its own."""

    def __init__(self) -> None:
        self._shown_from, self._busy = time.monotonic() + PATIENCE, False

    def __call__(self, values: Iterable[Any], total: int, what: str) -> Iterable[Any]:
        return values if self._busy or not total else self._with_bar(values, total, what)

    def _with_bar(self, values: Iterable[Any], total: int, what: str) -> Iterator[Any]:
        from rich.console import Console
        from rich.progress import Progress

        # What is printed meanwhile goes above the bar, unless it is bound for a file.
        console = Console(stderr=True, soft_wrap=True)
        bar = Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty())
        drawn = bar.get_renderables
        bar.get_renderables = lambda: drawn() if time.monotonic() > self._shown_from else []  # type: ignore[method-assign]
        self._busy = True
        try:
            with bar:
                yield from bar.track(values, total, description=what)
        finally:
            self._busy = False
