"""Lab 3's case: six kinds of night, one of which changes the noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labkit.cases import Bank, Cases, Stream
from labkit.design import Array
from labkit.forms import Choice, Number, Numbers

KINDS = ("rain", "subsidy", "football", "concert", "roadworks", "exams")
BANK = Bank(__file__)


@dataclass(frozen=True)
class City:
    nights: pd.DataFrame  # orders, temp_c, and 0 or 1 for each of KINDS
    tomorrow: pd.DataFrame  # one row, without orders

    @property
    def prior(self) -> dict[str, Any]:
        sd0 = np.array([200.0, 6, *[150] * len(KINDS)])
        return {"b0": np.r_[500, np.zeros(len(sd0) - 1)], "sd0": sd0, "a0": 4.0, "d0": 3 * 60.0**2}

    @staticmethod
    def design(table: pd.DataFrame) -> Array:
        """A row for each night: the intercept, the temperature, and the six kinds."""
        columns = [table[name].to_numpy(float) for name in ("temp_c", *KINDS)]
        return np.column_stack([np.ones(len(table)), *columns])


def table(temp_c: Any, kinds: Any, **more: Any) -> pd.DataFrame:
    columns = {**more, "temp_c": temp_c, **dict(zip(KINDS, kinds, strict=True))}
    return pd.DataFrame({name: np.asarray(values, int) for name, values in columns.items()})


def _city(stream: Stream) -> City:
    entry = stream.choice(BANK)
    orders = np.round(stream.uniform(0.9, 1.3) * entry["orders"]) + stream.integers(0, 200)
    nights = table(entry["temp_c"], entry["kinds"][stream.permutation(len(KINDS))], orders=orders)
    return City(nights, table(stream.integers(-8, 9, 1), stream.integers(0, 2, (len(KINDS), 1))))


my_case = Cases("lab03", _city, driver=Choice(*KINDS), sds=Numbers(2, 0), capacity=Number(0))
