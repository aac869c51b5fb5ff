"""Reads groups.csv: who works with whom, in every lab or in those that it names."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.sheets import Sheet, cell_of, heading, read_sheet
from autograder.course.folder import find_name
from autograder.course.people import Person, group_key
from autograder.platforms.roster import HEADINGS, label_in, people_in

GROUPS = ("group", "group name", "team", "team name", "group number", "group id")
GROUPS_IN_CHINESE = ("小组", "小组名称", "组名", "组别", "分组", "组号", "群组", "队伍")
LABS = ("lab", "labs", "assignment", "实验", "作业")
MEMBERS = re.compile(r"(members?|partner|成员|组员|小组成员|组长)\d*|students|student\d+")


def read_groups(path: Path, lab: str, labs: Collection[str]) -> tuple[list[Person], bool]:
    """The lab's people, and whether their rows name it. Such rows replace all that name no lab."""
    sheet = read_sheet(path, _is_header, "a group column, and an id, name or email column")
    groups, named = sheet.column(*GROUPS, *GROUPS_IN_CHINESE), sheet.column(*LABS)
    own, general = [], []
    for person in list(_across(sheet)) or people_in(sheet):
        row = sheet.rows[person.row - 1]
        person = replace(person, group=label_in(sheet, person.row, cell_of(row, groups)))
        theirs = _labs(cell_of(row, named), labs, f"{sheet.name}, row {person.row}")
        if lab in theirs:
            own.append(person)
        elif not theirs:
            general.append(person)
    people: dict[object, Person] = {}
    for person in own or general:
        first = people.setdefault(person.id.casefold(), person)
        if group_key(first.group) != group_key(person.group):
            raise CourseError(
                f"{sheet.name}: rows {first.row} and {person.row} put {person.id} in two groups "
                f"for {lab}. Namesakes need ids, and groups that change need a lab column."
            )
    return list(people.values()), bool(own)


def _is_header(headings: set[str]) -> bool:
    people = bool(headings & HEADINGS) or any(map(MEMBERS.fullmatch, headings))
    return people and bool(headings & set(map(heading, (*GROUPS, *GROUPS_IN_CHINESE))))


def _across(sheet: Sheet) -> Iterator[Person]:
    """Where a row is a whole group."""
    headings = list(map(heading, sheet.header))
    if set(headings) & HEADINGS:
        return
    columns = [column for column, text in enumerate(headings) if MEMBERS.fullmatch(text)]
    for number, row in sheet.body():
        for column in columns:
            for who in re.split(r"[;,；，、\n]", cell_of(row, column)):
                if who := label_in(sheet, number, who):
                    yield Person(who, who, "", (who,), {}, row=number)


def _labs(text: str, labs: Collection[str], where: str) -> set[str]:
    """As in "lab01 lab02", "Lab 1" or "1; 2"."""
    text = re.sub(r"(?:\blab|实验)\s*(\d+)\b", r"\1", text, flags=re.IGNORECASE)
    words = re.findall(r"[^\s;,；，、]+", text)
    try:
        return {find_name(f"lab{int(w):02}" if w.isdecimal() else w, labs) for w in words}
    except CourseError as error:
        raise CourseError(f"{where}: {error}") from error
