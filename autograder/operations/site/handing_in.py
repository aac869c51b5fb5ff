"""Takes an upload into the store, or refuses it and leaves everything as it was."""

import logging
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from msgspec import structs

from autograder.base.errors import CourseError, SubmissionError
from autograder.base.limits import MB
from autograder.course.folder import Course
from autograder.course.people import Person
from autograder.course.results import Phrase
from autograder.course.store.facts import Download, Upload
from autograder.course.store.ledger import Ledger
from autograder.operations.site.attempts import with_feedback
from autograder.operations.site.classroom import Classroom
from autograder.operations.site.timetable import Timetable
from autograder.steps.collect.handed_in import HandedIn, printable
from autograder.steps.collect.site import site_download, site_upload, withdrawn_of
from autograder.steps.explain.wording import say
from autograder.steps.marking.entries import Overtaken, Refused
from autograder.steps.repair.choosing import choose_notebooks

LOG = logging.getLogger(__name__)
_reading = threading.Semaphore(2)  # a notebook takes several times its size in memory
_storing = threading.Lock()  # which wakes the next at once, where SQLite would poll


class NotStored(Refused):
    """The fault is the server's, so it is worth trying again."""


def hand_in(
    room: Classroom, lab: Timetable, student: str, files: Mapping[str, bytes], arrived: datetime
) -> int:
    """The attempt's number, from 1. It is on the disk by the time that this returns."""
    plan = room.plan()
    if lab.shows_marks(student, arrived):
        if number := _already_in(plan.course, lab, plan.person(student), files, arrived):
            return number
        raise Overtaken(say("Marks are published, so this lab takes no more uploads."))
    _require_notebook(room, plan.course, lab.lab, files)
    try:
        with _storing, plan.course.store.ledger(lab.lab, write=True) as ledger:
            return _store(plan.course, ledger, lab, plan.person(student), files, arrived)
    except (CourseError, OSError) as error:
        LOG.error("An upload of %s by %s was not stored: %s", lab.lab, student, error)
        raise not_stored(error) from error


def _already_in(
    course: Course, lab: Timetable, person: Person, files: Mapping[str, bytes], arrived: datetime
) -> int | None:
    """The number of their last attempt, if it has these files. Nothing is stored."""
    with course.store.ledger(lab.lab) as ledger:
        upload = site_upload(course, ledger, person, files, arrived)
        earlier = ledger.all(Download, upload.account)
        return len(earlier) if _repeats(ledger, upload, earlier) else None


def _repeats(ledger: Ledger, upload: Upload, earlier: list[Download]) -> bool:
    if not earlier or earlier[-1].uploads[0].work != upload.work:
        return False
    return earlier[-1].number not in withdrawn_of(ledger, upload.account)


def not_stored(error: Exception) -> NotStored:
    if "disk is full" in str(error) or "No space left" in str(error):
        return NotStored(say("The server's disk is full. Tell your instructor, and try again."))
    return NotStored(say("The server could not store it. Try again, or tell your instructor."))


def _require_notebook(
    room: Classroom, course: Course, name: str, files: Mapping[str, bytes]
) -> None:
    limits = course.settings.limits
    limits = replace(limits, file_mb=min(limits.file_mb, upload_limit(course) / MB))
    found = HandedIn({printable(name): content for name, content in files.items()}, [])
    try:
        # A lab that will not load is no reason to turn work away.
        with suppress(CourseError), _reading:
            for part in choose_notebooks(found, room.lab(name), limits):
                if any(part.absent.values()):  # one of several is damaged, and not just left out
                    raise SubmissionError(" ".join(part.repairs).removesuffix("."))
    except SubmissionError as error:
        file, _, cause = str(error).partition(": ")
        if file in found.files:
            raise Refused(say("“{0}” cannot be used: {1}.", file, Phrase(cause))) from error
        raise Refused(say("The upload cannot be used: {0}.", Phrase(str(error)))) from error


def upload_limit(course: Course) -> int:
    """In bytes."""
    return int(min(course.settings.site.upload_mb, course.settings.limits.file_mb) * MB)


def _store(
    course: Course,
    ledger: Ledger,
    lab: Timetable,
    person: Person,
    files: Mapping[str, bytes],
    arrived: datetime,
) -> int:
    """Sending the same files again, as after a lost receipt, never makes them later."""
    upload = site_upload(course, ledger, person, files, arrived)
    earlier = ledger.all(Download, upload.account)
    if _repeats(ledger, upload, earlier):
        last = earlier[-1]
        upload = structs.replace(upload, time=last.uploads[0].time)
        days = [one.at or arrived for one in earlier] + [arrived]
        *_, had_feedback, would_have = with_feedback(course, lab, days)
        rival = ledger.latest(Download)  # the last that did not come through the site
        if (had_feedback or not would_have) and not (rival and rival.number > last.number):
            return len(earlier)
    ledger.add(site_download(upload))
    return len(earlier) + 1
