"""An assignment with several notebooks and a space in its name, from release to the term."""

import io
import json
import zipfile

import pytest
from assignments import automatic_marks, exported, notebook, worked, write_files
from courses import open_gradebook
from marking import Client
from styles import TABLES, TABLES_CLASS
from week import cli, fill_in, read_rows, write_zip

from autograder.base.errors import CourseError
from autograder.base.joining import KEY
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.frontends.web.app import application
from autograder.operations.access import invite_staff
from autograder.operations.desk.answers import Desk
from autograder.operations.desk.work import named
from autograder.operations.grade import grade_class
from autograder.operations.release import release_files

LAB = "rain tables"
STUDENTS = {"right_1001": "right", "blank_1002": "blank", "wrong_1003": "wrong"}


@pytest.fixture
def graded(bench, tmp_path):
    """From a Canvas download, which has each of a student's notebooks as a file of its own."""
    course = bench.spare_course(tmp_path / "course", [])
    write_files(course.root / "source" / LAB, TABLES)
    released = release_files(load_lab(course, LAB))
    files = {
        f"{student}_{90001 + number}_{name.replace(' ', '+').replace('.', '-1.')}": content
        for student, kind in STUDENTS.items()
        for number, (name, content) in enumerate(worked(released, TABLES_CLASS[kind]).items())
    }
    grade_class(course, bench.sandbox, LAB, write_zip(tmp_path / "canvas.zip", files))
    return course


def test_marking_and_reporting(graded):
    root = graded.root
    assert "right_1001" in cli(root, "status", "rain")
    cli(root, "sheet", LAB, "why", "--output", "sheet.csv")
    fill_in(root / "sheet.csv", 1.5, "Nearly")
    cli(root, "import", LAB, "sheet.csv")
    cli(root, "override", LAB, "wrong_1003", "part_two.q1", 1, "--reason", "Close")
    with open_gradebook(graded) as gradebook:
        assert gradebook.find_comment("merge", "part two", LAB, "wrong_1003").comment == "Close"
        gradebook.find_grade("q1", "part one", LAB, "blank_1002").manual_score = 0.25
        gradebook.db.commit()
    totals = {"right_1001": 9.5, "blank_1002": 0.25, "wrong_1003": 4}
    assert {who: row["total"] for who, row in exported(cli, root, LAB).items()} == totals
    with open_gradebook(graded) as gradebook:
        assert {s.student_id: s.score for s in gradebook.assignment_submissions(LAB)} == totals
    assert automatic_marks(root)[LAB, "right_1001", "part two", "q1"] == 3
    cli(root, "export", "--term", "--output", "term.csv")
    assert len(read_rows(root / "term.csv")) == 3
    cli(root, "feedback", LAB, "--output", "feedback.zip")
    with zipfile.ZipFile(root / "feedback.zip") as archive:
        pages = b"".join(map(archive.read, archive.namelist()))
    assert b"Nearly" in pages
    assert b"Zeta" not in pages
    for command in ("report", "similar"):
        cli(root, command, LAB, "--output", f"{command}.html")
    assert "test_wettest" in (root / "report.html").read_text()
    assert "cannot be measured" in cli(root, "calibrate")
    with pytest.raises(CourseError, match="did not come from this package"):
        cli(root, "upgrade", LAB)


def test_the_desk(graded):
    link = invite_staff(graded, "http://127.0.0.1", ["Sample Marker"], [])[0][3]
    marker, base = Client(application(Course(graded.root)), link), "/mark/rain%20tables"
    assert f'href="{base}/question/why"' in marker.http.get(base).text
    marker.here = f"{base}/question/why"
    screen = marker.show()
    assert "Zeros." in screen["html"]
    assert "Many days are dry." in screen["html"]
    marker.save(screen, mark="2")
    assert exported(cli, graded.root, LAB)["right_1001"]["total"] == 10
    page = marker.http.get(f"{base}/student/{screen['answer']['key']}/notebook").text
    assert "sum, not max" in page
    assert "joined.height" in page
    marker.here = f"{base}/question/test_wettest"
    screen = marker.show(key=Desk(graded.root, LAB).key("wrong_1003"))
    assert "AssertionError: sum, not max" in screen["html"]


def test_the_desk_shows_the_outputs_below_a_task_cell_down_to_the_next():
    def cell(name, book="a", task=False):
        return {"name": name, "metadata": {"nbgrader": {"task": task}, KEY: {"notebook": book}}}

    cells = [cell("t", task=True), cell("plot"), cell("u", task=True), cell("more"), cell("x", "b")]
    found = [[one["name"] for one in named(cells, [name])] for name in ("t", "u", "plot")]
    assert found == [["t", "plot"], ["u", "more"], ["plot"]]


@pytest.mark.slow
def test_a_bare_release_goes_on_past_another_kernel(graded):
    kernel = {"name": "ir", "display_name": "R", "language": "R"}
    write_files(graded.root, {"source/in r/a.ipynb": notebook(kernel=kernel)})
    with pytest.raises(CourseError, match="kernel ir"):
        cli(graded.root, "release")
    assert (graded.root / "release" / LAB / "data" / "raw" / "rain fall.csv").exists()
    assert "(rain%20tables/part%20one.ipynb)" in (graded.root / "release/README.md").read_text()


@pytest.mark.slow
def test_gradescopes_copy_grades_alike(graded, bench, tmp_path):
    from autograder.course.lab import lab_in
    from autograder.frontends.gradescope.bundle import bundle
    from autograder.frontends.gradescope.run import results
    from autograder.steps.collect.handed_in import handed_in
    from autograder.steps.engine import Engine

    with zipfile.ZipFile(io.BytesIO(bundle(graded, load_lab(graded, LAB), "visible"))) as archive:
        archive.extractall(
            tmp_path / "there", [n for n in archive.namelist() if not n.startswith("pack")]
        )
    there = Course(tmp_path / "there" / "course")
    lab = lab_in(there.folders(LAB), tests_may_exceed=True)
    work = handed_in(graded.submitted("wrong_1003", LAB).parent, graded.settings.limits)
    report = results(Engine(graded, lab, bench.sandbox).grade("student", work).result, "visible")
    assert [test["score"] for test in report["tests"]] == [1, 0, 0.5, 0]
    assert "Zeta" not in json.dumps(report)
