"""Starts a lab of the instructor's own, and finds the hidden tests that they may edit."""

import re
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import write_folder
from autograder.course.folder import Course
from autograder.course.lab_folders import files_in
from autograder.course.whole_lab import own_labkit, restore_deleted

STARTER = Path(__file__).with_name("starter")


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
    notebook = (STARTER / "lab.ipynb").read_bytes().replace(b"LAB_NAME", name.encode())
    starter_tests = (STARTER / "test_tasks.py").read_bytes()
    write_folder(tests, {"__init__.py": b"", "test_tasks.py": starter_tests})
    write_folder(source.parent, {source.name: notebook})
    own_labkit(course, name)
    return [source, tests / "test_tasks.py"]


def editable_tests(course: Course, lab: str) -> Path:
    """A course has its own already. The checkout gets a copy, so that git sees no change."""
    restore_deleted(course, lab)
    found, target = course.folders(lab).tests, course.own_tests(lab)
    if not found.is_dir():
        raise CourseError(f"{lab} is not a shipped lab. Write its hidden tests in {target}")
    if found != target:
        write_folder(target, {name: path.read_bytes() for name, path in files_in(found).items()})
    return target
