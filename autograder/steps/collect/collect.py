"""Brings submissions from wherever they are into nbgrader's submitted/STUDENT/LAB/."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.base.entries import Entry, file_entry, folder_entries, zip_entries
from autograder.base.errors import CourseError, SubmissionError
from autograder.base.files import write_whole
from autograder.course.folder import Course
from autograder.platforms.matching import match
from autograder.platforms.naming import Upload, plain_upload, platform_of, uploads_in
from autograder.platforms.roster import Person, read_roster, submission_time
from autograder.steps.collect.handed_in import notebook_entries
from autograder.steps.collect.problems import clear_problem, note_problem, printable, problems_of
from autograder.steps.collect.register import (
    Register,
    load_register,
    roster_for,
    save_register,
    student_id,
)
from autograder.steps.collect.timestamps import parse_stamp, stamp, stamp_path

MAX_ID_BYTES = 120  # inside nbgrader's column and any file system's limit, with room for a suffix


@dataclass
class Collected:
    students: list[str] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)  # who or what, and why
    platform: str = ""


def submitted_students(course: Course, lab: str) -> list[str]:
    return sorted(folder.parent.name for folder in (course.root / "submitted").glob(f"*/{lab}"))


def collect(
    course: Course,
    lab: str,
    path: Path | None,
    roster: Path | None = None,
    student: str | None = None,
) -> Collected:
    """With `student`, all that is at `path` is that one student's."""
    register, submitted = load_register(course, lab), course.root / "submitted"
    given = read_roster(roster) if roster else []
    register.roster = given or register.roster
    if path is not None and not path.exists():
        raise CourseError(f"{path} does not exist")
    if path is None or path.resolve().is_relative_to(submitted):
        only = path.resolve().relative_to(submitted).parts[:1] if path else ()
        students = submitted_students(course, lab)
        collected = Collected([s for s in students if s in (only or [student or s])])
        save_register(course, lab, register)
    else:
        with _entries(course, lab, path.resolve()) as entries:
            collected = _bring_in(course, lab, entries, register, student)
    _times_from_worksheet(course, lab, register, given, collected.students)
    return collected


def _bring_in(
    course: Course, lab: str, entries: list[Entry], register: Register, owner: str | None
) -> Collected:
    roster = roster_for(course, register)
    collected, uploads = _uploads(course, lab, entries, roster, owner)
    register.strays = {printable(what): why for what, why in collected.refused}
    register.enrol(uploads, submitted_students(course, lab), roster)
    current = {}
    for upload in uploads:
        student, new = register.students[upload.key], upload.submitter
        old = register.submitter(student)
        if old.platform == new.platform and 0 < new.order < old.order:
            collected.refused.append((student, "this is older than their upload that is here"))
            continue
        current[student] = upload
        if new.platform or not old.platform:  # a file by email keeps the account for the export
            register.submitters[student] = new
    save_register(course, lab, register)  # first, so that a rerun after a kill has the same ids
    uncollected = {who for who, problem in problems_of(course, lab).items() if not problem.basis}
    for student, upload in sorted(current.items()):
        try:
            _place(course, lab, student, upload, collected)
            if student in uncollected:
                clear_problem(course, student, lab)
        except SubmissionError as error:
            collected.refused.append((student, str(error)))
            note_problem(course, student, lab, str(error))
    return collected


def _uploads(
    course: Course, lab: str, entries: list[Entry], roster: list[Person], owner: str | None
) -> tuple[Collected, list[Upload]]:
    other_labs = set(course.lab_names()) - {lab}
    collected, usable = Collected(), []
    for entry in entries:
        path = "/".join(entry.parts)
        if not entry.parts[0] or ".." in entry.parts:
            collected.refused.append((path, "the path leads outside the archive"))
        elif printable(entry.parts[0]) != entry.parts[0]:
            collected.refused.append((path, "its name is not in UTF-8"))
        elif not other_labs & set(entry.parts[:-1]):
            usable.append(entry)
    if owner:
        uploads, strays = [plain_upload(owner, usable)], list[Entry]()
    else:
        collected.platform = platform_of(usable)
        known = {alias.casefold() for person in roster for alias in person.aliases}
        uploads, strays = uploads_in(usable, collected.platform, known, course.settings.limits)
    why = (
        f"unmatched: {collected.platform.title()} does not name files so, and its owner is unknown"
    )
    collected.refused += [("/".join(entry.parts), why) for entry in strays]
    unusable = {
        u.key for u in uploads if not 0 < len(student_id(u.default_id).encode()) <= MAX_ID_BYTES
    }
    why = f"the name is empty, or over {MAX_ID_BYTES} bytes long"
    collected.refused += [(u.default_id, why) for u in uploads if u.key in unusable]
    return collected, [upload for upload in uploads if upload.key not in unusable]


def _times_from_worksheet(
    course: Course, lab: str, register: Register, roster: list[Person], students: list[str]
) -> None:
    people = match(roster, {student: register.submitter(student) for student in students}).people
    for student, person in people.items():
        submitter = register.submitter(student)
        theirs = person.platform_ids.get("moodle") == submitter.platform_id
        if theirs and (moment := submission_time(person, course.settings.time_zone)):
            stamp(course, student, lab, moment)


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
    if platform_of(entries) or any(_named_for_lab(name, lab) for name in inner):
        return entries  # the one folder is a student's
    return [Entry(e.parts[1:] or e.parts, e.size, e.load, e.is_link) for e in entries]


def _place(course: Course, lab: str, student: str, upload: Upload, into: Collected) -> None:
    contents, refusals = [], []
    for entry in notebook_entries(upload.entries):
        try:
            contents.append(entry.read(course.settings.limits))
        except SubmissionError as error:
            refusals.append(str(error))
    if not contents:
        raise SubmissionError("; ".join(refusals) or "nothing was handed in")
    into.refused += [(student, refusal) for refusal in refusals]
    target = course.submitted(student, lab)
    names = [target.name, *(f"{lab} ({n}).ipynb" for n in range(2, len(contents) + 1))]
    files = dict(zip(names, contents, strict=True))
    moment = _time_of(course, upload)
    if target.parent.exists():
        _set_aside(course, target.parent, files)
    for name, content in files.items():
        if not (target.parent / name).exists():
            # The time that is there was the earlier submission's.
            stamp_path(course, student, lab).unlink(missing_ok=True)
            write_whole(target.parent / name, content)
    if moment:
        stamp(course, student, lab, moment)
    into.students.append(student)


def _time_of(course: Course, upload: Upload) -> datetime | None:
    if upload.time:
        return upload.time.replace(tzinfo=course.settings.time_zone)
    # On a platform, a file of that name would be the student's own claim.
    stamps = [] if upload.submitter.platform else upload.entries
    found = (e.read(course.settings.limits) for e in stamps if e.name == "timestamp.txt")
    return parse_stamp(next(found, b""))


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
