"""Comparisons for Markov chains, which hold whatever order a sampler updates in.

The draws of one chain are dependent, so no comparison here looks along a chain. Each takes one
state from each of many independent runs, along the first axis, and scores every unknown against
its exact distribution given the rest of the same state. If the states follow the target, the
scores are standard normal. These are joint statistics: a sweep that conditions on stale values
can have every marginal right, but its unknowns do not fit each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from autograder.rule import expect
from autograder.rule.stage import Malformed
from autograder.rule.types import Array

# A fresh draw lands a median of 0.95 conditional sds from the old value. Over 60 runs, that
# median falls below this with a chance under 1e-15.
LEAST_STEP = 0.15
TAIL = 1.8  # uniform noise with the right sd never gets this far
LARGEST_SCORE = 8  # so that one wild run does not decide which mistake an answer resembles


@dataclass(frozen=True)
class Block:
    """Unknowns that are drawn together. The arrays are (run, unknown).

    Under the target, `scores` are independent N(0, 1). `sd` is the spread of each of `values`
    given all the other unknowns, which is how far a Gibbs update should move it.
    """

    name: str
    values: Array
    scores: Array
    sd: Array


def normal(name: str, values: Array, mean: ArrayLike, variance: ArrayLike) -> Block:
    """Unknowns that are independent and normal, given the rest."""
    sd = np.broadcast_to(np.sqrt(np.asarray(variance, float)), values.shape)
    return _block(name, values, (values - np.asarray(mean, float)) / sd, sd)


def multivariate_normal(name: str, values: Array, mean: Array, covariance: Array) -> Block:
    """A vector that is normal given the rest, with one covariance matrix for each run."""
    whiten = np.linalg.inv(np.linalg.cholesky(covariance))
    scores = np.vecdot(whiten, (values - mean)[:, None, :])
    return _block(name, values, scores, np.sum(whiten**2, axis=1) ** -0.5)


def gamma(name: str, values: Array, shape: ArrayLike, rate: ArrayLike) -> Block:
    """Unknowns that are independent and gamma, given the rest. They move on the log scale."""
    shape = np.asarray(shape, float)
    scores = expect.normal_scores(special.gammainc(shape, np.asarray(rate, float) * values))
    sd = np.broadcast_to(np.sqrt(special.polygamma(1, shape)), values.shape)
    return _block(name, np.log(values), scores, sd)


def positive(values: Array, what: str) -> Array:
    """Ends the check unless these variances or precisions can be scored."""
    if not np.all((values > 1e-100) & (values < 1e100)):
        worst = values.min() if values.min() <= 1e-100 else values.max()
        raise Malformed(f"{what} should be positive and of a usable size, but one is {worst:.3g}.")
    return values


def follow_target(state: Sequence[Block]) -> None:
    """One state from each run: every block has its exact distribution, given the others."""
    for block in state:
        name, scores = block.name, block.scores
        expect.mean(f"Mean of the z-scores of {name} over runs", scores, 0, 1)
        expect.spread(f"Standard deviation of the z-scores of {name} over runs", scores, 1)
        tails = [np.mean(scores < -TAIL), np.mean(scores > TAIL)]
        label = f"Share of the z-scores of {name} in each tail"
        expect.proportion(label, tails, [special.ndtr(-TAIL)] * 2, scores.size)
        first, second = np.triu_indices(scores.shape[1], 1)
        if len(first):
            label = f"Correlation between pairs of the z-scores of {name}"
            expect.uncorrelated(label, scores[:, first], scores[:, second])


def move(before: Sequence[Block], after: Sequence[Block]) -> None:
    """Every unknown is really redrawn between two states of each of 60 runs or more."""
    for old, new in zip(before, after, strict=True):
        steps = np.median(np.abs(new.values - old.values) / old.sd, axis=0)
        expect.that(
            np.all(steps >= LEAST_STEP),
            f"Every sweep should draw {new.name} afresh, but some values hardly move.",
        )


def valid_sweep(before: Sequence[Block], after: Sequence[Block]) -> None:
    """From exact draws of the target, one sweep leaves the target unchanged and really moves.

    Neither is enough alone: a sweep that does nothing leaves every target unchanged.
    """
    move(before, after)
    follow_target(after)


def _block(name: str, values: Array, scores: Array, sd: Array) -> Block:
    scores = np.clip(scores, -LARGEST_SCORE, LARGEST_SCORE)
    return Block(name, *(part.reshape(len(values), -1) for part in (values, scores, sd)))
