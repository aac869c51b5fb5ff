"""submitted/ shows each student's counting upload, and takes in whatever else is put there.

nbgrader's exchange collects into it, and instructors add and correct files in it.
"""

import functools
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import msgspec

from autograder.base.files import remove_if_empty, unused_path, write_folder, write_whole
from autograder.base.limits import MB
from autograder.base.progress import tracked
from autograder.course.folder import Course
from autograder.course.lab_folders import digest
from autograder.course.store.facts import Download, Enrolment, HandInTime, Upload
from autograder.course.store.ledger import Ledger, content_digest
from autograder.course.verified import folder_stamp, has_settled, verified
from autograder.platforms.interface import plain_bundle
from autograder.steps.collect.counting import arrivals
from autograder.steps.collect.handed_in import TIMESTAMP, HandedIn, handed_in
from autograder.steps.collect.register import Student
from autograder.steps.collect.timestamps import stamp_path, stamp_text, stamped

NAME = "submitted/"


@dataclass(frozen=True)
class Placed:
    """What a student's folder is known to hold."""

    upload: Upload
    files: str
    time: datetime | None
    # While the folder is being replaced, a kill can leave the old one or the new.
    coming: "Placed | None" = None


def signature(files: Mapping[str, str], refusals: list[str]) -> str:
    return digest([ascii((sorted(files.items()), refusals)).encode()])


def notice_submitted(course: Course, ledger: Ledger) -> None:
    """Adds facts for the files and times that someone else has put there."""
    lab, placed, uploads = ledger.lab, ledger.copies(Placed), []
    seen_here = functools.cache(lambda: _seen_here(course, lab))
    stored = functools.cache(lambda: {arrival.upload.work for arrival in arrivals(ledger)})
    for student, found, files, time in _changed_folders(course, lab, placed):
        holds = signature(files, found.refusals)
        old = placed.get(student)
        known = [one for one in (old, old and old.coming) if one and one.files == holds]
        if same := [one for one in known if one.time == time]:
            if old and old.coming:
                ledger.note_copy(student, replace(same[-1], coming=None))
            continue
        here = seen_here().get(student)
        if here and (here.files, here.time) == (holds, time) and here.upload.work in stored():
            ledger.note_copy(student, here)  # untouched, while another copy of the store moved on
            continue
        if known:
            upload = known[-1].upload
        else:
            for content in found.files.values():
                ledger.keep(content)
            upload = _upload(ledger, student, old, files, found.refusals)
            uploads.append(upload)
        if time or old:
            ledger.add(HandInTime(upload.work, time))
        ledger.note_copy(student, Placed(upload, holds, time))
    if uploads:
        ledger.add(Download(NAME, uploads, by_hand=True))


def _changed_folders(
    course: Course, lab: str, placed: Mapping[str, Placed]
) -> Iterator[tuple[str, HandedIn, dict[str, str], datetime | None]]:
    """Each student whose folder is not as it was placed: its files, their digests and its time."""
    limits, unread = course.settings.limits, {}
    with verified(course, "submitted", lab, limits) as in_order:
        for student in course.submitted_students(lab):
            stamps, old = folder_stamp(course, "submitted", student, lab), placed.get(student)
            state = (stamps, old.files, old.time) if old and not old.coming else None
            if not in_order.holds(student, state):
                unread[student] = state, stamps and has_settled(stamps)
        for student, (state, lasting) in tracked(unread.items(), "Reading submitted/"):
            found = handed_in(course.submitted(student, lab).parent, limits)
            files = {name: content_digest(content) for name, content in found.files.items()}
            time = stamped(course, student, lab)
            if not state or state[1:] != (signature(files, found.refusals), time):
                yield student, found, files, time
            elif lasting:
                in_order.note(student, state)


