"""Stores one grading, in a time that does not grow with the class."""

import json
from contextlib import ExitStack

import nbformat
from msgspec.structs import replace

from autograder.base.files import writing_whole
from autograder.base.joining import KEY, split
from autograder.base.notebooks import to_bytes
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
            path = course.autograded(student, lab)
            for name, content in _files(lab, notebook).items():
                steps.enter_context(writing_whole(path.with_name(f"{name}.ipynb"), content))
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


def _files(lab: str, notebook: bytes) -> dict[str, bytes]:
    """The desk reads an assignment's notebooks joined, and nbgrader's formgrader one by one."""
    if f'"{KEY}": {{"notebooks"'.encode() not in notebook:
        return {lab: notebook}
    books = split(lab, nbformat.from_dict(json.loads(notebook)))
    return {lab: notebook} | {name: to_bytes(book) for name, book in books.items() if name != lab}
