"""Moodle: `Full Name_123_assignsubmission_file/`, and the grading worksheet."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from autograder.base.entries import Entry
from autograder.base.limits import Limits
from autograder.base.sheets import Sheet, cell_of, read_sheet
from autograder.course.outline import Outline
from autograder.course.people import Submitter
from autograder.platforms.interface import Bundle, MarkColumn, Platform, top


class Moodle(Platform):
    name = "moodle"
    file_name = re.compile(
        r"(?P<prefix>(?P<name>.*?)(_(?P<id>\d+))?_assignsubmission_)[a-z]+_?(?P<file>.*)"
    )
    makes_folders = True
    sheet = "the assignment's grading worksheet"
    sheet_per_lab = True
    caps_marks = True
    time_heading = "Last modified (submission)"

    def read_download(
        self, entries: list[Entry], user_names: Collection[str], limits: Limits
    ) -> Iterator[Bundle]:
        for group in self.grouped(entries, "id", "name"):
            first, entry = group[0]
            name, number = first["name"], first["id"] or ""
            slash = "_/" if top(entry).endswith("_") else "/"
            submitter = Submitter(name, (), self.name, number, f"{first['prefix']}file{slash}")
            files = {"/".join(e.parts[1:]) or parsed["file"] or e.name: e for parsed, e in group}
            default_id = f"{name}_{number}".rstrip("_")
            yield Bundle(f"moodle/{number or name}", default_id, submitter, files)

    def id_column(self, sheet: Sheet) -> int | None:
        return sheet.column("Identifier")

    def read_sheet(self, path: Path) -> Sheet:
        expected = "Identifier and Grade, as Moodle's grading worksheet has in English"
        return read_sheet(path, lambda headings: {"identifier", "grade"} <= headings, expected)

    def mark_column(self, sheet: Sheet, lab: Outline, title: str | None) -> MarkColumn:
        grade, most = sheet.column("Grade"), sheet.column("Maximum Grade")
        changeable = sheet.column("Grade can be changed")
        assert grade is not None
        maxima = {number: cell_of(row, most) for number, row in sheet.body()}
        locked = {n for n, row in sheet.body() if cell_of(row, changeable).lower() == "no"}
        return MarkColumn(grade, maxima, locked)
