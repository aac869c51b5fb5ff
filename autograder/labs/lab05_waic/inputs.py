"""Lab 5's hidden inputs."""

import numpy as np

import reference
from autograder.rule import Array, Domain, Generator
from autograder.rule.domain import integers, reals, size

Pair = tuple[Array, Array]

# More than the notebook's 4,000 draws and 220 nights, so that a cap on either shows.
MANY_DRAWS, MANY_NIGHTS = 4100, 260

# Four values that `np.allclose` calls equal. Binary fractions keep a one-pass variance exact.
ALIKE = -8192 + np.array([1, 0, 4, 3]) / 64

# exp of this is not 0, but has lost nearly all its digits.
NEARLY_UNDERFLOWS = -742

# No density here underflows, so that underflow costs only its own check's share. What the notebook
# always holds as floats stays so, because a right answer may work on it in place.
nights_and_draws = Domain(
    draws=size(1, MANY_DRAWS),
    nights=size(1, MANY_NIGHTS),
    y=reals(-90, 90, "nights"),
    mu=reals(-90, 90, "draws", "nights", floats_only=True),
    sigma=reals(6, 120, "draws", floats_only=True),
)
logliks, logliks_that_vary = (
    Domain(
        draws=size(fewest, MANY_DRAWS),
        nights=size(1, MANY_NIGHTS),
        loglik=reals(-25, 8, "draws", "nights", floats_only=True),
    )
    for fewest in (1, 2)
)
scored_nights = Domain(
    nights=size(1, MANY_NIGHTS),
    lppd=reals(-40, 4, "nights", also=[-9000], floats_only=True),
    p_waic=reals(0, 1.2, "nights", also=[0.3999999, 0.4, 0.4000001, 3000], floats_only=True),
)
totals = Domain(models=size(1, 12), elpd=reals(-14, 5, "models", floats_only=True))


def wide_draws(rng: Generator, draws: int, nights: int) -> tuple[Array, Array, Array]:
    """Orders, and a posterior so wide that no draw's mean or sigma can stand for another's."""
    centre = rng.uniform(400, 800, nights)
    y = np.round(rng.normal(centre, 50))
    return y, rng.normal(centre, 40, (draws, nights)), rng.uniform(35, 110, draws)


def sharp_draws(rng: Generator, draws: int, nights: int) -> tuple[Array, Array, Array]:
    """Fractions of both signs, and so little noise that the log densities are above 0."""
    y, sigma = np.linspace(-0.02, 0.02, nights), rng.uniform(0.002, 0.02, draws)
    return y, y + sigma[:, None] * rng.uniform(-1.5, 1.5, (draws, nights)), sigma


def wide_loglik(rng: Generator, draws: int, nights: int) -> Array:
    return reference.pointwise_loglik(*wide_draws(rng, draws, nights))


def rivals(rng: Generator, nights: int) -> Pair:
    """Two models that find the same nights hard. The first is better on most."""
    shared = -5 - rng.exponential(1.5, nights)
    return shared, shared - 0.15 - 0.3 * rng.standard_normal(nights)


def unusual_rivals(rng: Generator) -> list[Pair]:
    """Many nights; both signs; a disastrous night among ties; near twins; a steady lead."""
    first, second = rivals(rng, 40)
    second[5:15] = first[5:15]
    first[20] -= rng.uniform(150, 300)
    one, other = rivals(rng, 30)
    twins = one, one + 1e-4 * (other - one)
    pairs = [rivals(rng, MANY_NIGHTS), (one + 6.5, other + 6.5), (first, second), twins]
    return [*pairs, (ALIKE, np.full(4, -8192.0)), (np.full(4, -5.0), ALIKE)]


def drifting_rivals(rng: Generator) -> Pair:
    """The last nights favour the first model, so picks by block or from the start alone show.

    The scores are multiples of 1/8, and so is any true total, unlike an approximation's.
    """
    first, second = np.round(8 * np.array(rivals(rng, MANY_NIGHTS))) / 8
    return first + 3 * (np.arange(MANY_NIGHTS) >= 220), second


few_nights = Domain(
    nights=size(2, 6),
    _first=integers(-12, 0, "nights"),
    _second=integers(-12, 0, "nights"),
    first=lambda _first: _first.astype(float),
    second=lambda _second: _second.astype(float),
    # No gap at all, and the same gap on every night: the standard error is 0.
    including=[(np.zeros(2), np.zeros(2)), (np.array([-1.0, -5, -3]), np.array([-3.0, -7, -5]))],
)
