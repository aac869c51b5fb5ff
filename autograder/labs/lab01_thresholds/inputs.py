"""The inputs of Lab 1's hidden tests."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

import reference
from autograder.rule import Array, Domain, Formula, Generator
from autograder.rule.domain import PAST_CAPS, generator, integers, reals, size

Draw = Callable[[int, Generator], tuple[Array, Array]]

MU = reals(-900, 900, "n", floats_only=True)
SIGMA = reals(0.5, 300, "n", also=[0.01], floats_only=True)

any_draws = Domain(n=size(1, 40), mu=MU, sigma=SIGMA, rng=generator)
# One question in tiny and huge units, where an epsilon, a floor or a cap shows. The tiny one is
# a power of 2, so that an answer may shift the means and the threshold without losing them.
RESCALED = [(u * np.array([1, -2, 4]), u * np.array([2, 5, 1]), 2 * u) for u in (2**-42, 1e9)]
# Draws that `np.allclose` calls equal, but whose tails differ.
CLOSE_DRAWS = np.array([1024, 1024 + 1 / 128, 1024 + 1 / 256]), np.full(3, 1 / 128), 1024
any_question = Domain(
    n=size(1, PAST_CAPS),
    mu=MU,
    sigma=SIGMA,
    threshold=reals(-900, 900),
    including=[CLOSE_DRAWS, *RESCALED],
)
any_share = Domain(
    estimate=reals(0, 1, also=[0.5, 1e-4]),
    n_draws=integers(2, 10**6),
    including=[
        (1, 2),
        (0.5, 10**8),
        (1e-6, 10**6),
        (1 - 1e-6, 10**6),
        # Rare hits or misses. With only one, a Poisson variance equals that with the divisor S - 1.
        *((count / n, n) for n in (50, 125, 1000, 5000) for count in (4, n - 4)),
    ],
)
varied_tails = Domain(
    n=size(2, PAST_CAPS),
    mu=MU,
    sigma=SIGMA,
    threshold=reals(-900, 900),
    # Where the tails all but agree, a one-pass variance may come out negative.
    where=lambda mu, sigma, threshold: tails(mu, sigma, threshold).std() > 1e-4,
    including=[
        (np.full(3, 640.0), np.array([20.0, 50, 90]), 640),
        (np.array([210.0, 150, 100]), np.full(3, 100.0), 640),  # tails that are all small
        CLOSE_DRAWS,
        *RESCALED,
    ],
)


def wide_draws(rng: Generator, count: int) -> tuple[Array, Array]:
    """A wide posterior in which busy means are also noisy, so no pair can be split or averaged."""
    shared = rng.standard_normal(count)
    mu = rng.uniform(500, 800) + 45 * shared + 35 * rng.standard_normal(count)
    return mu, rng.uniform(45, 60) * np.exp(0.7 * shared)


def draws_at(rng: Generator, threshold: float, z: Array, scale: float = 50) -> tuple[Array, Array]:
    """Means that lie z of their own sds above the threshold. At 9 or -9, chance plays no part."""
    sigma = scale * np.exp(0.8 * rng.standard_normal(len(z)))
    return threshold + z * sigma, sigma


def whole_draws(rng: Generator) -> tuple[Any, Any]:
    """Integers. No task promises them, so an error is let pass, but a wrong value is not."""
    return rng.integers(600, 700, 30), rng.integers(20, 60, 30)


def thresholds(mu: Array) -> Array:
    """Below the centre, above it, and far out. None has a probability near one half."""
    return np.array([round(mu.mean()) + gap for gap in (-70.0, 60.0, 220.0)])


def tails(mu: Array, sigma: Array, threshold: float) -> Array:
    return np.asarray(special.ndtr((mu - threshold) / sigma))


def decisive_posterior(threshold: float) -> Draw:
    """Only the draws are left to chance: each one decides its night."""
    return Formula(
        "lambda n_draws, rng: (centre + (sd := rng.lognormal(-3.9, 0.8, n_draws))"
        " * (18 * rng.integers(0, 2, n_draws) - 9), sd)",
        centre=threshold,
    )


def known_posterior(mu: float, sd: float = 1) -> Draw:
    """Only the nights are left to chance: every draw has this mean and sd."""
    return Formula(
        "lambda n_draws, rng: (np.full(n_draws, mu), np.full(n_draws, sd))",
        mu=float(mu),
        sd=float(sd),
    )


class Posterior:
    """A conjugate posterior from very few nights."""

    def __init__(self, rng: Generator) -> None:
        self.exact = reference.NormalInverseGamma([rng.uniform(500, 800)], 0.3, 5, 4 * 60**2)
        self.threshold = float(np.round(self.exact.b[0] + rng.uniform(25, 40)))
        self.draw = Formula(
            "lambda n_draws, rng: (b + root_v * (sd := np.sqrt(d / rng.gamma(a, size=n_draws)))"
            " * rng.standard_normal(n_draws), sd)",
            a=self.exact.a,
            d=self.exact.d,
            b=self.exact.b[0],
            root_v=np.sqrt(self.exact.V[0, 0]),
        )

    def per_draw(self) -> tuple[float, dict[str, float]]:
        """The exact probability, and the sd of one draw's contribution to each estimator."""
        p = float(self.exact.predictive([[1]]).exceedance(self.threshold)[0])
        # Given sigma, the mean of the squared tail is a bivariate normal probability.
        v, grid = self.exact.V[0, 0], (np.arange(200) + 0.5) / 200
        sigma = np.sqrt(self.exact.d / special.gammaincinv(self.exact.a, grid))
        h = (self.exact.b[0] - self.threshold) / (sigma * np.sqrt(1 + v))
        squared = np.mean(special.ndtr(h) - 2 * special.owens_t(h, 1 / np.sqrt(1 + 2 * v)))
        return p, {"simulated": np.sqrt(p * (1 - p)), "averaged": np.sqrt(squared - p**2)}
