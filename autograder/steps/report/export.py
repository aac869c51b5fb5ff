"""Marks as a sheet of our own, or put into the platform's sheet with all else left as it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.sheets import (
    Sheet,
    cell_of,
    heading,
    new_sheet,
    number_in,
    put,
    read_sheet,
    shown,
)
from autograder.platforms.matching import Matches, match
from autograder.platforms.roster import is_canvas, people_in, submission_time
from autograder.steps.collect.timestamps import handed_in_at, stamp
from autograder.steps.marking.standing import LabClass, Standing

TOTALS = ["Raw total", "Weighted total", "Days late", "Late penalty", "Total", "Out of", "Status"]
NOT_AN_ASSIGNMENT = re.compile(
    r"(Current|Final) (Score|Points|Grade)|^\s*(Student|(SIS \w+ )?ID|Section|\w+Name)\s*$", re.I
)


@dataclass
class Filled:
    """What became of one lab's marks."""

    group: LabClass
    standings: list[Standing]
    count: int = 0
    notes: list[tuple[str, list[str]]] = field(default_factory=list)


def marks_by_task(groups: list[LabClass]) -> tuple[bytes, list[Filled]]:
    """A row for each student and lab. What is not known is left empty."""
    names = list(dict.fromkeys(item.name for group in groups for item in group.scheme.items))
    rows, filled = [["Student", "Name", "Email", "Lab", *TOTALS, *names]], []
    for group in groups:
        standings = group.standings()
        rows += _rows(group, standings, names)
        filled.append(Filled(group, standings, sum(s.complete for s in standings)))
    return new_sheet(rows), filled


def _rows(group: LabClass, standings: list[Standing], names: list[str]) -> Iterator[list[str]]:
    worth = shown(group.scheme.worth)
    for s in standings:
        person = group.matches.people.get(s.student)
        who = [s.student, group.name(s.student), person.email if person else "", group.lab.name]
        totals = [s.raw, s.earned, s.days_late, s.penalty, s.total] if s.complete else [None] * 5
        waiting = s.waiting and "waiting: " + ", ".join(item.name for item in s.waiting)
        status = f"{s.state}: {s.cause}" if s.cause else waiting or "complete"
        scores = {item.name: s.score(item) for item in group.scheme.items}
        yield [*who, *map(shown, totals), worth, status, *(shown(scores.get(n)) for n in names)]
    for person in group.matches.missing:
        who = [person.id, person.name, person.email, group.lab.name]
        yield [*who, *[""] * 5, worth, "missing", *[""] * len(names)]


def fill_canvas(
    groups: list[LabClass], path: Path, title: str | None
) -> tuple[bytes, list[Filled]]:
    sheet = read_sheet(path, is_canvas, "Student, ID and Section, as Canvas's gradebook exports")
    maxima = next((r for _, r in sheet.body() if "pointspossible" in map(heading, r)), [])
    if title and len(groups) > 1:
        raise CourseError("--column is for one lab. Name it, as in: bayeslab export lab01 ...")
    columns = [_canvas_column(sheet, group, title) for group in groups]
    if len(set(columns)) < len(columns):
        raise CourseError("Two labs fit one column. Export them one by one, with --column.")
    filled = []
    for group, column in zip(groups, columns, strict=True):
        matches = _matches(sheet, group, "canvas")
        limits = {person.row: cell_of(maxima, column) for person in matches.people.values()}
        filled.append(_fill(sheet, group, matches, column, limits))
    return sheet.to_bytes(), filled


def _canvas_column(sheet: Sheet, group: LabClass, title: str | None) -> int:
    """Canvas would make a new assignment of a new column, so it has to be there already."""
    titles = {
        column: text
        for column, text in enumerate(sheet.header)
        if not NOT_AN_ASSIGNMENT.search(text)
    }
    bare = {column: re.sub(r"\s*\(\d+\)\s*$", "", text) for column, text in titles.items()}
    wanted = {heading(title)} if title else {heading(group.lab.name), heading(group.lab.title)}
    found = [c for c in titles if wanted & {heading(titles[c]), heading(bare[c])}]
    if not found and not title and (number := re.match(r"lab0*(\d+)", group.lab.name, re.I)):
        found = [
            c for c in titles if re.match(rf"\s*lab[\W_]*0*{number[1]}\b(?!\.\d)", bare[c], re.I)
        ]
    if len(found) != 1:
        choices = ", ".join(repr(titles[column]) for column in found or titles) or "none"
        raise CourseError(
            f"{sheet.name} has {'several columns' if found else 'no column'} for "
            f"{title or group.lab.name}. Use `bayeslab export {group.lab.name} --column TITLE` "
            f"with one of its assignments: {choices}"
        )
    return found[0]


