"""Lab 1's case: five depots, and the small chance that each runs out of boxes."""

from dataclasses import dataclass

import pandas as pd

from labkit.cases import Bank, Cases, Stream
from labkit.datasets import load_delivery
from labkit.forms import Choice, Number, Whole

DEPOTS = ("North", "East", "South", "West", "Centre")
BANK = Bank(__file__)
WEATHER = load_delivery().drop(columns="orders")


@dataclass(frozen=True)
class City:
    nights: dict[str, pd.DataFrame]  # each depot's own history, as in `load_delivery`
    stock: dict[str, int]  # its boxes, one for each order
    weekend: pd.DataFrame  # the forecast for Saturday and Sunday


def history(orders: object, count: int) -> pd.DataFrame:
    """A depot that opened `count` nights ago."""
    return pd.DataFrame({**WEATHER, "orders": orders}).tail(count)


def forecast(temperatures: object, rain: object) -> pd.DataFrame:
    columns = {"temp_c": temperatures, "rain": rain, "weekend": 1, "subsidy": 1}
    return pd.DataFrame(columns, index=["Saturday", "Sunday"])


def _city(stream: Stream) -> City:
    entry = stream.choice(BANK)
    nights, stock = {}, {}
    spare = stream.integers(-12, 13)
    for depot, row in zip(DEPOTS, stream.permutation(len(DEPOTS)), strict=True):
        busier = stream.integers(-30, 31)
        nights[depot] = history(entry["orders"][row].astype(int) + busier, entry["nights"][row])
        stock[depot] = int(entry["stock"][row]) + 2 * busier + spare
    return City(nights, stock, forecast(entry["temp_c"].astype(int), entry["rain"].astype(int)))


my_case = Cases(
    "lab01",
    _city,
    depot=Choice(*DEPOTS),
    probability=Number(0, 1),
    mcse_4000=Number(0, 1),
    decimals_4000=Whole(0, 20),
)
