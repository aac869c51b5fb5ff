"""Lab 10's hidden tests of the credible interval and its coverage."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from autograder.rule import Answer, Array, Generator, expect, read

from .tasks import coverage, interval

CLEAR = 2e-4  # twice the error that Task 7 allows in an end


def exact_intervals(successes: Any, trials: int, upper: float, level: float) -> Array:
    """The lower ends and the upper ends, for one count of successes or an array of them."""
    a, b = successes + 2, trials - successes + 2
    kept = special.betainc(a, b, upper)
    return np.array([special.betaincinv(a, b, kept * (0.5 + x * level / 2)) for x in (-1, 1)])


def expect_intervals(answer: Answer, cases: list[tuple[int, int, float, float]]) -> None:
    for case, got in answer.over(cases):
        expect.close("The interval", got, exact_intervals(*case), atol=1e-4)


@interval.exact(0.5)
def test_interval_of_the_full_prior(answer: Answer, rng: Generator) -> None:
    """With nothing cut off, it is the Beta posterior's equal-tailed interval"""
    few, many = int(rng.integers(3, 10)), int(rng.integers(20, 40))
    expect_intervals(answer, [(0, few, 1.0, 0.9), (many - few, many, 1.0, 0.6)])


@interval.exact(1)
def test_interval_of_a_cut_prior(answer: Answer, rng: Generator) -> None:
    """The cut-off posterior is renormalised"""
    cases = (4, 9, 0.8), (int(rng.integers(9, 13)), 12, 0.95), (int(rng.integers(45, 60)), 100, 0.9)
    expect_intervals(answer, [(k, n, round(rng.uniform(0.4, 0.6), 2), x) for k, n, x in cases])


@interval.exact(0.5)
def test_any_interval(answer: Answer, rng: Generator) -> None:
    """It is right for any count, cut and level, also when almost none of the posterior is left"""
    cut, some = round(rng.uniform(0.31, 0.36), 3), int(rng.integers(380, 420))
    tiny = [
        (80, 100, 0.5, 0.9),
        (240, 300, 0.5, 0.95),
        (some, 500, cut, 0.8),
        (500, 500, 0.3, 0.99),
    ]
    ends = [(0, 1, 0.3, 0.5), (1, 1, 1, 0.999), (0, 500, cut, 0.95), (500, 500, 1, 0.95)]
    others = [(7, 8, 0.97, 0.875), (150, 499, 0.3, 0.05), (6, 8, 1, 0.95), (6, 8, cut, 0.95)]
    ends += [(0, 0, 0.7, 0.9), (500, 500, 0.999, 0.9), (5, 10, 1, 0.9999), (3, 9, 0.6, 0.005)]
    others += [(200, 500, 1, 0.99), (250, 500, 0.5, 0.9)]
    # A cut that takes next to nothing still moves the end of a very wide interval.
    others += [(5, 10, 0.87, 0.9999), (5, 10, 0.94, 0.9999999)]
    expect_intervals(answer, [*ends, *others, *tiny])


def exact_coverage(true_p: float, trials: int, upper: float, level: float) -> float:
    counts = np.arange(trials + 1)
    low, high = exact_intervals(counts, trials, upper, level)
    chances = special.binom(trials, counts) * true_p**counts * (1 - true_p) ** (trials - counts)
    return float(chances[(low < true_p) & (true_p < high)].sum())


def experiments(rng: Generator) -> list[tuple[float, int, float, float]]:
    """Few trials, so that coverage is far from the level, and misses fall on both sides.

    In these ranges no interval's end comes within 0.005 of the true value.
    """
    return [
        (rng.uniform(0.342, 0.362), 8, 0.5, 0.5),
        (rng.uniform(0.66, 0.69), 6, 1.0, 0.6),
        (rng.uniform(0.146, 0.152), 3, 1.0, 0.6),  # where no normal curve can stand for the counts
    ]


def unforeseen_experiments(rng: Generator) -> list[tuple[float, int, float, float, int]]:
    """The true value is just inside or just outside an interval, where the coverage jumps.

    So no number from another secret's feedback fits. No end comes within `CLEAR` of the true value.
    """
    found: list[tuple[float, int, float, float, int]] = []
    while len(found) < 16:
        trials = int(rng.integers(1, 4))
        upper, level = rng.uniform([0.5, 0.1], [1, 0.7]).round(2).tolist()
        ends = exact_intervals(np.arange(trials + 1), trials, upper, level)
        end = rng.choice(ends.ravel())
        # The true value goes where rounding the end would put it on the other side.
        step = np.copysign(CLEAR + 5e-5, round(end, 3) - end)
        near, other = round(float(end + step), 5), float(end - step)
        jump = exact_coverage(near, trials, upper, level) - exact_coverage(
            other, trials, upper, level
        )
        if abs(jump) > 0.3 and np.abs(ends - near).min() > CLEAR:
            found.append((near, trials, upper, level, 120))
    return found


