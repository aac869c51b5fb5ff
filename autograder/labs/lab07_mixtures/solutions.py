"""Other correct solutions to Lab 7. The first of each task uses plain loops."""

import math
import random
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special

from autograder.rule import Array, Generator
from labkit.lab07_evidence import waic_elpd
from labkit.model import fit

from . import test_tasks as task


@task.pseudo.correct
def weights_in_a_loop(elpd: Array) -> Any:
    """A plain loop that returns a list."""
    raw = []
    for value in elpd:
        raw.append(math.exp(value - max(elpd)))
    return [value / sum(raw) for value in raw]


@task.pseudo.correct
def weights_from_deviances(elpd: Array) -> Any:
    """By way of WAIC on the deviance scale, as a Series."""
    waic = -2 * elpd
    return pd.Series(np.exp(-waic / 2 - special.logsumexp(-waic / 2)))


@task.training.correct
def training_in_a_loop(
    days: pd.DataFrame, models: list[str], n_train: int, n_draws: int, rng: Generator
) -> Any:
    """Plain loops, selecting on day_id and passing the orders as a Series."""
    train, scores = days[days["day_id"] <= n_train], {}
    for model in models:
        mu, sigma = fit(train, model).draw_means(train, n_draws, rng)
        scores[model] = waic_elpd(train["orders"], mu, sigma)
    raw = [math.exp(scores[model] - max(scores.values())) for model in models]
    return [value / sum(raw) for value in raw]


@task.training.correct
def training_on_common_numbers(
    days: pd.DataFrame, models: list[str], n_train: int, n_draws: int, rng: Generator
) -> Any:
    """Every model starts from the same fresh seed, and the result is a named Series."""
    train, seed = days.head(n_train), rng.integers(2**32)
    draws = (fit(train, m).draw_means(train, n_draws, np.random.default_rng(seed)) for m in models)
    return pd.Series(special.softmax([waic_elpd(train.orders, *pair) for pair in draws]), models)


@task.training.correct
def training_cut_from_all_nights(
    days: pd.DataFrame, models: list[str], n_train: int, n_draws: int, rng: Generator
) -> Any:
    """Draws means for the whole table from a generator of its own, and keeps the training ones."""
    y, elpd = days["orders"].to_numpy()[:n_train], np.zeros(len(models))
    for k, model in enumerate(models):
        mu, sigma = fit(days[:n_train], model).draw_means(days, n_draws, np.random.default_rng())
        elpd[k] = waic_elpd(y, mu[:, :n_train], sigma)
    return special.softmax(elpd)


@task.mix.correct
def draws_in_a_loop(draws: Array, weights: Array, n_draws: int, rng: Generator) -> Any:
    """A plain loop on the standard library's generator."""
    rows = []
    for _ in range(n_draws):
        [model] = random.choices(range(len(weights)), weights.tolist())
        rows.append(draws[model, random.randrange(draws.shape[1])])
    return np.array(rows)


@task.mix.correct
def draws_by_counts(draws: Array, weights: Array, n_draws: int, rng: Generator) -> Any:
    """Multinomial counts, which leaves the rows grouped by model."""
    counts = rng.multinomial(n_draws, weights)
    return np.vstack([rng.choice(own, count) for own, count in zip(draws, counts, strict=True)])


@task.mix.correct
def draws_from_one_pool(draws: Array, weights: Array, n_draws: int, rng: Generator) -> Any:
    """One weighted choice among all the models' rows, on the global generator."""
    n_models, n_rows, _ = draws.shape
    chosen = np.random.choice(n_models * n_rows, n_draws, p=np.repeat(weights / n_rows, n_rows))
    return np.concatenate(draws)[chosen]


@task.density.correct
def density_in_a_loop(log_densities: Array, weights: Array) -> Any:
    """Plain loops that take out each night's largest term."""
    result = []
    for night in log_densities.T:
        top, total = max(night[weights > 0]), 0.0
        for weight, value in zip(weights[weights > 0], night[weights > 0], strict=True):
            total += weight * math.exp(value - top)
        result.append(top + math.log(total))
    return result


@task.density.correct
def density_by_log_weights(log_densities: Array, weights: Array) -> Any:
    """Adds log weights, which are minus infinity for unused models."""
    return np.logaddexp.reduce(log_densities.T + np.log(weights), axis=1)


@task.score.correct
def scores_in_a_loop(
    y: Array, draws: Array, log_densities: Array, weights: Array, n_draws: int, rng: Generator
) -> Any:
    """A plain loop over nights, each with choices of its own and the nearest sorted values."""
    density = covered = width = 0.0
    for i in range(len(y)):
        models = rng.choice(len(weights), n_draws, p=weights)
        orders = sorted(draws[models, rng.integers(draws.shape[1], size=n_draws), i].tolist())
        skipped = round(0.05 * (n_draws - 1))
        lower, upper = orders[skipped], orders[-1 - skipped]
        covered += lower < y[i] < upper
        width += upper - lower
        density += special.logsumexp(log_densities[:, i], b=weights)
    return {"width": width / len(y), "coverage": covered / len(y), "log_density": density / len(y)}


@task.score.correct
def scores_as_a_series(
    y: Array, draws: Array, log_densities: Array, weights: Array, n_draws: int, rng: Generator
) -> Any:
    """Multinomial counts and another quantile rule, with the means of a table as the result."""
    counts = rng.multinomial(n_draws, weights)
    orders = np.vstack([rng.choice(own, count) for own, count in zip(draws, counts, strict=True)])
    lower, upper = np.percentile(orders, [5, 95], axis=0, method="weibull")
    table = pd.DataFrame({"coverage": (y >= lower) * (y <= upper), "width": upper - lower})
    return table.assign(log_density=special.logsumexp(log_densities.T, 1, weights)).mean()


@task.bma.correct
def probabilities_from_odds(log_marginals: Array, prior: Array) -> Any:
    """Plain loops over the posterior odds against each model."""
    result = []
    for k in range(len(prior)):
        odds = 0.0
        for j in range(len(prior)):
            odds += prior[j] / prior[k] * np.exp(log_marginals[j] - log_marginals[k])
        result.append(1 / odds)
    return result


@task.bma.correct
def probabilities_by_reweighting(log_marginals: Array, prior: Array) -> Any:
    """Applies the prior after leaving the log scale."""
    prior *= special.softmax(log_marginals)
    return prior / prior.sum()


@task.stacking.correct
def stacking_by_sharing_credit(log_densities: Array) -> Any:
    """A plain loop of 5,000 rounds."""
    densities, weights = np.exp(log_densities), np.ones(len(log_densities)) / len(log_densities)
    for _ in range(5000):
        weights = weights * (densities @ (1 / (weights @ densities))) / densities.shape[1]
    return list(weights)


@task.stacking.correct
def stacking_as_hinted(log_densities: Array) -> Any:
    """Shares out the credit until the hint says to stop."""
    n_models, nights = log_densities.shape
    densities, weights = np.exp(log_densities), np.ones(n_models) / n_models
    while True:
        credit = weights[:, None] * densities
        old, weights = weights, (credit / credit.sum(axis=0)).mean(axis=1)
        if np.all(weights <= old * (1 + 0.005 / nights)):
            return weights


@task.stacking.correct
def stacking_by_softmax(log_densities: Array) -> Any:
    """An unconstrained search over the logs of the weights, on the mean score."""
    densities = np.exp(log_densities)

    def loss(logs: np.ndarray) -> float:
        return float(-np.log(special.softmax(logs) @ densities).mean())

    return special.softmax(optimize.minimize(loss, np.zeros(len(densities))).x)
