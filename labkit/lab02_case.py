"""Lab 2's case: a city whose model has one of five faults."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.cases import Bank, Cases, Stream
from labkit.forms import Choice, Number

FAULTS = ("echo", "growth", "hangover", "heat", "surges")
COLUMNS = ["temp_c", "rain", "weekend", "subsidy"]
BANK = Bank(__file__)


def table(orders: Any, conditions: Any) -> pd.DataFrame:
    return pd.DataFrame(np.vstack([orders, conditions]).T.astype(int), columns=["orders", *COLUMNS])


def _nights(stream: Stream) -> pd.DataFrame:
    entry = stream.choice(BANK)
    orders = stream.uniform(0.8, 1.25) * entry["orders"] + stream.integers(0, 60)
    return table(np.round(orders), entry["conditions"])


my_case = Cases("lab02", _nights, fault=Choice(*FAULTS), size=Number(), limit=Number())
