"""Brightspace: `40211-77310 - Name - Jan 30, 2030 912 PM/` for each attempt, and its grades."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.base.dates import read_moment
from autograder.base.entries import Entry
from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.base.sheets import Sheet, heading, read_sheet
from autograder.course.outline import Outline
from autograder.course.people import Person, Submitter
from autograder.platforms.columns import lab_column
from autograder.platforms.interface import (
    Bundle,
    Known,
    MarkColumn,
    Named,
    Platform,
    may_hold_notebook,
)

POINTS = re.compile(
    r"(?P<title>.*?)\s*Points Grade\s*(<.*?MaxPoints:\s*(?P<most>[\d.,]+).*)?", re.I
)
# A file's name cannot hold the colon, so 9:12 is 912.
CLOCK = re.compile(r"(?<=\s)(\d{1,2})[_.h]?(\d\d)(?=\s*([AP]\.?M\.?)?$)", re.I)


class Brightspace(Platform):
    name = "brightspace"
    file_name = re.compile(
        r"(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>.+?) - "
        r"(?P<time>((?! - ).)*\d{4}((?! - ).)*? \S*\d\d( ?[AaPp]\.?[Mm]\.?)?))( - (?P<file>.+))?"
    )
    makes_folders = True
    own_files = ("index.html",)
    sheet = "the file from Grades > Export, with points and names"

    def read_download(self, entries: list[Entry], known: Known, limits: Limits) -> Iterator[Bundle]:
        for group in self.grouped(entries, "id"):
            attempts: defaultdict[datetime, list[Named]] = defaultdict(list)
            for parsed, entry in group:
                attempts[_moment(parsed)].append((parsed, entry))
            yield from self._bundles(dict(sorted(attempts.items())))

    def _bundles(self, attempts: dict[datetime, list[Named]]) -> Iterator[Bundle]:
        """Files add up from attempt to attempt, but a notebook replaces those before it."""
        files: dict[str, Entry] = {}
        for time, attempt in attempts.items():
            new = {"/".join(e.parts[1:]) or parsed["file"] or e.name: e for parsed, e in attempt}
            has_work = any(map(may_hold_notebook, new))
            if has_work:
                files = {name: e for name, e in files.items() if not may_hold_notebook(name)}
            files = files | new
            helps = any(name.lower().endswith((".py", ".csv")) for name in new)
            if has_work or helps or not any(map(may_hold_notebook, files)):
                parsed = attempt[0][0]
                name, number, order = parsed["name"], parsed["id"], int(f"{time:%Y%m%d%H%M}")
                who = Submitter(name, (), self.name, number, f"{parsed['prefix']}/", order=order)
                yield Bundle(f"brightspace/{number}", f"{name}_{number}", who, files, time)

    def group_name(self, submitter: Submitter) -> str:
        """The member who uploaded may follow it."""
        return submitter.name.rpartition(" - ")[0] or submitter.name

    def completed(self, sheet: Sheet, people: list[Person]) -> list[Person]:
        """Its ids start with #."""
        if sheet.column("End-of-Line Indicator", "OrgDefinedId") is None:
            return people
        return [
            replace(p, id=p.id.lstrip("#"), aliases=tuple(a.lstrip("#") for a in p.aliases))
            for p in people
        ]

    def read_sheet(self, path: Path) -> Sheet:
        expected = "OrgDefinedId or Username, as Brightspace's grades have"
        ids = set(map(heading, ("OrgDefinedId", "Username")))
        return read_sheet(path, lambda headings: bool(ids & headings), expected)

    def mark_column(self, sheet: Sheet, lab: Outline, title: str | None) -> MarkColumn:
        items = {
            c: m for c, text in enumerate(sheet.header) if (m := POINTS.fullmatch(text.strip()))
        }
        position = lab_column(sheet, {c: item["title"] for c, item in items.items()}, lab, title)
        return MarkColumn(
            position, dict.fromkeys(dict(sheet.body()), items[position]["most"] or "")
        )

    def no_match(self, sheet: Sheet, submitters: list[Submitter]) -> str:
        if sheet.column("Last Name") is None:
            return "A download has only names, so export the grades with Last Name and First Name."
        return super().no_match(sheet, submitters)


def _moment(parsed: re.Match[str]) -> datetime:
    if moment := read_moment(CLOCK.sub(r"\1:\2", parsed["time"]), UTC):
        return moment.replace(tzinfo=None)
    raise CourseError(
        f"The time in “{parsed['prefix']}” is unclear, and it says which attempt counts. "
        "Download again with Brightspace in English, and months as words."
    )
