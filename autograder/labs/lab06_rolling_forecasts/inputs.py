"""Lab 6's hidden inputs, and the exact distributions that go with them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

import reference
from autograder.rule import Array, Domain, Generator
from autograder.rule.domain import integers, reals, size, uneven_lengths
from labkit.design import chapter_prior, design_matrix

Columns = dict[str, Array]

# No density here underflows, so that underflow costs only its own check's share.
nights_and_draws = Domain(
    draws=size(1, 4100),
    nights=size(1, 60),
    y=reals(-90, 90, "nights"),
    mu=reals(-90, 90, "draws", "nights", floats_only=True),
    sigma=reals(6, 120, "draws", floats_only=True),
)


def business(
    rng: Generator, n_days: int, origins: Sequence[int] = (), growth: float = 4
) -> pd.DataFrame:
    """Demand grows, and jumps on both sides of each origin, so one night more or less shows."""
    day_id, temp = np.arange(1, n_days + 1), rng.uniform(-18, 12, n_days).round(2)
    rain, weekend, subsidy = rng.integers(2, size=(3, n_days))
    mean = 470 + growth * day_id + 7 * temp - 0.75 * temp**2 + 50 * (rain + weekend + subsidy)
    mean += 90 * rain * weekend + 300 * np.isin(day_id, origins)
    mean += 700 * np.isin(day_id - 1, origins)
    orders = rng.normal(mean, 40).round().astype(int)
    columns = {"temp_c": temp, "rain": rain, "weekend": weekend, "subsidy": subsidy}
    return pd.DataFrame({"day_id": day_id, "orders": orders, **columns})


def exact_windows(
    days: pd.DataFrame, model: str, origins: Sequence[int], horizon: int
) -> list[tuple[reference.NormalInverseGamma, Array]]:
    """Each origin's exact posterior, with the design matrix of its window."""
    X, y = design_matrix(days, model), days["orders"].to_numpy(float)
    prior = reference.NormalInverseGamma(*chapter_prior(model))
    splits = reference.rolling_splits(len(days), origins, horizon)
    return [(prior.update(X[train], y[train]), X[test]) for train, test in splits]


def skewed_draws(
    rng: Generator, n_draws: int, nights: int
) -> tuple[Array, Array, reference.NormalMixture]:
    """Independent draws of mu and sigma, and the exact predictive distribution behind them.

    A quarter of the draws are busy and noisy, so the predictive is far from normal.
    """
    weights, jitter = np.array([0.75, 0.25]), 45.0
    centres = rng.uniform(450, 750, nights) + np.array([[0.0], [rng.uniform(130, 170)]])
    sds = np.array([rng.uniform(30, 40), rng.uniform(130, 160)])
    kind = rng.choice(2, n_draws, p=weights)
    exact = reference.NormalMixture(centres, np.hypot(sds, jitter), weights)
    return rng.normal(centres[kind], jitter), sds[kind], exact


