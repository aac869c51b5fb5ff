"""A course that the first version made, with late work, a failed file, marks and edited labs."""

import os
import random
import re
import shutil
import sqlite3
import subprocess
import time
import zipfile

import pytest
from courses import BIN, CHECKOUT, LAB1, run
from one_file import worked_in
from packages import Package
from records import in_the_formgrader, old_course
from week import cli, read_rows

from autograder.base.errors import CourseError
from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.course.results import NOT_GIVEN
from autograder.operations import opening
from autograder.operations.grade import grade_class
from autograder.operations.migration import format1, format1_labs, format1_records
from autograder.operations.opening import open_course
from autograder.operations.sample_class import filled_in
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine

OWN, LAB4 = "lab12_mine", "lab04_bayes_factors"


@pytest.fixture
def root(tmp_path):
    return old_course(1, tmp_path)


def exported(root):
    cli(root, "export", "--output", "now.csv")
    return read_rows(root / "now.csv")


def as_before(root):
    return exported(root) == read_rows(root / "exported.csv")


def figures(rows):
    return [{key: value for key, value in row.items() if key != "Status"} for row in rows]


def test_it_exports_the_same_figures_and_keeps_a_backup(root):
    secret, before = (root / ".bayeslab/secret").read_text(), read_rows(root / "exported.csv")
    assert [row["Total"] for row in before if row["Total"]] == [
        *("22.5", "19.1", "22", "21"),
        *("6", "4.8", "3.4"),
    ]
    assert as_before(root)
    assert Course(root).secret == secret
    with zipfile.ZipFile(root / "backups/format-1.zip") as backup:
        assert {"gradebook.db", ".bayeslab/secret", f"source/{LAB1}/{LAB1}.ipynb"} <= {
            *backup.namelist()
        }
    shutil.rmtree(root / ".bayeslab")
    assert as_before(root)
    assert "simulated_se of version 1: 0.5 “Half for the variance.”" in cli(
        root, "history", LAB1, "s2"
    )


@pytest.mark.parametrize("newer_package", [False, True])
def test_its_old_handouts_are_graded_to_the_same_marks(
    root, bench, tmp_path, monkeypatch, newer_package
):
    if newer_package:
        Package(tmp_path / "package", monkeypatch).add_task()
    assert as_before(root)
    outcome = grade_class(open_course(root), bench.sandbox, LAB1, root / "canvas.zip")
    assert (outcome.moved, [result.repairs for result in outcome.results]) == ([], [[]] * 4)
    assert [result.language for result in outcome.results] == ["en", "en", "en", "zh"]
    assert grade_class(open_course(root), bench.sandbox, OWN, root / "blackboard.zip").moved == []
    assert figures(exported(root)) == figures(read_rows(root / "exported.csv"))


def test_an_upgrade_brings_the_case_and_keeps_its_edits_and_its_marks(root, bench):
    before, said = read_rows(root / "exported.csv"), cli(root, "upgrade")
    assert re.search("ipynb, cell title: .*yours stays", said)
    assert "Work already handed in (5) keeps its marks" in said
    assert 'drop = ["findings"]' in said
    assert Course(root).index.read_text() == CHECKOUT.index.read_text()
    assert "# Week 2:" in Course(root).source(LAB1).read_text()
    assert "# Our own copy." in (root / "hidden_tests" / LAB4 / "test_tasks.py").read_text()
    assert as_before(root)
    outcome = grade_class(open_course(root), bench.sandbox, LAB1)
    assert [result.repairs for result in outcome.results] == [[]] * 4
    # Nobody was given the case, so it waits until staff drop it.
    assert {result.tasks[-1].held for result in outcome.results} == {NOT_GIVEN}
    assert {move.partition(", ")[2] for move in outcome.moved} == {
        "findings: new → waits for staff"
    }
    settings = (root / "course.toml").read_text()
    table = re.search(r"(?m)^\[labs\.lab01\w*\]\n", settings)[0]
    (root / "course.toml").write_text(settings.replace(table, f'{table}drop = ["findings"]\n'))
    totals = [[row["Total"] for row in rows] for rows in (exported(root), before)]
    assert totals[0] == totals[1]

    (root / "course.toml").write_text(settings)
    course = open_course(root)
    lab = load_lab(course, LAB1)
    work = worked_in(course, lab, filled_in(lab, student="new"))
    handed = HandedIn({"a.ipynb": to_bytes(work)}, [])
    result = Engine(course, lab, bench.sandbox).grade("new", handed).result
    assert (result.tasks[-1].function, result.tasks[-1].points) == ("findings", 5)


def test_a_sheet_that_was_with_a_marker_still_goes_in(root):
    assert "Rows stored: 1" in cli(root, "import", OWN, f"exports/{OWN}-why_wider.csv")
    assert [row["Total"] for row in exported(root) if row["Student"] == "s4"] == ["22", "4.4"]


def test_a_mark_whose_result_is_unreadable_goes_only_to_its_own_answer(root, bench):
    for student in ("s1", "s2"):
        (root / f".bayeslab/results/{OWN}/{student}.json").write_text("{")
    changed = Course(root).submitted("s1", OWN)
    changed.write_text(changed.read_text().replace("On time", "no idea"))
    grade_class(open_course(root), bench.sandbox, OWN)
    assert [row["why_wider"] for row in exported(root) if row["Lab"] == OWN][:2] == ["", "2"]


