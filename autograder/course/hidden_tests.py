"""Loads the tasks from a lab's hidden tests."""

import pkgutil
import traceback

from autograder.base.errors import CourseError
from autograder.course.importing import LabModules
from autograder.rule import Task


def load_tasks(modules: LabModules) -> list[Task]:
    folder = modules.folders.tests
    if not folder.is_dir():
        raise CourseError(f"{modules.folders.name} has no hidden tests: expected them in {folder}")
    try:
        loaded = [modules.test_module(found.name) for found in pkgutil.iter_modules([str(folder)])]
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{f.filename}, line {f.lineno}" for f in frames if str(folder) in f.filename]
        where = places[-1] if places else folder
        raise CourseError(f"{where}: {type(error).__name__}: {error}") from error
    values = (value for module in loaded for value in vars(module).values())
    tasks = list(dict.fromkeys(value for value in values if isinstance(value, Task)))
    if len({task.function for task in tasks}) < len(tasks):
        raise CourseError(
            f"{folder} has two tasks for one function. Its files must import each other as in "
            "`from .test_tasks import ...`, and not from the shipped tests."
        )
    return tasks
