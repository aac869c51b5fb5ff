"""A stated value is read for what it means, and a wrong one is told how it is wrong."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from autograder.base.wire import Opaque
from autograder.operations.sound_values import guessable
from autograder.rule import Value
from autograder.steps.check.value_scoring import judged
from autograder.steps.explain.value_patterns import value_pattern
from labkit.cases import Cases
from labkit.forms import Choice, Number, Numbers, Several, Whole

MEANS = pd.Series({"dry": 1.25, "rain": 3.5, "snow": np.nan})
TABLE = pd.DataFrame({"city": ["Oslo", "Lima"], "n": [3, 4], "mean": [0.123456, 2.5]})
LONG = MEANS.rename_axis("sky").reset_index(name="mean")
TWO_WAY = TABLE.set_index(["city", "n"])["mean"]
CODED = pd.Series([2.5, 1.5]).rename_axis("wet")
GRID = np.array([[1.5, 2], [3, 4]])


def passes(got, right, **options):
    return judged(Value("x", "A value", **options), got, right)[0].passed


@pytest.mark.parametrize(
    ("right", "options", "fine", "wrong"),
    [
        (0.60934, {}, [0.6093, "0.60934", [0.60934], np.float32(0.60934)], [0.61, "a", [1, 2]]),
        (0.60934, {"decimals": 2}, [0.61, 0.609], [0.6, 0.62]),
        (0.60934, {"within": 0.02}, [0.6, 0.625], [0.58]),
        (0.6051, {"se": 0.0003, "expected": 0.6051}, [0.61, 0.6068], [0.59, 0.6073]),
        (12, {}, [12.0], [13, 12.1, np.nan]),
        (True, {}, [np.True_, 1], [False]),
        ("Gamma", {}, [" gamma", "\uff27amma"], ["Beta", 3]),
        ("B", {"options": "ABC"}, ["b", ["B"]], ["A", "D", ["A", "B"]]),
        (2, {"options": [1, 2, 3]}, ["2", 2.0], [1]),
        (["A", "C"], {"options": "ABC"}, [("c", "a"), {"A", "C"}], [["A"], list("ABC"), "A"]),
        (["A", "C"], {"options": "ABC", "ordered": True}, [["a", "C"]], [["C", "A"]]),
        ({"rain", "wind"}, {}, [["Wind", "rain"]], [["rain"], 3]),
        (GRID, {}, [GRID.tolist(), pd.DataFrame(GRID)], [GRID.T, GRID[0]]),
        (MEANS, {}, [MEANS[::-1], MEANS.to_dict(), MEANS.to_numpy()], [MEANS.fillna(0), MEANS[:2]]),
        (MEANS, {"ordered": True}, [MEANS], [MEANS[::-1], MEANS.set_axis(list("abc"))]),
        (MEANS, {}, [LONG, LONG[::-1], LONG.iloc[:, ::-1]], [LONG.assign(sky=list("abc"))]),
        (MEANS, {"ordered": True}, [LONG], [LONG[::-1], LONG.assign(mean=1.25)]),
        (LONG, {}, [MEANS, MEANS[::-1]], [MEANS * 2, MEANS.set_axis(list("abc"))]),
        (TWO_WAY, {}, [TABLE, TABLE[::-1]], [TABLE.assign(n=[4, 3])]),
        (CODED, {}, [CODED.reset_index()[::-1]], [CODED.reset_index().assign(wet=[1, 0])]),
        (TABLE.set_index("city"), {}, [TABLE[::-1]], [TABLE.assign(city=["Lima", "Oslo"])]),
        (TABLE, {}, [TABLE.iloc[:, ::-1], TABLE.set_index("city"), TABLE.round(4)], [TABLE[::-1]]),
        (TABLE, {}, [TABLE.to_dict("list")], [TABLE.assign(n=3), TABLE[["n"]], TABLE.T, 1]),
        ({"m": 5.0, "n": 9}, {"se": {"m": 0.1}}, [{"m": 5.4, "n": 9}], [{"m": 5.0, "n": 10}]),
    ],
)
def test_what_means_the_same_passes_and_nothing_else(right, options, fine, wrong):
    assert [got for got in (right, *fine) if not passes(got, right, **options)] == []
    assert [got for got in (*wrong, None, ...) if passes(got, right, **options)] == []


@pytest.mark.parametrize(("expected", "sd"), [(0.0, 1), (None, np.sqrt(2))])
def test_a_right_estimate_misses_once_in_a_billion(expected, sd):
    """Against the model's own estimate, the gap has the error of both."""
    edge = stats.norm.isf(0.5e-9) * sd
    options = {"se": 1, "expected": expected}
    assert passes(0.123456 + edge * 0.999, 0.123456, **options)
    assert not passes(0.123456 + edge * 1.001, 0.123456, **options)


