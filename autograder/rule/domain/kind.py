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


class Extra(Enum):
    """A case that only some kinds have a use for, and so ask for."""

    ODD_PAIR = auto()  # two close entries or rows at one end of the range, the rest at the other
    REPEATS = auto()  # at a large size, items that occur 9 times, 10 times and very often
    NEIGHBOURS = auto()  # at that size too, each character twice and then in the other case
    LONG_WORDS = auto()
    ZERO_FIELD = auto()  # in one field of a tuple, and not the others


@dataclass(frozen=True)
class Draw:
    rng: Generator
    style: Style
    sizes: Mapping[str, int]
    turn: int = 0  # which special value
    earlier: Sequence[Any] = ()  # the numbers and strings in the arguments before this one
    notes: set[str] = field(default_factory=set)  # features that only the kind can know
    extra: Extra | None = None

    def length(self, length: Length) -> int:
        return length if isinstance(length, int) else self.sizes[length]


class Kind(ABC):
    @property
    def specials(self) -> int:
        """How many listed values there are, each of which gets a case."""
        return 0

    @property
    def extras(self) -> Mapping[Extra, int]:
        """How many cases of each sort it asks for. `Draw.turn` counts them."""
        return {}

    @abstractmethod
    def draw(self, how: Draw) -> Any: ...
