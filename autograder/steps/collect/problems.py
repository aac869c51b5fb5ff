"""Why a submission has no marks, kept until its files change or it is graded."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.base.errors import SubmissionError
from autograder.base.files import write_whole
from autograder.course.folder import Course
from autograder.steps.collect.handed_in import handed_in


@dataclass(frozen=True)
class Problem:
    cause: str
    files: str  # the digest of what was then in submitted/
    of_grader: bool = False
    basis: str = ""  # of the engine that refused it; empty if it was never collected


def files_digest(course: Course, student: str, lab: str) -> str:
    try:
        return handed_in(course.submitted(student, lab).parent, course.settings.limits).digest
    except SubmissionError:
        return ""


def _folder(course: Course, lab: str) -> Path:
    return course.state / "problems" / lab


def note_problem(
    course: Course, student: str, lab: str, cause: str, of_grader: bool = False, basis: str = ""
) -> None:
    problem = Problem(printable(cause), files_digest(course, student, lab), of_grader, basis)
    write_whole(_folder(course, lab) / f"{student}.json", msgspec.json.encode(problem))


def clear_problem(course: Course, student: str, lab: str) -> None:
    (_folder(course, lab) / f"{student}.json").unlink(missing_ok=True)


def problems_of(course: Course, lab: str) -> dict[str, Problem]:
    paths = _folder(course, lab).glob("*.json")
    return {path.stem: msgspec.json.decode(path.read_bytes(), type=Problem) for path in paths}


def printable(text: str) -> str:
    """A file's name need not be valid Unicode."""
    return text.encode(errors="replace").decode()