def _seen_here(course: Course, lab: str) -> dict[str, Placed]:
    """gradebook.db may have been away with a colleague, so this folder keeps a note of its own."""
    try:
        return msgspec.json.decode(_note(course, lab).read_bytes(), type=dict[str, Placed])
    except (OSError, msgspec.DecodeError):
        return {}


def _note(course: Course, lab: str) -> Path:
    return course.cache / "submitted" / f"{lab}.json"


def _upload(
    ledger: Ledger, student: str, old: Placed | None, files: dict[str, str], refusals: list[str]
) -> Upload:
    """A changed folder is the work of whoever's it was."""
    if old:
        was = old.upload
        return Upload(was.account, was.default_id, was.submitter, files, refusals)
    new = plain_bundle(student, {})
    ledger.add(Enrolment(new.account, student))
    return Upload(new.account, new.default_id, new.submitter, files, refusals)


def plan_submitted(
    course: Course, ledger: Ledger, students: Mapping[str, Student]
) -> dict[str, Placed | None]:
    """The folders to change, once this transaction is stored. None for one to remove."""
    placed, there = ledger.copies(Placed), set(course.submitted_students(ledger.lab))
    plan: dict[str, Placed | None] = dict.fromkeys(placed.keys() - students.keys())
    for name, student in students.items():
        upload, time, old = student.counting.upload, student.counting.time, placed.get(name)
        if not (name in there and old and not old.coming and old.upload.work == upload.work):
            new = Placed(upload, signature(upload.files, []), time)
        elif old.time != time:
            new = replace(old, time=time)
        else:
            continue
        plan[name] = new
        ledger.note_copy(name, replace(old or new, coming=new))
    return plan


def place_submitted(course: Course, lab: str, plan: Mapping[str, Placed | None]) -> None:
    with course.store.ledger(lab, write=True) as ledger:
        for student, new in tracked(plan.items(), "Writing submitted/"):
            folder = course.submitted(student, lab).parent
            if new is None:
                _clear(course, ledger, folder)
                remove_if_empty(folder.parent)
                ledger.forget_copy(student, Placed)
            else:
                _place(course, ledger, student, new)
                ledger.note_copy(student, new)
        placed = ledger.copies(Placed)
    write_whole(_note(course, lab), msgspec.json.encode(placed))


def _place(course: Course, ledger: Ledger, student: str, new: Placed) -> None:
    folder = course.submitted(student, ledger.lab).parent
    old = ledger.copies(Placed, student)[student]
    stamp = {TIMESTAMP: stamp_text(new.time)} if new.time else {}
    if folder.exists() and old.files == new.files:  # such as when a worksheet gives its time
        if stamp:
            write_whole(stamp_path(course, student, ledger.lab), stamp[TIMESTAMP])
        else:
            stamp_path(course, student, ledger.lab).unlink(missing_ok=True)
        return
    _clear(course, ledger, folder)
    write_folder(folder, {n: ledger.content(key) for n, key in new.upload.files.items()} | stamp)


def _clear(course: Course, ledger: Ledger, folder: Path) -> None:
    """A folder with anything that the store lacks, such as a file over the limit, is set aside."""
    if not folder.exists() and not folder.is_symlink():
        return
    aside = unused_path(course.backups / "submitted" / folder.parent.name / folder.name)
    aside.parent.mkdir(parents=True, exist_ok=True)
    if folder.parent.is_symlink():
        folder.parent.rename(aside)
        return
    shutil.move(folder, aside)
    paths = [path for path in aside.rglob("*") if not path.is_dir() and path.name != TIMESTAMP]
    if not aside.is_symlink() and all(_is_stored(course, ledger, path) for path in paths):
        shutil.rmtree(aside)
        remove_if_empty(aside.parent)


def _is_stored(course: Course, ledger: Ledger, path: Path) -> bool:
    plain = path.is_file() and not path.is_symlink()
    if not plain or path.stat().st_size > course.settings.limits.file_mb * MB:
        return False
    return ledger.content_if_kept(content_digest(path.read_bytes())) is not None
