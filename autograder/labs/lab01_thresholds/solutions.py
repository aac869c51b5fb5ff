"""Other correct solutions to Lab 1. The first of each task uses plain loops."""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from autograder.rule import Array, Generator

from . import test_tasks as task

Draw = Callable[[int, Generator], tuple[Array, Array]]


@task.simulate.correct
def nights_in_a_loop(mu: Array, sigma: Array, rng: Generator) -> Any:
    """A plain loop that returns a list."""
    nights = []
    for s in range(len(mu)):
        nights.append(mu[s] + sigma[s] * rng.standard_normal())
    return nights


@task.simulate.correct
def nights_by_inversion(mu: Array, sigma: Array, rng: Generator) -> Any:
    """Uniform draws through the quantile function, as a Series."""
    return pd.Series(stats.norm.ppf(rng.random(len(mu)), mu, sigma))


@task.simulate.correct
def nights_from_global_state(mu: Array, sigma: Array, rng: Generator) -> Any:
    """SciPy's sampler on the global generator."""
    return stats.norm(loc=mu, scale=sigma).rvs(size=len(mu))


@task.simulate.correct
def nights_from_own_generator(mu: Array, sigma: Array, rng: Generator) -> Any:
    """An unseeded generator of its own, changing an argument in place."""
    mu += sigma * np.random.default_rng().standard_normal(len(mu))
    return mu


@task.simulated.correct
def share_in_a_loop(mu: Array, sigma: Array, threshold: float, rng: Generator) -> Any:
    """A plain loop on the standard library's generator."""
    count = 0
    for mean, sd in zip(mu, sigma, strict=True):
        if random.gauss(mean, sd) > threshold:
            count += 1
    return count / len(mu)


@task.simulated.correct
def share_by_coin_tosses(mu: Array, sigma: Array, threshold: float, rng: Generator) -> Any:
    """One coin toss per draw, which has the same distribution."""
    return rng.binomial(1, special.ndtr((mu - threshold) / sigma)).mean()


@task.simulated.correct
def share_by_scipy_per_draw(mu: Array, sigma: Array, threshold: float, rng: Generator) -> Any:
    """A scipy.stats call for every draw."""
    nights = [stats.norm.rvs(mu[s], sigma[s], random_state=rng) for s in range(len(mu))]
    return sum(night > threshold for night in nights) / len(nights)


@task.simulated.correct
def share_after_spare_draws(mu: Array, sigma: Array, threshold: float, rng: Generator) -> Any:
    """Wastes some random numbers, and counts the other tail."""
    rng.random(17)
    return 1 - np.count_nonzero(mu - sigma * rng.standard_normal(mu.shape) <= threshold) / mu.size


@task.averaged.correct
def average_in_a_loop(mu: Array, sigma: Array, threshold: float) -> Any:
    """A plain loop with the error function."""
    total = 0.0
    for s in range(len(mu)):
        total += 0.5 * math.erfc((threshold - mu[s]) / (sigma[s] * math.sqrt(2)))
    return total / len(mu)


@task.averaged.correct
def average_of_complements(mu: Array, sigma: Array, threshold: float) -> Any:
    """One minus the distribution function, which is 0 in a far tail."""
    return 1 - stats.norm.cdf((threshold - mu) / sigma).mean()


@task.simulated_se.correct
def binomial_error_unbiased(estimate: float, n_draws: int) -> Any:
    """The divisor S - 1."""
    return math.sqrt((estimate - estimate**2) / (n_draws - 1))


@task.averaged_se.correct
def error_in_a_loop(mu: Array, sigma: Array, threshold: float) -> Any:
    """A plain loop with a scipy.stats call for every draw, and the divisor S."""
    tails = [1 - stats.norm.cdf(threshold, mu[s], sigma[s]) for s in range(len(mu))]
    centre = sum(tails) / len(tails)
    return math.sqrt(sum((tail - centre) ** 2 for tail in tails)) / len(tails)


@task.averaged_se.correct
def error_by_sem(mu: Array, sigma: Array, threshold: float) -> Any:
    """pandas' standard error of a mean."""
    return pd.Series(special.ndtr((mu - threshold) / sigma)).sem()


@task.repeat.correct
def repeats_as_records(
    draw_posterior: Draw, threshold: float, n_draws: int, n_repeats: int, rng: Generator
) -> Any:
    """A plain loop of records, with the columns in the other order."""
    rows = []
    for _ in range(n_repeats):
        mu, sigma = draw_posterior(n_draws, rng)
        tails = special.ndtr((mu - threshold) / sigma)
        above = rng.normal(mu, sigma) > threshold
        rows.append({"averaged": tails.mean(), "simulated": above.mean()})
    return pd.DataFrame(rows)


@task.repeat.correct
def repeats_all_at_once(
    draw_posterior: Draw, threshold: float, n_draws: int, n_repeats: int, rng: Generator
) -> Any:
    """All the draws in one call, cut into rows."""
    mu, sigma = (x.reshape(n_repeats, n_draws) for x in draw_posterior(n_draws * n_repeats, rng))
    above, tails = rng.normal(mu, sigma) > threshold, stats.norm.sf(threshold, mu, sigma)
    return pd.DataFrame({"simulated": above.mean(axis=1), "averaged": np.mean(tails, axis=1)})


@task.repeat.correct
def repeats_with_own_streams(
    draw_posterior: Draw, threshold: float, n_draws: int, n_repeats: int, rng: Generator
) -> Any:
    """Each repeat gets a generator of its own, and an extra column numbers the repeats."""
    table = np.zeros((n_repeats, 3))
    for r, stream in enumerate(rng.spawn(n_repeats)):
        mu, sigma = draw_posterior(n_draws, stream)
        share = np.mean(stream.normal(mu, sigma) > threshold)
        table[r] = r, share, np.mean(special.ndtr((mu - threshold) / sigma))
    return pd.DataFrame(table, columns=["repeat", "simulated", "averaged"])


@task.needed.correct
def draws_by_counting_up(se: float, n_draws: int, target_se: float) -> Any:
    """A plain loop that counts up from just below the answer."""
    per_draw_sd = se * math.sqrt(n_draws)
    count = max(1, int((per_draw_sd / target_se) ** 2) - 1)
    while per_draw_sd / math.sqrt(count) > target_se:
        count += 1
    return count


@task.needed.correct
def draws_as_a_float(se: float, n_draws: int, target_se: float) -> Any:
    """A whole number held in a float."""
    return np.ceil(se**2 * n_draws / target_se**2)
