"""Grading leaves out the given cells that only show things, and no mark depends on that."""

import json

import pytest
from courses import LAB1, lost
from habits import TAILS, THIRD, notebook, third

from autograder.base.notebooks import grade_id, is_answer
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.repair.choosing import choose_notebook
from autograder.steps.run.showing import showing_cells

RIGHT = f"{TAILS}.mean()"


def handed(bench, answers=None, **cells):
    return HandedIn({f"{LAB1}.ipynb": notebook(bench, answers, **cells)}, [])


def given_cells_run(bench, answers=None, **cells):
    lab = bench.lab()
    made = choose_notebook(handed(bench, answers, **cells), lab, bench.sandbox.limits).notebook
    showing = showing_cells(lab, made)
    run = [cell for number, cell in enumerate(made.cells, 1) if number not in showing]
    return {grade_id(c) for c in run if c.cell_type == "code" and not is_answer(c)} - {""}


def test_a_given_cell_runs_only_if_the_students_code_reaches_its_names(bench):
    assert given_cells_run(bench) == {"setup"}
    assert given_cells_run(bench, third("days = 1", f"return {RIGHT} * days")) == {"setup"}
    assert given_cells_run(bench, third(f"return {RIGHT} + 0 * len(days)")) == {"setup", "data"}
    # The function is defined anyway, but it reads the posterior, which is fitted to the data.
    through_a_function = given_cells_run(bench, end=["draw_tomorrow(5, rng)"])
    assert through_a_function == {"setup", "data", "draws"}
    assert "draws" in given_cells_run(bench, end=["mu += 1"])
    assert "draws" in given_cells_run(bench, end=["class Kept:\n    mu = mu"])


@pytest.mark.parametrize(
    "source", ["globals().get('days')", "%time 1", "def count():\n    global n\n    n = 1", "(("]
)
def test_code_that_cannot_be_followed_gets_every_cell(bench, source):
    assert {"repeats", "summary", f"check_{THIRD}"} <= given_cells_run(bench, end=[source])


def test_a_name_that_is_reached_unseen_costs_nothing(bench):
    hidden = third("import __main__ as notebook", f"return {RIGHT} + 0 * len(notebook.days)")
    assert given_cells_run(bench, hidden) == {"setup"}
    result = bench.engine().grade("student", handed(bench, hidden)).result
    assert (lost(result), result.failed_cells) == (set(), [])


def test_the_copy_that_is_drawn_later_is_the_one_that_a_whole_grading_makes(bench):
    found = handed(bench, third("mu -= threshold", "return np.mean(mu > 0)"))
    quick, whole = (bench.engine().grade("student", found, whole) for whole in (False, True))
    assert lost(quick.result) == {THIRD}
    assert quick.result.tasks == whole.result.tasks
    assert b"image/png" not in quick.notebook
    assert bench.engine().drawn(found) == whole.notebook
    outputs = [out for c in json.loads(whole.notebook)["cells"] for out in c.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 4
