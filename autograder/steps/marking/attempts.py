"""The best of a student's attempts, for a course that counts the best."""

import math
from dataclasses import replace

from autograder.steps.collect.counting import Arrival
from autograder.steps.collect.register import Register, Student
from autograder.steps.marking.standing import Standing


def attempts_by_student(register: Register, every_one: bool) -> dict[str, list[Arrival]]:
    """Each upload once, however many downloads brought it. The last ends each list."""
    found: dict[str, dict[object, Arrival]] = {name: {} for name in register.students}
    for arrival in register.arrivals if every_one else []:
        student = register.by_account.get(arrival.upload.account)
        if student and not arrival.withdrawn and not arrival.download.doubtful:
            found[student.id][_key(arrival)] = arrival
    for name, student in register.students.items():
        found[name].pop(_key(student.counting), None)
    return {name: [*found[name].values(), s.counting] for name, s in register.students.items()}


def _key(arrival: Arrival) -> object:
    return arrival.upload.work, arrival.upload.submitter.order, arrival.time


def with_counting(student: Student, arrival: Arrival) -> Student:
    if arrival is student.counting:
        return student
    members = tuple(replace(member, counting=arrival) for member in student.members)
    return replace(student, counting=arrival, members=members)


def best(standings: list[Standing], lab_version: str) -> Standing:
    """The one that could earn most, taking whatever is not graded or marked as full marks.

    So an attempt is graded and marked only if it could win, and a total is given only once no
    other attempt can beat it. A tie goes to one that spends fewer slip days, then to one that is
    finished, and then to the later.
    """

    def promise(standing: Standing) -> tuple[float, float, bool]:
        grading, scheme = standing.grading, standing.scheme
        current = grading is not None and grading.lab_version == lab_version
        if current and grading and standing.state == "failed" and not grading.of_grader:
            return -math.inf, 0, True
        finished = current and standing.marked
        most = standing.earned + sum(item.worth for item in standing.unmarked)
        if not current or standing.state != "graded":
            most = max(most, scheme.worth)
        total = round(most - scheme.penalty(standing.days_charged, most), 6)
        return total, -standing.slip_days, finished

    return max(reversed(standings), key=promise)
