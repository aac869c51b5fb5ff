"""Lab 4's model answers against R and mpmath, and the figures that its text quotes."""

import json
from pathlib import Path

import numpy as np
import pytest
from examining import model_namespace

EXPECTED = Path(__file__).parents[1] / "expected"


@pytest.fixture(scope="module")
def answers(bench):
    return model_namespace(bench.lab("lab04_bayes_factors"))


def find(tree, key):
    if key in tree:
        return tree[key]
    return next(filter(None, (find(v, key) for v in tree.values() if isinstance(v, dict))), None)


def test_bayes_factors_match_eighty_digit_values_over_the_stated_domain(answers):
    grid = json.loads((EXPECTED / "exact.json").read_text())["beta_binomial"]["grid"]
    rows = [row for row in grid if row["n"] <= 5000 and row["a"] <= 10_000]
    assert len(rows) == 60
    got = [answers["log_bayes_factor"](row["successes"], row["n"], row["a"]) for row in rows]
    assert got == pytest.approx([row["log_bf10"] for row in rows], abs=1e-9)


def test_the_textbooks_table(answers):
    rows = find(json.loads((EXPECTED / "textbook.json").read_text()), "bayes_factor")["values"]
    [logs] = answers["log_bf_table"]([28], 40, [row["a"] for row in rows])
    assert np.exp(logs) == pytest.approx([row["bf10"]["recomputed"] for row in rows])
    assert answers["posterior_probability"](logs, 0.5) == pytest.approx(
        [row["posterior_probability_m1"]["recomputed"] for row in rows]
    )


def test_the_curve_peaks_and_then_tends_to_one(answers):
    a = np.geomspace(0.01, 10_000, 2000)
    factors = np.exp(answers["log_bayes_factor"](28, 40, a))
    assert (round(factors.max(), 2), round(a[factors.argmax()], 1)) == (6.42, 3.6)
    assert factors[[0, -1]].round(3).tolist() == [0.115, 1.005]
    assert round(a[factors > 1][0], 2) == 0.1
    beliefs = answers["posterior_probability"](np.log(factors.max()), np.array([0.5, 0.1]))
    assert beliefs.round(2).tolist() == [0.87, 0.42]


@pytest.mark.parametrize(
    ("a", "exact", "usual"), [(0.5, 0.0171, 0.003), (4, 0.0325, 0.004), (100, 0.0079, 0.002)]
)
def test_simulation_agrees_with_the_formula_as_the_rubric_says(answers, a, exact, usual):
    assert round(np.exp(answers["log_marginals"](28, 40, a)[1]), 4) == exact
    counts = answers["simulate_counts"](40, a, 100 * 10_000, np.random.default_rng(0))
    shares = np.mean(counts.reshape(100, -1) == 28, axis=1)
    assert np.mean(np.abs(shares - exact) < usual) >= 0.9


def test_the_error_of_bic_does_not_fade(answers):
    bic = answers["bic_log_bayes_factor"]
    assert (round(np.exp(bic(28, 40)), 2), round(bic(3500, 5000))) == (4.25, 407)
    errors = bic(3500, 5000) - answers["log_bayes_factor"](3500, 5000, np.array([0.01, 1, 100]))
    assert errors.round(2).tolist() == [3.61, -0.14, 14.0]
