"""Tasks in hidden_tests/ take over an assignment's test cells, one at a time."""

import shutil

import msgspec
import pytest
from assignments import (
    EXAMPLES,
    Assignment,
    answer,
    checked,
    given,
    marks_in,
    notebook,
    write_files,
)
from courses import CHECKOUT, run
from styles import TABLES, TABLES_CLASS, TABLES_RIGHT
from week import cli

from autograder.base.errors import CourseError
from autograder.operations.grade import grade_class

TASKS = '''import pandas as pd
from autograder.rule import Task, Value, expect

wettest = Task("wettest", "The wettest town", cell="test_wettest")
share = Value("share", "The share of wet days", cell="test_share")


@wettest.exact()
def test_sums(answer, rng):
    """It goes by each town's total"""
    for towns in ("aab", "baa", "bba", "abb"):
        mm = [rng.uniform(4, 5) + 2 * (towns.count(town) == 1) for town in towns]
        table = pd.DataFrame({"town": list(towns), "mm": mm})
        expect.same("the town", answer(table), towns[1])
'''


def moved(course, bench, tasks=TASKS):
    write_files(course.own_tests("rain"), {"test_tasks.py": tasks})
    return Assignment(course, bench.sandbox, "rain", TABLES)


@pytest.fixture
def course(bench, tmp_path):
    return bench.spare_course(tmp_path / "course", [])


def test_a_task_has_its_cells_name_and_points_and_the_release_is_unchanged(course, bench):
    before = Assignment(course, bench.sandbox, "rain", TABLES)
    after = moved(course, bench)
    assert after.released == before.released
    assert after.lab.test_cells == ["part_one.q1", "part_two.q1"]
    assert [p.name for p in after.lab.outline.parts] == [p.name for p in before.lab.outline.parts]
    right, was = (one.grade(**TABLES_RIGHT).result for one in (after, before))
    assert (marks_in(right), right.code_digests) == (marks_in(was), was.code_digests)
    wrong = after.grade(**TABLES_CLASS["wrong"]).result
    assert list(marks_in(wrong).values()) == [1, 0, 0, 0]
    assert wrong.tasks[1].checks[0].evidence.inputs
    assert b"Zeta" not in msgspec.json.encode(wrong)


def test_a_task_must_name_its_cell(course, bench):
    with pytest.raises(CourseError, match=r"wettest needs cell=.*test_wettest"):
        moved(course, bench, TASKS.replace(', cell="test_wettest"', ""))


@pytest.mark.slow
def test_it_is_released_calibrated_and_run_by_pytest(course, bench):
    moved(course, bench)
    assert "Released" in cli(course.root, "release")
    assert "test_sums" in cli(course.root, "calibrate", "rain", "--quick", "--jobs", 1)
    done = run(course, "pytest", "-q", "hidden_tests/rain")
    assert "2 passed" in done.stdout, done.stdout


@pytest.mark.slow
def test_the_example_in_the_docs_grades_nbgraders_students(course, bench):
    page = (CHECKOUT.root / "docs" / "nbgrader-courses.md").read_text()
    write_files(
        course.own_tests("ps1"), {"test_tasks.py": page.split("```python\n")[1].split("```")[0]}
    )
    for name in ("source/ps1", "submitted"):
        shutil.copytree(EXAMPLES / name, course.root / name, dirs_exist_ok=True)
    cli(course.root, "calibrate", "ps1", "--quick", "--jobs", 1)
    results = grade_class(course, bench.sandbox, "ps1").results
    assert [marks_in(result)["correct_sum_of_squares"] for result in results] == [0, 0.5]
    assert results[0].tasks[2].checks[0].title == "It adds up the squares of 1 to n"


def test_a_model_answer_has_the_names_of_its_own_notebook(course, bench):
    def book(name, rate):
        function = answer(name, f"def {name}(x):\n    return RATE * x")
        return notebook(given("rate", f"RATE = {rate}"), function, checked(f"t_{name}", 1, "pass"))

    tasks = """from autograder.rule import Task
task = Task("f", "Twice", cell="t_f")
@task.behaves_as_model()
def test_it(rng):
    'It doubles'
    return (rng.normal(),)
"""
    write_files(course.own_tests("two"), {"test_tasks.py": tasks})
    two = Assignment(
        course, bench.sandbox, "two", {"a.ipynb": book("f", 2), "b.ipynb": book("g", 3)}
    )
    assert [two.marks(f=f"def f(x):\n    return {n} * x")["t_f"] for n in (2, 3)] == [1, 0]
