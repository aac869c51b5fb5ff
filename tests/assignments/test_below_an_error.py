"""Nothing is judged on a value that the student's code would never give."""

import pytest
from assignments import answer, checked, given, notebook
from styles import solution

from autograder.steps.check.stated import _literal

STUB = "raise NotImplementedError()\n"
COUNTED = "n = 0\nfor x in xs:\n    n += x > 0"


@pytest.fixture(scope="module")
def counting(assigned):
    cells = given("data", "xs = [0, 1, 2]"), answer("n", solution("n = 2"))
    return assigned({"a.ipynb": notebook(*cells, checked("t", 1, "assert n == 2"))})


@pytest.mark.parametrize(
    ("source", "points"),
    [
        (STUB + COUNTED, 1),
        (STUB + "n = 2\nif n > 1:\n    n = 3 - n", 0),
        (STUB + "ys = xs[1:]\nys.remove(1)\nn = len(ys)", 0),
        ("oops\nn = 2\nif n > 1:\n    n = 3 - n", 0),
        ("oops\nn = 2\nn = n + oops", 0),
        ("ys = xs[1:]\nys.remove(7)\nn = len(ys)", 0),
        ("ys = zs = xs[1:]\noops\nzs.clear()\ndef f(): return len(ys)\nn = f()", 0),
        ("print(xs, oops)\nys = xs[1:]\nprint(ys)\nn = len(ys)\nprint(n)", 1),
    ],
)
def test_marks(counting, source, points):
    result = counting.grade(n=source).result
    assert result.points == points
    assert any("leftover" in note for note in result.repairs) == source.startswith(STUB)


def test_a_starting_point_is_not_a_typed_answer():
    assert _literal("n", {1: COUNTED}) == (..., False)
    assert _literal("n", {1: "n = 2\nprint(n == 2)"}) == (2, True)
