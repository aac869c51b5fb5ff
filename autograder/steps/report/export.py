"""Marks as a sheet of our own, or as JSON. What is not known is left empty."""

import json
from collections.abc import Iterator
from typing import Any

from autograder.base.sheets import new_sheet, shown
from autograder.course.scheme import Item
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.standing import Standing

TOTALS = ["Raw total", "Weighted total", "Days late", "Late penalty", "Total", "Out of", "Status"]


def marks_as_sheet(groups: list[LabClass]) -> bytes:
    """A row for each student and lab."""
    names = list(dict.fromkeys(item.name for group in groups for item in group.scheme.items))
    rows = (row for group in groups for row in _rows(group, names))
    return new_sheet([["Student", "Name", "Email", "Lab", *TOTALS, *names], *rows])


def _rows(group: LabClass, names: list[str]) -> Iterator[list[str]]:
    worth = shown(group.scheme.worth)
    for s in group.standings():
        who = [s.student, s.who.name, s.who.person.email if s.who.person else "", group.lab.name]
        totals = [s.raw, s.earned, s.days_late, s.penalty, s.total] if s.complete else [None] * 5
        scores = {item.name: s.score(item) for item in group.scheme.items}
        marks = (shown(scores.get(name)) for name in names)
        yield [*who, *map(shown, totals), worth, ": ".join(filter(None, _status(s))), *marks]
    for person in group.matches.missing:
        who = [person.id, person.name, person.email, group.lab.name]
        yield [*who, *[""] * 5, worth, "missing", *[""] * len(names)]


def _status(standing: Standing) -> tuple[str, str]:
    """One word, and its cause."""
    if standing.cause:
        return standing.state, standing.cause
    if standing.waiting:
        return "waiting", ", ".join(item.name for item in standing.waiting)
    return "complete", ""


def marks_as_json(groups: list[LabClass]) -> bytes:
    entries = []
    for group in groups:
        for standing in group.standings():
            entries.append(_entry(group, standing.student, *_status(standing), standing))
        entries += [_entry(group, person.id, "missing", "") for person in group.matches.missing]
    return json.dumps(entries, ensure_ascii=False, indent=1).encode(errors="replace") + b"\n"


def _entry(
    group: LabClass, student: str, status: str, cause: str, standing: Standing | None = None
) -> dict[str, Any]:
    result = standing.result if standing else None
    tasks = {task.cell: task for task in result.tasks} if result else {}

    def points(item: Item) -> dict[str, Any]:
        score = standing.score(item) if standing else None
        return {"points": _rounded(score), "max_points": item.max_points}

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
        "total": _rounded(standing.total if standing else None),
        "tasks": {
            item.name: {**points(item), "explanation": explanation(item)}
            for item in items
            if not item.written
        },
        "questions": {item.name: points(item) for item in items if item.written},
    }


def _rounded(points: float | None) -> float | None:
    return None if points is None else round(points, 4)
