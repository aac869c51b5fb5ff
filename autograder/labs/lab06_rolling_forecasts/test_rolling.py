"""The hidden tests of Lab 6's Task 4, which rolls the origin."""

import numpy as np
import pandas as pd
from scipy import special, stats

import reference
from autograder.rule import Answer, Array, Generator, expect, quantiles, read, recording

from . import inputs
from .test_tasks import rolling

PEAK = 700
FORECASTS = ["mean", "p_peak", "lower", "upper"]


def plan(rng: Generator) -> tuple[pd.DataFrame, list[int], int]:
    """An early origin and a late one, with nights between their windows and after them."""
    first, horizon = int(rng.integers(9, 14)), int(rng.integers(8, 11))
    origins = [first, int(rng.integers(45, 55))]
    return inputs.business(rng, origins[1] + horizon + 12, origins), origins, horizon


def expect_nights(table: object, days: pd.DataFrame, origins: list[int], horizon: int) -> None:
    found = read.columns(table, ["origin", "day_id", "orders"], len(origins) * horizon)
    origin, day_id, orders = (column.reshape(-1, horizon) for column in found)
    rows = np.add.outer(origins, np.arange(horizon))
    expect.close("The first row's origin in each window", origin[:, 0], origins)
    expect.that(
        np.all(origin == origin[:, :1])
        and np.array_equal(day_id, rows + 1)
        and np.array_equal(orders, days["orders"].to_numpy()[rows]),
        "The rows should be the nights that follow each origin, in time order.",
    )


@rolling.stochastic(1.5)
def test_forecasts_match_the_exact_ones(answer: Answer, rng: Generator) -> None:
    """Each window is forecast from all the nights up to its origin, within Monte Carlo error"""
    n_draws, scaled_errors = 401, []
    for model in ("linear", "interaction"):
        days, origins, horizon = plan(rng)
        table = answer(days, model, origins, horizon, n_draws, rng)
        expect_nights(table, days, origins, horizon)
        mean = read.columns(table, ["mean"], len(origins) * horizon)[0].reshape(-1, horizon)
        for w, (posterior, X) in enumerate(inputs.exact_windows(days, model, origins, horizon)):
            exact = posterior.conditional_mean(X)
            label = f"The {model} model's mean for the first night of window {w + 1}"
            expect.normal(label, mean[w, 0], exact.mean[0], exact.sd[0] / np.sqrt(n_draws))
            scaled_errors.append(whitened(mean[w] - exact.mean, posterior, X) * np.sqrt(n_draws))
    distances = [np.linalg.norm(errors) for errors in scaled_errors]
    law = stats.chi([len(errors) for errors in scaled_errors])
    expect.follows("Distance of each window's means from the exact ones, in errors", distances, law)
    label = "Monte Carlo error of the means, as a multiple of what `n_draws` draws give"
    expect.spread(label, np.concatenate(scaled_errors), 1)
    with expect.side_condition():
        expect_overlapping_windows(answer, rng)


def expect_overlapping_windows(answer: Answer, rng: Generator) -> None:
    """Time order may then mean window by window or night by night, so either will do."""
    n_draws, horizon, first = 401, 5, int(rng.integers(12, 18))
    origins = [1, first, first + 3]
    days = inputs.business(rng, origins[-1] + horizon, origins[1:])
    table = answer(days, "subsidy_weekend", origins, horizon, n_draws, rng)
    origin, day_id, mean = read.columns(table, ["origin", "day_id", "mean"], 3 * horizon)
    order = np.lexsort((day_id, origin))
    expect.that(
        np.array_equal(origin[order], np.repeat(origins, horizon))
        and np.array_equal((day_id - origin)[order], np.tile(np.arange(horizon) + 1, 3)),
        "Each origin should have a row for every night of its window, even if windows overlap.",
    )
    [(posterior, X)] = inputs.exact_windows(days, "subsidy_weekend", origins[-1:], horizon)
    exact = posterior.conditional_mean(X)
    label = "The mean for the first night of a window that overlaps the one before"
    expect.normal(label, mean[order][-horizon], exact.mean[0], exact.sd[0] / np.sqrt(n_draws))


