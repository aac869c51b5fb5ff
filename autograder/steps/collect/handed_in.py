"""The files that one student handed in."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.base.entries import Entry, folder_entries
from autograder.base.errors import SubmissionError
from autograder.base.limits import MB, Limits

MAX_NOTEBOOKS = 20
MAX_OTHER_FILES = 200
TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")  # nbgrader's own


@dataclass(frozen=True)
class HandedIn:
    files: dict[str, bytes]  # by relative path
    refusals: list[str]


def is_notebook(name: str) -> bool:
    return ".ipynb" in name.rpartition("/")[2].lower()


def printable(text: str) -> str:
    """A file's name need not be valid Unicode."""
    return text.encode(errors="replace").decode()


def read_files(entries: Mapping[str, Entry], limits: Limits) -> HandedIn:
    """The notebooks, and as many other files as the limits allow, those near the top first."""
    notebooks = [name for name in entries if is_notebook(name)]
    if len(notebooks) > MAX_NOTEBOOKS:
        cause = f"it holds {len(notebooks)} notebooks, over the limit of {MAX_NOTEBOOKS}"
        return HandedIn({}, [cause])
    others = [name for name in entries if not is_notebook(name) and name != TIMESTAMP]
    others.sort(key=lambda name: (name.count("/"), entries[name].size))
    found, room = HandedIn({}, []), limits.file_mb * MB
    for name in notebooks + others[:MAX_OTHER_FILES]:
        needed = name in notebooks or not notebooks
        if name not in notebooks:
            if entries[name].size > room and (found.files or found.refusals):
                continue
            room -= entries[name].size
        try:
            found.files[printable(name)] = entries[name].read(limits)
        except SubmissionError as error:
            if needed:
                found.refusals.append(printable(str(error)))
    return found


def handed_in(folder: Path, limits: Limits) -> HandedIn:
    if folder.is_symlink() or folder.parent.is_symlink():
        return HandedIn({}, ["its folder is a link"])
    return read_files({"/".join(e.parts): e for e in folder_entries(folder, limits)}, limits)
