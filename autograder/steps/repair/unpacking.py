"""Opens the zips that a student handed in, and finds the files that go with the notebook."""

import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.base.entries import files_in_zip, is_clutter, open_zip
from autograder.base.errors import SubmissionError
from autograder.base.limits import MB, Limits

MAX_FILES = 500
# What a browser or a platform adds to a file that comes a second time: "helpers (1).py".
COPY_NUMBER = re.compile(r"( ?\(\d+\)|-\d+)$")


@dataclass(frozen=True)
class File:
    name: str  # as the student is told of it
    path: PurePosixPath  # where it lies once any zip is unpacked
    content: bytes

    @property
    def is_named_as_notebook(self) -> bool:
        return ".ipynb" in self.path.name.lower() and self.path.suffix.lower() != ".zip"


def unpacked(files: dict[str, bytes], limits: Limits) -> tuple[list[File], list[str]]:
    """Each file, then the contents of each zip; and why any was left out."""
    found = [File(name, PurePosixPath(name), content) for name, content in files.items()]
    problems = []
    room = limits.file_mb * MB  # for all the zips together
    for outer in list(found):
        # The platform's name for it may be wrong. NumPy's and Word's files are zips too.
        is_zip = outer.path.suffix.lower() == ".zip" or outer.is_named_as_notebook
        if not is_zip or not outer.content.startswith(b"PK"):
            continue
        try:
            archive = _opened(outer.content)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            problems.append(f"{outer.name} is not a whole zip file")
            found.remove(outer)  # or it would be told a second time, as not a notebook
            continue
        entries = [entry for entry in files_in_zip(archive) if entry.parts]
        # If not all fit, a virtual environment or a large data set must not crowd out the work.
        entries.sort(key=lambda e: (".ipynb" not in e.name.lower(), len(e.parts), e.size))
        fitting = 0
        for entry in entries[:MAX_FILES]:
            if entry.size > room:
                continue
            room, fitting = room - entry.size, fitting + 1
            try:
                content = entry.read(limits)
            except SubmissionError as error:
                problems.append(str(error))
            else:
                name = "/".join([outer.name, *entry.parts])
                found.append(File(name, outer.path.parent.joinpath(*entry.parts), content))
        if fitting < len(entries):
            problems.append(
                f"part of {outer.name}, which holds more than {MAX_FILES} files "
                f"or {limits.file_mb:g} MB (limits.file_mb)"
            )
    return found, problems


def _opened(content: bytes) -> zipfile.ZipFile:
    try:
        return open_zip(io.BytesIO(content))
    except UnicodeError:
        return zipfile.ZipFile(io.BytesIO(content))  # a notebook serves under a garbled name too


def companions(notebook: File, files: list[File], limits: Limits) -> tuple[dict[str, bytes], int]:
    """The other files by their path from the notebook, and how many there was no room for."""
    folder = notebook.path.parent
    others = [file for file in files if not file.is_named_as_notebook]
    beside = [(f.path.relative_to(folder), f) for f in others if f.path.is_relative_to(folder)]
    # A helper may have been uploaded on its own, while the notebook came in a zipped folder.
    apart = [(f.path, f) for f in others if not f.path.is_relative_to(folder)]
    placed: dict[str, bytes] = {}
    room, left_out = limits.disk_mb * MB / 2, 0  # the other half is for the notebook to write in
    for path, file in sorted(beside, key=lambda pair: len(pair[1].content)) + apart:
        if path.is_absolute() or ".." in path.parts or any(map(is_clutter, path.parts)):
            continue
        fits = len(file.content) <= room and len(path.parts) <= limits.folder_depth
        if fits and len(placed) < MAX_FILES:
            room -= len(file.content)
            placed.setdefault(str(path), file.content)
        else:
            left_out += 1
    for name, content in list(placed.items()):
        path = PurePosixPath(name)
        original = str(path.parent / (COPY_NUMBER.sub("", path.stem) + path.suffix))
        if original not in placed and len(content) <= room:
            room -= len(content)
            placed[original] = content
    return placed, left_out
