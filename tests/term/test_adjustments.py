"""One student's whole lab, handed in or not."""

import pytest
from terms import canvas
from week import read_rows

from autograder.base.errors import CourseError

REASON = "--reason", "In hospital <script>alert(1)</script>"


def test_an_adjustment_follows_its_student_and_is_kept_in_history(term):
    course = term(2)
    course.grade(0, {canvas("sampleann", 11): 3, canvas("kimbo", 12): 3})
    course.grade(1, {canvas("kimbo", 12): 3})
    assert "no total → 5" in course.cli("adjust", "lab01", "sampleann_11", "--total", 5, *REASON)
    assert course.lab_totals(1) == {"kimbo_12": 3, "sampleann_11": 5}
    assert "total set to 5" in course.cli("history", "lab01", "sampleann_11")

    course.grade(1, {canvas("otherann", 11): (1, "Unmarked")})
    assert course.lab_totals(1) == {"kimbo_12": 3, "otherann_11": 5}
    assert "In hospital" in course.page(1, "otherann_11")
    assert "<script" not in course.page(1, "otherann_11")
    course.cli("adjust", "lab01", "sampleann_11", "--excuse", *REASON)
    assert course.totals()["sampleann_11"] == "50"
    assert "excused → no total" in course.cli("adjust", "lab01", "otherann_11", "--clear", *REASON)
    told = course.cli("history", "lab01", "otherann_11")
    assert told.index("total set") < told.index("excused") < told.index("taken back")


def test_a_lab_can_be_excused_before_anyone_hands_it_in(term):
    course = term(2)
    course.roster(["id"], "a", "b")
    course.cli("adjust", "lab01", "a", "--excuse", *REASON)
    course.grade(0, {"a/lab.ipynb": 3, "b/lab.ipynb": 3})
    assert course.totals() == {"a": "50", "b": "50"}
    course.grade(1, {"a/lab.ipynb": 0, "b/lab.ipynb": 0})
    assert course.totals() == {"a": "50", "b": "25"}


def test_one_member_of_a_group_is_adjusted_alone(term):
    course = term(2)
    members = [[f"{who}@x.example", f"Sample {who}", "Red", "lab01"] for who in "ab"]
    course.roster(["email", "name", "group", "lab"], *members, name="groups.csv")
    course.grade(0, {canvas("samplea", 1): 3, canvas("sampleb", 2): 0})
    course.grade(1, {canvas("samplea", 1): 3})
    assert "Total <b>3 / 6" in course.page(1, "Red")
    course.cli("adjust", "lab01", "b@x.example", "--add", -1.5, *REASON)
    assert list(course.totals().values()) == ["50", "12.5"]
    assert "Total <b>" not in course.page(1, "Red")
    assert "hospital" not in course.page(1, "Red")


def test_the_platform_s_sheet_agrees(term):
    course = term(1, '[term]\nmissing = "zero"')
    people = [[f"Sample, {c}", n, c, "A", "4" * (c == "e")] for n, c in enumerate("abcdef", 1)]
    header = ["Student", "ID", "SIS Login ID", "Section", "Lab 0 (77)"]
    sheet = course.roster(header, ["Points Possible", "", "", "", 12], *people)
    course.grade(0, {canvas("samplea", 1): 3, canvas("sampleb", 2): 3})
    for who, *options in (
        ["a", "--add", -1],
        ["b", "--excuse"],
        ["c", "--total", 6],
        ["f", "--excuse"],
    ):
        course.cli("adjust", "lab00", who, *options, *REASON)
    course.cli("export", "--to", "canvas", "--template", sheet, "--output", "filled.csv")
    marks = [row["Lab 0 (77)"] for row in read_rows(course.root / "filled.csv")]
    assert marks[1:] == ["4.00", "EX", "12.00", "0.00", "4", "EX"]


def test_a_slip_of_the_hand_is_refused_and_stores_nothing(term):
    course = term(1)
    course.roster(["id"], "a", "b", "c")
    course.grade(0, {"a/lab.ipynb": 3, "c/lab.ipynb": 3})
    for cause, arguments in {
        "from 0 to 6": ["a", "--total", 60],
        "not nan": ["a", "--add", "nan"],
        "Give one of": ["a", "--add", 1, "--excuse"],
        "no total to add to": ["b", "--add", 1],
        "no adjustment": ["a", "--clear"],
        "on no roster": ["z", "--excuse"],
    }.items():
        with pytest.raises(CourseError, match=cause):
            course.cli("adjust", "lab00", *arguments, *REASON)
    assert course.lab_totals(0) == {"a": 3, "b": None, "c": 3}
