"""Lab 6's case: four districts, in one of which demand changed overnight."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labkit.cases import Bank, Cases, Stream
from labkit.forms import Choice, Number, Whole

DISTRICTS = ("North", "East", "South", "West")
NIGHTS = 280
BANK = Bank(__file__)


@dataclass(frozen=True)
class City:
    nights: dict[str, pd.DataFrame]  # each district's own history, as in `load_delivery`


def history(orders: Any, temp_c: Any, rain: Any, subsidy: Any) -> pd.DataFrame:
    day_id = np.arange(1, NIGHTS + 1)
    columns = {"day_id": day_id, "orders": orders, "temp_c": temp_c, "rain": rain}
    columns |= {"weekend": (day_id - 1) % 7 >= 5, "subsidy": subsidy}
    return pd.DataFrame({name: np.asarray(values, int) for name, values in columns.items()})


def _city(stream: Stream) -> City:
    entry, nights = stream.choice(BANK), {}
    for district, row in zip(DISTRICTS, stream.permutation(len(DISTRICTS)), strict=True):
        orders = np.round(stream.uniform(0.9, 1.2) * entry["orders"][row]) + stream.integers(0, 60)
        nights[district] = history(orders, entry["temp_c"], entry["rain"], entry["subsidy"][row])
    return City(nights)


my_case = Cases(
    "lab06",
    _city,
    district=Choice(*DISTRICTS),
    night=Whole(1, NIGHTS),
    gap=Number(),
    se=Number(0),
)
