import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    """One course and one warm parent, for tests that grade without recording."""
    # Imported here because pytest also loads this file when it only runs a lab's hidden tests.
    from courses import Bench, new_course

    from autograder.steps.run.sandbox import Sandbox

    # test_installations.py names a folder that already holds the virtual environment.
    folder = os.environ.get("BAYESLAB_TEST_COURSE") or tmp_path_factory.mktemp("bench") / "course"
    course = new_course(Path(folder))
    with Sandbox(course) as sandbox:
        yield Bench(course, sandbox)


@pytest.fixture
def course(tmp_path, bench):
    """A course of the test's own, with an empty gradebook."""
    return bench.spare_course(tmp_path / "course")


@pytest.fixture
def tiny(tmp_path, bench):
    """A course with one small lab of its own."""
    from week import Tiny

    return Tiny(tmp_path / "course", bench)
