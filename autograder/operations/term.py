"""The term's totals, and adjusting one person's whole lab."""

import math
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.sheets import as_named
from autograder.course.folder import Course
from autograder.course.store.facts import Adjustment, AdjustmentKind
from autograder.operations.reporting import write_export
from autograder.steps.marking.lab_class import LabClass, changing, read_classes
from autograder.steps.marking.standing import Standing
from autograder.steps.marking.term import Absence
from autograder.steps.marking.term_totals import TermTotal, term_totals
from autograder.steps.report.returning import refresh_pages
from autograder.steps.report.status import Note
from autograder.steps.report.term_export import term_as_json, term_as_sheet, term_notes

FORMATS = {"csv": term_as_sheet, "json": term_as_json}
Outcome = Standing | Absence


def export_term(
    course: Course, names: list[str] | None, to: str, output: Path | None
) -> tuple[Path, list[TermTotal], list[Note]]:
    """By default, over the labs that have submissions, or a weight in course.toml."""
    if (to := to.lower()) not in FORMATS:
        raise CourseError(f"With --term, --to must be {' or '.join(FORMATS)}")
    if not (used := course.labs_in_use()):
        raise CourseError("Nothing has been handed in yet, so there are no marks to export.")
    named = sorted(set(map(course.find_known_lab, names or [])))
    if idle := [lab for lab in named if lab not in used]:
        raise CourseError(f"Nothing has been handed in for {', '.join(idle)}.")
    term = read_classes(course, used)[0].term
    labs = named or sorted(
        lab for lab, group in term.labs.items() if group.register.students or group.scheme.weighted
    )
    if not any(term.labs[lab].scheme.counts for lab in labs):
        raise CourseError("None of these labs has submissions, points and a weight above 0.")
    totals = term_totals(term, labs)
    path = output or course.export(f"term.{to}")
    content = FORMATS[to](term, labs, totals)
    write_export(course, path, as_named(path, content) if to == "csv" else content)
    return path, totals, list(term_notes(term, labs, totals))


def adjust(
    course: Course, lab: str, who: str, kind: AdjustmentKind, points: float, reason: str
) -> tuple[str, Outcome, Outcome]:
    """Replaces their earlier adjustment. Gives their id, and how they stood before and after."""
    if not reason.strip():
        raise CourseError("Give a reason. The student will see it.")
    with changing(course, lab) as change:
        group = change.as_it_stands()
        one = group.term.find(who, lab)
        before, student = group.term.outcome(lab, one), one.work.get(lab)
        _require_sense(kind, points, group.scheme.worth, before)
        old = one.adjustments.get(lab)
        if kind == "clear" and old is None:
            raise CourseError(f"{one.person} has no adjustment of {lab} to take back")
        if old and old in group.adjustments.of_others and (student or kind == "clear"):
            # This lab alone may not know the two to be one person.
            change.ledger.add(Adjustment(old.person, old.accounts, "clear", 0, reason.strip()))
        if student or kind != "clear":
            accounts = student.accounts if student else []
            fact = change.ledger.add(Adjustment(one.person, accounts, kind, points, reason.strip()))
            _require_theirs(change.as_it_stands(), fact, student.id if student else None)
    term = refresh_pages(course, lab, change.after).term
    name = student.id if student else one.person.id
    gone = kind == "clear" and not (one.rows or one.work)
    return name, before, Absence(one.person) if gone else term.outcome(lab, term.find(who, lab))


def _require_theirs(group: LabClass, fact: Adjustment, student: str | None) -> None:
    for taker, adjustment in group.adjustments.of_students.items():
        if adjustment.number == fact.number and taker != student:
            raise CourseError(
                f"{group.lab.name} cannot tell {fact.person} from {taker}. List both in roster.csv."
            )


def _require_sense(kind: AdjustmentKind, points: float, worth: float, now: Outcome) -> None:
    if kind == "set" and not 0 <= points <= worth:
        raise CourseError(f"The total must be from 0 to {worth:g}, not {points:g}")
    if kind == "add" and not (math.isfinite(points) and abs(points) <= worth):
        raise CourseError(f"The points must be from -{worth:g} to {worth:g}, not {points:g}")
    if kind == "add" and isinstance(now, Absence) and now.unadjusted is None:
        raise CourseError(f"{now.person} has no total to add to. Give one with --total.")
