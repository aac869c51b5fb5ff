"""All that Lab 3's deterministic tasks allow as arguments."""

from functools import partial
from typing import Any

import numpy as np
from scipy import special

from autograder.rule import Array, Domain, draws
from autograder.rule.domain import PAST_CAPS, integers, met_exactly, one_of, reals, record, size

floats = partial(reals, floats_only=True)
NIGHTS: dict[str, Any] = {
    "n": size(2, 400),  # pandas takes a `rain` of length 1 for a list of keys
    "p": size(1, 12),
    "X": floats(-5, 5, "n", "p"),
    "y": floats(-900, 900, "n"),
    "_rain": integers(0, 1, "n"),
    "_weather": one_of(None, None, None, None, None, None, 0, 1),
    "rain": lambda _rain, _weather: _rain if _weather is None else np.full_like(_rain, _weather),
    "prior": record(
        b0=floats(-500, 500, "p"),
        sd0=floats(0.02, 30, "p"),
        a0=floats(0.01, 12),
        d0=floats(0.01, 2e4),
    ),
}


def rescaled(beta_unit: float, y_unit: float) -> tuple[Any, ...]:
    """Arguments for the coefficients in other units, where an added epsilon or a floor shows."""
    X = np.array([[1.0, -1], [1, 0], [1, 2], [1, 3]]) * y_unit / beta_unit
    b0, sd0 = beta_unit * np.array([[8.0, -3], [4, 2]])
    prior = {"b0": b0, "sd0": sd0, "a0": 2.0, "d0": 3 * y_unit**2}
    y, rain = y_unit * np.array([10.0, 13, 4, 2]), np.array([0, 1, 0, 1])
    return y_unit**2 * np.array([4.0, 16]), X, y, rain, prior


def unseen_term() -> tuple[Any, ...]:
    """A term that is 0 on every night keeps its vague prior, which a truncated inverse drops."""
    variances, X, y, rain, prior = rescaled(1, 1)
    return variances, X * [1, 0], y, rain, prior | {"sd0": np.array([4, 2e5])}


def perfect_fits() -> list[tuple[Any, ...]]:
    """Arguments for the variances with residuals of 0, whose nights still count."""
    beta, (_, X, y, _, prior) = np.array([7.0, -2]), rescaled(1, 1)
    return [(beta, X, each, np.array([0, 1, 1, 0]), prior) for each in met_exactly(y, X @ beta)]


coefficients = Domain(
    variances=floats(25, 1e7, 2),
    **NIGHTS,
    including=[rescaled(1, 1e-5), rescaled(1e5, 1e5), rescaled(1e-4, 1), unseen_term()],
)
noise = Domain(
    beta=floats(-300, 300, "p"),
    **NIGHTS,
    including=[
        *((np.array([7.0, -2]), *rescaled(1, unit)[1:]) for unit in (1e-4, 1e5)),
        *perfect_fits(),
    ],
)
nights = Domain(
    S=size(1, 2500),
    betas=floats(-500, 500, "S", "p"),
    sigmas=floats(1e-3, 5000, "S", 2),
    **{name: part for name, part in NIGHTS.items() if name not in ("y", "prior")},
)


def forecast_means(_centres: Array, _scores: Array, _unit: Array) -> Array:
    return np.asarray(_centres + _unit * _scores)


# Each night has its own scale, and lies within some tens of sds of every draw.
FORECASTS: dict[str, Any] = {
    "S": size(1, 2500),
    "n": size(1, 400),
    "_centres": floats(-900, 900, "n"),
    "_unit": floats(0.01, 3000, "n"),
    "_errors": floats(-3, 3, "n"),
    "_scores": floats(-2, 2, "S", "n"),
    "_widths": floats(0.3, 3, "S", "n"),
    "y": lambda _centres, _errors, _unit: _centres + _unit * _errors,
    "mu": forecast_means,
    "sd": lambda _widths, _unit: _widths * _unit,
}


def forecast_in(unit: float) -> tuple[Array, ...]:
    """y, mu and sd in tiny or huge units, where an epsilon, a floor or a cap shows."""
    y, mu, sd = [1, -6, 2], [[0, 1, 2], [3, -1, 9]], [[1, 2, 0.5], [4, 1, 3]]
    return tuple(unit * np.array(part) for part in (y, mu, sd))


UNITS = draws.TINY, 1e9
# The means drift, so that the first few thousand draws give another forecast than all of them.
LONG_FORECAST = np.array([20.0]), np.linspace(0, 90, PAST_CAPS)[:, None], np.ones((PAST_CAPS, 1))

densities = Domain(**FORECASTS, including=[*map(forecast_in, UNITS), LONG_FORECAST])


def probabilities(y: Array, mu: Array, sd: Array) -> Array:
    return np.asarray(special.ndtr((y - mu) / sd).mean(axis=0))


def off_the_edge(y: Array, mu: Array, sd: Array, level: float) -> bool:
    return bool(np.all(np.abs(np.abs(probabilities(y, mu, sd) - 0.5) - level / 2) > 1e-5))


coverages = Domain(
    **FORECASTS,
    level=floats(0.02, 0.999, also=[0.9, 0.95]),
    where=off_the_edge,
    including=[*((*forecast_in(unit), 0.8) for unit in UNITS), (*LONG_FORECAST, 0.545)],
)
