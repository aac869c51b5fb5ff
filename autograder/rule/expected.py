"""What a stated value should be, and its comparison. A value is given once, so has no retest."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from autograder.rule import expect, read
from autograder.rule.stage import LEVEL, STAGES, Finding, current_stage

ONE_LOOK = LEVEL**STAGES  # a right value misses as seldom as a retested function does


@dataclass(frozen=True)
class Near:
    """Within the chance error of an estimate with this standard error, and `within` besides."""

    value: ArrayLike
    se: ArrayLike = 0
    within: ArrayLike = 0


@dataclass(frozen=True)
class Between:
    low: ArrayLike
    high: ArrayLike
    value: ArrayLike | None = None  # what feedback calls expected, if not the middle


class OneOf:
    def __init__(self, *options: Any) -> None:
        self.options = options


Expected = Mapping[str, Any]


def compare(label: str, got: Any, expected: Any) -> None:
    match expected:
        case Near(value, se, within):
            centre = np.asarray(value, float)
            reach = -special.ndtri(ONE_LOOK / 2 / max(centre.size, 1)) * np.asarray(se) + within
            _in_range(label, got, centre, (centre - reach, centre + reach), se)
        case Between(low, high, middle):
            middle = np.add(low, high) / 2 if middle is None else middle
            _in_range(label, got, middle, (low, high), 0)
        case OneOf(options=options):
            right = " / ".join(map(_shown, options))
            holds = any(got == (set(one) if isinstance(one, Set) else one) for one in options)
            expect.that(holds, f"{label} should be {right}, not {_shown(got)}.")
        case str() | int() | np.integer() | Set():
            compare(label, got, OneOf(expected))
        case _:
            expect.same(label, got, expected)


def _in_range(label: str, got: Any, centre: Any, ends: tuple[Any, Any], se: ArrayLike) -> None:
    centre, low, high = (np.asarray(part, float) for part in (centre, *ends))
    if not (np.isfinite(centre).all() and (low <= high).all()):
        raise ValueError(f"{label}: the expected value must be finite, and have a range")
    error = np.broadcast_to(se, centre.shape).astype(float) if np.all(np.asarray(se) > 0) else None
    stage, allowed = current_stage.get(), (low - 1e-9 * abs(low), high + 1e-9 * abs(high))
    found = read.array(got, centre.shape, label)
    stage.add(Finding(label, found, centre, error, lambda level: allowed, stage, None))


def _shown(value: Any) -> str:
    if isinstance(value, Set):
        return f"[{', '.join(sorted(map(_shown, value)))}]"[:200]
    return repr(value.item() if isinstance(value, np.generic) else value)[:200]
