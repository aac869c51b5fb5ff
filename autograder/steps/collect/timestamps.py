"""When work was handed in: nbgrader's timestamp.txt, beside the submission."""

from datetime import UTC, datetime
from pathlib import Path

from autograder.base.dates import read_moment
from autograder.base.files import write_whole
from autograder.course.folder import Course


def stamp_path(course: Course, student: str, lab: str) -> Path:
    return course.submitted(student, lab).with_name("timestamp.txt")


def parse_stamp(content: bytes) -> datetime | None:
    """With no zone it is in UTC, as nbgrader has it."""
    try:
        moment = read_moment(content[:100].decode("utf-8-sig"), UTC)
        return moment.astimezone(UTC) if moment else None
    except (ValueError, OverflowError):
        return None


def handed_in_at(course: Course, student: str, lab: str) -> datetime | None:
    path = stamp_path(course, student, lab)
    return parse_stamp(path.read_bytes()) if path.is_file() else None


def stamp(course: Course, student: str, lab: str, moment: datetime) -> None:
    text = f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
    if handed_in_at(course, student, lab) != moment:
        write_whole(stamp_path(course, student, lab), text.encode())
