"""Lab 5's case: seven paid feeds of data, not all of them worth paying for."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.cases import Bank, Cases, Stream
from labkit.design import Array
from labkit.forms import Number, Several
from labkit.model import Posterior

FEEDS = ("aster", "birch", "cedar", "dahlia", "elm", "fern", "gorse")
BANK = Bank(__file__)


@dataclass(frozen=True)
class City:
    nights: pd.DataFrame  # orders, and each feed's reading on the day before

    @property
    def feeds(self) -> list[str]:
        return list(FEEDS)

    def design(self, feeds: Iterable[str]) -> Array:
        """A row for each night: the intercept, and these feeds."""
        names = [feeds] if isinstance(feeds, str) else dict.fromkeys(feeds)
        columns = [self.nights[name].to_numpy(float) for name in names]
        return np.column_stack([np.ones(len(self.nights)), *columns])

    def draw_means(
        self, feeds: Iterable[str], n_draws: int, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Draws of each night's mean, (n_draws, nights), and of sigma, under a vague prior."""
        X, y = self.design(feeds), self.nights["orders"].to_numpy(float)
        V = np.asarray(np.linalg.inv(X.T @ X), float)
        b = V @ X.T @ y
        posterior = Posterior("feeds", b, V, len(y) / 2, float(np.sum((y - X @ b) ** 2)) / 2)
        beta, sigma = posterior.draw(n_draws, rng)
        return beta @ X.T, sigma


def _city(stream: Stream) -> City:
    entry = stream.choice(BANK)
    order = stream.permutation(len(entry["orders"]))
    orders = np.round(stream.uniform(0.9, 1.3) * entry["orders"][order]) + stream.integers(0, 200)
    columns = {"orders": orders.astype(int)}
    for name, row in zip(FEEDS, stream.permutation(len(FEEDS)), strict=True):
        unit = stream.choice([-2, -1, 1, 2, 5])
        columns[name] = unit * entry["readings"][row, order].astype(int) + stream.integers(300, 600)
    return City(pd.DataFrame(columns))


my_case = Cases(
    "lab05",
    _city,
    essential=Several(*FEEDS),
    essential_loss=Number(),
    twins=Several(*FEEDS),
    twins_loss=Number(),
    twins_se=Number(0),
)
