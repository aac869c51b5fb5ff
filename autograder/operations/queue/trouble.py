"""Why uploads are not being graded, for the instructor's page and the server's log."""

import logging
from contextlib import suppress

from autograder.base.files import write_whole
from autograder.course.folder import Course

EVERY_LAB = "every lab"
LOG = logging.getLogger(__name__)


def note_trouble(course: Course, lab: str, trouble: str) -> None:
    """An empty one clears it."""
    if trouble == _noted(course, lab):
        return
    if trouble:
        LOG.error("Uploads of %s are stored, and wait to be graded: %s", lab, trouble)
    with suppress(OSError):  # the trouble may be a full disk
        write_whole(course.cache / "trouble" / lab, trouble.encode(errors="replace"))


def trouble_with(course: Course, lab: str) -> str:
    return _noted(course, EVERY_LAB) or _noted(course, lab)


def _noted(course: Course, lab: str) -> str:
    path = course.cache / "trouble" / lab
    return path.read_text(encoding="utf-8") if path.exists() else ""
