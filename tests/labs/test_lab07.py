"""Lab 7's model answers reproduce R's values, and the figures that its text quotes."""

import json

import numpy as np
import pytest
from courses import CHECKOUT
from examining import model_namespace

import reference
from labkit import load_delivery
from labkit.design import chapter_prior, design_matrix
from labkit.lab07_evidence import log_marginal_likelihood, training_loo
from labkit.model import fit

R = json.loads((CHECKOUT.root / "tests/expected/exact.json").read_text())
EXACT = R["holdout_mixtures"]
MODELS = ["linear", "quadratic", "interaction"]
DAYS = load_delivery()
TRAIN, TEST = DAYS.head(165), DAYS.tail(55)
Y = TEST["orders"].to_numpy(float)
LOO = np.array([training_loo(model) for model in MODELS])


def weights_of(name):
    return np.array([EXACT[name]["weights"][model] for model in MODELS], dtype=float)


@pytest.fixture(scope="module")
def lab(bench):
    return model_namespace(bench.lab("lab07_mixtures"))


@pytest.fixture(scope="module")
def forecasts():
    rng, posteriors = np.random.default_rng(7), [fit(TRAIN, model) for model in MODELS]
    simulated = (posterior.draw_means(TEST, 4000, rng) for posterior in posteriors)
    draws = np.array([rng.normal(mu, sigma[:, None]) for mu, sigma in simulated])
    return draws, np.array([posterior.predictive(TEST).logpdf(Y) for posterior in posteriors])


def test_the_released_file_holds_exact_leave_one_out_densities():
    for model, column in zip(MODELS, LOO, strict=True):
        prior = reference.NormalInverseGamma(*chapter_prior(model))
        fitted = reference.fit_arrays(design_matrix(TRAIN, model), TRAIN["orders"], prior)
        assert column == pytest.approx(reference.exact_loo(fitted).pointwise, abs=1e-7)


def test_pseudo_weights_agree_with_r(lab):
    weights = lab["training_weights"](DAYS, MODELS, 165, 4000, np.random.default_rng(7))
    assert weights == pytest.approx(weights_of("waic_weights_from_training"), abs=0.05)


def test_bma_and_stacking_agree_with_r(lab):
    marginals = np.array([log_marginal_likelihood(TRAIN, model) for model in MODELS])
    bma = lab["bma_weights"](marginals, np.full(3, 1 / 3))
    assert bma == pytest.approx(weights_of("bma_from_training"), abs=1e-8)
    stacked = lab["stacking_weights"](LOO)
    assert stacked == pytest.approx(weights_of("stacking_from_training"), abs=0.002)


def test_copies_move_every_weight_but_stacking(lab):
    entries = np.array([0, 1, 2, 1, 1, 1, 1])
    marginals = np.array([log_marginal_likelihood(TRAIN, model) for model in MODELS])
    kinds = (
        lab["pseudo_weights"](np.log(weights_of("waic_weights_from_training"))[entries]),
        lab["bma_weights"](marginals[entries], np.full(7, 1 / 7)),
        lab["stacking_weights"](LOO[entries]),
    )
    assert [round(weights[entries == 1].sum(), 2) for weights in kinds] == [0.52, 0.73, 0.07]


@pytest.mark.parametrize("name", EXACT)
def test_scores_agree_with_r(lab, forecasts, name):
    scores = lab["score_mixture"](Y, *forecasts, weights_of(name), 4000, np.random.default_rng(7))
    assert scores["log_density"] == pytest.approx(EXACT[name]["mean_log_density"], abs=1e-8)
    assert abs(round(55 * scores["coverage"]) - EXACT[name]["n_covered_90"]) <= 2


def test_figures_quoted_about_the_equal_and_hindsight_mixtures(lab, forecasts):
    (draws, logs), equal, rng = forecasts, np.full(3, 1 / 3), np.random.default_rng(7)
    gain = lab["mixture_log_density"](logs, equal) - logs[2]
    assert (round(gain.mean(), 3), round(gain.std(ddof=1) / 55**0.5, 3)) == (-0.005, 0.035)
    width = lab["score_mixture"](Y, draws, logs, equal, 4000, rng)["width"]
    assert width == pytest.approx(238, abs=3)
    hindsight = np.maximum(lab["stacking_weights"](logs), 0)
    assert round(lab["mixture_log_density"](logs, hindsight).mean(), 3) == -5.602
    mixed = lab["mixture_draws"](draws, equal, 4000, rng)
    for rain, error in ((0, 53), (1, 77)):
        chosen = TEST["rain"].to_numpy() == rain
        errors = (Y - mixed.mean(axis=0))[chosen]
        assert np.sqrt(np.mean(errors**2)) == pytest.approx(error, abs=1.5)
        assert np.sqrt(mixed.var(axis=0)[chosen].mean()) == pytest.approx(72, abs=2)
