"""The commands, as an instructor runs them."""

import re

from courses import LAB1, open_gradebook, run, scores, submit
from starlette.testclient import TestClient

from autograder.course.folder import Course
from autograder.frontends.web.app import application
from autograder.operations.sample_class import filled_in

WRONG = {"simulated_se": "def simulated_se(p, n):\n    return p * (1 - p) / n"}


def test_demo_grades_a_varied_class(tmp_path):
    demo = run(tmp_path, "bayeslab", "demo")
    assert demo.returncode == 0, demo.stderr
    course = Course(tmp_path / "demo")
    marks = scores(course)
    assert len(marks) >= 30
    assert [marks[f"sample-correct-{n}"] for n in range(1, 6)] == [21] * 5
    assert all(mark < 21 for student, mark in marks.items() if "correct" not in student)
    expected = {"blank": 0, "crash": 20, "endless-loop": 19, "syntax-error": 19}
    assert {name: marks[f"sample-{name}"] for name in expected} == expected
    assert re.search("sample-truncated: .*cut short", demo.stdout)
    assert str(course.feedback("STUDENT", LAB1)) in demo.stdout
    app, links = application(course), re.findall(r"As .*: (http\S+)", demo.stdout)
    paths = [f"/{part}/{LAB1}" for part in ("lab", "mark", "teach")]
    visitors = [TestClient(app, "http://127.0.0.1:8000") for _ in paths]
    for visitor, link, path in zip(visitors, links, paths, strict=True):
        assert [visitor.get(one).status_code for one in (link, path)] == [200, 200]

    page = course.feedback("sample-mistake-2d", LAB1).read_text()
    for shown in ("One average", "threshold", "You returned", "Allowed", "Monte Carlo SE", "<svg"):
        assert shown in page
    assert not re.search(r"src=|https?://|MARK SCHEME|def test_", page)
    assert course.secret not in page

    with open_gradebook(course) as gradebook:
        for student, waiting in (("sample-correct-1", 3), ("sample-blank", 0)):
            grades = gradebook.find_submission_notebook(LAB1, LAB1, student).grades
            assert sum(grade.needs_manual_grade for grade in grades) == waiting


def test_pytest_explains_one_notebook(bench, course):
    submit(course, "a", filled_in(bench.lab(), WRONG))
    notebook = f"--notebook={course.submitted('a', LAB1)}"
    result = run(course, "pytest", "--pyargs", f"autograder.labs.{LAB1}", notebook)
    assert " 1 failed, " in result.stdout
    assert "Known mistake: The variance instead of the standard error" in result.stdout
    assert course.store.labs() == []


def test_stock_nbgrader_without_our_config_gives_no_marks(bench, course):
    submit(course, "a", filled_in(bench.lab()))
    assert run(course, "bayeslab", "release", LAB1).returncode == 0
    (course.root / "nbgrader_config.py").unlink()
    assert run(course, "nbgrader", "autograde", LAB1).returncode == 0
    assert scores(course) == {"a": 0}
    assert "Self-checks cannot give marks" in course.autograded("a", LAB1).read_text()


def test_unconfined_grading_gives_the_same_marks(bench, course):
    submit(course, "a", filled_in(bench.lab(), WRONG))
    assert run(course, "bayeslab", "grade", "lab01", "--unconfined").returncode == 0
    assert scores(course) == {"a": 20}


def test_mistakes_at_the_keyboard_get_plain_errors(course, tmp_path):
    for folder, arguments, said in [
        (tmp_path, ["grade", "lab01"], "is not in a course folder"),
        (course, ["grade", "lab99"], "matches no lab"),
        (course, ["grade", "lab01", "absent.zip"], "does not exist"),
        (tmp_path, ["init", course.root], "is not empty"),
    ]:
        result = run(folder, "bayeslab", *arguments)
        assert result.returncode == 1
        assert said in result.stderr
        assert "Traceback" not in result.stderr
