"""What `check`, `when_ready` and `near` tell a student, in any lab."""

import sys
import types

import pytest
from run_all import run_cells

from autograder.course.settings import Settings
from labkit.environment import PACKAGES
from labkit.selfcheck import Hint, near

SETUP = """
import numpy as np
from labkit import when_ready
from labkit.selfcheck import SelfChecks, near
check = SelfChecks()
check.of("total")(lambda f: near("the sum", f(np.array([3.0, 1.0, 2.0])), 6))
check.of("pair")(lambda f: f(1)[0])
"""
RIGHT = "def total(x):\n    return x.sum()"
STUB = "def pair(x):\n    raise NotImplementedError()"


def last_output(*cells):
    return run_cells([SETUP, *cells])[-1]


def guarded(line):
    return f"with when_ready():\n    {line}"


def test_a_typo_is_shown_as_itself_while_other_tasks_are_unwritten():
    typo = "def total(x):\n    return sigm"
    # A cell that stopped was to set a variable of the very name that is mistyped.
    said = last_output(STUB, guarded("sigm = pair(1)"), typo, guarded("total(1)"))
    assert "NameError: name 'sigm' is not defined" in said
    assert "in total, line 2: return sigm" in said
    assert "from a cell above" not in said


def test_a_cell_waits_only_for_what_a_stopped_cell_was_to_set():
    cells = STUB, guarded("table = pair(1)")
    assert "once pair is written" in last_output(*cells)
    assert "needs table, from a cell above" in last_output(*cells, guarded("print(table)"))
    assert "NameError: name 'tabel'" in last_output(*cells, guarded("print(tabel)"))


def test_a_library_s_refusal_is_not_taken_for_a_stub():
    refused = "import pandas as pd\ndef total(x):\n    return pd.MultiIndex.from_arrays([x]).isna()"
    assert "total raised NotImplementedError" in last_output(refused, "check(total)")


def test_an_interruption_still_stops_run_all():
    with pytest.raises(KeyboardInterrupt):
        last_output(guarded("raise KeyboardInterrupt"))


def test_an_unusable_result_is_not_said_to_have_raised():
    assert "returned something that cannot" in last_output("def pair(x): pass", "check(pair)")


@pytest.mark.parametrize("later", ["def total(x): return 0", "def add(x): return 0"])
def test_the_summary_checks_again(later):
    cells = "def add(x): return x.sum()\ndef total(x): return add(x)", "check(total)"
    assert "✓ Task 1, total: passed" in last_output(*cells, "check.summary()")
    said = last_output(*cells, later, "check.summary()")
    assert "✗ Task 1, total: needs another look\n    ✗ total: the sum should be about 6" in said
    assert "✗ Task 2, pair: not checked yet" in said


def test_the_summary_sees_a_repair_and_ignores_a_name_reused_for_data():
    assert "total: passed" in last_output(
        "def total(x): pass", "check(total)", RIGHT, "check.summary()"
    )
    assert "total: passed" in last_output(RIGHT, "check(total)", "total = 6", "check.summary()")


def test_a_lambda_is_checked_by_the_name_that_holds_it():
    assert (
        last_output("total = lambda x: sum(x)", "check(total)")
        == "✓ total passes its self-check.\n"
    )


@pytest.mark.parametrize(
    ("found", "within", "hints", "told"),
    [
        (2.0, 1e-4, {"Doubled.": 2}, ". Doubled."),
        (2.0, 0.3, {"Doubled.": 2}, ". Doubled."),
        (2.02, 0.05, {"Doubled.": 2}, "so rule it out: Doubled."),
        (2.1, 0.3, {"Doubled.": 2}, ". A fact."),
        (2.0, 1e-4, {"Doubled.": 2, "One is added.": 2}, ". A fact."),
    ],
)
def test_a_hint_is_as_sure_as_its_evidence(found, within, hints, told):
    with pytest.raises(Hint) as raised:
        near("it", found, 1, within=within, hints=hints, otherwise="A fact.")
    assert str(raised.value).endswith(told)


@pytest.mark.parametrize(
    ("code", "warning"),
    [
        ("def total(x):\n    x.sort()\n    return x.sum()", "changes its argument `x` in place"),
        ("def total(x):\n    import rare\n    return x.sum()", "package `rare`"),
        ("import rare as r\ndef add(x): return r.add(x)\ntotal = lambda x: add(x)", "`rare`"),
        ("from rare import add\ndef total(x): return add(x)", "package `rare`"),
        ("import mine\ndef total(x): return mine.add(x)", "your own module `mine`"),
        (
            "import warnings\ndef old(x):\n    warnings.warn('Going.', FutureWarning, 2)\n"
            "def total(x):\n    old(x)\n    return x.sum()",
            "may refuse the line `old(x)`. FutureWarning: Going.",
        ),
        ("import rare, math\nfrom scipy import stats\ndef total(x): return math.fsum(x)", None),
        pytest.param(
            'def total(x):\n    print(f"{dict(n=1)["n"]}")\n    return x.sum()',
            "needs Python 3.12",
            marks=pytest.mark.skipif(sys.version_info < (3, 12), reason="a syntax error"),
        ),
    ],
)
def test_what_may_fail_in_the_grader_is_warned_of(code, warning, monkeypatch, tmp_path):
    for name in ("rare", "mine"):
        monkeypatch.setitem(sys.modules, name, module := types.ModuleType(name))
        exec("def add(x): return x.sum()", vars(module))
    (tmp_path / "mine.py").touch()
    monkeypatch.chdir(tmp_path)
    said = last_output(code, "check(total)")
    assert "✓ total passes" in said
    assert warning in said if warning else "!" not in said


def test_the_packages_are_those_that_the_handout_allows():
    assert set(Settings().packages) == set(PACKAGES)
