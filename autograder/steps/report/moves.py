"""Tells staff which marks a new grading has moved."""

from collections.abc import Iterator

from autograder.base.sheets import shown
from autograder.course.results import Result
from autograder.course.store.facts import Grading
from autograder.steps.marking.gradebook import Shown
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.standing import Standing


def all_moves(group: LabClass, before: dict[str, Shown]) -> Iterator[str]:
    owners = {a.upload.work: a.upload.account for a in group.register.arrivals}
    with group.course.store.ledger(group.lab.name) as ledger:
        for name, was in sorted(before.items()):
            student = group.register.by_account.get(owners.get(was.work, ""))
            if student is None:
                continue
            if student.id != name:
                by = "groups" if student.members else "roster"
                yield f"{name}'s work is now {student.id}'s, by the {by}"
            now = group.standing(student.id)
            if now.grading and now.grading.number != was.grading:
                old = ledger.numbered(Grading, was.grading)
                yield from _moves(old.result, now) if old and old.result else ()


def _moves(old: Result, now: Standing) -> Iterator[str]:
    if now.result is None:
        return
    points = {task.function: task.points for task in old.tasks}
    for task in now.result.tasks:
        if points.get(task.function) != task.points:
            was, mark = shown(points.get(task.function)) or "new", now.marks[task.cell]
            kept = f" (the override of {shown(mark.score)} stands)" if mark.by_person else ""
            became = "waits for staff" if task.held else shown(task.points)
            yield f"{now.student}, {task.function}: {was} → {became}{kept}"
    digests = {answer.cell: answer.digest for answer in old.written if answer.digest}
    for answer in now.result.written:
        if digests.get(answer.cell, answer.digest) != answer.digest:
            mark = now.marks[answer.cell]
            state = "needs marking" if mark.score is None else f"now has {shown(mark.score)}"
            yield f"{now.student}, {answer.cell}: the answer changed, and {state}"
