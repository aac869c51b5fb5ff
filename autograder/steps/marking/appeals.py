"""Overrides one mark. The reason goes in its comment, where marker and student see it."""

from autograder.base.errors import CourseError
from autograder.base.sheets import number_in
from autograder.course.store.facts import GivenMark
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.standing import Standing


def find_standing(group: LabClass, who: str) -> Standing:
    if (student := group.register.find(who)) is None:
        raise CourseError(f"No submission of {group.lab.name} is by {who!r}")
    return group.standing(student)


def overriding(standing: Standing, task: str, points: str, reason: str) -> GivenMark:
    """`points` may be "auto", which goes back to the checks' mark."""
    item, score, reason = standing.scheme.item(task), number_in(points), reason.strip()
    if points != "auto" and (score is None or score > item.max_points):
        raise CourseError(f"The mark must be from 0 to {item.max_points:g}, or auto: not {points}")
    if not reason:
        raise CourseError("Give a reason. The student will see it.")
    if standing.state != "graded":
        raise CourseError(f"{standing.student} has no marks to override: {standing.cause}")
    marking = standing.markings[item.cell]
    comment = marking.given.comment
    if not comment.endswith(reason):
        comment = f"{comment}\n\n{reason}".strip()
    return marking.changed_to(score, comment)
