"""The districts from which Lab 0's cases are dealt. `bayeslab bank lab00` writes them."""

from typing import Any

import numpy as np

from autograder.rule import Array, Generator
from labkit.cases import Stream
from labkit.lab00_case import dealt

from .test_case import analyse, case, implausible

NIGHTS, WEEKS = 14, 52


def conditions(temp_c: Any, rng: Generator) -> Array:
    return np.column_stack([np.round(temp_c), rng.random((len(temp_c), 3)) < [0.5, 0.3, 0.3]])


def priors(rng: Generator) -> dict[str, Array]:
    """A sensible prior, and three that each go wrong in one way."""
    b = np.tile([500.0, 3, -0.2, 30, 30, 20], (4, 1)) * rng.uniform(0.85, 1.15, (4, 6))
    sds = np.tile([90.0, 5, 0.3, 60, 60, 60], (4, 1)) * rng.uniform(0.8, 1.2, (4, 6))
    a, sigma = rng.integers(4, 7, 4), rng.uniform(45, 65, 4)
    sds[1, 2] = rng.uniform(3, 7)  # any curve at all
    b[2, 2] = -rng.uniform(2.2, 4)  # sure of far too steep a curve
    v = (sds / sigma[:, None]) ** 2
    sigma[3] *= rng.uniform(2.6, 4.5)  # its V0 looks like the others', but scales with sigma
    order = rng.permutation(4)  # so that the row tells nothing
    settings = {"b": b, "v": v, "a": a, "d": (a - 1) * sigma**2}
    return {name: values[order].astype(np.float32) for name, values in settings.items()}


@case.bank(size=60)
def entry(rng: Generator) -> dict[str, Any] | None:
    season = -3 - 14 * np.cos(2 * np.pi * np.arange(WEEKS) / WEEKS) + rng.normal(0, 1.5, WEEKS)
    tables = {
        "nights": conditions(rng.integers(-4, 5, NIGHTS), rng),
        "year": conditions(season, rng),
        "tomorrow": conditions(rng.integers(9, 13, 1), rng),
    }
    temp_c, *kinds = tables["nights"].T
    means = rng.uniform(420, 560) + 6 * temp_c - 0.4 * temp_c**2 + rng.uniform(30, 80, 3) @ kinds
    made = {name: table.astype(np.int8) for name, table in tables.items()} | priors(rng)
    made["orders"] = rng.normal(means, rng.uniform(40, 60)).round().astype(np.int16)
    city = dealt(made, Stream("vetting"))
    facts = analyse(city)
    best, second, *_ = np.sort(facts.shares)
    fair = (
        best < 0.02
        and second > 0.12
        and 0.4 < facts.from_parameters < 0.7  # leaving out either part of the variance shows
        and np.sort(implausible(city, city.nights))[2] < 0.02
    )
    return made if fair else None
