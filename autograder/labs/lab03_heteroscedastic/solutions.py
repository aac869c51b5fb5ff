"""Other correct solutions to Lab 3. The first of each task uses plain loops."""

import math
import random
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special, stats

from autograder.rule import Array, Generator

from . import test_tasks as task

Prior = dict[str, Any]

# The notebook's earlier answers, which these solutions may call.
beta_conditional: Any = None
variance_conditional: Any = None
gibbs_sweep: Any = None


@task.coefficients.correct
def group_by_group(variances: Array, X: Array, y: Array, rain: Any, prior: Prior) -> Any:
    """A plain loop that adds each group's share to the prior's."""
    precision = np.diag(1 / prior["sd0"] ** 2)
    linear = prior["b0"] / prior["sd0"] ** 2
    for group in (0, 1):
        rows = X[rain == group]
        precision += rows.T @ rows / variances[group]
        linear += rows.T @ y[rain == group] / variances[group]
    return [np.linalg.solve(precision, linear), np.linalg.inv(precision)]


@task.coefficients.correct
def prior_as_extra_rows(variances: Array, X: Array, y: Array, rain: Any, prior: Prior) -> Any:
    """Least squares by QR, with the prior as extra nights."""
    sds = np.append(np.sqrt(np.where(rain, variances[1], variances[0])), prior["sd0"])
    rows = np.column_stack([np.vstack([X, np.eye(X.shape[1])]), np.append(y, prior["b0"])])
    triangle = np.linalg.qr(rows / sds[:, None]).R[: X.shape[1]]
    root = np.linalg.inv(triangle[:, :-1])
    return root @ triangle[:, -1], root @ root.T


@task.noise.correct
def night_by_night(beta: Array, X: Array, y: Array, rain: Any, prior: Prior) -> Any:
    """A plain loop over the nights, returning lists."""
    shapes, scales = [prior["a0"]] * 2, [prior["d0"]] * 2
    for residual, group in zip((y - X @ beta).tolist(), rain.tolist(), strict=True):
        shapes[group] += 0.5
        scales[group] += 0.5 * residual * residual
    return shapes, scales


@task.noise.correct
def by_bincount(beta: Array, X: Array, y: Array, rain: Any, prior: Prior) -> Any:
    """Counts and sums by bincount, returned as the rows of one array."""
    sums = [np.bincount(rain, weights, minlength=2) for weights in (None, (X @ beta - y) ** 2)]
    return np.array([[prior["a0"]], [prior["d0"]]]) + 0.5 * np.array(sums)


@task.sweep.correct
def variances_first(
    beta: Array, variances: Array, X: Array, y: Array, rain: Any, prior: Prior, rng: Generator
) -> Any:
    """A plain loop that overwrites the variances first, and then NumPy's multivariate normal."""
    shapes, scales = variance_conditional(beta, X, y, rain, prior)
    for group in (1, 0):
        variances[group] = 1 / rng.gamma(shapes[group], 1 / scales[group])
    return rng.multivariate_normal(*beta_conditional(variances, X, y, rain, prior)), variances


@task.sweep.correct
def in_random_order(
    beta: Array, variances: Array, X: Array, y: Array, rain: Any, prior: Prior, rng: Generator
) -> Any:
    """The two updates in a random order, on the global generators."""
    for update in random.sample(["beta", "variances"], 2):
        if update == "beta":
            mean, covariance = beta_conditional(variances, X, y, rain, prior)
            beta = mean + np.random.randn(len(beta)) @ linalg.cholesky(covariance)
        else:
            shapes, scales = map(np.asarray, variance_conditional(beta, X, y, rain, prior))
            variances = 2 * scales / np.random.chisquare(2 * shapes)
    return [beta, variances]


@task.sweep.correct
def one_coefficient_at_a_time(
    beta: Array, variances: Array, X: Array, y: Array, rain: Any, prior: Prior, rng: Generator
) -> Any:
    """Each coefficient from its own conditional, and SciPy's inverse gamma."""
    mean, covariance = beta_conditional(variances, X, y, rain, prior)
    precision, beta = np.linalg.inv(covariance), np.array(beta, float)
    for j, row in enumerate(precision):
        beta[j] += rng.normal(-row @ (beta - mean) / row[j], row[j] ** -0.5)
    shapes, scales = variance_conditional(beta, X, y, rain, prior)
    return beta, stats.invgamma.rvs(shapes, scale=scales, random_state=rng)


