"""Other correct solutions to Lab 8. The first of each task uses plain loops."""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from autograder.rule import Array, Generator
from labkit.model import fit
from labkit.pareto import fit_pareto

from . import test_tasks as task

Draw = Callable[[int, Generator], Array]

# These stand for the notebook's own functions, which a solution may call.
raw_weights: Any = None
weighted_log_density: Any = None
fit_tail: Any = None
smooth_weights: Any = None
psis_loo: Any = None


@task.refits.correct
def refits_in_a_loop(days: pd.DataFrame, model: str) -> Any:
    """A plain loop with a mask, which forecasts every day and keeps one."""
    scores = np.zeros(len(days))
    for i in range(len(days)):
        posterior = fit(days[np.arange(len(days)) != i], model)
        scores[i] = math.log(posterior.predictive(days).pdf(days["orders"])[i])
    return scores


@task.refits.correct
def refits_as_a_column(days: pd.DataFrame, model: str) -> Any:
    """Drops each day by its id, and leaves each score in an array of its own."""
    pairs = [(days[days["day_id"] != day], days[days["day_id"] == day]) for day in days["day_id"]]
    return np.array([fit(rest, model).predictive(one).logpdf(one["orders"]) for rest, one in pairs])


@task.raw.correct
def weights_in_a_loop(loglik_i: Array) -> Any:
    """A plain loop, shifted by the smallest log likelihood."""
    lowest, ratios = float(loglik_i.min()), []
    for value in loglik_i.tolist():
        ratios.append(math.exp(lowest - value))
    return np.array(ratios) / sum(ratios)


@task.raw.correct
def weights_by_softmax(loglik_i: Array) -> Any:
    """SciPy's softmax."""
    return special.softmax(-loglik_i)


@task.raw.correct
def weights_about_the_mean(loglik_i: Array) -> Any:
    """One over the likelihood, after centring its log."""
    ratios = 1 / np.exp(loglik_i - loglik_i.mean())
    return ratios / ratios.sum()


@task.forecast.correct
def outcomes_in_a_loop(
    mu: Array, sigma: Array, weights: Array, n_outcomes: int, rng: Generator
) -> Any:
    """A plain loop that inverts the cumulative weights, and returns a list."""
    edges, orders = np.cumsum(weights)[:-1], []
    for _ in range(n_outcomes):
        s = edges.searchsorted(rng.random())
        orders.append(mu[s] + sigma[s] * rng.standard_normal())
    return orders


@task.forecast.correct
def outcomes_grouped_by_draw(
    mu: Array, sigma: Array, weights: Array, n_outcomes: int, rng: Generator
) -> Any:
    """Multinomial counts, which leave the outcomes grouped by draw."""
    counts = rng.multinomial(n_outcomes, weights)
    noise = stats.norm.rvs(size=n_outcomes, random_state=rng)
    return np.repeat(mu, counts) + np.repeat(sigma, counts) * noise


@task.forecast.correct
def outcomes_from_the_standard_library(
    mu: Array, sigma: Array, weights: Array, n_outcomes: int, rng: Generator
) -> Any:
    """The standard library's generator, as a Series."""
    pairs = random.choices(list(zip(mu, sigma, strict=True)), list(weights), k=n_outcomes)
    return pd.Series([random.gauss(mean, sd) for mean, sd in pairs])


@task.density.correct
def density_in_a_loop(loglik_i: Array, weights: Array) -> Any:
    """A plain loop, shifted by the largest log likelihood."""
    top, total = float(loglik_i.max()), 0.0
    for value, weight in zip(loglik_i.tolist(), weights.tolist(), strict=True):
        total += weight * math.exp(value - top)
    return top + math.log(total)


@task.density.correct
def density_by_logsumexp(loglik_i: Array, weights: Array) -> Any:
    """SciPy's logsumexp, with the weights as its factors."""
    return special.logsumexp(loglik_i, b=weights)


