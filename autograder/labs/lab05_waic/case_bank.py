"""The cities from which Lab 5's cases are dealt. `bayeslab bank lab05` writes them."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

import reference
from autograder.rule import Array, Generator
from labkit.lab05_case import FEEDS, City

from .case_solutions import SUBSETS, by_searching, least_squares, most_alike, one_at_a_time
from .test_case import analyse, case, pointwise_elpd, stands_out

NIGHTS = 200
MARGIN = 0.2  # in elpd: rounding a student's scaled orders moves each loss a little


@case.bank(size=56)
def entry(rng: Generator) -> dict[str, Any]:
    """How many pairs are more alike than the twins is chosen first, so that no rank is a tip."""
    wanted = rng.integers(1, 5)
    while True:
        orders, readings = _simulated(rng)
        alike = np.triu(np.abs(np.corrcoef(readings)), 1)
        if np.sum(alike > alike[2, 3]) != wanted:
            continue
        city = City(pd.DataFrame({"orders": orders, **dict(zip(FEEDS, readings, strict=True))}))
        with (
            warnings.catch_warnings(action="error", category=reference.ReliabilityWarning),
            suppress(reference.ReliabilityWarning),
        ):
            if _fair(city, rng):
                break
    # Shuffled, so that the row tells nothing.
    return {"orders": orders.astype(np.int16), "readings": rng.permutation(readings).astype("i1")}


def _simulated(rng: Generator) -> tuple[Array, Array]:
    """An essential feed, a second one or a third idler, the twins, two idlers, and an echo."""
    # Readings without long tails, so that no night has the leverage to upset WAIC.
    needed, second, shared, idle, *blur = rng.uniform(-1.73, 1.73, (9, NIGHTS))
    twins = shared + rng.uniform(0.12, 0.3) * np.array(blur[:2])
    idlers = idle + rng.uniform(0.05, 0.22, (2, 1)) * np.array(blur[2:4])
    apart = rng.uniform(0.22, 0.5)
    echo = np.sqrt(1 - apart**2) * needed + apart * blur[4]
    # The closer its echo, the more a feed must matter to stay essential.
    effects = rng.uniform(26, 42, 3) * [0.6 / apart, rng.random() < 0.6, 1]
    if effects[1] == 0:
        second = idle + rng.uniform(0.05, 0.3) * second
    noise = 50 * rng.standard_normal(NIGHTS).clip(-2.6, 2.6)
    orders = np.round(600 + effects @ [needed, second, shared] + noise)
    return orders, np.round(14 * np.array([needed, second, *twins, *idlers, echo]))


def _fair(city: City, rng: Generator) -> bool:
    """Whether a search of all models finds the same, with a margin, and the two lures work."""
    facts, y = analyse(city), city.nights["orders"].to_numpy(float)
    found = list(facts.essential.feeds), [facts.twins.feeds]
    if not stands_out(facts, MARGIN) or facts.twins.feeds != FEEDS[2:4]:
        return False
    if not set(most_alike(city, rng)["twins"]) <= {FEEDS[1], *FEEDS[4:6]}:
        return False
    if FEEDS[6] not in one_at_a_time(city, rng)["essential"]:
        return False
    waic = {feeds: pointwise_elpd(city.design(feeds), y).sum() for feeds in SUBSETS}
    score = least_squares(city)
    loo = {feeds: score(feeds).sum() for feeds in SUBSETS}
    return all(by_searching(totals, gap) == found for totals in (waic, loo) for gap in (1.5, 12))
