"""Other correct solutions to Lab 10. The first of each task uses plain loops, where any fit."""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import integrate, optimize, special, stats

from autograder.rule import Array, Generator

from . import tasks as task

Density = Callable[[Any], Any]

# Stands for the notebook's own function, which a solution may call.
credible_interval: Any = None


@task.draw.correct
def draws_in_a_loop(
    log_target: Density, mean: float, sd: float, n_draws: int, rng: Generator
) -> Any:
    """A plain loop that returns lists, and drops the proposal's constant."""
    theta, log_weights = [], []
    for _ in range(n_draws):
        z = rng.standard_normal()
        theta.append(mean + sd * z)
        log_weights.append(log_target(theta[-1]) + z * z / 2)
    return theta, log_weights


@task.draw.correct
def draws_with_normalised_logs(
    log_target: Density, mean: float, sd: float, n_draws: int, rng: Generator
) -> Any:
    """Uniform draws through the quantile function, with log weights that are normalised."""
    theta = mean + sd * special.ndtri(rng.random(n_draws))
    return theta, special.log_softmax(log_target(theta) - np.log(stats.norm.pdf(theta, mean, sd)))


@task.draw.correct
def draws_from_global_state(
    log_target: Density, mean: float, sd: float, n_draws: int, rng: Generator
) -> Any:
    """SciPy's sampler on the global generator, with both results in one array."""
    theta = stats.norm.rvs(mean, sd, n_draws)
    return np.stack([theta, log_target(theta) - stats.norm.logpdf(theta, mean, sd)])


@task.summary.correct
def summary_in_a_loop(values: Array, log_weights: Array) -> Any:
    """Plain loops, which divide by the total weight last."""
    top = float(log_weights.max())
    pairs = [(g, math.exp(x - top)) for g, x in zip(values.tolist(), log_weights, strict=True)]
    total = weighted = squares = errors = 0.0
    for g, w in pairs:
        total, weighted, squares = total + w, weighted + w * g, squares + w * w
    for g, w in pairs:
        errors += (w * (g - weighted / total)) ** 2
    return [weighted / total, math.sqrt(errors) / total, total**2 / squares]


@task.summary.correct
def summary_by_logsumexp(values: Array, log_weights: Array) -> Any:
    """Normalises on the log scale, and returns an array."""
    weights = np.exp(log_weights - special.logsumexp(log_weights))
    estimate = np.average(values, weights=weights)
    return np.array(
        [estimate, np.linalg.norm(weights * (values - estimate)), 1 / (weights @ weights)]
    )


@task.share.correct
def share_by_a_sum(target_sd: float, proposal_sd: float) -> Any:
    """A plain loop that sums the integrand, once it is known to fall."""
    c = 1 / target_sd**2 - 1 / (2 * proposal_sd**2)
    if c <= 0:
        return 0.0
    step, total = 0.2 / math.sqrt(c), 0.0
    for i in range(-40, 41):
        total += math.exp(-c * (i * step) ** 2) * step
    return math.sqrt(2 * math.pi) * target_sd**2 / (proposal_sd * total)


@task.share.correct
def share_rounded(target_sd: float, proposal_sd: float) -> Any:
    """One formula for both cases, rounded to four decimals."""
    root = math.sqrt(max(2 * proposal_sd**2 - target_sd**2, 0))
    return round(target_sd * root / proposal_sd**2, 4)


@task.laplace.correct
def peak_in_a_loop(log_density: Density, low: float, high: float) -> Any:
    """A plain loop that cuts a third off the interval each time."""
    while high - low > 1e-5:
        third = (high - low) / 3
        if log_density(low + third) < log_density(high - third):
            low += third
        else:
            high -= third
    left, middle, right = (log_density(low + step) for step in (-1e-4, 0, 1e-4))
    return [low, 1e-8 / (2 * middle - left - right)]


@task.laplace.correct
def peak_on_a_grid(log_density: Density, low: float, high: float) -> Any:
    """The best point of a grid, and a parabola through its neighbours."""
    grid = np.linspace(low, high, 501)
    heights = np.array([log_density(x) for x in grid])
    best = int(heights.argmax())
    bend, slope, _ = np.polyfit(
        grid[best - 1 : best + 2] - grid[best], heights[best - 1 : best + 2], 2
    )
    return grid[best] - slope / (2 * bend), -1 / (2 * bend)


