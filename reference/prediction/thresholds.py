"""P(y > threshold) from draws of the mean and the noise sd, by two estimators."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.computation.diagnostics import mcse_mean
from reference.results import Estimate
from reference.validation import Floats, Seed


def simulated_exceedance(
    mu: ArrayLike, sigma: ArrayLike, threshold: float, rng: Seed, *, chains: int | None = None
) -> Estimate:
    """Simulate one outcome per draw and count the share above `threshold`.

    Give `chains` when the draws are that many Markov chains laid end to end.
    """
    mu, sigma = _paired_draws(mu, sigma)
    outcomes = check.generator(rng).normal(mu, sigma)
    return mean_estimate(outcomes > check.number("threshold", threshold), chains=chains)


def averaged_exceedance(
    mu: ArrayLike, sigma: ArrayLike, threshold: float, *, chains: int | None = None
) -> Estimate:
    """Average each draw's normal tail probability: the same target without the 0-1 noise."""
    mu, sigma = _paired_draws(mu, sigma)
    tails = special.ndtr((mu - check.number("threshold", threshold)) / sigma)
    return mean_estimate(tails, chains=chains)


def mean_estimate(values: ArrayLike, *, chains: int | None = None) -> Estimate:
    """The mean of per-draw values, with MCSE sd / sqrt(S) (divisor S - 1) if independent."""
    values = check.finite("values", values, ("draw",))
    size = check.count("the number of draws", len(values), 2)
    mcse = values.std(ddof=1) / np.sqrt(size)
    if chains is not None:
        dependent = mcse_mean(check.by_chain(values, chains))
        # Constant values have no ESS, and their error is zero either way.
        mcse = mcse if np.isnan(dependent) else dependent
    return Estimate(float(values.mean()), float(mcse), size)


def draws_needed(per_draw_sd: float, mcse: float) -> int:
    """The fewest independent draws whose mean has a standard error of at most `mcse`."""
    ratio = check.positive_number("per_draw_sd", per_draw_sd) / check.positive_number("mcse", mcse)
    # Without the margin, rounding error would turn an exact 10,000 into 10,001.
    return int(np.ceil(ratio**2 * (1 - 1e-14)))


def _paired_draws(mu: ArrayLike, sigma: ArrayLike) -> tuple[Floats, Floats]:
    def one_column(array: Floats) -> Floats:
        return array[:, 0] if array.shape[1:] == (1,) else array

    mu = one_column(check.finite("mu", mu))
    check.require_axes("mu", mu, ("draw",))
    return mu, check.one_each("sigma", one_column(check.positive("sigma", sigma)), len(mu), "draw")
