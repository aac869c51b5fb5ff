"""The inputs of Lab 0's hidden tests."""

import numpy as np

from autograder.rule import Array, Domain, Generator
from autograder.rule.domain import PAST_CAPS, generator, reals, size

Regression = tuple[Array, Array, Array, Array, float, float]


def wide_sigma(rng: Generator, count: int) -> Array:
    return rng.uniform(40, 70) * np.exp(0.6 * rng.standard_normal(count))


def correlated_scale(rng: Generator, terms: int) -> Array:
    """Strong correlations and unequal variances, so that L L' is far from L' L."""
    lags = np.abs(np.subtract.outer(np.arange(terms), np.arange(terms)))
    sds = np.geomspace(0.5, 2, terms) * rng.uniform(0.9, 1.1, terms)
    return np.asarray((-rng.uniform(0.7, 0.8)) ** lags * np.outer(sds, sds))


def dense_scale(rng: Generator, terms: int) -> Array:
    """Correlations of both signs, which do not fade with the distance between two terms."""
    loadings = np.resize([1, 1, -1], terms) * rng.uniform(1, 2, terms)
    return np.asarray(np.outer(loadings, loadings) + np.eye(terms))


def unusual_normals(rng: Generator) -> list[tuple[Array, Array, Array]]:
    """b, V and sigma, on which a jitter, a floor or a shortcut in the root of V shows."""
    close = 1 - rng.uniform(1e-4, 2e-4)
    return [
        (rng.normal(0, 9, 4), 1e-13 * dense_scale(rng, 4), np.repeat([1e6, 3e6], 150)),
        (rng.normal(0, 9, 2), np.array([[1, close], [close, 1]]), wide_sigma(rng, 300)),
    ]


def random_design(rng: Generator, rows: int, terms: int) -> Array:
    return np.column_stack([np.ones(rows), rng.normal(0.5, 1, (rows, terms - 1))])


def wide_posterior(rng: Generator, count: int) -> tuple[Array, Array, Array]:
    """x, beta and sigma. The mean is skewed, and busy means are also noisy."""
    x, shared = np.array([1, rng.uniform(1.5, 2.5), -1]), rng.standard_normal(count)
    beta = rng.normal([rng.uniform(400, 600), 40, 20], [30, 15, 20], (count, 3))
    beta[:, 0] += 70 * np.exp(0.5 * shared)
    return x, beta, rng.uniform(45, 55) * np.exp(0.9 * shared)


def two_camps(rng: Generator) -> Array:
    """Means of which 40% are -100, 40% are 100, and one takes their average far beyond both."""
    return rng.permutation(np.repeat([-100, 0, 100, 1e6], [800, 400, 800, 1]))


def regression(rng: Generator, rows: int, terms: int) -> Regression:
    """Few nights and a correlated prior that disagrees with them, so that every term counts."""
    X = random_design(rng, rows, terms)
    y = X @ rng.uniform(20, 90, terms) + rng.normal(0, 30, rows)
    b0, V0 = rng.uniform(100, 200, terms), correlated_scale(rng, terms)
    return X, y, b0, V0, rng.uniform(2, 6), rng.uniform(2e3, 2e4)


def unseen_term(rng: Generator) -> Regression:
    """A term that is 0 on every night keeps its vague prior, which a truncated inverse drops.

    It is unrelated to the other terms, so a sound method loses no accuracy.
    """
    X, y, b0, _, a0, d0 = regression(rng, 8, 3)
    X[:, -1] = 0
    return X, y, b0, np.diag([0.1, 2, 1e9]), a0, d0


def unusual_regressions(rng: Generator) -> list[Regression]:
    """Terms in very different units, which lose no accuracy, and a design of integers.

    The last has a night whose terms are all 0, and a prior with only weak correlations.
    """
    cases = []
    for units in (np.array([1, 1, 5e3]), np.array([1e-4, 1e-4, 1e-4]), np.array([1e4, 1e4, 1e4])):
        X, y, b0, _, a0, d0 = regression(rng, 7, 3)
        cases.append(
            (X * units, y, b0 / units, dense_scale(rng, 3) / np.outer(units, units), a0, d0)
        )
    cases.append(unseen_term(rng))
    X, y, b0, V0, _, _ = regression(rng, 9, 3)
    X[4], V0 = 0, np.eye(3) + rng.uniform(5e-4, 9e-4)
    return [*cases, ((3 * X).astype(int), y, b0, V0, 2, 301)]


