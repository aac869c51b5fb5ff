"""A student's own uploads to the site, and what they may see of the feedback on each."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from autograder.course.folder import Course
from autograder.course.results import Phrase, Result
from autograder.course.store.facts import Download, Feedback, HandInTime
from autograder.course.store.ledger import Ledger
from autograder.operations.site.timetable import Timetable
from autograder.steps.collect.site import site_account, withdrawn_of
from autograder.steps.report.feedback import held_notice
from autograder.steps.report.showing import Sealed, unsealed, unsealed_but

# `kept` waits for the deadline, and `spent` came after the day's attempts with feedback.
State = Literal["queued", "shown", "kept", "spent", "failed"]


@dataclass(frozen=True)
class Attempt:
    number: int  # among the student's own, from 1
    download: Download
    time: datetime
    state: State
    late: bool
    withdrawn: bool
    result: Result | None = None  # only if it is shown
    cause: str = ""  # why the file could not be run; empty if the grader was at fault
    lacking: tuple[Phrase, ...] = ()  # packages and the like, which are told in any state
    repairs: tuple[str, ...] = ()  # what was amiss with the file, likewise
    sealed: tuple[Sealed, ...] = ()  # the tasks that are left out of `result`

    @property
    def passing(self) -> tuple[int, int] | None:
        """How many tasks pass, of those that are told."""
        tasks = self.result.tasks if self.result else []
        return (sum(task.full for task in tasks), len(tasks)) if tasks else None

    @property
    def receipt(self) -> str:
        return f"{self.download.number}-{self.download.uploads[0].work[:8]}"


def with_feedback(course: Course, lab: Timetable, times: list[datetime]) -> list[bool]:
    """For uploads at these times, whether each is within its day's allowance."""
    counts, within = Counter[date](), []
    for time in times:
        day = time.astimezone(course.settings.time_zone).date()
        counts[day] += 1
        within.append(counts[day] <= lab.feedback_per_day)
    return within


def feedback_left(course: Course, lab: Timetable, attempts: list[Attempt], now: datetime) -> int:
    times = [one.download.at or now for one in attempts]
    more = min(lab.feedback_per_day, 1000)
    return sum(with_feedback(course, lab, times + [now] * more)[len(times) :])


def attempts_of(
    course: Course,
    lab: Timetable,
    student: str,
    now: datetime,
    only: int | None = None,
    in_use: Collection[str] = (),
) -> list[Attempt]:
    """Oldest first. The cases `in_use` stay sealed once marks are published."""
    account, attempts = site_account(student), []
    with course.store.ledger(lab.lab) as ledger:
        downloads, withdrawn = ledger.all(Download, account), withdrawn_of(ledger, account)
        wanted = {n: one for n, one in enumerate(downloads, 1) if only in (None, n)}
        times = _times(ledger, downloads)
        found = {n: ledger.latest(Feedback, str(one.number)) for n, one in wanted.items()}
    within = with_feedback(course, lab, [one.at or now for one in downloads])
    for number, download in wanted.items():
        feedback, time = found[number], times[download.number]
        result = feedback.result if feedback else None
        state: State = "shown"
        if result is None:
            state = "failed" if feedback else "queued"
        elif not within[number - 1] and not lab.shows_marks(student, now):
            state = "spent"
        elif not lab.shows_feedback(student, now):
            state = "kept"
        shown, sealed = result if state == "shown" else None, list[Sealed]()
        if shown and not lab.shows_marks(student, now):
            shown, sealed = unsealed(shown)
        elif shown:
            shown, sealed = unsealed_but(shown, in_use)
        held = [held_notice(task) for task in result.tasks if task.held] if result else []
        attempts.append(
            Attempt(
                number,
                download,
                time,
                state,
                lab.scheme.days_late(time, False, lab.extensions.get(student)) > 0,
                download.number in withdrawn,
                shown,
                feedback.cause if feedback and not feedback.of_grader else "",
                tuple(dict.fromkeys(held)),
                tuple(result.repairs) if result else (),
                tuple(sealed),
            )
        )
    return attempts


def own_file(course: Course, lab: str, attempt: Attempt, number: int) -> tuple[str, bytes] | None:
    files = sorted(attempt.download.uploads[0].files.items())
    if number >= len(files):
        return None
    with course.store.ledger(lab) as ledger:
        return files[number][0], ledger.content(files[number][1])


def last_time(course: Course, lab: str, student: str) -> datetime | None:
    """When they last handed it in here, if staff have not withdrawn that."""
    with course.store.ledger(lab) as ledger:
        downloads = ledger.all(Download, account := site_account(student))
        withdrawn = withdrawn_of(ledger, account)
        times = _times(ledger, [one for one in downloads if one.number not in withdrawn])
    return max(times.values(), default=None)


def _times(ledger: Ledger, downloads: list[Download]) -> dict[int, datetime]:
    """By download. Staff may have corrected one, in its timestamp.txt."""
    given = {fact.work: fact.time for fact in ledger.all(HandInTime)} if downloads else {}
    times = {d.number: given.get(d.uploads[0].work) or d.uploads[0].time for d in downloads}
    return {number: time for number, time in times.items() if time}
