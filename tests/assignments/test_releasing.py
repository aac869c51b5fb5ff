"""What a release of an assignment holds, and what it refuses."""

import pytest
from assignments import answer, checked, code, given, notebook, text, write_files
from styles import solution

from autograder.base.errors import CourseError
from autograder.course.lab import load_lab
from autograder.operations.release import release_files
from autograder.operations.sample_class import as_handed_in, filled_in
from autograder.operations.sound_cells import judge_test_cells
from autograder.steps.engine import Engine

CONFIG = """
c.IncludeHeaderFooter.header = "source/top.ipynb"
c.IncludeHeaderFooter.footer = "source/end.ipynb"
c.ClearSolutions.begin_solution_delimeter = "<<<"
c.ClearSolutions.end_solution_delimeter = ">>>"
c.ClearSolutions.code_stub = {"python": "pass  # yours"}
c.ClearHiddenTests.begin_test_delimeter = "HIDE"
c.ClearHiddenTests.end_test_delimeter = "SHOW"
c.CourseDirectory.ignore.append("solutions*")
c.Autograde.exclude_overwriting = {"hw": ["mine.py"]}
"""


def test_the_courses_own_nbgrader_settings_are_followed(bench, tmp_path):
    course = bench.spare_course(tmp_path / "course", [])
    cells = (
        answer("f", "def f():\n    <<<\n    return root(49)\n    >>>"),
        checked("t", 1, "import mine\n# HIDE\nassert f() == mine.SEVEN\n# SHOW"),
    )
    files = {
        "nbgrader_config.py": CONFIG,
        "source/top.ipynb": notebook(given("top", "from math import sqrt as root")),
        "source/end.ipynb": notebook(text("The end")),
        "source/hw/a.ipynb": notebook(*cells),
        "source/hw/solutions.ipynb": notebook(code("root(49)")),
        "source/hw/solutions/f.py": "root(49)",
        "source/hw/mine.py": "SEVEN = None",
    }
    write_files(course.root, files)
    lab = load_lab(course, "hw")
    assert release_files(lab).keys() == {"a.ipynb", "mine.py"}
    assert [cell.source for cell in lab.released.cells] == [
        "from math import sqrt as root",
        "def f():\n    pass  # yours",
        "import mine",
        "The end",
    ]
    work = as_handed_in(lab, filled_in(lab))
    work.files["mine.py"] = b"SEVEN = 7"
    assert Engine(course, lab, bench.sandbox).grade("student", work).result.points == 1
    write_files(course.root, {"source/top.ipynb": notebook(given("top", "root = abs"))})
    assert load_lab(course, "hw").version != lab.version


@pytest.mark.parametrize(
    ("kernel", "said"),
    [({"name": "ir", "language": "R"}, r"kernel ir \(R\)"), ({"name": "julia-1.9"}, "julia-1.9")],
)
def test_another_kernel_is_refused_by_name(assigned, kernel, said):
    with pytest.raises(CourseError, match=said):
        assigned(
            {"a.ipynb": notebook(answer("a", "x <- 1"), kernel={"display_name": "", **kernel})}
        )


def judged(assignment):
    lab, engine = assignment.lab, assignment.engine
    books = filled_in(lab), lab.released
    model, blank = (engine.grade("model", as_handed_in(lab, book)).result for book in books)
    return judge_test_cells(model, blank, engine.tester.model_runs(engine.session, lab))


def test_a_test_that_cannot_be_passed_is_refused_and_a_free_one_is_named(assigned):
    tests = checked("free", 1, "pass"), checked("bad", 1, "assert x == 2"), checked("much", 1, "5")
    problems, cautions = judged(
        assigned({"a.ipynb": notebook(answer("x", solution("x = 1")), *tests)})
    )
    assert "fails the test cell bad" in problems[0]
    assert "assert x == 2" in problems[0]
    assert "much ends in the value 5" in problems[1]
    assert cautions == ["A blank notebook earns 1 of 1 in free."]


def test_an_assignment_with_no_model_answers_is_accepted_and_graded(assigned):
    cells = answer("x", "raise NotImplementedError()"), checked("t", 1, "assert x == 2")
    assignment = assigned({"a.ipynb": notebook(*cells)})
    assert judged(assignment)[0] == []
    assert [assignment.marks(x=f"x = {x}")["t"] for x in (1, 2)] == [0, 1]
