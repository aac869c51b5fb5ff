"""Each cell gets stock nbgrader's mark, but for the listed cases where that is wrong."""

import shutil

import pytest
from assignments import (
    EXAMPLES,
    automatic_marks,
    contents,
    example_course,
    marks_in,
    stock,
    worked,
    write_files,
)
from styles import STYLES
from week import cli

from autograder.base.notebooks import grade_id, is_test_cell, is_written, read_source

# By assignment, student, notebook and cell: nbgrader's mark, and ours.
NBGRADER_IS_WRONG = {
    # A warning scores zero.
    ("rain tables", "warned", "part one", "test_wettest"): (0, 2),
    # Partial credit as one of NumPy's numbers gets full marks.
    ("plots", "half", "plots", "closeness"): (2, 1),
    # A right answer below the stub's `raise` is never defined.
    ("classes", "leftover", "objects", "frozen"): (0, 2),
    # The test cell of a right answer was deleted.
    ("classes", "deleted", "objects", "frozen"): (None, 2),
}
# Worked out from the answers. The slow test has nbgrader confirm them.
EXPECTED = {
    "rain tables": {
        "right": [1, 2, 2, 3],
        "blank": [0, 0, 0, 0],
        "wrong": [1, 0, 0.5, 0],
        "warned": [1, 2, 2, 3],
    },
    "plots": {
        "right": [1, 1, 1, 2],
        "blank": [0, 0, 0, 0],
        "wrong": [1, 0, 0, 2],
        "half": [1, 1, 1, 1],
    },
    "classes": {
        "right": [1, 1, 1, 2],
        "blank": [0, 0, 0, 0],
        "wrong": [1, 1, 0, 0],
        "edited": [1, 1, 1, 2],
        "deleted": [1, 1, 1, 2],
        "leftover": [1, 1, 1, 2],
    },
}


@pytest.mark.parametrize(
    "name", ["rain tables", pytest.param("plots", marks=pytest.mark.slow), "classes"]
)
def test_other_styles_get_the_marks_that_their_tests_give(assigned, name):
    files, students = STYLES[name]
    assignment = assigned(files, name)
    marks = {who: list(assignment.marks(**answers).values()) for who, answers in students.items()}
    assert marks == EXPECTED[name]


@pytest.mark.parametrize("student", ["bitdiddle", "hacker"])
def test_the_example_students_get_the_marks_of_nbgraders_own_graded_copies(assigned, student):
    from nbgrader.utils import determine_grade

    assignment = assigned(contents(EXAMPLES / "source" / "ps1"), "ps1")
    result = assignment.grade(contents(EXAMPLES / "submitted" / student / "ps1")).result
    ours = marks_in(result) | {a.cell: 0 if a.state == "blank" else None for a in result.written}
    graded = sorted((EXAMPLES / "autograded" / student / "ps1").glob("*.ipynb"))
    cells = [cell for path in graded for cell in read_source(path).cells]
    theirs = {grade_id(c): determine_grade(c)[0] for c in cells if is_test_cell(c) or is_written(c)}
    assert len(theirs) == 8
    assert {cell: ours[cell] for cell in theirs} == theirs


def differences(theirs, ours, names):
    for name in names:
        stock(theirs, "autograde", name)
        cli(ours, "grade", name, "--jobs", 1)
    stocks, own = automatic_marks(theirs), automatic_marks(ours)
    assert stocks.keys() == own.keys()
    print(f"{len(stocks)} marks compared")
    return {key: (stocks[key], own[key]) for key in stocks if stocks[key] != own[key]}


@pytest.mark.slow
def test_nbgraders_examples_against_a_stock_run(tmp_path):
    theirs = example_course(tmp_path / "theirs")
    for name in ("ps1", "ps1_autotest"):
        stock(theirs, "generate_assignment", name)
    # The package has no students for the second, so the first's answers are put into it.
    for student in ("bitdiddle", "hacker"):
        books = map(read_source, (theirs / "submitted" / student / "ps1").glob("*.ipynb"))
        cells = (cell for book in books for cell in book.cells if not is_test_cell(cell))
        answers = {grade_id(cell): cell.source for cell in cells if grade_id(cell)}
        files = worked(contents(theirs / "release" / "ps1_autotest"), answers)
        write_files(theirs / "submitted" / student / "ps1_autotest", files)
    ours = shutil.copytree(theirs, tmp_path / "ours")
    assert differences(theirs, ours, ["ps1", "ps1_autotest"]) == {}


@pytest.mark.slow
def test_other_styles_against_a_stock_run(tmp_path):
    theirs = tmp_path / "theirs"
    write_files(theirs, {"nbgrader_config.py": "c = get_config()\n"})
    for name, (files, students) in STYLES.items():
        write_files(theirs / "source" / name, files)
        stock(theirs, "generate_assignment", name)
        for student, answers in students.items():
            files = worked(contents(theirs / "release" / name), answers)
            write_files(theirs / "submitted" / student / name, files)
    ours = shutil.copytree(theirs, tmp_path / "ours")
    assert differences(theirs, ours, STYLES) == NBGRADER_IS_WRONG
