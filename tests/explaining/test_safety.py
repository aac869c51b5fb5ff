"""Explaining changes no mark, stops none, and gives no answer away."""

import dataclasses

import msgspec
import pytest
from explained import explained
from plain_lab import NAME, function

from autograder.course.results import TaskResult
from autograder.operations.sample_class import filled_in
from autograder.steps.engine import Engine
from autograder.steps.explain import explainer
from autograder.steps.explain.diagnosis import Diagnostician

STRICT = function("at_least", "return [v for v in values if v > limit]")


def test_a_failure_in_any_step_leaves_the_mark(plain, monkeypatch):
    before = explained(plain, "at_least", STRICT, NAME)
    assert before == explained(plain, "at_least", STRICT, NAME)
    for step in ("find_place", "sharp_pattern", "broad_pattern", "example_for"):
        monkeypatch.setattr(explainer, step, lambda *given: 1 / 0)
    monkeypatch.setattr(Diagnostician, "suspects", lambda *given: 1 / 0)
    after = explained(plain, "at_least", STRICT, NAME)
    assert before.explanation is not None
    assert after == dataclasses.replace(before, explanation=None, example=None)


def test_a_listed_mistake_that_no_longer_fits_is_passed_over(plain, monkeypatch):
    lab = plain.lab(NAME)
    monkeypatch.setattr(lab.tasks[2], "mistakes", [])
    lab.tasks[2].mistake("Reworded", "Its text is gone.", {"no such text": "x"})
    lab.tasks[2].mistake("Strict", "Ties count.", {">=": ">"})
    monkeypatch.setattr(plain, "engine", lambda name: Engine(plain.course, lab, plain.sandbox))
    assert explained(plain, "at_least", STRICT, NAME).explanation.text == "Strict. Ties count."


def test_edits_reach_neither_a_later_mark_nor_the_feedback(plain):
    """The first answer notes each edit that it is run with, and the later ones would report it."""
    body = "sys.seen.add(sys._getframe().f_code)\nreturn len(items) - len(set(items))"
    spying = "import sys\nsys.seen = set()\n" + function("longest_run", body)
    answers = {
        "longest_run": spying,
        "word_counts": function("word_counts", "return {'versions seen': len(sys.seen)}"),
        "at_least": function(
            "at_least", "return [v for v in values if v >= limit] * len(sys.seen)"
        ),
    }
    first, second, third = plain.grade(filled_in(plain.lab(NAME), answers), NAME).result.tasks
    assert not first.full
    assert second.example.yours == "{'versions seen': 1}"
    assert third.full


@pytest.mark.parametrize(
    ("stored", "problem", "kind", "text"),
    [
        ({"mistake": "The tail", "advice": "Look up."}, "", "mistake", "The tail. Look up."),
        ({"fault": "error"}, "It raised KeyError: 1", "fault", "It raised KeyError: 1"),
    ],
)
def test_a_result_of_format_1_gives_its_explanation(stored, problem, kind, text):
    check = {"title": "", "passed": False, "points": 0, "max_points": 1}
    task = {"function": "f", "title": "", "cell": "", "points": 0, "max_points": 1, **stored}
    task["checks"] = [check | {"evidence": {"problem": problem}}]
    found = msgspec.json.decode(msgspec.json.encode(task), type=TaskResult).explanation
    assert (found.kind, found.text) == (kind, text)
