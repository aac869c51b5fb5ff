"""The files in one student's folder that may be their notebook."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from autograder.base.entries import Entry, folder_entries
from autograder.base.errors import SubmissionError
from autograder.base.limits import Limits

MAX_NOTEBOOKS = 20
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")  # nbgrader's own


@dataclass(frozen=True)
class HandedIn:
    files: dict[str, bytes]
    refusals: list[str]

    @property
    def digest(self) -> str:
        digest = hashlib.sha256(ascii((list(self.files), self.refusals)).encode())
        for content in self.files.values():
            digest.update(content)
        return digest.hexdigest()


def notebook_entries(entries: list[Entry]) -> list[Entry]:
    """Those named as notebooks. Failing that, those that will at least explain their absence."""
    named = [entry for entry in entries if ".ipynb" in entry.name.lower()]
    if len(named) > MAX_NOTEBOOKS:
        raise SubmissionError(f"it holds {len(named)} notebooks, over the limit of {MAX_NOTEBOOKS}")
    return named or [e for e in entries if e.name not in EXCHANGE_FILES][:MAX_NOTEBOOKS]


def handed_in(folder: Path, limits: Limits) -> HandedIn:
    if folder.is_symlink() or folder.parent.is_symlink():
        raise SubmissionError("its folder is a link")
    found = HandedIn({}, [])
    for entry in notebook_entries(folder_entries(folder, limits)):
        try:
            found.files["/".join(entry.parts)] = entry.read(limits)
        except SubmissionError as error:
            found.refusals.append(str(error))
    return found
