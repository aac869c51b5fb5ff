"""Lab 8's model answers reproduce R's values, and the figures that its text quotes."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from examining import model_namespace
from scipy import stats

import reference
from autograder.labs.lab08_loo_psis import case_solutions
from autograder.labs.lab08_loo_psis.test_case import analyse, case, regression
from labkit import load_delivery
from labkit.lab08_case import BANK, BUDGET, MODELS, my_case, study_of
from labkit.lab08_plots import REFITS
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
    with pytest.warns(reference.ReliabilityWarning):
        waic_errors = np.abs(reference.waic(loglik).pointwise - FIRST_20)
    assert waic_errors.argmax() == 1
    assert np.all(waic_errors[[1, 6]] > errors[[1, 6]])


def test_repeats_fall_in_the_rubrics_ranges(answers):
    rng = np.random.default_rng(0)
    k, errors = answers["repeat_psis"](loglik_of(answers, DAYS), FIRST_20, 4000, 50, rng)
    assert k[:, 1].mean() == pytest.approx(0.9, abs=0.07)
    assert 0.19 < errors[:, 1].mean() < 0.31
    assert np.corrcoef(k[:, 1], errors[:, 1])[0, 1] < -0.5
    assert 13 / 25 <= np.mean(np.abs(errors).argmax(axis=1) == 1) <= 22 / 25
    assert 0.01 < np.sqrt(np.mean(errors[k <= 0.5] ** 2)) < 0.03
    assert 0.19 < np.sqrt(np.mean(errors[k > 0.7] ** 2)) < 0.25


def test_no_day_is_flagged_among_all_220(answers):
    scores, k = answers["psis_loo"](loglik_of(answers, ALL_DAYS)(4000, np.random.default_rng(0)))
    assert k.max() < 0.4
    assert scores.sum() == pytest.approx(EXACT["models"]["interaction"]["loo"]["elpd"], abs=0.2)


def test_the_plotted_refits_match_r():
    for i, forecast in REFITS.items():
        assert stats.t(*forecast).logpdf(DAYS["orders"][i]) == pytest.approx(FIRST_20[i], abs=1e-4)


def test_smoothing_helps_on_day_7(answers):
    runs = loglik_of(answers, DAYS)(600 * 400, np.random.default_rng(0))[:, 6].reshape(600, 400)
    raw = [answers["raw_weights"](run) for run in runs]
    smoothed, k = zip(*map(answers["smooth_weights"], raw), strict=True)
    before, after = (
        np.array(list(map(answers["weighted_log_density"], runs, weights))) - FIRST_20[6]
        for weights in (raw, smoothed)
    )
    assert np.mean(k) > 0.7
    assert 0.4 < after.std() / before.std() < 0.7
    assert abs(after.mean()) > abs(before.mean())
    assert np.abs(after).max() < np.abs(before).max()


@pytest.mark.parametrize("model", MODELS)
def test_a_cases_refits_and_draws_belong_to_its_model(model):
    study = my_case.of(f"synthetic {model}")
    fitted = regression(study, model)
    refits = [study.refit(model, day).logpdf(study.sales[day - 1]) for day in range(1, 9)]
    assert refits == pytest.approx(reference.refit_loo(fitted).pointwise[:8], abs=1e-4)
    in_sample = np.log(np.exp(study.loglik[model]).mean(axis=0))
    assert in_sample == pytest.approx(fitted.predictive().logpdf(study.sales), abs=0.05)


def test_the_budget_counts_different_refits_and_returns_with_the_case():
    study = my_case.of("synthetic")
    for day in [*range(1, BUDGET + 1), 1]:
        study.refit("Jade", day)
    with pytest.raises(ValueError, match="All 8 refits are spent"):
        study.refit("Slate", 1)
    with pytest.raises(ValueError, match="numbered from 1"):
        study.refit("Jade", 0)
    assert my_case.of("synthetic").refit("Slate", 1).std() > 0


def passes(findings, facts):
    return [not case.judge(check, findings, facts).rejects for check in case.checks]


@pytest.mark.parametrize("route", ["private_fields", "waic_for_psis", "raw_for_psis"])
def test_every_refit_read_off_labkit_earns_nothing_without_psis(route):
    for study in map(my_case.of, range(1, 9)):
        facts, found = analyse(study), getattr(case_solutions, route)(study, None)
        assert not any(passes(found, facts))
        psis = {
            "recommended_psis": facts.recommended.psis.sum(),
            "best_psis": facts.best.psis.sum(),
        }
        assert passes(found | psis, facts)[1:] == [True, True]


def test_the_best_model_has_no_usual_place_in_the_psis_ranking():
    # An entry lists its models in that ranking.
    studies = (study_of(entry, list(MODELS), np.arange(30), 1) for entry in BANK)
    best = Counter(analyse(study).best.model for study in studies)
    assert max(best.values()) < 2 / 3 * len(BANK)
