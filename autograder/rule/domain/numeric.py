"""Numbers and arrays of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.rule.domain.features import is_number
from autograder.rule.domain.kind import Draw, Extra, Kind, Length, Style
from autograder.rule.types import Array

WIDE = 1000  # a positive range that spans this factor is drawn on the log scale
CLOSE = 4  # log densities this close together all count in their sum
LOG_LIKE = 100  # a range that goes far below minus this, and not above it, may hold logs
PASTEABLE = 50  # arrays up to this size get few digits
ROOMY = 12  # an axis this long can spare two entries for twins of another


def reals(
    low: float,
    high: float,
    *shape: Length,
    also: Sequence[float] = (),
    distinct: bool = False,
    ascending: bool = False,
    floats_only: bool = False,
) -> Kind:
    """A number from `low` to `high`, both included, or an array of them.

    `also` lists values that must occur, such as a cut-off or -inf. Some cases have whole numbers
    in a whole-number type, unless `floats_only`.
    """
    return Numbers(low, high, shape, tuple(also), False, distinct, ascending, floats_only)


def integers(
    low: int,
    high: int,
    *shape: Length,
    also: Sequence[int] = (),
    distinct: bool = False,
    ascending: bool = False,
) -> Kind:
    """A whole number from `low` to `high`, both included, or an array of them."""
    return Numbers(low, high, shape, tuple(also), True, distinct, ascending)


def flags(*shape: Length) -> Kind:
    """True or False, or an array of them. For 0s and 1s, use `integers(0, 1, ...)`."""
    return Flags(shape)


def weights(*shape: Length, zeros: bool = True) -> Kind:
    """Shares that add up to 1 along the last axis."""
    return Weights(shape, zeros)


@dataclass(frozen=True)
class Numbers(Kind):
    low: float
    high: float
    shape: tuple[Length, ...] = ()
    also: tuple[float, ...] = ()
    whole: bool = False
    distinct: bool = False
    ascending: bool = False
    floats_only: bool = False

    def __post_init__(self) -> None:
        if not -math.inf < self.low <= self.high < math.inf:
            raise ValueError(f"{self.low}..{self.high}: needs finite ends, in order (see `also`)")

    @property
    def specials(self) -> int:
        return len(self.also)

    @property
    def extras(self) -> Mapping[Extra, int]:
        logs = self.low < -2 * LOG_LIKE and self.low + LOG_LIKE < self.high <= LOG_LIKE
        return {Extra.ODD_PAIR: 2} if logs and self.shape and not self.distinct else {}

    def draw(self, how: Draw) -> Any:
        shape = [how.length(length) for length in self.shape]
        values = self.several(how, math.prod(shape)).reshape(shape)
        odd = how.style in (Style.ODD_ROW, Style.ODD_COLUMN) or how.extra is Extra.ODD_PAIR
        if odd and values.size > 1 and not self.distinct:
            values = self._one_apart(how, shape)
        if how.style is Style.WHOLE and not self.distinct:
            # Twins in the same places in every argument, so that a draw or a night recurs.
            for axis in np.flatnonzero(np.array(shape) >= ROOMY):
                along = np.moveaxis(values, axis, 0)
                along[-2:] = along[-4]  # two, since a divisor of S - 1 can hide one
        if self.ascending and shape:
            values.sort()
        return values if shape else values.item()

    def several(self, how: Draw, count: int) -> Any:
        low, high = self._range(how.style)
        has_whole = math.ceil(low) <= math.floor(high) and max(-low, high) < 1e9
        whole = self.whole or (how.style is Style.WHOLE and has_whole and not self.floats_only)
        values = self._spread(how, low, high, count, whole)
        if count:
            values = self._styled(how, values)
        if self.distinct and len(np.unique(values)) < count:
            whole = self.whole
            values = self._all_different(how, count)
        if np.any((values == self.low) | (values == self.high)):
            how.notes.add("boundary")
        return values.astype(np.int64) if whole else values + 0.0  # no negative zero

    def _one_apart(self, how: Draw, shape: list[int]) -> Any:
        """No one offset or scale suits all of it, and the odd one out never wins, or always."""
        reach, count = (self.high - self.low) / 50, math.prod(shape)
        reach = math.ceil(reach) if self.whole else min(reach, CLOSE)
        low, high = (
            self._spread(how, start, start + reach, count, self.whole).reshape(shape)
            for start in (self.low, self.high - reach)
        )
        values, odd, axis = (high, low, 0) if how.style is Style.ODD_ROW else (low, high, -1)
        place: Any = how.rng.integers(shape[axis])
        if how.extra is Extra.ODD_PAIR:
            values, odd, axis = (high, low, 0) if how.turn else (low, high, 0)
            place = how.rng.permutation(shape[0])[:2]
        np.moveaxis(values, axis, 0)[place] = np.moveaxis(odd, axis, 0)[place]
        values = values.clip(self.low, self.high)
        return values.astype(np.int64) if self.whole else values + 0.0

    def _range(self, style: Style) -> tuple[float, float]:
        low, high = self.low, self.high
        if style is Style.NEGATIVE and low < 0 < high:
            return low, -1 if self.whole else low / WIDE
        if style is Style.POSITIVE and low < 0 < high:
            return 1 if self.whole else high / WIDE, high
        if style is Style.SMALL:
            centre = min(max(0, low), high)
            reach = 3 if self.whole else min(1, (high - low) / 50)
            return max(low, centre - reach), min(high, centre + reach)
        return low, high

    def _spread(self, how: Draw, low: float, high: float, count: int, whole: bool) -> Array:
        if whole:
            low, high = math.ceil(low), math.floor(high)
        if self.low > 0 and high >= WIDE * low:
            values = np.exp(how.rng.uniform(math.log(low), math.log(high), count))
        elif whole:
            values = how.rng.integers(int(low), int(high), count, endpoint=True).astype(float)
        else:
            values = how.rng.uniform(low, high, count)
        if whole:
            values = values.round()
        elif count <= PASTEABLE and high - low > 1e-3 * max(-low, high):
            values = np.array([float(f"{value:.6g}") for value in values])
        return np.clip(values, low, high)

    def _styled(self, how: Draw, values: Array) -> Array:
        count, rng = len(values), how.rng
        some = rng.permutation(count)[: max(1, count // 3)]
        match how.style:
            case Style.ZERO if self.low <= 0 <= self.high:
                values[some] = 0
            case Style.TIES if count > 2:
                # Both extremes are tied, and so are neighbours, as far as there is room.
                ranked = np.sort(values)
                levels = [ranked[-1], ranked[0], *values[: (count - 3) // 2]]
                order = [0, 0, 1, 1, *rng.integers(len(levels), size=count)][:count]
                values = np.take(levels, [0, 0, *rng.permutation(order[2:])])
                values = np.roll(values, rng.integers(count - 1))
            case Style.CONSTANT | Style.TIES:
                values[:] = values[0]
            case Style.ASCENDING:
                values.sort()
            case Style.DESCENDING:
                values = np.sort(values)[::-1].copy()
            case Style.LOW:
                values[0] = self.low
            case Style.HIGH:
                values[-1] = self.high
            case Style.PEAK_FIRST | Style.PEAK_LAST:
                values.sort()
                rng.shuffle(values[1:-1])
                values = values[::-1].copy() if how.style is Style.PEAK_FIRST else values
            case Style.EQUAL:
                fitting = [x for x in how.earlier if is_number(x) and self._holds(x)]
                if fitting:
                    values[some] = rng.choice(fitting, len(some))
            case Style.SPECIAL if self.also:
                values[some] = self.also[how.turn % len(self.also)]
        return values

    def _holds(self, value: float) -> bool:
        return self.low <= value <= self.high and (not self.whole or value == int(value))

    def _all_different(self, how: Draw, count: int) -> Array:
        if not self.whole:
            return how.rng.uniform(self.low, self.high, count)
        picks = how.rng.choice(int(self.high - self.low) + 1, count, replace=False)
        return np.asarray(self.low + picks, float)


@dataclass(frozen=True)
class Flags(Kind):
    shape: tuple[Length, ...]

    @property
    def specials(self) -> int:
        return 2

    def draw(self, how: Draw) -> Any:
        values = np.asarray(Numbers(0, 1, self.shape, whole=True).draw(how), bool)
        if how.style is Style.SPECIAL:
            values[...] = how.turn % 2
        return values if self.shape else bool(values)


@dataclass(frozen=True)
class Weights(Kind):
    shape: tuple[Length, ...]
    zeros: bool

    @property
    def specials(self) -> int:
        return 3 if self.zeros else 0

    def draw(self, how: Draw) -> Any:
        parts = Numbers(0 if self.zeros else 0.001, 1, self.shape, floats_only=True).draw(how)
        if how.style is Style.SPECIAL and self.zeros:
            parts[..., (0, parts.shape[-1] // 2, -1)[how.turn % 3]] = 0
        parts[parts.sum(axis=-1) == 0] = 1
        return parts / parts.sum(axis=-1, keepdims=True)
