"""Lab 9's case: four samplers for one posterior, not all of which can be believed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from labkit.cases import Bank, Cases, Stream
from labkit.design import Array
from labkit.forms import Choice, Number

BANK = Bank(__file__)
SAMPLERS = ("Ash", "Birch", "Cedar", "Elm")
KITCHENS = 4
PRIOR_MEAN, PRIOR_VARIANCE = 20.0, 25.0


@dataclass(frozen=True, repr=False)
class Sweep:
    """`sweep(state, rng)` is the next state. A row of `state` for each chain moves them all."""

    _slopes: Array
    _intercepts: Array
    _noise: Array

    def __call__(self, state: ArrayLike, rng: np.random.Generator) -> Array:
        state = np.asarray(state, dtype=float)
        if state.shape[-1:] != (KITCHENS + 1,):
            raise ValueError("A state has five entries: theta1 to theta4, and then mu.")
        noise = rng.standard_normal(state.shape) @ self._noise
        return np.asarray(state @ self._slopes + self._intercepts + noise)


@dataclass(frozen=True)
class Kitchens:
    groups: list[Array]
    lam: float
    omega: float
    prior: dict[str, float]
    samplers: dict[str, Sweep]


def kitchens_of(entry: dict[str, Any], order: Any, unit: float) -> Kitchens:
    """An entry of the bank, with its samplers in this order and every time scaled by `unit`."""
    times = np.split(unit * entry["times"] / 10, np.cumsum(entry["sizes"]))[:KITCHENS]
    lam, omega = (unit * entry["sds"] / 10) ** -2
    prior = {"m0": unit * PRIOR_MEAN, "v0": unit**2 * PRIOR_VARIANCE}
    slopes, intercepts, noise = (
        entry[part][order].astype(float) for part in ("slopes", "intercepts", "noise")
    )
    sweeps = map(Sweep, slopes, unit * intercepts, unit * noise)
    return Kitchens(
        times, float(lam), float(omega), prior, dict(zip(SAMPLERS, sweeps, strict=True))
    )


def _kitchens(stream: Stream) -> Kitchens:
    unit = stream.integers(80, 126) / 100
    return kitchens_of(stream.choice(BANK), stream.permutation(len(SAMPLERS)), unit)


my_case = Cases(
    "lab09",
    _kitchens,
    bound=Number(),
    broken=Choice(*SAMPLERS),
    fault=Choice("means", "sds", "correlations"),
    broken_bound=Number(),
    slowest=Choice(*SAMPLERS),
    sweeps_per_draw=Number(0),
)
