"""One mistake costs once, however the later task reaches it, and so does a change in place."""

import json

import pytest
from courses import lost
from habits import FIRST, SECOND, TAILS, define, notebook, result_of, third, why
from probes import started

from autograder.base.calls import Batch
from autograder.base.notebooks import grade_id
from autograder.operations.sample_class import filled_in

WRONG = {FIRST: f"def {FIRST}(means, sds, rng, clip=False):\n    return rng.normal(means, sds**2)"}
TIMED = "def timed(f):\n    def inner(*a, **k): return f(*a, **k)\n    return inner\n"


def second(call, above=""):
    return define(SECOND, f"return np.mean({call} > threshold)", above=above)


ROUTES = {
    "decorator": second(f"{FIRST}(mu, sigma, rng)", TIMED + "@timed"),
    "alias": second("nights(mu, sigma, rng)", f"nights = {FIRST}"),
    "partial": second(
        "nights(mu, sigma, rng=rng)",
        f"import functools\nnights = functools.partial({FIRST}, clip=1)",
    ),
    "extra_argument": second(f"{FIRST}(mu, sigma, rng, True)"),
    "global_generator": second(f"{FIRST}(mu, sigma, np.random)"),
    "own_names": second(f"{FIRST}(rng=rng, sds=sigma, means=mu, clip=True)"),
    "closure": second("nights(mu, sigma, rng)", f"{TIMED}nights = timed({FIRST})"),
    "table": second("WAYS['a'](mu, sigma, rng)", f"WAYS = {{'a': {FIRST}}}"),
}


@pytest.mark.parametrize(
    "route", [pytest.param(r, marks=() if r == "partial" else pytest.mark.slow) for r in ROUTES]
)
def test_the_later_task_keeps_its_marks(bench, route):
    result = result_of(bench, WRONG | ROUTES[route])
    assert lost(result) == {FIRST}, why(result)
    assert result.tasks[1].followed_through == [FIRST]
    assert result.tasks[2].followed_through == []


@pytest.mark.slow
def test_a_later_task_s_own_mistake_still_costs(bench):
    result = result_of(bench, WRONG | second(f"0.9 * {FIRST}(mu, sigma, rng)"))
    assert lost(result) == {FIRST, SECOND}


def outputs(graded):
    """What the lab's own cells showed, but for the self-checks, which may warn."""
    cells = json.loads(graded.notebook)["cells"]
    shown = [c for c in cells if c["cell_type"] == "code" and "check" not in "".join(c["source"])]
    return [cell["outputs"] for cell in shown]


def test_a_change_in_place_spoils_no_task_and_no_figure(bench):
    def graded(first_line):
        answers = define(FIRST, first_line, "return mu")
        return bench.grade(notebook(bench, answers))

    in_place = graded("mu += sigma * rng.standard_normal(len(mu))")
    clean = graded("mu = mu + sigma * rng.standard_normal(len(mu))")
    assert lost(in_place.result) <= {FIRST}, why(in_place.result)
    assert outputs(in_place) == outputs(clean)
    assert "changes its argument `mu` in place" in in_place.result.tasks[0].notes[0]
    assert not any(task.notes for task in [*in_place.result.tasks[1:], *clean.result.tasks])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lab", "task", "old", "new"),
    [
        ("lab08", "fit_tail", "ordered = np.sort(weights)", "weights.sort(); ordered = weights"),
        ("lab08", "raw_weights", "log_ratios = -loglik_i", "loglik_i *= -1; log_ratios = loglik_i"),
        (
            "lab06",
            "predictive_interval",
            "orders = rng.normal(mu, sigma[:, None])",
            "mu += rng.normal(0 * mu, sigma[:, None]); orders = mu",
        ),
    ],
)
def test_changes_in_place_in_other_labs(bench, lab, task, old, new):
    lab = bench.lab(lab)
    handed = filled_in(lab)
    clean = bench.grade(handed, lab.name)
    [cell] = [cell for cell in handed.cells if grade_id(cell) == task]
    assert old in cell.source
    cell.source = cell.source.replace(old, new)
    graded = bench.grade(handed, lab.name)
    assert lost(graded.result) <= {task}, why(graded.result)
    assert [each.function for each in graded.result.tasks if each.notes] == [task]
    assert outputs(graded) == outputs(clean)


@pytest.mark.slow
def test_a_task_may_count_on_a_change_in_place(bench):
    answers = define(FIRST, "mu += sigma * rng.standard_normal(len(mu))", "return mu") | define(
        SECOND, "mu = 1.0 * mu", f"{FIRST}(mu, sigma, rng)", "return np.mean(mu > threshold)"
    )
    assert lost(result_of(bench, answers | third(f"return {TAILS}.mean()"))) <= {FIRST}


def test_any_name_can_have_a_stand_in_for_one_batch(bench):
    with started(bench.sandbox, "def given(): return 1\ndef f(): return given()") as session:
        assert session.call(Batch("f", [()], 1, stand_ins={"given": lambda: 2})) == [2]
        assert session.call(Batch("f", [()], 1)) == [1]
