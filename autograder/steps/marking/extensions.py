"""Who has longer for a lab, by a grant, by course.toml and by the platform's worksheet."""

from dataclasses import replace
from datetime import datetime, timedelta, tzinfo

from autograder.course.scheme import Scheme
from autograder.course.settings import Extension
from autograder.course.store.facts import Granted
from autograder.course.store.ledger import Ledger
from autograder.steps.collect.register import Register
from autograder.steps.collect.worksheets import due_time


def with_granted(scheme: Scheme, ledger: Ledger, zone: tzinfo) -> Scheme:
    """What `bayeslab extend` or the site has granted replaces what course.toml says of someone."""
    table: dict[str, Extension] = {}
    for fact in {fact.person: fact for fact in ledger.all(Granted)}.values():
        if fact.deadline:
            table[fact.person] = fact.deadline.astimezone(zone)
        elif fact.days is not None:
            table[fact.person] = fact.days
    return replace(scheme, extensions=(table, *scheme.extensions))


def assign_extensions(scheme: Scheme, register: Register) -> tuple[dict[str, Extension], list[str]]:
    """By piece of work, the longest that anyone in it has; and the names that match nobody."""
    granted: dict[str, Extension] = {}
    unused = []
    for table in reversed(scheme.extensions):
        for name, extension in table.items():
            if who := register.find_member(name) or register.find(name):
                granted[who] = extension
            else:
                unused.append(name)
    later, longest = platform_extensions(scheme, register), {}
    for name, student in register.students.items():
        theirs = [granted.get(one.id) for one in (student, *student.members)] + [later.get(name)]
        if given := [extension for extension in theirs if extension is not None]:
            longest[name] = max(given, key=lambda extension: _length(scheme, extension))
    return longest, unused


def platform_extensions(scheme: Scheme, register: Register) -> dict[str, datetime]:
    """A due date that the platform showed a student holds, unless the course's is later."""
    deadline, found = scheme.deadline, {}
    if deadline and deadline.tzinfo and register.worksheet:
        for name, student in register.students.items():
            due = due_time(register.worksheet_rows(student), deadline.tzinfo)
            if due and due > deadline:
                found[name] = due.astimezone(deadline.tzinfo)
    return found


def _length(scheme: Scheme, extension: Extension) -> timedelta:
    if isinstance(extension, datetime):
        return extension - scheme.deadline if scheme.deadline else timedelta.max
    return timedelta(extension)
