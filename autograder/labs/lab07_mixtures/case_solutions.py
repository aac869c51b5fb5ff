"""Sound and wrong routes through Lab 7's case."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy import special, stats

from autograder.rule import Array, Generator
from labkit.lab07_case import FIRMS, City

from .test_case import TEST, TRAIN, case

Found = dict[str, Any]
GRID = np.linspace(0.01, 0.99, 99)


def scores(city: City) -> Array:
    """Log densities, with a row for each firm."""
    means = np.array([city.nights[firm] for firm in FIRMS])
    sds = np.array([[city.sds[firm]] for firm in FIRMS])
    return np.asarray(stats.norm.logpdf(city.nights["orders"].to_numpy(), means, sds))


def on_a_grid(logs: Array, pair: Sequence[int], nights: slice = TRAIN) -> tuple[float, float]:
    """The pair's best total, and the first one's weight there."""
    first, second = np.exp(logs[list(pair), nights])
    totals = np.log(np.outer(GRID, first) + np.outer(1 - GRID, second)).sum(axis=1)
    return totals.max(), GRID[totals.argmax()]


def best_pair(logs: Array, including: int | None = None) -> tuple[int, int]:
    pairs = (pair for pair in combinations(range(len(FIRMS)), 2) if including in (None, *pair))
    return max(pairs, key=lambda pair: on_a_grid(logs, pair))


def report(logs: Array, pair: Sequence[int], weight: float, nights: slice = TEST) -> Found:
    mixture = special.logsumexp(logs[list(pair)], b=[[weight], [1 - weight]], axis=0)
    gaps = (mixture - logs[logs[:, TRAIN].sum(axis=1).argmax()])[nights]
    gain = {"gain": gaps.sum().round(1), "gain_se": np.sqrt(len(gaps) * gaps.var()).round(1)}
    return {"pair": [FIRMS[row] for row in pair], "weight": round(weight, 2), **gain}


def stacked_on(city: City, nights: slice, scored: slice = TEST) -> Found:
    logs = scores(city)
    pair = best_pair(logs)
    return report(logs, pair, on_a_grid(logs, pair, nights)[1], scored)


@case.sound()
def every_pair(city: City, rng: Generator) -> Found:
    """Every pair is tried, on a grid of weights"""
    return stacked_on(city, TRAIN)


@case.sound()
def all_six(city: City, rng: Generator) -> Found:
    """All six are stacked by sharing the credit, and then the two heaviest alone"""

    def share(densities: Array) -> Array:
        weights = np.full(len(densities), 1 / len(densities))
        for _ in range(100):
            weights = weights * (densities @ (1 / (weights @ densities))) / densities.shape[1]
        return weights

    logs = scores(city)
    densities = np.exp(logs[:, TRAIN])
    pair = sorted(share(densities).argsort()[-2:])
    return report(logs, pair, share(densities[pair])[0])


@case.wrong(
    "The two best firms may be right on the same nights, and then the second adds nothing. Score "
    "the mixture, and not its members."
)
def top_two(city: City, rng: Generator) -> Found:
    """The two firms that are best alone are hired"""
    logs = scores(city)
    pair = sorted(logs[:, TRAIN].sum(axis=1).argsort()[-2:])
    return report(logs, pair, on_a_grid(logs, pair)[1])


@case.wrong("The best pair need not include the best firm. Try the other pairs too.")
def greedy(city: City, rng: Generator) -> Found:
    """The best firm is hired first, and then its best partner"""
    logs = scores(city)
    pair = best_pair(logs, including=logs[:, TRAIN].sum(axis=1).argmax())
    return report(logs, pair, on_a_grid(logs, pair)[1])


@case.wrong("The weights are part of the forecast. Settle them on the training nights alone.")
def all_nights(city: City, rng: Generator) -> Found:
    """The weights are fitted to all the nights"""
    return stacked_on(city, slice(None))


@case.wrong("The weights are part of the forecast. Settle them on the training nights alone.")
def hindsight(city: City, rng: Generator) -> Found:
    """The weights are fitted to the test nights"""
    return stacked_on(city, TEST)


@case.wrong("The nights that chose the mixture flatter it. Measure its gain on the test nights.")
def scored_on_training(city: City, rng: Generator) -> Found:
    """The gain is measured on the training nights"""
    return stacked_on(city, TRAIN, scored=TRAIN)


@case.wrong(
    "Both forecasts are scored on the same nights, so their errors are linked. Take the sd of the "
    "nightly differences."
)
def unpaired(city: City, rng: Generator) -> Found:
    """The two totals' standard errors are combined as if independent"""
    logs, found = scores(city), stacked_on(city, TRAIN)
    first, second = np.exp(logs[[FIRMS.index(firm) for firm in found["pair"]], TEST])
    mixture = np.log(found["weight"] * first + (1 - found["weight"]) * second)
    single = logs[logs[:, TRAIN].sum(axis=1).argmax(), TEST]
    return found | {"gain_se": np.sqrt(len(single) * (mixture.var(ddof=1) + single.var(ddof=1)))}
