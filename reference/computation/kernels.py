"""Fast forms of a few plain formulas. Each is tested against the formula that it stands for."""

from functools import lru_cache
from math import ceil

import numpy as np
from scipy import special

from reference.validation import Floats, Indices

PLAIN_TERMS = 2**15
DEGREE = 8
FACTORS_PER_LOG = 16
LEAST_LOG = 1e-2
# Polynomials are evaluated this many at a time, to be multiplied while still in the cache.
CACHED_VALUES = 2**16
# Beyond this many lags, a Fourier transform is faster than a dot product for each pair.
DIRECT_LAGS = 192
# NumPy copies rows shorter than its buffer before it broadcasts a column against them, which takes
# three times as long as the arithmetic. Leaving an `errstate` restores the usual size.
UFUNC_BUFFER = 256


def sum_log1p(theta: Floats, x: Floats) -> Floats:
    """log1p(-theta[:, :, None] * x[:, None, :]).sum(axis=2), for ascending rows of x >= 0.

    Taken directly, these logs would cost more than all the rest of PSIS-LOO. With top = max(theta),
    a factor is (1 - top x) (1 + r t), where r = x / (1 - top x) and t = top - theta. Several
    multiply out to a polynomial in t with no negative term, which one matrix product evaluates.
    """
    rows, size = x.shape
    if theta.size * size <= PLAIN_TERMS:
        return np.asarray(np.log1p(-theta[:, :, None] * x[:, None, :]).sum(axis=2))
    logs = ceil(size / (DEGREE * FACTORS_PER_LOG))
    factors = ceil(size / (DEGREE * logs))
    # In units of the largest x, powers stay within the floats.
    unit, top = x[:, -1:], theta.max(axis=1, keepdims=True)
    r = np.zeros((rows, DEGREE * factors * logs))
    np.multiply(x, 1 / unit, out=r[:, :size])
    at_top, t = r * (-top * unit), (top - theta) * unit
    at_top += 1
    r /= at_top
    r = r.reshape(rows, DEGREE, -1).transpose(1, 0, 2).copy()

    coefficients, powers = np.zeros((DEGREE + 1, *r.shape[1:])), np.empty((DEGREE + 1, *t.shape))
    coefficients[0], powers[0] = at_top.reshape(rows, DEGREE, -1).prod(axis=1), 1
    for done in range(DEGREE):
        coefficients[1 : done + 2] += coefficients[: done + 1] * r[done]
        np.multiply(powers[done], t, out=powers[done + 1])
    coefficients, powers = coefficients.transpose(1, 2, 0), powers.transpose(1, 0, 2)
    products = np.empty((rows, logs * t.shape[1]))
    together = ceil(CACHED_VALUES / (factors * products.shape[1]))
    for first in range(0, rows, together):
        some = slice(first, first + together)
        polynomials = (coefficients[some] @ powers[some]).reshape(-1, factors, products.shape[1])
        np.multiply.reduce(polynomials, axis=1, out=products[some])
    total: Floats = np.ones(logs) @ np.log(products, out=products).reshape(rows, logs, -1)

    # A product that overflowed, or is so near 1 that its log has lost digits, is done plainly.
    magnitude = np.abs(total)
    if not LEAST_LOG <= magnitude.min() <= magnitude.max() < np.inf:
        row, point = (
            (~np.isfinite(total) | (magnitude < LEAST_LOG)) & np.isfinite(theta)
        ).nonzero()
        total[row, point] = np.log1p(-theta[row, point, None] * x[row]).sum(axis=1)
    return total


def normal_scores(values: Floats) -> Floats:
    """ndtri((rankdata(values, axis=1) - 3/8) / (size + 1/4)): ties share their mean rank."""
    rows, size = values.shape
    order, ordered = _sorted_rows(np.ascontiguousarray(values))
    table = _scores_by_half_rank(size)
    same_as_next = ordered[:, :-1] == ordered[:, 1:]
    scores = np.empty(rows * size)
    scores[order] = table[::2].copy()
    if len(tied := np.flatnonzero(same_as_next)):
        # A run of equal values from rank r, with `length` more, has the mean rank r + length / 2.
        tied += tied // (size - 1)
        starts = np.flatnonzero(np.diff(tied, prepend=-2) > 1)
        lengths = np.diff(starts, append=len(tied))
        shared = np.repeat(table[2 * (tied[starts] % size) + lengths], lengths)
        scores[order.ravel()[tied]] = scores[order.ravel()[tied + 1]] = shared
    return scores.reshape(rows, size)