# The tasks' whole domains. Draws and design matrices are floats, but orders may be integers.
SIGMA = reals(0.05, 200, "S", floats_only=True)
DESIGN = reals(-3, 3, "n", "p", floats_only=True)

any_gamma = Domain(
    S=size(1, 40),
    a=reals(0.3, 300),
    d=reals(0.05, 9e8),
    n_draws=lambda S: S,
    rng=generator,
    including=[(0.3, 9e8, 800, np.random.default_rng()), (280, 0.06, 200, np.random.default_rng())],
)
any_normal = Domain(
    S=size(1, 4100),
    p=size(1, 8),
    _unit=reals(3e-4, 30),
    _b=reals(-500, 500, "p", floats_only=True),
    b=lambda _b, _unit: _unit * _b,  # in step with V, so that single precision is enough
    V=lambda p, _unit, rng: _unit**2 * correlated_scale(rng, p),
    sigma=SIGMA,
    rng=generator,
)
any_nights = Domain(
    S=size(1, 4100),
    n=size(1, 240),
    p=size(1, 8),
    X=DESIGN,
    beta=reals(-300, 300, "S", "p", floats_only=True),
    sigma=SIGMA,
    rng=generator,
)
any_limits = Domain(
    S=size(1, 700),
    n=size(1, 240),
    orders=reals(-400, 1600, "S", "n"),
    low=reals(-300, 200),
    high=lambda low: reals(low, 1500),
    including=[
        (np.array([[99.999, 500], [100.001, 899.999], [500, 900.001]]), 100, 900),
        (np.array([[0.0, 500], [400, 0], [300, 200]]), 100, 900),  # 0 is implausible, and falsy
        (np.full((2, 256), -5.0), 0, 900),
        (np.linspace(500, 1000, PAST_CAPS)[:, None], 0, 900),
        (np.array([[-1e-13, 0], [0, 0], [0, 1e-13]]), 0, 0),
        # Excesses that cancel, in each data set and on each night. Then limits on one side or none.
        *(
            (np.array([[50.0, 950, 500], [950, 50, 500], [500, 500, 500]]), low, high)
            for low in (100, -np.inf)
            for high in (900, np.inf)
        ),
    ],
)
any_regression = Domain(
    n=size(1, 240),
    p=size(1, 8),
    _scale=reals(0.01, 300),
    X=DESIGN,
    y=reals(-900, 900, "n", floats_only=True),
    b0=reals(-200, 200, "p", floats_only=True),
    V0=lambda p, _scale, rng: _scale * correlated_scale(rng, p),
    a0=reals(0.1, 50),
    d0=reals(1, 2e4),
)
any_draws = Domain(S=size(2, PAST_CAPS), mu=reals(-900, 900, "S", floats_only=True), sigma=SIGMA)
any_decision = Domain(
    S=size(1, PAST_CAPS),
    orders=reals(-100, 900, "S"),
    capacity=reals(-100, 900),
    cost=reals(0.01, 2000),
    loss=reals(0.1, 5000),
    # Either action is right when the expected losses are equal.
    where=lambda orders, capacity, cost, loss: (
        abs(np.mean(orders > capacity) * loss / cost - 1) > 1e-4
    ),
    including=[
        (np.array([649.999, 650, 650.001, 650.3]), 650, 0.4, 0.9),
        (np.array([-1e-13, 0, 1e-13]), 0, 0.2, 0.9),
        *((np.array([600.0, 700]), 650, cost, 0.004) for cost in (0.0019, 0.0021)),
        *((np.arange(3001.0), 2999.5, cost, 3001) for cost in (0.7, 1.4)),
    ],
)