def whitened(errors: Array, posterior: reference.NormalInverseGamma, X: Array) -> Array:
    """Nights share their coefficients, so a window's errors hold only a few independent numbers."""
    variances, axes = np.linalg.eigh(posterior.d / (posterior.a - 1) * X @ posterior.V @ X.T)
    kept = variances > 1e-6 * variances.max()
    return np.asarray(errors @ axes[:, kept] / np.sqrt(variances[kept]))


@rolling.stochastic(0.5)
def test_intervals_are_for_the_night(answer: Answer, rng: Generator) -> None:
    """The 90% intervals, peak probabilities and log densities are those of the orders"""
    n_draws, origin, horizon = 401, int(rng.integers(150, 200)), 3
    days = inputs.business(rng, origin + horizon, growth=0)
    table = answer(days, "quadratic", [origin], horizon, n_draws, rng)
    log_density, _, p_peak, lower, upper = read.columns(table, ["log_density", *FORECASTS], horizon)
    [(posterior, X)] = inputs.exact_windows(days, "quadratic", [origin], horizon)
    exact, law = posterior.predictive(X), quantiles.law(n_draws, np.full(horizon, 0.05))
    expect.follows("Probability below the interval", exact.cdf(lower), law)
    expect.follows("Probability above the interval", exact.exceedance(upper), law)
    # An average of tail probabilities varies less than a share of simulated nights.
    expect.proportion("The probability of a peak", p_peak, exact.exceedance(PEAK), n_draws)
    y = days["orders"].to_numpy(float)[origin:]
    errors = [density_sd(posterior, X[[i]], y[[i]]) / np.sqrt(n_draws) for i in range(horizon)]
    expect.normal("The log predictive density", log_density, exact.logpdf(y), errors)


def density_sd(posterior: reference.NormalInverseGamma, x: Array, y: Array) -> float:
    """The relative sd of one draw's density. Its mean square is the density of y seen twice."""
    once, twice = (fitted.predictive(x).logpdf(y) for fitted in (posterior, posterior.update(x, y)))
    return float(np.sqrt(np.expm1(twice - once)).item())


def forecast_table(test: pd.DataFrame, mu: Array, sigma: Array, rng: Generator) -> pd.DataFrame:
    """Stands in for the notebook's function. Its intervals are normal ones, which cost less."""
    y, mu, sigma = np.asarray(test["orders"], float), np.asarray(mu), np.asarray(sigma)
    mean, half_width = mu.mean(axis=0), 1.645 * np.sqrt(mu.var(axis=0) + np.mean(sigma**2))
    loglik = stats.norm.logpdf(y, mu, sigma[:, None])
    columns = {
        "day_id": np.asarray(test["day_id"]),
        "orders": y,
        "mean": mean,
        "p_peak": special.ndtr((mu - PEAK) / sigma[:, None]).mean(axis=0),
        "lower": mean - half_width,
        "upper": mean + half_width,
        "log_density": np.logaddexp.reduce(loglik) - np.log(len(mu)),
    }
    return pd.DataFrame(columns)


