"""Marks as a sheet of our own, or as JSON. What is not known is left empty."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from autograder.base.progress import tracked
from autograder.base.sheets import new_sheet, shown
from autograder.course.scheme import Item
from autograder.steps.marking.adjustments import adjustment_text
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.standing import Standing
from autograder.steps.marking.term import Absence, absences

TOTALS = ["Raw total", "Weighted total", "Days late", "Late penalty", "Total", "Out of", "Status"]


def marks_as_sheet(groups: list[LabClass]) -> bytes:
    """A row for each student and lab. The last two columns are there only if anyone needs them."""
    names = list(dict.fromkeys(item.name for group in groups for item in group.scheme.items))
    rows = [row for group in tracked(groups, "Adding up") for row in _rows(group, names)]
    header = ["Student", "Name", "Email", "Lab", *TOTALS, *names, "Slip days", "Adjustment"]
    in_use = any(row[-2] not in ("", "0") or row[-1] for row in rows)
    return new_sheet(row if in_use else row[:-2] for row in [header, *rows])


def _rows(group: LabClass, names: list[str]) -> Iterator[list[str]]:
    worth = shown(group.scheme.worth)

    def total(one: Standing | Absence) -> list[str]:
        return [shown(one.total), worth, ": ".join(filter(None, status_of(one)))]

    def adjusted(one: Standing | Absence) -> str:
        return adjustment_text(one.adjustment) if one.adjustment else ""

    for s in group.member_standings():
        who = [s.student, s.who.name, s.who.person.email if s.who.person else "", group.lab.name]
        parts = [s.raw, s.earned, s.days_late, s.penalty] if s.marked else [None] * 4
        scores = {item.name: s.score(item) for item in group.scheme.items}
        marks = (shown(scores.get(name)) for name in names)
        yield [*who, *map(shown, parts), *total(s), *marks, shown(s.slip_days), adjusted(s)]
    for absent in absences(group):
        who = [absent.person.id, absent.person.name, absent.person.email, group.lab.name]
        yield [*who, *[""] * 4, *total(absent), *[""] * len(names), "", adjusted(absent)]


def status_of(one: Standing | Absence) -> tuple[str, str]:
    """One word, and its cause."""
    if one.excused:
        return "excused", ""
    if one.adjustment and one.total is not None:
        return "complete", ""
    if one.cause or isinstance(one, Absence):
        return one.state, one.cause
    if one.waiting:
        return "waiting", ", ".join(item.name for item in one.waiting)
    return "complete", ""


def adjustment_entry(one: Standing | Absence) -> dict[str, Any] | None:
    fact = one.adjustment
    return {"kind": fact.kind, "points": fact.points, "reason": fact.reason} if fact else None


def marks_as_json(groups: list[LabClass]) -> bytes:
    entries = []
    for group in tracked(groups, "Adding up"):
        entries += [_entry(group, s.student, s) for s in group.member_standings()]
        entries += [_entry(group, absent.person.id, absent) for absent in absences(group)]
    return as_json(entries)


def as_json(entries: Sequence[object]) -> bytes:
    return json.dumps(entries, ensure_ascii=False, indent=1).encode(errors="replace") + b"\n"


def _entry(group: LabClass, student: str, one: Standing | Absence) -> dict[str, Any]:
    standing, (status, cause) = one if isinstance(one, Standing) else None, status_of(one)
    result = standing.result if standing else None
    tasks = {task.cell: task for task in result.tasks} if result else {}

    def points(item: Item) -> dict[str, Any]:
        score = standing.score(item) if standing else None
        score = None if score is None else item.counted(score)
        return {"points": rounded(score), "max_points": item.worth}

    def explanation(item: Item) -> dict[str, str] | None:
        task = tasks.get(item.cell)
        if task and task.held:
            return {"kind": "fault", "text": f"It waits for staff: the grader {task.held}."}
        found = task.explanation if task else None
        return {"kind": found.kind, "text": found.text} if found else None

    items = group.scheme.items
    return {
        "student": student,
        "lab": group.lab.name,
        "status": status,
        "cause": cause or None,
        "total": rounded(one.total),
        "slip_days": standing.slip_days if standing else 0,
        "adjustment": adjustment_entry(one),
        "tasks": {
            item.name: {**points(item), "explanation": explanation(item)}
            for item in items
            if not item.written
        },
        "questions": {item.name: points(item) for item in items if item.written},
    }


def rounded(points: float | None) -> float | None:
    return None if points is None else round(points, 4)
