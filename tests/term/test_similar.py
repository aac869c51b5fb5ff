"""Planted copies come first, and what is innocent is not listed."""

import contextlib
import re

import pytest
from alike import AlikeClass
from courses import CHECKOUT, LAB1, submit
from typer.testing import CliRunner

from autograder.course.edition import edition
from autograder.course.folder import Course
from autograder.frontends.cli.commands import app
from autograder.operations.marking import catch_up
from autograder.operations.sample_class import correct_answers, filled_in
from autograder.operations.similar import similar

ESSAY = (
    "When the dispatcher plugs in one estimate she forgets how little two hundred orders reveal "
    "about rainy evenings, so her tail probability comes out too small and she promises customers "
    "more than the couriers can deliver. Averaging over draws keeps that doubt in the forecast."
)
UNUSUAL = """def simulated_se(hits):
    count, mean, squares = 0, 0.0, 0.0
    values = [float(hit) for hit in reversed(list(hits))]
    for value in values:
        count += 1
        step = value - mean
        mean += step / count
        squares += step * (value - mean)
    return (squares / max(count - 1, 1) / count) ** 0.5
"""
QUICK = [(LAB1, "zh")]
CLASSES = [
    pytest.param(lab, language, marks=() if (lab, language) in QUICK else pytest.mark.slow)
    for lab in CHECKOUT.lab_names()
    for language in ("en", "zh")
]


def compared(course, lab, answers):
    for student, cells in answers.items():
        submit(course, student, filled_in(lab, cells), lab.name)
    catch_up(course, lab.name)
    return similar(course, lab.name, 50, None)[1]


@pytest.mark.parametrize(("name", "language"), CLASSES)
def test_planted_copies_are_the_top_pairs(bench, tmp_path, name, language):
    made = AlikeClass(bench.lab(name), language, 200, seed=1)
    found = compared(bench.spare_course(tmp_path / "course", [name]), made.lab, made.answers)
    assert {frozenset([pair.one, pair.other]) for pair in found.pairs[:10]} == made.planted
    assert found.like_model[0].one == made.paster


def test_short_answers_the_lab_s_text_and_what_many_share_make_no_pair(bench, course):
    lab = bench.lab()
    first, second, third = lab.written[:3]
    answers = {f"s{n}": correct_answers(lab, 0) | {third: ESSAY * (n > 12)} for n in range(20)}
    for student in ("s0", "s1"):
        answers[student] |= {first: "It ignores what is unknown about the mean."}
        answers[student] |= {second: lab.question(second)}
    found = compared(course, lab, answers)
    assert (found.compared, found.pairs, found.like_model) == (20, [], [])


def test_a_leaked_model_answer_is_flagged_however_many_have_it(bench, course):
    lab, question = bench.lab(), bench.lab().written[0]
    leaked = [edition(lab, language).cells[question].source for language in ("en", "zh")]
    found = compared(course, lab, {f"s{n}": {question: leaked[n % 2]} for n in range(8)})
    assert (len(found.like_model), found.pairs) == (8, [])


def test_code_alone_gives_away_a_copy_and_the_model_s_functions(bench, course):
    made = AlikeClass(bench.lab(), "en", 30, seed=1, copies=0)
    answers = {who: made.answers[who] for who in sorted(made.answers) if who != made.paster}
    first, second, third = list(answers)[:3]
    answers[first] |= correct_answers(made.lab, 0)
    answers[second] |= {"simulated_se": UNUSUAL}
    answers[third] |= {"simulated_se": made.disguised(UNUSUAL, "simulated_se")}
    found = compared(course, made.lab, answers)
    assert [one.one for one in found.like_model] == [first]
    assert (second, third) in [(pair.one, pair.other) for pair in found.pairs]


def test_members_of_one_group_are_no_pair(term):
    course = term(1)
    course.roster(["id", "group"], ["a", "Red"], ["b", "Red"], name="groups.csv")
    course.grade(0, {f"{who}/lab.ipynb": (3, ESSAY) for who in "abc"})
    [pair] = similar(Course(course.root), "lab00", 50, None)[1].pairs
    assert {pair.one, pair.other} == {"Red", "c"}


def test_the_page_shows_students_text_as_text_and_nothing_is_stored(bench, course):
    lab, hostile = bench.lab(), f"<script>alert(1)</script> {ESSAY}"
    submit(course, "unreadable", b"%PDF")
    compared(course, lab, {who: {lab.written[0]: hostile} for who in ("one", "other")})
    before = course.gradebook.read_bytes()
    with contextlib.chdir(course.root):
        told = CliRunner().invoke(app, ["similar", "lab01"], catch_exceptions=False).output
    page = course.export(f"{LAB1}-similar.html").read_text()
    assert "one and other" in told
    assert "Not compared: unreadable" in told
    assert "rainy evenings" in "".join(re.findall("<mark>(.*?)</mark>", page))
    assert "<script" not in page
    assert "is a PDF" in page
    assert course.gradebook.read_bytes() == before
