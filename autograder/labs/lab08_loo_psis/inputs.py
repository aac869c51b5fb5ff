"""Lab 8's hidden inputs."""

import numpy as np
import pandas as pd
from scipy import special

import reference
from autograder.rule import Array, Domain, Generator
from autograder.rule.domain import gapped_weights, reals, size, weights

MANY_DRAWS = 4100  # more than the notebook's, so that a cap shows

# exp of this is not 0, but has lost nearly all its digits.
NEARLY_UNDERFLOWS = -742

# Nothing here overflows, so that overflow costs only its own check's share. Log likelihoods are
# always floats, because a right answer may work on them in place.
_loglik = reals(-12, 4, "draws", also=[-90], floats_only=True)
one_day = Domain(
    draws=size(1, MANY_DRAWS),
    loglik_i=_loglik,
    including=[(np.array([-5.0, -204, -6, -203, -4]),)],  # two draws dominate, unequally
)
weighted_day = Domain(
    draws=size(1, MANY_DRAWS),
    loglik_i=_loglik,
    weights=weights("draws", zeros=False),
    # The draw that fits best has almost no weight, and yet it counts.
    including=[(np.array([-45.0, 5, -44]), np.array([0.25, 1e-21, 0.75]))],
)


def some_days(rng: Generator, count: int) -> pd.DataFrame:
    """So few days that each one matters, and the Student-t is far from normal."""
    temp = rng.uniform(-15, 12, count).round(1)
    flags = {name: rng.permutation(count) % 2 for name in ("rain", "weekend", "subsidy")}
    orders = rng.normal(560 + 6 * temp - 0.6 * temp**2 + 70 * flags["rain"], 70).astype(int)
    return pd.DataFrame({"day_id": np.arange(count) + 1, "orders": orders, "temp_c": temp, **flags})


def awkward_days(rng: Generator) -> pd.DataFrame:
    """Too many days to pass for few, with an outlier, a closed day, equal orders, and twins."""
    days = some_days(rng, 52)
    orders = days["orders"].to_numpy(copy=True)
    orders[3], orders[5], orders[12] = orders[3] + 9000, orders[6], 0
    days["orders"] = orders
    days.iloc[9, 1:] = days.iloc[8, 1:]
    days["day_id"] = 20 + 2 * days["day_id"]  # only the index is promised to count the rows
    return days


def some_loglik(rng: Generator, draws: int, days: int) -> Array:
    """Each day has its own level and its own weight of tail."""
    gaps = rng.uniform(0.5, 2.5, days) + rng.uniform(0.4, 0.9, days) * rng.normal(
        size=(draws, days)
    )
    return -rng.uniform(4, 6, days) - gaps**2 / 2


def awkward_count(rng: Generator, low: int, high: int) -> int:
    """A number of draws whose tail length is not whole before it is rounded up."""
    counts = np.arange(low, high)
    fraction = np.minimum(counts / 5, 3 * np.sqrt(counts)) % 1
    return int(rng.choice(counts[(fraction > 0.1) & (fraction < 0.45)]))


def some_weights(rng: Generator, draws: int, shape: float, *, truncated: bool) -> Array:
    """Shuffled Pareto quantiles, whose largest lie below the fitted ones or else above them."""
    levels = (np.arange(draws) + rng.uniform(0.3, 0.7, draws)) / draws
    weights = 1 + (levels**-shape - 1) / shape
    if truncated:
        weights[:3] = weights[3] * np.array([1.003, 1.002, 1.001])
    else:
        weights[0] *= 3 if shape > 0 else 1.1
    return rng.permutation(weights / weights.sum())


