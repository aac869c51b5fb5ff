"""What a platform does: its downloads, its rosters, its sheet of marks and its feedback.

`Platform` itself is the case of none: files in folders named after students.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.base.entries import Entry
from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.base.sheets import Sheet
from autograder.course.outline import Outline
from autograder.course.people import Person, Submitter

Named = tuple[re.Match[str], Entry]


@dataclass(frozen=True)
class Bundle:
    """One submitter's part of a download."""

    account: str  # finds them again in a later download, even under another name
    default_id: str
    submitter: Submitter
    files: Mapping[str, Entry]  # by the path that the student gave each
    time: datetime | None = None  # on the course's clock


@dataclass(frozen=True)
class Known:
    """What the roster and the groups say, which settles how to read some file names."""

    user_names: Collection[str] = ()  # in lower case
    platform_ids: Collection[tuple[str, str]] = ()
    groups: Collection[str] = ()  # as `heading` spells them


@dataclass(frozen=True)
class MarkColumn:
    """Where a lab's marks go in a platform's sheet."""

    position: int
    maxima: Mapping[int, str]  # by row number, as written there
    locked: Collection[int] = ()  # rows to leave as they are


class Platform:
    name = ""
    file_name: re.Pattern[str] | None = None  # of each file or folder at the top of a download
    makes_folders = False
    own_files: tuple[str, ...] = ()  # what it adds to a download
    numbers_students = False  # file names have the student's number, as a roster does
    lasting_ids = False  # a person has one id, and not one for each assignment
    excused_mark = ""  # what its sheet takes in place of a mark, if anything
    sorts_names = False  # file names have the family name first
    tells_times = True  # or else only who was late
    sheet = ""  # what its sheet of marks is called, if we can fill it
    sheet_per_lab = False
    caps_marks = False  # it would drop a mark over the maximum
    import_advice = ""
    renames_feedback = False  # to the name of the student's upload

    def made(self, entries: list[Entry]) -> bool:
        """Whether most of a download is named as this platform names things."""
        named = {top(entry) for _, entry in self.named(entries)}
        return bool(named) and 2 * len(named) >= len(set(map(top, entries)) - {*self.own_files})

    def named(self, entries: list[Entry]) -> Iterator[Named]:
        for entry in entries:
            placed = self.makes_folders or len(entry.parts) == 1
            if placed and self.file_name and (parsed := self.file_name.fullmatch(top(entry))):
                yield parsed, entry

    def grouped(self, entries: list[Entry], *fields: str) -> list[list[Named]]:
        groups = defaultdict(list)
        for parsed, entry in self.named(entries):
            groups[next((parsed[field] for field in fields if parsed[field]), "")].append(
                (parsed, entry)
            )
        return list(groups.values())

    def strays(self, entries: list[Entry]) -> list[Entry]:
        """The files that are nobody's."""
        owned = {entry.parts for _, entry in self.named(entries)}
        owned |= {(name,) for name in self.own_files}
        return [entry for entry in entries if self.file_name and entry.parts not in owned]

    def read_download(self, entries: list[Entry], known: Known, limits: Limits) -> Iterator[Bundle]:
        owners: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
        for entry in entries:
            owner = top(entry)
            if len(entry.parts) == 1:
                owner = re.sub(r"(\.ipynb.*|\.[^.]*)$", "", owner, count=1, flags=re.IGNORECASE)
            owners[owner]["/".join(entry.parts[1:] or entry.parts)] = entry
        return (plain_bundle(owner, files) for owner, files in owners.items())

    def hides(self, name: str) -> bool:
        """Whether a name is what the platform puts for a student when marking is blind."""
        return False

    def is_anonymous(self, submitter: Submitter) -> bool:
        """Whether even the id is withheld, so that no sheet has it."""
        return False

    def group_name(self, submitter: Submitter) -> str:
        """Supposing that the upload is a group's."""
        return submitter.name

    def id_column(self, sheet: Sheet) -> int | None:
        """Where a class list has this platform's own ids."""
        return None

    def adds_row(self, sheet: Sheet, name: str) -> bool:
        """Whether a row of a class list is the platform's own, and no student."""
        return False

    def completed(self, sheet: Sheet, people: list[Person]) -> list[Person]:
        """With what more a class list says of them, if it is this platform's."""
        return people

    def no_match(self, sheet: Sheet, submitters: list[Submitter]) -> str:
        """Why none of them may be in the sheet."""
        return (
            "Is it the sheet of another course or assignment? If the work is by groups, list "
            "their members in groups.csv and grade again."
        )

    def read_sheet(self, path: Path) -> Sheet:
        raise CourseError(f"There is no sheet to fill for {self.name or 'a folder'}")

    def mark_column(self, sheet: Sheet, lab: Outline, title: str | None) -> MarkColumn:
        raise NotImplementedError

    def feedback_name(self, student: str, submitter: Submitter, lab: str) -> str:
        """With no suffix. A platform finds the student by how it began their upload's name."""
        return f"{submitter.prefix or f'{student}/'}{lab}_feedback"


def may_hold_notebook(name: str) -> bool:
    return ".ipynb" in name.lower() or name.lower().endswith(".zip")


def top(entry: Entry) -> str:
    return unicodedata.normalize("NFC", entry.parts[0])


def plain_bundle(owner: str, files: Mapping[str, Entry]) -> Bundle:
    return Bundle(f"folder/{owner}", owner, Submitter(owner, (owner,)), files)
