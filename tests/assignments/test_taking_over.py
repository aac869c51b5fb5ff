"""Tasks in hidden_tests/ take over an assignment's test cells, one at a time."""

import msgspec
import pytest
from assignments import Assignment, marks_in, write_files
from courses import run
from styles import TABLES, TABLES_CLASS, TABLES_RIGHT
from week import cli

from autograder.base.errors import CourseError

TASKS = '''import pandas as pd
from autograder.rule import Task, Value, expect

wettest = Task("wettest", "The wettest town", cell="test_wettest")
share = Value("share", "The share of wet days", cell="test_share")


@wettest.exact()
def test_sums(answer, rng):
    """It goes by each town's total"""
    table = pd.DataFrame({"town": ["a", "a", "b"], "mm": rng.uniform(4, 5, 3) + [0, 0, 2]})
    expect.same("the town", answer(table), "a")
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
    assert "wettest" in cli(course.root, "calibrate", "rain", "--quick", "--jobs", 1)
    done = run(course, "pytest", "-q", "hidden_tests/rain")
    assert "2 passed" in done.stdout, done.stdout
