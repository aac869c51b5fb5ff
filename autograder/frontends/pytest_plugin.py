"""Lets pytest run a lab's hidden tests against one notebook.

pytest --pyargs autograder.labs.lab01_thresholds --notebook PATH
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--notebook",
        type=Path,
        help="the notebook for bayeslab's hidden tests (default: the lab's model answers)",
    )


def pytest_collection(session: pytest.Session) -> None:
    """A course's own copy of a lab's hidden tests is run in place of the shipped ones."""
    for position, argument in enumerate(session.config.args):
        if shipped := re.fullmatch(r"autograder\.labs\.(\w+)", argument):
            from autograder.course.folder import Course

            for root in (Path.cwd(), *Path.cwd().parents):
                if (own := Course(root).own_tests(shipped[1])).is_dir():
                    session.config.args[position] = str(own)
                    break


@pytest.fixture(scope="module")
def submission(request: pytest.FixtureRequest) -> Iterator[Any]:
    # Every pytest run in this environment loads the plugin, so the grader is imported late.
    from autograder.base.errors import CourseError, SubmissionError
    from autograder.frontends.inspection import inspected

    lab = Path(request.path).parent.name
    try:
        with inspected(lab, request.config.getoption("--notebook")) as notebook:
            yield notebook
    except (CourseError, SubmissionError) as error:
        pytest.exit(str(error), returncode=2)
