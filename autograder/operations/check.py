"""Grades one notebook of a shipped lab, with no course."""

import secrets
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.base.entries import Entry, file_entry, folder_entries
from autograder.base.errors import CourseError, SubmissionError
from autograder.base.limits import Limits
from autograder.course.folder import Course
from autograder.steps.collect.handed_in import HandedIn, read_files
from autograder.steps.run.sandbox import Sandbox

if TYPE_CHECKING:
    from autograder.course.results import Result


class _NoCourse(Course):
    """An empty folder, with the default settings and new inputs each time."""

    @cached_property
    def secret(self) -> str:
        return secrets.token_hex(32)


def check(paths: Sequence[Path], confined: bool = True) -> "Result":
    """`paths` are what would be handed in: a notebook and its helpers, a zip or a folder."""
    found = _handed_in(paths, Limits())
    with _no_course() as course, Sandbox(course, confined) as sandbox:
        # The warm parent loads its libraries while this process loads these.
        from autograder.course.lab import lab_in
        from autograder.course.lab_folders import shipped_folders
        from autograder.steps.engine import Engine
        from autograder.steps.repair.recognising import shipped_lab_of

        try:
            lab = lab_in(shipped_folders(shipped_lab_of(found, sandbox.limits)))
            return Engine(course, lab, sandbox).grade(paths[0].name, found).result
        except SubmissionError as error:
            raise CourseError(f"{paths[0]} cannot be checked: {error}") from error


def page_of(result: "Result") -> bytes:
    from autograder.steps.marking.marks import Mark
    from autograder.steps.report.feedback import feedback_page

    marks = {task.cell: Mark(None if task.held else task.points) for task in result.tasks}
    marks |= {answer.cell: Mark(None) for answer in result.written}
    return feedback_page(result, marks).encode(errors="replace")


@contextmanager
def _no_course() -> Iterator[Course]:
    with tempfile.TemporaryDirectory(prefix="bayeslab-check-") as folder:
        yield _NoCourse(Path(folder).resolve())


def _handed_in(paths: Sequence[Path], limits: Limits) -> HandedIn:
    entries: list[Entry] = []
    for path in paths:
        if not path.exists():
            raise CourseError(f"There is no file {path}")
        own = path.resolve()
        entries += folder_entries(own, limits) if own.is_dir() else [file_entry(own, (path.name,))]
    return read_files({"/".join(entry.parts): entry for entry in entries}, limits)
