"""Helpers for the labs: the data, the chapter's model, plots and self-checks."""

from typing import TYPE_CHECKING, Any

from labkit.selfcheck import when_ready

if TYPE_CHECKING:
    from labkit.datasets import load_delivery

__all__ = ["load_delivery", "when_ready"]


def __getattr__(name: str) -> Any:
    """A lab that does not read the data is handed out without it."""
    if name != "load_delivery":
        raise AttributeError(name)
    from labkit.datasets import load_delivery

    return load_delivery
