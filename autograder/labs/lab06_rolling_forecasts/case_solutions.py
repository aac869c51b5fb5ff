"""Sound and wrong routes through Lab 6's case."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from autograder.rule import Array, Generator
from labkit.design import chapter_prior
from labkit.lab06_case import NIGHTS, City
from labkit.model import fit

from .test_case import EDGE, HORIZON, MEMORY, MODEL, ORIGINS, arrays, case

Found = dict[str, Any]
B0, V0, A0, D0 = chapter_prior(MODEL)


def largest_jump(values: Array) -> tuple[float, int]:
    """How far the means before and after differ at best, in standard errors, and from where."""
    count = len(values)
    before = np.arange(EDGE, count - EDGE)
    sums = np.cumsum(values - values.mean())[before - 1]
    z = np.abs(sums) / np.sqrt(before * (count - before) / count) / values.std()
    return z.max(), before[z.argmax()] + 1


def residuals(nights: pd.DataFrame) -> Array:
    X, y = arrays(nights)
    return np.asarray(y - X @ np.linalg.lstsq(X, y, rcond=None)[0])


def located(series: dict[str, Array], skipped: int = 0) -> tuple[str, int]:
    (_, night), district = max((largest_jump(values), name) for name, values in series.items())
    return district, night + skipped


def by_residuals(city: City) -> tuple[str, int]:
    return located({district: residuals(nights) for district, nights in city.nights.items()})


def replay(nights: pd.DataFrame, memory: int, peek: int = 0) -> Array:
    """Student-t log densities, from fits to the `memory` nights that end `peek` past the origin."""
    (X, y), precision, found = arrays(nights), np.linalg.inv(V0), []
    for origin in ORIGINS:
        past, new = slice(max(origin - memory, 0), origin + peek), slice(origin, origin + HORIZON)
        V = np.linalg.inv(precision + X[past].T @ X[past])
        surprise = y[past] - X[past] @ B0
        move = V @ X[past].T @ surprise
        a, d = A0 + len(surprise) / 2, D0 + surprise @ (surprise - X[past] @ move) / 2
        scale = np.sqrt(d / a * (1 + np.sum(X[new] @ V * X[new], axis=1)))
        found.append(stats.t.logpdf(y[new], 2 * a, X[new] @ (B0 + move), scale))
    return np.concatenate(found)


def report(district: str, night: int, gaps: Array) -> Found:
    se = np.sqrt(len(gaps) * gaps.var())
    return {"district": district, "night": night, "gap": gaps.sum().round(1), "se": se.round(1)}


def exactly(city: City, district: str, night: int, peek: int = 0) -> Found:
    recent, whole = (replay(city.nights[district], memory, peek) for memory in (MEMORY, NIGHTS))
    return report(district, night, recent - whole)


def early_errors(nights: pd.DataFrame, origin: int) -> Array:
    X, y = arrays(nights)
    return np.asarray(y[origin:] - X[origin:] @ fit(nights[:origin], MODEL).b)


@case.sound()
def summing_residuals(city: City, rng: Generator) -> Found:
    """The cumulative sum of residuals, and exact predictive densities"""
    return exactly(city, *by_residuals(city))


@case.sound(sampler=True)
def forecasting(city: City, rng: Generator) -> Found:
    """The district where forgetting pays most, by 1,000 draws, and errors from an early origin"""

    def gaps(nights: pd.DataFrame) -> Array:
        found = []
        for origin in ORIGINS:
            new, both = nights[origin : origin + HORIZON], []
            for start in (origin - MEMORY, 0):
                mu, sigma = fit(nights[start:origin], MODEL).draw_means(new, 1000, rng)
                loglik = stats.norm.logpdf(new["orders"].to_numpy(), mu, sigma[:, None])
                both.append(special.logsumexp(loglik, axis=0))
            found.append(both[0] - both[1])
        return np.concatenate(found)

    gains = {district: gaps(nights) for district, nights in city.nights.items()}
    district = max(gains, key=lambda name: gains[name].sum())
    _, night = located({district: early_errors(city.nights[district], 40)}, 40)
    return report(district, night, gains[district])


@case.wrong(
    "Orders also move with the weather and the subsidies, as the model expects. Look for a step "
    "in what it fails to forecast."
)
def raw_orders(city: City, rng: Generator) -> Found:
    """The step is sought in the orders themselves"""
    return exactly(city, *located({d: arrays(nights)[1] for d, nights in city.nights.items()}))


@case.wrong("A fit may use only the nights up to its origin, and none of those that it forecasts.")
def peeking(city: City, rng: Generator) -> Found:
    """Each fit has seen its own window"""
    return exactly(city, *by_residuals(city), peek=HORIZON)


@case.wrong("The gap is a total over the forecast nights, as in Task 6, and not a mean.")
def per_night(city: City, rng: Generator) -> Found:
    """The gap is given per night"""
    found, count = summing_residuals(city, rng), len(ORIGINS) * HORIZON
    return found | {"gap": found["gap"] / count, "se": found["se"] / count}


@case.wrong()
def largest_errors(city: City, rng: Generator) -> Found:
    """The district with the largest errors is taken for the one that changed"""
    left = {district: residuals(nights) for district, nights in city.nights.items()}
    district = max(left, key=lambda name: left[name].std())
    return exactly(city, *located({district: left[district]}))
