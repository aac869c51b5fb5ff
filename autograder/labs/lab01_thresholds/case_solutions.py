"""Sound and wrong routes through Lab 1's case."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special, stats

from autograder.rule import Array, Generator
from labkit.design import design_matrix
from labkit.lab01_case import City
from labkit.model import Posterior, fit

from .test_case import PILOT, PRECISION, case, real_decimals

Found = dict[str, Any]
NODES, WEIGHTS = special.roots_hermitenorm(40)


def report(depot: str, probability: float, sd: float) -> Found:
    mcse = max(sd, 1e-15) / np.sqrt(PILOT)
    digits = {"mcse_4000": mcse, "decimals_4000": real_decimals(mcse)}
    return {"depot": depot, "probability": float(f"{probability:.2g}"), **digits}


def by_quadrature(city: City, *, noise: float = 2, shared: bool = True, doubt: float = 1) -> Found:
    """`noise` is the total's variance in units of sigma^2, and `doubt` scales the posterior's."""
    X, weights, found = design_matrix(city.weekend), WEIGHTS / WEIGHTS.sum(), []
    for depot, nights in city.nights.items():
        posterior = fit(nights)
        between = X @ posterior.V @ X.T
        spread = np.sqrt(doubt * (between.sum() if shared else between.trace()))
        precision = special.gammainccinv(
            posterior.a, special.ndtr(doubt * NODES).clip(0, 1 - 1e-15)
        )
        gap = (city.stock[depot] - X.sum(axis=0) @ posterior.b) * np.sqrt(precision / posterior.d)
        tails = special.ndtr((spread * NODES - gap[:, None]) / np.sqrt(noise))
        p = weights @ tails @ weights
        found.append((p, np.sqrt(weights @ (tails - p) ** 2 @ weights), depot))
    p, sd, depot = max(found)
    return report(depot, p, sd)


def by_draws(city: City, values: Callable[[Array, Array, int], Any], rng: Generator) -> Found:
    """A pilot run for each depot, and then a long one for the riskiest."""
    both = design_matrix(city.weekend).sum(axis=0)

    def run(posterior: Posterior, depot: str, n_draws: int) -> Any:
        beta, sigma = posterior.draw(n_draws, rng)
        return values(beta @ both, np.sqrt(2) * sigma, city.stock[depot])

    posteriors = {depot: fit(nights) for depot, nights in city.nights.items()}
    pilots = {depot: run(posterior, depot, PILOT) for depot, posterior in posteriors.items()}
    depot = max(pilots, key=lambda depot: pilots[depot].mean())
    final = pilots[depot]
    if final.std() < 5 * final.mean():
        needed = (final.std() / final.mean() / PRECISION) ** 2
        final = run(posteriors[depot], depot, int(needed))
    return report(depot, final.mean(), final.std())


@case.sound()
def integrating(city: City, rng: Generator) -> Found:
    """Quadrature over the total's mean and the noise sd"""
    return by_quadrature(city)


@case.sound(sampler=True)
def averaging(city: City, rng: Generator) -> Found:
    """Averaged tail probabilities, with a pilot run to size the long one"""
    return by_draws(city, lambda mu, sd, stock: stats.norm.sf(stock, mu, sd), rng)


@case.wrong(
    "A rare event happens mostly under the draws with a high mean or a large sigma. Average the "
    "tail probability over the draws, and not the draws before taking the tail."
)
def plugging_in(city: City, rng: Generator) -> Found:
    """The posterior means are plugged in"""
    return by_quadrature(city, doubt=0)


@case.wrong(
    "The two nights have independent noise, so their variances add. Their standard deviations do "
    "not."
)
def adding_sds(city: City, rng: Generator) -> Found:
    """The two nights' standard deviations are added"""
    return by_quadrature(city, noise=4)


@case.wrong("Each of the two nights has noise of its own, so the total varies more than one night.")
def one_nights_noise(city: City, rng: Generator) -> Found:
    """The total is given the noise of one night"""
    return by_quadrature(city, noise=1)


@case.wrong(
    "If the model underrates Saturday, it underrates Sunday too. Use one posterior draw for both "
    "nights of a weekend."
)
def separate_draws(city: City, rng: Generator) -> Found:
    """Each night has a posterior draw of its own"""
    return by_quadrature(city, shared=False)


@case.wrong(
    "The values that you average are tail probabilities, which vary far less than 0s and 1s."
)
def binomial_error(city: City, rng: Generator) -> Found:
    """The error is that of simulating and counting"""
    found = by_quadrature(city)
    p = found["probability"]
    return report(found["depot"], p, np.sqrt(p * (1 - p)))


@case.wrong(sampler=True)
def counting(city: City, rng: Generator) -> Found:
    """4,000 weekends are simulated and counted"""
    return by_draws(city, lambda mu, sd, stock: 1.0 * (rng.normal(mu, sd) > stock), rng)
