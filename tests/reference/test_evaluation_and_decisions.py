import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import reference as ref

FORMULA = "orders ~ scale(temp_c) + rain"


def test_expanding_and_sliding_splits():
    def as_lists(**options):
        return [
            [list(part) for part in split] for split in ref.rolling_splits(6, [2, 4], 2, **options)
        ]

    assert as_lists() == [[[0, 1], [2, 3]], [[0, 1, 2, 3], [4, 5]]]
    assert as_lists(window=2) == [[[0, 1], [2, 3]], [[2, 3], [4, 5]]]


def test_a_sliding_window_forgets_older_rows(delivery):
    rolling = ref.rolling_origin(FORMULA, delivery, origins=[100], horizon=20, window=30)
    direct = ref.fit(FORMULA, delivery[70:100]).predictive(delivery[100:120])
    assert_allclose(rolling.pooled.mean, direct.mean)


def test_test_responses_cannot_reach_the_forecast_through_the_default_prior(delivery):
    changed = delivery.assign(orders=delivery.orders.where(delivery.day_id <= 165, 1e6))
    for run in (lambda d: ref.holdout(FORMULA, d), lambda d: ref.holdout(ref.fit(FORMULA, d))):
        assert_array_equal(run(delivery).upper, run(changed).upper)


def test_overlapping_windows_count_each_row_once_in_the_standard_error(delivery):
    rolling = ref.rolling_origin(FORMULA, delivery, origins=range(100, 120), horizon=10)
    assert rolling.as_elpd().groups.max() + 1 == 29


def test_kfold_keeps_groups_together_and_clusters_its_standard_error(delivery):
    data = delivery[:210].assign(week=lambda d: (d.day_id - 1) // 7)
    result = ref.kfold(FORMULA, data, folds=5, groups="week", rng=1)
    assert (result.folds.reshape(30, 7) == result.folds[::7, None]).all()
    assert np.bincount(result.folds).tolist() == [42] * 5
    test = data[result.folds == 2]
    direct = ref.fit(FORMULA, data[result.folds != 2]).predictive(test).logpdf(test.orders)
    assert_allclose(result.pointwise[result.folds == 2], direct)
    weekly = result.pointwise.reshape(30, 7).sum(axis=1)
    assert result.se == pytest.approx(np.sqrt(30 * weekly.var(ddof=1)))


def test_a_comparison_says_which_gaps_are_unclear(fits):
    results = {name: ref.exact_loo(fit) for name, fit in fits.items()}
    table = ref.compare(results, baseline="linear")
    assert list(table.summary().index) == ["interaction", "subsidy_weekend", "quadratic", "linear"]
    assert table.summary().loc["linear", "elpd_diff"] == 0
    [note] = table.notes
    assert note.endswith("subsidy_weekend, quadratic.")
    assert "only 3 independent units" in ref.compare({"a": [1, 2, 3], "b": [1, 1, 1]}).notes[-1]


def test_bic_counts_sigma_and_uses_the_maximum_likelihood(fits):
    fit = fits["linear"]
    residuals = fit.y - fit.X @ np.linalg.lstsq(fit.X, fit.y)[0]
    peak = stats.norm.logpdf(residuals, scale=residuals.std()).sum()
    assert ref.bic(fit) == pytest.approx(-2 * peak + 6 * np.log(220))
    assert ref.bayes_factor(fits["quadratic"], fit).bic_log_bf == pytest.approx(
        (ref.bic(fit) - ref.bic(fits["quadratic"])) / 2
    )
    y = np.array([0, 28, 40])
    ratio = stats.binom.logpmf(y, 40, y / 40) - stats.binom.logpmf(y, 40, 0.5)
    assert_allclose(ref.bic_log_bayes_factor(y, 40), ratio - np.log(40) / 2)


def test_prior_model_probabilities_multiply_the_evidence():
    weights = ref.bma_weights({"a": np.log(4) - 9000, "b": -9000}, prior={"b": 0.8, "a": 0.2})
    assert dict(weights) == pytest.approx({"a": 0.5, "b": 0.5})
    assert ref.posterior_probability(np.log(4), prior=0.2) == pytest.approx(0.5)


def test_evidence_under_the_default_prior_warns(delivery):
    with pytest.warns(ref.ReliabilityWarning, match="2 of 2 models use the default prior"):
        ref.bayes_factor(ref.fit(FORMULA, delivery), ref.fit("orders ~ 1", delivery))


def test_any_statistic_gives_the_same_check_one_at_a_time_or_at_once():
    y, y_rep = [1, 5, 2], np.random.default_rng(1).poisson(3, (200, 3))
    for statistic in (np.max, max, lambda values: sorted(values)[-1]):
        assert ref.predictive_check(y, y_rep, statistic).p_value == np.mean(y_rep.max(axis=1) >= 5)


def test_a_tie_is_not_lost_to_rounding():
    check = ref.predictive_check([0.1, 0.2, 0.3], [[0.3, 0.2, 0.1]] * 2, np.sum)
    assert (check.p_value, check.p_greater) == (1, 0)


def test_the_cost_loss_rule_acts_only_above_the_ratio():
    decision = ref.cost_loss_decision([0.2, 0.25, 0.3], cost=1, loss=4)
    assert decision.act.tolist() == [False, False, True]
    assert_allclose(decision.loss_if_waiting, [0.8, 1, 1.2])
    assert ref.cost_loss_decision(ref.Estimate(0.3, 0.01, 100), 1, 4).act is True


def test_linear_losses_choose_a_quantile():
    def loss(capacity, y):
        return np.maximum(capacity - y, 0) + 3 * np.maximum(y - capacity, 0)

    y = np.arange(1, 102)
    result = ref.expected_loss(loss, range(60, 90), y)
    assert result.best == np.quantile(y, 0.75)
    assert result.regret_mcse[0] == pytest.approx(stats.sem(loss(60, y) - loss(76, y)))


def test_draws_needed():
    assert [ref.draws_needed(0.07, 0.0007), ref.draws_needed(0.5, 0.003)] == [10_000, 27_778]
