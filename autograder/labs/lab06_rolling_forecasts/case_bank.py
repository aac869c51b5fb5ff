"""The cities from which Lab 6's cases are dealt. `bayeslab bank lab06` writes them."""

from typing import Any

import numpy as np

from autograder.rule import Generator
from labkit.design import design_matrix
from labkit.lab06_case import DISTRICTS, NIGHTS, City, history

from .case_solutions import by_residuals, early_errors, largest_jump, located, peeking
from .test_case import GAP_WITHIN, MODEL, NIGHTS_WITHIN, analyse, case

EFFECTS = np.array([470, 5, -0.2, 55, 45, 130, 35])
CHANGED, NOISY = range(2)
SIZE, DAY = len(DISTRICTS), np.arange(1, NIGHTS + 1)


@case.bank(size=48)
def entry(rng: Generator) -> dict[str, Any]:
    """The changed district's place by its jump in raw orders is chosen first, so none is a tip."""
    wanted = rng.integers(SIZE)
    while True:
        night = int(rng.integers(60, 160))
        made = _simulated(night, rng)
        rows = zip(DISTRICTS, made["orders"], made["subsidy"], strict=True)
        jumps = [largest_jump(orders) for orders in made["orders"]]
        z, raw_night = jumps[CHANGED]
        place = sum(other > z for other, _ in jumps)
        if place != wanted or abs(raw_night - night) <= 2 * NIGHTS_WITHIN:
            continue
        city = City({d: history(y, made["temp_c"], made["rain"], own) for d, y, own in rows})
        if made["orders"].min() >= 50 and _fair(city, night, rng):
            break
    order = rng.permutation(SIZE)  # so that the row tells nothing
    small = {"temp_c": made["temp_c"], "rain": made["rain"], "subsidy": made["subsidy"][order]}
    small = {name: values.astype(np.int8) for name, values in small.items()}
    return {"orders": made["orders"][order].astype(np.int16), **small}


def _simulated(night: int, rng: Generator) -> dict[str, Any]:
    """Any district may have a campaign, which starts or ends and so moves its raw orders."""
    season = 4 * np.sin(2 * np.pi * (DAY / 365 + rng.random()))
    temp_c, rain = np.round(season + rng.uniform(-8, 8, NIGHTS)), rng.random(NIGHTS) < 0.4
    swings = rng.choice([-1, 1], SIZE) * rng.uniform(0.2, 0.46, SIZE) * (rng.random(SIZE) < 0.85)
    launched = rng.integers(45, 215, (SIZE, 1)) <= DAY
    subsidy = rng.random((SIZE, NIGHTS)) < 0.5 + swings[:, None] * np.where(launched, 1, -1)
    effects = EFFECTS * rng.uniform(0.85, 1.15, (SIZE, len(EFFECTS)))
    effects[:, 5] = rng.uniform(130, 280, SIZE)
    sds = rng.uniform(38, 80, SIZE)
    sds[[CHANGED, NOISY]] = rng.uniform([38, 95], [50, 110])
    designs = [design_matrix(history(DAY, temp_c, rain, own), MODEL) for own in subsidy]
    means = np.array([X @ own for X, own in zip(designs, effects, strict=True)])
    means[CHANGED] += rng.choice([-1, 1]) * rng.uniform(2.2, 3) * sds[CHANGED] * (night <= DAY)
    orders = rng.normal(means, sds[:, None]).round()
    return {"orders": orders, "temp_c": temp_c, "rain": rain, "subsidy": subsidy}


def _fair(city: City, night: int, rng: Generator) -> bool:
    """Whether every sound way of looking finds the same night, and peeking shows."""
    facts, changed = analyse(city), DISTRICTS[CHANGED]
    if (facts.step.district, facts.step.night) != (changed, night):
        return False
    if not (facts.step.z > 12 and facts.next_step.z < 3 and facts.gap > 4 * facts.se):
        return False
    errors = {origin: early_errors(city.nights[changed], origin) for origin in (30, 40)}
    seen = [by_residuals(city), *(located({changed: e}, origin) for origin, e in errors.items())]
    return (
        all(district == changed and abs(at - night) <= 1 for district, at in seen)
        and abs(peeking(city, rng)["gap"] - facts.gap) > 1.5 * GAP_WITHIN
    )
