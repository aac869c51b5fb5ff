"""A course folder: where things are, its secret and its settings."""

import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.course.settings import Settings, read_settings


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
            "source/). Change to one, or make one with `bayeslab init DIR`."
        )

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.root / "course.toml")

    @cached_property
    def state(self) -> Path:
        """The grader's own files. The folder ignores itself, so the secret is never committed."""
        folder = self.root / ".bayeslab"
        if not (folder / ".gitignore").exists():
            folder.mkdir(mode=0o700, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
        return folder

    @cached_property
    def secret(self) -> str:
        path = self.state / "secret"
        with self.lock("secret"):
            if not path.exists():
                write_whole(path, secrets.token_hex(32).encode())
        return path.read_text().strip()

    def lock(self, name: str) -> FileLock:
        return FileLock(self.state / f"{name}.lock")

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    def lab_names(self) -> list[str]:
        folders = (self.root / "source").iterdir()
        return sorted(path.name for path in folders if (path / f"{path.name}.ipynb").is_file())

    def find_lab(self, prefix: str) -> str:
        names = self.lab_names()
        matches = [name for name in names if name.lower().startswith(prefix.lower())]
        if prefix in names or len(matches) == 1:
            return prefix if prefix in names else matches[0]
        problem = "matches several labs" if matches else "matches no lab. The labs are"
        raise CourseError(f"{prefix!r} {problem}: {', '.join(matches or names)}")

    def source(self, lab: str) -> Path:
        return self.root / "source" / lab / f"{lab}.ipynb"

    def own_tests(self, lab: str) -> Path:
        """Outside source/, all of whose files go to students."""
        return self.root / "hidden_tests" / lab

    def export(self, name: str) -> Path:
        return self.root / "exports" / name

    def submitted(self, student: str, lab: str) -> Path:
        return self.root / "submitted" / student / lab / f"{lab}.ipynb"

    def autograded(self, student: str, lab: str) -> Path:
        return self.root / "autograded" / student / lab / f"{lab}.ipynb"

    def feedback(self, student: str, lab: str) -> Path:
        return self.root / "feedback" / student / lab / f"{lab}.html"

    def result(self, student: str, lab: str) -> Path:
        return self.state / "results" / lab / f"{student}.json"
