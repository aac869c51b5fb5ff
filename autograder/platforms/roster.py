"""Reads a class list: a plain roster, or a platform's sheet of marks."""

import functools
import re
import unicodedata
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.sheets import Sheet, cell_of, from_text, heading, read_sheet
from autograder.course.people import Person
from autograder.platforms import PLATFORMS
from autograder.platforms.chaoxing import STUDENT_NUMBERS
from autograder.platforms.moodle import IDENTIFIER

IDS = (
    *("SIS Login ID", "SIS User ID", "student id", "student number", "ID number", "id"),
    *("OrgDefinedId", *STUDENT_NUMBERS),
)
LOGINS = ("username", "login", "login id", "user id", "lms_user_id", "用户名", "账号")
NAMES = ("Full name", "name", "student name", "Student", "姓名", "学生姓名", "全名", "学生")
FIRST_NAMES = ("first name", "given name", "名", "名字")
LAST_NAMES = ("last name", "surname", "family name", "姓", "姓氏")
EMAILS = ("email", "Email address", "邮箱", "电子邮箱", "电子邮件", "电子邮件地址", "Email地址")
PLATFORM_IDS = (*IDENTIFIER, "Canvas ID", "Canvas user ID")
HEADINGS = set(map(heading, (*IDS, *LOGINS, *NAMES, *LAST_NAMES, *EMAILS, *PLATFORM_IDS)))
AS_NUMBER = re.compile(r"""(?:'|=")?(\d+|\d{1,3}(?:[, ]\d{3})+)(?:[.,]00?)?"?""")
NOTHING = re.compile(r"[\W_]*|NA|NaN|(?i:#?n/a|none|null|tb[ad]|no group)|无|未分组")
ERROR = re.compile(r"#(DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!)|#{3,}")


def read_roster(path: Path) -> list[Person]:
    return list(_read_roster(path, path.read_bytes() if path.is_file() else b""))


@functools.lru_cache(maxsize=4)  # a running site asks for the same one again and again
def _read_roster(path: Path, content: bytes) -> list[Person]:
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
    people = []
    for number, row in sheet.body():
        name = cell_of(row, full) or f"{cell_of(row, first)} {cell_of(row, last)}".strip()
        aliases = tuple(filter(None, (label_in(sheet, number, cell_of(row, c)) for c in ids)))
        given = {p: label_in(sheet, number, cell_of(row, c)) for p, c in platforms.items()}
        known = {p: digits for p, value in given.items() if (digits := _platform_id(value))}
        if not (name or aliases or known) or any(p.adds_row(sheet, name) for p in PLATFORMS):
            continue
        own = aliases[0] if aliases else "_".join([name, *known.values()])
        family = cell_of(row, last) or (name.partition(",")[0] if "," in name else "")
        people.append(Person(own, name, cell_of(row, email), aliases, known, "", number, family))
    for platform in PLATFORMS:
        people = platform.completed(sheet, people)
    return people


def label_in(sheet: Sheet, number: int, text: str) -> str:
    """An id or a group's name, without what a spreadsheet does to one that looks like a number."""
    text = from_text(" ".join(unicodedata.normalize("NFKC", text).split()))
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text, re.IGNORECASE):
        raise CourseError(
            f"{sheet.name}, row {number}: a spreadsheet has rounded an id to {text}. "
            "Download the sheet again, or format that column as text."
        )
    if ERROR.fullmatch(text):
        raise CourseError(f"{sheet.name}, row {number} has the error {text} for an id or a group")
    if digits := AS_NUMBER.fullmatch(text):
        return re.sub(r"\D", "", digits[1])
    return "" if NOTHING.fullmatch(text) else text


def _platform_id(text: str) -> str:
    """Moodle puts a translated word before the number."""
    digits = re.fullmatch(r"\D*0*(\d+)", text)
    return digits[1] if digits else ""
