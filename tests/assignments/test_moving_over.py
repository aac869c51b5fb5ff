"""A course that stock nbgrader has been running is moved over, and loses nothing."""

import contextlib
import os
import shutil
import zipfile
from datetime import datetime, timedelta
from unittest.mock import patch

import pytest
from assignments import EXAMPLES, automatic_marks, example_course, exported, stock, write_files
from courses import BIN, open_gradebook, run
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import determine_grade, is_grade
from traitlets.config import Config
from week import cli

from autograder.base.errors import CourseError
from autograder.base.notebooks import grade_id, read_source
from autograder.course.folder import Course
from autograder.course.lab_folders import files_in
from autograder.operations.grade import grade_class

pytestmark = pytest.mark.filterwarnings("ignore:Object of type .* not in session")  # nbgrader's
TASK = "cell-938593c4a215c6cc"
WRITTEN = {
    "problem1": ("sum_of_squares_equation", "sum_of_squares_application", TASK),
    "problem2": ("part-a", "part-b"),
}


def marked_in_nbgrader(root):
    """Gives nbgrader's totals."""
    with open_gradebook(Course(root)) as book:
        book.update_or_create_assignment("ps1", duedate=datetime(2015, 2, 2, 17))
        book.update_or_create_student("hacker", first_name="Sample", last_name="One")
        book.update_or_create_student("absent", email="absent@example.org")
        for student in ("bitdiddle", "hacker"):
            for name, cells in WRITTEN.items():
                for cell in cells:
                    book.find_grade(cell, name, "ps1", student).manual_score = 1
        book.find_grade("correct_squares", "problem1", "ps1", "bitdiddle").manual_score = 0.5
        book.find_grade("part-a", "problem2", "ps1", "hacker").extra_credit = 3
        book.find_grade("part-b", "problem2", "ps1", "hacker").manual_score = 2.5
        for cell in ("squares", TASK):
            book.find_comment(cell, "problem1", "ps1", "bitdiddle").manual_comment = f"On {cell}"
        book.find_submission("ps1", "hacker").extension = timedelta(2)
        book.find_submission_notebook("problem1", "ps1", "bitdiddle").late_submission_penalty = 1
        book.db.commit()
        submissions = book.assignment_submissions("ps1")
        return {s.student_id: s.score - s.late_submission_penalty for s in submissions}


@pytest.fixture
def root(tmp_path):
    """nbgrader's example, with its own release and the marks that its graded copies show."""

    root = example_course(tmp_path / "course")
    shutil.rmtree(root / "source" / "ps1_autotest")
    for name in ("autograded", "feedback"):
        shutil.copytree(EXAMPLES / name, root / name)
    config = Config(
        {"CourseDirectory": {"root": str(root), "course_id": "stat101", "assignment_id": "ps1"}}
    )
    config.IncludeHeaderFooter.header = "source/header.ipynb"
    # nbgrader runs alembic, by name.
    with contextlib.chdir(root), patch.dict(os.environ, PATH=f"{BIN}:{os.environ['PATH']}"):
        GenerateAssignment(CourseDirectory(config=config), config=config).start()
    with open_gradebook(Course(root)) as book:
        for student in ("bitdiddle", "hacker"):
            book.add_student(student)
            stamp = (root / "submitted" / student / "ps1" / "timestamp.txt").read_text().strip()
            book.add_submission("ps1", student, timestamp=stamp)
            for path in (root / "autograded" / student / "ps1").glob("*.ipynb"):
                for cell in filter(is_grade, read_source(path).cells):
                    grade = book.find_grade(grade_id(cell), path.stem, "ps1", student)
                    grade.auto_score = determine_grade(cell)[0]
        book.db.commit()
    return root


def totals(root):
    return {student: row["total"] for student, row in exported(cli, root, "ps1").items()}


def kept(root):
    folders = (root / name for name in ("source", "release", "submitted"))
    return {path: path.read_bytes() for folder in folders for path in files_in(folder).values()}


