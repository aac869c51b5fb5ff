"""The geometry of the picture of where an answer fell, and the digits that its numbers need."""

import math
from dataclasses import dataclass

from autograder.course.results import Comparison

WIDTH, MARGIN, BASELINE, BELL_HEIGHT = 520, 60, 74, 46
REACH = 14  # standard errors each way; an answer further out is drawn at the edge, with an arrow


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    ok: bool
    beyond: int  # -1 or 1 if it lies off the scale


@dataclass(frozen=True)
class Picture:
    band: tuple[float, float]
    centre: float
    dots: list[Dot]
    bell: str = ""
    ticks: tuple[tuple[float, int], ...] = ()


def picture(comparisons: list[Comparison]) -> Picture:
    first = comparisons[0]
    return _exact(first) if first.se is None else _stochastic(comparisons)


def standard_errors(comparison: Comparison, value: float | None = None) -> float:
    gap = (comparison.got if value is None else value) - comparison.expected
    return gap / (comparison.se or 1)


def _stochastic(comparisons: list[Comparison]) -> Picture:
    """Stages have different inputs, so they share a scale only in standard errors."""

    def x(z: float) -> float:
        return round(WIDTH / 2 + max(-REACH, min(REACH, z)) * (WIDTH / 2 - 20) / REACH, 1)

    dots = []
    for row, comparison in enumerate(comparisons):
        z = standard_errors(comparison)
        beyond = (z > REACH) - (z < -REACH)
        dots.append(Dot(x(z), BASELINE - 9 - 15 * row, comparison.ok, beyond))
    heights = ((step / 5, math.exp(-((step / 5) ** 2) / 2)) for step in range(-20, 21))
    bell = " ".join(f"{x(z)},{BASELINE - BELL_HEIGHT * height:.1f}" for z, height in heights)
    first = comparisons[0]
    band = x(standard_errors(first, first.low)), x(standard_errors(first, first.high))
    return Picture(band, x(0), dots, bell, tuple((x(z), z) for z in (-10, -5, 0, 5, 10)))


def _exact(comparison: Comparison) -> Picture:
    left, right = min(comparison.got, comparison.low), max(comparison.got, comparison.high)

    def x(value: float) -> float:
        return round(MARGIN + (value - left) / ((right - left) or 1) * (WIDTH - 2 * MARGIN), 1)

    band = x(comparison.low) - 2, x(comparison.high) + 2
    return Picture(band, x(comparison.expected), [Dot(x(comparison.got), BASELINE - 9, False, 0)])


def figure(value: float, comparison: Comparison) -> str:
    """Just enough digits to show the Monte Carlo error, or else the size of the miss."""
    resolution = comparison.se or abs(comparison.got - comparison.expected)
    if not value or not resolution:
        return f"{value:.6g}"
    decimals = 1 - math.floor(math.log10(resolution))
    if comparison.se and 0 <= decimals <= 7 and abs(value) < 1e7:
        return f"{value:.{decimals}f}"
    digits = math.floor(math.log10(abs(value))) + 1 + decimals
    return f"{value:.{min(max(digits, 4), 12 if comparison.se is None else 6)}g}"
