"""R-hat, and the two transformations of the draws that it and the ESS share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reference import validation as check
from reference.computation.chains import (
    each_quantity,
    fold,
    normal_scores,
    split,
    variance_ratio,
    whole_chains,
)
from reference.inputs.containers import Names
from reference.inputs.dimensions import is_named, is_table
from reference.inputs.returning import shaped_like
from reference.inputs.samples import Samples
from reference.results import warn_unreliable
from reference.validation import Floats


def rhat(draws: Any, *, var_names: Names = None) -> Any:
    """Rank-normalised split R-hat: the larger of the values for location and for scale.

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
    >>> print(round(ref.rhat(draws), 2), ref.rhat(draws + [[0], [0], [0], [1]]) > 1.01)
    1.0 True
    """

    def worse(x: Floats) -> Floats:
        location = variance_ratio(normal_scores(split(x)))
        scale = variance_ratio(normal_scores(split(fold(x))))
        return np.asarray(np.fmax(location, scale))

    return _across_chains(worse, draws, var_names)


def rhat_basic(draws: Any, *, split: bool = True, var_names: Names = None) -> Any:
    """R-hat of the draws themselves, without ranks.

    Parameters
    ----------
    draws : array, DataFrame, DataArray, Dataset, dict or fit
        An array is (chain, draw, ...), or (draw,) for one chain. Named dimensions may be in any
        order or stacked. A DataTree or InferenceData gives its posterior.
    split : bool, default True
        Whether each chain counts as two halves, which reveals a drift.
    var_names : str or list of str, optional
        Only these variables of a fit, Dataset, dict or DataFrame.

    Returns
    -------
    float, ndarray or labelled values
        One value per quantity, labelled as `draws` is. Constant draws give NaN.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 11.4.

    Examples
    --------
    >>> import reference as ref
    >>> print(round(ref.rhat_basic([[1, 2, 3, 4, 5, 6]] * 2, split=False), 4))
    0.9129
    """
    return _across_chains(_of_halves if split else _of_whole_chains, draws, var_names)


def split_chains(draws: Any) -> Floats:
    """Each chain as two halves. An odd middle draw is dropped.

    Parameters
    ----------
    draws : array, DataFrame, DataArray, Dataset, dict or fit
        An array is (chain, draw, ...), or (draw,) for one chain. Named dimensions may be in any
        order or stacked. A DataTree or InferenceData gives its posterior.

    Returns
    -------
    ndarray, shape (2 x chain, draw // 2, ...)
        The halves of each chain, next to each other.

    References
    ----------
    .. [1] Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021). Rank-normalization, folding, and
       localization: an improved R-hat for assessing convergence of MCMC. Bayesian Analysis 16(2).

    Examples
    --------
    >>> import reference as ref
    >>> ref.split_chains([1, 2, 3, 4, 5, 6, 7]).tolist()
    [[1.0, 2.0, 3.0], [5.0, 6.0, 7.0]]
    """
    x, shape = _quantities_first(draws, minimum=2)
    halves = split(x)
    return np.moveaxis(halves, 0, -1).reshape(halves.shape[1:] + shape)


def rank_normalize(draws: Any) -> Floats:
    """Normal scores Phi^-1((rank - 3/8) / (S + 1/4)) over all chains; ties share a mean rank.

    Parameters
    ----------
    draws : array, DataFrame, DataArray, Dataset, dict or fit
        An array is (chain, draw, ...), or (draw,) for one chain. Named dimensions may be in any
        order or stacked. A DataTree or InferenceData gives its posterior.

    Returns
    -------
    ndarray
        Shaped as an array was given; (chain, draw, ...) for labelled draws.

    References
    ----------
    .. [1] Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021). Rank-normalization, folding, and
       localization: an improved R-hat for assessing convergence of MCMC. Bayesian Analysis 16(2).

    Examples
    --------
    >>> import reference as ref
    >>> ref.rank_normalize([10, 1000, 20]).round(2).tolist()
    [-0.87, 0.87, 0.0]
    """
    if not (is_named(draws) or is_table(draws) or hasattr(draws, "keys")):
        x = np.atleast_2d(check.finite("draws", draws))
        scores = normal_scores(np.moveaxis(x.reshape(*x.shape[:2], -1), -1, 0))
        return np.moveaxis(scores, 0, -1).reshape(np.shape(draws))
    x, shape = _quantities_first(draws, minimum=1)
    return np.moveaxis(normal_scores(x), 0, -1).reshape(x.shape[1:] + shape)


def chain_notes(samples: Samples) -> list[str]:
    """A table or dict of pooled draws may well hold several chains. A bare vector is one."""
    first = samples.variables[0]
    if samples.chains_known or (first.name is None and not first.shape):
        return []
    return [
        f"The {samples.draws} draws do not say which chain each is from, so they count as one, and "
        "R-hat may miss chains that disagree. Add a column or dimension named 'chain'."
    ]


def _across_chains(statistic: Callable[[Floats], Floats], draws: Any, var_names: Names) -> Any:
    samples = whole_chains(draws, var_names)
    values = each_quantity(statistic, samples)
    warn_unreliable(chain_notes(samples))
    return shaped_like(draws, samples, values)


def _of_halves(x: Floats) -> Floats:
    return variance_ratio(split(x))


def _of_whole_chains(x: Floats) -> Floats:
    if x.shape[1] < 2:
        raise ValueError("R-hat without splitting needs at least 2 chains")
    return variance_ratio(x)


def _quantities_first(draws: Any, minimum: int) -> tuple[Floats, tuple[int, ...]]:
    """(quantity, chain, draw), and the shape of the quantities."""
    samples = whole_chains(draws, minimum=minimum)
    shape = samples.variables[0].shape if len(samples.variables) == 1 else (samples.size,)
    return np.moveaxis(samples.cube(), -1, 0), shape
