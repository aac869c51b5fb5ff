"""The inputs of Lab 4's hidden tests."""

from typing import Any

import numpy as np

from autograder.rule import Array, Domain, Generator
from autograder.rule.domain import integers, reals, size

Study = tuple[int, int, float]


def small_studies(rng: Generator) -> list[Study]:
    """Nothing overflows here. No count is half the trials, and no prior is near the uniform."""
    studies = []
    for share, a in ((0.8, rng.uniform(0.1, 0.6)), (0.3, rng.uniform(2, 6)), (0.65, 25.0)):
        trials = int(rng.integers(45, 90))
        studies.append((round(share * trials), trials, round(a, 2)))
    return studies


def large_studies(rng: Generator) -> list[Study]:
    """Probabilities, Beta functions and Bayes factors beyond the range of a float."""
    studies = []
    for share, a in ((0.53, rng.uniform(2, 6)), (0.04, rng.uniform(0.1, 0.6)), (0.6, 9000.0)):
        trials = int(rng.integers(3000, 5000))
        studies.append((round(share * trials), trials, round(a, 2)))
    return studies


def grid(rng: Generator, rows: int, columns: int) -> tuple[Any, int, Array]:
    """Unsorted counts, none a mirror image of another, and unevenly rising values of a."""
    trials = int(rng.integers(50, 90))
    counts = rng.choice(np.arange(trials // 2 + 2, trials - 8, 2), rows, replace=False)
    counts[rows // 2] = trials - counts[rows // 2]
    a_values = np.geomspace(rng.uniform(0.02, 0.2), rng.uniform(200, 900), columns)
    return counts, trials, a_values * rng.uniform(0.7, 1.4, columns)


def extreme_grid(rng: Generator) -> tuple[Any, int, Array]:
    """More counts than there are colours, and both ends of every range."""
    counts = np.array([5000, *rng.choice(np.arange(2510, 4990, 20), 10, replace=False), 0])
    return counts, 5000, np.array([0.001, rng.uniform(0.002, 0.009), 3, 40, 10_000])


def _studies(most: int, *including: Study) -> Domain:
    return Domain(
        _trials=integers(1, most),
        successes=lambda _trials: integers(0, _trials),
        trials=lambda _trials: _trials,
        a=reals(0.001, 10_000 if most > 100 else 50, also=[1]),
        including=including,
    )


tiny_studies = _studies(12, (0, 1, 0.5), (1, 1, 2), (4, 8, 3.0))
any_study = _studies(
    5000, *((successes, 5000, a) for successes in (0, 1, 2500, 5000) for a in (0.001, 10_000))
)
any_grid = Domain(
    rows=size(1, 45),
    columns=size(1, 112),
    _trials=integers(1, 5000),
    counts=lambda _trials: integers(0, _trials, "rows"),
    trials=lambda _trials: _trials,
    a_values=reals(0.001, 10_000, "columns"),
    including=[(np.array([2600, 0, 5000, 2600]), 5000, np.array([10_000, 0.001, 3]))],
)
