"""Simulated results against exact ones, within 4.5 standard errors (7e-6 by chance, each)."""

import numpy as np
import pytest
from scipy import stats

import reference as ref

Z = 4.5


def assert_moments(draws, mean, sd):
    """`draws` is (chain, draw, quantity)."""
    for values, truth in ((draws, mean), ((draws - mean) ** 2, np.square(sd))):
        assert np.all(np.abs(values.mean(axis=(0, 1)) - truth) < Z * ref.mcse_mean(values))


@pytest.fixture(scope="module")
def two_variances(formulas, delivery):
    formula = formulas["interaction"]
    return ref.fit_group_variances(formula, delivery, "rain", ref.chapter_prior, rng=3, draws=4000)


def test_conjugate_draws_have_the_joint_distribution(formulas, delivery):
    fit = ref.fit(formulas["quadratic"], delivery[:8], ref.chapter_prior)
    draws = fit.sample(20_000, 1)
    assert stats.kstest(draws.sigma**2, stats.invgamma(fit.a_n, scale=fit.d_n).cdf).pvalue > 1e-5
    z = (draws.beta - fit.b_n) / draws.sigma[:, None]
    distance = np.vecdot(z @ np.linalg.inv(fit.V_n), z)
    assert stats.kstest(distance, stats.chi2(6).cdf).pvalue > 1e-5
    assert stats.spearmanr(distance, draws.sigma).pvalue > 1e-5
    table = fit.summary()
    assert_moments(
        np.column_stack([draws.beta, draws.sigma])[None], table["mean"].values, table["sd"].values
    )
    ends = np.sqrt(stats.invgamma(fit.a_n, scale=fit.d_n).interval(0.95))
    np.testing.assert_allclose(table.loc["sigma", ["2.5%", "97.5%"]], ends)


@pytest.mark.parametrize("threshold", [650, 750, 900])
def test_both_threshold_estimators_and_their_errors(threshold, fits, future_day):
    fit, size = fits["quadratic"], 200_000
    draws, truth = fit.sample(size, 2), ref.exact_exceedance(fit, future_day, threshold)
    mu = draws.mu(future_day)
    for estimate, sd in (
        (ref.simulated_exceedance(mu, draws.sigma, threshold, 3), truth.simulated_sd[0]),
        (ref.averaged_exceedance(mu, draws.sigma, threshold), truth.averaged_sd[0]),
    ):
        assert abs(estimate.value - truth.probability[0]) < Z * sd / np.sqrt(size)
        # The noisiest case has 300 events, so its sd is known to 3%.
        assert estimate.mcse == pytest.approx(sd / np.sqrt(size), rel=Z * 0.03)


def test_group_variance_gibbs(two_variances, exact):
    theirs = exact["heteroscedastic"]["full_data"]
    mean, sd = (
        np.array(
            [*theirs[f"beta_{key}"].values(), theirs["sigma_dry"][key], theirs["sigma_rain"][key]]
        )
        for key in ("mean", "sd")
    )
    assert_moments(two_variances.convergence.draws, mean, sd)
    assert not two_variances.notes


def test_group_variance_holdout(formulas, delivery, exact):
    fit = ref.fit_group_variances(
        formulas["interaction"], delivery[:165], "rain", ref.chapter_prior, rng=5
    )
    likelihood = np.exp(fit.loglik(delivery[165:]))
    truth = exact["heteroscedastic"]["holdout"]["heteroscedastic"]["pointwise_log_density"]
    scores = ref.holdout(lambda train: fit, delivery)
    error = ref.mcse_mean(likelihood.reshape(4, -1, 55))
    assert np.all(np.abs(np.exp(scores.log_density) - np.exp(truth)) < Z * error)


def test_many_groups_recover_their_own_variances():
    rng = np.random.default_rng(6)
    groups, sigma = rng.integers(30, size=6000), rng.uniform(1, 9, 30)
    X = np.column_stack([np.ones(6000), rng.normal(size=6000)])
    y = rng.normal(X @ [1e9, 2], sigma[groups])
    prior = ref.IndependentPrior([0, 0], 1e20, 0.01, 0.01)
    table = ref.fit_group_variances_arrays(X, y, groups, prior, rng=rng).summary()
    assert np.all(np.abs(table["mean"] - [1e9, 2, *sigma]) < Z * table["sd"])


def test_hierarchical_gibbs(two_groups, exact):
    fit, theirs = two_groups().sample(4000, 7, chains=16), exact["hierarchical"]
    mean, sd = (np.array(list(theirs[key].values())) for key in ("mean", "sd"))
    assert_moments(np.dstack([fit.theta, fit.mu, fit.lam, fit.omega]), mean, sd)


def test_hierarchical_sweep_keeps_the_joint_distribution(two_groups):
    """Stale updates can keep every marginal right, so look at statistics that tie them together."""
    model, rng, size = two_groups(), np.random.default_rng(8), 20_000
    state = ref.HierarchicalState(np.zeros((size, 2)), 0, 1, 1)
    for _ in range(40):
        state = model.sweep(state, rng)
    theta, mu = model.means_given_precisions(state.lam, state.omega)
    conditional = model.theta_conditional(state)
    for values, normal in ((state.theta, theta), (state.mu, mu), (state.theta, conditional)):
        z = ((values - normal.mean) / np.sqrt(normal.variance)).reshape(size, -1)[:, 0]
        assert stats.kstest(z, "norm").pvalue > 1e-5


@pytest.mark.parametrize("name", ["quadratic", "interaction", "heteroscedastic"])
def test_predictive_checks(name, fits, two_variances, delivery, exact):
    draws = fits[name].sample(16_000, 9) if name in fits else two_variances
    statistics = ref.statistics.chapter(delivery.rain) | ref.statistics.lab2(delivery.rain)
    chains = None if name in fits else 4
    checks = ref.predictive_checks(
        delivery.orders, draws.predict(rng=10), statistics, chains=chains
    )
    both = np.sqrt(1 + 16_000 / exact["ppc_simulated"]["draws"])
    for key, theirs in exact["ppc_simulated"][name].items():
        ours = checks[key]
        assert ours.observed == pytest.approx(theirs["observed"], rel=1e-8)
        error = both * ref.mean_estimate(ours.replicated, chains=chains).mcse
        assert abs(ours.replicated_mean - theirs["replicated_mean"]) < Z * error
        assert abs(ours.p_value - theirs["p_value"]) < Z * both * ours.mcse
        p = theirs["p_strictly_greater"]
        assert abs(ours.p_greater - p) < Z * both * np.sqrt(p * (1 - p) / 16_000)


def test_psis_loo_is_within_its_own_mcse_of_exact_loo(fits):
    fit = fits["quadratic"]
    psis = ref.psis_loo(fit.sample(4000, 11).loglik())
    assert np.all(np.abs(psis.pointwise - ref.exact_loo(fit).pointwise) < Z * psis.pointwise_mcse)


def test_mcse_allows_for_autocorrelation():
    chain = ref.AR1(0.8, 2000)
    draws = chain.sample(400, 12)
    means = draws.mean(axis=1)
    assert means.std() == pytest.approx(chain.exact_mcse, rel=Z / np.sqrt(2 * 400))
    estimates = ref.long_run_variance(draws.reshape(40, 10, -1).transpose(1, 2, 0))
    assert abs(estimates.mean() - chain.long_run_variance) < Z * stats.sem(estimates)
    assert ref.mean_estimate(draws[:4].ravel(), chains=4).mcse == ref.mcse_mean(draws[:4])


@pytest.mark.parametrize(
    "predictive",
    [
        ref.StudentT([3], [2], 9),
        ref.Mixture([ref.StudentT([-40], [1], 9), ref.StudentT([5], [3], 20)], [0.3, 0.7]),
        ref.NormalMixture([[0], [100], [3]], [1, 0.01, 5], [0.2, 0.3, 0.5]),
        ref.Pooled(ref.StudentT([0, 9], [1, 2], 12)),
    ],
    ids=lambda predictive: type(predictive).__name__,
)
def test_a_distribution_agrees_with_its_draws(predictive):
    draws = predictive.sample(2000, 13)
    assert stats.kstest(draws[:, 0], predictive.cdf).pvalue > 1e-5
    assert_moments(draws[None], predictive.mean, predictive.sd)
    levels = np.array([1e-12, 0.05, 0.25, 0.5, 0.95])
    np.testing.assert_allclose(predictive.cdf(predictive.quantile(levels)), levels, rtol=1e-7)
