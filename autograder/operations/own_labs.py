"""Starts a lab of the instructor's own, or their own copy of a shipped lab's hidden tests."""

import re
import tempfile
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.course.folder import Course
from autograder.course.hidden_tests import shipped_tests

STARTER = Path(str(files("autograder.operations") / "starter"))


def new_lab(course: Course, name: str) -> list[Path]:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,63}", name):
        raise CourseError(
            f"{name!r} cannot name a lab. Use up to 64 letters, digits and underscores, starting "
            "with a letter, as in lab12_mixtures."
        )
    source, tests = course.source(name), course.own_tests(name)
    for folder in (source.parent, tests):
        if folder.exists():
            raise CourseError(f"{folder} already exists. Choose another name.")
    notebook = (STARTER / "lab.ipynb").read_text(encoding="utf-8").replace("LAB_NAME", name)
    _write_folder(tests, {"__init__.py": "", "test_tasks.py": _text(STARTER / "test_tasks.py")})
    _write_folder(source.parent, {source.name: notebook})
    return [source, tests / "test_tasks.py"]


def copy_tests(course: Course, lab: str) -> Path:
    """Leaves a copy that is already there as it is."""
    target = course.own_tests(lab)
    if not target.exists():
        if not shipped_tests(lab).is_dir():
            raise CourseError(f"{lab} is not a shipped lab. Write its hidden tests in {target}")
        package = rf"\bfrom autograder\.labs\.{lab}\b\.?"
        paths = shipped_tests(lab).glob("*.py")
        _write_folder(target, {p.name: re.sub(package, "from .", _text(p)) for p in paths})
    return target


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _write_folder(target: Path, texts: Mapping[str, str]) -> None:
    """Half of a lab's tests would still load, so the folder appears whole."""
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        for name, text in texts.items():
            write_whole(Path(folder, "new", name), text.encode())
        Path(folder, "new").rename(target)