@pytest.mark.parametrize(
    ("got", "right", "said"),
    [
        (60.934, 0.60934, "a percentage, not a share"),
        ("61%", 0.60934, "a percentage, as text"),
        (0.60934, 60.934, "a share, not a percentage"),
        (0.39066, 0.60934, "one minus"),
        (0.6, 0.60934, "rounded more"),
        (6.25, 2.5, "the square of"),
        (GRID[0] * -1, GRID[0], "opposite sign"),
        ([3.5, 1, 2], [1, 2, 3.5], "another order"),
        (GRID.T, GRID, "rows and columns"),
        (0.7, 0.60934, "None"),
        (1.0, 0.625, "None"),
        (0.625, 1.0, "None"),
        (4, 2, "None"),
    ],
)
def test_patterns(got, right, said):
    assert said in str(value_pattern(Value("x", "A value"), got, right))


@pytest.mark.parametrize(
    ("got", "said"),
    [
        *((got, "None") for got in (0.357, 0.5, 35.7, 1)),
        *((got, "opposite event") for got in (0.988, 0.98)),
        (1.2, "a percentage"),
    ],
)
def test_a_wide_range_does_not_make_a_cause_of_chance(got, said):
    assert said in str(value_pattern(Value("x", "A value", se=0.008), got, 0.012))


@pytest.mark.parametrize(
    ("right", "options", "typed"),
    [
        (0.012, {"se": 0.008}, "0"),
        (0.97, {"se": 0.008}, "1"),
        (0.51, {"se": 0.02}, None),
        (0.51, {"se": 0.01, "within": 0.2}, "0.25 or 0.75"),
        (MEANS, {"se": 1}, "0"),
        ({"m": 0.2}, {"se": {"m": 0.1}}, "0"),
        (0.6093, {"se": 0.008}, None),
        (0.012, {"se": 0.0005}, None),
        (0.0, {}, None),
    ],
)
def test_a_range_that_lets_a_constant_pass_is_found(right, options, typed):
    found = [why.partition(" earns")[0] for why in guessable(Value("x", "X", **options), right)]
    assert found == ([f"A typed {typed}"] if typed else [])


RIGHTS = [0.5, 3, True, "B", ["A", "C"], {"A"}, GRID, MEANS, TABLE, {"m": 5.0}, (1.5, "a"), []]
ODD = [
    *("", "\u00b2", 10**300, np.inf, Opaque("Figure"), [[1], [1, 2]], [None] * 2, {(1, 2): 3}, {}),
    *(np.empty((0, 2)), [{}, {}], [Opaque("x")] * 3, pd.Series([1, "a", None]), pd.DataFrame()),
    *(pd.concat([TABLE, TABLE], axis=1), pd.concat([MEANS, MEANS]), MEANS.astype(str)),
    *(
        pd.Series([1.0] * 3, pd.Index([[1], [2], [3]], tupleize_cols=False)),
        {"dry": [1], "rain": {}, "snow": 0},
        TABLE.astype(str),
    ),
]


@pytest.mark.parametrize("options", [{}, {"se": 0.001}, {"decimals": 1}])
def test_no_value_is_a_fault_of_the_grader(options):
    for right in RIGHTS:
        for got in (*RIGHTS, *ODD):
            if passes(got, right, **options):
                assert got is right, (got, right)


def test_no_finding_is_a_fault_of_the_grader():
    forms = [Choice("A", 2), Several("A", 2), Number(0, 1), Whole(), Numbers(2)]
    cases = Cases("odd", print, **{str(place): form for place, form in enumerate(forms)})
    for got in (*RIGHTS, *ODD):
        assert cases.problems(got)
        assert cases.problems(dict.fromkeys(cases.form, got))
        cases.key(got)
