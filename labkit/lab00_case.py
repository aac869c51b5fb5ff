"""Lab 0's case: a new district, four advisers' priors, and a capacity to book."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labkit.cases import Bank, Cases, Stream
from labkit.design import Array
from labkit.forms import Choice, Number, Numbers

ADVISERS = ("A", "B", "C", "D")
COLUMNS = ["temp_c", "rain", "weekend", "subsidy"]
LIMIT = 1200  # for a district of size 1
BANK = Bank(__file__)

Prior = tuple[Array, Array, float, float]


@dataclass(frozen=True)
class City:
    nights: pd.DataFrame  # orders and COLUMNS
    year: pd.DataFrame  # one night from each week, without orders
    tomorrow: pd.DataFrame  # one row, without orders
    priors: dict[str, Prior]  # each adviser's b0, V0, a0 and d0
    limit: int  # the most that the kitchens can cook
    idle_cost: int  # for each booked order that does not come
    excess_cost: int  # for each order above the capacity


def dealt(entry: dict[str, Any], stream: Stream) -> City:
    size, idle_cost = stream.integers(8, 16) / 10, stream.integers(2, 9)
    nights, year, tomorrow = (
        pd.DataFrame(entry[name].astype(int), columns=COLUMNS)
        for name in ("nights", "year", "tomorrow")
    )
    nights.insert(0, "orders", np.round(size * entry["orders"]).astype(int))
    priors = [
        (size * b, np.diag(v), float(a), float(size**2 * d))
        for b, v, a, d in zip(*(entry[name].astype(float) for name in "bvad"), strict=True)
    ]
    named = dict(zip(ADVISERS, stream.shuffled(priors), strict=True))
    excess_cost = stream.integers(4 * idle_cost, 10 * idle_cost)
    return City(nights, year, tomorrow, named, round(LIMIT * size), idle_cost, excess_cost)


my_case = Cases(
    "lab00",
    lambda stream: dealt(stream.choice(BANK), stream),
    shares=Numbers(len(ADVISERS), 0, 1),
    adviser=Choice(*ADVISERS),
    capacity=Number(0),
    expected_loss=Number(0),
)
