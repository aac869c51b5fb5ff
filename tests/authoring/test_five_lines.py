"""Five random tasks, written with `behaves_as_model` alone. Their lab is in tests/labs/sampling."""

import shutil

import pytest
from courses import CHECKOUT
from week import cli

from autograder.base.notebooks import to_bytes
from autograder.course.lab import load_lab
from autograder.operations.sample_class import filled_in
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine
from autograder.steps.report.feedback import evidence_text

NAME = "lab21_sampling"


@pytest.fixture
def sampling(bench, tmp_path):
    course = bench.spare_course(tmp_path / "course", [])
    shutil.copytree(CHECKOUT.root / "tests/labs/sampling", course.root, dirs_exist_ok=True)
    return course


def test_no_task_has_more_than_five_lines():
    path = CHECKOUT.root / "tests/labs/sampling/hidden_tests" / NAME / "test_tasks.py"
    lines = [line for line in path.read_text().splitlines() if line]
    starts = [number for number, line in enumerate(lines) if "= Task(" in line]
    assert len(starts) == 5
    assert all(b - a <= 5 for a, b in zip(starts, [*starts[1:], len(lines)], strict=True))


def test_wrong_answers_are_explained_in_both_languages(sampling, bench):
    lab = load_lab(sampling, NAME)
    answers = {
        "simulate_orders": "def simulate_orders(mu, s, rng):\n    return rng.normal(mu, s * s)",
        "simulated_exceedance": "def simulated_exceedance(mu, sigma, threshold, rng):\n"
        "    return np.mean(rng.normal(mu, sigma) > threshold + 30)",
    }
    handed = HandedIn({"a.ipynb": to_bytes(filled_in(lab, answers))}, [])
    tasks = Engine(sampling, lab, bench.sandbox).grade("a", handed).result.tasks
    assert [task.points for task in tasks] == [4, 4, 0, 0, 4]
    assert tasks[2].mistake == "The variance is used as the standard deviation"
    assert tasks[3].explanation.kind == "place"
    assert tasks[3].example.code
    evidence = tasks[3].checks[0].evidence
    assert "Mean over calls of the result: got" in evidence_text(evidence)
    assert "多次调用中结果的均值" in evidence_text(evidence, lab.translator("zh"))


@pytest.mark.slow
def test_what_no_edit_mends_is_told_by_its_plainest_symptom(sampling, bench):
    lab = load_lab(sampling, NAME)
    answers = {
        "metropolis": "def metropolis(f, x, step, n):\n    return np.random.normal(x, 1e-3, n)",
        "simulated_exceedance": "def simulated_exceedance(mu, sigma, threshold, rng):\n"
        "    return rng.binomial(9000, stats.norm.sf(threshold, mu, sigma).mean()) / 9000",
    }
    handed = HandedIn({"a.ipynb": to_bytes(filled_in(lab, answers))}, [])
    tasks = Engine(sampling, lab, bench.sandbox).grade("a", handed).result.tasks
    print([task.explanation and task.explanation.text for task in tasks])
    assert [task.points for task in tasks] == [4, 0, 4, 0, 4]
    assert tasks[3].explanation.text.startswith("Too narrow a spread")


@pytest.mark.slow
def test_they_pass_calibration(sampling):
    printed = cli(sampling.root, "calibrate", NAME, "--jobs", 1)
    print(printed)
    assert "FAILS" not in printed
