"""The steps that MCMC diagnostics are built from. Arrays here are (quantity, chain, draw)."""

from collections.abc import Callable
from math import log10
from typing import Any

import numpy as np

from reference.computation import kernels
from reference.computation.geyer import autocorrelation_time
from reference.inputs.containers import Names, read_chains
from reference.inputs.returning import shaped_like
from reference.inputs.samples import Samples
from reference.validation import Floats

MIN_DRAWS = 6


def whole_chains(draws: Any, var_names: Names = None, minimum: int = MIN_DRAWS) -> Samples:
    samples = read_chains(draws, var_names)
    first = samples.variables[0]
    if first.selection is not None:
        raise ValueError(
            "draws must be whole chains of equal length, but these are a selection from them"
        )
    if first.values.shape[1] < minimum:
        raise ValueError(
            f"draws must be (chain, draw, ...) with at least {minimum} draws per chain, "
            f"got shape {first.values.shape}"
        )
    return samples


def per_quantity(statistic: Callable[[Floats], Floats], draws: Any, var_names: Names) -> Any:
    """`statistic` of each quantity, labelled as the draws are."""
    samples = whole_chains(draws, var_names)
    return shaped_like(draws, samples, each_quantity(statistic, samples))


def each_quantity(statistic: Callable[[Floats], Floats], samples: Samples) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        np.setbufsize(kernels.UFUNC_BUFFER)
        return np.concatenate([statistic(block) for _, block in samples.blocks()])


def pool(x: Floats) -> Floats:
    return x.reshape(len(x), -1)


def split(x: Floats) -> Floats:
    """Each chain as two. An odd middle draw is dropped."""
    half, odd = divmod(x.shape[2], 2)
    return (np.delete(x, half, axis=2) if odd else x).reshape(len(x), -1, half)


def fold(x: Floats) -> Floats:
    """Distance from the median. One partition finds it in a fraction of np.median's time."""
    middle, odd = divmod(x[0].size, 2)
    parted = np.partition(pool(x), middle, axis=1)
    median = parted[:, middle] if odd else (parted[:, :middle].max(axis=1) + parted[:, middle]) / 2
    return np.asarray(np.abs(x - median[:, None, None]))


def normal_scores(x: Floats) -> Floats:
    return kernels.normal_scores(pool(x)).reshape(x.shape)


def at_most_quantile(x: Floats, q: float) -> Floats:
    """1 for each draw at or below the `q` quantile, and otherwise 0."""
    # No draw lies between the interpolated quantile and the order statistic just below it.
    position = int((x[0].size - 1) * q + 1e-9)
    cut = np.partition(pool(x), position, axis=1)[:, position]
    return (x <= cut[:, None, None]).astype(np.float64)


def variance_ratio(x: Floats) -> Floats:
    """R-hat itself: the root of the pooled variance over the mean variance within chains."""
    n = x.shape[2]
    centred, between = _centre(x)
    within = np.vecdot(centred, centred).mean(axis=1) / (n - 1)
    return np.asarray(np.sqrt((n - 1) / n + between / within))


def effective_size(x: Floats) -> Floats:
    """The ESS of each quantity's mean, from two or more chains."""
    size = x.shape[1] * x.shape[2]
    return np.asarray(size / np.maximum(autocorrelation_time(*_centre(x)), 1 / log10(size)))


def _centre(x: Floats) -> tuple[Floats, Floats]:
    """Each chain less its mean, and the variance of those means."""
    # Shifting by the first draw makes a constant chain's variance exactly zero.
    centred = x - x[:, :, :1]
    means = centred.sum(axis=2) / x.shape[2]
    centred -= means[:, :, None]
    means += x[:, :, 0] - x[:, :1, 0]
    means -= means.sum(axis=1, keepdims=True) / x.shape[1]
    return centred, np.vecdot(means, means) / (x.shape[1] - 1)