def expect_coverage(
    answer: Answer, calls: Sequence[tuple[float, int, float, float, int]], rng: Generator
) -> None:
    cases = [*calls, *unforeseen_experiments(rng)]
    for call, got in answer.over((*case, rng) for case in cases):
        exact, found = exact_coverage(*call[:4]), read.number(got)
        if exact == 0:
            expect.that(found == 0, "No interval can hold `true_p` here, so the share must be 0.")
        else:
            expect.proportion("The coverage", found, exact, call[4])


@coverage.stochastic(0.75)
def test_coverage_is_centred(answer: Answer, rng: Generator) -> None:
    """The share agrees with the exact coverage, within Monte Carlo error"""
    expect_coverage(answer, [(*case, 2000) for case in experiments(rng)], rng)


# true_p, trials, upper, level and n_repeats. The first five differ in one setting at a time, so
# that nothing may be remembered from call to call.
OTHER_EXPERIMENTS = [
    (0.8, 30, 1, 0.9, 47),
    (0.8, 30, 0.5, 0.9, 47),
    (0.2, 30, 0.5, 0.9, 47),
    (0.2, 30, 0.5, 0.3, 97),
    (0.2, 300, 0.5, 0.3, 97),
    (0.02, 2, 1, 0.8, 47),
    (0.4, 1, 1, 0.9, 2),  # with one repeat, pandas's `get_group` would fail
    (0.31, 500, 0.3, 0.9, 7),
    (0.9, 20, 1, 0.6, 199),
    (0.0, 3, 1, 0.99, 7),
    (1.0, 3, 1, 0.99, 7),
    (0.00145, 400, 1, 0.9, 1499),  # many trials, but too few successes for a normal curve
]


@coverage.stochastic(0.25)
def test_coverage_of_any_experiment(answer: Answer, rng: Generator) -> None:
    """It is right for other sizes, cuts and levels, also when the cut excludes the truth"""
    expect_coverage(answer, OTHER_EXPERIMENTS, rng)


@coverage.stochastic(0.5)
def test_coverage_varies_as_it_should(answer: Answer, rng: Generator) -> None:
    """From call to call it varies as a share of independent experiments should"""
    # The case below has one coverage under every secret, so it is not enough on its own.
    expect_coverage(answer, [], rng)
    case, n_repeats = experiments(rng)[0], 3
    shares, p = read.arrays(answer.repeat(150, *case, n_repeats, rng)), exact_coverage(*case)
    variance = p * (1 - p)
    sd, kurtosis = np.sqrt(variance / n_repeats), 3 + (1 - 6 * variance) / (n_repeats * variance)
    expect.spread("Standard deviation of the share over calls", shares, sd, kurtosis=kurtosis)
    expect.mean("Mean of the share over calls", shares, p, sd)
    with expect.side_condition():
        label, alike = "Share of calls that give 0 or 1", p**n_repeats + (1 - p) ** n_repeats
        expect.proportion(label, np.mean(shares % 1 == 0), alike, len(shares))
        # These are primes, so that a share of any other number of experiments shows.
        counts = np.array([7, 13, 101, 1009, 1013])
        hits = counts * read.arrays(answer.each([(*case, n, rng) for n in counts.tolist()]))
        expect.that(
            np.all(np.abs(hits - hits.round()) < 1e-3 + 5.1e-5 * counts),  # four decimals pass
            "A result is no multiple of 1 / n_repeats, so it is not a share of that many.",
        )
        # Rounding would hide a cap at 10,000.
        if np.allclose(hits, hits.round(), rtol=0, atol=1e-6):
            expect_no_cap(answer, rng)


def expect_no_cap(answer: Answer, rng: Generator) -> None:
    """An answer that works out an interval for every experiment is let pass."""
    count = 10_007
    small, large, most = ((0.35, 1, 1.0, 0.5, n, rng) for n in (30, 130, count))
    if not answer.loops(small, large, 100 * 8):
        hits = count * read.number(answer(*most))
        expect.that(
            abs(hits - round(hits)) < 0.01,
            "A result is no multiple of 1 / n_repeats, so it is not a share of that many.",
        )


@coverage.repeats_differ(0.5)
def test_experiments_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new experiments"""
    return *experiments(rng)[0], 200, rng
