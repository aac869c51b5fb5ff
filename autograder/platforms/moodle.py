"""Moodle: `Full Name_123_assignsubmission_file/`, and the grading worksheet."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.base.entries import Entry
from autograder.base.limits import Limits
from autograder.base.sheets import Sheet, cell_of, heading, read_sheet
from autograder.course.outline import Outline
from autograder.course.people import Person, Submitter
from autograder.platforms.interface import Bundle, Known, MarkColumn, Platform, top

# The worksheet's headings and words, in English and in Chinese.
IDENTIFIER = ("Identifier", "识别码", "标识符")
GRADE = ("Grade", "成绩")
MAXIMUM = ("Maximum Grade", "最高成绩", "最高分")
CHANGEABLE = ("Grade can be changed", "允许更改成绩")
SUBMITTED = ("Last modified (submission)", "最后修改（学生）", "最后修改（提交）")
GROUP = ("Group", "群组", "小组")
STATUS = ("Status", "状态")
DUE = ("Due date", "截止时间", "截止日期")
EXTENDED = re.compile(
    r"(?:Extension granted until|宽限提交日期到|延期[到至])[:：]?\s*(.+?)(?:\s+-\s|$)", re.I | re.M
)
DRAFT = re.compile(r"\bDraft\b|草稿", re.I)
HIDDEN = re.compile(r"(Participant|Teilnehmer\W?in|参与者)\s*\d*", re.I)


class Moodle(Platform):
    name = "moodle"
    file_name = re.compile(
        r"(?P<prefix>(?P<name>.*?)(_(?P<id>\d+))?_assignsubmission_)[a-z]+_?(?P<file>.*)"
    )
    makes_folders = True
    sheet = "the assignment's grading worksheet"
    sheet_per_lab = True
    caps_marks = True
    import_advice = (
        "Moodle skips each row that was graded after the worksheet was downloaded, even by an "
        "import. Before a second import, download the worksheet afresh and export again"
    )

    def read_download(self, entries: list[Entry], known: Known, limits: Limits) -> Iterator[Bundle]:
        for group in self.grouped(entries, "id", "name"):
            first, entry = group[0]
            name, number = first["name"], first["id"] or ""
            slash = "_/" if top(entry).endswith("_") else "/"
            submitter = Submitter(name, (), self.name, number, f"{first['prefix']}file{slash}")
            files = {"/".join(e.parts[1:]) or parsed["file"] or e.name: e for parsed, e in group}
            default_id = f"{name}_{number}".rstrip("_")
            yield Bundle(f"moodle/{number or name}", default_id, submitter, files)

    def hides(self, name: str) -> bool:
        return bool(HIDDEN.fullmatch(name))

    def id_column(self, sheet: Sheet) -> int | None:
        return sheet.column(*IDENTIFIER)

    def completed(self, sheet: Sheet, people: list[Person]) -> list[Person]:
        if self.id_column(sheet) is None:
            return people
        columns = [sheet.column(*names) for names in (SUBMITTED, GROUP, STATUS, DUE)]
        completed = []
        for person in people:
            time, group, status, due = (cell_of(sheet.rows[person.row - 1], c) for c in columns)
            extended = found[1] if (found := EXTENDED.search(status)) else ""
            person = replace(person, submitted=time, group=group, due=due, extended=extended)
            completed.append(replace(person, draft=bool(DRAFT.search(status))))
        return completed

    def no_match(self, sheet: Sheet, submitters: list[Submitter]) -> str:
        if sheet.column(*GROUP) is not None:
            return "Nor is any folder named after one of its groups. Is it another assignment's?"
        return (
            "Is it the sheet of another course or assignment? Work by teams needs the "
            "worksheet's Group column, or groups.csv."
        )

    def read_sheet(self, path: Path) -> Sheet:
        expected = "Identifier and Grade, as Moodle's grading worksheet has in English or Chinese"
        needed = [set(map(heading, names)) for names in (IDENTIFIER, GRADE)]
        return read_sheet(path, lambda found: all(found & names for names in needed), expected)

    def mark_column(self, sheet: Sheet, lab: Outline, title: str | None) -> MarkColumn:
        grade, most, changeable = (sheet.column(*names) for names in (GRADE, MAXIMUM, CHANGEABLE))
        assert grade is not None
        maxima = {number: cell_of(row, most) for number, row in sheet.body()}
        answers = {number: cell_of(row, changeable).lower() for number, row in sheet.body()}
        locked = {number for number, text in answers.items() if text in ("no", "否", "false")}
        return MarkColumn(grade, maxima, locked)
