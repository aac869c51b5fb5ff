import json
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import reference as ref

FOLDER = Path(__file__).parents[1] / "expected/psis"
CASES = json.loads((FOLDER / "expected.json").read_text())["cases"]

pytestmark = pytest.mark.filterwarnings("ignore::reference.ReliabilityWarning")


def load(case):
    return np.loadtxt(FOLDER / CASES[case]["file"], delimiter=",", skiprows=1)


def agree(theirs, **ours):
    for key, value in ours.items():
        expected = np.array(np.nan if theirs[key] == "NA" else theirs[key], dtype=float)
        # The absolute part is for the exact zeros of a constant column.
        np.testing.assert_allclose(value, expected, rtol=1e-8, atol=1e-15, err_msg=key)


@pytest.mark.parametrize("case", CASES)
def test_psis_loo_matches_r(case):
    loglik, theirs = load(case), CASES[case]["loo"]
    loo = ref.psis_loo(loglik)
    agree(theirs, elpd_loo=loo.elpd, se_elpd_loo=loo.se, p_loo=loo.p, se_p_loo=loo.p_se)
    agree(theirs, looic=loo.deviance, mcse_elpd_loo=loo.mcse, k_threshold=loo.k_threshold)
    agree(theirs, se_looic=loo.summary().loc["deviance", "se"])
    agree(theirs, n_k_above_threshold=len(loo.flagged), tail_length=ref.tail_length(len(loglik)))
    agree(theirs["pointwise"], elpd_loo=loo.pointwise, p_loo=loo.pointwise_p, n_eff=loo.n_eff)
    agree(theirs["pointwise"], mcse_elpd_loo=loo.pointwise_mcse, pareto_k=loo.pareto_k)


@pytest.mark.parametrize("case", CASES)
def test_smoothing_one_vector_matches_r(case):
    loglik = load(case)
    smoothed = [ref.pareto_smooth(-column) for column in loglik.T]
    agree(
        CASES[case]["loo"]["pointwise"],
        elpd_loo=special.logsumexp([s.log_weights for s in smoothed] + loglik.T, axis=1),
        pareto_k=[s.pareto_k for s in smoothed],
        n_eff=[s.n_eff for s in smoothed],
    )


@pytest.mark.parametrize("case", CASES)
def test_waic_matches_r(case):
    waic, theirs = ref.waic(load(case)), CASES[case]["waic"]
    agree(theirs, elpd_waic=waic.elpd, se_elpd_waic=waic.se, p_waic=waic.p, se_p_waic=waic.p_se)
    agree(theirs, waic=waic.deviance, se_waic=waic.summary().loc["deviance", "se"])
    agree(theirs["pointwise"], elpd_waic=waic.pointwise, p_waic=waic.pointwise_p)
    assert len(waic.flagged) == theirs["n_p_waic_above_0.4"]


@pytest.mark.parametrize("draws", [2, 20, 21, 700])
@pytest.mark.parametrize("scale", [1e-3, 1, 30, 2000])
def test_the_fast_path_equals_the_definition(draws, scale):
    rng = np.random.default_rng(1)
    loglik = -1e4 - scale * rng.standard_normal((draws, 24)) ** 2
    r_eff = rng.choice([0.1, 0.9, 2.5], 24)
    loo = ref.psis_loo(loglik, r_eff)
    for i, column in enumerate(loglik.T):
        smoothed = ref.pareto_smooth(-column, r_eff[i])
        terms = smoothed.log_weights + column
        variance = np.sum((special.softmax(terms) - smoothed.weights) ** 2) / r_eff[i]
        ours = [loo.pointwise[i], loo.pointwise_lppd[i], loo.n_eff[i], loo.pointwise_mcse[i]]
        lppd = special.logsumexp(column) - np.log(draws)
        plain = [special.logsumexp(terms), lppd, smoothed.n_eff, np.sqrt(np.log1p(variance))]
        np.testing.assert_allclose(ours, plain, rtol=1e-8)


def test_layout_and_width_do_not_matter_and_the_input_is_kept():
    loglik = np.tile(load("well_behaved"), 30).astype(np.float32)
    before = loglik.copy()
    for criterion in (ref.psis_loo, ref.waic, ref.importance_loo):
        expected = np.tile(criterion(loglik[:, :20].tolist()).pointwise, 30)
        for matrix in (loglik, np.asfortranarray(loglik, dtype=float), loglik[::-1]):
            np.testing.assert_allclose(criterion(matrix).pointwise, expected, rtol=1e-12)
    np.testing.assert_array_equal(loglik, before)


def test_raw_importance_loo_is_the_harmonic_mean():
    loglik = load("few_draws")
    np.testing.assert_allclose(
        ref.importance_loo(loglik).pointwise, np.log(stats.hmean(np.exp(loglik)))
    )


@pytest.mark.parametrize("k", [-0.3, 0.4, 1.2])
def test_the_tail_fit_recovers_a_generalized_pareto(k):
    excesses = stats.genpareto.ppf((np.arange(5000) + 0.5) / 5000, k, scale=3)
    assert ref.fit_generalized_pareto(excesses) == pytest.approx((k, 3), rel=0.05)


@pytest.mark.parametrize("k", [0.4, 25])
def test_the_tail_fit_equals_the_plain_formula_even_where_products_overflow(k):
    x = stats.genpareto.ppf((np.arange(100) + 0.5) / 100, k)
    theta = 1 / x[-1] + (1 - np.sqrt(40 / (np.arange(40) + 0.5))) / (3 * x[24])
    shapes = np.log1p(-np.outer(theta, x)).mean(axis=1)
    best = theta @ special.softmax(100 * (np.log(-theta / shapes) - shapes - 1))
    shape = np.log1p(-best * x).mean()
    assert ref.fit_generalized_pareto(x) == pytest.approx(((100 * shape + 5) / 110, -shape / best))


def test_relative_efficiency_is_the_likelihoods_ess():
    chains = np.dstack([ref.AR1(0.7, 500, sd=0.1).sample(4, 2), np.zeros((4, 500))])
    r_eff = ref.relative_efficiency(np.concatenate(chains) - 5000, chains=4)
    np.testing.assert_allclose(r_eff, [ref.ess_mean(np.exp(chains[..., 0])) / 2000, 1])


@pytest.mark.parametrize(
    ("criterion", "message"),
    [
        (ref.psis_loo, r"1 of 20 observations have Pareto k above 0.67 \(at 19\).*refit_loo"),
        (ref.waic, r"1 of 20 observations have p_waic above 0.4 \(at 19\).*psis_loo"),
    ],
)
def test_an_outlier_warns_with_count_and_remedy(criterion, message):
    with pytest.warns(ref.ReliabilityWarning, match=message) as caught:
        criterion(load("outlier"))
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        criterion(load("outlier")[:, :19])


@pytest.mark.parametrize("criterion", [ref.psis_loo, ref.waic])
def test_memory_stays_below_a_quarter_of_the_input(criterion):
    loglik = np.random.default_rng(3).standard_normal((4000, 2000), dtype=np.float32)
    tracemalloc.start()
    criterion(loglik)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < loglik.nbytes / 4
