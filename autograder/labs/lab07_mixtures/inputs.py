"""Lab 7's hidden inputs, and the exact values and Monte Carlo errors that go with them."""

import warnings

import numpy as np
import pandas as pd
from scipy import special

import reference
from autograder.rule import Array, Domain, Generator
from autograder.rule.domain import reals, size, weights
from labkit.design import chapter_prior, design_matrix

# exp of this is not 0, but has lost nearly all its digits.
NEARLY_UNDERFLOWS = -742

# Nothing here underflows, so that underflow costs only its own check's share. What the notebook
# always holds as floats stays so, because a right answer may work on it in place.
totals = Domain(models=size(1, 12), elpd=reals(-14, 5, "models", floats_only=True))
scored_models = Domain(
    models=size(1, 9),
    nights=size(1, 240),
    log_densities=reals(-14, 3, "models", "nights", floats_only=True),
    weights=weights("models", zeros=False),
)
evidence = Domain(
    models=size(1, 12),
    log_marginals=reals(-10, 4, "models", floats_only=True),
    prior=weights("models", zeros=False),
)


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
    """Five models of three nights, so far apart that any draw shows its model and its row.

    One model has weight 0 and one very little. The values are exact even as float32.
    """
    places = 200 * np.arange(-2, 3)[:, None, None] + 4 * rng.permutation(n_rows)[:, None]
    draws = places + rng.integers(0, 2048, (5, n_rows, 3)) / 1024 + rng.integers(-40, 40, 3)
    return np.asarray(draws, float), rng.permutation([0.55, 0.3, 0.142, 0.008, 0.0])


def rival_forecasts(rng: Generator, nights: int) -> tuple[Array, reference.NormalMixture]:
    """Three models that disagree. Each one's draws are its own evenly spaced quantiles.

    The last night is far more uncertain than the rest, and its interval reaches below 0.
    """
    weights, scale = np.array([0.65, 0.15, 0.2]), np.append(np.ones(nights - 1), 3)
    offsets = np.array([[0], [-130], [110]]) * rng.uniform(1, 1.2, nights)
    mu = np.append(rng.uniform(300, 700, nights - 1), 200) + offsets * scale
    sigma = np.array([[35.0], [70.0], [60.0]]) * rng.uniform(0.7, 1.3, (3, nights)) * scale
    grid = special.ndtri((np.arange(500) + 0.5) / 500)
    noise = rng.permuted(np.tile(grid[:, None], (3, 1, nights)), axis=1)
    order = rng.permutation(3)
    exact = reference.NormalMixture(mu[order], sigma[order], weights[order])
    return exact.mu[:, None] + exact.sigma[:, None] * noise, exact


def uniform_forecast(rng: Generator) -> tuple[Array, Array]:
    """One night, whose mixture is uniform from -0.05 to 0. Two more models have weight 0."""
    share, grid = rng.uniform(0.2, 0.4), (np.arange(1500) + 0.5) / 1500
    draws = np.array([grid - 5, share * grid, share + (1 - share) * grid, grid + 5])
    return 0.05 * (draws[..., None] - 1), np.array([0, share, 1 - share, 0])


def lopsided_forecast(rng: Generator) -> tuple[Array, Array, Array]:
    """Four equally likely rows, so that among hundreds of draws the outer two are the ends.

    Three lie close together, at the bottom on the first night and at the top on the second.
    """
    rows = np.array([0, 0.3, 0.5, 9]) + rng.uniform(0, 0.1, 4)
    rows = rng.permutation(np.column_stack([rows, -2 * rows]))
    return rows.reshape(2, 2, 2), rows.min(axis=0), rows.max(axis=0)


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


def near_twins(rng: Generator) -> Array:
    """Two models so alike that sharing the credit needs about 350 rounds.

    The total is still curved enough for every usual optimiser, with its default settings.
    """
    nights, best = int(rng.integers(170, 190)), rng.uniform(0.8, 0.86)
    contrast = 0.24 * rng.permutation(np.linspace(-1, 1, nights))
    densities = np.array([1 + (1 - best) * contrast, 1 - best * contrast])
    return np.asarray(rng.permutation(np.log(densities)) + rng.uniform(-8, -5, nights))


def slow_loser(rng: Generator) -> Array:
    """A model that is a little worse on every night, and keeps too much after 1,000 rounds."""
    nights = int(rng.integers(200, 210))
    return np.asarray(rng.permutation([[0.0], [-0.004]]) + rng.uniform(-8, -5, nights))


def rare_specialists(rng: Generator) -> Array:
    """Two poor models earn about 0.013 and 0.004, on two nights that surprise them all."""
    nights = int(rng.integers(60, 70))
    logs = rng.uniform(-0.5, 0.5, (3, nights)) - np.array([[0], [3], [3]])
    logs[:, 0], logs[:, -1] = (-41, -35, -41), (-41, -41, -41 + np.log(1.3 * nights))
    return np.asarray(rng.permutation(logs) + rng.uniform(-8, -5, nights))


def needed_once(rng: Generator) -> Array:
    """A model that one night needs. Its weight is below 0.001, and yet worth about 0.04."""
    nights = int(rng.integers(300, 310))
    logs = np.array([np.zeros(nights), rng.uniform(-6.3, -5.7, nights)])
    logs[:, rng.integers(nights)] = -6, np.log(nights / 0.75) - 6
    return np.asarray(rng.permutation(logs) + rng.uniform(-8, -5, nights))


def useless_rivals(rng: Generator) -> Array:
    """Six models that are worse on every night, so that a floor of 1e-5 costs about 0.013.

    None is seldom needed: among so many, a sound search over log weights would lose that one.
    """
    nights = int(rng.integers(230, 240))
    worse = rng.uniform(-0.3, 0.3, (6, nights)) - np.array([1.5, 2, 3, 4, 6, 8])[:, None]
    logs = np.vstack([np.zeros(nights), worse])
    return np.asarray(rng.permutation(logs) + rng.uniform(-8, -5, nights))


def runner_up(rng: Generator) -> Array:
    """Five specialists, and a model that is the best on no night, yet earns much of the weight.

    There are more nights than the notebook's, in runs of equal ones. One run surprises them all.
    """
    runs = np.array([70, 60, 30, 45, 25]) + rng.integers(0, 6, 5)
    densities = 0.05 + np.vstack([np.eye(5), [0.85, 0.85, 0, 0, 0]])
    logs = np.log(densities) + rng.uniform(-8, -5, 5) - [0, 0, 200, 0, 0]
    return np.asarray(rng.permutation(logs).repeat(runs, axis=1))
