"""What staff and students are told fits what happened."""

from dataclasses import replace

import numpy as np
from assignments import answer, checked, notebook
from rich.console import Console
from styles import solution
from week import LAB, TASK

from autograder.frontends.cli.terminal import print_class
from autograder.operations.grade import ClassOutcome
from autograder.rule.stage import Finding, Stage
from autograder.steps.explain.evidence import _clearest_miss
from autograder.steps.report.status import _missing_file


def test_partial_credit_and_an_override(assigned):
    files = {"a.ipynb": notebook(answer("n", solution("n = 4")), checked("t", 4, "n"))}
    result = assigned(files).grade(n="n = 2.5").result
    [check] = result.tasks[0].checks
    assert (check.title, check.points) == ("The test cell gives all of its points", 2.5)
    console = Console(record=True, width=200)
    print_class(console, ClassOutcome(results=[result], overridden={result.student: 3}))
    assert "3  with a person's marks (the checks gave 2.5)" in console.export_text()


def test_the_table_has_the_course_s_title_and_stops_waiting_for_what_is_marked(tiny):
    tiny.submit("a", "right")
    path = tiny.course.submitted("a", LAB)
    path.write_bytes(path.read_bytes().replace(b"rng.standard_", b"__import__('absent')."))
    assert "waits for staff: needs the package absent" in tiny.cli("grade", LAB)
    tiny.cli("override", LAB, "a", TASK, "1", "--reason", "Read by hand.")
    assert "waits for staff" not in tiny.cli("grade", LAB)
    outcome, console = tiny.grade(), Console(record=True)
    outcome.results = [replace(outcome.results[0], title="实验")]
    print_class(console, outcome)
    assert console.export_text().startswith(tiny.lab.title)


def test_a_file_is_not_something_to_install(tmp_path):
    (tmp_path / "rain.csv").touch()
    assert "Correct the path" in _missing_file("rain.csv", tmp_path)
    assert "neither handed out nor handed in" in _missing_file("mine.csv", tmp_path)


def test_a_side_condition_is_the_last_miss_to_be_shown():
    stage, one = Stage(), np.array(1.0)
    for label, cost in (("rounding", 0.25), ("spread", 1)):
        stage.add(Finding(label, one, one, one, lambda level: (2, 3), stage, None, cost=cost))
    assert _clearest_miss([stage]) == 1
