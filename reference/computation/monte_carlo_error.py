"""Monte Carlo standard errors of summaries of Markov chains."""

from typing import Any

import numpy as np
from scipy import special

from reference import validation as check
from reference.computation.chains import per_quantity, pool
from reference.computation.effective_size import mean_ess, quantile_ess
from reference.inputs.containers import Names
from reference.validation import Floats


def long_run_variance(draws: Any, *, var_names: Names = None) -> Any:
    """An estimate of gamma_0 + 2 sum(gamma_k): the number of draws times the mean's variance.

    Parameters
    ----------
    draws : array, DataFrame, DataArray, Dataset, dict or fit
        An array is (chain, draw, ...), or (draw,) for one chain. Named dimensions may be in any
        order or stacked. A DataTree or InferenceData gives its posterior.
    var_names : str or list of str, optional
        Only these variables of a fit, Dataset, dict or DataFrame.

    Returns
    -------
    float, ndarray or labelled values
        One value per quantity, labelled as `draws` is. Constant draws give NaN.

    References
    ----------
    .. [1] Geyer (1992). Practical Markov chain Monte Carlo. Statistical Science 7(4).

    Examples
    --------
    >>> import reference as ref
    >>> draws = ref.AR1(rho=0.5, draws=1000).sample(chains=4, rng=1)
    >>> round(ref.long_run_variance(draws))  # (1 + rho) / (1 - rho)
    3
    """
    return per_quantity(lambda x: x[0].size * _variance_of_mean(x), draws, var_names)


def mcse_mean(draws: Any, *, var_names: Names = None) -> Any:
    """The Monte Carlo standard error of the mean: sd / sqrt(ESS).

    Parameters
    ----------
    draws : array, DataFrame, DataArray, Dataset, dict or fit
        An array is (chain, draw, ...), or (draw,) for one chain. Named dimensions may be in any
        order or stacked. A DataTree or InferenceData gives its posterior.
    var_names : str or list of str, optional
        Only these variables of a fit, Dataset, dict or DataFrame.

    Returns
    -------
    float, ndarray or labelled values
        One value per quantity, labelled as `draws` is. Constant draws give NaN.

    References
    ----------
    .. [1] Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021). Rank-normalization, folding, and
       localization: an improved R-hat for assessing convergence of MCMC. Bayesian Analysis 16(2).

    Examples
    --------
    >>> import reference as ref
    >>> draws = ref.AR1(rho=0.5, draws=1000).sample(chains=4, rng=1)
    >>> round(ref.mcse_mean(draws), 2)
    0.03
    """
    return per_quantity(lambda x: np.sqrt(_variance_of_mean(x)), draws, var_names)


def mcse_quantile(draws: Any, q: float, *, var_names: Names = None) -> Any:
    """Half the gap between the order statistics one standard error either side of `q`.

    Parameters
    ----------
    draws : array, DataFrame, DataArray, Dataset, dict or fit
        An array is (chain, draw, ...), or (draw,) for one chain. Named dimensions may be in any
        order or stacked. A DataTree or InferenceData gives its posterior.
    q : float
        Strictly between 0 and 1.
    var_names : str or list of str, optional
        Only these variables of a fit, Dataset, dict or DataFrame.

    Returns
    -------
    float, ndarray or labelled values
        One value per quantity, labelled as `draws` is. Constant draws give NaN.

    References
    ----------
    .. [1] Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021). Rank-normalization, folding, and
       localization: an improved R-hat for assessing convergence of MCMC. Bayesian Analysis 16(2).

    Examples
    --------
    >>> import reference as ref
    >>> draws = ref.AR1(rho=0.5, draws=1000).sample(chains=4, rng=1)
    >>> round(ref.mcse_quantile(draws, 0.5), 2)
    0.03
    """
    q = check.number("q", check.open_unit("q", q))

    def half_gap(x: Floats) -> Floats:
        ess, ordered = quantile_ess(x, q)[:, None], np.sort(pool(x), axis=1)
        size = ordered.shape[1]
        ends = special.betaincinv(ess * q + 1, ess * (1 - q) + 1, special.ndtr([-1, 1]))
        ranks = np.column_stack([np.floor(ends[:, 0] * size), np.ceil(ends[:, 1] * size)])
        positions = np.nan_to_num(ranks).clip(1, size).astype(np.intp) - 1
        lower, upper = np.take_along_axis(ordered, positions, axis=1).T
        return np.asarray(np.where(np.isnan(ess[:, 0]), np.nan, (upper - lower) / 2))

    return per_quantity(half_gap, draws, var_names)


def _variance_of_mean(x: Floats) -> Floats:
    return np.asarray(pool(x).var(axis=1, ddof=1) / mean_ess(x))
