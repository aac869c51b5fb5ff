"""How precisely an answer reports its numbers: in single precision, or rounded.

Neither costs a mark. The allowance is given only if all values of a quantity in the stage bear it
out, so an answer that is merely a little off, or that underflows to zero, gains nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from autograder.rule.types import Array

DECIMALS = range(4, 10)  # coarser rounding is wrong, and finer is inside every default tolerance
CAST = 2.0**-23  # the relative error of storing a result as float32
COMPUTED = 1e-4  # and of a sound formula that is evaluated in float32
CANCELLED = 1e-5  # its absolute error, where terms cancel
LEAST_SINGLE = 2e-38


@dataclass(frozen=True)
class Precision:
    single: bool = False
    step: float = 0  # that the values are rounded to

    def slack(self, expected: Array, *, relative: bool, absolute: bool) -> Array:
        """The error that this explains, for a comparison with these kinds of tolerance."""
        size = np.abs(expected)
        slack = np.full(size.shape, self.step * 0.5001 * absolute)
        if self.single:
            slack += (COMPUTED if relative else CAST) * size + LEAST_SINGLE
            slack += CANCELLED * (relative and absolute)
        return slack


def precision_of(quantity: Sequence[Array], everything: Sequence[Array]) -> Precision:
    """From the values of one quantity, and all that the stage compared exactly."""
    own, every = (np.concatenate([np.ravel(v) for v in part]) for part in (quantity, everything))
    # Whole numbers and halves fit every precision, so they are evidence of none.
    telling = every[every * 1024 % 1 != 0]
    with np.errstate(all="ignore"):
        single = bool(_is_single(own).all() and _is_single(telling).any())
        fuzz = CAST if single else 1e-14
        for decimals in DECIMALS:
            if _is_rounded(own, decimals, fuzz).all():
                # The last digit of a large float32 is too coarse to show any rounding.
                clear = telling[fuzz * np.abs(telling) < 0.1 * 10.0**-decimals]
                return Precision(single, 10.0**-decimals * _is_rounded(clear, decimals, fuzz).any())
    return Precision(single)


def _is_single(values: Array) -> Array:
    return np.asarray(values.astype(np.float32) == values)


def _is_rounded(values: Array, decimals: int, fuzz: float) -> Array:
    return np.asarray(np.abs(values - values.round(decimals)) <= fuzz * np.abs(values))
