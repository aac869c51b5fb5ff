"""Lab 10's hidden tests."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import strategies as st
from scipy import special, stats

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, read

draw = Task("draw_weighted", "Draw and weigh")
summary = Task("importance_summary", "The estimate and its diagnostics")
share = Task("ess_share", "The share of draws that count")
laplace = Task("laplace", "The Laplace approximation")
logit = Task("logit_log_density", "Move to the log odds")
distance = Task("total_variation", "The total-variation distance")
interval = Task("credible_interval", "The credible interval")
# A frozen scipy.stats distribution for every experiment takes over a millisecond.
coverage = Task("coverage", "Simulate the coverage", time_factor=3)

Density = Callable[[Any], Any]
Example = tuple[Array, Array]


def target_and_proposal(rng: Generator) -> tuple[Density, float, float]:
    """A target that is not normal, and a proposal whose sd is far from its variance."""
    mean, sd, constant = rng.uniform(3, 9), rng.uniform(2, 3), rng.uniform(-3, 3)
    return lambda theta: constant - np.hypot(1, np.subtract(theta, mean + 1)), mean, sd


def weighted_draws(value: Any, count: int) -> list[Array]:
    names = "The array of draws", "The array of log weights"
    return [read.array(x, count, name) for x, name in zip(read.parts(value, 2), names, strict=True)]


@draw.stochastic(0.5)
def test_draws_follow_the_proposal(answer: Answer, rng: Generator) -> None:
    """The draws are independent and normal, with the proposal's mean and sd"""
    count = int(rng.integers(1500, 2000))
    log_target, mean, sd = target_and_proposal(rng)
    theta, _ = weighted_draws(answer(log_target, mean, sd, count, rng), count)
    expect.standard_normal("(theta - mean) / sd", (theta - mean) / sd)


def combination(terms: Array, values: Array) -> Array | None:
    """The multiples of the terms that add up to these values, if there are any."""
    multiples = np.linalg.lstsq(terms, values)[0].astype(float)
    return multiples if np.allclose(terms @ multiples, values, rtol=1e-7, atol=1e-7) else None


@draw.exact(1)
def test_weights_belong_to_the_draws(answer: Answer, rng: Generator) -> None:
    """Each log weight is the log target minus the log proposal at its draw, plus one constant"""
    for count in (12, 30):
        log_target, mean, sd = target_and_proposal(rng)
        found = weighted_draws(answer(log_target, mean, sd, count, rng), count)
        theta, logs = np.clip(found, -1e6, 1e6)
        # Unlike the weights, these multiples do not depend on the draws, so they name a mistake.
        terms = np.column_stack([log_target(theta), -(((theta - mean) / sd) ** 2) / 2, theta**0])
        multiples = combination(terms, logs)
        unlogged = multiples is None and logs.min() > 0 and combination(terms, np.log(logs))
        expect.that(not np.any(unlogged), "These are the weights themselves, not their logs.")
        expect.that(
            multiples is not None,
            "The log weights are not made from the two log densities at the draws returned.",
        )
        if multiples is not None:
            label = "The multiples of the log target and the log proposal in a log weight"
            expect.close(label, multiples[:2], [1, -1], atol=1e-5)


