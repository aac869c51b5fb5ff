"""Parts of a course folder that go missing, and formats that are not ours."""

import shutil
import sqlite3
import subprocess

import pytest
from courses import CHECKOUT, run
from records import canvas_zip, column, emailed
from week import LAB, cli

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.operations import init as making

COPIES = ("submitted", ".bayeslab")


@pytest.fixture
def marked(tiny):
    tiny.settings("[late]\npercent_per_day = 50\ncanvas_days = 1")
    tiny.grade(canvas_zip(tiny, "d.zip", ("ann_LATE_1_10", "right", "Mine")))
    tiny.mark_all(2)
    return tiny


def test_all_but_the_store_and_the_labs_can_be_deleted(marked):
    secret, page = marked.course.secret, marked.page("ann_1")
    for folder in (".bayeslab", "submitted", "autograded", "feedback"):
        shutil.rmtree(marked.root / folder)
    assert column(marked) == {"ann_1": "3"}
    assert marked.grade(marked.root / "d.zip").moved == []
    assert (column(marked), marked.page("ann_1")) == ({"ann_1": "3"}, page)
    assert Course(marked.root).secret == secret
    assert "Mine" in marked.course.submitted("ann_1", LAB).read_text()


def test_a_clone_stops_and_says_what_is_missing(marked, tmp_path):
    (marked.root / "d.zip").unlink()
    for command in ("init -q", "add .", "commit -qm Labs", f"clone -q . {tmp_path / 'clone'}"):
        who = ["-c", "user.name=Sample", "-c", "user.email=sample@example.org"]
        subprocess.run(["git", *who, *command.split()], cwd=marked.root, check=True)
    clone = tmp_path / "clone"
    for command in (["status"], ["grade", LAB], ["release"]):
        with pytest.raises(CourseError, match=r"gradebook.db is missing.*secret"):
            cli(clone, *command)
    assert not (clone / "gradebook.db").exists()

    next_year = making.create_course(tmp_path / "next", like=clone)
    assert next_year.lab_names() == [LAB]
    assert next_year.secret != marked.course.secret
    shutil.copy(marked.course.gradebook, clone)
    assert "1 complete" in cli(clone, "status")


def test_a_store_that_comes_back_from_a_colleague_is_not_undone_by_old_copies(marked):
    before = marked.course.gradebook.read_bytes()
    kept = {name: shutil.copytree(marked.root / name, marked.root.parent / name) for name in COPIES}
    marked.grade(emailed(marked, "seeded", "Mine"), student="ann_1")
    for name, folder in kept.items():  # as they were left here, while the colleague worked
        shutil.rmtree(marked.root / name)
        shutil.copytree(folder, marked.root / name)
    assert column(marked) == {"ann_1": "2"}
    assert (marked.grade().moved, column(marked)) == ([], {"ann_1": "2"})

    marked.course.gradebook.write_bytes(before)  # an older backup takes the newer file in
    marked.grade()
    assert column(marked) == {"ann_1": "2"}


def test_marks_on_a_renamed_question_or_lab_are_named(marked):
    marked.edit(marked.lab.path, '"why_wider"', '"why_so"')
    notes = dict(marked.grade().notes)
    assert [who for note, who in notes.items() if "Marked on why_wider" in note] == [["ann_1"]]
    marked.edit(marked.lab.path, '"why_so"', '"why_wider"')
    marked.grade()
    marked.settings("labs.lab12.points.why_wider = 4")
    marked.cli("new", "lab12_other")
    shutil.rmtree(marked.lab.path.parent)
    assert column(marked) == {"ann_1": "8"}
    assert "Not in source/" in marked.cli("status")


@pytest.mark.parametrize("where", ["file", "store"])
def test_a_newer_format_is_refused_by_name(marked, where):
    if where == "file":
        marked.course.format_file.write_text("7\n")
    else:
        with sqlite3.connect(marked.course.gradebook) as database:
            database.execute("update bayeslab_course set format = 7")
    before = marked.course.gradebook.read_bytes()
    with pytest.raises(CourseError, match="format 7, from a newer bayeslab"):
        marked.cli("grade", LAB)
    assert marked.course.gradebook.read_bytes() == before


def test_marks_outlive_their_lab(marked):
    marked.edit(marked.tests, "predict = Task", "predict = Tusk")
    assert column(marked) == {"ann_1": "3"}
    for folder in ("source", "hidden_tests"):
        shutil.rmtree(marked.root / folder / LAB)
    assert column(marked) == {"ann_1": "3"}
    assert "with 1 pages" in marked.cli("feedback", LAB)


def test_init_makes_a_whole_course_or_nothing(tmp_path, monkeypatch):
    def fail(*arguments):
        raise CourseError("No.")

    monkeypatch.setattr(making, "release", fail)
    with pytest.raises(CourseError, match="No"):
        making.init(tmp_path / "course", ["lab01"])
    assert list(tmp_path.iterdir()) == []


def test_init_with_some_labs_or_none(tmp_path):
    cli(tmp_path, "init", "some", "lab01", "lab04")
    cli(tmp_path, "init", "none", "--no-labs")
    some, none = Course(tmp_path / "some"), Course(tmp_path / "none")
    assert (some.lab_names(), none.lab_names()) == (["lab01_thresholds", "lab04_bayes_factors"], [])
    index = (some.root / "release/README.md").read_text()
    assert [lab for lab in CHECKOUT.lab_names() if lab in index] == some.lab_names()
    assert "Nothing has been handed in" in cli(none.root, "status")
    cli(none.root, "upgrade", "lab02")
    assert none.lab_names() == ["lab02_replicated_statistics"]
    assert cli(tmp_path, "--version").startswith("bayeslab 0.")


def test_the_plugin_leaves_other_projects_alone(tmp_path):
    (tmp_path / "conftest.py").write_text(
        "def pytest_addoption(parser):\n    parser.addoption('--notebook')"
    )
    (tmp_path / "test_theirs.py").write_text(
        "def test_it(request):\n    assert request.config.getoption('--notebook') == 'x'"
    )
    assert "1 passed" in run(tmp_path, "pytest", "--notebook=x").stdout