def test_marks_comments_people_and_dates_are_kept_and_outlive_a_regrade(root, bench):
    before, files, automatic = marked_in_nbgrader(root), kept(root), automatic_marks(root)
    told = cli(root, "adopt")
    assert "ps1 (notebooks: 2; test cells: 4; marked by hand: 5)" in told
    assert totals(root).items() >= before.items()
    course = Course(root)
    settings = course.settings.labs["ps1"]
    assert settings.extensions["hacker"] - settings.deadline == timedelta(2)
    assert settings.deadline.isoformat() == "2015-02-02T17:00:00+00:00"
    assert "absent@example.org" in course.roster.read_text()
    with zipfile.ZipFile(root / "backups" / "nbgrader.zip") as backup:
        assert {"gradebook.db", "feedback/hacker/ps1/problem1.html"} < set(backup.namelist())

    outcome = grade_class(course, bench.sandbox, "ps1")
    assert (outcome.moved, outcome.unchanged, len(outcome.results)) == ([], 0, 2)
    assert totals(root).items() >= before.items()
    assert (kept(root), automatic_marks(root)) == (files, automatic)
    page = course.feedback("bitdiddle", "ps1").read_text()
    assert "On squares" in page
    assert f"On {TASK}" in page
    assert course.feedback("bitdiddle", "ps1").with_name("problem1.html").read_text() == page
    assert "already" in cli(root, "adopt")
    assert "nothing is newer" in cli(root, "upgrade")


@pytest.mark.slow
def test_work_collected_since_keeps_the_marks_of_its_unchanged_answers(root, bench):
    marked_in_nbgrader(root)
    folder = root / "submitted" / "hacker" / "ps1"
    (folder / "timestamp.txt").write_text("2015-02-09 10:00:00 UTC")
    path = folder / "problem1.ipynb"
    path.write_text(path.read_text().replace("sum_{i=1}^n", "sum_{k=1}^n"))
    told = cli(root, "status")
    assert "is now a bayeslab course" in told
    assert "Graded by nbgrader" in told
    assert "Graded before" not in told
    grade_class(Course(root), bench.sandbox, "ps1")
    tasks = exported(cli, root, "ps1")["hacker"]["questions"]
    assert (tasks["sum_of_squares_equation"]["points"], tasks["part-b"]["points"]) == (None, 2.5)


@pytest.mark.slow
def test_a_total_is_kept_when_the_files_have_gone(root):
    before = marked_in_nbgrader(root)
    shutil.rmtree(root / "submitted" / "hacker")
    cli(root, "adopt")
    assert totals(root)["hacker"] == before["hacker"]


def test_another_layout_is_refused_with_nothing_changed(tmp_path):
    config = "c.CourseDirectory.submitted_directory = 'in'"
    write_files(tmp_path, {"nbgrader_config.py": config, "source/README": ""})
    with pytest.raises(CourseError, match="submitted_directory is 'in'"):
        cli(tmp_path, "adopt")
    assert files_in(tmp_path).keys() == {"nbgrader_config.py", "source/README"}


@pytest.mark.slow
def test_nbgraders_own_commands_go_on_working(tmp_path):
    root = example_course(tmp_path / "course")
    (tmp_path / "exchange").mkdir()
    with (root / "nbgrader_config.py").open("a") as config:
        config.write(
            f"c.Exchange.root = '{tmp_path}/exchange'\nc.CourseDirectory.course_id = 'c1'\n"
        )
    write_files(root / "submitted" / "hacker" / "ps1", {"submission_secret.txt": "synthetic"})
    for command in ("generate_assignment", "autograde"):
        stock(root, command, "ps1")
    marked_in_nbgrader(root)
    automatic = automatic_marks(root)
    assert run(root, "bayeslab", "adopt").returncode == 0
    before = totals(root)
    for command in ("generate_assignment", "autograde", "generate_feedback"):
        stock(root, command, "ps1", "--force")
    stock(root, "release_feedback", "ps1")
    assert (automatic_marks(root), totals(root)) == (automatic, before)
    pages = [path.read_text() for path in (tmp_path / "exchange").rglob("*.html")]
    assert len(pages) >= 2
    assert not any("squares(11)" in page for page in pages)
