"""Canvas: `name_[LATE_]4821_99310_file`, and the gradebook that it exports."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from autograder.base.entries import Entry
from autograder.base.limits import Limits
from autograder.base.sheets import Sheet, cell_of, heading, read_sheet
from autograder.course.outline import Outline
from autograder.course.people import Submitter
from autograder.platforms.columns import lab_column
from autograder.platforms.interface import Bundle, Known, MarkColumn, Named, Platform

COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))+(?=\.)")
NOT_STUDENTS = ("pointspossible", "studenttest", "teststudent")
NOT_AN_ASSIGNMENT = re.compile(
    r"(Current|Final) (Score|Points|Grade)|^\s*(Student|(SIS \w+ )?ID|Section|\w+Name)\s*$", re.I
)
# The second reading of team_1_4821_99310_file, in which the first number is part of the name.
NUMBERED_NAME = re.compile(
    r"(?P<prefix>(?P<early>)(?P<code>)(?P<name>[^\sA-Z.\-]*?(_\d+)+?)(?P<late>)"
    r"_(?P<id>\d+)_(?P<order>\d{1,18})_)(?P<file>.+)"
)
SMALLEST_LIKELY_ID = 100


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
    renames_feedback = True
    sheet = "the gradebook that Canvas exports"

    def made(self, entries: list[Entry]) -> bool:
        """Names such as ann_2030_01_lab.ipynb and bo_2030_01_lab.ipynb only look like Canvas's."""
        named = [parsed for parsed, _ in self.named(entries) if parsed["id"]]
        ids, names = ({parsed[field] for parsed in named} for field in ("id", "name"))
        groups = all(NUMBERED_NAME.fullmatch(p[0]) and len(p["id"]) < 3 for p in named)
        return super().made(entries) and (groups or 2 * len(ids) > len(names))

    def read_download(self, entries: list[Entry], known: Known, limits: Limits) -> Iterator[Bundle]:
        accounts = defaultdict(list)
        for parsed, entry in _best_readings(list(self.named(entries)), known):
            # A group's file has the id of any one member, who may later be in another group.
            group_name = heading(parsed["name"] or "")
            owner = f"group/{group_name}" if group_name in known.groups else parsed["id"]
            accounts[owner or f"anon_{parsed['code']}"].append((parsed, entry))
        for owner, group in accounts.items():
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
            yield Bundle(f"canvas/{owner}", default_id, submitter, files)

    def is_anonymous(self, submitter: Submitter) -> bool:
        return submitter.platform_id.startswith("anon_")

    def feedback_name(self, student: str, submitter: Submitter, lab: str) -> str:
        """Canvas takes the first two numbers for the ids, even one in a group's name."""
        name = super().feedback_name(student, submitter, lab)
        return name.replace(submitter.name, re.sub(r"_(?=\d)", "", submitter.name), 1)

    def id_column(self, sheet: Sheet) -> int | None:
        return sheet.column(*["ID"] if _is_gradebook(sheet) else ["Canvas ID", "Canvas user ID"])

    def adds_row(self, sheet: Sheet, name: str) -> bool:
        return heading(name) in NOT_STUDENTS and _is_gradebook(sheet)

    def read_sheet(self, path: Path) -> Sheet:
        expected = "Student, ID and Section, as Canvas's gradebook exports"
        return read_sheet(path, _has_its_headings, expected)

    def mark_column(self, sheet: Sheet, lab: Outline, title: str | None) -> MarkColumn:
        """Canvas would make a new assignment of a new column, so it has to be there already."""
        titles = {
            column: re.sub(r"\s*\(\d+\)\s*$", "", text)
            for column, text in enumerate(sheet.header)
            if not NOT_AN_ASSIGNMENT.search(text)
        }
        position = lab_column(sheet, titles, lab, title)
        rows = dict(sheet.body())
        maxima = next((row for row in rows.values() if "pointspossible" in map(heading, row)), [])
        excused = {n for n, row in rows.items() if cell_of(row, position).upper() == "EX"}
        return MarkColumn(position, dict.fromkeys(rows, cell_of(maxima, position)), excused)


def _best_readings(files: list[Named], known: Known) -> Iterator[Named]:
    """Where three numbers follow a name, either the name or the student's file has one of them."""
    others = [NUMBERED_NAME.fullmatch(parsed[0]) if parsed["id"] else None for parsed, _ in files]
    numbers: defaultdict[str, set[str]] = defaultdict(set)
    for (parsed, _), other in zip(files, others, strict=True):
        numbers[parsed["name"]].add(parsed["id"] if other else "")
    for (parsed, entry), other in zip(files, others, strict=True):
        if other is None or parsed["late"]:
            yield parsed, entry
            continue
        first, second = (
            (heading(one["name"]) in known.groups, ("canvas", one["id"]) in known.platform_ids)
            for one in (parsed, other)
        )
        series = numbers[parsed["name"]]  # team_101, team_102 and team_103 are no namesakes
        numbered = int(parsed["id"]) < SMALLEST_LIKELY_ID or (len(series) > 2 and "" not in series)
        yield other if second > first or (second == first and numbered) else parsed, entry


def _precedence(file: Named) -> tuple[bool, int]:
    parsed, entry = file
    return ".ipynb" in entry.name.lower(), int(parsed["order"] or 0)


def _has_its_headings(headings: set[str]) -> bool:
    return {"id", "section"} <= headings and bool({"student", "lastname"} & headings)


def _is_gradebook(sheet: Sheet) -> bool:
    """Other class lists have an ID and a Section too, and that id is not Canvas's."""
    headings = set(map(heading, sheet.header))
    return _has_its_headings(headings) and bool({"sisloginid", "student"} & headings)