@draw.repeats_differ(0.5)
def test_draws_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call takes new draws"""
    return *target_and_proposal(rng), 5, rng


def exact_summary(values: Array, log_weights: Array) -> dict[str, float]:
    with warnings.catch_warnings(action="ignore", category=reference.ReliabilityWarning):
        result = reference.importance_sampling(values, log_weights)
    return {"The estimate": result.value, "The standard error": result.se, "The ESS": result.ess}


def expect_summary(answer: Answer, example: Example, wanted: slice) -> None:
    found = zip(read.parts(answer(*example), 3), exact_summary(*example).items(), strict=True)
    for got, (label, exact) in list(found)[wanted]:
        expect.close(label, got, exact, atol=1e-7)


def supplied_draws(rng: Generator) -> list[Example]:
    """From a wide proposal, and from one whose weights have an infinite variance.

    No normal tolerance holds for the second, so it is judged only as a function of these draws.
    """
    examples = []
    for sd, count in ((2.0, 20), (0.5, 300)):
        theta = rng.normal(0, sd, count)
        log_weights = theta**2 * (1 / sd**2 - 1) / 2 + rng.uniform(2, 4)
        examples.append((theta + rng.uniform(1, 3), log_weights))
    return examples


@summary.exact(1)
def test_estimate(answer: Answer, rng: Generator) -> None:
    """The estimate is the weighted mean, whatever constant the weights carry"""
    for example in supplied_draws(rng):
        expect_summary(answer, example, slice(0, 1))


@summary.exact(1)
def test_standard_error(answer: Answer, rng: Generator) -> None:
    """The standard error follows its formula"""
    for example in supplied_draws(rng):
        expect_summary(answer, example, slice(1, 2))


@summary.exact(0.5)
def test_effective_sample_size(answer: Answer, rng: Generator) -> None:
    """The ESS follows its formula"""
    for example in supplied_draws(rng):
        expect_summary(answer, example, slice(2, 3))


def as_example(pairs: list[tuple[int, int]], level: int, impossible: int) -> Example:
    values, logs = np.array(pairs + [(7, -np.inf)] * impossible, dtype=float).T
    return values, logs + level


extreme_weights = st.builds(
    as_example,
    st.lists(st.tuples(st.integers(-9, 9), st.integers(-5, 5)), min_size=2, max_size=5),
    st.sampled_from([-1000, 1000]),
    st.integers(0, 2),
)


@summary.exact(0.5, examples=extreme_weights)
def test_extreme_weights(answer: Answer, example: Example) -> None:
    """All three are right for log weights near ±1000, and with some at -inf"""
    expect_summary(answer, example, slice(0, 3))


def expect_shares(answer: Answer, rng: Generator, ratios: list[float]) -> None:
    for ratio in ratios:
        target_sd = rng.uniform(1.5, 4)
        # In units of the target's sd, the integrand is ratio * exp(-c theta^2) / sqrt(2 pi).
        c = 1 - 1 / (2 * ratio**2)
        exact = np.sqrt(2 * c) / ratio if c > 0 else 0
        expect.close("The share", answer(target_sd, target_sd * ratio), exact, atol=1e-4)


@share.exact()
def test_share_of_wide_proposals(answer: Answer, rng: Generator) -> None:
    """It is right for proposals wider than the target"""
    expect_shares(answer, rng, [rng.uniform(1.3, 2), rng.uniform(3, 6)])


@share.exact()
def test_share_of_narrow_proposals(answer: Answer, rng: Generator) -> None:
    """For narrow proposals it is 0 exactly when the variance is infinite"""
    ranges = (0.85, 0.95), (0.73, 0.76), (0.62, 0.69), (0.2, 0.45)
    expect_shares(answer, rng, [rng.uniform(*ends) for ends in ranges])


def beta_kernel(rng: Generator) -> Density:
    a, b = rng.uniform(8, 14), rng.uniform(1.5, 3)

    def log_density(p: Any) -> Any:
        p = np.clip(p, 0, 1)
        return special.xlogy(a, p) + special.xlogy(b, 1 - p)

    return log_density


def peaks(rng: Generator) -> list[tuple[Density, float, float, float]]:
    """Skewed peaks on different scales, each with its bounds and a point near its top.

    The second has a higher peak outside its bounds, nearer to where an optimiser would start.
    """
    centre, scale = rng.uniform(30, 40), rng.uniform(2, 3)

    def two_peaks(x: Any) -> Any:
        z = np.subtract(x, centre) / scale
        return np.logaddexp(z - np.logaddexp(0, 3 * z), 2 - np.square(x) / 2)

    return [(beta_kernel(rng), 0.0, 1.0, 0.8), (two_peaks, centre - 9, centre + 16, centre)]


@laplace.exact(1)
def test_mode(answer: Answer, rng: Generator) -> None:
    """The mode is the peak between the bounds"""
    for log_density, low, high, start in peaks(rng):
        exact = reference.laplace(log_density, start)
        mode, _ = read.parts(answer(log_density, low, high), 2)
        expect.close("The mode", mode, exact.mode[0], rtol=0, atol=0.02 * exact.sd[0])


@laplace.exact(2)
def test_variance(answer: Answer, rng: Generator) -> None:
    """The variance is one over the curvature at the mode"""
    for log_density, low, high, start in peaks(rng):
        exact = reference.laplace(log_density, start)
        _, variance = read.parts(answer(log_density, low, high), 2)
        expect.close("The variance", variance, exact.covariance[0, 0], rtol=0.02)


@logit.exact()
def test_density_of_the_log_odds(answer: Answer, rng: Generator) -> None:
    """It is the log density of p plus the log of the Jacobian"""
    for u in (rng.uniform(0.5, 2), rng.uniform(-3, -1), rng.uniform(8, 12)):
        log_density = beta_kernel(rng)
        exact = log_density(special.expit(u)) + stats.logistic.logpdf(u)
        expect.close("The log density", answer(log_density, u), exact, atol=1e-6)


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


@distance.exact()
def test_distance_inside_the_grid(answer: Answer, rng: Generator) -> None:
    """It is right when both distributions lie inside the grid"""
    expect_distances(answer, rng, 0.5, 0.08)


@distance.exact()
def test_distance_with_mass_outside(answer: Answer, rng: Generator) -> None:
    """It counts the approximation's mass outside the grid"""
    expect_distances(answer, rng, 0.85, 0.16)


