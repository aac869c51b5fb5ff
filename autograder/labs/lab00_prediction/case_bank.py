"""The districts from which Lab 0's cases are dealt. `bayeslab bank lab00` writes them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from autograder.rule import Array, Generator
from labkit.cases import Stream
from labkit.design import design_matrix
from labkit.lab00_case import ADVISERS, COLUMNS, LIMIT, dealt

from .test_case import analyse, case

NIGHTS, WEEKS, POOL, TRIOS = 14, 52, 3000, 50
Priors = dict[str, Array]  # b, the diagonal v, a and d, with a row for each prior


def conditions(temp_c: Any, rng: Generator) -> Array:
    return np.column_stack([np.round(temp_c), rng.random((len(temp_c), 3)) < [0.5, 0.3, 0.3]])


def pool(rng: Generator) -> Priors:
    """All come from the same ranges. Only its settings together make a prior sensible or not."""
    b = rng.uniform([350, -20, -1.8, 0, 0, 0], [800, 20, 1.2, 60, 60, 60], (POOL, 6))
    least, most = np.log([[50, 3, 0.15, 30, 30, 30], [130, 16, 1.2, 80, 80, 80]])
    sds = np.exp(rng.uniform(least, most, (POOL, 6)))
    a, sigma = rng.integers(4, 13, POOL).astype(float), rng.uniform(40, 90, POOL)
    return {"b": b, "v": (sds / sigma[:, None]) ** 2, "a": a, "d": (a - 1) * sigma**2}


def design(table: Array) -> Array:
    return design_matrix(pd.DataFrame(table, columns=COLUMNS))


def shares(priors: Priors, table: Array) -> Array:
    X, a, d = design(table), priors["a"][:, None], priors["d"][:, None]
    means, scales = priors["b"] @ X.T, np.sqrt(d / a * (1 + priors["v"] @ (X**2).T))
    tails = special.stdtr(2 * a, np.array([-means, means - LIMIT]) / scales)
    return np.asarray(tails.sum(axis=0).mean(axis=1))


def wildness(priors: Priors) -> Array:
    """What catches the eye: the slope and curve in temperature, the curve's spread, the noise."""
    noise = priors["d"] / (priors["a"] - 1)
    return np.column_stack([np.abs(priors["b"][:, 1:3]), priors["v"][:, 2] * noise, noise])


def advisers(tables: dict[str, Array], rng: Generator) -> Priors | None:
    """A sensible prior, and then three that fail only away from the mild nights.

    Its place among the four in each kind of wildness is chosen first, so that none is a tip.
    """
    priors = pool(rng)
    year, mild, wild = (
        shares(priors, tables["year"]),
        shares(priors, tables["nights"]),
        wildness(priors),
    )
    sensible, others = np.flatnonzero(year < 0.02), np.flatnonzero((year > 0.12) & (mild < 0.02))
    wanted = rng.integers(len(ADVISERS), size=wild.shape[1])
    for _ in range(TRIOS):
        trio = rng.choice(others, len(ADVISERS) - 1, replace=False)
        places = np.sum(wild[trio, None] > wild[sensible], axis=0)
        for row in sensible[np.all(places == wanted, axis=1)][:1]:
            return {name: values[[row, *trio]] for name, values in priors.items()}
    return None


@case.bank(size=60)
def entry(rng: Generator) -> dict[str, Any] | None:
    season = -3 - 14 * np.cos(2 * np.pi * np.arange(WEEKS) / WEEKS) + rng.normal(0, 1.5, WEEKS)
    tables = {
        "nights": conditions(rng.integers(-4, 5, NIGHTS), rng),
        "year": conditions(season, rng),
        "tomorrow": conditions(rng.integers(9, 13, 1), rng),
    }
    if not (priors := advisers(tables, rng)):
        return None
    b, v, a, d = (priors[name][0] for name in "bvad")
    sigma = np.sqrt(d / (a - 1))
    means = design(tables["nights"]) @ rng.normal(b, sigma * np.sqrt(v))
    order = rng.permutation(len(ADVISERS))  # so that the row tells nothing
    made: dict[str, Any] = {
        name: values[order].astype(np.float32) for name, values in priors.items()
    }
    made |= {name: table.astype(np.int8) for name, table in tables.items()}
    made["orders"] = rng.normal(means, sigma).round().astype(np.int16)
    facts = analyse(dealt(made, Stream("vetting")))
    # Leaving out either part of the variance must show.
    return made if 0.4 < facts.from_parameters < 0.7 and made["orders"].min() > 100 else None
