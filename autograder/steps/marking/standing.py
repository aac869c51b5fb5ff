"""Where one student stands in a lab. Weights and penalties are applied here, and never stored."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

from autograder.course.results import Result
from autograder.course.scheme import Item, Scheme
from autograder.course.settings import Extension
from autograder.course.store.facts import GivenMark, Grading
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

    @property
    def student(self) -> str:
        return self.who.id

    @cached_property
    def result(self) -> Result | None:
        if self.state != "graded" or not self.grading or not self.grading.result:
            return None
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
    def waiting(self) -> list[Item]:
        """The answers that count, and that a person has still to mark."""
        counting = [item for item in self.scheme.items if item.worth and self.state == "graded"]
        return [item for item in counting if self.score(item) is None]

    @property
    def complete(self) -> bool:
        return self.state == "graded" and not self.waiting

    @property
    def raw(self) -> float:
        return sum(self.score(item) or 0 for item in self.scheme.items)

    @property
    def earned(self) -> float:
        return sum(item.counted(self.score(item) or 0) for item in self.scheme.items)

    @cached_property
    def days_late(self) -> float:
        flagged = self.who.submitter.flagged_late
        return self.scheme.days_late(self.time, flagged, self.extension) if self.result else 0

    @property
    def penalty(self) -> float:
        return self.scheme.penalty(self.days_late, max(self.earned, 0))

    @property
    def total(self) -> float | None:
        return self.earned - self.penalty if self.complete else None


def standing_of(
    student: Student,
    scheme: Scheme,
    grading: Grading | None,
    given: Iterable[GivenMark],
    extension: Extension | None = None,
    graded_before: bool = False,
) -> Standing:
    if grading is None:
        cause = "changed since it was graded" if graded_before else "not graded yet"
        return Standing(student, scheme, "ungraded", cause)
    if (result := grading.result) is None:
        blame = "a fault of the grader: " if grading.of_grader else ""
        return Standing(student, scheme, "failed", blame + grading.cause, grading)
    points = {task.cell: task.max_points for task in result.tasks}
    points |= {answer.cell: answer.max_points for answer in result.written}
    if points != {item.cell: item.max_points for item in scheme.items}:
        return Standing(student, scheme, "ungraded", "the lab's tasks have changed", grading)
    marked = markings(scheme.items, result, student.counting.upload, given)
    time = student.counting.time
    return Standing(student, scheme, "graded", "", grading, marked, time, extension)
