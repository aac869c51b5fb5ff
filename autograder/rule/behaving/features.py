"""What is compared of random results: numbers that each describe one call."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from autograder.rule import expect
from autograder.rule.behaving.paired import alike, alike_somewhere, neither
from autograder.rule.behaving.scores import Scores
from autograder.rule.types import Array

CUTS = -2, -1, 0, 1, 2  # in scales
MOST_RELATED = 6
SHARE_SLACK = 0.02  # arithmetic in another order can make or break a few ties


def of_part(part: Scores, thorough: bool) -> None:
    name = part.name
    if part.entries == 1:
        _of_number(part)
    else:
        _of_entries(part)
        if thorough:
            first, last = part.values[:, :, 0], part.values[:, :, -1]
            _of_number(Scores(f"the first entry of {name}", first))
            _of_number(Scores(f"the last entry of {name}", last))
            _within_a_call(part)
    if thorough:
        _of_shape(part)
        _across_calls(part)
    with expect.side_condition(0.25):
        _of_support(part, thorough)


def _of_number(part: Scores) -> None:
    _of_mean(part)
    _of_variation(part)


def _of_mean(part: Scores) -> None:
    name, scale = part.name, float(part.scale[0])
    pulled_in = part.centre + scale * part.z[:, :, 0]
    if np.allclose(pulled_in, part.values[:, :, 0], rtol=0, atol=1e-6 * scale):
        label = f"Mean over calls of {name}"
    else:
        label = f"Mean over calls of {name}, with extreme values pulled in"
    alike(label, pulled_in, part.error, statement=False)


def _of_variation(part: Scores) -> None:
    # The middle is that of both sides, so a shift alone shows little here.
    label = f"Variation over calls in {part.name}, as a mean distance from the middle"
    alike(label, part.scale * part.distance[:, :, 0], 2 * part.error, statement=False)


def _of_entries(part: Scores) -> None:
    """Feedback shows the first that misses, so the plainest come first."""
    name, slack = part.name, 2 * part.blur
    average = _summary(part, f"the average entry of {name}", part.values.mean(axis=2))
    _of_mean(average)
    alike_somewhere(f"Some entries of {name} have the wrong mean.", part.z, slack)
    neither(
        f"The entries of {name} vary too much from call to call.",
        f"The entries of {name} vary too little from call to call.",
        part.distance.mean(axis=2),
        slack,
    )
    alike_somewhere(f"Some entries of {name} have the wrong spread.", part.distance, slack)
    neither(
        f"The entries of {name} are too high on average.",
        f"The entries of {name} are too low on average.",
        part.level,
        slack,
    )
    neither(
        f"The entries of {name} move together too much.",
        f"The entries of {name} offset each other too much.",
        np.abs(part.level),
        2 * slack,
    )
    _of_variation(average)


def _summary(part: Scores, name: str, values: Array) -> Scores:
    """An average of rounded values does not look rounded, but is as imprecise."""
    summary = Scores(name, values)
    summary.error = max(summary.error, 2 * part.error)
    return summary


def _of_shape(part: Scores) -> None:
    name, slack = part.name, 2 * part.blur
    shape = f"The distribution of {name} has the wrong shape."
    for cut in CUTS:  # the share above a quantile, with a soft edge that rounding cannot tip
        alike(shape, np.clip(part.z - cut, -0.25, 0.25).mean(axis=2), slack)
    alike(shape, np.clip(part.distance, 0.3, 0.8).mean(axis=2), slack)
    tails = f"Extreme values of {name} are too common or too rare."
    alike(tails, np.clip(part.distance, 1.7, 3).mean(axis=2), slack)


def _within_a_call(part: Scores) -> None:
    name, slack = part.name, 4 * part.blur
    _of_number(_summary(part, f"the standard deviation within {name}", part.values.std(axis=2)))
    table = part.z.reshape(*part.z.shape[:2], *part.shape)
    for axis in (axis for axis, length in enumerate(part.shape, 2) if length > 1):
        steps = np.abs(np.diff(table, axis=axis))
        neither(
            f"Neighbouring entries of {name} differ too much.",
            f"Neighbouring entries of {name} are too alike.",
            steps.reshape(*steps.shape[:2], -1).mean(axis=2),
            slack,
        )
    ranked = part.ranked
    for end, beside in ((0, 1), (-1, -2)):
        ends = f"The smallest or largest entries of {name} lie too far out, or not far enough."
        alike(ends, part.equal(ranked[:, :, end], ranked[:, :, beside]), 5 * SHARE_SLACK)
        for values in (ranked[:, :, end], ranked[:, :, end] - ranked[:, :, beside]):
            scores = Scores(name, values)
            alike(ends, scores.level, 2 * scores.blur + 4 * part.error / float(scores.scale[0]))
    stays = part.equal(part.coarse[:, :, 1:], part.coarse[:, :, :-1])
    label = f"Share of the entries of {name} that equal the one before"
    alike(label, stays.mean(axis=2), SHARE_SLACK / 4 + 2 * part.blur, statement=False)
    copied = f"The first or last entry of {name} equals its neighbour too often or too seldom."
    for end in (0, -1):
        alike(copied, stays[:, :, end], SHARE_SLACK)


def _across_calls(part: Scores) -> None:
    """Two calls in a row make one unit, so that the units stay independent."""
    count = part.z.shape[1] // 2 * 2
    steps = np.abs(part.z[:, 0:count:2] - part.z[:, 1:count:2]).mean(axis=2)
    label = f"From one call to the next, {part.name} changes too much or too little."
    alike(label, steps, 4 * part.blur)


def _of_support(part: Scores, thorough: bool) -> None:
    name, values = part.name, part.coarse
    for decimals in (0, 3) if thorough else (0,):
        on_grid = part.equal(values, values.round(decimals)).mean(axis=2)
        neither(
            f"There is too much rounding in {name}.",
            f"There are too few whole or rounded numbers in {name}.",
            on_grid,
            SHARE_SLACK + part.blur,
        )
    if thorough and part.entries > 1:
        repeated = part.equal(part.ranked[:, :, 1:], part.ranked[:, :, :-1]).mean(axis=2)
        slack = SHARE_SLACK / 4 + part.entries * part.blur * part.precision.single
        alike(f"Values recur within {name} too often or too seldom.", repeated, slack)
    if thorough:
        zeros = (np.abs(values) <= 1e-12 * part.scale).mean(axis=2)
        alike(f"Share of {name} that is exactly zero", zeros, 2 * part.blur, statement=False)
        first = values[:, :, 0].ravel()
        order = np.argsort(first)
        ties = part.equal(first[order][1:], first[order][:-1])
        recurs = np.empty(len(first))
        recurs[order] = np.maximum(np.append(ties, 0), np.append(0, ties))
        label = f"The same values of {name} recur across calls too often or too seldom."
        alike(label, recurs.reshape(2, -1), 5 * SHARE_SLACK)


def between(parts: Sequence[Scores]) -> None:
    """Dependence between the parts of one result."""
    for one, other in combinations(parts[:MOST_RELATED], 2):
        label = f"The dependence between {one.name} and {other.name} is wrong."
        slack = 2 * (one.blur + other.blur)
        if one.shape == other.shape:
            first, second = one.z, other.z
        else:
            first, second = (Scores("", part.level).z for part in (one, other))
            slack *= np.sqrt(max(one.entries, other.entries))
        for combined in (first - second, first + second):
            alike(label, np.abs(combined).mean(axis=2), slack)
