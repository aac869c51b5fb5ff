"""Lab 7's hidden inputs, and the exact values and Monte Carlo errors that go with them."""

import warnings

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy import special

import reference
from autograder.rule import Array, Generator
from labkit.design import chapter_prior, design_matrix


def changing_business(rng: Generator, n_train: int, n_test: int) -> pd.DataFrame:
    """The curve and the interaction vanish after training, so a peek changes the weights."""
    n_days = n_train + n_test
    day_id, temp = np.arange(1, n_days + 1), rng.uniform(-16, 12, n_days).round(2)
    rain, weekend, subsidy = rng.permuted(np.tile(day_id % 2, (3, 1)), axis=1)
    mean = 520 + 7 * temp + 50 * (rain + weekend + subsidy)
    mean += (day_id <= n_train) * (130 * rain * weekend - 0.45 * temp**2)
    orders = rng.normal(mean, 40).round().astype(int)
    columns = {"temp_c": temp, "rain": rain, "weekend": weekend, "subsidy": subsidy}
    return pd.DataFrame({"day_id": day_id, "orders": orders, **columns})


def waic_and_variance(train: pd.DataFrame, model: str, rng: Generator) -> tuple[float, float]:
    """WAIC's exact elpd, and S times the variance of its estimate from S draws."""
    X, y = design_matrix(train, model), train["orders"].to_numpy(float)
    fitted = reference.fit_arrays(X, y, reference.NormalInverseGamma(*chapter_prior(model)))
    with warnings.catch_warnings(action="ignore", category=reference.ReliabilityWarning):
        elpd = reference.exact_waic(fitted).elpd
    # The delta method, on draws of our own: what one draw adds to lppd, less p_waic.
    loglik = fitted.sample(1000, rng).loglik()
    density = np.exp(loglik)
    influence = np.sum(density / density.mean(axis=0) - (loglik - loglik.mean(axis=0)) ** 2, axis=1)
    squares = (influence - influence.mean()) ** 2
    # This variance is itself estimated. Erring low would reject correct answers too often.
    return elpd, float(squares.mean() + squares.std() / np.sqrt(len(squares)))


def model_draws(rng: Generator, n_rows: int) -> tuple[Array, Array]:
    """Four models of three nights, so far apart that any draw shows its model. One has weight 0."""
    centres = rng.uniform(200, 300, 3) + 200 * np.arange(4)[:, None, None]
    draws = centres + rng.uniform(-60, 60, (4, n_rows, 3))
    return draws, rng.permutation([0.55, 0.3, 0.15, 0.0])


def rival_forecasts(rng: Generator, nights: int) -> tuple[Array, reference.NormalMixture]:
    """Three models that disagree. Each one's draws are its own evenly spaced quantiles."""
    weights = np.array([0.65, 0.15, 0.2])
    mu = rng.uniform(300, 700, nights) + np.array([[0], [-130], [110]]) * rng.uniform(
        1, 1.2, nights
    )
    sigma = np.array([[35.0], [70.0], [60.0]]) * rng.uniform(0.7, 1.3, (3, nights))
    grid = special.ndtri((np.arange(500) + 0.5) / 500)
    noise = rng.permuted(np.tile(grid[:, None], (3, 1, nights)), axis=1)
    order = rng.permutation(3)
    exact = reference.NormalMixture(mu[order], sigma[order], weights[order])
    return exact.mu[:, None] + exact.sigma[:, None] * noise, exact


def width_and_variance(draws: Array, exact: reference.NormalMixture) -> tuple[float, float]:
    """The mean width of the 90% intervals, and S times the variance of its estimate."""
    lower, upper = exact.interval(0.9)
    influence = np.mean(
        ((draws > upper) - 0.05) / np.exp(exact.logpdf(upper))
        + ((draws < lower) - 0.05) / np.exp(exact.logpdf(lower)),
        axis=2,
    )
    return float(np.mean(upper - lower)), float(exact.weights @ np.mean(influence**2, axis=1))


def log_densities_at(y: Array, exact: reference.NormalMixture) -> Array:
    return reference.pointwise_loglik(y, exact.mu, exact.sigma)


def mixed_logs(log_densities: Array, weights: Array) -> Array:
    used = weights > 0
    return np.asarray(np.logaddexp.reduce(log_densities[used] + np.log(weights[used, None])))


def specialists(rng: Generator, n_models: int) -> Array:
    """Three models that suit different nights, then a copy of one, then worse versions of each.

    No model is nearly useless: a sound search over log weights can stall on such a model.
    """
    nights, centres = int(rng.integers(50, 80)), np.array([500.0, 620.0, 380.0])
    y = rng.normal(centres[np.digitize(np.arange(nights) / nights, [0.5, 0.8])], 40)
    useful = reference.pointwise_loglik(y, np.tile(centres[:, None], nights), np.full(3, 50.0))
    worse = useful - rng.uniform(0.3, 1.5, useful.shape)
    return rng.permutation(np.vstack([useful, useful[:1], worse])[:n_models])


def _few_models(rows: list[tuple[int, int, int]], nights: int) -> tuple[Array, Array]:
    table = np.array(rows, dtype=float)
    table[0, 0] += 1
    return -table[:, 1 : 1 + nights], table[:, 0] / table[:, 0].sum()


_row = st.tuples(st.integers(0, 5), st.integers(1, 30), st.integers(1, 30))
few_models = st.builds(_few_models, st.lists(_row, min_size=2, max_size=4), st.integers(1, 2))
