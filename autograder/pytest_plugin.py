"""Lets pytest run a lab's hidden tests against one notebook.

pytest --pyargs autograder.labs.lab01_thresholds --notebook PATH
"""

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


@pytest.fixture(scope="module")
def submission(request: pytest.FixtureRequest) -> Iterator[Any]:
    # Every pytest run in this environment loads the plugin, so the grader is imported late.
    from autograder.errors import CourseError, SubmissionError
    from autograder.inspection import inspected

    lab = Path(request.path).parent.name
    try:
        with inspected(lab, request.config.getoption("--notebook")) as notebook:
            yield notebook
    except (CourseError, SubmissionError) as error:
        pytest.exit(str(error), returncode=2)
