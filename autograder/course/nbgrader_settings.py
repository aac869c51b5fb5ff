"""What a course's nbgrader_config.py says about its assignments."""

import fnmatch
import functools
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from autograder.base.errors import CourseError

if TYPE_CHECKING:
    from traitlets.config.loader import Config

CONFIG = "nbgrader_config.py"
# The sections that decide what a notebook's release, and so its tests, will be.
OF_NOTEBOOKS = ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "InstantiateTests")


@dataclass(frozen=True)
class NbgraderSettings:
    root: Path
    config: "Config"

    def get(self, section: str, name: str, default: Any) -> Any:
        """With any `.append(...)` in the file applied to the default."""
        value = self.config[section].get(name, default)
        return value.get_value(default) if hasattr(value, "get_value") else value

    def frame(self, end: str) -> list[Path]:
        """The notebook that is the "header" or the "footer" of each, if there is one."""
        name = self.get("IncludeHeaderFooter", end, "")
        return [self.root / name] if name else []

    @property
    def autotests(self) -> Path:
        return self.root / str(self.get("InstantiateTests", "autotest_filename", "autotests.yml"))

    @property
    def shared_files(self) -> list[Path]:
        """Those outside an assignment's folder that go into it."""
        paths = [*self.frame("header"), *self.frame("footer"), self.autotests]
        return [path for path in paths if path.is_file()]

    def ignores(self, name: str) -> bool:
        """Whether a file of an assignment is kept from its release, and from grading."""
        patterns = self.get("CourseDirectory", "ignore", ["*.pyc", "feedback"])
        parts = PurePosixPath(name).parts
        return any(fnmatch.fnmatchcase(part, pattern) for part in parts for pattern in patterns)

    def students_own(self, lab: str) -> list[str]:
        """Files that are handed out, and of which a student's own version is graded."""
        return list(self.get("Autograde", "exclude_overwriting", {}).get(lab, []))

    def as_text(self, lab: str, spent: bool = False) -> str:
        """A config file with only what the marks of one assignment depend on.

        It is `spent` for notebooks that have been read with it, and have the usual delimiters.
        """
        lines = [
            f"c.{section}.{name} = {self.get(section, name, {})!r}"
            for section in OF_NOTEBOOKS
            for name, value in self.config[section].items()
            if isinstance(value, str | bool) or name == "code_stub"
            if not (spent and name.endswith("delimeter"))
        ]
        lines.append(f"c.Autograde.exclude_overwriting = { ({lab: self.students_own(lab)})!r}")
        return "\n".join(lines) + "\n"


def nbgrader_settings(root: Path) -> NbgraderSettings:
    path = root / CONFIG
    return _read(root, path.read_bytes() if path.is_file() else b"")


@functools.lru_cache(maxsize=8)
def _read(root: Path, content: bytes) -> NbgraderSettings:
    from traitlets.config.loader import Config, PyFileConfigLoader

    try:
        config = PyFileConfigLoader(CONFIG, str(root)).load_config() if content else Config()
    except Exception as error:
        raise CourseError(f"{root / CONFIG}: {type(error).__name__}: {error}") from error
    return NbgraderSettings(root, config)
