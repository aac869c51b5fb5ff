"""Other correct solutions to Lab 6. The first of each task uses plain loops."""

import math
import random
import statistics
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from autograder.rule import Array, Generator
from labkit.model import fit

from . import test_tasks as task

# The notebook gives this function, and these solutions run among the notebook's names.
forecast_table: Any = None


@task.split.correct
def split_in_a_loop(days: pd.DataFrame, origin: int, horizon: int) -> Any:
    """A plain loop that builds new tables, with new indexes."""
    train: list[Any] = []
    test: list[Any] = []
    for position, row in enumerate(days.to_dict("records")):
        if position < origin:
            train.append(row)
        elif len(test) < horizon:
            test.append(row)
    return [pd.DataFrame(train), pd.DataFrame(test)]


@task.split.correct
def split_by_day_id(days: pd.DataFrame, origin: int, horizon: int) -> Any:
    """Selects on day_id, and reorders the columns."""
    days = days[sorted(days.columns)]
    return days[days.day_id <= origin], days[days.day_id.between(origin + 1, origin + horizon)]


@task.split.correct
def split_by_label(days: pd.DataFrame, origin: int, horizon: int) -> Any:
    """Slices by label, which includes both ends."""
    return days.loc[: origin - 1].copy(), days.loc[origin : origin + horizon - 1].copy()


@task.interval.correct
def interval_in_a_loop(mu: Array, sigma: Array, level: float, rng: Generator) -> Any:
    """Plain loops on the standard library's generator, picking the nearest sorted values."""
    lower, upper, sds = [], [], sigma.tolist()
    for means in mu.T.tolist():
        orders = sorted(random.gauss(mean, sd) for mean, sd in zip(means, sds, strict=True))
        skipped = round((len(orders) - 1) * (1 - level) / 2)
        lower.append(orders[skipped])
        upper.append(orders[-1 - skipped])
    return lower, upper


@task.interval.correct
def interval_by_percentiles(mu: Array, sigma: Array, level: float, rng: Generator) -> Any:
    """SciPy's sampler and another quantile rule, returned as one array with two rows."""
    orders = sigma * stats.norm.rvs(size=mu.T.shape, random_state=rng) + mu.T
    return np.percentile(orders, [50 - 50 * level, 50 + 50 * level], axis=1, method="weibull")


@task.interval.correct
def interval_with_shared_noise(mu: Array, sigma: Array, level: float, rng: Generator) -> Any:
    """Nights share their noise, which leaves each night's own distribution as it was."""
    orders = mu + (sigma * rng.standard_normal(len(sigma)))[:, None]
    lower, upper = np.quantile(orders, [0.5 - level / 2, 0.5 + level / 2], axis=0)
    return pd.Series(lower), pd.Series(upper)


@task.density.correct
def density_in_a_loop(y: Array, mu: Array, sigma: Array) -> Any:
    """Plain loops that take out the largest term by hand."""
    result = []
    for i in range(len(y)):
        logs = [
            -0.5 * ((y[i] - mean) / sd) ** 2 - math.log(sd * math.sqrt(2 * math.pi))
            for mean, sd in zip(mu[:, i].tolist(), sigma.tolist(), strict=True)
        ]
        top = max(logs)
        result.append(top + math.log(sum(math.exp(x - top) for x in logs) / len(logs)))
    return result


@task.density.correct
def density_by_logaddexp(y: Array, mu: Array, sigma: Array) -> Any:
    """Divides by S first, and adds on the log scale."""
    return np.logaddexp.reduce(stats.norm(mu.T, sigma).logpdf(y[:, None]) - np.log(len(mu)), axis=1)


@task.rolling.correct
def forecasts_as_records(
    days: pd.DataFrame, model: str, origins: list[int], horizon: int, n_draws: int, rng: Generator
) -> Any:
    """Plain loops that collect one record per night."""
    records = []
    for origin in origins:
        test = days[origin : origin + horizon]
        mu, sigma = fit(days[:origin], model).draw_means(test, n_draws, rng)
        for record in forecast_table(test, mu, sigma, rng).to_dict("records"):
            records.append({"origin": origin, **record})
    return pd.DataFrame(records)


