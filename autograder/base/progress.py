"""Long loops say how far they have got, to whichever front end has asked to be told."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Value = TypeVar("Value")

# Wraps the values as they come, given their number and what is being done: a progress bar, say.
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]

_shown_by: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def progress_shown_by(progress: Progress | None) -> Iterator[None]:
    before = _shown_by.get()
    _shown_by.set(progress)
    try:
        yield
    finally:
        _shown_by.set(before)


def tracked(values: Iterable[Value], what: str, total: int | None = None) -> Iterable[Value]:
    """`total` is for values that are still to be made."""
    if (progress := _shown_by.get()) is None:
        return values
    if total is None:
        total = len(values := list(values))
    return progress(values, total, what)
