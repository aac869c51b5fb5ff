"""The cities from which Lab 6's cases are dealt. `bayeslab bank lab06` writes them."""

from typing import Any

import numpy as np

from autograder.rule import Generator
from labkit.design import design_matrix
from labkit.lab06_case import DISTRICTS, NIGHTS, City, history

from .case_solutions import by_residuals, early_errors, located, peeking, raw_orders
from .test_case import GAP_WITHIN, MODEL, analyse, case

EFFECTS = np.array([470, 5, -0.2, 55, 45, 130, 35])
CHANGED, CAMPAIGN, NOISY = range(3)  # and the fourth district is plain


@case.bank(size=48)
def entry(rng: Generator) -> dict[str, Any] | None:
    size, day = len(DISTRICTS), np.arange(1, NIGHTS + 1)
    season = 4 * np.sin(2 * np.pi * (day / 365 + rng.random()))
    temp_c, rain = np.round(season + rng.uniform(-8, 8, NIGHTS)), rng.random(NIGHTS) < 0.4
    night, launch = rng.integers(60, 160, 2)
    chances = np.full((size, NIGHTS), 0.25)
    chances[CAMPAIGN] = rng.permutation([0.04, 0.96])[(day >= launch).astype(int)]
    subsidy = rng.random(chances.shape) < chances
    effects = EFFECTS * rng.uniform(0.85, 1.15, (size, len(EFFECTS)))
    effects[CAMPAIGN, 5] = rng.uniform(190, 220)
    sds = rng.uniform(38, 50, size)
    sds[NOISY] = rng.uniform(105, 115)
    designs = [design_matrix(history(day, temp_c, rain, own), MODEL) for own in subsidy]
    means = np.array([X @ own for X, own in zip(designs, effects, strict=True)])
    means[CHANGED] += rng.choice([-1, 1]) * rng.uniform(2.2, 3) * sds[CHANGED] * (day >= night)
    orders = rng.normal(means, sds[:, None]).round()
    tables = (history(row, temp_c, rain, own) for row, own in zip(orders, subsidy, strict=True))
    if orders.min() < 50 or not _fair(City(dict(zip(DISTRICTS, tables, strict=True))), night, rng):
        return None
    order = rng.permutation(size)  # so that the row tells nothing
    small = {"temp_c": temp_c, "rain": rain, "subsidy": subsidy[order]}
    small = {name: values.astype(np.int8) for name, values in small.items()}
    return {"orders": orders[order].astype(np.int16), **small}


def _fair(city: City, night: int, rng: Generator) -> bool:
    """Whether every way of looking finds the same night, and the lures work."""
    facts, changed = analyse(city), DISTRICTS[CHANGED]
    errors = {origin: early_errors(city.nights[changed], origin) for origin in (30, 40)}
    seen = [by_residuals(city), *(located({changed: e}, origin) for origin, e in errors.items())]
    return (
        (facts.step.district, facts.step.night) == (changed, night)
        and all(district == changed and abs(at - night) <= 1 for district, at in seen)
        and facts.step.z > 12
        and facts.next_step.z < 3
        and facts.gap > 4 * facts.se
        and raw_orders(city, rng)["district"] == DISTRICTS[CAMPAIGN]
        and abs(peeking(city, rng)["gap"] - facts.gap) > 1.5 * GAP_WITHIN
    )
