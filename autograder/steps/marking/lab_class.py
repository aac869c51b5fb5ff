"""One lab's class, read from the store at one moment."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from autograder.base.notebooks import read_source
from autograder.course.folder import Course
from autograder.course.outline import Outline, outline_of
from autograder.course.scheme import scheme_for
from autograder.course.settings import Extension
from autograder.course.store.facts import GivenMark, Grading, Syllabus
from autograder.course.store.ledger import Ledger
from autograder.steps.collect.register import Register
from autograder.steps.collect.submitted import notice_submitted, place_submitted, plan_submitted
from autograder.steps.marking.gradebook import Shown, notice_gradebook, update_gradebook
from autograder.steps.marking.standing import Standing, standing_of


class LabClass:
    """It needs none of the lab's files, so marks can be read even when the lab will not load."""

    def __init__(self, course: Course, ledger: Ledger) -> None:
        self.course = course
        self.lab = _outline(course, ledger)
        self.scheme = scheme_for(course, self.lab)
        self.register = Register(course, ledger)
        self.students, self.matches = self.register.students, self.register.matches
        self.shown = ledger.copies(Shown)
        self.unused_extensions: list[str] = []
        self.extensions = self._assign_extensions()
        given = self._given = defaultdict[str, list[GivenMark]](list)
        for mark in ledger.all(GivenMark):
            if student := self.register.by_account.get(mark.account):
                given[student.id].append(mark)
        self._standings = {
            name: standing_of(
                student,
                self.scheme,
                ledger.latest(Grading, student.counting.upload.work),
                given[name],
                self.extensions.get(name),
                graded_before=name in self.shown,
            )
            for name, student in self.students.items()
        }

    def standing(self, student: str) -> Standing:
        return self._standings[student]

    def standings(self) -> list[Standing]:
        """One for each piece of work, so one for a whole group."""
        return list(self._standings.values())

    def member_standings(self) -> list[Standing]:
        """One for each person. A group's members have its marks, time and extension."""
        return [replace(s, who=one) for s in self.standings() for one in s.who.members or [s.who]]

    @property
    def marks_left_over(self) -> dict[str, list[str]]:
        """Who was marked on each item that has since left the lab."""
        items, left = {item.name for item in self.scheme.items}, defaultdict(list)
        for student, marks in self._given.items():
            for item in {mark.item for mark in marks if mark.score is not None} - items:
                left[item].append(student)
        return left

    @cached_property
    def lab_version(self) -> str:
        """Of the lab's files as they are now. Empty if it has left source/."""
        there = self.course.source(self.lab.name).exists()
        return self.course.folders(self.lab.name).version() if there else ""

    def _assign_extensions(self) -> dict[str, Extension]:
        granted = {}
        for table in reversed(self.scheme.extensions):
            for name, extension in table.items():
                if student := self.register.find(name):
                    granted[student] = extension
                else:
                    self.unused_extensions.append(name)
        return granted


def read_class(course: Course, lab: str) -> LabClass:
    with reading(course, lab) as ledger:
        return LabClass(course, ledger)


@contextmanager
def reading(course: Course, lab: str) -> Iterator[Ledger]:
    """With what people have done in submitted/ and in stock nbgrader, and nothing stored."""
    with course.store.ledger(lab) as ledger:
        _notice(course, ledger)
        yield ledger


class Change:
    """Adds facts to a lab in one transaction, and then brings their copies up to date."""

    after: LabClass  # once the block has ended

    def __init__(self, course: Course, ledger: Ledger) -> None:
        self.course, self.ledger = course, ledger

    def as_it_stands(self) -> LabClass:
        return LabClass(self.course, self.ledger)


@contextmanager
def changing(course: Course, lab: str) -> Iterator[Change]:
    with course.lock("submitted"):
        with course.store.ledger(lab, write=True) as ledger:
            _notice(course, ledger)
            yield (change := Change(course, ledger))
            change.after = change.as_it_stands()
            plan = plan_submitted(course, ledger, change.after.students)
            update_gradebook(course, ledger, change.after.standings())
        place_submitted(course, lab, plan)


def _notice(course: Course, ledger: Ledger) -> None:
    notice_gradebook(ledger)
    notice_submitted(course, ledger)


def _outline(course: Course, ledger: Ledger) -> Outline:
    if syllabus := ledger.latest(Syllabus):
        return syllabus.outline
    if course.source(ledger.lab).exists():
        return outline_of(ledger.lab, read_source(course.source(ledger.lab)))
    return Outline(ledger.lab, ledger.lab, [])
