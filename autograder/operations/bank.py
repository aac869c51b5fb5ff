"""Writes the bank of data sets from which a lab's open case is dealt."""

import inspect
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.progress import tracked
from autograder.course.lab import Lab

TRIES_FOR_EACH = 1000


def write_bank(lab: Lab) -> tuple[Path, int, int]:
    """Gives the file, beside the case's module of labkit, and the entries kept and tried."""
    if not lab.case or not lab.case.bank_entries:
        raise CourseError(f"{lab.name} has no function marked @case.bank in its hidden tests")
    size, make = lab.case.bank_entries
    entries: list[Mapping[str, Any]] = []
    tried = 0
    for wanted in tracked(range(1, size + 1), "Making data sets"):
        while len(entries) < wanted:
            if (tried := tried + 1) > TRIES_FOR_EACH * wanted:
                raise CourseError(f"{make.__name__} accepted only {wanted - 1} of {tried} entries")
            if (entry := make(np.random.default_rng(tried))) is not None:
                entries.append(entry)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:  # np.savez would stamp the time on it
        for name in entries[0]:
            np.save(array := io.BytesIO(), _stacked(entries, name), allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), array.getvalue(), zipfile.ZIP_DEFLATED)
    path = Path(inspect.getfile(lab.case.cases.make)).with_suffix(".npz")
    write_whole(path, buffer.getvalue())
    return path, size, tried


def _stacked(entries: list[Mapping[str, Any]], name: str) -> Any:
    try:
        return np.stack([entry[name] for entry in entries])
    except (KeyError, ValueError) as error:
        raise CourseError(f"Each entry of a bank needs {name!r}, in the same shape") from error
