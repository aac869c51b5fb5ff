"""A course's labs are its own: they change when the instructor says so, and not before."""

import json
import shutil

import nbformat
import pytest
from courses import CHECKOUT, LAB1, lost, submit
from examining import model_namespace
from packages import Package, replace_in
from records import column
from week import LAB, QUESTION, TASK, cli

from autograder.base.errors import CourseError
from autograder.base.notebooks import grade_id, new_cell, to_bytes
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.course.lab_folders import shipped_labs
from autograder.course.whole_lab import files_held
from autograder.operations.grade import grade_class
from autograder.operations.init import create_course
from autograder.operations.own_labs import new_lab
from autograder.operations.sample_class import filled_in
from autograder.operations.upgrade.merging import merge_file


@pytest.fixture
def package(tmp_path, monkeypatch):
    return Package(tmp_path / "package", monkeypatch)


def exported(course):
    cli(course.root, "export", "--output", "marks.csv")
    return (course.root / "marks.csv").read_text()


def test_a_newer_package_changes_nothing_until_upgrade_and_no_mark_until_grade(
    bench, course, package
):
    (course.root / "course.toml").write_text(f"labs.lab01.completion = {bench.lab().written}")
    replace_in(course.source(LAB1), "# Lab 1:", "# Week 2:")
    tests = course.own_tests(LAB1) / "test_tasks.py"
    tests.write_text(f"# Our own note.\n{tests.read_text()}")
    submit(course, "a", filled_in(load_lab(course, LAB1)))
    grade_class(course, bench.sandbox, LAB1)
    marks, files = exported(course), files_held(course, LAB1)

    package.add_task()
    replace_in(package.notebook, "# Lab 1:", "# Lab One:")
    replace_in(package.notebook, "### Task 1:", "### First task:")
    assert grade_class(course, bench.sandbox, LAB1).unchanged == 1
    assert "cell half: added" in cli(course.root, "upgrade", "--dry-run")
    assert (exported(course), files_held(course, LAB1)) == (marks, files)

    said = cli(course.root, "upgrade")
    assert "cell title: you and the package both changed it; yours stays" in said
    source = course.source(LAB1).read_text()
    assert all(text in source for text in ("# Week 2:", "### First task:", "def half"))
    assert all(text in tests.read_text() for text in ("# Our own note.", "def test_half"))
    assert exported(course) == marks
    assert "is up to date" in cli(course.root, "upgrade")

    outcome = grade_class(course, bench.sandbox, LAB1)
    assert (outcome.moved, outcome.results[0].repairs) == (["a, half: new → 0"], [])


def test_an_upgrade_that_would_break_a_lab_is_not_made(course, package):
    package.add_task()
    (course.own_tests(LAB1) / "test_tasks.py").write_text('"""Written afresh."""\n')
    before = files_held(course, LAB1)
    said = cli(course.root, "upgrade", code=1)
    assert "was left as it is" in said
    assert files_held(course, LAB1) == before


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("A b c d", "a b c D", "A b c D"),
        ("a b c d x", "a b c d", "a b c d x"),
        ("a d", "a b c d e", "a d e"),
        ("a B c d", "a X c d", "a B c d"),
        ("a B c d", "a B c D", "a B c D"),
    ],
)
def test_lines_are_merged_and_the_instructor_wins_a_clash(ours, theirs, merged):
    versions = ("a b c d", ours, theirs, merged)
    *sides, expected = (text.replace(" ", "\n").encode() + b"\n" for text in versions)
    assert merge_file("tests.py", *sides).content == expected


def test_each_lab_runs_on_its_own_labkit(bench, course):
    data = course.source(LAB1).parent / "labkit/data/delivery.csv"
    data.write_text("\n".join(data.read_text().splitlines()[:51]))
    assert len(model_namespace(load_lab(course, LAB1))["load_delivery"]()) == 50
    assert len(model_namespace(bench.lab())["load_delivery"]()) == 220


def test_deleting_edited_tests_goes_back_to_those_that_shipped(course):
    before = files_held(course, LAB1)
    shutil.rmtree(course.own_tests(LAB1))
    load_lab(course, LAB1)
    assert files_held(course, LAB1) == before


