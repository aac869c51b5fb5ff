"""Proves the confinement in each process, before it is given any student code."""

import os
import socket
from collections.abc import Callable
from pathlib import Path

import numpy as np


def prove(decoy: str) -> None:
    """`decoy` is a file in the course that the grader has written. Raises if a promise fails."""
    forbidden: dict[str, Callable[[], object]] = {
        "read a decoy in the course": Path(decoy).read_bytes,
        "change a decoy in the course": lambda: os.close(os.open(decoy, os.O_WRONLY)),
        "make a socket": lambda: socket.socket().close(),
    }
    for deed, attempt in forbidden.items():
        try:
            attempt()
        except PermissionError:
            continue
        raise RuntimeError(f"confinement does not hold here: the process could {deed}")
    for module in (os, np):
        try:
            Path(module.__file__ or "").open("rb").close()
        except OSError as error:
            raise RuntimeError(f"confinement hides the allowed libraries: {error}") from error
