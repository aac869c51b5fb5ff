"""Every printed figure of chapter 19 and section 21.5.

A simulated figure is one run of a Monte Carlo experiment. The library repeats that experiment at
the book's size, and the figure must lie within 4.5 sds of the repeats: a t test that a correct
library fails about once in 15,000 figures.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import reference as ref

BOOK = json.loads((Path(__file__).parents[1] / "expected/textbook.json").read_text())
CHAPTER, SECTION = BOOK["chapter_19"], BOOK["section_21_5"]
REPEATS = 40


def figures(printed, ours, path=""):
    """Pair each printed figure with ours. A figure that we lack raises a KeyError."""
    if isinstance(printed, dict) and "printed" in printed:
        yield path, printed, ours
    else:
        for key in printed if isinstance(printed, dict) else range(len(printed)):
            if isinstance(printed[key], dict | list):
                yield from figures(printed[key], ours[key], f"{path}/{key}")


def rounding(figure):
    return 0.5 * 10.0 ** -figure["decimals"] if "decimals" in figure else 1e-8


def prior_predictive_check(fits, rng, draws, **_):
    y = fits["quadratic"].sample_prior(draws, rng).predict(rng=rng)
    quantiles = dict(
        zip(["q005", "median", "q995"], np.quantile(y, [0.005, 0.5, 0.995]), strict=True)
    )
    return {**quantiles, "p_below_0": np.mean(y < 0), "p_above_1200": np.mean(y > 1200)}


def coefficients(fits, rng, draws, **_):
    frame = fits["quadratic"].sample(draws, rng).summary()
    frame = frame.rename(index={"Intercept": "(Intercept)", "I(temp_c ** 2)": "I(temp_c^2)"})
    return frame.rename(columns={"2.5%": "q025", "97.5%": "q975"}).to_dict("index")


def future_day(fits, rng, draws, day, **_):
    sample = fits["quadratic"].sample(draws, rng)
    mu, y = sample.mu(day), sample.predict(day, rng=rng)
    return {
        "mean_of_mean": mu.mean(),
        "mean_q05": np.quantile(mu, 0.05),
        "mean_q95": np.quantile(mu, 0.95),
        "observation_mean": y.mean(),
        "observation_q05": np.quantile(y, 0.05),
        "observation_q95": np.quantile(y, 0.95),
        "p_above_700": ref.averaged_exceedance(mu, sample.sigma, 700).value,
    }


def posterior_predictive_check(fits, rng, draws, data, **_):
    y_rep = fits["quadratic"].sample(draws, rng).predict(rng=rng)
    frame = ref.predictive_checks(data.orders, y_rep, ref.statistics.chapter(data.rain)).summary()
    return frame.rename(index={"mean": "mean_orders", "sd": "sd_orders"}).to_dict("index")


def waic(fits, rng, draws, **_):
    results = {name: ref.waic(fit.sample(draws, rng).loglik()) for name, fit in fits.items()}
    table, weights = ref.compare(results), ref.pseudo_weights(results)
    return {
        name: {
            "elpd_waic": result.elpd,
            "p_waic": result.p,
            "waic": result.deviance,
            "n_p_waic_above_0.4": len(result.flagged),
            "elpd_diff": table.difference(name).elpd,
            "se_elpd_diff": table.difference(name).se,
            "delta_waic": table.difference(name).deviance,
            "pseudo_weight": weights[name],
        }
        for name, result in results.items()
    }


def holdout(fits, rng, draws, **_):
    results = {}
    for name, fit in fits.items():
        X, y = fit.X[165:], fit.y[165:]
        sample = ref.fit_arrays(fit.X[:165], fit.y[:165], fit.prior).sample(draws, rng)
        predictive = sample.predictive(X)
        lower, upper = np.quantile(sample.predict(X, rng=rng), [0.05, 0.95], axis=0)
        results[name] = {
            "rmse": np.sqrt(np.mean((y - predictive.mean) ** 2)),
            "mean_log_density": predictive.logpdf(y).mean(),
            "coverage_90": np.mean((lower <= y) & (y <= upper)),
            "brier_700": np.mean((predictive.exceedance(700) - (y > 700)) ** 2),
        }
    return results


def waic_mixture(fits, rng, draws, day, **_):
    samples = {name: fit.sample(4000, rng) for name, fit in fits.items()}
    weights = ref.pseudo_weights({name: ref.waic(s.loglik()) for name, s in samples.items()})
    y = ref.mix_draws({n: s.predict(day, rng=rng) for n, s in samples.items()}, weights, draws, rng)
    lower, upper = np.quantile(y, [0.05, 0.95])
    return {"mean": y.mean(), "q05": lower, "q95": upper, "p_above_700": np.mean(y > 700)}


SIMULATED = [
    prior_predictive_check,
    coefficients,
    future_day,
    posterior_predictive_check,
    waic,
    holdout,
    waic_mixture,
]


@pytest.mark.parametrize("experiment", SIMULATED)
def test_simulated_figures(experiment, fits, formulas, delivery):
    printed, rng = CHAPTER[experiment.__name__], np.random.default_rng(19)
    three, day = {name: fits[name] for name in formulas}, CHAPTER["future_day"]["covariates"]
    runs = [experiment(three, rng, printed["S"], data=delivery, day=day) for _ in range(REPEATS)]
    for repeats in zip(*(figures(printed["values"], run) for run in runs), strict=True):
        (path, figure, _), values = repeats[0], np.array([ours for *_, ours in repeats])
        error = 4.5 * values.std(ddof=1) * np.sqrt(1 + 1 / REPEATS)
        assert abs(values.mean() - figure["printed"]) <= error + rounding(figure), path


def data_head(data, **_):
    return data.head(6).to_dict("records")


def bayes_factor(**_):
    logs = ref.log_bayes_factor(28, 40, [0.5, 1, 10, 100, 1000])
    return [
        {"bf10": np.exp(x), "posterior_probability_m1": ref.posterior_probability(x)} for x in logs
    ]


def full_conditionals(two_groups, **_):
    model, state = two_groups(), ref.HierarchicalState([1, 3], 2, 1, 1)
    theta = model.theta_conditional(state)
    lam, omega = model.lam_conditional(state), model.omega_conditional(state)
    return {
        "theta1": {"mean": theta.mean[0], "variance": theta.variance[0]},
        "theta2": {"mean": theta.mean[1], "variance": theta.variance[1]},
        "mu": model.mu_conditional(state)._asdict(),
        "residual_sum_of_squares": 2 * (lam.rate - model.b_sigma),
        "group_sum_of_squares": 2 * (omega.rate - model.b_tau),
        "lambda": lam._asdict(),
        "omega": omega._asdict(),
    }


def bimodal_laplace(**_):
    def log_density(x):
        return np.logaddexp(-((x - 3) ** 2) / 2, -((x + 3) ** 2) / 2)

    grid, normal = ref.grid_quadrature(log_density, (-12, 12)), ref.laplace(log_density, 2)
    return {
        "mean": grid.mean[0],
        "variance": grid.covariance[0, 0],
        "right_mode": normal.mode[0],
        "curvature": normal.curvature[0, 0],
        "laplace_p_positive": 1 - normal.cdf(0),
        "exact_p_positive": grid.expect(lambda x: x > 0),
    }


def bernoulli_laplace(**_):
    def log_density(p):
        return stats.binom.logpmf(6, 8, p) + stats.beta.logpdf(p, 2, 2)

    grid, normal = (
        ref.grid_quadrature(log_density, (0, 1), vectorized=True),
        ref.laplace(log_density, 0.5),
    )
    mean, variance = grid.mean[0], grid.covariance[0, 0]
    size = mean * (1 - mean) / variance - 1  # a + b of the Beta with these moments
    return {
        "posterior_a": size * mean,
        "posterior_b": size * (1 - mean),
        "mean": mean,
        "variance": variance,
        "variance_decimal": variance,
        "mode": normal.mode[0],
        "curvature": normal.curvature[0, 0],
        "laplace_variance": normal.covariance[0, 0],
        "laplace_mass_outside_unit_interval": normal.cdf(0) + 1 - normal.cdf(1),
        "q025": grid.quantile(0.025),
        "q975": grid.quantile(0.975),
    }


def exercise_1_prior_variance(two_groups, **_):
    mu = two_groups(v0=1).mu_conditional(ref.HierarchicalState([1, 3], 2, 1, 1))
    return {"precision": 1 / mu.variance, "linear_term": mu.mean / mu.variance, "mu": mu._asdict()}


def exercise_2_importance_weights(**_):
    x = stats.norm.ppf((np.arange(4000) + 0.5) / 4000, scale=0.5)
    with pytest.warns(ref.ReliabilityWarning, match="variance may be infinite"):
        result = ref.importance_sampling(x, stats.norm.logpdf(x) - stats.norm.logpdf(x, scale=0.5))
    log_w = np.log(result.weights * len(x)) + result.log_normaliser
    log_q = stats.norm.logpdf(x, scale=0.5)
    line = np.polynomial.Polynomial.fit(x**2, log_w, 1).convert()
    total = ref.grid_quadrature(
        lambda t: line(t**2) + stats.norm.logpdf(t, scale=0.5), (-12, 12), vectorized=True
    )
    return {
        "factor": np.exp(line.coef[0]),
        "exponent": line.coef[1],
        "mean_weight": np.exp(total.log_normaliser),
        "exponent_of_w2_q": np.polyfit(x**2, 2 * log_w + log_q, 1)[0],
    }


def exercise_3_ar1(**_):
    chain = ref.AR1(0.9, 1900)
    assert chain.exact_mcse == pytest.approx(
        SECTION["exercise_3_ar1"]["finite_sample_sd_not_printed"], rel=1e-12
    )
    return {
        "long_run_variance": chain.long_run_variance,
        "ess": chain.ess,
        "asymptotic_mcse": chain.mcse,
        "posterior_sd": chain.mcse * np.sqrt(chain.ess),
    }


EXACT = [
    data_head,
    bayes_factor,
    full_conditionals,
    bimodal_laplace,
    bernoulli_laplace,
    exercise_1_prior_variance,
    exercise_2_importance_weights,
    exercise_3_ar1,
]


@pytest.mark.parametrize("calculation", EXACT)
def test_exact_figures(calculation, delivery, two_groups):
    part = (CHAPTER | SECTION)[calculation.__name__]
    results = calculation(data=delivery, two_groups=two_groups)
    for path, figure, ours in figures(part.get("values") or part["rows"], results):
        assert abs(ours - figure["printed"]) <= rounding(figure), path


def test_a_prior_that_excludes_the_truth_never_covers_it():
    exercise, covered = SECTION["exercise_4_prior_support"], []
    for y in np.random.default_rng(4).binomial(40, exercise["true_p"], 10):
        grid = ref.grid_quadrature(
            lambda p, y=y: stats.binom.logpmf(y, 40, p),
            exercise["prior_support"],
            vectorized=True,
            whole_support=True,
        )
        covered.append(grid.quantile(0.025) <= exercise["true_p"] <= grid.quantile(0.975))
    assert np.mean(covered) == exercise["printed_coverage"]


def test_no_part_of_the_book_is_left_out():
    done = {function.__name__ for function in SIMULATED + EXACT} | {"exercise_4_prior_support"}
    assert done == set(CHAPTER | SECTION) - {"S"}
