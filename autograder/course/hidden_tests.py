"""Finds and imports a lab's hidden tests. The course's own win over the shipped ones."""

import hashlib
import importlib
import pkgutil
import sys
import traceback
from importlib.machinery import ModuleSpec
from importlib.resources import files
from importlib.util import module_from_spec
from pathlib import Path
from unittest.mock import patch

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.rule import Task


def shipped_tests(lab: str) -> Path:
    return Path(str(files("autograder.labs") / lab))


def tests_folder(course: Course, lab: str) -> Path:
    for folder in (course.own_tests(lab), shipped_tests(lab)):
        if folder.is_dir():
            return folder
    raise CourseError(f"{lab} has no hidden tests: expected the folder {course.own_tests(lab)}")


def load_tasks(folder: Path) -> list[Task]:
    if folder == shipped_tests(folder.name):
        return _tasks(f"autograder.labs.{folder.name}", folder)
    try:
        # Bytecode is trusted by the file's size and second, which a quick edit can leave as is.
        with patch.object(sys, "dont_write_bytecode", True):
            tasks = _tasks(_own_package(folder), folder)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{f.filename}, line {f.lineno}" for f in frames if str(folder) in f.filename]
        where = places[-1] if places else folder
        raise CourseError(f"{where}: {type(error).__name__}: {error}") from error
    if len({task.function for task in tasks}) < len(tasks):
        raise CourseError(
            f"{folder} has two tasks for one function. Its files must import each other as in "
            "`from .test_tasks import ...`, and not from the shipped tests."
        )
    return tasks


def _own_package(folder: Path) -> str:
    """Named by place and content, so that a long-lived process sees an edit."""
    content = [bytes(folder), *(path.read_bytes() for path in sorted(folder.glob("*.py")))]
    name = "hidden_tests_" + hashlib.sha256(b"\0".join(content)).hexdigest()[:16]
    if name not in sys.modules:
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[name] = module_from_spec(spec)
        importlib.invalidate_caches()
    return name


def _tasks(package: str, folder: Path) -> list[Task]:
    modules = [
        importlib.import_module(f"{package}.{module.name}")
        for module in pkgutil.iter_modules([str(folder)])
    ]
    found = (value for module in modules for value in vars(module).values())
    return list(dict.fromkeys(value for value in found if isinstance(value, Task)))
