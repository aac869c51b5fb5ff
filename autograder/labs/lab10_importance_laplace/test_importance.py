"""Lab 10's hidden tests of importance sampling."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import special

import reference
from autograder.rule import (
    Answer,
    Array,
    Domain,
    Formula,
    Generator,
    Malformed,
    draws,
    expect,
    read,
)
from autograder.rule.domain import one_of, reals, size

from .tasks import draw, share, summary

Density = Callable[[Any], Any]
Example = tuple[Array, Array]


def target_and_proposal(rng: Generator) -> tuple[Density, float, float]:
    """A target that is not normal, and a proposal whose sd is far from its variance."""
    mean, sd, constant = rng.uniform(3, 9), rng.uniform(2, 3), rng.uniform(-3, 3)
    target = Formula(
        "lambda theta: top - np.hypot(1, np.subtract(theta, peak))", top=constant, peak=mean + 1
    )
    return target, mean, sd


def bounded(mean: float, sd: float, level: float, slope: float = 1) -> Density:
    """Like the notebook's posterior, it is 0 at some draws: here, at one in six on each side."""
    return Formula(
        "lambda theta: np.where(abs(z := np.subtract(theta, mean) / sd) < 1, "
        "level + slope * np.sin(z), -np.inf)[()]",
        mean=mean,
        sd=sd,
        level=level,
        slope=slope,
    )


def weighted_draws(value: Any, count: int) -> tuple[Array, Array]:
    theta, logs = read.parts(value, 2)
    return (
        read.array(theta, count, "The array of draws"),
        read.array(logs, count, "The array of log weights", infinite=True),
    )


@draw.stochastic(0.5)
def test_draws_follow_the_proposal(answer: Answer, rng: Generator) -> None:
    """The draws are independent and normal, with the proposal's mean and sd"""
    count, mean, sd = int(rng.integers(5100, 5300)), rng.uniform(-0.9, -0.4), rng.uniform(2, 3)
    theta, _ = weighted_draws(answer(bounded(mean, sd, 0), mean, sd, count, rng), count)
    draws.normal("the draws", theta, mean, sd)
    # Only many calls show draws that are balanced within each: stratified, or in mirrored pairs.
    mean, sd = rng.uniform(20, 40), rng.uniform(0.02, 0.04)
    # So few draws could all miss a bounded target, and leave no weight to normalize by.
    target = Formula("lambda theta: -np.hypot(1, np.subtract(theta, peak))", peak=mean)
    values = answer.repeat(40, target, mean, sd, 8, rng)
    scores = (np.array([weighted_draws(value, 8)[0] for value in values]) - mean) / sd
    expect.mean("Mean of the z-scores of a narrow proposal's draws", scores.ravel(), 0, 1)
    expect.spread("Standard deviation over calls of the z-scores' mean", scores.mean(1), 8**-0.5)
    expect_full_tails(answer, rng)


def expect_full_tails(answer: Answer, rng: Generator) -> None:
    """An answer that loops in Python, or refuses so many draws, is let pass."""
    flat, count = Formula("lambda theta: np.multiply(theta, 0)"), 100_000
    small, large, most = ((flat, 0.0, 1.0, n, rng) for n in (draws.FEW, draws.MORE, count))
    if answer.loops(small, large, draws.MORE - draws.FEW):
        return
    with expect.side_condition():
        if (got := answer.attempt(*most)) is not None:
            draws.full_tails("the draws", weighted_draws(got, count)[0])


def combination(terms: Array, values: Array) -> Array | None:
    """The multiples of the terms that add up to these values, if there are any."""
    multiples = np.linalg.lstsq(terms, values)[0].astype(float)
    return multiples if np.allclose(terms @ multiples, values, rtol=1e-6, atol=2e-4) else None


@draw.exact(0.75)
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
            expect.close(label, multiples[:2], [1, -1], atol=1e-3)


@draw.exact(0.25)
def test_extreme_targets(answer: Answer, rng: Generator) -> None:
    """It is right where the log target is -inf or far from 0, and for a single draw"""
    smooth, mean, sd = target_and_proposal(rng)
    calls = [
        (bounded(0.5, 0.25, -2), 0.5, 0.25, 90, rng),
        (bounded(-mean, sd, -20_000), -mean, sd, 40, rng),
        (bounded(0, 4, 0, 900), 0, 4, 40, rng),
        (bounded(0, 1e10, 0), 0, 1e10, 20, rng),  # so wide that its density is tiny
        (bounded(0, 1e-10, 0), 0, 1e-10, 20, rng),
        (bounded(mean, sd, 1500), mean, sd, 20, rng),
        (bounded(0.5, 0.5, 0, 0), 0.5, 0.5, 20, rng),  # a uniform, whose log density is exactly 0
        (smooth, mean, sd, 1, rng),
    ]
    for (log_target, mean, sd, count, _), got in answer.over(calls):
        theta, logs = weighted_draws(got, count)
        z = (theta - mean) / sd
        if sd < 1e-9 and np.abs(z).max() > 9:  # where a floor under the sd shows
            raise Malformed("A draw lies more than 9 sds from the proposal's mean.")
        clear = np.abs(np.abs(z) - 1) > 1e-3  # single precision can move a draw across the edge
        exact, logs = (log_target(theta) + z**2 / 2)[clear], logs[clear]
        possible = np.isfinite(exact)
        if not np.all(logs[~possible] == -np.inf):
            raise Malformed("Where the target is 0, a draw's log weight should be -inf.")
        if not np.isfinite(logs[possible]).all():
            raise Malformed("A log weight is infinite at a draw where the log target is finite.")
        gaps = (logs - exact)[possible]
        expect.that(
            not len(gaps) or np.ptp(gaps) < 0.05,
            "The log weights differ from log target minus log proposal by more than one constant.",
        )
    expect_no_weight(answer, rng)


