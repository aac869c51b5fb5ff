"""Lab 2's hidden tests."""

from typing import Any

import numpy as np
from hypothesis import strategies as st
from scipy import special

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, read
from reference import statistics

replicate = Task("replicate", "Replicate the data")
largest = Task("busiest_night", "The busiest night")
quantile = Task("rainy_quantile", "A busy rainy night")
pairs = Task("peak_pairs", "Peak nights in a row")
p_value = Task("p_value", "The posterior predictive p-value")
picture = Task("plot_check", "Draw the check", plots=True)
gap = Task("sd_gap", "The gap in spread")

SCATTER = "the normal scores of each replicate's scatter"


class Posterior:
    """A posterior from very few nights, so that the nights of a replicate depend on each other."""

    def __init__(self, rng: Generator, nights: int) -> None:
        self.X = np.column_stack([np.ones(nights), rng.normal(0.5, 1, nights)])
        b, V = rng.uniform([400, 20], [700, 60]), [[1.2, -0.3], [-0.3, 0.5]]
        self.exact = reference.NormalInverseGamma(b, V, 1.25, rng.uniform(2e3, 5e3))
        self._root = np.linalg.cholesky(V)

    def draw(self, n_draws: int, rng: Generator) -> tuple[Array, Array]:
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


@replicate.stochastic(3.5)
def test_replicates_follow_the_model(answer: Answer, rng: Generator) -> None:
    """Replicates are independent, and the nights of each share one posterior draw"""
    nights, n_replicates = int(rng.integers(10, 15)), int(rng.integers(1400, 1600))
    posterior = Posterior(rng, nights)
    orders = answer(posterior.draw, posterior.X, n_replicates, rng)
    scores = posterior.scores(read.array(orders, (n_replicates, nights)))
    # So far out, the scores' statistics are too erratic to point to a cause.
    if np.median(scores[SCATTER]) > 3.5:
        expect.that(False, "The nights scatter around their means far more than sigma allows.")
        return
    for label, values in scores.items():
        expect.standard_normal(label, values)


@replicate.repeats_differ(0.5)
def test_replicates_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call gives new replicates"""
    posterior = Posterior(rng, 4)
    return posterior.draw, posterior.X, 2, rng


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


@largest.exact()
def test_busiest_night(answer: Answer, rng: Generator) -> None:
    """It is the largest value in each row"""
    for orders in tables(rng):
        expect.close("The busiest night of each data set", answer(orders), orders.max(axis=-1))


@quantile.exact()
def test_rainy_quantile(answer: Answer, rng: Generator) -> None:
    """It is the linearly interpolated quantile of each row's rainy nights"""
    levels = 0.9, round(rng.uniform(0.12, 0.38), 3), round(rng.uniform(0.6, 0.8), 3)
    for table, level in zip(tables(rng), levels, strict=True):
        orders, rain = rainy(rng, table)
        exact = statistics.group_quantile(rain, level)(orders)
        expect.close("The rainy quantile of each data set", answer(orders, rain, level), exact)


def expect_pairs(answer: Answer, orders: Array, capacity: float) -> None:
    exact = statistics.consecutive_above(capacity)(orders)
    expect.close("The number of pairs in each data set", answer(orders, capacity), exact)


@pairs.exact(1.5)
def test_pairs_in_long_data_sets(answer: Answer, rng: Generator) -> None:
    """It counts every neighbouring pair of peak nights, overlapping ones too"""
    for orders in tables(rng):
        expect_pairs(answer, orders, np.round(orders.mean()) + 0.5)


def as_table(rows: list[list[int]], capacity: int) -> tuple[Array, float]:
    """The last two rows are all peaks, and all exactly at capacity."""
    nights = min(map(len, rows))
    steps = np.array([*(row[:nights] for row in rows), [1] * nights, [0] * nights])
    return capacity + 10.0 * steps, float(capacity)


short_rows = st.lists(st.lists(st.integers(-1, 2), min_size=2, max_size=6), min_size=1, max_size=3)