class LaggedProducts:
    """The parts of `lagged_products(x, ...)` that Geyer's sequence needs, by dot products."""

    def __init__(self, x: Floats) -> None:
        rows, chains, n = x.shape
        self.x, self.reach = x, min(DIRECT_LAGS, 48 + n // 8)
        # Zeros between the chains let one dot product serve them all.
        both = np.empty((2, rows, chains, n + self.reach))
        both[0, :, :, :n], both[0, :, :, n:] = x, 0
        # A pair of lags takes one dot product, with the sums of neighbours.
        values, sums = both.reshape(2, -1)
        np.add(values[:-1], values[1:], out=sums[:-1])
        shape = 2, rows, self.reach, chains * (n + self.reach) - self.reach
        strides = *both.strides[:2], both.itemsize, both.itemsize
        self.shifted, self.shifted_sums = np.ndarray(shape, both.dtype, both, strides=strides)
        self.squares: Floats = np.vecdot(self.shifted[:, 0], self.shifted[:, 0])

    def pairs(self, rows: Indices | None, start: int, stop: int) -> Floats:
        """The products at lags 2j and 2j + 1 together, for j from `start` up to `stop`."""
        if 2 * stop > self.reach:
            products = lagged_products(self.x if rows is None else self.x[rows], 2 * stop)[
                :, 2 * start :
            ]
            return products[:, ::2] + products[:, 1::2]
        values, sums = self.shifted[:, :1], self.shifted_sums[:, 2 * start : 2 * stop : 2]
        if rows is None:
            return np.asarray(np.vecdot(values, sums))
        # Indexing by an array would copy every shifted view.
        return np.array([np.vecdot(values[row], sums[row]) for row in rows.tolist()])

    def worthwhile(self, pairs: int) -> int:
        """At least this many pairs, and more if they come at little cost."""
        return pairs if 2 * pairs <= self.reach else max(2 * pairs, self.x.shape[2] // 8)

    def at(self, lags: Indices) -> Floats:
        """Each row's product at a lag of its own."""
        x, shifted = self.x, self.shifted
        return np.array(
            [
                shifted[row, 0].dot(shifted[row, lag])
                if lag < self.reach
                else np.vecdot(x[row, :, lag:], x[row, :, :-lag]).sum()
                for row, lag in enumerate(lags.tolist())
            ]
        )


def lagged_products(x: Floats, lags: int) -> Floats:
    """(x[:, :, k:] * x[:, :, : n - k]).sum(axis=(1, 2)) for each k below `lags`, as (row, k)."""
    from scipy import fft

    length = fft.next_fast_len(x.shape[2] + lags, real=True)
    parts = np.asarray(fft.rfft(x, length)).view(np.float64)
    # Summing over chains while still a spectrum leaves one inverse transform.
    squares = np.einsum("qcf,qcf->qf", parts, parts)
    return np.asarray(fft.irfft(squares[:, ::2] + squares[:, 1::2], length)[:, :lags], np.float64)


def _sorted_rows(values: Floats) -> tuple[Indices, Floats]:
    """Each row's ascending order, as positions in the flattened array, and its sorted values.

    Sorting is three times faster than argsort, so each position rides in the last bits of its
    value. A row whose values differ only in those bits goes to argsort after all.
    """
    rows, size = values.shape
    low_bits = (1 << (size - 1).bit_length()) - 1
    packed = values.view(np.int64) & ~low_bits
    packed |= np.arange(size)
    packed.view(np.float64).sort(axis=1)
    packed &= low_bits
    packed += size * np.arange(rows)[:, None]
    ordered = values.ravel().take(packed, mode="wrap")
    for row in np.flatnonzero((ordered[:, :-1] > ordered[:, 1:]).any(axis=1)):
        again = np.argsort(ordered[row], kind="stable")
        packed[row], ordered[row] = packed[row, again], ordered[row, again]
    return packed, ordered


@lru_cache(maxsize=1)
def _scores_by_half_rank(size: int) -> Floats:
    """The scores of ranks 1, 1.5, 2, ..., which every row shares."""
    return np.asarray(special.ndtri((np.arange(2, 2 * size + 1) / 2 - 3 / 8) / (size + 1 / 4)))
