"""Lab 10's hidden tests of the Laplace approximation, and of its distance from the truth."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import special

import reference
from autograder.rule import Answer, Array, Formula, Generator, expect, read

from .tasks import distance, laplace, logit

Density = Callable[[Any], Any]


def beta_kernel(rng: Generator) -> Formula:
    a, b = rng.uniform([8, 1.5], [14, 3]).round(2).tolist()
    return Formula(
        "lambda p: special.xlogy(a, q := np.clip(p, 0, 1)) + special.xlogy(b, 1 - q)", a=a, b=b
    )


def peaks(rng: Generator) -> list[tuple[Density, float, float, float]]:
    """Skewed peaks on different scales, each with its bounds and a point at its top.

    The second has a higher peak outside its bounds, nearer to where an optimiser would start.
    """
    centre, scale = rng.uniform(30, 40), rng.uniform(2, 3)
    two_peaks = Formula(
        "lambda x: np.logaddexp((z := np.multiply(k, x) - c) - np.logaddexp(0, 3 * z), "
        "2 - np.square(x) / 2)",
        k=1 / scale,
        c=centre / scale,
    )
    kernel = beta_kernel(rng)
    a, b = (kernel.formula_constants[name] for name in "ab")
    # z - log(1 + exp(3 z)) peaks where exp(3 z) is 1/2. A search that starts there is short.
    return [
        (kernel, 0.0, 1.0, a / (a + b)),
        (two_peaks, centre - 9, centre + 16, centre - scale * np.log(2) / 3),
    ]


@laplace.exact(0.75)
def test_mode(answer: Answer, rng: Generator) -> None:
    """The mode is the peak between the bounds"""
    for log_density, low, high, start in peaks(rng):
        exact = reference.laplace(log_density, start)
        mode, _ = read.parts(answer(log_density, low, high), 2)
        expect.close("The mode", mode, exact.mode[0], rtol=0, atol=0.02 * exact.sd[0])


@laplace.exact(1.5)
def test_variance(answer: Answer, rng: Generator) -> None:
    """The variance is one over the curvature at the mode"""
    for log_density, low, high, start in peaks(rng):
        exact = reference.laplace(log_density, start)
        _, variance = read.parts(answer(log_density, low, high), 2)
        expect.close("The variance", variance, exact.covariance[0, 0], rtol=0.02)


def blunt(k: float, c: float, top: float = -900) -> Formula:
    """A long step finds this peak flatter than it is. Like the next, it has sd 1 / k."""
    return Formula(
        "lambda x: top - 2 * np.log1p((np.multiply(k, x) - c) ** 2 / 4)", top=top, k=k, c=c
    )


def heavy_tailed(k: float, c: float) -> Formula:
    """Its top is exactly 0. A step of a third of an sd is too long for it, and a fifth is not."""
    return Formula("lambda x: -1.3 * np.log(1 + (np.multiply(k, x) - c) ** 2 / 2.6)", k=k, c=c)


def walled(k: float, c: float) -> Formula:
    """A blunt peak between 0 and 1. Just beyond them the density rises far above it."""
    return Formula(
        "lambda x: -900 - 2 * np.log1p((np.multiply(k, x) - c) ** 2 / 4) "
        "+ 60 * np.tanh(50 * np.maximum(abs(np.subtract(x, 0.5)) - 0.51, 0)) ** 2",
        k=k,
        c=c,
    )


def sunken(k: float, c: float) -> Formula:
    """A blunt peak that is -inf at 0 and 1, and lies below a stand-in for that, such as -1e4."""
    return Formula(
        "lambda x: np.where(abs(np.subtract(x, 0.5)) == 0.5, -np.inf, "
        "-10_050 - 2 * np.log1p((np.multiply(k, x) - c) ** 2 / 4))[()]",
        k=k,
        c=c,
    )


def skewed(k: float, c: float) -> Formula:
    """A one-sided difference gets this peak wrong."""
    return Formula(
        "lambda x: 2 * (z := np.multiply(k, x) - c) - 4 * np.exp(np.minimum(z / 2, 300))", k=k, c=c
    )


def expect_peak(
    answer: Answer, shape: Callable[..., Formula], mode: float, sd: float, low: float, high: float
) -> None:
    log_density = shape(1 / sd, mode / sd)
    found, variance = read.parts(answer(log_density, low, high), 2)
    # In sds, or a point of a grid would be given the leeway of a rounded number.
    error = (read.number(found, "The mode") - mode) / sd
    expect.close("The mode's error, in sds", error, 0, rtol=0, atol=0.02)
    # As a ratio, since a variance of 0.0001 is all error once it is rounded to four decimals.
    ratio = read.number(variance, "The variance") / sd**2
    expect.close("The variance divided by the exact one", ratio, 1, rtol=0.02)


@laplace.exact(0.375)
def test_narrow_peak(answer: Answer, rng: Generator) -> None:
    """Both are accurate enough for an sd near 0.01, where the density itself rounds to 0"""
    # Each mode is halfway between two points of a grid with a thousand steps.
    for mode in (rng.integers([150, 600], [400, 850]) + 0.5) / 1000:
        expect_peak(answer, blunt, mode, rng.uniform(0.0104, 0.011), 0, 1)
    with expect.side_condition(0.5):
        # Here the density overflows, and a grid of 2,000 or 2,001 points is too coarse.
        for steps in (1999, 2000):
            mode = (rng.integers(700, 1300) + 0.5) / steps
            expect_peak(answer, partial(blunt, top=900), mode, 0.0104, 0, 1)
        # Nine sds from an end is well away from it, though near it as a share of the range.
        for mode in rng.uniform([0.088, 0.906], [0.094, 0.912]):
            expect_peak(answer, walled, mode, 0.0104, 0, 1)
        expect_peak(answer, sunken, rng.uniform(0.4, 0.6), 0.0104, 0, 1)


@laplace.exact(0.375)
def test_peaks_far_from_zero(answer: Answer, rng: Generator) -> None:
    """Both are accurate enough for skewed peaks far from 0, with an sd near 0.01 or near 10"""
    mode = rng.uniform(40, 60)
    expect_peak(answer, skewed, mode, rng.uniform(0.0104, 0.011), mode - 0.13, mode + 0.07)
    expect_peak(answer, skewed, rng.uniform(-290, -270), rng.uniform(9, 10), -400, -220)
    expect_peak(answer, partial(blunt, top=-20), 0, rng.uniform(9, 10), -rng.uniform(67, 73), 90)
    with expect.side_condition(0.5):
        # A search lands on this mode all but exactly, so a step in proportion to it vanishes.
        expect_peak(answer, blunt, 0, rng.uniform(0.9, 1), -8, 8)
        # Here such a step is too long, and next so is one in proportion to the range.
        mode = rng.uniform(2000, 2500)
        expect_peak(answer, heavy_tailed, mode, rng.uniform(0.03, 0.035), mode - 0.4, mode + 0.7)
        mode, sd = rng.uniform(3, 6), rng.uniform(1, 2)
        expect_peak(answer, heavy_tailed, mode, sd, mode - 44 * sd, mode + 55.9 * sd)


def expect_log_odds(answer: Answer, calls: list[tuple[Density, float]]) -> None:
    for (log_density, u), got in answer.over(calls):
        exact = log_density(special.expit(u)) - np.logaddexp(0, u) - np.logaddexp(0, -u)
        expect.close("The log density", got, exact, atol=1e-6)


@logit.exact(1.5)
def test_density_of_the_log_odds(answer: Answer, rng: Generator) -> None:
    """It is the log density of p plus the log of the Jacobian"""
    places = rng.uniform([0.5, -3, 4], [2, -1, 6]).round(3).tolist()
    expect_log_odds(answer, [(beta_kernel(rng), u) for u in places])


# So high in the middle that the log density of the log odds is positive there.
PEAKED = Formula("lambda p: 4 - 12 * (p - 0.45) ** 2")


@logit.exact(0.5)
def test_extreme_log_odds(answer: Answer, rng: Generator) -> None:
    """It is right for all log odds from -15 to 15"""
    far = round(rng.uniform(14.7, 14.99), 3)
    densities = beta_kernel(rng), PEAKED
    expect_log_odds(answer, [(f, u) for u in (0.0, -2, 9.5, far, -far) for f in densities])
    # As after 80 successes in 100, and with a large constant: too far from 0 for np.exp.
    sharp = Formula("lambda p: 81 * np.log(p) + 21 * np.log1p(-p)")
    high = Formula("lambda p: 2300 + 900 * np.log(p) + 1100 * np.log1p(-p)")
    with expect.side_condition(0.5):
        ends = [(f, u) for u in (-15, 15) for f in (sharp, PEAKED)]
        low = Formula("lambda p: 9000 * np.log(p)")
        cut = Formula("lambda p: np.where(np.less(p, 0.5), 0.7, -np.inf)[()]")
        expect_log_odds(answer, [*ends, (high, -0.25), (high, 6.0), (low, -9.0), (cut, 1.0)])
        # A log density of exactly 0, everywhere or at one point, is a value like any other.
        uniform, rising = Formula("lambda p: 0.0 * p"), Formula("lambda p: np.log(2 * p)")
        expect_log_odds(answer, [(uniform, 1.0), (uniform, -far), (rising, 0.0)])
        # The result is near 0, so a Jacobian that drops its term in exp(-|u|) has nowhere to hide.
        tails = [sign * size for size in (10.1, 12.1, 13.1) for sign in (-1, 1)]
        expect_log_odds(answer, [(Formula("lambda p: a + p / 8", a=abs(u)), u) for u in tails])


def expect_distances(answer: Answer, rng: Generator, centre: float, sd: float) -> None:
    """A Beta density stretched over (0, length), against a normal given in units of that length."""
    for cells in (2000, 3000):
        length, a, b = rng.uniform(2, 5), rng.uniform(5, 9), rng.uniform(3, 4)
        mean = length * (centre + rng.uniform(-0.03, 0.03))

        def exact(x: Array, length: float = length, a: float = a, b: float = b) -> Array:
            kernel = (x / length) ** (a - 1) * (1 - x / length) ** (b - 1)
            return np.asarray(kernel / (special.beta(a, b) * length))

        def normal(x: Array, mean: float = mean, scale: float = sd * length) -> Array:
            return np.asarray(np.exp(-(((x - mean) / scale) ** 2) / 2) / scale / np.sqrt(2 * np.pi))

        grid = (np.arange(cells) + 0.5) * length / cells
        expected = reference.total_variation(exact, normal, (0, length), cells)
        found = answer(exact(grid), normal(grid), length / cells)
        expect.close("The distance", found, expected, atol=1e-3)


@distance.exact(0.75)
def test_distance_inside_the_grid(answer: Answer, rng: Generator) -> None:
    """It is right when both distributions lie inside the grid"""
    expect_distances(answer, rng, 0.5, 0.08)


@distance.exact(0.75)
def test_distance_with_mass_outside(answer: Answer, rng: Generator) -> None:
    """It counts the approximation's mass outside the grid"""
    expect_distances(answer, rng, 0.85, 0.16)


