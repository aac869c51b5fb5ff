"""The cities from which Lab 3's cases are dealt. `bayeslab bank lab03` writes them."""

from typing import Any

import numpy as np
from scipy import stats

from autograder.rule import Generator
from labkit.lab03_case import KINDS, City, table

from .case_solutions import arrays, most_uneven, residuals, sds_by
from .test_case import analyse, case

NIGHTS = 260


@case.bank(size=80)
def entry(rng: Generator) -> dict[str, Any] | None:
    # The noisy nights are the fewer, so that one variance suits neither group.
    rare = rng.random((4, NIGHTS)) < rng.uniform(0.3, 0.4, (4, 1))
    driver, decoy, *idle = rare ^ (rng.random((4, 1)) < 0.4)
    companion = driver ^ (rng.random(NIGHTS) < 0.26)
    # A large effect that comes mostly on the decoy's nights spreads their orders, not their noise.
    large = rng.random(NIGHTS) < np.where(decoy, 0.55, 0.03)
    kinds = np.array([driver, companion, decoy, large, *idle])
    effects = rng.uniform(15, 60, len(KINDS))
    effects[3] = rng.uniform(280, 340)
    sds = rng.uniform(32, 42) * np.where(rare[0], rng.uniform(2.1, 2.6), 1)
    temp_c = rng.integers(-8, 9, NIGHTS)
    orders = rng.normal(380 + 4 * temp_c + effects @ kinds, sds).round()
    city = City(table(temp_c, kinds, orders=orders), table([0], np.zeros((len(KINDS), 1))))
    if rare[0].mean() > 0.4 or not _fair(city):
        return None
    return {
        "orders": orders.astype(np.int16),
        "temp_c": temp_c.astype(np.int8),
        "kinds": rng.permutation(kinds).astype(np.int8),  # so that the row tells nothing
    }


def _fair(city: City) -> bool:
    """Whether the first column wins on any usual split, and the second is its shadow."""
    left, facts = residuals(city), analyse(city)
    splits = (NIGHTS // 2, 165, 3 * NIGHTS // 4, NIGHTS - 55, NIGHTS - 50)
    driver, companion = (city.nights[kind].to_numpy() for kind in KINDS[:2])
    within = [[left[(driver == d) & (companion == c)].std() for c in (0, 1)] for d in (0, 1)]
    return (
        (facts.best.kind, facts.second.kind) == KINDS[:2]
        and facts.best.evidence - facts.second.evidence > 18
        and np.ptp(np.log(facts.best.sds)) > np.log(2)
        and np.ptp(np.log(within), axis=1).max() < 0.2
        and most_uneven(city, arrays(city)[1]) != KINDS[0]
        and all(_lead(city, split) > 3 for split in splits)
        and max(KINDS, key=lambda kind: np.ptp(sds_by(city, kind, left))) == KINDS[0]
    )


def _lead(city: City, split: int) -> float:
    """How far the first column is ahead of the rest, on the nights after the split."""
    X, y = arrays(city)
    errors = y - X @ np.linalg.lstsq(X[:split], y[:split], rcond=None)[0]
    past, scores = City(city.nights[:split], city.tomorrow), []
    for kind in KINDS:
        sds = sds_by(past, kind, errors[:split])[city.nights[kind].to_numpy()[split:]]
        scores.append(np.sum(stats.norm.logpdf(errors[split:], scale=sds)))
    return float(scores[0] - max(scores[1:]))
