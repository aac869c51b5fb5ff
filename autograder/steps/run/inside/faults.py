"""Describes an exception by the notebook lines that it passed through."""

import traceback

from autograder.base.clock import OutOfTime

CELL_PREFIX = "<cell "
CRASH_FILE = ".crash"
PROGRESS_FILE = ".progress"  # holds the position, in its cell, of the running statement

student_folders: list[str] = []


def cell_filename(number: int) -> str:
    return f"{CELL_PREFIX}{number}>"


def is_student_file(filename: str) -> bool:
    """A cell, or a module that was handed in beside the notebook."""
    return filename.startswith(CELL_PREFIX) or any(
        filename.startswith(f"{folder}/") and not filename.startswith(f"{folder}/labkit/")
        for folder in student_folders
    )


def describe(error: BaseException) -> dict[str, str]:
    """The kind of fault, its message, and the innermost line of the notebook."""
    places = [
        (frame.filename, frame.lineno, frame.line)
        for frame in traceback.extract_tb(error.__traceback__, limit=-200)
    ]
    text = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno, (error.text or "").strip()))
        text = error.msg
    where = [
        f"cell {name.removeprefix(CELL_PREFIX)[:-1]}, line {number}: {line}"
        for name, number, line in places
        if name.startswith(CELL_PREFIX)
    ]
    kinds = {OutOfTime: "time", MemoryError: "memory", NotImplementedError: "unwritten"}
    return {
        "kind": next((kind for cls, kind in kinds.items() if isinstance(error, cls)), "error"),
        "message": f"{type(error).__name__}: {text}".removesuffix(": ")[:500],
        "where": where[-1][:300] if where else "",
    }
