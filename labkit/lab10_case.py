"""Lab 10's case: where a lost bike may be, and the family of proposals to search with."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from labkit.cases import Bank, Cases, Stream
from labkit.design import Array
from labkit.forms import Choice, Number, Numbers

BANK = Bank(__file__)
FREEDOM = 4


@dataclass(frozen=True)
class Search:
    """Each mast's place as (east, north), its reading of the distance, and their sd, all in km."""

    masts: Array
    readings: Array
    noise_sd: float

    def log_posterior(self, points: ArrayLike) -> Any:
        """Up to a constant, at one point (east, north) or at each row of an array of them."""
        east, north = _coordinates(points)
        distances = np.hypot(
            east[..., None] - self.masts[:, 0], north[..., None] - self.masts[:, 1]
        )
        return -np.sum((distances - self.readings) ** 2, axis=-1) / (2 * self.noise_sd**2)


class Proposal:
    """A mixture of two Student-t distributions in the plane, each with 4 degrees of freedom.

    `share` of the draws come from `first`. Each part is five numbers: its centre's east and north,
    its scales in those two directions, and its correlation.
    """

    def __init__(self, share: float, first: ArrayLike, second: ArrayLike) -> None:
        if np.shape(first) != (5,) or np.shape(second) != (5,):
            raise ValueError("A part is [east, north, east scale, north scale, correlation].")
        self.share, self.parts = share, np.array([first, second], dtype=float)
        if not 0 <= share <= 1:
            raise ValueError("The share is between 0 and 1.")
        if not (np.all(self.parts[:, 2:4] > 0) and np.all(np.abs(self.parts[:, 4]) < 1)):
            raise ValueError("Scales are positive, and a correlation is between -1 and 1.")

    def draw(self, n_draws: int, rng: np.random.Generator) -> Array:
        """Independent draws, as (draw, 2)."""
        parts = self.parts[(rng.random(n_draws) >= self.share).astype(int)]
        u, v = rng.standard_normal((2, n_draws)) / np.sqrt(
            rng.chisquare(FREEDOM, n_draws) / FREEDOM
        )
        rho = parts[:, 4]
        steps = np.column_stack([u, rho * u + np.sqrt(1 - rho**2) * v])
        return np.asarray(parts[:, :2] + parts[:, 2:4] * steps)

    def log_density(self, points: ArrayLike) -> Any:
        east, north = _coordinates(points)
        density = 0.0
        for share, (x, y, x_scale, y_scale, rho) in zip(
            (self.share, 1 - self.share), self.parts, strict=True
        ):
            u, v = (east - x) / x_scale, (north - y) / y_scale
            squares = u**2 + (v - rho * u) ** 2 / (1 - rho**2)
            area = 2 * np.pi * x_scale * y_scale * np.sqrt(1 - rho**2)
            density = density + share / area / (1 + squares / FREEDOM) ** (FREEDOM / 2 + 1)
        return np.log(density)


def _coordinates(points: ArrayLike) -> tuple[Array, Array]:
    points = np.asarray(points, dtype=float)
    if points.shape[-1:] != (2,):
        raise ValueError("Give one point (east, north), or an array with one in each row.")
    return points[..., 0], points[..., 1]


def search_of(entry: dict[str, Any], stretch: ArrayLike, shift: float) -> Search:
    """An entry of the bank, which is in metres, scaled or mirrored and then moved east."""
    unit = float(np.abs(stretch).max()) / 1000
    masts = entry["masts"] * np.asarray(stretch) / 1000 + [shift, 0]
    return Search(masts, unit * entry["readings"], unit * float(entry["noise_sd"]))


def _search(stream: Stream) -> Search:
    mirrors = np.array([stream.choice([-1, 1]), stream.choice([-1, 1])])
    stretch = mirrors * stream.integers(16, 25) / 20
    return search_of(stream.choice(BANK), stretch, stream.integers(-10, 11) / 10)


my_case = Cases(
    "lab10",
    _search,
    side=Choice("north", "south"),
    probability=Number(0, 1),
    spot=Numbers(2),
    share=Number(0, 1),
    first=Numbers(5),
    second=Numbers(5),
)
