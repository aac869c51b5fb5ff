"""What a platform's sheet for one assignment says: groups, times, due dates and drafts."""

import functools
import re
from collections.abc import Iterable
from datetime import datetime, tzinfo

from autograder.base.dates import read_moment
from autograder.base.errors import CourseError
from autograder.base.sheets import heading
from autograder.course.people import Person, Submitter
from autograder.course.store.facts import Worksheet
from autograder.course.store.ledger import Ledger
from autograder.platforms import platform_named

Rows = dict[tuple[str, str], Person]  # by the platform, and its id in this assignment
_moment = functools.lru_cache(read_moment)  # most of a class shares one due date


def rows_of(people: Iterable[Person]) -> Rows:
    ids = ((pair, person) for person in people for pair in person.platform_ids.items())
    return {pair: person for pair, person in ids if platform_named(pair[0]).sheet_per_lab}


def add_worksheet(ledger: Ledger, people: list[Person]) -> None:
    """If this class list is one."""
    rows, last = list(rows_of(people).values()), ledger.latest(Worksheet)
    if rows and (last is None or last.people != rows):
        ledger.add(Worksheet(rows))


def merged_rows(ledger: Ledger, roster: list[Person]) -> Rows:
    """A later sheet may be of one section only, so it replaces just the rows and groups it has."""
    rows = rows_of(roster)
    for sheet in ledger.all(Worksheet):
        groups = {person.group for person in sheet.people} - {""}
        rows = {pair: row for pair, row in rows.items() if row.group not in groups}
        rows |= rows_of(sheet.people)
    return rows


def time_in(row: Person, text: str, zone: tzinfo) -> datetime | None:
    """Moodle gives the time in the downloader's zone, which is taken to be the course's."""
    if text in ("", "-"):
        return None
    if moment := _moment(text, zone):
        return moment
    raise CourseError(
        f"Row {row.row} of the worksheet: the time {text!r} is unclear. Use it as downloaded, "
        "with Moodle in English or Chinese, or write times as 2030-01-31 23:59."
    )


def due_time(rows: Iterable[Person], zone: tzinfo) -> datetime | None:
    """The latest that any of these people was given."""
    times = (time_in(row, text, zone) for row in rows for text in (row.due, row.extended))
    return max(filter(None, times), default=None)


def may_be_named(submitter: Submitter, row: Person) -> bool:
    """Whether a download's name could be this person's, in any order or with a part changed."""
    hidden = any(platform_named(submitter.platform).hides(n) for n in (submitter.name, row.name))
    if hidden or not heading(submitter.name) or not heading(row.name):
        return True
    ours, theirs = (set(map(heading, re.split(r"[\s,]+", n))) for n in (submitter.name, row.name))
    joined = heading(submitter.name)
    return any(len(word) > 1 for word in ours & theirs) or all(word in joined for word in theirs)


def require_same_people(rows: Rows, submitters: Iterable[Submitter]) -> None:
    """A team's number can be some student's too."""
    pairs = [(s, row) for s in submitters if (row := rows.get((s.platform, s.platform_id)))]
    others = [(s, row) for s, row in pairs if not may_be_named(s, row)]
    if 2 * len(others) > len(pairs):
        submitter, row = others[0]
        raise CourseError(
            f"Number {submitter.platform_id} is {submitter.name} in the download, and {row.name} "
            "in the worksheet. A team's folder has the group's number, and not a student's. Use "
            "this assignment's worksheet with its Group column, or list the teams in groups.csv."
        )
