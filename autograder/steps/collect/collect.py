"""Takes a download, and the roster given with it, into the store."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.people import Person
from autograder.course.store.facts import Download, HandInTime, Roster, Upload
from autograder.course.store.ledger import Ledger
from autograder.platforms.interface import Bundle, plain_bundle
from autograder.platforms.roster import read_roster, submission_time
from autograder.steps.collect.download import Opened, opened, stored_upload
from autograder.steps.collect.matching import RosterIndex, contradicts
from autograder.steps.collect.register import Register, roster_for

# Says whether any of a download is of this lab, and raises if it is another lab's.
Recognise = Callable[[Opened], bool]


@dataclass
class Collected:
    students: list[str] = field(default_factory=list)  # whose work was asked for
    strays: dict[str, str] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)  # who has other work that counts
    platform: str = ""
    doubtful: list[str] = field(default_factory=list)  # the download, if it is


def collect(
    course: Course,
    ledger: Ledger,
    path: Path | None,
    roster: Path | None = None,
    student: str | None = None,
    recognise: Recognise = lambda download: True,
) -> Collected:
    """With `student`, all that is at `path` is that one student's."""
    given = read_roster(roster) if roster else []
    if given and (not (old := ledger.latest(Roster)) or old.people != given):
        ledger.add(Roster(given))
    submitted = course.root / "submitted"
    if path is not None and not path.resolve().is_relative_to(submitted):
        owner = _owner(Register(course, ledger), student) if student else None
        with opened(course, ledger.lab, path, roster_for(course, ledger), owner) as download:
            return _take_in(course, ledger, download, given, recognise)
    if path is not None and not path.exists():
        raise CourseError(f"{path} does not exist")
    inside = path.resolve().relative_to(submitted).parts if path else ()
    register, wanted = Register(course, ledger), inside[0] if inside else student
    names = list(filter(None, [register.find(wanted)])) if wanted else list(register.students)
    _add_times(course, ledger, given, [register.students[name].source.upload for name in names])
    return Collected(names)


def _owner(register: Register, who: str) -> Bundle:
    """A file given by hand joins its owner's account, and so stays with their other work.

    If the roster has that account under a stranger's name, it goes with the roster's person.
    """
    name = register.find(who)
    student = register.students[name] if name else None
    if student and (not student.person or not contradicts(student.submitter, student.person)):
        upload = student.source.upload
        submitter = replace(upload.submitter, flagged_late=False, order=0)
        return Bundle(upload.account, upload.default_id, submitter, {})
    listed = RosterIndex(register.roster).candidates(who)
    if len(listed) > 1:
        ids = ", ".join(person.id for person in listed)
        raise CourseError(f"{who!r} could be any of {ids}. Use one of those ids.")
    bundle = plain_bundle(listed[0].id if listed else name or who, {})
    full_name = listed[0].name if listed else ""
    return replace(bundle, submitter=replace(bundle.submitter, name=full_name or bundle.default_id))


def _take_in(
    course: Course, ledger: Ledger, found: Opened, given: list[Person], recognise: Recognise
) -> Collected:
    # One unreadable file is that student's failed upload. A class of them is a wrong download.
    doubtful = not recognise(found) and len(found.bundles) > 1
    uploads = [stored_upload(course, ledger, bundle) for bundle in found.bundles]
    if not uploads:
        return Collected(strays=found.strays)
    ledger.add(Download(found.name, uploads, found.by_hand, doubtful, found.strays))
    _add_times(course, ledger, given, uploads)
    register = Register(course, ledger)
    names = sorted({register.by_account[upload.account].id for upload in uploads})
    counted = {student.counting.upload.work for student in register.students.values()}
    others = (register.by_account[u.account].id for u in uploads if u.work not in counted)
    return Collected(
        names,
        found.strays,
        [] if doubtful else sorted(others),
        found.platform,
        [found.name] if doubtful else [],
    )


def worksheet_times(
    course: Course, worksheet: list[Person], uploads: Iterable[Upload]
) -> dict[str, datetime]:
    """By `Upload.work`. A download may have no times where the platform's sheet has them."""
    rows = {ids: person for person in worksheet for ids in person.platform_ids.items()}
    times = {}
    for upload in uploads:
        person = rows.get((upload.submitter.platform, upload.submitter.platform_id))
        if person and (time := submission_time(person, course.settings.time_zone)):
            times[upload.work] = time
    return times


def _add_times(
    course: Course, ledger: Ledger, worksheet: list[Person], uploads: list[Upload]
) -> None:
    known = {fact.work: fact.time for fact in ledger.all(HandInTime)}
    for work, time in worksheet_times(course, worksheet, uploads).items():
        if known.get(work) != time:
            ledger.add(HandInTime(work, time))