def expect_no_weight(answer: Answer, rng: Generator) -> None:
    """Every draw misses the target. Normalising is allowed, so NaN or an error is let pass."""
    try:
        _, logs = weighted_draws(answer.attempt(bounded(50, 1, 0), 0.0, 1.0, 6, rng), 6)
    except Malformed:
        return
    with expect.side_condition():
        expect.that(
            not np.isfinite(logs).any(),
            "Where the target is 0, a draw's log weight should be -inf.",
        )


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
    values, log_weights = example
    with expect.side_condition():  # in tiny units, where a floor under the variance shows
        expect_summary(answer, (values * 2.0**-24, log_weights), slice(1, 2))


@summary.exact(0.5)
def test_effective_sample_size(answer: Answer, rng: Generator) -> None:
    """The ESS follows its formula"""
    for example in supplied_draws(rng):
        expect_summary(answer, example, slice(2, 3))


any_draws = Domain(
    n=size(1, 12_000),
    values=reals(-50, 50, "n"),
    _logs=reals(-6, 6, "n", also=[-np.inf], floats_only=True),
    _level=one_of(0.0, 0.0, -1000.0, 1000.0),
    log_weights=lambda _logs, _level: _logs + _level,
    where=lambda log_weights: np.isfinite(log_weights).any(),
    including=[
        (np.array([7.0, 1, -2, 9]), np.array([-np.inf, -1000, -1001, -np.inf])),
        (np.array([3.0, -4, 5]), np.array([998.0, -np.inf, 1000])),
        (np.array([5.0, 2]), np.array([-np.inf, 0])),
        # Below a finite stand-in for -inf, such as -1e4.
        (np.array([5.0, 2, -1]), np.array([-10_050, -np.inf, -10_051])),
        (np.array([5.0, 2, -1, 8]), np.array([-1000.0, 1000, 999, -1000])),
        (np.array([5.0, 2, -1]), np.array([-3.0, -2000, -2])),
        (np.array([4e8, -3e8, 1e8]), np.array([0.0, 1, -1])),
        (np.array([1.0, 2, 1e15]), np.array([0, 0.5, -33])),  # a tiny weight that still counts
        (np.array([1.0, 2, 1e30, -1e30]), np.array([0, 0.5, -68, -np.inf])),
        # Weights that differ, although `np.allclose` calls their logs equal.
        (np.array([40.0, -30, 5]), np.array([1000.009, 1000, 1000.004])),
        (np.array([40.0, -30, 5]), np.array([-1000.009, -1000, -1000.004])),
        (np.arange(7.0), np.array([-1000.0, 1000, -1000, -999, 999, -1001, -1000])),
    ],
)


@summary.agrees(0.5, any_draws, label="(estimate, se, ess)", atol=1e-6)
def test_extreme_weights(values: Array, log_weights: Array) -> Any:
    """All three are right for any draws, also with log weights near ±1000 or at -inf"""
    weights = special.softmax(log_weights)
    estimate = weights @ values
    return estimate, np.linalg.norm(weights * (values - estimate)), 1 / (weights @ weights)


def expect_shares(answer: Answer, calls: Iterable[tuple[float, float]]) -> None:
    for (target_sd, proposal_sd), got in answer.over(calls):
        # In units of the target's sd, the integrand is ratio * exp(-c theta^2) / sqrt(2 pi).
        ratio = proposal_sd / target_sd
        c = 1 - 1 / (2 * ratio**2)
        expect.close("The share", got, np.sqrt(2 * c) / ratio if c > 0 else 0, atol=1e-4)


def sds(rng: Generator, *ratios: tuple[float, float]) -> list[tuple[float, float]]:
    """A target's sd and a proposal's, for each range of their ratio."""
    targets = rng.uniform(1.5, 4, len(ratios)).round(2).tolist()
    return [
        (sd, round(sd * rng.uniform(*ends), 4)) for sd, ends in zip(targets, ratios, strict=True)
    ]


@share.exact(0.75)
def test_share_of_wide_proposals(answer: Answer, rng: Generator) -> None:
    """It is right for proposals wider than the target"""
    expect_shares(answer, sds(rng, (1.3, 2), (3, 6)))


@share.exact(0.75)
def test_share_of_narrow_proposals(answer: Answer, rng: Generator) -> None:
    """For narrow proposals it is 0 exactly when the variance is infinite"""
    expect_shares(answer, sds(rng, (0.85, 0.95), (0.73, 0.76), (0.62, 0.69), (0.2, 0.45)))


@share.exact(0.5)
def test_share_of_any_proposal(answer: Answer, rng: Generator) -> None:
    """It is right on any scale, for very wide proposals, and on both sides of the boundary"""
    near = sds(rng, (0.7076, 0.709), (0.711, 0.714), (0.704, 0.7066), (1.01, 1.03), (200, 300))
    near += [(1, 0.70705), (1, 0.7072), (1.0, 2000.0), (2e-9, 3e-9), (5e7, 4e7)]
    near += [(1, 0.707107), (2e-15, 3e-15)]
    expect_shares(answer, [*near, (3, 3), (2, 3), (4, 3), (3, 2), (0.02, 0.015), (300.0, 216.0)])
