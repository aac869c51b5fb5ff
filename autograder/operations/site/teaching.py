"""What the instructor does while a lab runs: looks at the class, extends, and publishes."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from autograder.base.dates import read_moment
from autograder.base.sheets import number_in
from autograder.course.folder import Course
from autograder.course.people import Person
from autograder.course.results import Phrase, Result
from autograder.course.scheme import lab_settings
from autograder.course.settings import END_OF_DAY
from autograder.course.store.facts import Download, Feedback, Granted, Publication
from autograder.operations.lab_order import opening_within
from autograder.operations.site.classroom import Plan
from autograder.operations.site.timetable import Timetable
from autograder.platforms.roster import read_roster
from autograder.steps.collect.matching import RosterIndex
from autograder.steps.collect.site import site_account
from autograder.steps.explain.wording import say
from autograder.steps.marking.entries import Refused
from autograder.steps.marking.lab_class import LabClass, changing, read_class
from autograder.steps.marking.standing import Standing
from autograder.steps.report.class_report import Topic, failures

MAX_DAYS = 366
TOPICS_SHOWN = 10


@dataclass(frozen=True)
class Row:
    person: Person
    standing: Standing | None  # None if nothing of theirs is in
    attempts: int  # on the site
    code: float | None  # as marked, or until then as in the feedback on that upload
    due: datetime | None
    extended: bool
    late: bool


@dataclass(frozen=True)
class Watch:
    rows: list[Row]
    topics: list[Topic]
    queued: int  # uploads that wait for feedback
    standings: list[Standing]


def watch(plan: Plan, lab: Timetable) -> Watch:
    with plan.course.store.ledger(lab.lab) as ledger:
        downloads, answered = ledger.all(Download), ledger.subjects(Feedback)
        group = LabClass(plan.course, ledger)
        results = {}
        for standing in group.standings():
            last = standing.who.counting.download.number
            feedback = None if standing.result else ledger.latest(Feedback, str(last))
            results[standing.student] = feedback.result if feedback else standing.result
    counts = Counter(download.subject for download in downloads)
    queued = sum(one.on_site and str(one.number) not in answered for one in downloads)
    rows = []
    for standing in group.member_standings():
        who = standing.who
        person = who.person or Person(who.id, who.name, "", (), {})
        late = group.scheme.days_late(standing.time, False, standing.extension) > 0
        due, extended = group.scheme.due(standing.extension), standing.extension is not None
        attempts, result = sum(counts[key] for key in who.accounts), results[who.group or who.id]
        code = _code(standing, result)
        rows.append(Row(person, standing, attempts, code, due, extended, late))
    for person in group.matches.missing:
        due, extended = lab.due(person.id), person.id in lab.extensions
        rows.append(Row(person, None, counts[site_account(person.id)], None, due, extended, False))
    rows.sort(key=lambda row: (row.standing is not None, row.person.id))
    topics = failures({name: result for name, result in results.items() if result})[0]
    return Watch(rows, topics[:TOPICS_SHOWN], queued, group.standings())


def _code(standing: Standing, result: Result | None) -> float | None:
    if standing.result:
        return standing.subtotal(written=False)
    points = {task.cell: task.points for task in result.tasks} if result else {}
    counted = (item.counted(points.get(item.cell, 0)) for item in standing.scheme.items)
    return sum(counted) if result else None


def extend(course: Course, lab: str, who: str, until: str, by: str = "") -> Granted:
    """`until` is a number of days, a time, or `none`, which takes an earlier grant back."""
    roster = read_roster(course.roster) if course.roster.exists() else []
    found = [person.id for person in RosterIndex(roster).candidates(who.strip())]
    if len(found) > 1:
        raise Refused(say("“{0}” could be any of {1}. Give the id.", who, ", ".join(found)))
    person = found[0] if found else read_class(course, lab).register.find(who.strip())
    if not person:
        raise Refused(say("“{0}” is not on the roster.", who))
    granted = _granted(course, lab, person, until.strip(), by)
    extension = granted.deadline or granted.days
    if extension and (later := opening_within(course, lab, extension)):
        wording = say(
            "{0} shows this lab's answers, and opens {1}. Set its `opens` later first.",
            later[0],
            f"{later[1]:%F %R}",
        )
        raise Refused(wording)
    if lab not in course.store.labs():
        with course.store.ledger(lab, write=True) as ledger:
            return ledger.add(granted)
    with changing(course, lab) as change:
        granted = change.ledger.add(granted)
    return granted


def already_over(course: Course, lab: str, granted: Granted) -> Phrase | None:
    """It stands all the same, as it may be meant to excuse work that is in."""
    due, deadline = granted.deadline, lab_settings(course, lab)[1].deadline
    if deadline and granted.days is not None:
        due = deadline + timedelta(granted.days)
    if due is None or datetime.now(UTC) < due + timedelta(minutes=1):
        return None
    return say(
        "Granted, but the new deadline, {0}, has already passed. For more time, give a later one.",
        f"{due.astimezone(course.settings.time_zone):%F %R}",
    )


def _granted(course: Course, lab: str, person: str, until: str, by: str) -> Granted:
    deadline = lab_settings(course, lab)[1].deadline
    if until.lower() == "none":
        return Granted(person, by=by)
    if (days := number_in(until)) is not None and days <= MAX_DAYS:
        if deadline is None:
            raise Refused(say("This lab has no deadline to add days to. Give a date."))
        return Granted(person, days=float(days), by=by)
    moment = read_moment(until, course.settings.time_zone, END_OF_DAY)
    if moment is None:
        raise Refused(say("Give days, such as `2`, or a time, such as `2030-02-04 12:00`."))
    if deadline and moment < deadline:
        raise Refused(say("That is before the lab's own deadline, {0}.", f"{deadline:%F %R}"))
    return Granted(person, deadline=moment, by=by)


def is_early(course: Course, lab: str) -> bool:
    deadline = lab_settings(course, lab)[1].deadline
    return deadline is not None and datetime.now(UTC) < deadline


def publish(course: Course, lab: str, published: bool, early: bool = False, by: str = "") -> None:
    if published and not early and is_early(course, lab):
        raise Refused(
            say("The deadline has not passed, and publishing ends handing in. Confirm it first.")
        )
    with course.store.ledger(lab, write=True) as ledger:
        ledger.add(Publication(published, by=by))
