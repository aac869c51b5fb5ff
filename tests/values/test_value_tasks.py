"""A lab of one's own whose tasks are values, from release to export."""

import json

import nbformat
import pytest
from courses import Bench, lost, run, submit
from week import cli

from autograder.base.errors import CourseError
from autograder.base.notebooks import new_cell
from autograder.course.lab import load_lab
from autograder.frontends.gradescope.run import results
from autograder.operations.calibration.report import problems
from autograder.operations.calibration.run import calibrate
from autograder.operations.grade import grade_class
from autograder.operations.release import release
from autograder.operations.sample_class import filled_in, sample_class

LAB = "lab21_values"
SETUP = """import numpy as np
import pandas as pd
rng = np.random.default_rng(7)
shown = rng.normal(size=3)"""
DATA = 'days = pd.read_csv("days.csv").assign(noise=rng.normal(size=4))'
MODEL = {
    "share": "def share(wet):\n    ### BEGIN SOLUTION\n    return wet.mean()\n    ### END SOLUTION",
    "p_hat": "p_hat = share(days.wet)",
    "means": 'means = days.groupby("wet").noise.mean()',
    "tail": "tail = np.mean(rng.normal(size=40_000) > 1)",
    "family": 'family = "Beta"',
}
TESTS = '''
from autograder.rule import Task, Value, expect

share = Task("share", "A share")

@share.exact()
def test_share(answer, rng):
    """It is the mean"""
    wet = rng.random(50) < 0.3
    expect.close("The share", answer(wet), wet.mean())

p_hat = Value("p_hat", "The share of wet days")
means = Value("means", "The mean noise")
tail = Value("tail", "A tail", se=0.0019)
tail.mistake("Both tails", "Only the upper one.", {"rng.normal(size=40_000)": "abs(rng.normal(size=40_000))"})
family = Value("family", "The prior", options=["Beta", "Gamma", "Normal"])
'''  # noqa: E501


def cell(name, source, **marking):
    kind = {"grade": False, "solution": False, "locked": True, **marking}
    return new_cell(
        "code", source, name, {"nbgrader": {"grade_id": name, "schema_version": 3, **kind}}
    )


def write_lab(course, tests=TESTS):
    cells = [cell("setup", SETUP), cell("demo", "more = rng.normal(size=5)"), cell("data", DATA)]
    for name, code in MODEL.items():
        marked = code if name == "share" else f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"
        cells.append(cell(name, marked, solution=True, locked=False))
        cells.append(cell(f"check_{name}", f"print({name})", grade=True, points=1))
    folders = course.folders(LAB)
    for folder in (folders.source, folders.tests):
        folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folders.notebook)
    (folders.source / "days.csv").write_text("wet\n1\n1\n1\n0\n")
    (folders.tests / "test_tasks.py").write_text(tests)


@pytest.fixture(scope="module")
def own(bench, tmp_path_factory):
    course = bench.spare_course(tmp_path_factory.mktemp("values") / "course", [])
    write_lab(course)
    return Bench(course, bench.sandbox)


def graded(own, later="", **answers):
    notebook = filled_in(own.lab(LAB), answers)
    notebook.cells.append(new_cell("code", later, "mine"))
    return own.grade(notebook, LAB).result


def test_the_stubs_run_and_earn_nothing(own):
    lab = own.lab(LAB)
    assert "p_hat = ...  # your answer" in [cell.source for cell in lab.released.cells]
    result = own.grade(lab.released, LAB).result
    assert (result.points, result.failed_cells) == (0, [])
    assert result.tasks[1].explanation.text == "`p_hat` is not filled in yet."


def test_typed_and_computed_values_count_though_their_names_are_used_again(own):
    later = "p_hat = 'reused'\nmeans[:] = 0\ndel tail"
    result = graded(own, later, p_hat="p_hat = 0.75", tail="tail = 0.16", family="family = 'beta '")
    assert (lost(result), result.points) == (set(), 5)


def test_wrong_values_are_explained_and_a_choice_has_one_try(own):
    wrong = {"p_hat": "p_hat = 75", "tail": "tail = 0.317", "family": "family = 'Gamma'"}
    result = graded(own, "family = 'Beta'", **wrong, means="means = dys.mean()")
    _, p_hat, means, tail, family = result.tasks
    assert result.points == 1
    assert "a percentage, not a share" in p_hat.explanation.text
    assert "name 'dys' is not defined" in means.explanation.text
    assert tail.mistake == "Both tails"
    assert family.checks[0].evidence.problem == "`family` should be 'Beta', not 'Gamma'."
    assert p_hat.sealed == tail.sealed == family.sealed
    seen = [test["visibility"] for test in results(result, "visible")["tests"]]
    assert seen == ["visible", *["after_published"] * 4]


def test_a_wrong_function_costs_once(own):
    result = graded(own, share="def share(wet):\n    return wet.sum()")
    assert lost(result) == {"share"}
    assert result.tasks[1].followed_through == ["share"]


def test_a_value_declared_as_a_function_is_told_how(own, course):
    write_lab(course, TESTS.replace('Value("p_hat"', 'Task("p_hat"'))
    with pytest.raises(CourseError, match=r"declare it as Value\('p_hat'"):
        load_lab(course, LAB)


@pytest.mark.slow
def test_a_value_that_a_typed_zero_passes_is_not_released(course):
    write_lab(course, TESTS.replace("se=0.0019", "se=0.03"))
    with pytest.raises(CourseError, match="A typed 0 earns full marks in tail"):
        release(course, load_lab(course, LAB))


@pytest.mark.slow
def test_through_every_command(own, course):
    write_lab(course)
    lab = load_lab(course, LAB)
    release(course, lab)
    assert "5 passed" in run(course, "pytest", f"hidden_tests/{LAB}").stdout
    [rates] = calibrate(course, [lab], function="tail")
    assert list(problems(rates)) == []
    for student, notebook in sample_class(lab).items():
        if student in ("sample-correct-1", "sample-mistake-4a", "sample-blank"):
            submit(course, student, notebook, LAB)
    grade_class(course, own.sandbox, LAB)
    cli(course.root, "export", "--to", "json", "--output", "marks.json")
    exported = json.loads((course.root / "marks.json").read_text())
    assert [row["total"] for row in exported] == [0, 5, 4]
    assert exported[2]["tasks"]["tail"]["explanation"]["kind"] == "mistake"


@pytest.mark.slow
@pytest.mark.parametrize("se", ["se=0.0008", "decimals=4"])
def test_calibration_finds_an_error_that_is_understated(course, se):
    write_lab(course, TESTS.replace("se=0.0019", se))
    [rates] = calibrate(course, [load_lab(course, LAB)], function="tail")
    assert not rates.ok