@task.tail.correct
def tail_in_a_loop(weights: Array) -> Any:
    """Plain loops, from the largest weight down."""
    length = 0
    while 5 * length < len(weights) and length**2 < 9 * len(weights):
        length += 1
    falling = np.sort(weights)[::-1]
    excesses = []
    for j in range(length):
        excesses.append(falling[j] - falling[length])
    return [length, falling[length], *fit_pareto(excesses)]


@task.tail.correct
def tail_by_partition(weights: Array) -> Any:
    """A partition in place of a sort, and a mask for the tail."""
    length = math.ceil(min(0.2 * weights.size, 3 * weights.size**0.5))
    cutoff = np.partition(weights, -length - 1)[-length - 1]
    return length, cutoff, *fit_pareto(weights[weights > cutoff] - cutoff)


@task.smooth.correct
def smoothing_in_a_loop(weights: Array) -> Any:
    """A plain loop over the tail, from the largest weight down."""
    length, cutoff, k, scale = fit_tail(weights)
    smoothed, largest = np.array(weights), weights.max()
    for rank, s in enumerate(np.argsort(-weights)[:length]):
        above = (rank + 0.5) / length
        smoothed[s] = min(cutoff + scale * (above**-k - 1) / k, largest)
    return smoothed / smoothed.sum(), k


@task.smooth.correct
def smoothing_by_scipy(weights: Array) -> Any:
    """SciPy's quantile function, changing the argument in place."""
    length, cutoff, k, scale = fit_tail(weights)
    quantiles = stats.genpareto.ppf(np.arange(0.5, length) / length, k, cutoff, scale)
    weights[weights.argsort()[-length:]] = quantiles.clip(max=weights.max())
    return [weights / weights.sum(), k]


@task.psis.correct
def psis_in_a_loop(loglik: Array) -> Any:
    """A plain loop by position, which returns lists."""
    scores, shapes = [], []
    for i in range(loglik.shape[1]):
        smoothed = smooth_weights(raw_weights(loglik[:, i]))
        scores.append(weighted_log_density(loglik[:, i], smoothed[0]))
        shapes.append(smoothed[1])
    return scores, shapes


@task.psis.correct
def psis_as_one_array(loglik: Array) -> Any:
    """Scores all the days at once, and stacks the two results."""
    weights, k = zip(*map(smooth_weights, special.softmax(-loglik.T, axis=1)), strict=True)
    return np.stack([special.logsumexp(loglik.T, b=np.array(weights), axis=1), np.array(k)])


@task.repeat.correct
def repeats_in_a_loop(
    draw_loglik: Draw, exact: Array, n_draws: int, n_repeats: int, rng: Generator
) -> Any:
    """Plain loops that fill in two tables."""
    shapes, errors = np.zeros((2, n_repeats, len(exact)))
    for r in range(n_repeats):
        scores, k = psis_loo(draw_loglik(n_draws, rng))
        for i in range(len(exact)):
            shapes[r, i], errors[r, i] = k[i], scores[i] - exact[i]
    return shapes, errors


@task.repeat.correct
def repeats_from_one_call(
    draw_loglik: Draw, exact: Array, n_draws: int, n_repeats: int, rng: Generator
) -> Any:
    """All the draws in one call, cut into blocks."""
    blocks = np.split(draw_loglik(n_draws * n_repeats, rng), n_repeats)
    results = np.array([psis_loo(block) for block in blocks])
    return results[:, 1], results[:, 0] - exact


@task.repeat.correct
def repeats_after_a_trial_call(
    draw_loglik: Draw, exact: Array, n_draws: int, n_repeats: int, rng: Generator
) -> Any:
    """A first call only to count the days, and DataFrames as the result."""
    days = range(draw_loglik(n_draws, rng).shape[1])
    runs = [psis_loo(draw_loglik(n_draws, rng)) for _ in range(n_repeats)]
    scores, k = (pd.DataFrame(list(rows), columns=days) for rows in zip(*runs, strict=True))
    return k, scores - exact
