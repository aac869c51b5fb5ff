"""Kills, rivals, load and a full disk: the gradebook stays whole and a rerun finishes the job."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest
from courses import BIN, LAB1, run, submit

from autograder.course.folder import Course
from autograder.operations.sample_class import sample_class

pytestmark = pytest.mark.xdist_group("interruptions")

STUDENTS = ["sample-correct-1", "sample-half-done", "sample-mistake-2d", "sample-mistake-3b"]
GRADES = """
    select s.student_id, c.name, g.auto_score, g.needs_manual_grade from submitted_assignment s
    left join submitted_notebook n on n.assignment_id = s.id
    left join grade g on g.notebook_id = n.id left join base_cell c on c.id = g.cell_id
"""


def recorded(course):
    if not course.gradebook.exists():
        return {}
    with closing(sqlite3.connect(course.gradebook)) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
        rows = database.execute(GRADES).fetchall()
    return {student: {row for row in rows if row[0] == student} for student, *_ in rows}


def pages(course):
    return {student: course.feedback(student, LAB1).read_text() for student in STUDENTS}


def start(course, *options):
    (course.root / "tmp").mkdir(exist_ok=True)
    return subprocess.Popen(
        [BIN / "bayeslab", "grade", LAB1, *options],
        cwd=course.root,
        env={**os.environ, "TMPDIR": str(course.root / "tmp")},
        stdout=subprocess.DEVNULL,
    )


def left_behind(course):
    """Graders work in the course folder, and student processes in its tmp/."""
    for _ in range(300):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if f"{process.cwd()}/".startswith(f"{course.root}/"):
                    found.append(process.cmdline())
        if not found:
            break
        time.sleep(0.1)
    return found


class Undisturbed:
    def __init__(self, bench, folder):
        self.ungraded = bench.spare_course(folder / "ungraded")
        files = sample_class(bench.lab())
        for student in STUDENTS:
            submit(self.ungraded, student, files[student])
        course, began = self.copy(folder / "graded"), time.monotonic()
        assert start(course, "--jobs", "2").wait() == 0
        self.seconds = time.monotonic() - began
        self.marks, self.pages = recorded(course), pages(course)

    def copy(self, folder):
        return Course(shutil.copytree(self.ungraded.root, folder))

    def matches(self, course):
        return (recorded(course), pages(course)) == (self.marks, self.pages)


@pytest.fixture(scope="module")
def undisturbed(bench, tmp_path_factory):
    return Undisturbed(bench, tmp_path_factory.mktemp("undisturbed"))


@pytest.mark.parametrize(
    "moment", [pytest.param(n, marks=[pytest.mark.slow] * (n >= 2)) for n in range(50)]
)
def test_killed_at_a_random_moment(undisturbed, tmp_path, moment):
    course = undisturbed.copy(tmp_path / "course")
    grading = start(course, "--jobs", "2")
    # The first part of a run only loads libraries, so most kills are aimed later.
    time.sleep(undisturbed.seconds * random.Random(moment).random() ** 0.5)
    grading.kill()
    grading.wait()
    assert left_behind(course) == []
    assert recorded(course).items() <= undisturbed.marks.items()
    assert start(course).wait() == 0
    assert undisturbed.matches(course)


def test_two_runs_at_once_on_a_loaded_machine(undisturbed, tmp_path):
    course = undisturbed.copy(tmp_path / "course")
    spin = "import time\nwhile time.process_time() < 120: pass"
    load = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(2)]
    try:
        rivals = [start(course, "--jobs", "1"), start(course, "--jobs", "4", "--force")]
        assert [rival.wait() for rival in rivals] == [0, 0]
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert left_behind(course) == []
    assert undisturbed.matches(course)


def test_a_failed_write_is_reported_and_loses_nothing(undisturbed, tmp_path):
    """Needs no privilege: /dev/full refuses writes just as a full disk does."""
    course = undisturbed.copy(tmp_path / "course")
    notebook = course.autograded(STUDENTS[2], LAB1)
    notebook.parent.mkdir(parents=True)
    notebook.with_name(f".{notebook.name}.draft").symlink_to("/dev/full")
    result = run(course, "bayeslab", "grade", LAB1, "--jobs", "1")
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "No space left on device" in result.stderr
    assert recorded(course) == {student: undisturbed.marks[student] for student in STUDENTS[:2]}
    assert "2 unchanged" in run(course, "bayeslab", "grade", LAB1).stdout
    assert undisturbed.matches(course)


def test_a_gradebook_that_cannot_be_opened_is_named_and_left_alone(undisturbed, tmp_path):
    course = undisturbed.copy(tmp_path / "course")
    course.gradebook.write_bytes(garbage := b"not SQLite " * 100)
    result = run(course, "bayeslab", "grade", LAB1)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "gradebook.db cannot be used: file is not a database" in result.stderr
    assert course.gradebook.read_bytes() == garbage


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
@pytest.mark.parametrize("free_kb", [0, 8, 40, 100, 200, 300, 400])
def test_a_disk_that_really_fills(undisturbed, tmp_path, free_kb):
    (disk := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], check=True)
    try:
        course = undisturbed.copy(disk / "course")
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - free_kb * 1024))
        result = run(course, "bayeslab", "grade", LAB1)
        assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
        assert "No space left" in result.stderr or "disk is full" in result.stderr
        (disk / "filler").unlink()
        assert recorded(course).items() <= undisturbed.marks.items()
        assert run(course, "bayeslab", "grade", LAB1).returncode == 0
        assert undisturbed.matches(course)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