def test_an_earlier_release_is_recognised(tiny):
    source = tiny.lab.source
    for position, (kind, name, text) in enumerate(
        [("code", "k", "K = 3"), ("markdown", "gone", "Old")]
    ):
        marking = {"grade": False, "solution": False, "locked": True, "schema_version": 3}
        source.cells.insert(
            position + 1, new_cell(kind, text, name, {"nbgrader": marking | {"grade_id": name}})
        )
    nbformat.write(source, tiny.lab.path)
    tiny.cli("release", LAB)
    code = f"def {TASK}(mu, sigma, rng):\n    return rng.normal(mu, K * sigma)"
    old = filled_in(load_lab(tiny.course, LAB), {TASK: code, QUESTION: "YOUR ANSWER HERE"})
    submit(tiny.course, "with-labels", old, LAB)
    for cell in old.cells:
        cell.metadata, cell.id = {}, f"colab{old.cells.index(cell)}"
    submit(tiny.course, "without", old, LAB)

    source.cells[0].source = source.cells[0].source.replace("# ", "# Corrected: ", 1)
    source.cells[1].source = "K = 1"
    source.cells[2].id = source.cells[2].metadata.nbgrader.grade_id = "new"
    source.cells[2].source = "A paragraph that was added."
    nbformat.write(source, tiny.lab.path)
    results = tiny.grade().results
    assert column(tiny) == {"with-labels": "4", "without": "4"}
    assert results[0].repairs == []
    assert not [note for note in results[1].repairs if "edited" in note or "missing" in note]


def test_a_data_file_beside_the_tests_counts_as_a_test(tiny):
    (data := tiny.tests.with_name("cases.csv")).write_text("1")
    tiny.submit("a")
    tiny.grade()
    assert tiny.grade().unchanged == 1
    data.write_text("2")
    assert "Graded before the lab or its tests changed" in tiny.cli("status")
    assert tiny.grade().unchanged == 0


def test_a_reworded_model_answer_stops_nobody(tiny):
    tiny.edit(tiny.lab.path, "rng.normal(mu, sigma)", "rng.normal(loc=mu, scale=sigma)")
    assert "The variance is used as the standard deviation" in tiny.cli("release", LAB)
    for kind in ("right", "variance", "seeded"):
        tiny.submit(kind, kind, "")
    assert [lost(result) for result in tiny.grade().results] == [set(), {TASK}, {TASK}]


def test_the_checkout_is_held_to_the_rule_and_ships_only_its_own_labs(package, tmp_path):
    (package.root / "labkit").symlink_to(CHECKOUT.root / "labkit")
    checkout = Course(package.root)
    cli(package.root, "status")
    new_lab(checkout, "lab12_mine")
    assert shipped_labs() == CHECKOUT.lab_names()
    assert create_course(tmp_path / "new").lab_names() == CHECKOUT.lab_names()

    notebook = nbformat.read(package.notebook, 4)
    cell = next(cell for cell in notebook.cells if grade_id(cell) == "simulated_se")
    cell.source = cell.source.replace("### BEGIN SOLUTION", "### BEGIN SOLUTION\n    return 0.5")
    nbformat.write(notebook, package.notebook)
    with pytest.raises(CourseError, match="model answer of simulated_se fails"):
        cli(package.root, "release", LAB1)


def test_the_release_lists_what_it_holds_and_no_picture_from_an_answer(course):
    new_lab(course, LAB)
    notebook = nbformat.read(course.source(LAB), 4)
    for cell in (c for c in notebook.cells if grade_id(c) == QUESTION or c is notebook.cells[0]):
        cell.source += "\n\n![](attachment:my%20plot.png)"
        content = "QU5TV0VS" if grade_id(cell) == QUESTION else "VElUTEU="
        cell.attachments = {"my plot.png": {"image/png": content}}
    course.source(LAB).write_bytes(to_bytes(notebook))
    cli(course.root, "release")
    released = json.dumps(json.loads((course.root / "release" / LAB / f"{LAB}.ipynb").read_text()))
    assert ("VElUTEU=" in released, "QU5TV0VS" in released) == (True, False)

    shutil.rmtree(course.source(LAB1).parent)
    assert f"release/{LAB1}, whose lab has left" in cli(course.root, "release")
    assert sorted(path.name for path in (course.root / "release").iterdir()) == ["README.md", LAB]
    index = (course.root / "release/README.md").read_text()
    assert (f"({LAB}/{LAB}.ipynb)" in index, "lab0" in index) == (True, False)
