"""Lab 3's model answers reproduce R's values, and the numbers that its text quotes."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from courses import CHECKOUT
from examining import model_namespace
from scipy import stats

import reference
from autograder.labs.lab03_heteroscedastic import inputs
from labkit import load_delivery
from labkit.design import chapter_prior, design_matrix
from labkit.model import fit

EXACT = json.loads((CHECKOUT.root / "tests/expected/exact.json").read_text())
DAYS = load_delivery()
X, Y = design_matrix(DAYS, "interaction"), DAYS["orders"].to_numpy(float)
RAIN = DAYS["rain"].to_numpy(int)
B0, V0, A0, D0 = chapter_prior("interaction")
PRIOR = {"b0": B0, "sd0": 60 * np.sqrt(np.diag(V0)), "a0": A0, "d0": D0}
DRAWS = 3000


@pytest.fixture(scope="module")
def lab(bench):
    return SimpleNamespace(**model_namespace(bench.lab("lab03_heteroscedastic")))


def sample(lab, group, nights=220):
    data = X[:nights], Y[:nights], group[:nights]
    rng = np.random.default_rng(3)
    return lab.sample_posterior(B0, np.full(2, 9e6), *data, PRIOR, 50, DRAWS, rng)


@pytest.fixture(scope="module")
def draws(lab):
    return sample(lab, RAIN)


def test_posterior_matches_quadrature(draws):
    exact = EXACT["heteroscedastic"]["full_data"]
    means = [*exact["beta_mean"].values(), exact["sigma_dry"]["mean"], exact["sigma_rain"]["mean"]]
    sds = np.array(
        [*exact["beta_sd"].values(), exact["sigma_dry"]["sd"], exact["sigma_rain"]["sd"]]
    )
    found = np.hstack(draws)
    # R's long run has an ESS above 0.9 of its draws for every parameter.
    assert np.all(np.abs(found.mean(axis=0) - means) < 4 * sds / np.sqrt(0.9 * DRAWS))
    assert found.std(axis=0) == pytest.approx(sds, rel=4 / np.sqrt(1.8 * DRAWS))
    assert np.round(means[-2:], 2).tolist() == [47.20, 67.11]


def test_gap_check_before_and_after_the_repair(lab, draws):
    rng = np.random.default_rng(4)
    mu, sigma = fit(DAYS, "interaction").draw_means(DAYS, DRAWS, rng)
    fitted = {
        "interaction": (mu, np.outer(sigma, np.ones(220))),
        "heteroscedastic": lab.night_parameters(*draws, X, RAIN),
    }
    for model, pair in fitted.items():
        exact = EXACT["ppc_simulated"][model]["rainy_minus_dry_sd"]
        gaps, p = lab.replicated_gaps(*pair, RAIN, rng), exact["p_value"]
        se = np.sqrt(p * (1 - p) / DRAWS)
        assert np.mean(gaps >= exact["observed"]) == pytest.approx(p, abs=4 * se)
        assert gaps.mean() == pytest.approx(exact["replicated_mean"], abs=4 * stats.sem(gaps))


@pytest.mark.parametrize(
    ("model", "group"), [("heteroscedastic", RAIN), ("homoscedastic_semi_conjugate", 0 * RAIN)]
)
def test_holdout(lab, model, group):
    exact = EXACT["heteroscedastic"]["holdout"][model]
    mu, sd = lab.night_parameters(*sample(lab, group, 165), X[165:], group[165:])
    densities = stats.norm.pdf(Y[165:], mu, sd)
    se = densities.std(axis=0) / densities.mean(axis=0) / np.sqrt(0.9 * DRAWS)
    errors = lab.log_densities(Y[165:], mu, sd) - exact["pointwise_log_density"]
    assert np.all(np.abs(errors) < 4.5 * se)
    inside = lab.covered(Y[165:], mu, sd, 0.9)
    counts = [inside[RAIN[165:] == weather].sum() for weather in (0, 1)]
    assert counts == [exact["dry"]["n_covered_90"], exact["rain"]["n_covered_90"]]


def test_quoted_gain_and_waic_winner():
    holdout = EXACT["heteroscedastic"]["holdout"]
    gain = np.subtract(
        holdout["heteroscedastic"]["pointwise_log_density"],
        holdout["homoscedastic_semi_conjugate"]["pointwise_log_density"],
    )
    assert round(gain.mean(), 3) == 0.031
    assert np.round(stats.ttest_1samp(gain, 0).confidence_interval(), 2).tolist() == [-0.04, 0.10]
    assert all(m["waic_elpd_diff"] < 0 for m in EXACT["difference_from_interaction"].values())


def test_repairing_the_mean_raises_the_p_value_about_tenfold():
    before, after = (
        EXACT["ppc_simulated"][model]["rainy_minus_dry_sd"]["p_value"]
        for model in ("quadratic", "interaction")
    )
    assert (round(before, 3), round(after, 2)) == (0.003, 0.03)


def test_quoted_risks_at_the_winners_capacity(lab, draws):
    tomorrow = pd.DataFrame({"temp_c": 4, "rain": [0, 1], "weekend": 1, "subsidy": 1})
    capacity = fit(DAYS, "interaction").predictive(tomorrow).ppf(0.99)
    rows = design_matrix(tomorrow, "interaction")
    model = inputs.Problem(X, Y, RAIN, PRIOR).model
    grid = reference.grid_quadrature(model.collapsed_log_density, [(6.7, 9.4)] * 2, vectorized=True)
    variances = np.exp(grid.nodes.T)
    mean, covariance = model.beta_conditional(variances)
    sd = np.sqrt(variances + np.vecdot(rows @ covariance, rows))
    exact = grid.weights @ stats.norm.sf(capacity, mean @ rows.T, sd)
    assert [round(100 * exact[0], 2), round(100 * exact[1], 1)] == [0.16, 1.8]
    tails = stats.norm.sf(capacity, *lab.night_parameters(*draws, rows, np.arange(2)))
    assert np.all(np.abs(tails.mean(axis=0) - exact) < 4 * stats.sem(tails))