def all_kinds_of_weights(rng: Generator, *, truncated: bool) -> list[Array]:
    """Below 225 draws the tail is a fifth of them, and above it three times their root.

    Both rules come with and without rounding; the tails run from bounded to very heavy; and the
    weights may have any scale. The sizes are ones at which 0.2 * S rounds up just as S / 5 does.
    """

    def weights(draws: int, low: float, high: float) -> Array:
        return some_weights(rng, draws, rng.uniform(low, high), truncated=truncated)

    # A floor under the cutoff shows on these two, whether absolute or a share of the largest.
    tiny, dwarfed = weights(40, 0.3, 0.6) * 2.0**-998, weights(45, 0.3, 0.6)
    dwarfed[dwarfed.argmax()] *= 2.0**400
    return [
        weights(awkward_count(rng, 80, 150), 0.5, 0.9),
        weights(awkward_count(rng, 500, 900), 0.5, 0.9),
        np.sort(weights(25, 0.3, 0.6)) * rng.uniform(200, 900),
        np.sort(weights(200, 0.1, 0.3))[::-1] * rng.uniform(0.1, 0.3),
        weights(400, 1.5, 1.8),
        weights(120, 3, 3.5),
        weights(211, 0.3, 0.6) * 1e-30,
        weights(241, 0.3, 0.6) * 1e9,
        1 + weights(60, 0.3, 0.6) / 100,  # all but equal
        weights(awkward_count(rng, 10_100, 10_300), -0.7, -0.6),
        tiny,
        dwarfed,
    ]


def nearly_exponential(rng: Generator) -> Array:
    """Weights whose k is about 0.0005, where the formula for k = 0 is close, but wrong."""
    levels = rng.permutation(np.arange(300) + rng.uniform(0.3, 0.7, 300)) / 300
    shape = -0.1
    for _ in range(5):
        weights = 1 + (levels**-shape - 1) / shape
        largest = np.sort(weights)[-reference.tail_length(300) - 1 :]
        shape -= 1.25 * (reference.fit_generalized_pareto(largest[1:] - largest[0])[0] - 5e-4)
    return np.asarray(weights / weights.sum())


def days_of_every_kind(rng: Generator, draws: int, days: int) -> Array:
    """Log likelihoods whose tails run from light to very heavy. Every other one is truncated."""
    shapes = np.resize([1.6, -0.6, 0.3, 0.8, 0.6], days) + rng.uniform(-0.1, 0.1, days)
    columns = [some_weights(rng, draws, k, truncated=i % 2 == 1) for i, k in enumerate(shapes)]
    return -np.log(draws * np.column_stack(columns)) - rng.uniform(4, 6, days)


def weighted_draws(rng: Generator) -> tuple[Array, Array, Array]:
    """Busy draws are also noisy and heavy, so no pair can be split and no weight ignored.

    The heavy ones straddle 0, so any special treatment of negative outcomes shows.
    """
    order = rng.permutation(12)
    mu = rng.uniform(-300, -250) + 35 * order + rng.uniform(-5, 5, 12)
    sigma = rng.uniform(7, 9) * 1.35**order
    return mu, sigma, special.softmax(rng.uniform(0.12, 0.16) * order)


def separate_draws(rng: Generator) -> tuple[Array, Array, Array]:
    """Four draws of both signs, so far apart that any outcome shows which was picked."""
    mu = rng.permutation([-3.0, -1, 1, 3]) + rng.uniform(-0.1, 0.1, 4)
    return mu, rng.uniform(0.03, 0.08, 4), rng.permutation([0.6, 0.39, 0.01, 0])


def twin_draws(rng: Generator) -> tuple[Array, Array, Array]:
    """Pairs of draws that share a mean, one with next to no noise. Some pairs have weight 0."""
    weights = np.outer(gapped_weights(rng, 13), [0.4, 0.6]).ravel()
    return np.arange(0, 260, 20, dtype=float).repeat(2), np.resize([1e-6, 1], 26), weights


def far_apart(rng: Generator) -> Array:
    """A column whose extremes are too far apart for exp, though each is near enough the rest."""
    return np.asarray(rng.uniform(-1, 1, 7) - [400, 4, 800, 410, 801, 5, 405])


far_below, far_above = (
    Domain(draws=size(2, 5), loglik_i=reals(level - 30, level + 30, "draws", floats_only=True))
    for level in (-1000, 1000)
)
