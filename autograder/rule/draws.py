"""Comparisons for simulated values: their law, and the structure that moments do not show."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from autograder.rule import expect, read, structure
from autograder.rule.answer import Answer
from autograder.rule.stage import current_stage
from autograder.rule.types import Array

MOST_ENTRIES = 6  # of each call, to compare one by one
SEEDS = 1e6  # a right answer may seed its repeats from a range as small as this
NEVER = 1e-7
REPEATS = 620  # some 19 pairs of so many share a seed below 10,000, and `unshared` allows 5
FARTHEST = 9  # sds, which no normal draw reaches
TINY = 1e-18  # an sd below the usual floors and epsilons, whose square fits single precision
FEW, MORE = 3, 24  # entries along each axis, in the calls that show whether an answer loops

NormalCall = tuple[tuple[Any, ...], ArrayLike, ArrayLike]  # arguments, means and sds


def normal(label: str, values: Array, mean: ArrayLike, sd: ArrayLike) -> None:
    """Independent normal draws, each with its own mean and sd, neither rounded nor clipped."""
    scores = (values - np.asarray(mean, float)) / np.asarray(sd, float)
    expect.standard_normal(f"the z-scores of {label}", scores)
    continuous(label, values)


def follow(label: str, values: Array, distribution: Any) -> None:
    """Independent draws of this frozen continuous distribution from `scipy.stats`."""
    scores = expect.normal_scores(distribution.cdf(values))
    expect.standard_normal(f"the normal scores of {label}", scores)
    continuous(label, values)


def far_tails(label: str, answer: Answer, make: Callable[..., NormalCall], *shape: int) -> None:
    """Normal noise has its full tails, in one call of some 250,000 draws. A side condition.

    `make(*shape)` gives the arguments for a result of that shape, and its means and sds. An
    answer that loops in Python, or refuses the size, is let pass.
    """
    small, large = (make(*[length] * len(shape))[0] for length in (FEW, MORE))
    if answer.loops(small, large, MORE - FEW):
        return
    arguments, mean, sd = make(*shape)
    earlier = current_stage.get().call
    with expect.side_condition():
        if (got := answer.attempt(*arguments)) is not None:
            scores = (read.array(got, shape) - np.asarray(mean, float)) / np.asarray(sd, float)
            current_stage.get().call = None  # megabytes, too many to keep or to show
            full_tails(label, scores)
            current_stage.get().call = earlier


def full_tails(label: str, scores: Array) -> None:
    """A hundred thousand or more N(0, 1) scores have a normal's kurtosis, and reach as far."""
    squares, count = np.square(scores).ravel(), scores.size
    # The fourth Hermite polynomial has mean 0 and variance 24. It is skewed, hence the margin.
    excess = np.sum(squares * (squares - 6) + 3) / math.sqrt(24 * count) / 1.1
    expect.plausible(
        2 * special.ndtr(-abs(excess)),
        f"The tails of {label} are lighter or heavier than those of a normal distribution.",
    )
    inside = count * np.log1p(-2 * special.ndtr(-np.sqrt(squares.max())))  # as a log probability
    expect.plausible(
        np.exp(inside), f"The noise in {label} never gets far out, as if it were cut off."
    )


def tiny_sds(count: int) -> Array:
    """Sds for `confined`. The first is far above the rest, yet `np.allclose` calls them equal."""
    return np.array([1e-9, *[TINY] * (count - 1)])


def confined(label: str, values: Array, sd: ArrayLike) -> None:
    """Normal draws with mean 0 and a very small sd stay that small. A side condition.

    A few values show a floor, a jitter or a lost correlation, and rounding them costs nothing.
    """
    with expect.side_condition():
        expect.that(
            np.all(np.abs(values) < FARTHEST * np.asarray(sd, float)),
            f"Here {label} should have a very small sd, but they vary far more.",
        )


def continuous(label: str, values: Array) -> None:
    """Fresh draws of any continuous law: not rounded, clipped or resampled."""
    values = np.ravel(values)
    with expect.side_condition():
        expect.plausible(
            structure.unrounded(values), f"There is rounding in {label}. Return them as drawn."
        )
        expect.plausible(
            structure.unclipped(values),
            f"Many of {label} sit exactly at one limit, as if they were clipped.",
        )
        expect.plausible(
            structure.unrepeated(values),
            f"The same values recur among {label}, which fresh draws would not do.",
        )


def unstratified(label: str, scores: Array) -> None:
    """A thousand or more N(0, 1) scores are as uneven as independent ones. A side condition."""
    with expect.side_condition():
        expect.plausible(
            structure.unbalanced(np.ravel(scores)),
            f"High and low values of {label} balance too well for independent draws.",
        )


def across_calls(label: str, scores: Array) -> None:
    """Each row holds one call's N(0, 1) scores. Use some hundreds of calls of a few entries.

    Every entry is random, the first and last too, and independent of the others and of the
    call before. This shows what one long call cannot: a skipped entry, or stratified draws.
    """
    scores = scores.reshape(len(scores), -1)
    totals = scores.sum(axis=1) / np.sqrt(scores.shape[1])
    half = MOST_ENTRIES // 2
    ends = scores if scores.shape[1] <= MOST_ENTRIES else scores[:, np.r_[:half, -half:0]]
    expect.mean(f"Mean over calls of each of {label}", ends, 0, 1)
    expect.spread(f"Standard deviation over calls of each of {label}", ends, 1)
    expect.uncorrelated(f"Correlation of {label} with the call before", ends[:-1], ends[1:])
    first, second = np.triu_indices(ends.shape[1], 1)
    if len(first):
        name = f"Correlation over calls between pairs of {label}"
        expect.uncorrelated(name, ends[:, first], ends[:, second])
        expect.spread(f"Standard deviation over calls of the scaled sum of {label}", totals, 1)
    expect.plausible(
        structure.unrepeated(scores.ravel(), scores=True),
        f"The same random numbers recur among {label}, which fresh draws would not do.",
    )


def picks(label: str, picked: Any, weights: Array) -> None:
    """Independent choices of positions with these weights. Use ten or more, each due 20 times.

    Their counts are neither too uneven nor, as with quotas or systematic choices, too even.
    """
    counts, used = np.bincount(picked, minlength=len(weights)), weights > 0
    expect.that(not counts[~used].any(), f"One of {label} was chosen although its weight is 0.")
    due = len(picked) * weights[used]
    unevenness = np.sum((counts[used] - due) ** 2 / due)
    expect.plausible(
        special.chdtrc(len(due) - 1, unevenness),
        f"Some of {label} are chosen too often for their weights, and others too seldom.",
    )
    expect.plausible(
        special.chdtr(len(due) - 1, unevenness),
        f"The counts of {label} follow their weights too closely for independent choices.",
    )


def unshared(label: str, results: ArrayLike) -> None:
    """Each row is one repeat's result, which only the same random numbers would give again.

    With `REPEATS` rows, seeds from a range of 10,000 or less show. It needs no retest.
    """
    rows = np.asarray(results, float)
    count, different = len(rows), len(np.unique(rows, axis=0))
    by_chance = count * (count - 1) / 2 / SEEDS
    expect.that(
        different == count or special.pdtrc(count - different - 1, by_chance) > NEVER,
        f"Several of {label} used the same random numbers, as when one is reused, or seeds come "
        "from a small range.",
    )
