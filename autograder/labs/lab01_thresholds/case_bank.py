"""The cities from which Lab 1's cases are dealt. `bayeslab bank lab01` writes them."""

from typing import Any

import numpy as np
from scipy import optimize

from autograder.rule import Generator
from labkit.design import design_matrix
from labkit.lab01_case import DEPOTS, WEATHER, forecast, history

from .test_case import Risk, case, risk

EFFECTS = np.array([500, 5, -0.25, 80, 90, 60])


@case.bank(size=48)
def entry(rng: Generator) -> dict[str, Any] | None:
    temp_c, rain = rng.integers(-3, 9, 2), np.repeat(rng.integers(2), 2)
    weekend, size = forecast(temp_c, rain), len(DEPOTS)
    effects = EFFECTS * rng.uniform(0.75, 1.25, (size, len(EFFECTS)))
    orders = rng.normal(effects @ design_matrix(WEATHER).T, rng.uniform(48, 62, (size, 1))).round()
    nights = rng.integers(110, 200, size)
    highest = 10 ** rng.uniform(-4.2, -2.4)
    chances = highest * np.array([1, *rng.uniform(0.2, 0.62, size - 1)])
    stock, risks = np.zeros(size), []
    for row, chance in enumerate(chances):
        orders[row, : -nights[row]] = 0  # before the depot opened

        def at(boxes: float, row: int = row) -> Risk:
            return risk("", history(orders[row], nights[row]), weekend, boxes)

        stock[row] = optimize.brentq(lambda b, p=chance: at(b).probability - p, 500, 3000, xtol=0.5)
        risks.append(at(stock[row]))
    if not 1.05 < risks[0].sd / risks[0].probability < 1.7:
        return None
    order = rng.permutation(size)  # so that the row tells nothing
    by_depot = {"orders": orders[order], "nights": nights[order], "stock": stock[order].round()}
    arrays = {**by_depot, "temp_c": temp_c, "rain": rain}
    return {name: values.astype(np.int16) for name, values in arrays.items()}
