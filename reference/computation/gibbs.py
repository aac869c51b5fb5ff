"""What the Gibbs samplers share: their conditional distributions, and the driver."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from reference import validation as check
from reference.validation import Floats, Seed

State = TypeVar("State")


class Normal(NamedTuple):
    mean: Floats
    variance: Floats

    def sample(self, rng: Seed) -> Floats:
        return np.asarray(check.generator(rng).normal(self.mean, np.sqrt(self.variance)))


class Gamma(NamedTuple):
    """The density is proportional to x^(shape - 1) exp(-rate x)."""

    shape: Floats
    rate: Floats

    def sample(self, rng: Seed) -> Floats:
        return np.asarray(check.generator(rng).gamma(self.shape, 1 / self.rate))


class MultivariateNormal(NamedTuple):
    mean: Floats
    covariance: Floats


def run_chains(
    sweep: Callable[[State], State], state: State, draws: int, warmup: int
) -> list[State]:
    """The `draws` states that follow `warmup` discarded sweeps."""
    check.count("draws", draws)
    for _ in range(check.count("warmup", warmup, 0)):
        state = sweep(state)
    return [state := sweep(state) for _ in range(draws)]
