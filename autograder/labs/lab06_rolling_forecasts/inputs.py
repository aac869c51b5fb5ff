"""Lab 6's hidden inputs, and the exact distributions that go with them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import reference
from autograder.rule import Array, Generator
from labkit.design import chapter_prior, design_matrix

Columns = dict[str, Array]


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


def forecast_columns(rng: Generator, nights: int, threshold: int) -> Columns:
    """Forecasts that miss on both sides, with orders on the threshold and on both ends."""
    mean = rng.uniform(threshold - 120, threshold + 60, nights)
    orders = rng.normal(mean + 15, 80).round()
    lower, upper = mean - rng.uniform(60, 110, nights), mean + rng.uniform(60, 110, nights)
    orders[:5] = threshold, *np.round([lower[1], upper[2], lower[3] - 30, upper[4] + 30])
    lower[1], upper[2] = orders[1:3]
    return {
        "orders": orders,
        "mean": mean,
        "p_peak": np.append(rng.uniform(0.05, 0.35), rng.uniform(0, 1, nights - 1)),
        "lower": lower,
        "upper": upper,
        "log_density": rng.uniform(-9, -5, nights),
    }


def rival_tables(rng: Generator, windows: int, wins: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two models that find the same nights hard. The last window is a tie."""
    horizon = int(rng.integers(5, 12))
    origin = np.repeat(30 + np.cumsum(rng.integers(horizon, 20, windows)), horizon)
    second = -5 - rng.exponential(1, (windows, horizon))
    gaps = rng.normal(0, 0.3, second.shape)
    lead = rng.uniform(0.03, 0.1, windows) * np.where(np.arange(windows) < wins, 1, -0.2)
    gaps += (lead - gaps.mean(axis=1))[:, None]
    gaps[-1] = 0
    day_id = origin + np.tile(np.arange(1, horizon + 1), windows)
    one, other = (
        pd.DataFrame({"origin": origin, "day_id": day_id, "log_density": values.ravel()})
        for values in (second + gaps, second)
    )
    return one, other


def _few_draws(y: list[int], draws: list[tuple[int, int, int, int]]) -> tuple[Array, Array, Array]:
    table = np.array(draws, dtype=float)
    return np.array(y, dtype=float), table[:, : len(y)], table[:, 3]


def _room_for_five(horizon: int, min_train: int, spare: int) -> tuple[int, int, int]:
    return min_train + 5 * horizon + spare, horizon, min_train


_orders = st.integers(400, 900)
few_draws = st.builds(
    _few_draws,
    st.lists(_orders, min_size=1, max_size=3),
    st.lists(st.tuples(_orders, _orders, _orders, st.integers(30, 150)), min_size=2, max_size=4),
)
calendars = st.builds(_room_for_five, st.integers(1, 30), st.integers(10, 150), st.integers(0, 200))
