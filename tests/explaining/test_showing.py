"""Explanations as students and staff read them."""

import re

import pytest
from courses import LAB1, run, submit
from explained import explained

from autograder.operations.sample_class import filled_in
from autograder.steps.report.feedback import explanation_text

ROUNDED = {
    "averaged_exceedance": "def averaged_exceedance(mu, sigma, threshold):\n"
    "    return round(stats.norm.sf(threshold, mu, sigma).mean(), 2)",
    "simulated_se": "def simulated_se(estimate, n_draws):\n"
    "    return round(np.sqrt(estimate * (1 - estimate) / n_draws), 2)",
}


def test_chinese_has_no_english_but_code(bench):
    task = explained(bench, "simulated_se", ROUNDED["simulated_se"], language="zh")
    text = explanation_text(task, bench.lab().translator("zh")).replace(task.example.code, "")
    assert "`round(" in text
    assert re.findall("[A-Za-z]{2,}", re.sub("`[^`]*`", "", text)) == []


@pytest.mark.slow
def test_lost_marks_come_first_and_one_mistake_in_two_tasks_is_one_count(bench, course):
    submit(course, "sample-a", filled_in(bench.lab(), ROUNDED))
    submit(course, "sample-b", filled_in(bench.lab(), {"simulated_se": ROUNDED["simulated_se"]}))
    assert "Look at" in run(course, "bayeslab", "grade", "lab01").stdout
    page = course.feedback("sample-a", LAB1).read_text()
    assert re.findall(r'<section id="(\w+)"', page)[:2] == list(ROUNDED)
    assert run(course, "bayeslab", "report", "lab01").returncode == 0
    report = course.export(f"{LAB1}-report.html").read_text()
    [count] = re.findall(r"A needless <code>round</code></h3>\s*<b[^>]*>(\d+)", report)
    assert count == "2"
