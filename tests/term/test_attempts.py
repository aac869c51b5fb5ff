"""The best attempt counts only once no other can beat it."""

from datetime import datetime

from terms import blackboard, canvas
from week import QUESTION

from autograder.course.folder import Course

BEST = '[term]\nattempt = "best"\n'


def test_the_setting_can_change_after_grading(term):
    course = term(1)
    for order, work in enumerate([2, 4, 1, b"{"], 1):
        course.grade(0, {canvas("kimbo", 12, order): work})
    assert course.lab_totals(0) == {"kimbo_12": None}
    course.settings(BEST)
    assert course.lab_totals(0) == {"kimbo_12": 4}
    course.grade(0)
    assert "Total <b>4 / 6" in course.page(0, "kimbo_12")
    assert "return 4" in Course(course.root).autograded("kimbo_12", course.labs[0]).read_text()
    course.cli("withdraw", "lab00", 2)
    assert course.lab_totals(0) == {"kimbo_12": 2}


def test_an_older_download_given_later_is_graded_too(term):
    course = term(1, BEST)
    for order, points in ((3, 2), (1, 3), (2, 1)):
        course.grade(0, {canvas("kimbo", 12, order): points})
    assert course.lab_totals(0) == {"kimbo_12": 3}
    assert "Total <b>3 / 6" in course.page(0, "kimbo_12")


def test_a_written_answer_is_marked_only_if_its_attempt_could_win(term):
    course = term(1, BEST)
    for order, work in enumerate([(4, "First"), (3, "Second"), (0, "Third")], 1):
        course.grade(0, {canvas("kimbo", 12, order): work})
    course.cli("override", "lab00", "kimbo_12", QUESTION, 0, "--reason", "Wrong.")
    assert course.lab_totals(0) == {"kimbo_12": None}
    course.cli("override", "lab00", "kimbo_12", QUESTION, 2, "--reason", "Right.")
    assert course.lab_totals(0) == {"kimbo_12": 5}


def test_lateness_and_slip_days_decide_which_is_best(term):
    due = '[labs.lab00]\ndeadline = "2020-01-01"\n[labs.lab01]\ndeadline = "2020-02-01"\n'
    course = term(2, f"[late]\npercent_per_day = 50\n{due}{BEST}slip_days = 1")
    for day, points in ((1, 3), (2, 4)):
        course.grade(1, {blackboard(who, datetime(2020, 2, day)): points for who in "ab"})
    assert course.lab_totals(1) == {"a": 4, "b": 4}
    days = {"a": 1, "b": 2}
    course.grade(0, {blackboard(who, datetime(2020, 1, day)): 4 for who, day in days.items()})
    assert course.lab_totals(1) == {"a": 4, "b": 3}
    assert "Total <b>3 / 6" in course.page(1, "b")
