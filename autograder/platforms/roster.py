"""Reads a class list: a plain roster, or a platform's sheet of marks."""

import re
from datetime import datetime, tzinfo
from pathlib import Path

from autograder.base.dates import read_moment
from autograder.base.errors import CourseError
from autograder.base.sheets import Sheet, cell_of, from_text, heading, read_sheet
from autograder.course.people import Person
from autograder.platforms import PLATFORMS

IDS = ("SIS Login ID", "SIS User ID", "student id", "student number", "ID number", "id")
LOGINS = ("username", "login", "login id", "user id", "lms_user_id")
NAMES = ("Full name", "name", "student name", "Student")
FIRST_NAMES, LAST_NAMES = ("first name", "given name"), ("last name", "surname", "family name")
EMAILS = ("email", "Email address")
HEADINGS = set(map(heading, (*IDS, *LOGINS, *NAMES, *LAST_NAMES, *EMAILS, "Identifier")))


def read_roster(path: Path) -> list[Person]:
    sheet = read_sheet(path, lambda found: bool(found & HEADINGS), "an id, name or email column")
    people: dict[str, Person] = {}
    for person in people_in(sheet):
        # Two rows with nothing but the same name are two people, whom no name can tell apart.
        first = people.setdefault(person.id if person.aliases else f"#{person.row}", person)
        if first != person:
            raise CourseError(
                f"{sheet.name}: rows {first.row} and {person.row} both have the id {person.id}"
            )
    if not people:
        raise CourseError(f"{sheet.name} lists nobody")
    return list(people.values())


def people_in(sheet: Sheet) -> list[Person]:
    platforms = {platform.name: platform.id_column(sheet) for platform in PLATFORMS}
    columns = (sheet.column(name) for name in (*IDS, *LOGINS, *EMAILS))
    ids = [column for column in columns if column not in platforms.values()]
    full, first, last = (sheet.column(*names) for names in (NAMES, FIRST_NAMES, LAST_NAMES))
    email = sheet.column(*EMAILS)
    time = sheet.column(*(platform.time_heading for platform in PLATFORMS if platform.time_heading))
    people = []
    for number, row in sheet.body():
        name = cell_of(row, full) or f"{cell_of(row, first)} {cell_of(row, last)}".strip()
        aliases = tuple(from_text(cell_of(row, column)) for column in ids if cell_of(row, column))
        given = {platform: cell_of(row, column) for platform, column in platforms.items()}
        for value in (*aliases, *given.values()):
            if re.fullmatch(r"\d[.,]\d+E\+\d+", value, re.IGNORECASE):
                raise CourseError(
                    f"{sheet.name}, row {number}: a spreadsheet has rounded an id to {value}. "
                    "Download the sheet again, or format that column as text."
                )
        known = {p: digits for p, value in given.items() if (digits := _platform_id(value))}
        if not (name or aliases or known) or any(p.adds_row(sheet, name) for p in PLATFORMS):
            continue
        own = aliases[0] if aliases else "_".join([name, *known.values()])
        family = cell_of(row, last) or (name.partition(",")[0] if "," in name else "")
        address, submitted = cell_of(row, email), cell_of(row, time)
        people.append(Person(own, name, address, aliases, known, submitted, number, family))
    return people


def _platform_id(text: str) -> str:
    """Moodle puts a translated word before the number."""
    digits = re.fullmatch(r"\D*0*(\d+)(\.0+)?", text)
    return digits[1] if digits else ""


def submission_time(person: Person, zone: tzinfo) -> datetime | None:
    """Moodle gives the time in the downloader's zone, which is taken to be the course's."""
    if person.submitted in ("", "-"):
        return None
    if moment := read_moment(person.submitted, zone):
        return moment
    raise CourseError(
        f"Row {person.row} of the worksheet: the time {person.submitted!r} is unclear. Use it "
        "as downloaded, with Moodle in English, or write times as 2030-01-31 23:59."
    )
