"""Stores one grading, in a time that does not grow with the class."""

from contextlib import ExitStack

from msgspec.structs import replace

from autograder.base.files import writing_whole
from autograder.course.store.facts import GivenMark, Grading
from autograder.steps.marking.gradebook import notice_gradebook, update_gradebook
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.standing import Standing, standing_of


def record(group: LabClass, student: str, grading: Grading, notebook: bytes | None) -> Standing:
    """`notebook` is the marker's copy. Until it is in place, a rerun does this student again."""
    course, lab, who = group.course, group.lab.name, group.students[student]
    with ExitStack() as steps:
        # The large file is on the disk before the marks are, and in place only after them.
        if notebook is not None:
            steps.enter_context(writing_whole(course.autograded(student, lab), notebook))
        ledger = steps.enter_context(course.store.ledger(lab, write=True))
        notice_gradebook(ledger, student)
        last = ledger.latest(Grading, grading.work)
        if last is None or replace(last, number=0, at=None, by="") != grading:
            last = ledger.add(grading)
        given = [mark for account in who.accounts for mark in ledger.all(GivenMark, account)]
        given.sort(key=lambda mark: mark.number)
        standing = standing_of(who, group.scheme, last, given, group.extensions.get(student))
        course.autograded(student, lab).unlink(missing_ok=True)
        update_gradebook(course, ledger, [standing], only=student)
    return standing
