import pytest
from courses import Bench, new_course
from plain_lab import add_plain_lab


@pytest.fixture(scope="session")
def plain(bench, tmp_path_factory):
    """A course with a plain-Python lab, on the shared warm parent."""
    course = new_course(tmp_path_factory.mktemp("plain") / "course")
    add_plain_lab(course)
    return Bench(course, bench.sandbox)
