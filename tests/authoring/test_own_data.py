"""A lab of one's own, with its own data, helper code and self-checks, from release to feedback."""

import pytest
from courses import CHECKOUT
from one_file import carried
from own_lab import cell, task_cells, write_lab
from week import cli

from autograder.base.errors import CourseError
from autograder.base.notebooks import to_bytes
from autograder.course.edition import edition
from autograder.course.lab import load_lab
from autograder.operations.release import release_files
from autograder.operations.sample_class import filled_in
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine
from autograder.steps.run.model import model_of

NAME = "lab31_heights"
SETUP = """
%matplotlib inline
import numpy as np
import pandas as pd
import helpers
from tools.units import to_metres
from labkit.mine import check

table = pd.read_csv("data/heights.csv")
table.dropna(inplace=True)
table.to_csv("written.csv")
alpha, offset = 0.25, helpers.OFFSET
for name in ["cm"]:
    heights = to_metres(table[name].to_numpy())

class Prior:
    def __init__(self):
        self.mean = 0
    def fit(self, values):
        self.mean = values.mean()

prior = Prior()

def train():
    prior.fit(heights)

train()
display(table)
"""
FILES = {
    "data/heights.csv": "cm,who\n150,a\n900,\n170,b\n190,c\n",
    "offset.txt": "2",
    "helpers.py": """
        from pathlib import Path
        OFFSET = int(Path("offset.txt").read_text())
        def read_offset():
            return int(Path("offset.txt").read_text())
        """,
    "tools/units.py": "def to_metres(cm):\n    return cm / 100\n",
    "labkit/mine.py": """
        from .selfcheck import SelfChecks, near
        check = SelfChecks()
        @check.of("shrunk")
        def try_shrunk(function):
            near("the estimate", function(1.7), 1.7, otherwise="Weigh in the prior mean.")
        """,
}
TESTS = """
import pandas as pd
import helpers
from autograder.rule import Task

ROWS = len(pd.read_csv("data/heights.csv"))
shrink, simulate = Task("shrunk", "Shrink"), Task("simulate", "Simulate")

@shrink.behaves_as_model
def test_shrunk(rng, heights):
    return rng.choice(heights) + rng.normal() * helpers.read_offset()

@simulate.behaves_as_model
def test_simulate(rng):
    return rng.uniform(1, 2), ROWS + int(rng.integers(9)), rng

shrink.mistake("No prior", "Use the prior.", {"alpha * prior.mean": "0"})
"""
SHRUNK = "return alpha * prior.mean + (1 - alpha) * x + offset - helpers.read_offset()"


def heights_lab(course, tests=TESTS):
    cells = [cell("setup", SETUP), *task_cells("shrunk(x)", SHRUNK, "check(shrunk)")]
    cells += task_cells("simulate(x, n, rng)", "return rng.normal(shrunk(x), heights.std(), n)")
    write_lab(course.root, NAME, cells, tests, FILES)


@pytest.fixture
def empty(bench, tmp_path):
    return bench.spare_course(tmp_path / "course", [])


def test_what_is_released_can_be_graded_and_holds_only_what_it_uses(empty, bench):
    heights_lab(empty)
    cli(empty.root, "release", NAME)
    released = carried((empty.root / "release" / NAME / f"{NAME}.ipynb").read_bytes())
    released = {name.rpartition("/")[2] for name in released}
    assert {"heights.csv", "helpers.py", "units.py", "mine.py", "selfcheck.py"} <= released
    assert not released & {"delivery.csv", "datasets.py", "written.csv", "test_tasks.py"}
    lab = load_lab(empty, NAME)
    assert model_of(lab).stand_in("shrunk")(2.1) == pytest.approx(0.25 * 1.7 + 0.75 * 2.1)
    assert not list((empty.root / "source").rglob("written.csv"))

    notebook = to_bytes(filled_in(lab, {"shrunk": "def shrunk(x):\n    return 0.75 * x"}))
    graded = Engine(empty, lab, bench.sandbox).grade("a", HandedIn({"a.ipynb": notebook}, []))
    wrong, later = graded.result.tasks
    assert (wrong.points, wrong.mistake) == (0, "No prior")
    assert wrong.example.expected
    assert (later.points, later.followed_through) == (4, ["shrunk"])


def test_release_refuses_a_test_that_a_wrong_answer_would_break(empty):
    fragile = """
@shrink.exact()
def test_fragile(answer, rng):
    "Near"
    assert abs(answer(1.7) - 1.7) < 1e-6
"""
    heights_lab(empty, TESTS + fragile)
    with pytest.raises(CourseError, match=r"shrunk that returns None could not .*line 21: TypeE"):
        cli(empty.root, "release", NAME)


def test_calibrate_says_why_a_model_answer_fails(empty):
    heights_lab(empty)
    (empty.root / "source" / NAME / "data/heights.csv").write_text("inches\n60\n")
    with pytest.raises(CourseError, match=r"KeyError: 'cm'"):
        cli(empty.root, "calibrate", NAME, "--quick", "--jobs", 1)


def test_a_shipped_lab_has_the_deliveries_only_if_it_reads_them():
    for name, reads in (("lab01", True), ("lab10", False)):
        files = release_files(edition(load_lab(CHECKOUT, name), "en"))
        assert ("labkit/data/delivery.csv" in files) is reads
