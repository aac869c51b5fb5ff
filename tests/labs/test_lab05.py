"""Lab 5's model answers against R, and the figures that its text quotes."""

import json
from pathlib import Path

import numpy as np
import pytest
from examining import model_namespace

import reference
from labkit import lab05_worlds, load_delivery
from labkit.design import chapter_prior, design_matrix
from labkit.model import fit

EXACT = json.loads((Path(__file__).parents[1] / "expected" / "exact.json").read_text())


@pytest.fixture(scope="module")
def answers(bench):
    return model_namespace(bench.lab("lab05_waic"))


def limits(model):
    limit = EXACT["models"][model]["waic_limit"]
    return np.array(limit["pointwise_lppd"]), np.array(limit["pointwise_p_waic"])


def pointwise(model):
    return np.subtract(*limits(model))


def from_draws(answers, days, model):
    loglik = answers["fitted_loglik"](days, model, np.random.default_rng(0))
    return loglik, answers["pointwise_lppd"](loglik), answers["pointwise_p_waic"](loglik)


@pytest.mark.parametrize("model", EXACT["models"])
def test_draws_give_each_nights_limit_within_monte_carlo_error(answers, model):
    loglik, *got = from_draws(answers, load_delivery(), model)
    # What one draw contributes to each estimate, by the delta method.
    terms = np.exp(loglik - got[0]), (loglik - loglik.mean(axis=0)) ** 2
    for estimate, limit, term in zip(got, limits(model), terms, strict=True):
        assert np.all(np.abs(estimate - limit) < 5 * term.std(axis=0) / np.sqrt(len(loglik)))


@pytest.mark.parametrize("model", EXACT["models"])
def test_totals(answers, model):
    limit = EXACT["models"][model]["waic_limit"]
    expected = {"elpd": limit["elpd_waic"], "waic": limit["waic"], "flagged": 0}
    assert answers["waic_summary"](*limits(model)) == pytest.approx(expected)


@pytest.mark.parametrize("model", EXACT["difference_from_interaction"])
def test_differences_and_their_bootstrap(answers, model):
    exact, pair = EXACT["difference_from_interaction"][model], (model, "interaction")
    difference, se = exact["waic_elpd_diff"], exact["waic_elpd_diff_se"]
    assert answers["elpd_difference"](*map(pointwise, pair)) == pytest.approx((difference, se))
    totals = answers["bootstrap_differences"](*map(pointwise, pair), 2000, np.random.default_rng(0))
    assert totals.mean() == pytest.approx(difference, abs=4 * se / np.sqrt(2000))
    assert totals.std() == pytest.approx(se, rel=4 / np.sqrt(2 * 2000))


def test_a_regenerated_data_set_is_scored_as_by_a_fresh_fit():
    days = load_delivery()
    truth, noise = fit(days, "interaction"), np.random.default_rng(5).standard_normal((2, 220))
    orders = design_matrix(days, "interaction") @ truth.b + np.sqrt(truth.d / truth.a) * noise[1]
    models = ["linear", "subsidy_weekend"]
    worlds = lab05_worlds.regenerate(days, "interaction", models, 2, np.random.default_rng(5))
    for model in models:
        prior = reference.NormalInverseGamma(*chapter_prior(model))
        refit = reference.fit_arrays(design_matrix(days, model), orders, prior)
        assert worlds[model][1] == pytest.approx(reference.exact_waic(refit).pointwise)


def test_the_standard_error_is_honest_only_for_models_far_apart(answers):
    models, rng = answers["MODELS"], np.random.default_rng(5)
    worlds = lab05_worlds.regenerate(load_delivery(), "interaction", models, 1000, rng)
    reached = {}
    for model in ("linear", "subsidy_weekend"):
        pairs = map(answers["elpd_difference"], worlds[model], worlds["interaction"])
        differences, ses = np.array(list(pairs)).T
        reached[model] = np.mean(np.abs(differences - differences.mean()) <= 2 * ses)
    assert reached["linear"] > 0.9
    assert reached["subsidy_weekend"] < 0.85


def test_weights_with_and_without_a_copy(answers):
    exact = EXACT["weights"]["four_models"]["waic_pseudo_limit"]
    totals = [pointwise(model).sum() for model in [*exact, "interaction"]]
    assert answers["pseudo_weights"](totals[:4]) == pytest.approx(list(exact.values()))
    assert round(answers["pseudo_weights"](totals)[-1], 2) == 0.4


def test_the_extra_term_gains_less_than_it_costs():
    change = np.sum(np.subtract(limits("subsidy_weekend"), limits("interaction")), axis=1)
    assert change.round(2).tolist() == [0.13, 0.96]


def test_the_given_leave_one_out_values(answers):
    assert answers["EXACT_LEAVE_ONE_OUT"] == {
        220: round(EXACT["models"]["interaction"]["loo"]["elpd"], 2),
        20: round(EXACT["loo_first_20_days"]["interaction"]["elpd"], 2),
    }


def test_waic_is_flagged_and_too_optimistic_on_twenty_nights(answers):
    _, lppd, p_waic = from_draws(answers, load_delivery()[:20], "interaction")
    summary = answers["waic_summary"](lppd, p_waic)
    assert summary["flagged"] in (4, 5)
    assert p_waic.argmax() == 1
    assert 1.25 < summary["elpd"] - answers["EXACT_LEAVE_ONE_OUT"][20] < 1.65
