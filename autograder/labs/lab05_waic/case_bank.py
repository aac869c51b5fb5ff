"""The cities from which Lab 5's cases are dealt. `bayeslab bank lab05` writes them."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

import reference
from autograder.rule import Generator
from labkit.lab05_case import FEEDS, City

from .case_solutions import SUBSETS, by_searching, least_squares, most_alike, one_at_a_time
from .test_case import analyse, case, pointwise_elpd, stands_out

NIGHTS = 200


@case.bank(size=56)
def entry(rng: Generator) -> dict[str, Any] | None:
    # Readings without long tails, so that no night has the leverage to upset WAIC.
    needed, second, shared, idle, *blur = rng.uniform(-1.73, 1.73, (9, NIGHTS))
    twins, idlers = shared + 0.14 * np.array(blur[:2]), idle + 0.07 * np.array(blur[2:4])
    readings = np.array([needed, second, *twins, *idlers, 0.8 * needed + 0.6 * blur[4]])
    readings = np.round(14 * readings)
    effects = rng.uniform(26, 46, 3) * [1, rng.integers(2), 1]
    noise = 50 * rng.standard_normal(NIGHTS).clip(-2.6, 2.6)
    orders = np.round(450 + effects @ [needed, second, shared] + noise)
    city = City(pd.DataFrame({"orders": orders, **dict(zip(FEEDS, readings, strict=True))}))
    with warnings.catch_warnings(action="error", category=reference.ReliabilityWarning):
        try:
            fair = _fair(city, rng)
        except reference.ReliabilityWarning:
            fair = False
    # Shuffled, so that the row tells nothing.
    stored = {"orders": orders.astype(np.int16), "readings": rng.permutation(readings).astype("i1")}
    return stored if fair else None


def _fair(city: City, rng: Generator) -> bool:
    """Whether a search of all models finds the same, with a margin, and the two lures work."""
    facts, y = analyse(city), city.nights["orders"].to_numpy(float)
    found = list(facts.essential.feeds), [facts.twins.feeds]
    if not stands_out(facts) or facts.twins.feeds != FEEDS[2:4]:
        return False
    if most_alike(city, rng)["twins"] != list(FEEDS[4:6]):
        return False
    if FEEDS[6] not in one_at_a_time(city, rng)["essential"]:
        return False
    waic = {feeds: pointwise_elpd(city.design(feeds), y).sum() for feeds in SUBSETS}
    score = least_squares(city)
    loo = {feeds: score(feeds).sum() for feeds in SUBSETS}
    return all(by_searching(totals, gap) == found for totals in (waic, loo) for gap in (1.5, 12))