@task.rolling.correct
def forecasts_latest_first(
    days: pd.DataFrame, model: str, origins: list[int], horizon: int, n_draws: int, rng: Generator
) -> Any:
    """Works backwards on a generator of its own, and leaves repeated labels in the index."""
    rng, tables = np.random.default_rng(), []
    for origin in reversed(origins):
        test = days.head(origin + horizon).tail(horizon)
        draws = fit(days.head(origin), model).draw_means(test, n_draws, rng)
        tables.append(forecast_table(test, *draws, rng))
        tables[-1].insert(0, "origin", origin)
    return pd.concat(tables[::-1])


@task.rolling.correct
def forecasts_cut_from_all_nights(
    days: pd.DataFrame, model: str, origins: list[int], horizon: int, n_draws: int, rng: Generator
) -> Any:
    """Draws means for the whole table, and keeps the window's columns."""
    tables = []
    for origin in origins:
        mu, sigma = fit(days.iloc[:origin], model).draw_means(days, n_draws, rng)
        window = slice(origin, origin + horizon)
        tables.append(forecast_table(days.iloc[window], mu[:, window], sigma, rng))
    return pd.concat(tables, ignore_index=True).assign(origin=np.repeat(origins, horizon))


@task.scores.correct
def scores_in_a_loop(forecasts: pd.DataFrame, threshold: float) -> Any:
    """A plain loop that looks rows up by label."""
    squares = density = brier = covered = 0.0
    n = len(forecasts)
    for i in range(n):
        y = forecasts["orders"][i]
        squares += (y - forecasts["mean"][i]) ** 2
        density += forecasts["log_density"][i]
        brier += (forecasts["p_peak"][i] - (1 if y > threshold else 0)) ** 2
        covered += 1 if forecasts["lower"][i] <= y <= forecasts["upper"][i] else 0
    means = {"coverage": covered / n, "brier": brier / n, "log_density": density / n}
    return {**means, "rmse": math.sqrt(squares / n)}


@task.scores.correct
def scores_as_a_series(forecasts: pd.DataFrame, threshold: float) -> Any:
    """Adds columns to its argument, and returns a Series of their means."""
    y = forecasts["orders"]
    forecasts["rmse"] = (y - forecasts["mean"]) ** 2
    forecasts["brier"] = np.where(y > threshold, 1 - forecasts["p_peak"], forecasts["p_peak"]) ** 2
    forecasts["coverage"] = y.between(forecasts["lower"], forecasts["upper"])
    means = forecasts[["rmse", "log_density", "brier", "coverage"]].mean()
    means["rmse"] **= 0.5
    return means


@task.compare.correct
def comparison_in_a_loop(first: pd.DataFrame, second: pd.DataFrame) -> Any:
    """A plain loop, with the divisor n."""
    gaps, totals = [], dict.fromkeys(first["origin"], 0.0)
    for i in range(len(first)):
        gaps.append(float(first["log_density"][i] - second["log_density"][i]))
        totals[first["origin"][i]] += gaps[-1]
    wins = len([total for total in totals.values() if total > 0])
    return {"wins": wins, "gap": sum(gaps), "se": math.sqrt(len(gaps)) * statistics.pstdev(gaps)}


@task.compare.correct
def comparison_of_window_means(first: pd.DataFrame, second: pd.DataFrame) -> Any:
    """Compares each model's own window means, and scales up the error of a mean."""
    one, other = (table.groupby("origin")["log_density"].mean() for table in (first, second))
    gaps: Any = first["log_density"] - second["log_density"]
    n = len(gaps)
    return pd.Series({"se": n * gaps.sem(), "gap": n * gaps.mean(), "wins": (one > other).sum()})


@task.design.correct
def origins_forwards(n_days: int, horizon: int, min_train: int) -> Any:
    """A plain loop from the earliest origin allowed."""
    origins, origin = [], min_train
    while origin + horizon <= n_days:
        origins.append(origin)
        origin += horizon
    return origins


@task.design.correct
def origins_spread_out(n_days: int, horizon: int, min_train: int) -> Any:
    """Exactly five, spread evenly, as an array of floats."""
    return np.floor(np.linspace(min_train, n_days - horizon, 5))


@task.design.correct
def origins_latest_five(n_days: int, horizon: int, min_train: int) -> Any:
    """The five latest windows, as a range."""
    return range(n_days - 5 * horizon, n_days, horizon)
