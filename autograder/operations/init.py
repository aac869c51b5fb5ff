"""Makes a new course folder from the labs that ship with the package."""

import shutil
from importlib.resources import files
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.course.folder import Course

IGNORED = (
    "/.bayeslab/\n/gradebook.db*\n/submitted/\n/autograded/\n/feedback/\n/exports/\n/roster.csv\n"
)


def shipped_course() -> Path:
    """A wheel carries the course inside the package. In a checkout it is the checkout."""
    package = Path(str(files("autograder")))
    return package / "shipped" if (package / "shipped").is_dir() else package.parent


def create_course(folder: Path) -> Course:
    if folder.exists() and (not folder.is_dir() or any(_visible(folder))):
        raise CourseError(f"{folder} already exists and is not empty. Choose a new folder.")
    shipped = shipped_course()
    clutter = shutil.ignore_patterns(".*", "__pycache__")
    shutil.copytree(shipped / "source", folder / "source", ignore=clutter)
    for name in ("nbgrader_config.py", "course.toml"):
        shutil.copyfile(shipped / name, folder / name)
    with (folder / ".gitignore").open("a") as ignored:
        ignored.write(IGNORED)
    (folder / "submitted").mkdir()
    course = Course(folder.resolve())
    course.secret  # noqa: B018 (made on first use)
    return course


def _visible(folder: Path) -> list[Path]:
    """A new repository or a virtual environment does not make a folder occupied."""
    paths = folder.iterdir()
    return [p for p in paths if not p.name.startswith(".") and not (p / "pyvenv.cfg").exists()]
