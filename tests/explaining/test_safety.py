"""Explaining changes no mark, stops none, and gives no answer away."""

import dataclasses

import msgspec
import pytest
from explained import explained
from plain_lab import NAME, function

from autograder.base.calls import Batch, Trial
from autograder.course.results import TaskResult
from autograder.operations.sample_class import filled_in
from autograder.steps.engine import Engine
from autograder.steps.explain import explainer
from autograder.steps.explain.diagnosis import Diagnostician
from autograder.steps.run.session import Session

RANKING = (
    "words = text.lower().split()\nreturn sorted(set(words), key=lambda w: (-words.count(w), w))"
)
TOO_MANY = function("commonest_words", RANKING + "[: k + 1]")


def test_a_failure_in_any_step_leaves_the_mark(plain, monkeypatch):
    before = explained(plain, "commonest_words", TOO_MANY, NAME)
    assert before == explained(plain, "commonest_words", TOO_MANY, NAME)
    for step in ("find_place", "sharp_pattern", "broad_pattern", "example_for"):
        monkeypatch.setattr(explainer, step, lambda *given: 1 / 0)
    monkeypatch.setattr(Diagnostician, "suspects", lambda *given: 1 / 0)
    after = explained(plain, "commonest_words", TOO_MANY, NAME)
    assert before.explanation is not None
    assert after == dataclasses.replace(before, explanation=None, example=None)


def test_a_listed_mistake_that_no_longer_fits_is_passed_over(plain, monkeypatch):
    lab = plain.lab(NAME)
    monkeypatch.setattr(lab.tasks[1], "mistakes", [])
    lab.tasks[1].mistake("Reworded", "Its text is gone.", {"no such text": "x"})
    lab.tasks[1].mistake("Too many", "Count them.", {"[:k]": "[: k + 1]"})
    monkeypatch.setattr(plain, "engine", lambda name: Engine(plain.course, lab, plain.sandbox))
    assert (
        explained(plain, "commonest_words", TOO_MANY, NAME).explanation.text
        == "Too many. Count them."
    )


def test_edits_reach_neither_a_later_mark_nor_the_feedback(plain):
    """The first answer notes each edit that it is run with, and the later ones would report it."""
    body = "sys.seen.add(sys._getframe().f_code)\nreturn [(c, text.count(c)) for c in text]"
    spying = "import sys\nsys.seen = set()\n" + function("run_lengths", body)
    merging = plain.lab(NAME).model_answer(plain.lab(NAME).tasks[2])
    assert "return joined" in merging
    answers = {
        "run_lengths": spying,
        "commonest_words": function("commonest_words", "return [f'{len(sys.seen)} seen']"),
        "merge_bookings": merging.replace("return joined", "return joined * len(sys.seen)"),
    }
    first, second, third = plain.grade(filled_in(plain.lab(NAME), answers), NAME).result.tasks
    assert not first.full
    assert second.example.yours == "['1 seen']"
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


def test_a_batch_with_little_room_fails_at_once_and_the_next_has_it_back(bench):
    with Session(bench.sandbox, bench.sandbox.stock({}), seed=0) as session:
        session.run_cells({1: "import numpy as np\ndef fill(n):\n    return np.ones(n).sum()"})
        large = Batch("fill", [(20_000_000,)], 0, trial=Trial([None], 5, screening=True))
        [squeezed] = session.call(dataclasses.replace(large, room_mb=16))
        assert squeezed.type_name == "MemoryError"
        assert session.call(large) == [20_000_000]
