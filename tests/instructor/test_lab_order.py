"""A lab may not open before those whose answers it shows are due."""

from datetime import UTC, datetime

import pytest
from courses import CHECKOUT, LAB1, new_course
from week import LAB, cli

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.course.shown_answers import labs_shown_by
from autograder.operations.lab_order import require_in_order
from autograder.operations.own_labs import new_lab
from autograder.operations.site.timetable import opening

LAB0 = "lab00_prediction"


@pytest.fixture
def root(tmp_path):
    root = new_course(tmp_path / "course", [LAB0, LAB1]).root
    (root / "roster.csv").write_text("id,name\na,Sample A\n")
    return root


def dated(root, later, earlier="", due="2090-01-10"):
    (root / "course.toml").write_text(
        f'time_zone = "UTC"\n[labs.lab01]\n{later}\n[labs.lab00]\ndeadline = "{due}"\n{earlier}'
    )
    return Course(root)


def test_a_shipped_lab_shows_only_earlier_ones_and_the_model_is_lab_0_s():
    for name in CHECKOUT.lab_names():
        shown = labs_shown_by(CHECKOUT, name)
        assert all(other < name for other in shown)
        assert LAB0 in shown or "labkit/model.py" not in load_lab(CHECKOUT, name).kit, name


def test_dates_are_refused_while_anyone_has_the_earlier_lab_to_do(root):
    for later, earlier, words in [
        ('opens = "2090-01-10"', "", f"open 2090-01-10 00:00, but it shows answers of {LAB0}"),
        ("opens = true", "", "would open now"),
        ('deadline = "2090-01-10"', "", "Set labs.lab01.deadline later"),
        ('opens = "2090-01-11"', "extensions = { a = 2 }", "2090-01-12 23:59 for a"),
        ('opens = "2090-01-11"', 'extensions = { a = "2090-02-01" }', "2090-02-01 23:59 for a"),
        ('opens = "2090-01-11"', "[extensions]\na = 1", "2090-01-11 23:59 for a"),
    ]:
        with pytest.raises(CourseError, match=words):
            require_in_order(dated(root, later, earlier), LAB1)
    with pytest.raises(CourseError, match="shows answers"):
        cli(root, "release", "lab01")
    said = cli(root, "status")
    assert f"{LAB1} is held back" in said
    assert f"{LAB0} is held back" not in said
    for later in ('opens = "2090-01-11"', "opens = false", 'deadline = "2090-01-17"'):
        require_in_order(dated(root, later), LAB1)
    require_in_order(dated(root, "opens = true", due="2001-01-01"), LAB1)


def test_a_granted_extension_counts_until_the_later_lab_has_opened(root):
    (root / "release" / LAB1).mkdir(parents=True)
    dated(root, 'opens = "2090-01-12"')
    cli(root, "extend", "lab00", "a", "1")
    with pytest.raises(CourseError, match=f"{LAB1} shows this lab's answers"):
        cli(root, "extend", "lab00", "a", "2")
    with pytest.raises(CourseError, match="for a, who has an extension"):
        require_in_order(dated(root, 'opens = "2090-01-11"'), LAB1)
    assert opening(dated(root, ""), LAB1).time == datetime(2090, 1, 12, tzinfo=UTC)

    course = dated(root, 'opens = "2001-01-02"', due="2001-01-01")
    cli(root, "extend", "lab00", "a", "2090-01-01")
    require_in_order(course, LAB1)
    assert opening(dated(root, "", due="2001-01-01"), LAB1).time.year == 2001


def test_an_own_lab_names_what_it_shows_and_an_older_course_has_the_package_s_list(root):
    new_lab(course := Course(root), LAB)
    (course.own_tests(LAB1) / "shows.txt").unlink()
    assert labs_shown_by(course, LAB1) == [LAB0]
    (course.own_tests(LAB) / "shows.txt").write_text("\ufeffLab01 # its tails\r\n\r\nlab05\r\n")
    assert labs_shown_by(course, LAB) == [LAB1]
    (course.own_tests(LAB) / "shows.txt").write_text("lab_1")
    with pytest.raises(CourseError, match=r"shows\.txt: 'lab_1' matches no lab"):
        labs_shown_by(course, LAB)
