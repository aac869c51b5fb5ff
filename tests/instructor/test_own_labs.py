"""A lab of the instructor's own, and their own edit of a shipped one."""

import re

import pytest
from courses import CHECKOUT, LAB1, run
from one_file import carried
from week import LAB

from autograder.base.errors import CourseError
from autograder.course.lab import load_lab
from autograder.operations.own_labs import editable_tests


def test_the_authors_page_leads_to_a_lab_that_calibrates(tiny):
    page = (CHECKOUT.root / "docs/authoring.md").read_text().partition("all of its hidden tests")[2]
    tests = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    assert len(list(filter(None, tests.splitlines()))) == 5
    tiny.cli("new", "lab13_mine")
    assert (tiny.root / "hidden_tests/lab13_mine/test_tasks.py").read_text() == tests
    assert "FAILS" not in tiny.cli("calibrate", "lab13", "--quick", "--jobs", 1)
    tiny.edit(tiny.course.source("lab13_mine"), "# lab13_mine", "# My title")
    tiny.cli("release", "lab13")
    [released] = [path.read_bytes() for path in (tiny.root / "release/lab13_mine").iterdir()]
    assert not any(b"rng.normal(mu, sigma" in f for f in (released, *carried(released).values()))
    assert "[My title" in (tiny.root / "release/README.md").read_text()


def test_release_refuses_a_wrong_model_answer_and_a_stub_that_earns(tiny):
    tiny.edit(tiny.lab.path, "rng.normal(mu, sigma)", "rng.normal(mu, sigma) + 3")
    with pytest.raises(CourseError, match="model answer of simulate_new fails “Each value"):
        tiny.cli("release", LAB)
    tiny.edit(tiny.lab.path, "(mu, sigma) + 3", "(mu, sigma)")
    tiny.edit(
        tiny.lab.path, "    ### BEGIN", "    return rng.normal(mu, sigma + 0)\\n    ### BEGIN"
    )
    with pytest.raises(CourseError, match="stub of simulate_new earns 4 of 4"):
        tiny.cli("release", LAB)
    assert not (tiny.root / "release" / LAB).exists()


def test_slips_are_named(tiny):
    for name, said in ((LAB, "already exists"), ("../up", "cannot name a lab")):
        with pytest.raises(CourseError, match=said):
            tiny.cli("new", name)
    tiny.edit(tiny.tests, "predict = Task", "predict = Tusk")
    with pytest.raises(CourseError, match=r"test_tasks.py, line 3: NameError"):
        tiny.cli("release", LAB)


def test_an_edited_copy_of_shipped_tests_wins(bench, course):
    tests = editable_tests(course, LAB1) / "test_tasks.py"
    function, other = bench.lab().tasks[0].function, bench.lab().tasks[1].function
    name = re.search(rf'(\w+) = Task\(\s*"{function}"', tests.read_text())[1]
    extra = (
        f'\n@{name}.exact()\ndef test_ours(answer, rng):\n    "Ours"\n    expect.that(0, "No")\n'
    )
    tests.write_text(tests.read_text() + extra)
    ours = {task.function: task for task in load_lab(course, LAB1).tasks}
    assert ours[function].checks[-1].title == "Ours"
    assert len(ours[other].mistakes) == len(bench.lab().tasks[1].mistakes)
    assert "Ours" not in [check.title for check in bench.lab().tasks[0].checks]
    done = run(course, "pytest", "--pyargs", f"autograder.labs.{LAB1}", "-k", "test_ours")
    assert "1 failed" in done.stdout, done.stdout
