"""Puts marks into a platform's own sheet, with all else left as it is."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.sheets import Sheet, cell_of, number_in, put
from autograder.course.people import Person, Submitter
from autograder.platforms.interface import MarkColumn, Platform
from autograder.platforms.roster import people_in
from autograder.steps.collect.collect import worksheet_times
from autograder.steps.collect.matching import match
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.standing import Standing
from autograder.steps.marking.term import Absence, absences
from autograder.steps.report.status import Note


@dataclass
class Filled:
    """What became of one lab's marks."""

    group: LabClass
    standings: list[Standing]
    count: int = 0
    notes: list[Note] = field(default_factory=list)


def fill_sheet(
    platform: Platform, groups: list[LabClass], path: Path, title: str | None
) -> tuple[bytes, list[Filled]]:
    sheet = platform.read_sheet(path)
    people = people_in(sheet)
    if platform.sheet_per_lab and len(groups) > 1:
        groups = [group for group in groups if _is_sheet_of(group, people)]
        if len(groups) != 1:
            raise CourseError("That sheet is for one lab. Name it: bayeslab export lab01 ...")
    if title and len(groups) > 1:
        raise CourseError("--column is for one lab. Name it, as in: bayeslab export lab01 ...")
    columns = [platform.mark_column(sheet, group.lab, title) for group in groups]
    if len({column.position for column in columns}) < len(columns):
        raise CourseError("Two labs fit one column. Export them one by one, with --column.")
    pairs = zip(groups, columns, strict=True)
    filled = [_fill(platform, sheet, people, group, column) for group, column in pairs]
    return sheet.to_bytes(), filled


def _is_sheet_of(group: LabClass, people: list[Person]) -> bool:
    ids = {pair for person in people for pair in person.platform_ids.items()}
    submitters = (student.submitter for student in group.students.values())
    return any((submitter.platform, submitter.platform_id) in ids for submitter in submitters)


def _fill(
    platform: Platform, sheet: Sheet, people: list[Person], group: LabClass, column: MarkColumn
) -> Filled:
    identities = {name: student.identity for name, student in group.students.items()}
    matches = match(people, identities, ids_of=platform.name)
    if not matches.people:
        raise CourseError(
            f"No row of {sheet.name} is a student who handed in {group.lab.name}. "
            "Is it the sheet of another course or assignment?"
        )
    filled, worth = Filled(group, _with_times(group, people)), group.scheme.worth
    kept, stale, scales = [], [], set()
    entries: list[tuple[str, Person | None, Standing | Absence]]
    entries = [(s.student, matches.people.get(s.student), s) for s in filled.standings]
    absent = _absent_rows(platform, people, group, matches.missing)
    entries += [(one.person.id, person, one) for person, one in absent.items()]
    excused = []
    for student, person, standing in entries:
        if not person:
            continue
        row, limit = sheet.rows[person.row - 1], column.maxima[person.row]
        # A mark that staff typed in for missing work is not ours to make zero.
        typed = person in absent and not standing.adjustment and cell_of(row, column.position)
        if person.row in column.locked:
            kept.append(student)
        elif standing.excused and platform.excused_mark:
            put(row, column.position, platform.excused_mark)
        elif standing.excused:
            excused.append(student)
        elif standing.total is None or (typed and number_in(typed) != 0):
            if cell_of(row, column.position):
                stale.append(student)
        else:
            scales.add(most := _maximum(sheet, limit, worth))
            mark = standing.total * most / worth
            text = f"{min(mark, most) if platform.caps_marks else mark:.2f}"  # extra credit
            put(row, column.position, text.replace(".", ",") if "," in limit else text)
            filled.count += 1
    differ = [s.student for s in filled.standings if s.total != group.standing(s.student).total]
    filled.notes = [
        (f"Scaled from {worth:g} points to the sheet's", [f"{n:g}" for n in scales - {worth}]),
        ("Excused or locked in the sheet, and left so", kept),
        ("Excused, which this sheet cannot say: excuse them on the platform", excused),
        ("With no total yet, so the mark that was in the sheet stays", stale),
        ("Not in the sheet, so not exported", matches.unmatched),
        ("Ambiguous in the sheet, so not exported", list(matches.ambiguous)),
        (
            "In the sheet with no submission, and left as they were",
            [str(person) for person in matches.missing if person not in absent],
        ),
        (
            "Late by this sheet's times, and penalised in it alone. For feedback and other "
            f"exports to agree, run `bayeslab grade {group.lab.name} --roster {sheet.name}`",
            differ,
        ),
    ]
    return filled


def _absent_rows(
    platform: Platform, people: list[Person], group: LabClass, unclaimed: list[Person]
) -> dict[Person, Absence]:
    """The rows of those who handed nothing in, and yet have a total or are excused."""
    absent = {str(n): a for n, a in enumerate(absences(group)) if a.total is not None or a.excused}
    submitters = {}
    for key, one in absent.items():
        number = one.person.platform_ids.get(platform.name, "")
        aliases = (one.person.id, *one.person.aliases)
        submitters[key] = Submitter(one.person.name, aliases, number and platform.name, number)
    found, free = match(people, submitters).people, set(unclaimed)
    return {person: absent[key] for key, person in found.items() if person in free}


def _maximum(sheet: Sheet, text: str, worth: float) -> float:
    most = number_in(text)
    if not most or not worth or re.search(r"[.,]\d{3}", text):
        raise CourseError(
            f"{sheet.name}: a mark out of {worth:g} cannot be scaled to {text!r}. Its "
            "Points Possible or Maximum Grade must be there, as a number such as 20."
        )
    return most


def _with_times(group: LabClass, people: list[Person]) -> list[Standing]:
    """The sheet's times serve, in that sheet, for work that has none. An export stores nothing."""
    standings = group.standings()
    if group.scheme.deadline is None:
        return standings
    untimed = [s.who.counting.upload for s in standings if s.time is None]
    times = worksheet_times(group.course, people, untimed)
    return [replace(s, time=times.get(s.who.counting.upload.work, s.time)) for s in standings]
