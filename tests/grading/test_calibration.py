"""Calibration finds unsound checks, and certifies only what it has measured."""

import json
from dataclasses import replace

import pytest

from autograder.base.errors import CourseError
from autograder.course.blind_answers import blind_answers
from autograder.course.lab import load_lab
from autograder.operations.calibration import run
from autograder.operations.calibration.effort import QUICK, Quota, SolutionEffort
from autograder.operations.calibration.rates import MistakeRate
from autograder.operations.calibration.report import problems
from autograder.operations.own_labs import new_lab

HEAD = """
import numpy as np
from autograder.rule import Task, draws, expect, read
task = Task("simulate_new", "Simulate")
"""
SOUND = """
@task.stochastic(1)
def test_law(answer, rng):
    "The law"
    v = read.array(answer(np.zeros(1000), np.ones(1000), rng), 1000)
    expect.mean("mean", v, 0, 1)
"""
RIGHT = "def simulate_new(mu, sigma, rng): return mu + sigma * rng.standard_normal(len(mu))"
SHIFTED = "def simulate_new(mu, sigma, rng): return rng.normal(mu + 1, sigma)"
MANY = replace(QUICK, certifies=True, model=SolutionEffort(*[Quota(n, n) for n in (1, 500, 500)]))


@pytest.fixture
def own_lab(course):
    def make(tests=None, blind=None):
        _, path = new_lab(course, "mine")
        if tests:
            path.write_text(HEAD + tests)
        if blind:
            path.with_name("blind_answers.json").write_text(json.dumps(blind))
        return load_lab(course, "mine")

    return make


@pytest.fixture
def calibrated(course, own_lab, monkeypatch):
    monkeypatch.setattr(run, "FULL", MANY)
    return lambda *files, quick=False: run.calibrate(course, [own_lab(*files)], quick=quick)[0]


def said(rates):
    return "\n".join(problems(rates))


def test_only_a_full_run_gives_a_bound(course, calibrated):
    full = calibrated(SOUND + "    expect.that(abs(v).max() < 9, 'Far out.')")
    assert all(task.ok for task in full.tasks)
    assert 1e-9 < full.bound < 1e-6
    assert run.calibrate(course, [load_lab(course, "mine")], quick=True)[0].bound is None


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("expect.that(abs(v).max() < 5, 'Far out.')", "One rare normal draw"),  # 6e-4
        ("assert v.min() > -6", "One rare normal draw"),  # 1e-6
        ("expect.close('mean', v.mean(), 0, atol=0.13)", "mean is random"),  # 4e-5
        ("expect.that(rng.random() > 0.02, 'An awkward input.')", "An awkward input. (no retest)"),
    ],
)
@pytest.mark.parametrize("kind", ["stochastic", "exact"])
def test_a_rejection_with_no_retest_fails_and_is_never_cubed(calibrated, kind, line, reason):
    tests = SOUND.replace('expect.mean("mean", v, 0, 1)', line).replace("stochastic", kind)
    rates = calibrated(tests)
    assert reason in said(rates)
    assert not rates.tasks[0].ok
    assert rates.bound is None
    assert rates.tasks[0].checks["test_law"].retested == 0


def test_a_statistical_comparison_in_an_exact_check_fails(calibrated):
    rates = calibrated(SOUND.replace("stochastic", "exact"), quick=True)
    assert "has no retest" in said(rates)
    assert not rates.tasks[0].ok


def test_a_failing_model_answer_is_explained_and_nothing_else_is_counted(calibrated):
    rates = calibrated(SOUND.replace("v, 0, 1", "v, 7, 1"), quick=True)
    assert "The model answer can lose marks: simulate_new: test_law: mean: got" in said(rates)
    assert "allowed 6.89" in said(rates)
    assert (rates.ok, rates.mutants) == (False, (0, 0))


def test_an_error_in_a_check_is_placed(calibrated):
    with pytest.raises(CourseError, match=r"test_tasks.py, line 11: NameError: name 'w'"):
        calibrated(SOUND + "    print(w)", quick=True)


def test_a_mistake_needs_its_power_or_enough_runs():
    assert MistakeRate("clear", 20, 0, 0.9999, 1, 1).ok
    assert MistakeRate("counted", 3000, 0, 0.99, 1, 1).ok
    assert not MistakeRate("too few runs", 20, 0, 0.99, 1, 1).ok
    assert not MistakeRate("consistent with the promise, no more", 3000, 5, 0.99, 1, 1).ok


def test_rounding_clipping_and_a_spoilt_entry_survive_a_weak_check_only(course, own_lab):
    starter = own_lab()
    assert run.mutants_only(starter, starter.tasks[0]).survivors == []
    (starter.tests_folder / "test_tasks.py").write_text(HEAD + SOUND)
    weak = load_lab(course, "mine")
    assert set(run.mutants_only(weak, weak.tasks[0]).survivors) >= {
        "result rounded to 2 decimals",
        "result clipped at its 1% and 99% points",
        "result with the last entry a copy of the one before",
    }


def test_a_skipped_entry_and_a_constant_survive_narrow_inputs(course, own_lab):
    lab = own_lab("""
@task.exact(1)
def test_top(answer, rng):
    "The top"
    expect.close("top", answer([1, 5 + rng.random(), 2], 3, rng) > 15, True)
""")
    text = lab.path.read_text().replace("rng.normal(mu, sigma)", "max(mu) * sigma")
    lab.path.write_text(text)
    lab = load_lab(course, "mine")
    found = run.mutants_only(lab, lab.tasks[0])
    narrow = {
        "the first entry of mu skipped",
        "the last entry of mu skipped",
        "sigma held constant",
    }
    assert set(found.survivors) >= narrow
    assert found.never_negative == ["result"]


def test_blind_answers_are_reported_and_fail_the_calibration(calibrated):
    answers = {"right": {"a": RIGHT, "b": SHIFTED, "c": "import nowhere"}, "wrong": {"d": RIGHT}}
    rates = calibrated(None, {"simulate_new": answers}, quick=True)
    assert [answer.label for answer in rates.blind if not answer.ok] == ["b", "c", "d"]
    assert "simulate_new: b. test_predictions: " in said(rates)
    assert "No module named 'nowhere'" in said(rates)
    assert not rates.ok
    assert replace(rates, blind=rates.blind[:1]).ok


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"other": {}}, "has no task other"),
        ({"simulate_new": {"rihgt": {}}}, "unknown field `rihgt`"),
        ({"simulate_new": {"right": {"a": ""}, "wrong": {"a": ""}}}, "as right and as wrong"),
        ({"simulate_new": {"relabelled": {"a": "Why."}}}, "relabelled, but is not listed"),
    ],
)
def test_a_faulty_file_of_blind_answers_is_named(own_lab, content, message):
    with pytest.raises(CourseError, match=f"blind_answers.json.*{message}"):
        blind_answers(own_lab(None, content))
