"""A posterior on which a Gibbs chain moves almost without noise, so its sweeps can be counted.

Each of two coefficients is the mean of its own nights. A very firm prior pulls it one way and the
nights pull it the other. The variance grows with the misfit and weakens the nights' pull, so each
sweep takes a small step towards the nights: small, yet hundreds of conditional sds.
"""

from typing import Any

import numpy as np

from autograder.rule import Array, Generator

FIRM = 1e8  # the shape of the variances' prior
PULL = 3.9  # at 4 the two pulls would balance, and the chain would stall
LONGEST = 34  # sweeps, after which the steps shrink to nothing
UNKNOWNS = "beta", "beta", "variances", "variances"


class Clock:
    """`weather` is that of each coefficient's nights. `unit` scales the orders."""

    def __init__(self, rng: Generator, unit: float = 1, weather: tuple[int, int] = (0, 1)) -> None:
        self.weather, self.sizes = np.array(weather), np.array([3, 2])
        own = rng.permutation(np.repeat([0, 1], self.sizes))
        # Nights of one weather share a variance, so they share its pull too.
        shared = weather[0] == weather[1]
        conflict = unit * rng.uniform([300, 800], [400, 900]) * [-1, 1]
        conflict[1] = -conflict[0] if shared else conflict[1]
        self.b0 = unit * rng.uniform(-100, 100, 2)
        self.levels = self.b0 + conflict
        self.sd0 = np.abs(conflict) / np.sqrt(2 * FIRM * PULL / (1 + shared))
        self.d0 = 0.02 * FIRM * self.sd0.min() ** 2
        prior = {"b0": self.b0, "sd0": self.sd0, "a0": FIRM, "d0": self.d0}
        self.arguments = np.eye(2)[own], self.levels[own], self.weather[own], prior

    def conditionals(self, states: Array) -> tuple[Array, Array]:
        """The mean and sd of every unknown given the rest, for states (beta, variances)."""
        beta, variances = states[..., :2], states[..., 2:]
        pull, firmness = self.sizes / variances[..., self.weather], self.sd0**-2
        members = np.eye(2)[self.weather]
        shapes = FIRM + self.sizes @ members / 2
        scales = self.d0 + self.sizes * (self.levels - beta) ** 2 @ members / 2
        means = (pull * self.levels + firmness * self.b0) / (pull + firmness), scales / shapes
        return np.hstack(means), np.hstack([(pull + firmness) ** -0.5, scales / shapes**1.5])

    def state(self, beta_at: float, variances_at: float) -> Array:
        """Each part's place is the ratio of the prior's pull to the nights' that it goes with."""
        beta = self.levels + (self.b0 - self.levels) * beta_at / (1 + beta_at)
        return np.append(beta, variances_at * self.sizes * self.sd0**2)

    def path(self) -> Array:
        """Row k holds the variances after k sweeps, and the mean of beta given those.

        From row 0, sweeps in either order reach the same variances.
        """
        rows = [self.state(2.2, 2.2)]
        for _ in range(LONGEST):
            row = rows[-1].copy()
            row[2:] = self.conditionals(row)[0][2:]
            row[:2] = self.conditionals(row)[0][:2]
            rows.append(row)
        return np.array(rows)


def readings(path: Array, states: Array) -> Any:
    """How many sweeps along the path each value lies, or NaN if it is not near a whole number."""
    counts = np.empty(states.shape)
    for column, track in enumerate(path.T):
        order = np.argsort(track)
        ends = track[order[[0, -1]]] + 0.01 * np.ptp(track) * np.array([-1, 1])
        counts[:, column] = np.interp(states[:, column], track[order], order)
        counts[(states[:, column] < ends[0]) | (states[:, column] > ends[1]), column] = np.nan
    return np.where(np.abs(counts - counts.round()) < 0.3, counts.round(), np.nan)
