"""PSIS-LOO for each observation: as it is defined, and in one fast pass over the draws."""

from typing import NamedTuple

import numpy as np
from scipy import special

from reference.comparison.elpd import log_mean_exp
from reference.computation.chains import pool
from reference.computation.kernels import UFUNC_BUFFER
from reference.computation.pareto import smooth_tails, smoothed_log_weights, tail_lengths
from reference.inputs.samples import Samples
from reference.validation import Floats, Indices

TAIL_VALUES = 2**15
# Likelihoods within this factor of 1 can be divided and squared without leaving the floats.
SAFE_RANGE = 1e70


class LeftOut(NamedTuple):
    """One value per observation. `relative_variance` is the density's, for independent draws."""

    elpd: Floats
    lppd: Floats
    pareto_k: Floats
    squared_weights: Floats
    relative_variance: Floats


def by_definition(loglik: Floats, r_eff: Floats) -> LeftOut:
    """From (observation, draw): the likelihood's mean under smoothed weights of 1 / likelihood."""
    log_weights, k = smoothed_log_weights(-loglik, r_eff)
    elpd = special.logsumexp(log_weights + loglik, axis=1)
    weights = np.exp(log_weights)
    gaps = np.exp(log_weights + loglik - elpd[:, None]) - weights
    return LeftOut(elpd, log_mean_exp(loglik), k, (weights**2).sum(1), (gaps**2).sum(1))


def leave_each_out(samples: Samples, r_eff: Floats) -> LeftOut:
    """`by_definition` for every observation, with no logs taken of the draws outside the tail.

    There a weight is 1 / likelihood, so weight x likelihood is one constant, and that body of
    draws enters only through the sum of its weights and of their squares.
    """
    lengths = tail_lengths(samples.draws, r_eff)
    longest, ones = int(lengths.max()), np.ones(samples.draws)
    values, sound = np.empty((5, samples.size)), np.empty(samples.size, dtype=bool)
    waiting, start = [], 0
    with np.errstate(all="ignore"):
        np.setbufsize(UFUNC_BUFFER)
        for place, block in samples.blocks(checked=False):
            waiting.append(_reduce(pool(block), longest, ones))
            # Tails are fitted many at a time, since each step of the fit has a fixed cost.
            left = samples.size - place.stop
            if not left or min(place.stop - start, 2 * left) * longest >= TAIL_VALUES:
                done, reduced = slice(start, place.stop), np.concatenate(waiting)
                values[:, done], sound[done] = _finish(reduced, lengths[done], samples.draws)
                waiting, start = [], place.stop
    for i in (~sound).nonzero()[0]:
        samples.require_finite(loglik := samples.quantity(int(i)))
        values[:, [i]] = by_definition(loglik[None], r_eff[[i]])
    return LeftOut(*values)


def _reduce(loglik: Floats, length: int, ones: Floats) -> Floats:
    """For each row: a shift, the likelihood's sum, the body's two sums, and the largest ratios."""
    reduced = np.empty((len(loglik), 4 + length + 1))
    reduced[:, 0] = 0
    if np.abs(loglik[:, 0]).max() > 50:
        reduced[:, 0] = loglik[:, 0]
        loglik -= reduced[:, :1]
    likelihood = np.exp(loglik, out=loglik)
    reduced[:, 1] = likelihood @ ones
    ratios = np.divide(1.0, likelihood, out=likelihood)
    # Positive floats are ordered as their bits are, and integers are compared faster.
    bits, cutoff = ratios.view(np.int64), len(ones) - length - 1
    bits.partition(cutoff)
    bits[:, cutoff:].sort()
    body, reduced[:, 4:] = ratios[:, : cutoff + 1], ratios[:, cutoff:]
    reduced[:, 2], reduced[:, 3] = body @ ones[length:], np.vecdot(body, body)
    return reduced


def _finish(reduced: Floats, lengths: Indices, draws: int) -> tuple[LeftOut, Floats]:
    """The results, and whether each row stayed in the range where they can be trusted."""
    shift, total, body_sum, body_squares = reduced[:, :4].T
    largest = reduced[:, 4:]
    weights, k = smooth_tails(largest, lengths)
    body = draws - weights.shape[1]

    # Weight x likelihood is 1 throughout the body.
    products = weights / largest[:, 1:]
    weight_sum = body_sum + weights.sum(axis=1)
    density = (body + products.sum(axis=1)) / weight_sum
    squares = body_squares + np.vecdot(weights, weights)

    # The variance sums the squares of weight x (likelihood - density).
    weights *= density[:, None]
    gaps = np.subtract(products, weights, out=products)
    body_mean = body_sum / body
    body_spread = np.maximum(body_squares - body_sum * body_mean, 0)
    variance = (np.vecdot(gaps, gaps) + body * (1 - density * body_mean) ** 2) / density**2
    variance += body_spread

    elpd, lppd, scale = shift + np.log(density), shift + np.log(total / draws), weight_sum**2
    result = LeftOut(elpd, lppd, k, squares / scale, variance / scale)
    return result, np.maximum(largest[:, -1], total) < SAFE_RANGE