def noiseless_draws(rng: Generator, n_draws: int, spacing: float) -> tuple[Array, Array]:
    """Evenly spaced means of both signs, and almost no noise: each end then reveals its rank.

    Two nights have the same means, the first rising and the second falling. A third lies lower.
    """
    means = spacing * (np.arange(n_draws) - n_draws // 2 + rng.uniform(0, 1))
    mu = np.column_stack([means, means[::-1], rng.permutation(means) - 20])
    return mu, spacing * rng.uniform(0.001, 0.002, n_draws)


def forecast_columns(rng: Generator, nights: int, threshold: float) -> Columns:
    """Forecasts that miss on both sides, with orders on and beside the threshold and both ends."""
    mean = rng.uniform(threshold - 120, threshold + 60, nights)
    orders = rng.normal(mean + 15, 80).round()
    orders[:2] = np.floor(threshold) + np.array([0, 1])
    lower, upper = mean - rng.uniform(60, 110, nights), mean + rng.uniform(60, 110, nights)
    orders[2:8] = np.round([lower[2], upper[3], lower[4], upper[5], lower[6] - 30, upper[7] + 900])
    orders[-1], mean[-1] = 0, -rng.uniform(20, 40)
    lower[2], upper[3], lower[4], upper[5] = orders[2:6] + np.array([0, 0, 1e-4, -1e-4])
    p_peak, log_density = rng.uniform(0, 1, nights), rng.uniform(-9, -5, nights)
    p_peak[[0, 1, 6, 7]] = *rng.uniform(0.05, 0.25, 2), 1, 0
    log_density[[6, 7]] = rng.uniform(0.5, 1), rng.uniform(-9000, -8000)
    return {
        "orders": orders,
        "mean": mean,
        "p_peak": p_peak,
        "lower": lower,
        "upper": upper,
        "log_density": log_density,
    }


def forecast_tables(rng: Generator) -> list[tuple[pd.DataFrame, float]]:
    """Tables with their thresholds: one window, many, no peak, all peaks, and single nights.

    In the last, the windows differ in length and overlap, so that some nights have two rows.
    """
    cases = []
    for windows, horizon, fraction in ((1, int(rng.integers(9, 15)), 0), (9, 27, 0.999)):
        threshold = int(rng.integers(600, 680)) + fraction
        columns = forecast_columns(rng, windows * horizon, threshold)
        cases.append((pd.DataFrame(_calendar(rng, windows, horizon) | columns), threshold))
    table, threshold = cases[0]
    on_an_end, far_above = (table.iloc[[row]].reset_index(drop=True) for row in (2, 7))
    cases += [(table, 2500), (table, 0), (on_an_end, threshold), (far_above, threshold)]
    columns = forecast_columns(rng, 11, threshold)
    columns["orders"][8:] = columns["orders"][5:8]
    calendar = {"origin": np.repeat([40, 45], [8, 3]), "day_id": np.r_[41:49, 46:49]}
    return [*cases, (pd.DataFrame(calendar | columns), threshold)]


def _calendar(rng: Generator, windows: int, horizon: int) -> dict[str, Any]:
    origin = np.repeat(30 + np.cumsum(horizon + rng.integers(0, 9, windows)), horizon)
    return {"origin": origin, "day_id": origin + np.tile(np.arange(1, horizon + 1), windows)}


def rival_tables(
    rng: Generator, leads: Sequence[float], horizon: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two models that find the same nights hard. The first leads by this much in each window.

    One night outweighs the rest of its window, so most nights point the wrong way. The values
    are binary fractions, so that a tie is exact however it is added up.
    """
    shape = len(leads), horizon
    second = -5 - np.round(1024 * rng.exponential(1, shape)) / 1024
    gaps = rng.integers(0, 400, shape) / 1024 * np.where(np.array(leads) > 0, -1, 1)[:, None]
    gaps[:, 1:2] = 0
    gaps[:, 0] += np.array(leads) - gaps.sum(axis=1)
    gaps = rng.permuted(gaps, axis=1)
    nights = second.size
    table = pd.DataFrame(_calendar(rng, *shape) | {"orders": rng.normal(600, 80, nights).round()})
    tables = []
    for values in (second + gaps, second):
        mean = rng.normal(600, 50, nights)
        rest = {"mean": mean, "p_peak": rng.random(nights), "lower": mean - 99, "upper": mean + 99}
        tables.append(pd.DataFrame({**table, **rest, "log_density": values.ravel()}))
    return tables[0], tables[1]


def uneven_rivals(rng: Generator) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """Two tables and the first's wins. The windows differ in length, overlap, and abut.

    The first model loses only the long first window, which has a night whose density underflows.
    """
    lengths = uneven_lengths(rng, int(rng.integers(11, 14)))
    first, second = rival_tables(rng, [-0.25] * lengths[0] + [0.25] * sum(lengths[1:]), 1)
    steps = [int(rng.integers(30, 60)), 3, 1, *rng.integers(1, 9, len(lengths) - 3)]
    origin = np.repeat(np.cumsum(steps), lengths)
    for table, disaster in ((first, -9000), (second, -8900)):
        table["origin"] = origin
        table["day_id"] = origin + np.concatenate([np.arange(n) + 1 for n in lengths])
        table["orders"] = 500 + table["day_id"] * 37 % 200
        table.loc[2, "log_density"] = disaster
    return first, second, len(lengths) - 1


def as_concatenated(table: pd.DataFrame) -> pd.DataFrame:
    """With an index that starts again in each window, as `pd.concat` leaves it."""
    return table.set_axis((table["day_id"] - table["origin"] - 1).to_numpy())


# Each has room for five windows.
calendars = Domain(
    _horizon=integers(1, 30),
    _min_train=integers(1, 150),
    _spare=integers(0, 200),
    n_days=lambda _horizon, _min_train, _spare: _min_train + 5 * _horizon + _spare,
    horizon=lambda _horizon: _horizon,
    min_train=lambda _min_train: _min_train,
)
