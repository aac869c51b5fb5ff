"""Lab 8's model answers reproduce R's values, and the figures that its text quotes."""

import json
from pathlib import Path

import numpy as np
import pytest

from autograder.steps.run.trusted import model_namespace
from labkit import load_delivery
from labkit.model import fit

EXPECTED = Path(__file__).parents[1] / "expected"
EXACT = json.loads((EXPECTED / "exact.json").read_text())
FIRST_20 = np.array(EXACT["loo_first_20_days"]["interaction"]["pointwise"])
ALL_DAYS = load_delivery()
DAYS = ALL_DAYS.head(20)


@pytest.fixture(scope="module")
def answers(bench):
    return model_namespace(bench.lab("lab08_loo_psis"))


def loglik_of(answers, days):
    posterior = fit(days, "interaction")
    return lambda n, rng: answers["log_likelihood"](days, *posterior.draw_means(days, n, rng))


@pytest.mark.parametrize("model", ["linear", "quadratic", "interaction"])
def test_refits_match_r(answers, model):
    expected = EXACT["loo_first_20_days"][model]["pointwise"]
    assert answers["exact_loo"](DAYS, model) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("name", ["well_behaved", "outlier", "few_draws"])
def test_psis_matches_r(answers, name):
    loglik = np.loadtxt(EXPECTED / "psis" / f"{name}.csv", delimiter=",", skiprows=1)
    expected = json.loads((EXPECTED / "psis" / "expected.json").read_text())["cases"][name]
    scores, k = answers["psis_loo"](loglik)
    assert scores == pytest.approx(expected["loo"]["pointwise"]["elpd_loo"], abs=1e-8)
    assert k == pytest.approx(expected["loo"]["pointwise"]["pareto_k"], abs=1e-8)


def test_exact_figures_in_the_text():
    flattery = fit(DAYS, "interaction").predictive(DAYS).logpdf(DAYS["orders"]) - FIRST_20
    assert round(flattery.sum(), 1) == 7.6
    assert flattery[[1, 6]].sum() > flattery.sum() / 2
    assert round(np.sqrt(20) * FIRST_20.std(ddof=1), 1) == 4.0
    assert round(EXACT["models"]["interaction"]["loo"]["elpd"], 2) == -1211.33
    for days, quoted in ((DAYS, (425, 76)), (ALL_DAYS, (270, 61))):
        forecast = fit(days.drop(index=1), "interaction").predictive(DAYS.iloc[[1]])
        assert (round(forecast.mean().item()), round(forecast.std().item())) == quoted


def test_the_notebooks_own_run_is_as_the_text_describes(answers):
    loglik = loglik_of(answers, DAYS)(4000, np.random.default_rng(2708))
    scores, k = answers["psis_loo"](loglik)
    errors = np.abs(scores - FIRST_20)
    assert (k.argmax(), errors.argmax()) == (6, 1)
    assert errors[6] < 0.05
    assert 0.65 < k[1] < 0.7


def test_repeats_fall_in_the_rubrics_ranges(answers):
    rng = np.random.default_rng(0)
    k, errors = answers["repeat_psis"](loglik_of(answers, DAYS), FIRST_20, 4000, 50, rng)
    assert k[:, 1].mean() == pytest.approx(0.9, abs=0.07)
    assert 0.19 < errors[:, 1].mean() < 0.31
    assert np.corrcoef(k[:, 1], errors[:, 1])[0, 1] < -0.5
    assert 13 / 25 <= np.mean(np.abs(errors).argmax(axis=1) == 1) <= 22 / 25
    assert 0.01 < np.sqrt(np.mean(errors[k <= 0.5] ** 2)) < 0.03
    assert 0.19 < np.sqrt(np.mean(errors[k > 0.7] ** 2)) < 0.25
    assert 0.36 < errors.sum(axis=1).mean() < 0.51
    assert 0.08 < (errors * (k <= 0.7)).sum(axis=1).mean() < 0.20


def test_no_day_is_flagged_among_all_220(answers):
    scores, k = answers["psis_loo"](loglik_of(answers, ALL_DAYS)(4000, np.random.default_rng(0)))
    assert k.max() < 0.4
    assert scores.sum() == pytest.approx(EXACT["models"]["interaction"]["loo"]["elpd"], abs=0.2)
