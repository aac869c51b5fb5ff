"""P(y > threshold) from draws of the mean and the noise sd, by two estimators."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.computation.monte_carlo_error import mcse_mean
from reference.inputs.containers import pooled
from reference.inputs.samples import Samples
from reference.results import Estimate
from reference.validation import Floats, Seed


def simulated_exceedance(
    mu: ArrayLike, sigma: ArrayLike, threshold: float, rng: Seed, *, chains: int | None = None
) -> Estimate:
    """P(y > threshold), as the share of one simulated outcome per draw that exceed it.

    Parameters
    ----------
    mu, sigma : array_like, shape (draw,)
        Paired draws of one case's conditional mean and noise sd.
    threshold : float
        The event is y > `threshold`.
    rng : Generator or int
        The source of randomness.
    chains : int, optional
        How many Markov chains are laid end to end, if the draws do not say. Without chains, draws
        count as independent.

    Returns
    -------
    Estimate
        With its Monte Carlo error.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 10.5.

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> round(ref.simulated_exceedance(np.zeros(10_000), 1, threshold=0, rng=1).value, 1)
    0.5
    """
    mu, sigma, chains = _paired_draws(mu, sigma, chains)
    outcomes = check.generator(rng).normal(mu, sigma)
    return mean_estimate(outcomes > check.number("threshold", threshold), chains=chains)


def averaged_exceedance(
    mu: ArrayLike, sigma: ArrayLike, threshold: float, *, chains: int | None = None
) -> Estimate:
    """P(y > threshold), as the mean of each draw's normal tail probability: no 0-1 noise.

    Parameters
    ----------
    mu, sigma : array_like, shape (draw,)
        Paired draws of one case's conditional mean and noise sd.
    threshold : float
        The event is y > `threshold`.
    chains : int, optional
        How many Markov chains are laid end to end, if the draws do not say. Without chains, draws
        count as independent.

    Returns
    -------
    Estimate
        With its Monte Carlo error.

    References
    ----------
    .. [1] Gelfand and Smith (1990). Sampling-based approaches to calculating marginal densities.
       Journal of the American Statistical Association 85(410).

    Examples
    --------
    >>> import reference as ref
    >>> round(ref.averaged_exceedance([-1, 1], [2, 2], threshold=0).value, 4)
    0.5
    """
    mu, sigma, chains = _paired_draws(mu, sigma, chains)
    tails = special.ndtr((mu - check.number("threshold", threshold)) / sigma)
    return mean_estimate(tails, chains=chains)


def mean_estimate(values: ArrayLike, *, chains: int | None = None) -> Estimate:
    """The mean of per-draw values, with MCSE sd / sqrt(S) (divisor S - 1) if independent.

    Parameters
    ----------
    values : array_like, shape (draw,)
        Or a DataArray of (chain, draw).
    chains : int, optional
        How many Markov chains are laid end to end, if the draws do not say. Without chains, draws
        count as independent.

    Returns
    -------
    Estimate
        With its Monte Carlo error.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 10.5.

    Examples
    --------
    >>> import reference as ref
    >>> ref.mean_estimate([1, 3])
    2 (MCSE 1, 2 draws)
    """
    values, chains = pooled("values", values, chains)
    check.require_axes("values", values, ("draw",))
    size = check.count("the number of draws", len(values), 2)
    mcse = values.std(ddof=1) / np.sqrt(size)
    if chains is not None:
        dependent = mcse_mean(Samples.of_chains(check.by_chain(values, chains)))
        # Constant values have no ESS, and their error is zero either way.
        mcse = mcse if np.isnan(dependent) else dependent
    return Estimate(float(values.mean()), float(mcse), size)


def draws_needed(per_draw_sd: float, mcse: float) -> int:
    """The fewest independent draws whose mean is as precise as asked.

    Parameters
    ----------
    per_draw_sd : float
        The sd of one draw's value.
    mcse : float
        The largest standard error allowed.

    Returns
    -------
    int
        (per_draw_sd / mcse)^2, rounded up.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 10.5.

    Examples
    --------
    >>> import reference as ref
    >>> ref.draws_needed(0.5, mcse=0.01)
    2500
    """
    ratio = check.positive_number("per_draw_sd", per_draw_sd) / check.positive_number("mcse", mcse)
    # Without the margin, rounding error would turn an exact 10,000 into 10,001.
    return int(np.ceil(ratio**2 * (1 - 1e-14)))


def _paired_draws(
    mu: ArrayLike, sigma: ArrayLike, chains: int | None
) -> tuple[Floats, Floats, int | None]:
    def one_column(array: Floats) -> Floats:
        return array[:, 0] if array.shape[1:] == (1,) else array

    mu, chains = pooled("mu", mu, chains)
    mu = one_column(mu)
    check.require_axes("mu", mu, ("draw",))
    sigma = one_column(check.positive("sigma", pooled("sigma", sigma)[0]))
    return mu, check.one_each("sigma", sigma, len(mu), "draw"), chains