@pairs.exact(0.5, examples=st.builds(as_table, short_rows, st.integers(600, 800)))
def test_pairs_in_short_data_sets(answer: Answer, example: tuple[Array, float]) -> None:
    """It is right at both ends of a row, and for nights exactly at capacity"""
    expect_pairs(answer, *example)


def expect_p_value(answer: Answer, replicated: Any, observed: float) -> None:
    exact = reference.predictive_check([observed], replicated[:, None], np.max)
    expect.close("The p-value", answer(replicated, observed), exact.p_value)


@p_value.exact(1)
def test_p_value_without_ties(answer: Answer, rng: Generator) -> None:
    """It is the share of replicates in the upper tail"""
    for shift in (rng.uniform(-1.5, -0.7), rng.uniform(0.7, 1.5), 9):
        replicated = rng.normal(800, 30, int(rng.integers(200, 400)))
        expect_p_value(answer, replicated, 800 + 30 * shift)


@p_value.exact(1)
def test_p_value_with_ties(answer: Answer, rng: Generator) -> None:
    """Replicates that equal the observed value are counted"""
    for mean, observed in ((rng.uniform(1.2, 2), 1), (rng.uniform(2, 3), 4), (0.7, 0)):
        expect_p_value(answer, rng.poisson(mean, int(rng.integers(200, 400))), observed)


def drawn(answer: Answer, rng: Generator, size: int, name: str) -> tuple[Array, float, Any]:
    """Skewed values, an observed value in their tail, and what the answer draws for them."""
    replicated = rng.uniform(300, 700) + rng.gamma(4, 8, size)
    observed = float(np.quantile(replicated, rng.uniform(0.85, 0.95)))
    return replicated, observed, read.axes(answer(replicated, observed, name))[0]


def is_histogram(bars: Array, values: Array) -> bool:
    """Allows gaps between bars, a shaded band, and a tail painted over in another colour."""
    bars = bars[np.isclose(bars[:, 2], np.median(bars[:, 2]), rtol=1e-3)] if len(bars) else bars
    centres, bar = np.unique(np.round(bars[:, 0] + bars[:, 2] / 2, 7), return_inverse=True)
    heights = np.zeros(len(centres))
    np.maximum.at(heights, bar, bars[:, 1] + bars[:, 3])
    if len(centres) < 5 or heights.sum() <= 0:
        return False
    bins = np.searchsorted((centres[1:] + centres[:-1]) / 2, values)
    counts = np.bincount(bins, minlength=len(centres))
    return bool(np.allclose(heights / heights.sum() * len(values), counts, atol=1.5))


@picture.exact(1)
def test_histogram(answer: Answer, rng: Generator) -> None:
    """The bars are a histogram of the replicated values"""
    replicated, _, ax = drawn(answer, rng, 500, "busiest night")
    expect.that(len(ax["bars"]) >= 5, "The picture should have at least five bars.")
    expect.that(
        is_histogram(ax["bars"], replicated),
        "The bars' heights do not follow the number of replicated values in each bin.",
    )


@picture.exact(1)
def test_observed_line(answer: Answer, rng: Generator) -> None:
    """A vertical line marks the observed value, on an axis that is named"""
    for name in ("rainy quantile", "gap in spread"):
        _, observed, ax = drawn(answer, rng, 60, name)
        upright = [xy[0, 0] for xy in ax["curves"] if len(xy) > 1 and np.ptp(xy[:, 0]) == 0]
        lines = np.array([*ax["vertical"], *upright], float)
        expect.that(len(lines), "The picture has no vertical line.")
        if len(lines):
            nearest = lines[np.argmin(np.abs(lines - observed))]
            expect.close("The position of the vertical line", nearest, observed)
            expect.that(name in ax["xlabel"].lower(), "The x axis should be labelled `name`.")


@gap.exact()
def test_sd_gap(answer: Answer, rng: Generator) -> None:
    """It is each row's rainy sd minus its dry sd, with the divisor m - 1"""
    for table in tables(rng):
        orders, rain = rainy(rng, table)
        exact = statistics.sd_gap(rain)(orders)
        expect.close("The gap in each data set", answer(orders, rain), exact, atol=1e-7)
