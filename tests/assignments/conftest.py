import itertools

import pytest
from assignments import Assignment


@pytest.fixture(scope="session")
def assigned(bench, tmp_path_factory):
    """Makes an assignment out of its files."""
    course = bench.spare_course(tmp_path_factory.mktemp("assigned") / "course", [])
    numbers = itertools.count()
    return lambda files, name="": Assignment(
        course, bench.sandbox, name or f"a{next(numbers)}", files
    )
