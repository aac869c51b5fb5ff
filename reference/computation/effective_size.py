"""Effective sample sizes: how many independent draws Markov chains are worth."""

from typing import Any

import numpy as np

from reference import validation as check
from reference.computation.chains import (
    at_most_quantile,
    effective_size,
    normal_scores,
    per_quantity,
    split,
)
from reference.inputs.containers import Names
from reference.validation import Floats

TAILS = (0.05, 0.95)


def ess_bulk(draws: Any, *, var_names: Names = None) -> Any:
    """The effective sample size of the rank-normalised split chains.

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
    >>> round(ref.ess_bulk(draws), -2)
    1400.0
    """
    return per_quantity(lambda x: effective_size(normal_scores(split(x))), draws, var_names)


def ess_tail(draws: Any, *, var_names: Names = None) -> Any:
    """The smaller effective sample size of the 5% and the 95% quantile.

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
    >>> round(ref.ess_tail(draws), -2)
    2400.0
    """
    return per_quantity(
        lambda x: np.minimum(*(quantile_ess(x, q) for q in TAILS)), draws, var_names
    )


def ess_mean(draws: Any, *, var_names: Names = None) -> Any:
    """The effective sample size of the mean, by Geyer's initial monotone sequence.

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
    >>> round(ref.ess_mean(draws), -2)  # 4000 (1 - rho) / (1 + rho) is 1333
    1400.0
    """
    return per_quantity(mean_ess, draws, var_names)


def ess_quantile(draws: Any, q: float, *, var_names: Names = None) -> Any:
    """The effective sample size of a quantile: that of the indicator of lying at or below it.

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
    >>> round(ref.ess_quantile(draws, 0.5), -2)
    1700.0
    """
    q = check.number("q", check.open_unit("q", q))
    return per_quantity(lambda x: quantile_ess(x, q), draws, var_names)


def mean_ess(x: Floats) -> Floats:
    return effective_size(split(x))


def quantile_ess(x: Floats, q: float) -> Floats:
    return mean_ess(at_most_quantile(x, q))
