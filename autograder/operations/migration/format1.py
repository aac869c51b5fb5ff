"""Format 1 kept its records in files under .bayeslab/, and its labs' tests in the package.

Each step can be done again, and the store's tables appear in one transaction, so a kill at any
moment leaves a course that the next command migrates.
"""

import shutil
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.lab_folders import files_in
from autograder.course.store.database import FORMAT
from autograder.operations.migration.backup import back_up
from autograder.operations.migration.format1_labs import own_index, own_lab, remember_releases
from autograder.operations.migration.format1_records import add_records, recorded_labs

STATE = ".bayeslab"
RECORDS = ("secret", "register", "results", "problems", "replaced", "examples")


def is_format1(course: Course) -> bool:
    return (course.root / STATE / "secret").exists()


def require_nothing_missing(course: Course) -> None:
    """A course that `init` made had a secret. A new one would change every hidden input."""
    ignored = course.root / ".gitignore"
    made_by_init = ignored.exists() and b"/.bayeslab/" in ignored.read_bytes().split()
    if (made_by_init and not course.is_checkout) or any(course.root.glob("feedback/*/*/*.html")):
        raise CourseError(
            f"{course.root / STATE} is missing. In a course from bayeslab 0.1 it holds the secret "
            "and the record of who is who, and git carries neither it nor gradebook.db. Copy both "
            "here from whoever has them, or from a backup. To teach another class with these "
            f"labs: bayeslab init NEW --from {course.root}"
        )


def migrate(course: Course) -> str:
    """Gives what to tell the user."""
    state = course.root / STATE
    labs = sorted({*course.lab_names(), *recorded_labs(state)})
    _require_gradebook(course, state)
    with course.lock("grade"):
        backup = _back_up(course, state)
        if not course.is_checkout:
            own_index(course)
            for lab in course.lab_names():
                own_lab(course, lab)
        with course.store.creating((state / "secret").read_text().strip()) as ledger_of:
            for lab in labs:
                add_records(course, state, ledger_of(lab))
            remember_releases(course, ledger_of)
    return (
        f"This course was in format 1, and is now in format {FORMAT}. Its marks are unchanged, and "
        f"its old records are in {backup}. `bayeslab upgrade` takes the package's newer labs."
    )


def clear_away(course: Course) -> None:
    """What the store and the backup now hold, so that .bayeslab/ is only a cache."""
    if any(course.root.glob("backups/format-1*.zip")):
        for path in (course.root / STATE / name for name in reversed(RECORDS)):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)


def _require_gradebook(course: Course, state: Path) -> None:
    if any(state.glob("results/*/*.json")) and not course.gradebook.exists():
        raise course.store.missing()


def _back_up(course: Course, state: Path) -> Path:
    """All that the migration changes or removes."""
    files: dict[str, Path] = {}
    for folder in (course.root / "source", course.root / "hidden_tests"):
        files |= {f"{folder.name}/{name}": path for name, path in files_in(folder).items()}
    for record in (state / name for name in RECORDS):
        paths = (record, *record.rglob("*"))
        files |= {path.relative_to(course.root).as_posix(): path for path in paths}
    return back_up(course, files, "format-1.zip")