@task.chain.correct
def two_loops(
    beta: Array,
    variances: Array,
    X: Array,
    y: Array,
    rain: Any,
    prior: Prior,
    n_warmup: int,
    n_draws: int,
    rng: Generator,
) -> Any:
    """One plain loop for the warm-up and another for the draws, collected in lists."""
    betas, sigmas = [], []
    for _ in range(n_warmup):
        beta, variances = gibbs_sweep(beta, variances, X, y, rain, prior, rng)
    for _ in range(n_draws):
        beta, variances = gibbs_sweep(beta, variances, X, y, rain, prior, rng)
        betas.append(list(beta))
        sigmas.append([math.sqrt(variance) for variance in variances])
    return betas, sigmas


@task.chain.correct
def sweep_written_out(
    beta: Array,
    variances: Array,
    X: Array,
    y: Array,
    rain: Any,
    prior: Prior,
    n_warmup: int,
    n_draws: int,
    rng: Generator,
) -> Any:
    """A sweep of its own that draws the variances first, returning a table of sds."""
    rows = []
    for _ in range(n_warmup + n_draws):
        shapes, scales = variance_conditional(beta, X, y, rain, prior)
        variances = np.divide(scales, rng.standard_gamma(shapes))
        mean, covariance = beta_conditional(variances, X, y, rain, prior)
        beta = rng.multivariate_normal(mean, covariance, method="cholesky", check_valid="ignore")
        rows.append([*beta, *variances**0.5])
    kept = np.array(rows[-n_draws:])
    return kept[:, :-2], pd.DataFrame(kept[:, -2:], columns=["dry", "rainy"])


@task.nights.correct
def column_by_column(betas: Array, sigmas: Array, X: Array, rain: Any) -> Any:
    """A plain loop over the nights."""
    mu, sd = np.empty((2, len(betas), len(X)))
    for i in range(len(X)):
        mu[:, i] = betas @ X[i]
        sd[:, i] = sigmas[:, 1] if rain[i] == 1 else sigmas[:, 0]
    return mu, sd


@task.gaps.correct
def gaps_in_a_loop(mu: Array, sd: Array, rain: Any, rng: Generator) -> Any:
    """A plain loop over the draws that returns a list."""
    gaps = []
    for s in range(len(mu)):
        orders = mu[s] + sd[s] * rng.standard_normal(len(rain))
        gaps.append(np.std(orders[rain == 1], ddof=1) - np.std(orders[rain == 0], ddof=1))
    return gaps


@task.gaps.correct
def gaps_by_groupby(mu: Array, sd: Array, rain: Any, rng: Generator) -> Any:
    """NumPy's global generator, and pandas' groups."""
    spreads = pd.DataFrame(np.random.normal(mu, sd).T).groupby(rain).std()
    return spreads.loc[1] - spreads.loc[0]


@task.density.correct
def density_in_a_loop(y: Array, mu: Array, sd: Array) -> Any:
    """A plain loop over the nights that takes out the largest term."""
    result = []
    for i in range(len(y)):
        logs = -0.5 * ((y[i] - mu[:, i]) / sd[:, i]) ** 2 - np.log(sd[:, i] * math.sqrt(math.tau))
        result.append(logs.max() + math.log(np.mean(np.exp(logs - logs.max()))))
    return result


@task.density.correct
def density_with_weights(y: Array, mu: Array, sd: Array) -> Any:
    """The 1 / S goes inside the sum."""
    return special.logsumexp(stats.norm(mu, sd).logpdf(y), axis=0, b=1 / len(mu))


@task.coverage.correct
def covered_in_a_loop(y: Array, mu: Array, sd: Array, level: float) -> Any:
    """A plain loop on the upper tail that returns 0s and 1s."""
    inside = []
    for i in range(len(y)):
        above = special.ndtr((mu[:, i] - y[i]) / sd[:, i]).mean()
        inside.append(1 if (1 - level) / 2 < above < (1 + level) / 2 else 0)
    return inside
