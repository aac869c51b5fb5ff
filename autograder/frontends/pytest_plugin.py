"""Lets pytest run a lab's hidden tests against one notebook, in a course and nowhere else.

pytest hidden_tests/lab01_thresholds --notebook PATH

Every pytest run in this environment loads this file, so it imports the grader late.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

COURSE = pytest.StashKey[Path]()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    places = [Path.cwd(), *(Path(word.partition("::")[0]) for word in sys.argv[1:] if "/" in word)]
    if root := next(filter(None, map(_course_around, places)), None):
        parser.addoption(
            "--notebook",
            type=Path,
            help="the notebook for bayeslab's hidden tests (default: the lab's model answers)",
        )
        pluginmanager.register(InCourse(root))


def _course_around(place: Path) -> Path | None:
    for root in (place.absolute(), *place.absolute().parents):
        try:
            if b"autograder." in (root / "nbgrader_config.py").read_bytes():
                return root.resolve()
        except OSError:
            continue
    return None


class InCourse:
    def __init__(self, root: Path) -> None:
        self._root = root

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[COURSE] = self._root

    def pytest_collection(self, session: pytest.Session) -> None:
        """`--pyargs autograder.labs.LAB` means the course's own copy of those tests."""
        for position, argument in enumerate(session.config.args):
            if shipped := re.fullmatch(r"autograder\.labs\.(\w+)", argument):
                own = self._root / "hidden_tests" / shipped[1]
                session.config.args[position] = str(own) if own.is_dir() else argument

    def pytest_pycollect_makemodule(self, module_path: Path, parent: Any) -> pytest.Module | None:
        if module_path.resolve().parent.parent == self._root / "hidden_tests":
            return HiddenTests.from_parent(parent, path=module_path)
        return None

    @pytest.fixture(scope="module")
    @classmethod
    def submission(cls, request: pytest.FixtureRequest) -> Iterator[Any]:
        from autograder.base.errors import CourseError, SubmissionError
        from autograder.frontends.inspection import inspected

        lab, path = request.path.parent.name, request.config.getoption("--notebook")
        try:
            with inspected(request.config.stash[COURSE], lab, path) as notebook:
                yield notebook
        except (CourseError, SubmissionError) as error:
            pytest.exit(str(error), returncode=2)


class HiddenTests(pytest.Module):
    """Imported as grading imports it, with the lab's own labkit."""

    def _getobj(self) -> ModuleType:
        from autograder.course.folder import Course
        from autograder.course.importing import LabModules
        from autograder.rule import Value

        path = self.path.resolve()
        folders = Course(path.parents[2]).folders(path.parent.name)
        module = LabModules(folders, folders.version()).test_module(path.stem)
        for value in list(vars(module).values()):
            if isinstance(value, Value):  # which needs no test written for it
                vars(module).setdefault(value.test.__name__, value.test)
        return module
