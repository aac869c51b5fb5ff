"""Helpers for the labs: the data, the chapter's model, plots and self-checks."""

from labkit.datasets import load_delivery
from labkit.selfcheck import when_ready

__all__ = ["load_delivery", "when_ready"]
