"""Lab 0's model answers against R's values, for the numbers that its text and rubrics quote."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from examining import model_namespace
from scipy import stats

from autograder.operations.release import release_files
from labkit import load_delivery
from labkit.design import chapter_prior, design_matrix

EXACT = json.loads((Path(__file__).parents[1] / "expected" / "exact.json").read_text())
QUADRATIC = EXACT["models"]["quadratic"]
FUTURE = QUADRATIC["future_day"]
DAYS = load_delivery()
X, Y = design_matrix(DAYS), DAYS["orders"].to_numpy(float)
TOMORROW, NO_SUBSIDY = np.array([[1.0, 4, 16, 1, 1, 1], [1, 4, 16, 1, 1, 0]])
DRAWS = 100_000


@pytest.fixture(scope="module")
def model(bench):
    return SimpleNamespace(**model_namespace(bench.lab("lab00_prediction")))


@pytest.fixture(scope="module")
def posterior(model):
    return model.update(X, Y, *chapter_prior())


@pytest.fixture(scope="module")
def draws(model, posterior):
    return model.draw_joint(*posterior, DRAWS, np.random.default_rng(0))


def within_error(values, exact):
    return abs(np.mean(values) - exact) < 4 * np.std(values) / np.sqrt(len(values))


def test_release_does_not_ship_the_fitted_model(bench):
    assert "labkit/model.py" not in release_files(bench.lab("lab00_prediction"))


def test_update(posterior):
    expected = list(QUADRATIC["b_n"].values()), QUADRATIC["V_n"], QUADRATIC["a_n"], QUADRATIC["d_n"]
    for found, exact in zip(posterior, expected, strict=True):
        np.testing.assert_allclose(found, exact, rtol=1e-8)


@pytest.mark.parametrize(("widening", "quoted"), [(1, 0.004), (100, 0.637)])
def test_prior_predictive_shares(model, widening, quoted):
    b, V, a, d = chapter_prior()
    nights = stats.t(2 * a, X @ b, np.sqrt(d / a * (1 + widening * np.sum(X @ V * X, axis=1))))
    exact = np.mean(nights.cdf(0) + nights.sf(1200))
    if widening == 1:
        from_r = EXACT["prior_predictive_quadratic"]
        assert exact == pytest.approx(from_r["p_below_0"] + from_r["p_above_1200"])
    assert round(exact, 3) == quoted
    rng = np.random.default_rng(1)
    orders = model.simulate_nights(X, *model.draw_joint(b, widening * V, a, d, 4000, rng), rng)
    shares = [model.implausible_shares(rows, 0, 1200)[0] for rows in np.split(orders, 100)]
    assert within_error(shares, exact)


def test_tomorrows_intervals(model, draws):
    found = model.intervals(TOMORROW, *draws, 0.9, np.random.default_rng(2))
    scales = {"mean": FUTURE["scale_of_mean"], "observation": FUTURE["scale"]}
    for ends, (name, scale) in zip(found, scales.items(), strict=True):
        se = scale * np.sqrt(0.05 * 0.95 / DRAWS) / stats.norm.pdf(1.645)
        assert ends == pytest.approx([FUTURE[f"{name}_q05"], FUTURE[f"{name}_q95"]], abs=4 * se)


def test_variance_split(model, draws):
    beta, sigma = draws
    noise, parameters = model.variance_split(beta @ TOMORROW, sigma)
    assert noise == pytest.approx(FUTURE["variance_from_noise"], rel=4 / np.sqrt(112 * DRAWS))
    assert parameters == pytest.approx(FUTURE["variance_from_parameters"], rel=6 / np.sqrt(DRAWS))
    _, V, a, d = model.update(X[:10], Y[:10], *chapter_prior())
    assert round(d / (a - 1) * TOMORROW @ V @ TOMORROW, -2) == 3200


@pytest.mark.parametrize(
    ("x", "quoted", "excess"), [(TOMORROW, 0.609, 33.9), (NO_SUBSIDY, 0.306, 12.0)]
)
def test_decisions(model, posterior, draws, x, quoted, excess):
    b, V, a, d = posterior
    exact = stats.t(2 * a, x @ b, np.sqrt(d / a * (1 + x @ V @ x)))
    assert round(exact.sf(700), 3) == quoted
    assert round(exact.expect(lambda y: y - 700, lb=700, ub=2000), 1) == excess
    orders = model.simulate_nights(x[None], *draws, np.random.default_rng(3))[:, 0]
    probability, act = model.capacity_decision(orders, 700, 300, 1500)
    assert probability == pytest.approx(exact.sf(700), abs=2 / np.sqrt(DRAWS))
    assert act
    assert within_error(np.maximum(orders - 700, 0), excess)


def test_the_prior_conflicts_with_the_data_on_temperature_squared(posterior):
    least_squares = np.linalg.lstsq(X, Y, rcond=None)[0]
    assert (round(posterior[0][2], 2), round(least_squares[2], 2)) == (-0.74, -0.80)


def test_held_out_nights_fall_a_few_short_of_the_promised_36(model):
    b, V, a, d = model.update(X[:-40], Y[:-40], *chapter_prior())
    leverage, misses = np.sum(X[-40:] @ V * X[-40:], axis=1), np.abs(Y[-40:] - X[-40:] @ b)
    reach = stats.t.ppf(0.95, 2 * a) * np.sqrt(d / a * np.array([leverage, 1 + leverage]))
    assert np.sum(misses < reach, axis=1).tolist() == [9, 32]
