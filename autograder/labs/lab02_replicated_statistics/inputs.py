"""The inputs of Lab 2's hidden tests."""

from typing import Any

import numpy as np
from scipy import special

import reference
from autograder.rule import Array, Domain, Generator, expect
from autograder.rule.domain import PAST_CAPS, integers, reals, size

SCATTER = "the normal scores of each replicate's scatter"


class Posterior:
    """A posterior from very few nights, so that the nights of a replicate depend on each other."""

    def __init__(self, rng: Generator, nights: int) -> None:
        self.X = np.column_stack([np.ones(nights), rng.normal(0.5, 1, nights)])
        b, V = rng.uniform([2400, 20], [2700, 60]), [[1.2, -0.3], [-0.3, 0.5]]
        self.exact = reference.NormalInverseGamma(b, V, 1.25, rng.uniform(2e3, 5e3))
        self._root = np.linalg.cholesky(V)
        self.taken = 0

    def draw(self, n_draws: int, rng: Generator) -> tuple[Array, Array]:
        self.taken += n_draws
        # Cheaper than `exact.sample`, since a loop may ask for one draw at a time.
        sigma = np.sqrt(self.exact.d / rng.gamma(self.exact.a, size=n_draws))
        unit = rng.standard_normal((n_draws, 2)) @ self._root.T
        return self.exact.b + sigma[:, None] * unit, sigma

    def scores(self, orders: Array) -> dict[str, Array]:
        """Features of each replicate, turned into N(0, 1) values by their exact distributions."""
        X, exact = self.X, self.exact
        nights, terms = X.shape
        errors, variance, df = orders - X @ exact.b, exact.d / exact.a, 2 * exact.a
        # One night from each replicate, so that these values are independent.
        rows = np.arange(len(orders))
        single = errors[rows, rows % nights] / exact.predictive(X).scale[rows % nights]
        # What no choice of coefficients could explain is pure noise, with an F distribution.
        squares = np.sum((errors - errors @ X @ np.linalg.pinv(X)) ** 2, axis=1)
        spare = nights - terms
        # That scatter says something of sigma, and the average is Student-t given it.
        given = (df * variance + squares) / (df + spare)
        spread = 1 / nights + exact.leverage(X.mean(axis=0, keepdims=True))
        average = errors.mean(axis=1) / np.sqrt(given * spread)
        probabilities = {
            "the normal scores of single nights": special.stdtr(df, single),
            SCATTER: special.fdtr(spare, df, squares / spare / variance),
            "the normal scores of each replicate's average": special.stdtr(df + spare, average),
        }
        return {label: expect.normal_scores(p) for label, p in probabilities.items()}


class NumberedPosterior:
    """Draws so far apart, against their noise, that a replicate shows which one it came from."""

    def __init__(self, rng: Generator, nights: int, terms: int) -> None:
        signs = np.resize([-1, 1], (nights, 1))
        self.X = signs * rng.uniform(0.5, 2, (nights, terms))
        if nights > 100:
            self.X[100:200] = self.X[:100]  # nights of one kind still have noise of their own
        if nights == terms:
            self.X = np.round(self.X).astype(int)  # a design of whole numbers, such as dummies
        self._first, self._step = rng.uniform(1, 9, terms), rng.uniform(15, 20, terms)
        self.taken = 0

    def draw(self, n_draws: int, rng: Generator) -> tuple[Array, Array]:
        self.taken += n_draws
        return self._numbered(np.arange(self.taken - n_draws, self.taken))

    def traced(self, orders: Array) -> tuple[Array, Array]:
        """The number of each replicate's draw, and the nights' z-scores under that draw."""
        step = self.X @ self._step
        numbers = np.round((orders - self.X @ self._first) @ step / (step @ step))
        numbers = numbers.clip(0, max(self.taken - 1, 0))
        beta, sigma = self._numbered(numbers)
        return numbers, (orders - beta @ self.X.T) / sigma[:, None]

    def _numbered(self, numbers: Any) -> tuple[Array, Array]:
        return self._first + numbers[:, None] * self._step, 0.1 * (1 + numbers % 4)


def tables(rng: Generator) -> list[Array]:
    """A long table, a square one, on which the wrong axis raises no error, and a single row."""
    side = int(rng.integers(24, 32))
    shapes = (int(rng.integers(40, 60)), 21), (side, side), (1, 37)
    return [np.round(rng.normal(rng.uniform(500, 800), 90, shape)) for shape in shapes]


def rainy(rng: Generator, orders: Array) -> tuple[Array, Any]:
    """The table with unequal groups of 0s and 1s, whose rainy nights are busier and noisier."""
    nights = orders.shape[1]
    rain = rng.permutation(np.arange(nights) < 0.4 * nights).astype(int)
    return orders + rain * np.round(rng.normal(60, 90, orders.shape)), rain


# The tasks' whole domains. The notebook has 2,000 data sets of 220 nights.
ORDERS, RAIN = reals(-900, 900, "S", "n"), integers(0, 1, "n")
FEW_NIGHTS = np.array([[612, 745, 530, 688], [701, 655, 590, 802]])

any_table = Domain(S=size(1, 2100), n=size(1, 240), orders=ORDERS)
any_level = Domain(
    S=size(1, 2100),
    n=size(2, 240),  # pandas takes a `rain` of length 1 for a list of keys
    orders=ORDERS,
    rain=RAIN,
    level=reals(0, 1, floats_only=True),
    where=lambda rain: rain.any(),
    including=[
        (FEW_NIGHTS, np.array([0, 0, 1, 0]), 0.8),
        (FEW_NIGHTS, np.array([1, 1, 1, 1]), 0.45),
        (np.array([[0.0, 5, 9, 5, 0, 30]]), np.array([1, 1, 0, 1, 1, 1]), 0.4),
    ],
)
any_capacity = Domain(
    S=size(1, 2100),
    n=size(2, 240),
    orders=ORDERS,
    capacity=reals(-600, 600),
    including=[
        (np.array([[650, 650, 651, 650], [651, 651, 650, 650]]), 650),
        (np.array([[650.001, 650.001, 650.3, 649.999, 649.999]]), 650),
        (np.array([[650, 650, 649]]), 649.6),
        (np.full((2, 300), 900.0), 650),
        (np.array([[1e-13, 1e-13, 0, -1e-13]]), 0),
    ],
)
any_statistic = Domain(
    S=size(1, PAST_CAPS),
    replicated=reals(-900, 900, "S"),
    observed=reals(-900, 900),
    including=[
        (np.array([649.999, 650, 650.001, 649.7]), 650),
        (np.array([2e-6, 3e-6, 4e-6]), 3.5e-6),
        (np.array([2e-14, 3e-14, 4e-14]), 3.5e-14),
        (np.array([1, 2, 2, 3, 0]), 2.4),
    ],
)


def _both_kinds_vary(orders: Array, rain: Any) -> bool:
    """In a group that all but agrees, a one-pass variance may come out negative."""
    groups = orders[:, rain == 1], orders[:, rain == 0]
    return all(group.shape[1] > 1 and group.std(axis=1).min() > 0.01 for group in groups)


any_groups = Domain(
    S=size(1, 2100),
    n=size(4, 240),
    orders=ORDERS,
    rain=RAIN,
    where=_both_kinds_vary,
    including=[
        (FEW_NIGHTS, np.array([0, 1, 1, 0])),
        (np.array([[0.0, 0, 0, 4, 8]]), np.array([1, 1, 0, 0, 0])),
        (np.array([[0.0, 0, 0, 4, 8]]), np.array([0, 0, 1, 1, 1])),
    ],
)
