"""LOO-PIT, LOO predictions and reloo, against one exact refit per observation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import reference as ref

Z = 4.5
PRIOR = ref.NormalInverseGamma([0, 0], 10, 2, 2)
RNG = np.random.default_rng(1)
X = np.linspace(-1, 1, 30)
DATA = pd.DataFrame({"x": X, "y": 1 + 2 * X + RNG.standard_normal(30)}, index=range(100, 130))
FIT = ref.fit("y ~ x", DATA, PRIOR)
DRAWS = FIT.sample(8000, RNG)
LOGLIK, Y_REP = DRAWS.loglik(), DRAWS.predict(rng=RNG)
ODD = DATA.assign(y=DATA.y.mask(DATA.index == 129, 25) + 5)


@pytest.fixture(scope="module")
def refits():
    parts = [
        ref.fit_arrays(np.delete(FIT.X, i, 0), np.delete(FIT.y, i), PRIOR).predictive(FIT.X[i])
        for i in range(30)
    ]
    return stats.t(parts[0].df, [p.location[0] for p in parts], [p.scale[0] for p in parts])


def test_the_closed_forms_equal_refits(refits):
    assert_allclose(ref.loo_pit(FIT), refits.cdf(FIT.y))
    exact = ref.loo_predictive(FIT, level=0.8)
    assert_allclose([exact.mean, exact.sd], [refits.mean(), refits.std()])
    assert_allclose([exact.lower, exact.upper], refits.interval(0.8))
    assert list(exact.summary().index) == list(DATA.index)


def test_loo_pit_agrees_with_refits_within_its_monte_carlo_error(refits):
    pit = ref.loo_pit(LOGLIK, Y_REP)
    z = (pit.values - refits.cdf(FIT.y)) / pit.mcse
    assert np.abs(z).max() < Z
    assert 0.6 < z.std() < 1.5
    # The PIT without leaving out would not pass.
    assert np.abs((pit.values - FIT.predictive().cdf(FIT.y)) / pit.mcse).max() > Z


def test_loo_predictions_agree_with_refits(refits):
    ours = ref.loo_predictive(LOGLIK, Y_REP, level=0.8)
    assert np.all(np.abs(ours.mean - refits.mean()) < Z * ours.mcse)
    assert np.all(np.abs(ours.sd - refits.std()) < Z * ours.mcse)
    se = np.sqrt(0.1 * 0.9 / ref.psis_loo(LOGLIK).n_eff)
    assert np.all(np.abs(refits.cdf([ours.lower, ours.upper]) - [[0.1], [0.9]]) < Z * se)


def test_counts_get_a_randomised_pit_that_is_uniform():
    rng = np.random.default_rng(2)
    y = rng.poisson(1.5, 300)
    rate = rng.gamma(1 + y.sum(), 1 / 301, (1000, 1))
    loglik, y_rep = stats.poisson.logpmf(y, rate), rng.poisson(rate, (1000, 300))
    with pytest.raises(ValueError, match="give rng"):
        ref.loo_pit(loglik, y_rep, y)
    pit = ref.loo_pit(loglik, y_rep, y, rng=rng).values
    exact, margin = stats.nbinom(1 + y.sum() - y, 300 / 301), Z * 0.5 / np.sqrt(900)
    assert np.all((exact.cdf(y - 1) - margin < pit) & (pit < exact.cdf(y) + margin))
    assert stats.kstest(pit, "uniform").pvalue > 1e-3


@pytest.fixture(scope="module")
def troubled():
    fit = ref.fit("y ~ x", ODD, PRIOR)
    with pytest.warns(ref.ReliabilityWarning, match=r"\(at 129\).*reloo"):
        return fit, ref.psis_loo(fit.sample(2000, 3))


def test_a_high_k_is_reported_by_label(troubled):
    draws = troubled[0].sample(2000, 3)
    for function in (ref.loo_pit, ref.loo_predictive):
        with pytest.warns(ref.ReliabilityWarning, match=r"1 of 30 .*\(at 129\)"):
            function(draws, draws.predict(rng=4))


@pytest.mark.filterwarnings("error")
def test_reloo_refits_only_where_k_is_high(troubled):
    (fit, loo), fitted = troubled, []

    def refit(train):
        fitted.append(set(ODD.index) - set(train.index))
        return ref.fit("y ~ x", train, PRIOR)

    for fixed in (
        ref.reloo(loo, fit),
        ref.reloo(loo, "y ~ x", ODD, prior=PRIOR),
        ref.reloo(loo, refit, ODD),
    ):
        assert_array_equal(fixed.pointwise[:29], loo.pointwise[:29])
        assert fixed.pointwise[29] == pytest.approx(ref.exact_loo(fit).pointwise[29])
        assert np.isfinite(fixed.mcse)
    assert fitted == [{129}]
    assert loo.flagged.tolist() == [29]
    assert_allclose(ref.reloo(loo, fit, k_threshold=-9).pointwise, ref.exact_loo(fit).pointwise)


def test_reloo_takes_another_samplers_draws():
    def refit(i):
        without = ref.fit_arrays(np.delete(FIT.X, i, 0), np.delete(FIT.y, i), PRIOR)
        return without.sample(2000, i).loglik(FIT.X[i], FIT.y[i]).reshape(4, 500)

    fixed = ref.reloo(ref.psis_loo(LOGLIK), refit, k_threshold=-9)
    z = (fixed.pointwise - ref.exact_loo(FIT).pointwise) / fixed.pointwise_mcse
    assert fixed.refitted.all()
    assert np.abs(z).max() < Z


def test_reloo_keeps_the_scale_and_refuses_other_rows(troubled):
    with pytest.raises(ValueError, match="same observations"):
        ref.reloo(troubled[1], "y ~ x", ODD[::-1].reset_index(drop=True), prior=PRIOR)
    fit = ref.fit("log(y) ~ x", DATA.assign(y=np.exp(DATA.y)), PRIOR)
    loo, expected = ref.psis_loo(LOGLIK).on_scale(np.exp(DATA.y), -DATA.y), ref.exact_loo(FIT)
    assert_allclose(ref.reloo(loo, fit, k_threshold=-9).pointwise, expected.pointwise - FIT.y)
