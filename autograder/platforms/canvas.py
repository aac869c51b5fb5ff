"""Canvas: `name_[LATE_]4821_99310_file`, and the gradebook that it exports."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from autograder.base.entries import Entry
from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.base.sheets import Sheet, cell_of, heading, read_sheet
from autograder.course.outline import Outline
from autograder.course.people import Submitter
from autograder.platforms.interface import Bundle, MarkColumn, Named, Platform

COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))+(?=\.)")
NOT_STUDENTS = ("pointspossible", "studenttest", "teststudent")
NOT_AN_ASSIGNMENT = re.compile(
    r"(Current|Final) (Score|Points|Grade)|^\s*(Student|(SIS \w+ )?ID|Section|\w+Name)\s*$", re.I
)


class Canvas(Platform):
    name = "canvas"
    file_name = re.compile(
        r"(?P<prefix>(?:(?P<early>LATE_)?(?P<anonymous>anon)_(?P<code>[A-Za-z0-9]{5})"
        r"|(?P<name>[^\sA-Z.\-]*?)(?P<late>_LATE|_late)?_(?P<id>\d+))"
        r"_(?:(?P<order>\d{1,18})_|(?=(?:text|link)\.html$)))(?P<file>.+)"
    )
    lasting_ids = True
    sorts_names = True
    excused_mark = "EX"
    tells_times = False
    sheet = "the gradebook that Canvas exports"

    def made(self, entries: list[Entry]) -> bool:
        """Names such as ann_2030_01_lab.ipynb and bo_2030_01_lab.ipynb only look like Canvas's."""
        named = [parsed for parsed, _ in self.named(entries) if parsed["id"]]
        ids, names = ({parsed[field] for parsed in named} for field in ("id", "name"))
        return super().made(entries) and (not named or 2 * len(ids) > len(names))

    def read_download(
        self, entries: list[Entry], user_names: Collection[str], limits: Limits
    ) -> Iterator[Bundle]:
        for group in self.grouped(entries, "id", "code"):
            group.sort(key=_precedence)
            # A file uploaded again replaces its namesake. Files with other names all stay in play.
            latest = {
                COPY_NUMBER.sub("", parsed["file"]).lower(): (parsed, e) for parsed, e in group
            }
            files = {COPY_NUMBER.sub("", parsed["file"]): e for parsed, e in latest.values()}
            last = group[-1][0]
            name, number = last["name"] or "", last["id"] or f"anon_{last['code']}"
            late = bool(last["late"] or last["early"])
            order = max(int(parsed["order"] or 0) for parsed, _ in group)
            submitter = Submitter(name, (), self.name, number, last["prefix"], late, order)
            default_id = f"{name}_{number}" if name else number
            yield Bundle(f"canvas/{number}", default_id, submitter, files)

    def id_column(self, sheet: Sheet) -> int | None:
        return sheet.column("ID" if _is_gradebook(sheet) else "Canvas ID")

    def adds_row(self, sheet: Sheet, name: str) -> bool:
        return heading(name) in NOT_STUDENTS and _is_gradebook(sheet)

    def read_sheet(self, path: Path) -> Sheet:
        expected = "Student, ID and Section, as Canvas's gradebook exports"
        return read_sheet(path, _has_its_headings, expected)

    def mark_column(self, sheet: Sheet, lab: Outline, title: str | None) -> MarkColumn:
        position = _assignment_column(sheet, lab, title)
        rows = dict(sheet.body())
        maxima = next((row for row in rows.values() if "pointspossible" in map(heading, row)), [])
        excused = {n for n, row in rows.items() if cell_of(row, position).upper() == "EX"}
        return MarkColumn(position, dict.fromkeys(rows, cell_of(maxima, position)), excused)


def _precedence(file: Named) -> tuple[bool, int]:
    parsed, entry = file
    return ".ipynb" in entry.name.lower(), int(parsed["order"] or 0)


def _has_its_headings(headings: set[str]) -> bool:
    return {"id", "section"} <= headings and bool({"student", "lastname"} & headings)


def _is_gradebook(sheet: Sheet) -> bool:
    """Other class lists have an ID and a Section too, and that id is not Canvas's."""
    headings = set(map(heading, sheet.header))
    return _has_its_headings(headings) and bool({"sisloginid", "student"} & headings)


def _assignment_column(sheet: Sheet, lab: Outline, title: str | None) -> int:
    """Canvas would make a new assignment of a new column, so it has to be there already."""
    titles = {c: text for c, text in enumerate(sheet.header) if not NOT_AN_ASSIGNMENT.search(text)}
    bare = {column: re.sub(r"\s*\(\d+\)\s*$", "", text) for column, text in titles.items()}
    wanted = {heading(title)} if title else {heading(lab.name), heading(lab.title)}
    found = [c for c in titles if wanted & {heading(titles[c]), heading(bare[c])}]
    if not found and not title and (number := re.match(r"lab0*(\d+)", lab.name, re.I)):
        numbered = re.compile(rf"\s*lab[\W_]*0*{number[1]}\b(?!\.\d)", re.I)
        found = [column for column in titles if numbered.match(bare[column])]
    if len(found) != 1:
        choices = ", ".join(repr(titles[column]) for column in found or titles) or "none"
        raise CourseError(
            f"{sheet.name} has {'several columns' if found else 'no column'} for "
            f"{title or lab.name}. Use `bayeslab export {lab.name} --column TITLE` "
            f"with one of its assignments: {choices}"
        )
    return found[0]
