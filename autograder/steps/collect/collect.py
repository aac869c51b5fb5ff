"""Takes a download, and the roster given with it, into the store."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.progress import tracked
from autograder.base.sheets import heading
from autograder.course.folder import Course
from autograder.course.people import Person
from autograder.course.store.facts import Download, Groups, HandInTime, Roster, Upload
from autograder.course.store.ledger import Ledger
from autograder.platforms.interface import Bundle, Known, plain_bundle
from autograder.platforms.roster import read_roster
from autograder.steps.collect.download import Opened, opened, stored_upload
from autograder.steps.collect.grouping import require_group_work, take_groups
from autograder.steps.collect.matching import RosterIndex, contradicts
from autograder.steps.collect.register import Register, Student, roster_for
from autograder.steps.collect.worksheets import add_worksheet, require_same_people, rows_of, time_in

# Says whether any of a download is of this lab, and raises if it is another lab's.
Recognise = Callable[[Opened], bool]


@dataclass
class Collected:
    students: list[str] = field(default_factory=list)  # whose work was asked for
    strays: dict[str, str] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)  # who has other work that counts
    platform: str = ""
    doubtful: list[str] = field(default_factory=list)  # the download, if it is
    regrouped: list[str] = field(default_factory=list)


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
    add_worksheet(ledger, given)
    regrouped, submitted = take_groups(course, ledger), course.root / "submitted"
    if path is not None and not path.resolve().is_relative_to(submitted):
        owner = _owner(Register(course, ledger), student) if student else None
        with opened(course, ledger.lab, path, _known(course, ledger), owner) as download:
            collected, register = _take_in(course, ledger, download, given, recognise)
    elif path is not None and not path.exists():
        raise CourseError(f"{path} does not exist")
    else:
        inside = path.resolve().relative_to(submitted).parts if path else ()
        register, wanted = Register(course, ledger), inside[0] if inside else student
        names = list(filter(None, [register.find(wanted)])) if wanted else list(register.students)
        uploads = [upload for name in names for upload in register.students[name].uploads]
        collected = Collected(names)
        register = _add_times(course, ledger, register, given, uploads)
    require_same_people(register.worksheet, register.individuals)
    require_group_work(register, ledger.lab)
    collected.regrouped = regrouped
    return collected


def _has_own_account(register: Register, student: Student) -> bool:
    upload = student.source.upload
    if student.members:
        return upload.account in register.teams.of_account
    stranger_s = student.person and contradicts(upload.submitter, student.person)
    return upload.account in student.accounts and not stranger_s


def _known(course: Course, ledger: Ledger) -> Known:
    groups = ledger.latest(Groups) or Groups([])
    people = [*roster_for(course, ledger), *groups.people]
    return Known(
        {alias.casefold() for person in people for alias in person.aliases},
        {pair for person in people for pair in person.platform_ids.items()},
        {heading(person.group) for person in groups.people} - {""},
    )


def _owner(register: Register, who: str) -> Bundle:
    """A file given by hand joins its owner's account, and so stays with their other work.

    If the roster has that account under a stranger's name, it goes with the roster's person.
    """
    name = register.find_member(who) or register.find(who)
    student = register.members.get(name) or register.students[name] if name else None
    if student and _has_own_account(register, student):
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
) -> tuple[Collected, Register]:
    # One unreadable file is that student's failed upload. A class of them is a wrong download.
    doubtful = not recognise(found) and len(found.bundles) > 1
    uploads = [
        stored_upload(course, ledger, bundle) for bundle in tracked(found.bundles, "Taking in")
    ]
    if not uploads:
        return Collected(strays=found.strays), Register(course, ledger)
    ledger.add(Download(found.name, uploads, found.by_hand, doubtful, found.strays))
    register = _add_times(course, ledger, Register(course, ledger), given, uploads)
    owners = {upload.work: register.by_account[upload.account] for upload in uploads}
    names = {student.id for student in owners.values()}
    used = {student.id for work, student in owners.items() if student.counting.upload.work == work}
    collected = Collected(
        sorted(names),
        found.strays,
        [] if doubtful else sorted(names - used),
        found.platform,
        [found.name] if doubtful else [],
    )
    return collected, register


def worksheet_times(
    course: Course, register: Register, worksheet: list[Person], uploads: Iterable[Upload]
) -> dict[str, datetime]:
    """By `Upload.work`. A download may have no times where the platform's sheet has them."""
    rows, zone, times = rows_of(worksheet), course.settings.time_zone, {}
    for upload in uploads if rows else ():
        if not (team := register.teams.of_account.get(upload.account)):
            theirs = [rows.get((upload.submitter.platform, upload.submitter.platform_id))]
        elif upload.submitter.platform:
            members = (member.submitter for member in team.members)
            theirs = [rows.get((one.platform, one.platform_id)) for one in members]
        else:
            continue
        if found := [t for row in theirs if row and (t := time_in(row, row.submitted, zone))]:
            times[upload.work] = max(found)
    return times


def _add_times(
    course: Course, ledger: Ledger, register: Register, sheet: list[Person], uploads: list[Upload]
) -> Register:
    """Gives the register as it then is, since times decide which upload counts."""
    known = {fact.work: fact.time for fact in ledger.all(HandInTime)}
    times = worksheet_times(course, register, sheet, uploads)
    new = [ledger.add(HandInTime(w, time)) for w, time in times.items() if known.get(w) != time]
    return Register(course, ledger) if new else register
