"""Puts marks into a platform's own sheet, with all else left as it is."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.progress import tracked
from autograder.base.sheets import Sheet, cell_of, number_in
from autograder.course.people import Person, Submitter
from autograder.course.store.facts import HandInTime
from autograder.platforms.interface import MarkColumn, Platform
from autograder.platforms.roster import people_in
from autograder.steps.collect.collect import worksheet_times
from autograder.steps.collect.matching import match
from autograder.steps.collect.register import Register
from autograder.steps.collect.worksheets import add_worksheet, require_same_people, rows_of
from autograder.steps.marking.lab_class import LabClass, reading
from autograder.steps.marking.standing import Standing
from autograder.steps.marking.term import Absence, absences
from autograder.steps.report.platform_notes import ANONYMOUS, Note, unlisted_groups


@dataclass
class Filled:
    """What became of one lab's marks."""

    group: LabClass
    standings: list[Standing]
    count: int = 0
    notes: list[Note] = field(default_factory=list)


def fill_sheet(
    platform: Platform, groups: list[LabClass], path: Path, title: str | None
) -> tuple[Sheet, list[Filled]]:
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
    pairs = tracked(zip(groups, columns, strict=True), "Filling the sheet")
    filled = [_fill(platform, sheet, people, group, column) for group, column in pairs]
    return sheet, filled


def _is_sheet_of(group: LabClass, people: list[Person]) -> bool:
    ids = {pair for person in people for pair in person.platform_ids.items()}
    seen = _by_the_sheet(group, people).students.values()
    return any(pair in ids for student in seen for pair in student.platform_ids)


def _fill(
    platform: Platform, sheet: Sheet, people: list[Person], group: LabClass, column: MarkColumn
) -> Filled:
    stored = {s.who.counting.upload.work: s for s in group.standings()}
    if platform.sheet_per_lab:
        group = _by_the_sheet(group, people)
        require_same_people(rows_of(people), group.register.individuals)
    identities = {name: student.identity for name, student in group.register.members.items()}
    has_ids = platform.id_column(sheet) is not None
    matches = match(people, identities, ids_of=platform.name if has_ids else "")
    if not matches.people and not matches.ambiguous:
        submitters = list(identities.values())
        why = platform.no_match(sheet, submitters)
        why = f"It was {ANONYMOUS}." if any(map(platform.is_anonymous, submitters)) else why
        raise CourseError(
            f"No row of {sheet.name} is a student who handed in {group.lab.name}. {why}"
        )
    filled, worth = Filled(group, group.member_standings()), group.scheme.worth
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
            sheet.put(person.row, column.position, platform.excused_mark)
        elif standing.excused:
            excused.append(student)
        elif standing.total is None or (typed and number_in(typed) != 0):
            if cell_of(row, column.position):
                stale.append(student)
        else:
            scales.add(most := _maximum(sheet, limit, worth))
            mark = standing.total * most / worth
            text = f"{min(mark, most) if platform.caps_marks else mark:.2f}"  # extra credit
            sheet.put(person.row, column.position, text.replace(".", ",") if "," in limit else text)
            filled.count += 1
    pairs = [(s, stored.get(s.who.counting.upload.work)) for s in group.standings()]
    differ = [s.student for s, was in pairs if was is None or s.total != was.total]
    regrouped = [s.student for s, was in pairs if was and _members(s) != _members(was)]
    to_agree = (
        "For feedback and other exports to agree, run "
        f"`bayeslab grade {group.lab.name} --roster {sheet.name}`"
    )
    filled.notes = [
        ("In the column", [sheet.header[column.position]]),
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
        unlisted_groups(group, matches.people),
        (f"Late or on time by this sheet's dates, and in it alone. {to_agree}", differ),
        (f"Groups by this sheet, and in it alone. {to_agree}", regrouped),
        ("To import it", [platform.import_advice] if platform.import_advice else []),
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


def _members(standing: Standing) -> list[str]:
    return sorted(member.id for member in standing.who.members)


def _by_the_sheet(group: LabClass, people: list[Person]) -> LabClass:
    """With its groups and due dates, and its times for work that has none. Nothing is stored."""
    course = group.course
    with reading(course, group.lab.name) as ledger:
        add_worksheet(ledger, people)
        if group.scheme.deadline is not None:
            register = Register(course, ledger)
            timed = {arrival.upload.work for arrival in register.arrivals if arrival.time}
            uploads = (u for student in register.students.values() for u in student.uploads)
            untimed = [upload for upload in uploads if upload.work not in timed]
            for work, time in worksheet_times(course, register, people, untimed).items():
                ledger.add(HandInTime(work, time))
        return LabClass(course, ledger)
