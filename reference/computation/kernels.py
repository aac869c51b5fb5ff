"""Fast forms of three plain formulas. Each is tested against the formula in its docstring."""

from functools import lru_cache

import numpy as np
from scipy import special

from reference.validation import Floats, Indices

PLAIN_TERMS = 2**15
DEGREE = 8
FACTORS_PER_LOG = 8
# Beyond this many lags, a Fourier transform is faster than a dot product for each.
DIRECT_LAGS = 64


def sum_log1p(theta: Floats, x: Floats) -> Floats:
    """log1p(-theta[:, :, None] * x[:, None, :]).sum(axis=2), for ascending rows of x >= 0.

    Taken directly, these logs would cost more than all the rest of PSIS-LOO. With top = max(theta),
    a factor is (1 - top x) (1 + r t), where r = x / (1 - top x) and t = top - theta. Several
    multiply out to a polynomial in t with no negative term, which one matrix product evaluates.
    """
    rows, size = x.shape
    if theta.size * size <= PLAIN_TERMS:
        return np.asarray(np.log1p(-theta[:, :, None] * x[:, None, :]).sum(axis=2))
    logs = -(-size // (DEGREE * FACTORS_PER_LOG))
    # In units of the largest x, powers stay within the floats.
    unit, top = x[:, -1:], theta.max(axis=1, keepdims=True)
    r = np.zeros((rows, DEGREE * FACTORS_PER_LOG * logs))
    np.multiply(x, 1 / unit, out=r[:, :size])
    r = r.reshape(rows, DEGREE, -1).transpose(1, 0, 2).copy()
    at_top, t = 1 - top * unit * r, (top - theta) * unit
    r /= at_top

    coefficients, powers = np.zeros((DEGREE + 1, *r.shape[1:])), np.empty((DEGREE + 1, *t.shape))
    coefficients[0], powers[0] = at_top.prod(axis=0), 1
    for done in range(DEGREE):
        coefficients[1 : done + 2] += coefficients[: done + 1] * r[done]
        np.multiply(powers[done], t, out=powers[done + 1])
    polynomials = coefficients.transpose(1, 2, 0) @ powers.transpose(1, 0, 2)
    products = polynomials.reshape(rows, FACTORS_PER_LOG, -1).prod(axis=1)
    total: Floats = np.ones(logs) @ np.log(products, out=products).reshape(rows, logs, -1)

    # A product that overflowed, or is so near 1 that its log has lost digits, is done plainly.
    row, point = ((~np.isfinite(total) | (np.abs(total) < 1e-2)) & np.isfinite(theta)).nonzero()
    if len(row):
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


def lagged_products(x: Floats, lags: int) -> Floats:
    """(x[:, :, k:] * x[:, :, : n - k]).sum(axis=(1, 2)) for each k below `lags`, as (row, k)."""
    rows, chains, n = x.shape
    if lags <= DIRECT_LAGS:
        # Zeros between the chains let one dot product serve them all.
        padded = np.zeros((rows, chains, n + lags))
        padded[:, :, :n] = x
        shape, step = (rows, lags, chains * (n + lags) - lags), padded.itemsize
        shifted = np.ndarray(shape, padded.dtype, padded, strides=(padded.strides[0], step, step))
        return np.asarray(np.vecdot(shifted, shifted[:, :1]))

    from scipy import fft

    length = fft.next_fast_len(n + lags, real=True)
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
