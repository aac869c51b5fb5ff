"""The command that measures a fresh set of blind answers."""

import json
import subprocess
import sys

import pytest
from courses import CHECKOUT

from autograder.operations.own_labs import new_lab

ANSWER = "def simulate_new(mu, sigma, rng):\n    return {}"


@pytest.mark.slow
def test_it_counts_misjudged_answers_and_writes_out_explanations(course, tmp_path):
    new_lab(course, "mine")
    right = {"sound": "rng.normal(mu, sigma)", "mislabelled": "mu / 0 + nothing"}
    wrong = {"variance": "rng.normal(mu, sigma**2)", "fine": "rng.normal(mu, sigma).tolist()"}
    answers = {
        verdict: {label: ANSWER.format(code) for label, code in group.items()}
        for verdict, group in (("right", right), ("wrong", wrong))
    }
    (tmp_path / "mine.json").write_text(json.dumps({"simulate_new": answers}))
    script = CHECKOUT.root / "benchmarks/blind_answers.py"
    command = [sys.executable, script, tmp_path, "--course", course.root, "--secret", "x"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "A right answer lost marks: mine: simulate_new: mislabelled" in printed
    assert "A wrong answer kept full marks: mine: simulate_new: fine" in printed
    [total] = [line.split("|") for line in printed.splitlines() if line.startswith("| All")]
    assert [cell.split()[0] for cell in total[2:5]] == ["1/2", "1/2", "2/2"]
    written = (tmp_path / "explanations.md").read_text()
    assert "**mistake**: The variance is used as the standard deviation" in written
    assert "rng.normal(mu, sigma**2)" in written
    assert "NameError" in written
