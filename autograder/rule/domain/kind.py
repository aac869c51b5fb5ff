"""What every kind of argument shares: it draws a value in a given style."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from numpy.random import Generator

Length = int | str  # fixed, or the name of one of the domain's sizes


class Style(Enum):
    """A kind that cannot honour a style draws a plain value."""

    PLAIN = auto()
    WHOLE = auto()  # whole numbers, in a whole-number type; and in a long array, twin rows
    NEGATIVE = auto()
    POSITIVE = auto()
    SMALL = auto()  # near zero, or near the end of the range that is nearest to it
    ZERO = auto()  # in some entries
    TIES = auto()
    CONSTANT = auto()
    ASCENDING = auto()
    DESCENDING = auto()
    LOW = auto()  # the first entry is at the range's lower end
    HIGH = auto()  # the last is at its upper end
    PEAK_FIRST = auto()  # the largest entry is first, and the smallest last
    PEAK_LAST = auto()
    ODD_ROW = auto()  # all lie close to the range's upper end, but one row or entry to its lower
    ODD_COLUMN = auto()  # all lie close to the lower end, but one column or entry to the upper
    EQUAL = auto()  # shares a value with an earlier argument, as a threshold met exactly
    SPECIAL = auto()  # one of the values that the author listed


@dataclass(frozen=True)
class Draw:
    rng: Generator
    style: Style
    sizes: Mapping[str, int]
    turn: int = 0  # which special value
    earlier: Sequence[Any] = ()  # the numbers and strings in the arguments before this one
    notes: set[str] = field(default_factory=set)  # features that only the kind can know

    def length(self, length: Length) -> int:
        return length if isinstance(length, int) else self.sizes[length]


class Kind(ABC):
    @property
    def specials(self) -> int:
        """How many listed values there are, each of which gets a case."""
        return 0

    @abstractmethod
    def draw(self, how: Draw) -> Any: ...
