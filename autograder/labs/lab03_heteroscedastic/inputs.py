"""Lab 3's hidden data sets and draws, and their exact answers."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

import reference
from autograder.rule import Array, Generator, chains, expect
from reference.computation.quadrature import Grid


class Problem:
    """Nights and a prior. `log_range` holds the log variances, in units of the prior's d0 / a0."""

    def __init__(
        self,
        X: Array,
        y: Array,
        rain: Any,
        prior: dict[str, Any],
        log_range: Sequence[tuple[float, float]] = (),
    ) -> None:
        self.X, self.y, self.rain, self.prior, self.log_range = X, y, rain, prior, log_range
        self.unit = prior["d0"] / prior["a0"]

    @cached_property
    def model(self) -> reference.GroupVarianceModel:
        b0, sd0, a0, d0 = (self.prior[name] for name in ("b0", "sd0", "a0", "d0"))
        prior = reference.IndependentPrior(b0, sd0**2, a0, d0)
        return reference.GroupVarianceModel(self.X, self.y, self.rain, prior)

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.X, self.y, self.rain, self.prior

    @cached_property
    def grid(self) -> Grid:
        bounds = np.log(self.unit) + np.array(self.log_range)
        density = self.model.collapsed_log_density
        return reference.grid_quadrature(density, bounds, 44, vectorized=True)

    def exact_states(self, runs: int, rng: Generator) -> tuple[Array, Array]:
        """Independent posterior draws. The library's sweep takes them off the grid's nodes."""
        return self.model.sweep(np.exp(self.grid.sample(runs, rng)), rng)

    def blocks(self, beta: Array, variances: Array) -> list[chains.Block]:
        precisions = 1 / chains.positive(variances, "The variances")
        # A wrong answer's variances can be too far apart for a Cholesky factor.
        tame = np.clip(variances, 1e-6 * self.unit, 1e6 * self.unit)
        return [
            chains.multivariate_normal("beta", beta, *self.model.beta_conditional(tame)),
            chains.gamma("1 / variance", precisions, *self.model.precision_conditional(beta)),
        ]

    def expect_marginals(self, variances: Array) -> None:
        label = "Mean of the log variances over runs"
        expect.mean(label, np.log(variances), self.grid.mean, self.grid.sd)


def few_nights(rng: Generator) -> Problem:
    """Hardly more nights than coefficients, so that beta and the variances depend strongly."""
    sd, rain = rng.uniform(20, 50), np.array([1, 0, 1, 1, 0])
    X = np.array([[1, 0, 0, 1], [1, 2, 0, 0], [1, 1, 1, 0], [1, 3, 0, 1], [1, 1, 1, 2]], float)
    X[:, 1] += rng.uniform(-0.2, 0.2, 5)
    b0 = np.array([rng.uniform(300, 600), 10, -20, 30])
    y = X @ (b0 + sd * rng.uniform(-2, 2, 4)) + sd * rng.uniform(-0.3, 0.3, 5)
    prior = {"b0": b0, "sd0": sd * np.array([20.0, 9, 12, 15]), "a0": 1.5, "d0": 1.5 * sd**2}
    return Problem(X, y, rain, prior, [(-3.5, 8)] * 2)


def many_nights(rng: Generator) -> Problem:
    """Unequal groups, of which the smaller is far noisier. Any sampler mixes fast here."""
    sd, rain = rng.uniform(20, 50), rng.permutation(np.repeat([0, 1], [36, 24]))
    x, noise = rng.standard_normal((2, len(rain)))
    for group, spread in enumerate((0.7, 2.5)):
        chosen = rain == group
        x[chosen] -= x[chosen].mean()
        noise[chosen] *= sd * spread / np.sqrt(np.mean(noise[chosen] ** 2))
    X, b0 = np.column_stack([np.ones(len(x)), x]), np.array([rng.uniform(300, 600), 10])
    prior = {"b0": b0, "sd0": sd * np.array([12.0, 8]), "a0": 3.0, "d0": 3 * sd**2}
    return Problem(X, X @ (b0 + sd * np.array([3, -2])) + noise, rain, prior, [(-2, 1), (0.1, 3.4)])


def one_coefficient(rng: Generator) -> Problem:
    """As `many_nights`, with the slope's part taken out of the orders."""
    both = many_nights(rng)
    slope = np.polyfit(both.X[:, 1], both.y, 1)[0]
    prior = both.prior | {name: both.prior[name][:1] for name in ("b0", "sd0")}
    return Problem(both.X[:, :1], both.y - slope * both.X[:, 1], both.rain, prior, both.log_range)


def strong_prior(rng: Generator, n_dry: int, n_rainy: int, terms: int) -> Problem:
    """Every part of the prior, and of the data, visibly changes the conditionals."""
    rain = rng.permutation(np.repeat([0, 1], [n_dry, n_rainy]))
    X = np.column_stack([np.ones(len(rain)), rng.normal(1, 2, (len(rain), terms - 1))]).round(1)
    b0, sd0 = rng.uniform(20, 90, terms).round(), rng.uniform(5, 30, terms).round()
    y = rng.normal(X @ (b0 + 2 * sd0), 30 + 60 * rain).round()
    prior = {"b0": b0, "sd0": sd0, "a0": float(rng.integers(3, 9)), "d0": rng.uniform(2e3, 9e3)}
    return Problem(X, y, rain, prior)


def wide_forecasts(rng: Generator, draws: int, nights: int) -> tuple[Array, Array]:
    """mu and sd, as (draw, night), from a posterior too wide for either to be averaged."""
    mu = rng.uniform(400, 700, nights) + rng.normal(0, 45, (draws, nights))
    return mu, rng.uniform(25, 70, nights) * rng.lognormal(0, 0.5, (draws, 1))


def gap_moments(mu: Array, sd: Array, rain: Any) -> tuple[Array, Array, Array]:
    """The mean, sd and kurtosis of each draw's replicated gap, if each group has one sd.

    A group's sample sd is then a multiple of a noncentral chi variable.
    """
    cumulants = []
    for chosen in (rain == 1, rain == 0):
        df, sigma, k = chosen.sum() - 1, sd[:, chosen][:, 0], np.arange(1, 5)[:, None]
        shift = df * mu[:, chosen].var(axis=1, ddof=1) / sigma**2
        chi = (
            2 ** (k / 2) * special.poch(df / 2, k / 2) * special.hyp1f1(-k / 2, df / 2, -shift / 2)
        )
        m1, m2, m3, m4 = chi * (sigma / np.sqrt(df)) ** k
        fourth = m4 - 4 * m3 * m1 - 3 * m2**2 + 12 * m2 * m1**2 - 6 * m1**4
        cumulants.append(np.array([m1, m2 - m1**2, fourth]))
    rainy, dry = cumulants
    _, variance, fourth = rainy + dry
    return rainy[0] - dry[0], np.sqrt(variance), 3 + fourth / variance**2
