"""Pairing models with their weights, and mixing their draws."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.inputs.containers import column_labels, pooled
from reference.inputs.labels import common_order
from reference.validation import Floats, Seed


def mix_draws(
    components: Sequence[ArrayLike] | Mapping[str, ArrayLike], weights: Any, draws: int, rng: Seed
) -> Floats:
    """Draw from a mixture: pick a model by its weight, and then one of its draws.

    Parameters
    ----------
    components : dict or sequence of array_like, each of shape (draw, ...)
        Each model's draws. Their numbers may differ. Columns with labels are paired by them, in
        the order of the first.
    weights : Weights, dict or array_like of shape (model,)
        Matched by name if both arguments have names.
    draws : int
        How many to take.
    rng : Generator or int
        The source of randomness.

    Returns
    -------
    ndarray, shape (draws, ...)
        Sampled with replacement.

    References
    ----------
    .. [1] Yao, Vehtari, Simpson and Gelman (2018). Using stacking to average Bayesian predictive
       distributions. Bayesian Analysis 13(3).

    Examples
    --------
    >>> import reference as ref
    >>> print(ref.mix_draws([[0, 0], [1, 1, 1]], [0.2, 0.8], 10_000, rng=1).mean().round(1))
    0.8
    """
    parts, shares = weighted(components, weights)
    arrays = [np.atleast_1d(pooled("components", part)[0]) for part in parts]
    orders = common_order("a component", [*map(column_labels, parts)])[1]
    for j, order in enumerate(orders):
        if order is not None and len(order) == arrays[0][0].size:
            columns = arrays[j].reshape(len(arrays[j]), -1)[:, order]
            arrays[j] = columns.reshape(-1, *arrays[0].shape[1:])
    if len({array.shape[1:] for array in arrays}) > 1:
        raise ValueError(f"components may differ only in draws, got {[a.shape for a in arrays]}")
    rng = check.generator(rng)
    chosen = rng.choice(len(shares), check.count("draws", draws), p=shares)
    values = np.empty((draws, *arrays[0].shape[1:]))
    for j, array in enumerate(arrays):
        values[chosen == j] = rng.choice(array, int((chosen == j).sum()))
    return values


def weighted(
    components: Sequence[Any] | Mapping[str, Any], weights: Any
) -> tuple[list[Any], Floats]:
    """The components and their weights, in one order."""
    if hasattr(weights, "keys"):
        names = list(weights.keys())
        if isinstance(components, Mapping):
            if set(names) != set(components):
                raise ValueError(f"the weights are for {names}, but the models {list(components)}")
            names = list(components)
        weights = [weights[name] for name in names]
    parts = list(components.values() if isinstance(components, Mapping) else components)
    return parts, check.simplex("weights", weights, len(parts))
