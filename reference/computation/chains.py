"""The steps that MCMC diagnostics are built from. Arrays here are (quantity, chain, draw)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reference.computation import kernels
from reference.inputs.containers import Names, read_chains
from reference.inputs.returning import shaped_like
from reference.inputs.samples import Samples
from reference.validation import Floats

MIN_DRAWS = 6
# Most chains forget their past within a few lags, so later ones are computed only on need.
LAG_ROUNDS = (20, 48, 256)
# With so few, a second round would cost more than the lags that the first saves.
FEW_VALUES = 2**14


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
    quantities, chains, n = x.shape
    centred, between = _centre(x)
    # The last few lags rest on too few products to use.
    usable = 2 * max((n - 4) // 2, 0) + 2
    tau, pending = np.empty(quantities), np.arange(quantities)
    rounds = LAG_ROUNDS if x.size > FEW_VALUES else LAG_ROUNDS[1:]
    for lags in (*(lags for lags in rounds if lags < usable), usable):
        gamma = kernels.lagged_products(centred, lags) / (chains * n)
        within, pooled = gamma[:, :1] * n / (n - 1), gamma[:, :1] + between[:, None]
        rho = 1 - (within - gamma) / pooled
        rho[:, 0] = 1
        time, ended = _autocorrelation_time(rho)
        time[~(pooled[:, 0] > 0)] = np.nan
        tau[pending] = time
        if ended.all():
            break
        pending, centred, between = pending[~ended], centred[~ended], between[~ended]
    size = chains * n
    return np.asarray(size / np.maximum(tau, 1 / np.log10(size)))


def _autocorrelation_time(rho: Floats) -> tuple[Floats, Any]:
    """Geyer's initial monotone sequence, and whether it ended within these lags.

    Autocorrelations are summed in pairs while the pairs stay positive, and are forced to decrease.
    """
    pairs = rho[:, ::2] + rho[:, 1::2]
    falling = np.minimum.accumulate(pairs[:, :-1], axis=1)
    kept = falling > 0
    end, rows = kept.sum(axis=1), np.arange(len(rho))
    last, last_pair = rho[rows, 2 * end], pairs[rows, end]
    # Counting the next even lag once steadies the estimate for antithetic chains.
    last[(last_pair < 0) & (last < 0)] = 0
    tau = 2 * (falling * kept).sum(axis=1) - 1 + last
    # With no usable pair there is nothing to estimate from: count every second draw, as R does.
    tau[end == 0] = 2
    return tau, ~(last_pair > 0)


def _centre(x: Floats) -> tuple[Floats, Floats]:
    """Each chain less its mean, and the variance of those means."""
    # Shifting by the first draw makes a constant chain's variance exactly zero.
    centred = x - x[:, :, :1]
    means = centred.sum(axis=2) / x.shape[2]
    centred -= means[:, :, None]
    means += x[:, :, 0] - x[:, :1, 0]
    means -= means.sum(axis=1, keepdims=True) / x.shape[1]
    return centred, np.vecdot(means, means) / (x.shape[1] - 1)
