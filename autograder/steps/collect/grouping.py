"""Takes groups.csv in when a lab is graded, so that next month's groups leave that lab alone."""

from msgspec.structs import replace

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.store.facts import GivenMark, Groups
from autograder.course.store.ledger import Ledger
from autograder.platforms.groups import read_groups
from autograder.steps.collect.register import Register
from autograder.steps.collect.teams import notebooks_in


def groups_in_file(course: Course, lab: str) -> Groups:
    if not course.groups.exists():
        return Groups([])
    return Groups(*read_groups(course.groups, lab, {*course.lab_names(), *course.store.labs()}))


def take_groups(course: Course, ledger: Ledger) -> list[str]:
    """Says who has changed group, if the lab had any."""
    old, new = ledger.latest(Groups) or Groups([]), groups_in_file(course, ledger.lab)
    if (old.people, old.names_lab) != (new.people, new.names_lab):
        if old.people:
            share_marks(ledger, Register(course, ledger))
        ledger.add(new)
    was, now = ({person.id: person.group for person in fact.people} for fact in (old, new))
    moves = ((who, was.get(who, ""), now.get(who, "")) for who in sorted(was | now))
    return [f"{who}: {a or 'alone'} → {b or 'alone'}" for who, a, b in moves if was and a != b]


def share_marks(ledger: Ledger, register: Register) -> None:
    """Before a group changes, puts its marks on each copy of its notebook that a member handed in.

    Marks are kept with one upload, whose owner may be about to leave with it.
    """
    for group in register.students.values():
        copies = {
            arrival.upload.account: arrival.upload.work
            for arrival in (register.live_arrivals(group) if group.members else [])
            if notebooks_in(arrival) == notebooks_in(group.counting)
        }
        if len(copies) < 2:
            continue
        given = [mark for account in group.accounts for mark in ledger.all(GivenMark, account)]
        latest = {(m.item, m.answer): m for m in sorted(given, key=lambda mark: mark.number)}
        for mark in sorted(latest.values(), key=lambda mark: mark.number):
            for account, work in copies.items():
                if account != mark.account:
                    same = mark.work in copies.values()
                    ledger.add(replace(mark, account=account, work=work if same else mark.work))


def require_group_work(register: Register, lab: str) -> None:
    """groups.csv applies to every lab unless it says otherwise, and some are done alone."""
    groups = [student for student in register.students.values() if len(student.members) > 1]
    apart = [group for group in groups if len(group.passed_over) == len(group.members) - 1]
    if len(apart) > max(1, len(groups) / 2) and not register.groups.names_lab:
        raise CourseError(
            f"In {len(apart)} of {len(groups)} groups each member handed in work of their own, so "
            f"{lab} may not be group work. Nothing was changed. Give groups.csv a lab column, "
            "which names the labs that are."
        )