def exact_intervals(successes: Any, trials: int, upper: float, level: float) -> Array:
    """The lower ends and the upper ends, for one count of successes or an array of them."""
    a, b = successes + 2, trials - successes + 2
    kept = special.betainc(a, b, upper)
    return np.array([special.betaincinv(a, b, kept * (0.5 + x * level / 2)) for x in (-1, 1)])


def expect_intervals(answer: Answer, cases: list[tuple[int, int, float, float]]) -> None:
    for case in cases:
        expect.close("The interval", answer(*case), exact_intervals(*case), atol=1e-4)


@interval.exact(0.5)
def test_interval_of_the_full_prior(answer: Answer, rng: Generator) -> None:
    """With nothing cut off, it is the Beta posterior's equal-tailed interval"""
    few, many = int(rng.integers(3, 10)), int(rng.integers(20, 40))
    expect_intervals(answer, [(0, few, 1.0, 0.9), (many - few, many, 1.0, 0.6)])


@interval.exact(1.5)
def test_interval_of_a_cut_prior(answer: Answer, rng: Generator) -> None:
    """The cut-off posterior is renormalised, also when little of it is left"""
    cases = (4, 9, 0.8), (int(rng.integers(9, 13)), 12, 0.95), (int(rng.integers(70, 90)), 100, 0.9)
    expect_intervals(answer, [(k, n, round(rng.uniform(0.4, 0.6), 2), x) for k, n, x in cases])


def exact_coverage(true_p: float, trials: int, upper: float, level: float) -> float:
    counts = np.arange(trials + 1)
    low, high = exact_intervals(counts, trials, upper, level)
    chances = special.binom(trials, counts) * true_p**counts * (1 - true_p) ** (trials - counts)
    return float(chances[(low < true_p) & (true_p < high)].sum())


def experiments(rng: Generator) -> list[tuple[float, int, float, float]]:
    """Few trials, so that coverage is far from the level, and misses fall on both sides.

    In these ranges no interval's end comes within 0.005 of the true value.
    """
    return [(rng.uniform(0.342, 0.362), 8, 0.5, 0.5), (rng.uniform(0.66, 0.69), 6, 1.0, 0.6)]


@coverage.stochastic(1)
def test_coverage_is_centred(answer: Answer, rng: Generator) -> None:
    """The share agrees with the exact coverage, within Monte Carlo error"""
    for case in experiments(rng):
        found = answer(*case, 3000, rng)
        expect.proportion("The coverage", found, exact_coverage(*case), 3000)


@coverage.stochastic(0.5)
def test_coverage_varies_as_it_should(answer: Answer, rng: Generator) -> None:
    """From call to call it varies as a share of independent experiments should"""
    case, n_repeats = experiments(rng)[0], 8
    shares, p = read.arrays(answer.repeat(150, *case, n_repeats, rng)), exact_coverage(*case)
    variance = p * (1 - p)
    sd, kurtosis = np.sqrt(variance / n_repeats), 3 + (1 - 6 * variance) / (n_repeats * variance)
    expect.spread("Standard deviation of the share over calls", shares, sd, kurtosis=kurtosis)
    expect.mean("Mean of the share over calls", shares, p, sd)


@coverage.repeats_differ(0.5)
def test_experiments_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new experiments"""
    return *experiments(rng)[0], 200, rng