@task.laplace.correct
def peak_by_root_finding(log_density: Density, low: float, high: float) -> Any:
    """The root of a numerical slope, and the slope of that slope."""

    def slope(x: float) -> float:
        return float(log_density(x + 1e-4) - log_density(x - 1e-4)) / 2e-4

    mode = optimize.brentq(slope, low + 0.01, high - 0.01)
    return mode, 2e-3 / (slope(mode - 1e-3) - slope(mode + 1e-3))


@task.logit.correct
def jacobian_in_terms_of_u(log_density: Density, u: float) -> Any:
    """The derivative written in u, with the standard library."""
    return log_density(1 / (1 + math.exp(-u))) - u - 2 * math.log1p(math.exp(-u))


@task.logit.correct
def jacobian_from_the_odds(log_density: Density, u: float) -> Any:
    """Finds p from the odds, and multiplies the derivative out."""
    p = np.exp(u) / (1 + np.exp(u))
    return log_density(p) + np.log(p - p**2)


@task.distance.correct
def distance_in_a_loop(exact: Array, approximate: Array, width: float) -> Any:
    """A plain loop over the cells where the exact density is the higher."""
    total = 0.0
    for one, other in zip(exact, approximate, strict=True):
        if one > other:
            total += (one - other) * width
    return total


@task.distance.correct
def distance_by_overlap(exact: Array, approximate: Array, width: float) -> Any:
    """One minus the overlap, by the trapezoid rule, rounded to three decimals."""
    return np.round(1 - integrate.trapezoid(np.minimum(exact, approximate), dx=width), 3)


@task.interval.correct
def interval_by_bisection(successes: int, trials: int, upper: float, level: float) -> Any:
    """Plain loops that bisect the distribution function."""
    a, b = 2 + successes, 2 + trials - successes
    kept, ends = special.betainc(a, b, upper), []
    for below in (0.5 - level / 2, 0.5 + level / 2):
        point, step = upper / 2, upper / 4
        while step > 1e-6:
            point += step if special.betainc(a, b, point) / kept < below else -step
            step /= 2
        ends.append(point)
    return ends


@task.interval.correct
def interval_by_scipy_stats(successes: int, trials: int, upper: float, level: float) -> Any:
    """SciPy's Beta distribution, as an array."""
    shape, tail = (successes + 2, trials - successes + 2), (1 - level) / 2
    return stats.beta.ppf(np.array([tail, 1 - tail]) * stats.beta.cdf(upper, *shape), *shape)


@task.interval.correct
def interval_on_a_grid(successes: int, trials: int, upper: float, level: float) -> Any:
    """Cumulative sums over a grid that stops at the cut."""
    edges = np.linspace(0, upper, 2001)
    p = edges[1:] - upper / 4000
    mass = special.softmax((successes + 1) * np.log(p) + (trials - successes + 1) * np.log1p(-p))
    return tuple(np.interp([(1 - level) / 2, (1 + level) / 2], np.append(0, mass.cumsum()), edges))


@task.coverage.correct
def coverage_in_a_loop(
    true_p: float, trials: int, upper: float, level: float, n_repeats: int, rng: Generator
) -> Any:
    """A plain loop that simulates every customer, and finds every interval anew."""
    hits = 0
    for _ in range(n_repeats):
        successes = int(np.sum(rng.random(trials) < true_p))
        low, high = credible_interval(successes, trials, upper, level)
        if low <= true_p <= high:
            hits += 1
    return hits / n_repeats


@task.coverage.correct
def coverage_by_the_distribution_function(
    true_p: float, trials: int, upper: float, level: float, n_repeats: int, rng: Generator
) -> Any:
    """No intervals: asks whether the truth lies in the middle of each posterior."""
    successes = stats.binom.rvs(trials, true_p, size=n_repeats, random_state=rng)
    a, b = successes + 2, trials - successes + 2
    below = special.betainc(a, b, true_p) / special.betainc(a, b, upper)
    return np.mean(np.abs(below - 0.5) < level / 2)


@task.coverage.correct
def coverage_from_a_tally(
    true_p: float, trials: int, upper: float, level: float, n_repeats: int, rng: Generator
) -> Any:
    """The standard library's generator, with the counts tallied in pandas."""
    chances = list(stats.binom.pmf(np.arange(trials + 1), trials, true_p))
    tally = pd.Series(random.choices(range(trials + 1), chances, k=n_repeats)).value_counts()
    ends = np.array([credible_interval(k, trials, upper, level) for k in tally.index])
    return tally.to_numpy() @ ((ends[:, 0] <= true_p) & (ends[:, 1] >= true_p)) / n_repeats
