"""Overrides one mark. The reason goes in the cell's comment, where marker and student see it."""

from autograder.base.errors import CourseError
from autograder.base.sheets import number_in
from autograder.steps.marking.gradebook import mark_book
from autograder.steps.marking.standing import LabClass


def override(
    group: LabClass, who: str, task: str, points: str, reason: str
) -> tuple[str, float | None, float | None]:
    """Gives the student, and the mark before and after. `points` may be "auto"."""
    item, student, score = group.scheme.item(task), group.find(who), number_in(points)
    if student is None:
        raise CourseError(f"No submission of {group.lab.name} is by {who!r}")
    if points != "auto" and (score is None or score > item.max_points):
        raise CourseError(f"The mark must be from 0 to {item.max_points:g}, or auto: not {points}")
    if not reason.strip():
        raise CourseError("Give a reason. The student will see it.")
    if (standing := group.standing(student)).state != "graded":
        raise CourseError(f"{student} has no marks to override: {standing.cause}")
    with mark_book(group.course, group.lab.name, write=True) as book:
        before = book.read(student)[student][item.cell]
        book.set_mark(student, item.cell, score)
        if not before.comment.endswith(reason.strip()):
            book.set_comment(student, item.name, f"{before.comment}\n\n{reason}".strip())
        return student, before.score, book.read(student)[student][item.cell].score