@pytest.mark.parametrize("gone", [[".bayeslab"], ["gradebook.db"], [".bayeslab", "gradebook.db"]])
def test_a_missing_part_is_named_and_nothing_is_made_up(root, gone):
    for path in (root / name for name in gone):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    with pytest.raises(CourseError, match=f"{re.escape(gone[0])} is missing"):
        cli(root, "status")
    assert Course(root).store.format() is None


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (format1, "own_lab"),
        (format1_labs, "own_labkit"),
        (format1_records, "_outline"),
        (format1, "clear_away"),
        (opening, "seal"),
    ],
)
def test_a_migration_stopped_at_any_step_is_finished_by_the_next_command(root, module, step):
    def full_disk(*arguments):
        raise OSError("No space left on device")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):  # noqa: PT012
        patch.setattr(module, step, full_disk)
        open_course(root)
    assert as_before(root)
    assert re.search("ipynb, cell title: .*yours stays", cli(root, "upgrade", LAB1, "--dry-run"))


def test_two_migrations_at_once(root):
    rivals = [subprocess.Popen([BIN / "bayeslab", "status"], cwd=root) for _ in range(2)]
    assert [rival.wait() for rival in rivals] == [0, 0]
    assert as_before(root)
    assert len(list(root.glob("backups/*.zip"))) == 1


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_a_migration_killed_at_a_random_moment(root, seed):
    migrating = subprocess.Popen([BIN / "bayeslab", "status"], cwd=root)
    while not (root / "backups").exists() and migrating.poll() is None:
        time.sleep(0.002)
    time.sleep(random.Random(seed).uniform(0, 0.4))
    migrating.kill()
    migrating.wait()
    with sqlite3.connect(root / "gradebook.db") as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
    assert as_before(root)


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
@pytest.mark.parametrize("free_kb", [0, 100, 300, 500, 700, 900, 1200])
def test_a_migration_on_a_disk_that_fills(root, tmp_path, free_kb):
    (disk := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", disk], check=True)
    try:
        root = shutil.copytree(root, disk / "course")
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - free_kb * 1024))
        result = run(root, "bayeslab", "status")
        assert "Traceback" not in result.stderr
        fitted = free_kb > 900 and "is now in format 2" in result.stderr
        assert result.returncode == (0 if fitted else 1), result.stderr
        (disk / "filler").unlink()
        assert as_before(root)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_stock_nbgrader_may_be_the_first_to_open_it(root):
    in_the_formgrader(Course(root), "s4", "why_wider", lab=OWN, manual_score=1)
    done = run(root, "nbgrader", "autograde", OWN, "--force")
    assert done.returncode == 0, done.stderr
    assert [row["Total"] for row in exported(root) if row["Lab"] == OWN][:4] == [
        "6",
        "4.8",
        "3.4",
        "4.4",
    ]


@pytest.mark.slow
def test_every_command_in_the_first_version_s_docs(root):
    (root / "canvas.csv").write_text(
        "Student,ID,Section,Lab 1 (7)\nPoints Possible,,,24\nSample,1,A,\n"
    )
    (root / "moodle.csv").write_text(
        "Identifier,Email address,Grade,Maximum Grade\n1,s1@example.org,,6\n"
    )
    notebook = f"--notebook=submitted/s1/{LAB1}/{LAB1}.ipynb"
    for command in [
        "bayeslab status --all",
        f"pytest --pyargs autograder.labs.{LAB1} {notebook}",
        f"pytest hidden_tests/{OWN}",
        f"pytest --pyargs autograder.labs.{LAB4}",
        "bayeslab grade lab01 emailed.ipynb --student s3",
        "bayeslab grade lab01 canvas.zip --roster roster.csv --jobs 1 --force",
        "bayeslab sheet lab01 dispatcher_advice --parts 3 --output third.csv",
        "bayeslab import lab01 third-1.csv --overwrite",
        "bayeslab override lab01 s2@example.org simulated_se auto --reason Withdrawn.",
        "bayeslab export --to csv",
        "bayeslab export lab01 --to canvas --template canvas.csv",
        "bayeslab export lab12 --to moodle --template moodle.csv",
        "bayeslab feedback lab01",
        "bayeslab report lab01",
        "bayeslab edit lab01",
        "bayeslab new lab13_mine",
        "bayeslab release",
        "bayeslab release --language zh --output release-zh",
        "bayeslab gradescope lab01 --visibility visible",
        f"nbgrader generate_assignment {OWN} --force",
        f"nbgrader autograde {OWN} --force",
        f"nbgrader generate_feedback {OWN}",
        "nbgrader export",
    ]:
        done = run(root, *command.split())
        assert done.returncode == 0, (command, done.stdout[-2000:], done.stderr[-2000:])
    # The lab's one check is weak, and the changelog says that calibration now finds such checks.
    done = run(root, "bayeslab", "calibrate", "lab12", "--quick")
    assert done.returncode == 1
    assert "A mutant kept full marks: simulate_new: result rounded to whole numbers" in done.stdout