def fill_moodle(groups: list[LabClass], path: Path) -> tuple[bytes, list[Filled]]:
    expected = "Identifier and Grade, as Moodle's grading worksheet has in English"
    sheet = read_sheet(path, {"identifier", "grade"}.__le__, expected)
    if len(groups) > 1:
        ids = {("moodle", person.platform_ids.get("moodle")) for person in people_in(sheet)}
        groups = [
            group
            for group in groups
            if any((s.platform, s.platform_id) in ids for s in group.submitters.values())
        ]
    if len(groups) != 1:
        raise CourseError("A worksheet is for one lab. Name it, as in: bayeslab export lab01 ...")
    group, column = groups[0], sheet.column("Grade")
    assert column is not None
    matches, most = _matches(sheet, group, "moodle"), sheet.column("Maximum Grade")
    _learn_times(group, matches)
    limits = {number: cell_of(row, most) for number, row in sheet.body()}
    filled = _fill(sheet, group, matches, column, limits)
    return sheet.to_bytes(), [filled]


def _learn_times(group: LabClass, matches: Matches) -> None:
    """Moodle's zip has no times, and its worksheet does."""
    course, lab = group.course, group.lab.name
    if group.scheme.deadline is None:
        return
    times = {
        student: submission_time(person, course.settings.time_zone)
        for student, person in matches.people.items()
        if not handed_in_at(course, student, lab) and course.submitted(student, lab).exists()
    }
    for student, moment in times.items():
        if moment:
            with course.lock("grade"):
                stamp(course, student, lab, moment)


def _matches(sheet: Sheet, group: LabClass, platform: str) -> Matches:
    students = {student: group.identity(student) for student in group.students}
    matches = match(people_in(sheet), students, ids_of=platform)
    if not matches.people:
        raise CourseError(
            f"No row of {sheet.name} is a student who handed in {group.lab.name}. "
            "Is it the sheet of another course or assignment?"
        )
    return matches


def _fill(
    sheet: Sheet, group: LabClass, matches: Matches, column: int, limits: dict[int, str]
) -> Filled:
    filled, worth = Filled(group, group.standings()), group.scheme.worth
    can_change = sheet.column("Grade can be changed")
    kept, stale, scales = [], [], set()
    for standing in filled.standings:
        if not (person := matches.people.get(standing.student)):
            continue
        row, limit = sheet.rows[person.row - 1], limits[person.row]
        if cell_of(row, column).upper() == "EX" or cell_of(row, can_change).lower() == "no":
            kept.append(standing.student)
        elif standing.total is None:
            stale += [standing.student] if cell_of(row, column) else []
        else:
            most = number_in(limit)
            if not most or not worth or re.search(r"[.,]\d{3}", limit):
                raise CourseError(
                    f"{sheet.name}: a mark out of {worth:g} cannot be scaled to {limit!r}. Its "
                    "Points Possible or Maximum Grade must be there, as a number such as 20."
                )
            scales.add(most)
            mark = standing.total * most / worth
            # Moodle drops a mark over the maximum, which extra credit can give.
            text = f"{min(mark, most) if 'moodle' in person.platform_ids else mark:.2f}"
            put(row, column, text.replace(".", ",") if "," in limit else text)
            filled.count += 1
    filled.notes = [
        (f"Scaled from {worth:g} points to the sheet's", [f"{n:g}" for n in scales - {worth}]),
        ("Excused or locked in the sheet, and left so", kept),
        ("With no total yet, so the mark that was in the sheet stays", stale),
        ("Not in the sheet, so not exported", matches.unmatched),
        ("Ambiguous in the sheet, so not exported", list(matches.ambiguous)),
        ("In the sheet with no submission, and left as they were", [*map(str, matches.missing)]),
    ]
    return filled
