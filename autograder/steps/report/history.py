"""The facts, told in order: a lab's downloads, or all that has happened to one student."""

from collections import Counter
from collections.abc import Iterator

from autograder.base.errors import CourseError
from autograder.base.sheets import shown
from autograder.course.store.facts import (
    Adjustment,
    Appeal,
    Download,
    Fact,
    GivenMark,
    Grading,
    Granted,
    HandInTime,
    Reply,
    Withdrawal,
)
from autograder.course.store.ledger import Ledger
from autograder.steps.collect.counting import Arrival
from autograder.steps.collect.student import Student
from autograder.steps.marking.adjustments import adjustment_text
from autograder.steps.marking.lab_class import LabClass


def download_lines(group: LabClass, ledger: Ledger) -> Iterator[str]:
    counts = Counter(student.counting.download.number for student in group.students.values())
    withdrawn = Counter(a.download.number for a in group.register.arrivals if a.withdrawn)
    for position, download in enumerate(ledger.all(Download), 1):
        size, gone = len(download.uploads), withdrawn[download.number]
        state = f"{counts[download.number]} counting" + (f", {gone} withdrawn" if gone else "")
        state = "withdrawn" if gone == size else state
        uploads = f"{size} upload{'' if size == 1 else 's'}"
        yield f"{position:3}  {_when(group, download)}  {download.name}: {uploads}, {state}"


def student_lines(group: LabClass, ledger: Ledger, who: str) -> Iterator[str]:
    events = _adjustments(group, ledger, who)
    try:
        accounts = accounts_of(group, who)
    except CourseError:
        if not events:
            raise
        accounts = set()
    arrivals = [a for a in group.register.arrivals if a.upload.account in accounts]
    versions = {work: n for n, work in enumerate(dict.fromkeys(a.upload.work for a in arrivals), 1)}
    positions = {download.number: n for n, download in enumerate(ledger.all(Download), 1)}
    student = next(filter(None, map(group.register.by_account.get, accounts)), None)
    standing = group.standing(student.id) if student else None
    counting = {marking.given.number for marking in standing.markings.values()} if standing else ()

    for arrival in arrivals:
        text = _arrival(group, arrival, versions[arrival.upload.work], positions)
        counts = standing is not None and arrival is standing.who.counting
        events.append((arrival.download, f"{text} [counts]" if counts else text))
    for withdrawal in ledger.all(Withdrawal):
        whose = accounts if withdrawal.accounts is None else accounts & set(withdrawal.accounts)
        theirs = {a.download.number for a in arrivals if a.upload.account in whose}
        for number in theirs & set(withdrawal.downloads):
            events.append(
                (withdrawal, f"Download {positions[number]} withdrawn by {withdrawal.by}")
            )
    for enrolment in group.register.enrolments:
        if enrolment.account in accounts:
            events.append((enrolment, f"{enrolment.account} is the student {enrolment.student}"))
    for timed in ledger.all(HandInTime):
        if timed.work in versions and timed.time:
            moment = timed.time.astimezone(group.course.settings.time_zone)
            events.append(
                (timed, f"Version {versions[timed.work]} came at {moment:%Y-%m-%d %H:%M}")
            )
    for work, version in versions.items():
        for grading in ledger.all(Grading, work):
            events.append((grading, f"Version {version} {_outcome(grading)}"))
    for mark in (mark for account in accounts for mark in ledger.all(GivenMark, account)):
        text = _mark(mark, versions.get(mark.work))
        events.append((mark, f"{text} [counts]" if mark.number in counting else text))
    events += _on_the_site(group, ledger, student) if student else []
    for fact, text in sorted(events, key=lambda event: event[0].number):
        yield f"{_when(group, fact)}  {text}"


def _on_the_site(group: LabClass, ledger: Ledger, student: Student) -> Iterator[tuple[Fact, str]]:
    ids = {one.person.id if one.person else one.id for one in student.members or [student]}
    for granted in (one for one in ledger.all(Granted) if one.person in ids):
        until = granted.deadline and granted.deadline.astimezone(group.course.settings.time_zone)
        what = (
            f"until {until:%Y-%m-%d %H:%M}" if until else f"of {shown(granted.days) or 'no'} days"
        )
        yield granted, f"An extension {what}, by {granted.by}"
    for appeal in (one for one in ledger.all(Appeal) if one.person.id in ids):
        yield appeal, f"Appeal on {appeal.item}: “{' '.join(appeal.reason.split())}”"
        for reply in ledger.all(Reply, str(appeal.number)):
            yield reply, f"Reply by {reply.by}: “{' '.join(reply.text.split())}”"


def _adjustments(group: LabClass, ledger: Ledger, who: str) -> list[tuple[Fact, str]]:
    """They need not have handed this lab in."""
    if not (facts := ledger.all(Adjustment)):
        return []
    theirs = group.term.adjustments_of(who, group.lab.name, facts)
    events: list[tuple[Fact, str]] = []
    for fact in theirs:
        counts = " [counts]" if fact is theirs[-1] and fact.kind != "clear" else ""
        events.append((fact, f"The whole lab: {adjustment_text(fact)}, by {fact.by}{counts}"))
    return events


def accounts_of(group: LabClass, who: str) -> set[str]:
    """Even of someone whose every upload has been withdrawn."""
    if student := group.register.find(who):
        ids = {enrolment.account: enrolment.student for enrolment in group.register.enrolments}
        gone = {a for a in ids if ids[a] == student and a not in group.register.by_account}
        return gone | set(group.students[student].accounts)
    enrolments = group.register.enrolments
    if accounts := {e.account for e in enrolments if e.student.casefold() == who.casefold()}:
        return accounts
    raise CourseError(f"No submission of {group.lab.name} is by {who!r}")


def _arrival(group: LabClass, arrival: Arrival, version: int, positions: dict[int, int]) -> str:
    download, upload = arrival.download, arrival.upload
    details = [f"download {positions[download.number]}"]
    if upload.time:
        details.append(f"handed in {upload.time.astimezone(group.course.settings.time_zone):%c}")
    if upload.submitter.flagged_late:
        details.append("late")
    return f"Version {version} from {download.name} ({', '.join(details)})"


def _outcome(grading: Grading) -> str:
    if (result := grading.result) is None:
        return f"failed: {grading.cause}"
    return f"graded: code {shown(result.points)} of {shown(result.max_points)}"


def _mark(mark: GivenMark, version: int | None) -> str:
    extra = f" + {shown(mark.extra_credit)} extra" if mark.extra_credit else ""
    comment = f" “{' '.join(mark.comment.split())}”" if mark.comment else ""
    on = f"version {version}" if version else "an earlier version"
    return f"{mark.item} of {on}: {shown(mark.score) or 'no mark'}{extra}{comment}, by {mark.by}"


def _when(group: LabClass, fact: Fact) -> str:
    assert fact.at
    return f"{fact.at.astimezone(group.course.settings.time_zone):%Y-%m-%d %H:%M}"
