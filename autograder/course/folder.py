"""A course folder: where everything is."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from autograder.base.errors import CourseError
from autograder.course.lab_folders import LabFolders, checkout_folders, notebooks_in
from autograder.course.settings import Settings, read_settings
from autograder.course.store.database import Store

SETTINGS_FILES = ("course.toml", "nbgrader_config.py")
INDEX = "source/README.md"
# What git must not carry: the secret, students' work and their marks.
PRIVATE = (
    "/.bayeslab/",
    "/gradebook.db*",
    "/submitted/",
    "/autograded/",
    "/feedback/",
    "/exports/",
    "/backups/",
    "/roster.csv",
    "/roster.xlsx",
    "/groups.csv",
    "/groups.xlsx",
)


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Course":
        """The course that `folder` is in."""
        for root in (folder.resolve(), *folder.resolve().parents):
            if (root / "nbgrader_config.py").is_file() and (root / "source").is_dir():
                return cls(root)
        raise CourseError(
            f"{folder.resolve()} is not in a course folder (one with nbgrader_config.py and "
            "source/). Change to one, or make one with `bayeslab init DIR`. In a course of stock "
            "nbgrader's, run `bayeslab adopt`."
        )

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root / "course.toml")

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def store(self) -> Store:
        return Store(self.gradebook)

    @cached_property
    def secret(self) -> str:
        return self.store.secret()

    @property
    def format_file(self) -> Path:
        """git carries this and not the store, so a clone knows that its store is missing."""
        return self.root / "bayeslab.format"

    @property
    def cache(self) -> Path:
        """What can be made again, and the locks."""
        return _private(self.root / ".bayeslab")

    @property
    def backups(self) -> Path:
        return _private(self.root / "backups")

    def lock(self, name: str) -> FileLock:
        return FileLock(self.cache / f"{name}.lock")

    @property
    def roster(self) -> Path:
        return self._sheet("roster")

    @property
    def groups(self) -> Path:
        return self._sheet("groups")

    def _sheet(self, name: str) -> Path:
        text, workbook = self.root / f"{name}.csv", self.root / f"{name}.xlsx"
        if text.exists() and workbook.exists():
            raise CourseError(f"The course has both {text.name} and {workbook.name}. Keep one.")
        return workbook if workbook.exists() else text

    @property
    def is_checkout(self) -> bool:
        """The project's own folder is a course too, whose labs are those that ship."""
        return (self.root / "autograder" / "labs").is_dir()

    def lab_names(self) -> list[str]:
        folders = (self.root / "source").glob("*")
        return sorted(path.name for path in folders if self.has_lab(path.name))

    def has_lab(self, lab: str) -> bool:
        return not lab.startswith(".") and bool(notebooks_in(self.root / "source" / lab))

    def labs_in_use(self) -> list[str]:
        """Those for which anything has been handed in or decided, or that course.toml names."""
        found = set(self.store.labs())
        found.update(filter(self.submitted_students, set(self.lab_names()) - found))
        names = sorted({*found, *self.lab_names()})
        for key in self.settings.labs:
            started = [name for name in names if name.lower().startswith(key.lower())]
            found.update([key] if key in names else started)
        return sorted(found)

    def find_lab(self, prefix: str) -> str:
        return find_name(prefix, self.lab_names())

    def find_known_lab(self, prefix: str) -> str:
        """A lab that has left source/ still has its marks."""
        names, stored = self.lab_names(), self.store.labs()
        if prefix not in stored and any(name.lower().startswith(prefix.lower()) for name in names):
            return find_name(prefix, names)
        return find_name(prefix, sorted({*names, *stored}))

    def folders(self, lab: str) -> LabFolders:
        own = LabFolders(
            self.source(lab).parent, self.own_tests(lab), self.root / "translations" / lab
        )
        return checkout_folders(self.root, own) if self.is_checkout else own

    def source(self, lab: str) -> Path:
        return self.root / "source" / lab / f"{lab}.ipynb"

    def own_tests(self, lab: str) -> Path:
        """Outside source/, all of whose files go to students."""
        return self.root / "hidden_tests" / lab

    def as_shipped(self, lab: str) -> Path:
        """The lab as the package had it, by which `upgrade` tells the instructor's edits."""
        return self.root / "as_shipped" / f"{lab}.zip"

    @property
    def index(self) -> Path:
        """The students' page about all the labs."""
        return self.root / INDEX

    @property
    def index_as_shipped(self) -> Path:
        return self.root / "as_shipped" / self.index.name

    def export(self, name: str) -> Path:
        return self.root / "exports" / name

    def submitted(self, student: str, lab: str) -> Path:
        return self.root / "submitted" / student / lab / f"{lab}.ipynb"

    def submitted_students(self, lab: str) -> list[str]:
        return self.students_with("submitted", lab)

    def students_with(self, folder: str, path: str) -> list[str]:
        """Those who have this path in their part of submitted/, autograded/ or feedback/."""
        top = self.root / folder
        names = os.listdir(top) if top.is_dir() else []  # noqa: PTH208 (a glob takes five times as long)
        return sorted(name for name in names if os.path.exists(f"{top}/{name}/{path}"))  # noqa: PTH110

    def autograded(self, student: str, lab: str) -> Path:
        return self.root / "autograded" / student / lab / f"{lab}.ipynb"

    def feedback(self, student: str, lab: str) -> Path:
        return self.root / "feedback" / student / lab / f"{lab}.html"


def find_name(prefix: str, names: Collection[str]) -> str:
    matches = [name for name in names if name.lower().startswith(prefix.lower())]
    if prefix in names or len(matches) == 1:
        return prefix if prefix in names else matches[0]
    problem = "matches several labs" if matches else "matches no lab. The labs are"
    raise CourseError(f"{prefix!r} {problem}: {', '.join(matches or names) or 'none yet'}")


def _private(folder: Path) -> Path:
    """The folder ignores itself, whatever the course's own .gitignore says."""
    if not (folder / ".gitignore").exists():
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder
