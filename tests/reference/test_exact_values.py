"""Closed forms against R and mpmath: 1e-8 relative, or 1e-6 for optimised weights."""

import numpy as np
import pytest

import reference as ref

MODELS = ["linear", "quadratic", "interaction", "subsidy_weekend"]


def same(ours, theirs, rtol=1e-8):
    theirs = list(theirs.values()) if isinstance(theirs, dict) else theirs
    np.testing.assert_allclose(np.squeeze(ours), theirs, rtol=rtol, equal_nan=False)


def agree(theirs, **ours):
    for key, value in ours.items():
        same(value, theirs[key])


def same_scores(scores, theirs, rtol=1e-8):
    ours = {
        "n": len(scores.y),
        "rmse": scores.rmse,
        "mean_log_density": scores.mean_log_density,
        "coverage_90": scores.coverage,
        "n_covered_90": scores.pointwise["coverage"].sum(),
        "brier_700": scores.brier,
        "n_above_700": np.sum(scores.y > 700),
        "mean_width_90": scores.width,
        "min_pit_distance_to_interval_edge": np.abs(scores.pit[:, None] - [0.05, 0.95]).min(),
    }
    for key in theirs.keys() - {"origin", "weights"}:
        same(ours[key], theirs[key], rtol)


@pytest.mark.parametrize("name", MODELS)
def test_posterior(name, fits, exact):
    fit, theirs = fits[name], exact["models"][name]
    agree(theirs, b_n=fit.b_n, V_n=fit.V_n, a_n=fit.a_n, d_n=fit.d_n)
    agree(theirs, log_marginal_likelihood=fit.log_marginal_likelihood)
    beta = fit.summary().drop("sigma")
    agree(theirs, beta_sd=beta["sd"], beta_q025=beta["2.5%"], beta_q975=beta["97.5%"])
    prior = fit.prior
    sds = 60 * np.sqrt(np.diag(prior.V))
    agree(theirs["prior"], b0=prior.b, coefficient_sd=sds, a0=prior.a, d0=prior.d)


@pytest.mark.parametrize("name", MODELS)
def test_loo_and_waic(name, fits, exact):
    loo, waic, theirs = ref.exact_loo(fits[name]), ref.exact_waic(fits[name]), exact["models"][name]
    agree(theirs["loo"], elpd=loo.elpd, se=loo.se, p_loo=loo.p, pointwise=loo.pointwise)
    limit = theirs["waic_limit"]
    agree(limit, lppd=waic.lppd, p_waic=waic.p, elpd_waic=waic.elpd, se=waic.se, waic=waic.deviance)
    agree(limit, pointwise_lppd=waic.pointwise_lppd, pointwise_p_waic=waic.pointwise_p)
    assert len(waic.flagged) == limit["n_p_waic_above_0.4"]


@pytest.mark.parametrize("name", MODELS)
def test_future_day(name, fits, exact, future_day):
    fit, theirs = fits[name], exact["models"][name]["future_day"]
    y, mu = fit.predictive(future_day), fit.conditional_mean(future_day)
    agree(theirs, location=y.location, scale=y.scale, df=y.df, scale_of_mean=mu.scale)
    agree(theirs, mean_q05=mu.quantile(0.05), mean_q95=mu.quantile(0.95))
    agree(theirs, observation_q05=y.interval()[0], observation_q95=y.interval()[1])
    split = fit.variance_split(future_day)
    agree(theirs, variance_from_noise=split.noise, variance_from_parameters=split.parameters)
    for threshold, values in theirs["thresholds"].items():
        tail = ref.exact_exceedance(fit, future_day, float(threshold))
        agree(values, probability=tail.probability, per_draw_sd_indicator=tail.simulated_sd)
        agree(
            values,
            per_draw_sd_conditional_tail=tail.averaged_sd,
            variance_ratio=tail.variance_ratio,
        )


def test_differences(fits, exact):
    loo = ref.compare({name: ref.exact_loo(fit) for name, fit in fits.items()})
    assert loo.best == "interaction"
    for name, theirs in exact["difference_from_interaction"].items():
        agree(theirs, loo_diff=loo.difference(name).elpd, loo_diff_se=loo.difference(name).se)
        pair = fits[name], fits["interaction"]
        gap, se = ref.paired_difference(*map(ref.exact_waic, pair))
        agree(theirs, waic_elpd_diff=gap, waic_elpd_diff_se=se)
        agree(theirs, log_bayes_factor=ref.bayes_factor(*pair).log_bf)


@pytest.mark.parametrize("case", ["three_models", "four_models"])
def test_weights(case, fits, exact):
    theirs = exact["weights"][case]
    models = {name: fits[name] for name in theirs["bma_equal_prior"]}
    waics = {name: ref.exact_waic(fit) for name, fit in models.items()}
    agree(
        theirs, bma_equal_prior=ref.bma_weights(models), waic_pseudo_limit=ref.pseudo_weights(waics)
    )
    logs = np.column_stack([ref.exact_loo(fit).pointwise for fit in models.values()])
    weights = ref.stacking_weights(logs)
    same(weights, theirs["stacking"]["optimum_weights"], 1e-6)
    objective = np.log(np.exp(logs) @ weights).sum()
    same(objective, theirs["stacking"]["optimum_objective"])
    assert objective >= theirs["stacking"]["loo_objective"]


@pytest.mark.parametrize("name", MODELS[:3])
def test_holdout_rolling_and_first_20_days(name, fits, formulas, delivery, exact):
    by_formula = {"model": formulas[name], "data": delivery, "prior": ref.chapter_prior}
    theirs = exact["rolling"]["models"][name]
    for model in (by_formula, {"model": fits[name]}):
        same_scores(ref.holdout(**model, threshold=700), exact["holdout"]["models"][name])
        rolling = ref.rolling_origin(
            **model, origins=exact["rolling"]["origins"], horizon=22, threshold=700
        )
        same_scores(rolling.pooled, theirs["pooled"])
        for window in theirs["by_origin"]:
            same_scores(rolling.by_origin[window["origin"]], window)
    for loo in (
        ref.exact_loo(ref.fit(formulas[name], delivery[:20], ref.chapter_prior)),
        ref.refit_loo(formulas[name], delivery[:20], prior=ref.chapter_prior),
    ):
        agree(exact["loo_first_20_days"][name], elpd=loo.elpd, pointwise=loo.pointwise)


def test_prior_predictive(fits, exact):
    pooled = ref.Pooled(fits["quadratic"].prior_predictive())
    ours = [*pooled.quantile([0.005, 0.5, 0.995]), *pooled.cdf(0), *pooled.exceedance(1200)]
    same(ours, exact["prior_predictive_quadratic"])


def test_mixture_on_the_future_day(fits, formulas, exact, future_day):
    weights = ref.pseudo_weights({name: ref.exact_waic(fits[name]) for name in formulas})
    y = ref.Mixture(
        {name: fits[name].predictive(future_day) for name in reversed(formulas)}, weights
    )
    theirs = exact["waic_mixture_future_day"]
    agree(theirs, weights=weights, mean=y.mean, p_above_700=y.exceedance(700))
    agree(theirs, q05=y.quantile(0.05), q95=y.quantile(0.95))


RULES = {
    "best_by_training_waic": lambda fits: np.eye(3)[
        np.argmax([ref.exact_waic(f).elpd for f in fits])
    ],
    "waic_weights_from_training": lambda fits: ref.pseudo_weights(map(ref.exact_waic, fits)),
    "equal": lambda fits: [1 / 3] * 3,
    "bma_from_training": ref.bma_weights,
    "stacking_from_training": lambda fits: ref.stacking_weights([ref.exact_loo(f) for f in fits]),
}


@pytest.mark.filterwarnings("ignore:.*p_waic above")
@pytest.mark.parametrize("rule", RULES)
def test_holdout_mixtures(rule, formulas, delivery, exact):
    theirs, rtol = exact["holdout_mixtures"][rule], 1e-6 if "stacking" in rule else 1e-8

    def mixed(train):
        fits = [ref.fit(formula, train, ref.chapter_prior) for formula in formulas.values()]
        model = ref.MixedModel(fits, RULES[rule](fits))
        same(model.weights, theirs["weights"], rtol)
        return model

    same_scores(ref.holdout(mixed, delivery, threshold=700), theirs, rtol)


