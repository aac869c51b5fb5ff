"""A course in format 2, with upgraded labs, a group, adjustments and a marker's link."""

import pytest
from courses import LAB1
from records import old_course
from week import cli, read_rows

from autograder.course.folder import Course
from autograder.course.store.database import FORMAT
from autograder.operations.access import holder_of
from autograder.operations.grade import grade_class
from autograder.operations.opening import open_course


@pytest.fixture
def root(tmp_path):
    return old_course(2, tmp_path)


def as_before(root):
    cli(root, "export", "--output", "now.csv")
    cli(root, "export", "--term", "--output", "term-now.csv")
    pairs = [("now.csv", "exported.csv"), ("term-now.csv", "term.csv")]
    return all(read_rows(root / now) == read_rows(root / then) for now, then in pairs)


def test_it_opens_whole(root):
    assert Course(root).store.format() == 2
    assert as_before(root)
    assert Course(root).store.format() == FORMAT == int(Course(root).format_file.read_text())
    [invited] = read_rows(root / "links.csv")
    assert holder_of(Course(root), invited["link"].rpartition("/")[2]).person == "Mo"


def test_a_migration_that_stopped_half_way_is_finished(root):
    Course(root).store.raise_format()
    assert open_course(root).format_file.read_text() == f"{FORMAT}\n"


def test_its_labs_grade_to_the_same_marks(root, bench):
    for lab in (LAB1, "lab04_bayes_factors"):
        outcome = grade_class(open_course(root), bench.sandbox, lab)
        assert (outcome.moved, outcome.unchanged, outcome.grader_faults) == ([], 0, [])
    assert as_before(root)
