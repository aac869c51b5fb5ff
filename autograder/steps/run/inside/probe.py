"""Proves the confinement in each process, before it is given any student code."""

import os
import shlex
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np


class Unsafe(Exception):
    """Its message gives the cause and, where there is one, the cure."""


def prove(setup: dict[str, Any]) -> None:
    """`decoy` is a file in the course that the grader has written. Raises if a promise fails."""
    _check_modes(setup["private"], setup["exposed"], setup["shared"])
    decoy = setup["decoy"]
    forbidden: dict[str, Callable[[], object]] = {
        "read a decoy in the course": Path(decoy).read_bytes,
        "change a decoy in the course": lambda: os.close(os.open(decoy, os.O_WRONLY)),
        "make a socket": lambda: socket.socket().close(),
    }
    if setup["held"]:
        forbidden["read a decoy that the grader has open"] = Path(setup["held"]).read_bytes
    for deed, attempt in forbidden.items():
        try:
            attempt()
        except PermissionError:
            continue
        raise Unsafe(f"It could {deed}.")
    _check_needs(setup)


def _check_modes(private: list[str], exposed: list[str], shared: list[str]) -> None:
    """Without Landlock only modes protect, and the decoy's own folder is shut in any course."""
    causes = []
    if found := list(filter(_is_open, private)):
        causes.append(
            f"It could read answers or students' work in {', '.join(found)}.\n"
            f"  To close them: chmod go-rwx {shlex.join(found)}\n"
            "  If a disk ignores that, put them under a folder that only root can enter."
        )
    if exposed:
        causes.append(
            "This kernel lets it reach any file that the grader has open, so each must be "
            f"closed itself.\n  To close them: chmod -R go-rwx {shlex.join(exposed)}"
        )
    if found := [path for path in shared if os.access(path, os.W_OK | os.X_OK)]:
        causes.append(
            f"It could leave files for another student's code in {', '.join(found)}.\n"
            f"  On a machine that only grades, close them: chmod go-w {shlex.join(found)}"
        )
    if causes:
        raise Unsafe("\n".join(["Without Landlock, it is held only by permissions.", *causes]))


def _is_open(path: str) -> bool:
    """A folder that can be entered gives up any file whose name is known, listed or not."""
    return os.access(path, os.R_OK) or os.access(f"{path}/.", os.X_OK)


def _check_needs(setup: dict[str, Any]) -> None:
    """What is wrongly hidden would cost a student marks, as an import that fails."""
    cause = (
        "Landlock cannot grant access on some disks, such as /mnt/c in WSL 2. Keep Python, its "
        "virtual environment and TMPDIR on Linux's own disk, for example under your home."
        if setup["landlock"]
        else "Python, its libraries and TMPDIR must be open to every user, and so outside the "
        "course and root's home."
    )
    try:
        for path in (os.__file__, np.__file__, *setup["needed"]):
            os.close(os.open(path, os.O_RDONLY))
    except OSError as error:
        raise Unsafe(f"Confinement hides the allowed libraries: {error}.\n{cause}") from error
    try:
        tempfile.NamedTemporaryFile(dir=setup["scratch"]).close()
    except OSError as error:
        raise Unsafe(f"It cannot write in its own folder: {error}.\n{cause}") from error