def bell(grid: Array, mean: float, sd: float) -> Array:
    return np.asarray(np.exp(-(((grid - mean) / sd) ** 2) / 2) / sd / np.sqrt(2 * np.pi))


@distance.exact(0.5)
def test_distance_of_any_densities(answer: Answer, rng: Generator) -> None:
    """It is right from equal densities to disjoint ones, with several peaks, and on any scale"""
    calls = []
    for cells, length in ((1000, 3e13), (2500, 1e-9)):
        grid, shift = (np.arange(cells) + 0.5) / cells, rng.uniform(-0.01, 0.01)
        one, left, right = (bell(grid, mean + shift, 0.04) for mean in (0.5, 0.25, 0.75))
        bump = np.maximum(1 - ((grid - 0.5) / 0.1) ** 2, 0) ** 2
        bump /= bump.mean()
        pairs = [
            (one, one),
            (one, 0.9955 * one),  # a little lies outside, and nothing else differs
            (bump, 0.87 * np.roll(bump, cells // 4)),
            (one, 0 * one),
            ((left + right) / 2, rng.uniform(0.2, 0.4) * (one + right)),
            (one, bell(grid, 0.2, rng.uniform(0.3, 0.5))),
            (bump, one),
        ]
        calls += [(f / length, g / length, length / cells) for f, g in pairs]
    # The end cells count, though by too little to rule out the trapezoid rule.
    flat, later = np.repeat([[1, 1, 0], [0, 0.9, 0]], [50, 300, 50], axis=1) * 400 / 350
    calls += [(flat, later, 1 / 400), (flat[::-1], later[::-1], 1 / 400)]
    for (exact, approximate, width), got in answer.over(calls):
        overlap = np.minimum(exact, approximate).sum() * width
        expect.close("The distance", got, 1 - overlap, atol=1e-3)
