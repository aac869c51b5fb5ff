"""Sound and wrong routes through Lab 0's case."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special, stats

import reference
from autograder.rule import Array, Generator
from labkit.design import design_matrix
from labkit.lab00_case import ADVISERS, City

from .test_case import case, implausible

Found = dict[str, Any]
DRAWS = 20_000
LEVELS = (np.arange(1000) + 0.5) / 1000


def posterior(city: City, adviser: str) -> reference.NormalInverseGamma:
    prior = reference.NormalInverseGamma(*city.priors[adviser])
    return prior.update(design_matrix(city.nights), city.nights["orders"].to_numpy(float))


def loss(city: City, orders: Array, capacity: float) -> float:
    over = orders - capacity
    return float(np.mean(np.maximum(city.excess_cost * over, -city.idle_cost * over)))


def by_formula(city: City, *, noise: bool = True, parameters: bool = True) -> Found:
    """Tomorrow as one more observation of a multivariate t, with no posterior for beta."""
    year, shares = design_matrix(city.year), []
    for b, V, a, d in city.priors.values():
        mean, scale = year @ b, np.sqrt(d / a * (1 + np.sum(year @ V * year, axis=1)))
        tails = special.stdtr(2 * a, np.array([-mean, mean - city.limit]) / scale)
        shares.append(tails.sum(axis=0).mean())
    adviser = ADVISERS[np.argmin(shares)]
    b, V, a, d = city.priors[adviser]
    X, x = design_matrix(city.nights), design_matrix(city.tomorrow)[0]
    surprise, shared = city.nights["orders"].to_numpy() - X @ b, X @ V @ x
    inverse = np.linalg.inv(np.eye(len(X)) + X @ V @ X.T)
    df, leverage = 2 * a + len(X), x @ V @ x - shared @ inverse @ shared
    variance = (2 * d + surprise @ inverse @ surprise) / df * (noise + parameters * leverage)
    orders = stats.t.ppf(LEVELS, df, x @ b + shared @ inverse @ surprise, np.sqrt(variance))
    capacity = np.ceil(np.quantile(orders, city.excess_cost / (city.idle_cost + city.excess_cost)))
    found = {"shares": np.round(shares, 2), "adviser": adviser, "capacity": capacity}
    return found | {"expected_loss": loss(city, orders, capacity)}


@case.sound()
def exactly(city: City, rng: Generator) -> Found:
    """Student-t formulas, and the quantile that the costs imply"""
    return by_formula(city)


@case.sound(sampler=True)
def searching(city: City, rng: Generator) -> Found:
    """Simulated nights, and a search over capacities"""

    def simulate(model: reference.NormalInverseGamma, X: Array, draws: int) -> Array:
        beta, sigma = model.sample(draws, rng)
        return rng.normal(beta @ X.T, sigma[:, None])

    shares = []
    for prior in city.priors.values():
        year = simulate(reference.NormalInverseGamma(*prior), design_matrix(city.year), 4000)
        shares.append(np.mean((year < 0) | (year > city.limit)))
    adviser = ADVISERS[np.argmin(shares)]
    orders = simulate(posterior(city, adviser), design_matrix(city.tomorrow), DRAWS)
    capacities = range(int(orders.mean()), int(orders.max()), 5)
    least, capacity = min((loss(city, orders, one), one) for one in capacities)
    return {"shares": shares, "adviser": adviser, "capacity": capacity, "expected_loss": least}


@case.wrong("The nights so far were all mild. A prior has to be plausible over `city.year`.")
def mild_nights(city: City, rng: Generator) -> Found:
    """The priors are judged on the nights seen so far"""
    return by_formula(replace(city, year=city.nights))


@case.wrong("Riders serve a night's orders, not their mean. Add the night's noise to each draw.")
def no_noise(city: City, rng: Generator) -> Found:
    """The capacity is chosen for tomorrow's mean"""
    return by_formula(city, noise=False)


@case.wrong(
    "So few nights leave the coefficients uncertain. Give each simulated night a posterior draw "
    "of its own."
)
def plug_in(city: City, rng: Generator) -> Found:
    """The coefficients are taken as known"""
    return by_formula(city, parameters=False)


@case.wrong("An excess order costs more than an idle one, so the best capacity is above the mean.")
def costs_swapped(city: City, rng: Generator) -> Found:
    """The two costs are swapped"""
    return by_formula(replace(city, idle_cost=city.excess_cost, excess_cost=city.idle_cost))


@case.wrong()
def runner_up(city: City, rng: Generator) -> Found:
    """The second most plausible prior is kept"""
    return by_formula(city) | {"adviser": ADVISERS[implausible(city, city.year).argsort()[1]]}
