"""The samplers from which Lab 9's cases are dealt. `bayeslab bank lab09` writes them."""

from dataclasses import replace
from typing import Any

import numpy as np

from autograder.rule import Array, Generator
from labkit.lab09_case import KITCHENS, SAMPLERS, kitchens_of

from .test_case import Normal, analyse, case, posterior

SIZE, MOST_ORDERS = KITCHENS + 1, 9
THETA, MU = list(range(KITCHENS)), [KITCHENS]


def gibbs(
    target: Normal, memory: float, rng: Generator, *, noise: float = 1, stale: bool = False
) -> tuple[Array, Array, Array]:
    """A sweep's slopes, intercepts and noise. `noise` scales that of the thetas.

    Each draw keeps the share `memory` of its old distance from the conditional mean, which
    changes the chain's speed and not its limit (Adler's over-relaxation).
    """
    precision = np.linalg.inv(target.covariance)
    # Each unknown's distance from its mean, as a row of weights on the old ones and on the noise.
    old = np.eye(SIZE, 2 * SIZE)
    new = old.copy()
    for j in THETA + MU if rng.random() < 0.5 else MU + THETA:
        given = old if stale else new
        centre = given[j] - precision[j] @ given / precision[j, j]
        new[j] = centre + memory * (given[j] - centre)
        new[j, SIZE + j] += np.sqrt((1 - memory**2) / precision[j, j]) * (
            noise if j in THETA else 1
        )
    slopes = new[:, :SIZE].T
    return slopes, target.mean - target.mean @ slopes, new[:, SIZE:].T


@case.bank(size=72)
def entry(rng: Generator) -> dict[str, Any] | None:
    fault = int(rng.integers(3))  # chosen first, so that vetting leaves the three equally common
    while True:
        made = simulated(fault, rng)
        # The least unit that a student can get makes the bounds closest.
        if case.is_clear_cut(analyse(kitchens_of(made, np.arange(len(SAMPLERS)), 0.8))):
            return made


def simulated(fault: int, rng: Generator) -> dict[str, Any]:
    sizes, sds = rng.integers(3, MOST_ORDERS + 1, KITCHENS), rng.integers([35, 18], [55, 32])
    means = rng.normal(220, sds[1], KITCHENS) + np.eye(KITCHENS)[0] * rng.uniform(0, 90)
    times = np.zeros(KITCHENS * MOST_ORDERS, np.int16)
    times[: sizes.sum()] = rng.normal(np.repeat(means, sizes), sds[0]).clip(40)
    made: dict[str, Any] = {"sizes": sizes.astype(np.int8), "sds": sds.astype(np.int8)}
    made |= {"times": times} | dict.fromkeys(("slopes", "intercepts", "noise"), np.zeros(4))
    kitchens = kitchens_of(made, np.arange(len(SAMPLERS)), 1)
    exact, memories = posterior(kitchens), rng.uniform(-0.2, 0.25, 3)
    if fault == 0:
        short = replace(kitchens, groups=[times[:-1] for times in kitchens.groups])
        broken = gibbs(posterior(short), memories[0], rng)
    elif fault == 1:
        noise = rng.choice([rng.uniform(0.5, 0.7), rng.uniform(1.3, 1.5)])
        broken = gibbs(exact, memories[0], rng, noise=noise)
    else:
        broken = gibbs(exact, 0, rng, stale=True)
    slow = 1 - 10 ** rng.uniform(-1.05, -0.5)
    sweeps = [broken, *(gibbs(exact, memory, rng) for memory in (slow, *memories[1:]))]
    order = rng.permutation(len(sweeps))
    for place, part in enumerate(("slopes", "intercepts", "noise")):
        made[part] = np.array([sweeps[i][place] for i in order], np.float32)
    return made
