"""Geyer's initial monotone sequence, from no more lags than it needs."""

from math import log

import numpy as np

from reference.computation.kernels import LaggedProducts
from reference.validation import Floats

# Most chains forget their past within a few lags, so those are computed in rounds. A round has a
# fixed cost, of about this many products.
ROUND_PRODUCTS = 2**17
# Roughly the standard error of an autocorrelation. It steers the rounds, and changes no result.
NOISE = 0.02


def autocorrelation_time(centred: Floats, between: Floats) -> Floats:
    """From centred (quantity, chain, draw) and the variance of the chains' means; NaN if constant.

    Autocorrelations are summed in pairs while the pairs stay positive, and are forced to decrease.
    """
    quantities, chains, n = centred.shape
    products = LaggedProducts(centred)
    # Autocorrelations are kept as multiples of `unit`, the pooled variance times the draws. Beyond
    # lag 0, rho = 1 - (within - autocovariance) / pooled is then the lagged product plus `offset`.
    spread, correction = between * (chains * n), products.squares / (n - 1)
    unit, offset = products.squares + spread, spread - correction

    # The last few lags rest on too few products to use.
    usable = max((n - 4) // 2, 0) + 1
    step = min(8 + ROUND_PRODUCTS // centred.size, 20)
    stop, rows = min(step, usable), np.arange(quantities)
    pairs = products.pairs(None, 0, stop) + 2 * offset[:, None]
    pairs[:, 0] += correction
    while stop < usable and len(pending := (pairs.min(axis=1) > 0).nonzero()[0]):
        wanted = _decayed(stop, (pairs[pending, -1] / unit[pending]).min() / 2) + step
        start, stop = stop, min(products.worthwhile(wanted), usable)
        later = np.zeros((quantities, stop - start))
        later[pending] = products.pairs(pending, start, stop) + 2 * offset[pending, None]
        pairs = np.concatenate([pairs, later], axis=1)

    falling = np.minimum.accumulate(pairs[:, :-1], axis=1)
    kept = falling > 0
    end = kept.sum(axis=1)
    # Counting the next even lag once steadies the estimate for antithetic chains.
    last = products.at(2 * end) + offset
    last[np.maximum(pairs[rows, end], last) < 0] = 0
    total = 2 * np.vecdot(falling, kept) - unit + last
    # With no usable pair there is nothing to estimate from: count every second draw, as R does.
    return np.asarray(np.where(end, total, 2 * unit) / unit)


def _decayed(done: int, rho: float) -> int:
    """A guess at the pair where a decay that has reached `rho` will be lost in the noise."""
    return int(done * log(NOISE) / log(min(max(NOISE, rho), 0.99)))
