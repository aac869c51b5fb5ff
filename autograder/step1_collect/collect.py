"""Brings submissions from wherever they are into nbgrader's submitted/STUDENT/LAB/."""

import hashlib
import re
import shutil
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.folder import Course, write_whole
from autograder.errors import CourseError, SubmissionError
from autograder.step1_collect.entries import Entry, file_entry, folder_entries, zip_entries
from autograder.step1_collect.handed_in import notebook_entries

UNSAFE_IN_ID = re.compile(r"""[\x00-\x1f\x7f/\\<>:"'&|?*\[\]\ud800-\udfff]""")
MAX_ID_BYTES = 128  # nbgrader's column, and well inside any file system's limit


@dataclass
class Collected:
    students: list[str] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)  # who or what, and why


def collect(course: Course, lab: str, path: Path | None) -> Collected:
    submitted = course.root / "submitted"
    if path is None or path.resolve() == submitted:
        return Collected(sorted(folder.parent.name for folder in submitted.glob(f"*/{lab}")))
    if not path.exists():
        raise CourseError(f"{path} does not exist")
    if path.resolve().is_relative_to(submitted):
        return Collected([path.resolve().relative_to(submitted).parts[0]])
    collected = Collected()
    with _entries(course, lab, path.resolve()) as entries:
        for student, theirs in sorted(_by_student(entries, course, lab, collected).items()):
            try:
                _place(course, lab, student, theirs, collected)
            except SubmissionError as error:
                collected.refused.append((student, str(error)))
    return collected


@contextmanager
def _entries(course: Course, lab: str, path: Path) -> Iterator[list[Entry]]:
    limits = course.settings.limits
    if path.is_dir():
        yield folder_entries(path, limits)
    elif path.suffix.lower() == ".zip":
        with zip_entries(path, limits) as entries:
            yield _unwrapped(entries, lab)
    elif _named_for_lab(path.name, lab):
        owner = next((up.name for up in path.parents if up.name != lab), "")
        yield [file_entry(path, (owner or "student", path.name))]
    else:
        yield [file_entry(path, (path.name,))]


def _named_for_lab(name: str, lab: str) -> bool:
    return name.lower().partition(".")[0] == lab.lower()


def _unwrapped(entries: list[Entry], lab: str) -> list[Entry]:
    """Zipping a folder of students puts that folder around them all."""
    tops = {entry.parts[0] for entry in entries}
    inner = {entry.parts[1] for entry in entries if len(entry.parts) > 1}
    if len(tops) > 1 or tops & {"", ".."} or len(inner) < 2:
        return entries
    if any(_named_for_lab(name, lab) for name in inner):
        return entries  # the one folder is a student's
    return [Entry(e.parts[1:] or e.parts, e.size, e.load, e.is_link) for e in entries]


def student_id(name: str) -> str:
    """A name that is safe as a folder, in nbgrader's patterns and in the formgrader's pages."""
    return UNSAFE_IN_ID.sub("_", unicodedata.normalize("NFC", name)).strip()


def _by_student(
    entries: list[Entry], course: Course, lab: str, collected: Collected
) -> dict[str, list[Entry]]:
    other_labs = set(course.lab_names()) - {lab}
    groups: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if other_labs & set(entry.parts[:-1]):
            continue
        owner = entry.parts[0]
        if len(entry.parts) == 1:
            owner = re.sub(r"(\.ipynb.*|\.[^.]*)$", "", owner, count=1, flags=re.IGNORECASE)
        student = student_id(owner)
        if student in ("", ".", "..") or ".." in entry.parts:
            collected.refused.append(("/".join(entry.parts), "the path leads outside the archive"))
        elif len(student.encode()) > MAX_ID_BYTES:
            collected.refused.append((student, f"the name is over {MAX_ID_BYTES} bytes long"))
        else:
            groups[student].append(entry)
    return groups


def _place(course: Course, lab: str, student: str, entries: list[Entry], into: Collected) -> None:
    contents = []
    for entry in notebook_entries(entries):
        try:
            contents.append(entry.read(course.settings.limits))
        except SubmissionError as error:
            into.refused.append((student, str(error)))
    target = course.submitted(student, lab)
    names = [target.name, *(f"{lab} ({n}).ipynb" for n in range(2, len(contents) + 1))]
    files = dict(zip(names, contents, strict=False))
    if not files:
        return
    if target.parent.exists():
        _set_aside(course, target.parent, files)
    for name, content in files.items():
        if not (target.parent / name).exists():
            write_whole(target.parent / name, content)
    into.students.append(student)


def _set_aside(course: Course, folder: Path, files: dict[str, bytes]) -> None:
    """An earlier submission is moved out of the way, never overwritten."""
    for entry in folder_entries(folder, course.settings.limits):
        path = folder.joinpath(*entry.parts)
        if ".ipynb" in entry.name.lower() and not entry.is_link:
            content = path.read_bytes()
            if files.get("/".join(entry.parts)) != content:
                version = hashlib.sha256(content).hexdigest()[:12]
                shelf = course.state / "replaced" / folder.parent.name / folder.name / version
                shelf.mkdir(parents=True, exist_ok=True)
                shutil.move(path, shelf / entry.name)
