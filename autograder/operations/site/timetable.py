"""When each student may get a lab, hand it in, and see its feedback and marks."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.lab_folders import shipped_labs
from autograder.course.outline import Outline
from autograder.course.people import Person
from autograder.course.scheme import Scheme, lab_settings, scheme_for
from autograder.course.settings import Extension
from autograder.course.shown_answers import labs_shown_by
from autograder.course.store.facts import Download, Worksheet
from autograder.course.store.ledger import Ledger
from autograder.operations.lab_order import Hold, holds_on, is_published, last_due
from autograder.steps.collect.grouping import take_groups
from autograder.steps.collect.register import Register
from autograder.steps.collect.site import empty_upload, member_for, site_download
from autograder.steps.marking.extensions import assign_extensions, with_granted


@dataclass(frozen=True)
class Opening:
    time: datetime | bool
    # Why it is closed with no time: the labs that have first to be over, or no release.
    after: list[str] = field(default_factory=list)
    unreleased: bool = False


@dataclass(frozen=True)
class Timetable:
    """One lab's. Students are named by their ids on the roster."""

    scheme: Scheme
    opening: Opening
    holds: list[Hold]
    in_use: bool  # students have it already, so a hold keeps back the notebook alone
    published: bool
    extensions: Mapping[str, Extension]
    feedback_per_day: int
    feedback_waits: bool

    @property
    def lab(self) -> str:
        return self.scheme.lab.name

    def is_open(self, now: datetime) -> bool:
        time = self.opening.time
        reached = time if isinstance(time, bool) else time <= now
        return reached and (self.in_use or not self.held_by(now))

    def held_by(self, now: datetime) -> list[Hold]:
        return [hold for hold in self.holds if hold.until is None or now < hold.until]

    def due(self, student: str) -> datetime | None:
        return self.scheme.due(self.extensions.get(student))

    def is_past(self, student: str, now: datetime) -> bool:
        return replace(self.scheme, deadline=self.due(student)).days_late(now, False, None) > 0

    def shows_marks(self, student: str, now: datetime) -> bool:
        """Whoever sees their marks can hand in no more. An extension puts off both."""
        extended = student in self.extensions and self.due(student) is not None
        return self.published and not (extended and not self.is_past(student, now))

    def shows_feedback(self, student: str, now: datetime) -> bool:
        over = self.is_past(student, now) or self.shows_marks(student, now)
        return over or not self.feedback_waits


def timetable(
    course: Course, outline: Outline, roster: list[Person], like: Timetable | None = None
) -> Timetable:
    """`like` is an earlier one whose extensions still hold, which take longest to work out."""
    own, site = lab_settings(course, outline.name)[1], course.settings.site
    with course.store.ledger(outline.name) as ledger:
        scheme = with_granted(scheme_for(course, outline), ledger, course.settings.time_zone)
        published, grace = is_published(course, outline.name), _last_minute(course)
        holds = holds_on(course, outline.name)
        return Timetable(
            scheme,
            opening(course, outline.name),
            [replace(hold, until=hold.until and hold.until + grace) for hold in holds],
            published or bool(ledger.subjects(Download)),
            published,
            like.extensions if like else _extensions(course, ledger, scheme, roster),
            site.feedback_per_day if own.feedback_per_day is None else own.feedback_per_day,
            site.feedback_waits if own.feedback_waits is None else own.feedback_waits,
        )


def opening(course: Course, lab: str) -> Opening:
    """With no `opens`, a shipped lab waits for those before it, whose answers it may show.

    A course's own lab may be a draft or an exam, so it stays closed.
    """
    opens, shipped = lab_settings(course, lab)[1].opens, shipped_labs()
    if opens is not False and not (course.root / "release" / lab).is_dir():
        return Opening(False, unreleased=True)
    if opens is not None:
        return Opening(opens)
    if is_published(course, lab) or lab not in shipped:
        return Opening(is_published(course, lab))
    earlier = [name for name in course.lab_names() if name in shipped and name < lab]
    ends = {n: lab_settings(course, n)[1].deadline for n in earlier if not is_published(course, n)}
    if endless := [name for name, deadline in ends.items() if deadline is None]:
        return Opening(False, endless)
    deadlines = (lab_settings(course, name)[1].deadline for name in earlier)
    usual = max(filter(None, deadlines), default=None)
    shown = []
    with suppress(CourseError):  # a list that cannot be read puts a hold on the lab
        shown = labs_shown_by(course, lab)
    extended = (last_due(course, name, usual) for name in shown)
    times = [time for time in (*ends.values(), *(due[0] for due in extended if due)) if time]
    return Opening(max(times) + _last_minute(course) if times else True)


def _last_minute(course: Course) -> timedelta:
    return timedelta(minutes=1 + course.settings.late.grace_minutes)


def _extensions(
    course: Course, ledger: Ledger, scheme: Scheme, roster: list[Person]
) -> dict[str, Extension]:
    """As grading will find them once everyone has handed in, which is tried here in memory."""
    if not any(scheme.extensions) and ledger.latest(Worksheet) is None:
        return {}
    for person in roster:
        ledger.add(site_download(empty_upload(person)))
    if not is_published(course, ledger.lab):
        take_groups(course, ledger)
    register = Register(course, ledger)
    found = assign_extensions(scheme, register)[0]
    members = {person.id: member_for(register, person) for person in roster}
    works = {name: one.group or one.id for name, one in members.items() if one}
    return {name: found[work] for name, work in works.items() if work in found}
