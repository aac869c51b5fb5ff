"""Lab 7's case: six firms' forecasts, and money for two."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.cases import Bank, Cases, Stream
from labkit.forms import Number, Several

FIRMS = ("aster", "birch", "cedar", "dahlia", "elm", "fern")
BANK = Bank(__file__)


@dataclass(frozen=True)
class City:
    nights: pd.DataFrame  # day_id, the orders, and the mean that each firm forecast
    sds: dict[str, float]  # the sd that each firm gives to all its forecasts


def _city(stream: Stream) -> City:
    entry = stream.choice(BANK)
    unit, day_id = stream.uniform(3, 5), np.arange(1, entry["misses"].shape[1] + 1)
    usual = stream.uniform(900, 1200) + 200 * ((day_id - 1) % 7 >= 5)
    orders = np.round(stream.normal(usual, 110)).astype(int)
    columns, sds = {"day_id": day_id, "orders": orders}, {}
    for firm, row in zip(FIRMS, stream.permutation(len(FIRMS)), strict=True):
        columns[firm] = orders + np.round(unit * entry["misses"][row].astype(float)).astype(int)
        sds[firm] = float(np.round(unit * float(entry["sds"][row])))
    return City(pd.DataFrame(columns), sds)


my_case = Cases(
    "lab07", _city, pair=Several(*FIRMS), weight=Number(0, 1), gain=Number(), gain_se=Number(0)
)