def test_beta_binomial_grid(exact):
    keys = ("successes", "n", "a", "log_bf10")
    y, n, a, theirs = np.array(
        [[row[key] for key in keys] for row in exact["beta_binomial"]["grid"]]
    ).T
    same(ref.log_bayes_factor(y, n, a), theirs)


def test_hierarchical_model_by_quadrature(two_groups, exact):
    model, theirs = two_groups(), exact["hierarchical"]
    grid = ref.grid_quadrature(model.collapsed_log_density, [(-12, 5)] * 2, vectorized=True)
    precisions = np.exp(grid.nodes)
    theta, mu = model.means_given_precisions(*precisions)
    means = np.vstack([theta.mean.T, mu.mean, precisions])
    variances = np.vstack([theta.variance.T, mu.variance, 0 * precisions])
    mean = means @ grid.weights
    same(mean, theirs["mean"], 1e-6)
    same(np.sqrt((variances + means**2) @ grid.weights - mean**2), theirs["sd"], 1e-6)
    same(grid.log_normaliser, theirs["log_marginal_likelihood"], 1e-6)


def integrate_variances(fit, groups, rows):
    model = ref.GroupVarianceModel(fit.X[:rows], fit.y[:rows], groups[:rows], fit.prior)
    bounds = [(6.2, 10)] * len(model.levels)
    grid = ref.grid_quadrature(model.collapsed_log_density, bounds, 60, vectorized=True)
    variances = np.exp(grid.nodes.T)
    return grid, variances, model.beta_conditional(variances)


@pytest.mark.parametrize(("case", "rows"), [("full_data", 220), ("training_data", 165)])
def test_group_variances_by_quadrature(case, rows, fits, delivery, exact):
    grid, variances, beta = integrate_variances(fits["interaction"], delivery.rain, rows)
    theirs, weights = exact["heteroscedastic"][case], grid.weights
    sigma = weights @ np.sqrt(variances)
    dry, rain = np.column_stack([sigma, np.sqrt(weights @ variances - sigma**2)])
    mean = weights @ beta.mean
    sd = np.sqrt(weights @ (np.diagonal(beta.covariance, 0, 1, 2) + (beta.mean - mean) ** 2))
    agree(theirs, sigma_dry=dry, sigma_rain=rain, beta_mean=mean, beta_sd=sd)
    agree(theirs, log_marginal_likelihood=grid.log_normaliser)


def test_group_variance_holdout_by_quadrature(fits, delivery, exact):
    fit, rain, theirs = (
        fits["interaction"],
        delivery.rain.to_numpy(),
        exact["heteroscedastic"]["holdout"],
    )
    X, results = fit.X[165:], {"homoscedastic_conjugate": ref.holdout(fit, threshold=700)}
    for name, groups in {"heteroscedastic": rain, "homoscedastic_semi_conjugate": 0 * rain}.items():
        grid, variances, beta = integrate_variances(fit, groups, 165)
        spread = np.sqrt(variances[:, groups[165:]] + np.vecdot(X @ beta.covariance, X))
        predictive = ref.NormalMixture(beta.mean @ X.T, spread, grid.weights)
        results[name] = ref.score(predictive, fit.y[165:], threshold=700)
    for name, scores in results.items():
        same_scores(scores, theirs[name]["overall"], 1e-6)
        same_scores(scores.subset(1 - rain[165:]), theirs[name]["dry"], 1e-6)
        same_scores(scores.subset(rain[165:]), theirs[name]["rain"], 1e-6)
        same(scores.log_density, theirs[name]["pointwise_log_density"], 1e-6)
    gain = ref.paired_difference(results["heteroscedastic"], results["homoscedastic_conjugate"])
    same(gain, theirs["log_density_gain_over_conjugate"], 1e-6)
