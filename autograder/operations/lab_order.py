"""Holds a lab back from students while one whose answers it shows is still to be done."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.scheme import lab_settings
from autograder.course.settings import Extension
from autograder.course.shown_answers import SHOWS, labs_shown_by
from autograder.course.store.facts import Granted, Publication


@dataclass(frozen=True)
class Hold:
    """Why a lab's notebook may not go out. It stops no hand-in, grading or marks."""

    reason: str
    until: datetime | None  # None: until the file that the reason names is put right


def is_published(course: Course, lab: str) -> bool:
    with course.store.ledger(lab) as ledger:
        return (ledger.latest(Publication) or Publication(False)).published


def last_due(course: Course, lab: str, opening: datetime | None) -> tuple[datetime, str] | None:
    """The last time that anyone has, and whose extension that is.

    What is granted after the `opening` of a later lab can no longer put that off.
    """
    own = lab_settings(course, lab)[1]
    extensions = {**course.settings.extensions, **own.extensions}
    with course.store.ledger(lab) as ledger:
        for fact in {fact.person: fact for fact in ledger.all(Granted)}.values():
            given = fact.deadline or fact.days
            if given and opening and fact.at and fact.at < opening:
                extensions[fact.person] = given
    times = [(own.deadline, "")] if own.deadline and not is_published(course, lab) else []
    for who, extension in extensions.items():
        if due := _extended(own.deadline, extension):
            times.append((due, who))
    return max(times, key=lambda pair: pair[0], default=None)


def holds_on(course: Course, lab: str) -> list[Hold]:
    """Once the earlier lab is over for everyone, nothing is left to give away."""
    try:
        shown = labs_shown_by(course, lab)
    except CourseError as error:
        return [Hold(str(error), None)]
    return list(_wrong_dates(course, lab, shown))


def require_in_order(course: Course, lab: str) -> None:
    if holds := holds_on(course, lab):
        raise CourseError("\n".join(hold.reason for hold in holds))


def opening_within(course: Course, lab: str, extension: Extension) -> tuple[str, datetime] | None:
    """A lab that shows this one's answers, and is yet to open before the extension ends."""
    due = _extended(lab_settings(course, lab)[1].deadline, extension)
    for later in course.lab_names():
        opens = lab_settings(course, later)[1].opens
        if not (due and isinstance(opens, datetime)):
            continue
        if datetime.now(UTC) < opens < due and lab in labs_shown_by(course, later):
            return later, opens
    return None


def _wrong_dates(course: Course, lab: str, shown: list[str]) -> Iterable[Hold]:
    (key, own), now = lab_settings(course, lab), datetime.now(UTC)
    if own.opens is False or not (own.opens or own.deadline):
        return
    opens = own.opens if isinstance(own.opens, datetime) else None
    for earlier in shown:
        due, who = last_due(course, earlier, opens) or (now, "")
        if due <= now:
            continue
        if own.opens and (opens or now) < due:
            setting, event = "opens", f"open {_stated(course, opens) if opens else 'now'}"
        elif own.deadline and own.deadline <= _everyones(course, earlier, now):
            setting, event, who = "deadline", f"be due {_stated(course, own.deadline)}", ""
            due = _everyones(course, earlier, now)
        else:
            continue
        whose = f" for {who}, who has an extension" if who else ""
        reason = (
            f"course.toml: {lab} would {event}, but it shows answers of {earlier}, which is due "
            f"{_stated(course, due)}{whose}. Set labs.{key}.{setting} later than that. If that "
            f"does not matter, take {earlier} out of {course.folders(lab).tests / SHOWS}."
        )
        yield Hold(reason, due)


def _everyones(course: Course, lab: str, otherwise: datetime) -> datetime:
    return lab_settings(course, lab)[1].deadline or otherwise


def _extended(deadline: datetime | None, extension: Extension) -> datetime | None:
    if isinstance(extension, datetime):
        return extension
    return deadline and deadline + timedelta(extension)


def _stated(course: Course, moment: datetime) -> str:
    return f"{moment.astimezone(course.settings.time_zone):%Y-%m-%d %H:%M}"
