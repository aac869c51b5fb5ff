"""When work was handed in, as nbgrader's timestamp.txt has it."""

import functools
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from autograder.base.dates import read_moment
from autograder.course.folder import Course
from autograder.steps.collect.handed_in import TIMESTAMP

_zones = functools.cache(available_timezones)


def stamp_path(course: Course, student: str, lab: str) -> Path:
    return course.submitted(student, lab).with_name(TIMESTAMP)


def parse_stamp(content: bytes) -> datetime | None:
    """With no zone it is in UTC, as nbgrader has it."""
    try:
        text = content[:100].decode("utf-8-sig").strip()
        # The exchange ends it with the name of its own zone, such as America/Los_Angeles or CET.
        start, _, name = text.rpartition(" ")
        zone = ZoneInfo(name) if name != "UTC" and name[:1].isalpha() and name in _zones() else None
        moment = read_moment(start if zone else text, zone or UTC)
        return moment.astimezone(UTC) if moment else None
    except (ValueError, OverflowError):
        return None


def stamped(course: Course, student: str, lab: str) -> datetime | None:
    path = stamp_path(course, student, lab)
    return parse_stamp(path.read_bytes()) if path.is_file() else None


def stamp_text(moment: datetime) -> bytes:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC".encode()
