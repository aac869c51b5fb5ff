"""Where one student stands in a lab. Weights and penalties are applied here, and never stored."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

from autograder.course.results import Result, TaskResult, WrittenAnswer
from autograder.course.scheme import Item, Scheme
from autograder.course.settings import Extension
from autograder.course.store.facts import Adjustment, GivenMark, Grading
from autograder.steps.collect.register import Student
from autograder.steps.marking.marks import Mark, Marking, markings

State = Literal["graded", "failed", "ungraded"]


@dataclass(frozen=True)
class Standing:
    who: Student
    scheme: Scheme
    state: State
    cause: str = ""  # why there are no marks
    grading: Grading | None = None
    markings: Mapping[str, Marking] = field(default_factory=dict)  # by cell
    time: datetime | None = None
    extension: Extension | None = None
    adjustment: Adjustment | None = None
    members: tuple["Standing", ...] = ()  # if this is a group's
    # Asked only of late work, since it reads the earlier labs.
    slip_days_left: Callable[[], float] = field(default=lambda: 0, compare=False)
    by_hand: Result | None = None  # stands in for the result that an unreadable upload lacks

    @property
    def student(self) -> str:
        return self.who.id

    @property
    def named(self) -> str:
        name = self.who.name
        return self.student if name in ("", self.student) else f"{name} ({self.student})"

    @cached_property
    def result(self) -> Result | None:
        if self.state != "graded" or not self.grading or not self.grading.result:
            return self.by_hand
        return replace(self.grading.result, student=self.student)  # the id may have been corrected

    @cached_property
    def marks(self) -> dict[str, Mark]:
        marks = {cell: marking.mark for cell, marking in self.markings.items()}
        for answer in self.result.written if self.result else []:
            item, mark = self.markings[answer.cell].item, marks[answer.cell]
            unmarked = mark.score is None and not mark.held
            if item.completion and answer.state == "answered" and unmarked:
                marks[answer.cell] = replace(mark, score=item.max_points)
        return marks

    def score(self, item: Item) -> float | None:
        return self.marks[item.cell].score if item.cell in self.marks else None

    @cached_property
    def unmarked(self) -> list[Item]:
        counting = [item for item in self.scheme.items if item.worth and self.state == "graded"]
        return [item for item in counting if self.score(item) is None]

    @property
    def waiting(self) -> list[Item]:
        """The answers that count, and that a person has still to mark."""
        return [] if self.settled else self.unmarked

    @property
    def marked(self) -> bool:
        return self.state == "graded" and not self.unmarked

    @property
    def excused(self) -> bool:
        return bool(self.adjustment and self.adjustment.kind == "excuse")

    @property
    def members_differ(self) -> bool:
        """A group's page cannot give one total for them all."""
        return any(s.adjustment or s.slip_days != self.slip_days for s in self.members)

    @property
    def settled(self) -> bool:
        """Staff have said what the lab comes to, whatever its marks and lateness."""
        return bool(self.adjustment and self.adjustment.kind != "add")

    @property
    def complete(self) -> bool:
        return self.total is not None

    @property
    def raw(self) -> float:
        return sum(self.score(item) or 0 for item in self.scheme.items)

    @cached_property
    def earned(self) -> float:
        return sum(item.counted(self.score(item) or 0) for item in self.scheme.items)

    def subtotal(self, written: bool) -> float:
        """Of the written answers or of the code, as the course counts them."""
        items = (item for item in self.scheme.items if item.written == written)
        return sum(item.counted(self.score(item) or 0) for item in items)

    @cached_property
    def overdue(self) -> float:
        """Graded or not. A file that came by email is as late as their upload was."""
        counting = self.who.counting
        own = counting.upload.submitter.platform and not counting.download.by_hand
        flagged = (counting.upload.submitter if own else self.who.submitter).flagged_late
        return self.scheme.days_late(self.time, flagged, self.extension)

    @property
    def days_late(self) -> float:
        return self.overdue if self.result else 0

    @cached_property
    def slip_days(self) -> float:
        if not self.overdue or self.settled or not self.scheme.counts:
            return 0
        return min(self.overdue, self.slip_days_left())

    @property
    def days_charged(self) -> float:
        return 0 if self.settled else self.overdue - self.slip_days

    @property
    def penalty(self) -> float:
        return self.scheme.penalty(self.days_charged, max(self.earned, 0))

    @property
    def total(self) -> float | None:
        total = self.earned - self.penalty if self.marked else None
        return self.adjustment.applied(total) if self.adjustment else total


def standing_of(
    student: Student,
    scheme: Scheme,
    grading: Grading | None,
    given: Iterable[GivenMark],
    extension: Extension | None = None,
    graded_before: bool = False,
) -> Standing:
    timed = Standing(student, scheme, "ungraded", time=student.counting.time, extension=extension)
    if student.undecided:
        return replace(timed, state="failed", cause=student.undecided, grading=grading)
    if grading is None:
        cause = "changed since it was graded" if graded_before else "not graded yet"
        return replace(timed, cause=cause)
    if (result := grading.result) is None:
        blame = "a fault of the grader: " if grading.of_grader else ""
        failed = replace(timed, state="failed", cause=blame + grading.cause, grading=grading)
        return _by_hand_if_marked(failed, given)
    points = {task.cell: task.max_points for task in result.tasks}
    points |= {answer.cell: answer.max_points for answer in result.written}
    if points != {item.cell: item.max_points for item in scheme.items}:
        return replace(timed, cause="the lab's tasks have changed", grading=grading)
    marked = markings(scheme.items, result, student.counting.upload, given)
    return replace(timed, state="graded", grading=grading, markings=marked)


def to_mark_by_hand(failed: Standing, given: Iterable[GivenMark] = ()) -> Standing:
    """An upload that could not be graded, with each task and question waiting for a person."""
    items, counting = failed.scheme.items, failed.who.counting
    tasks = [
        TaskResult(i.name, i.title, i.cell, 0, i.max_points, []) for i in items if not i.written
    ]
    written = [WrittenAnswer(i.cell, i.title, i.max_points, "lost", "") for i in items if i.written]
    lab = failed.scheme.lab
    result = Result(failed.student, lab.name, lab.title, tasks, written, [], [failed.cause])
    found = markings(items, result, counting.upload, given)
    unchecked = {cell: replace(marking, automatic=None) for cell, marking in found.items()}
    return replace(failed, state="graded", cause="", markings=unchecked, by_hand=result)


def _by_hand_if_marked(failed: Standing, given: Iterable[GivenMark]) -> Standing:
    marked = to_mark_by_hand(failed, given)
    started = any(marking.given.score is not None for marking in marked.markings.values())
    return marked if started else failed