def draws_passed_on(
    answer: Answer,
    days: pd.DataFrame,
    origins: list[int],
    horizon: int,
    n_draws: int,
    rng: Generator,
) -> dict[int, tuple[Array, Array]]:
    """The draws of sigma, and of its first night's mean, that each window's table was made from.

    An answer that makes its tables in a way of its own shows none here. Other checks judge it.
    """
    recorder = recording.Recorded(forecast_table, "forecast_table")
    table = answer.using(forecast_table=recorder)(days, "quadratic", origins, horizon, n_draws, rng)
    expect_nights(table, days, origins, horizon)
    names, passed = [*FORECASTS, "log_density"], {}
    found = np.reshape(read.columns(table, names, len(origins) * horizon), (5, -1, horizon))
    for call in recorder.calls:
        mu, sigma = (np.asarray(call.arguments[name], float) for name in ("mu", "sigma"))
        expect.close("The number of draws passed to `forecast_table`", len(mu), n_draws)
        origin = int(call.value["day_id"].iloc[0]) - 1
        if origin in origins and len(call.value) == horizon and len(mu) == len(sigma) == n_draws:
            passed[origin] = read.array(mu[:, 0], n_draws), read.array(sigma, n_draws), call.value
    for origin, (_, _, made) in passed.items():
        label = "The window's forecasts, beside those that `forecast_table` returned"
        expect.close(label, found[:, origins.index(origin)], read.columns(made, names, horizon))
    return {origin: (mu, sigma) for origin, (mu, sigma, _) in passed.items()}


@rolling.stochastic(0.5)
def test_draws_reach_the_table(answer: Answer, rng: Generator) -> None:
    """Each window's table comes from `n_draws` draws of its own posterior, for any origins"""
    first, last, n_draws = int(rng.integers(4, 9)), int(rng.integers(510, 530)), 5100
    origins = [first, first + 1, last]
    days = inputs.business(rng, last + 1, origins)
    days["orders"] -= 400  # a quiet start, so that some intervals reach below 0
    # A closed night, a rush, and nights with equal orders all belong to the training data.
    days.loc[[30, 90], "orders"], days.loc[120:124, "orders"] = [0, 9000], 300
    for column in days.columns.drop("day_id"):  # and so do nights that repeat earlier ones
        days.loc[450:489, column] = days.loc[10:49, column].to_numpy()
    passed = draws_passed_on(answer, days, origins, 1, n_draws, rng)
    windows = dict(zip(origins, inputs.exact_windows(days, "quadratic", origins, 1), strict=True))
    for origin, (mu, sigma) in passed.items():
        posterior, [x] = windows[origin]
        noise = (mu - x @ posterior.b) / (sigma * np.sqrt(x @ posterior.V @ x))
        levels = expect.normal_scores(special.gammainc(posterior.a, posterior.d / sigma**2))
        scores = np.nan_to_num(np.column_stack([noise, levels]), posinf=99, neginf=-99)
        expect.mean(f"Mean z-scores of mu and of sigma at origin {origin}", scores, 0, 1)
        expect.spread(f"Sd of the z-scores of mu and of sigma at origin {origin}", scores, 1)
    # More origins than the notebook's, unevenly spaced, and windows of over a month.
    days["orders"] -= 2000  # and whole intervals below 0
    draws_passed_on(answer, days, [first, 50, 90, 135, 180, 240], int(rng.integers(32, 38)), 7, rng)


@rolling.exact(1, extra=True)
def test_the_future_cannot_change_a_forecast(answer: Answer, rng: Generator) -> None:
    """Changing the orders after an origin leaves the forecasts made at that origin unchanged"""
    days, origins, horizon = plan(rng)
    settings, rows = ("quadratic", origins, horizon, 50, rng), len(origins) * horizon
    before = np.array(read.columns(answer(days, *settings), FORECASTS, rows))
    for known, origin in enumerate(origins, 1):
        changed = days.assign(orders=days["orders"] + 150 * (days["day_id"] > origin))
        after = np.array(read.columns(answer.again(changed, *settings), FORECASTS, rows))
        expect.that(
            np.allclose(after[:, : known * horizon], before[:, : known * horizon], rtol=1e-9),
            f"With the same random numbers, changing only the orders after night {origin} changed "
            "a forecast made before they were known.",
        )


@rolling.repeats_differ(0.5, parts=lambda table: read.columns(table, ["mean"], 3))
def test_forecasts_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call takes new posterior draws"""
    return inputs.business(rng, 20), "linear", [15], 3, 20, rng
