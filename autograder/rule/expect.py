"""Comparisons. Each is recorded, and the stage is judged when the test returns.

A label names the quantity for the student, as in "P(orders > threshold)". Arrays are compared
element by element, and every random element takes an equal share of the stage's level.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from autograder.rule import read, structure
from autograder.rule.precision import Precision
from autograder.rule.stage import Finding, Malformed, current_stage
from autograder.rule.types import Array

ATOL = 1e-9
SURE = 1e-15  # a smaller p-value says no more
SKEW_SHOWS = 8000  # among this many scores, where its estimate is also near enough to normal


@contextmanager
def side_condition(share: float = 0.25) -> Iterator[None]:
    """If only comparisons in this block miss, the check loses just this share of its points."""
    stage = current_stage.get()
    before, stage.cost = stage.cost, share
    yield  # a check that ends here keeps the cost, for what ended it
    stage.cost = before


# Exact comparisons


def close(
    label: str, got: Any, expected: ArrayLike, *, rtol: float = 1e-6, atol: float = ATOL
) -> None:
    """Equal up to the rounding of any sound formula.

    An answer in single precision passes. So does one rounded to four decimals or more, unless
    `atol` is below its default, which says that the task demands small values to be precise.
    """
    between(label, got, expected, expected, rtol=rtol, atol=atol)


def between(
    label: str,
    got: Any,
    one: ArrayLike,
    other: ArrayLike,
    *,
    rtol: float = 1e-6,
    atol: float = ATOL,
) -> None:
    """Between two values that are both right, such as those of either variance divisor."""
    expected = np.asarray(one, float)
    if (endless := np.isinf(expected)).any():
        got = read.array(got, expected.shape, label, infinite=True)
        for found, wanted in zip(got[endless], expected[endless], strict=True):
            if found != wanted:
                raise Malformed(f"{label} should be {wanted} here, but {found:.6g} came back.")
        got, expected, other = (np.where(endless, 0, part) for part in (got, expected, other))
    low, high = np.minimum(expected, other), np.maximum(expected, other)
    allowed = low - atol - rtol * np.abs(low), high + atol + rtol * np.abs(high)

    def leeway(precision: Precision) -> Array:
        return precision.slack(expected, relative=rtol > 0, absolute=atol >= ATOL)

    _record(label, got, expected, None, lambda level: allowed).leeway = leeway


def same(label: str, got: Any, expected: Any, **tolerances: float) -> None:
    """Any plain value: numbers as `close` compares them, within lists, tuples, dicts or tables."""
    if isinstance(expected, pd.DataFrame):
        names: list[Any] = list(expected)
        for name, column in zip(names, read.fields(got, names, label), strict=True):
            same(f"{label}[{name!r}]", column, expected[name].tolist(), **tolerances)
    elif isinstance(expected, Mapping):
        for key, item in zip(expected, read.entries(got, list(expected), label), strict=True):
            same(f"{label}[{key!r}]", item, expected[key], **tolerances)
    elif expected is None or isinstance(expected, str | set | frozenset):
        found = read.like(got, expected, label)
        that(found == expected, f"{label} should be {_quoted(expected)}, not {_quoted(found)}.")
    elif (kind := read.numeric_kind(expected)) == "f":
        close(label, got, expected, **tolerances)
    elif kind:
        close(label, got, expected, **{"rtol": 0.0, **tolerances})
    else:
        items = read.parts(got, len(expected), label)
        for place, (item, wanted) in enumerate(zip(items, expected, strict=True)):
            same(f"{label}[{place}]", item, wanted, **tolerances)


def _quoted(value: Any) -> str:
    if isinstance(value, set | frozenset) and value:
        return "{" + ", ".join(sorted(map(repr, value)))[:200] + "}"
    return repr(value)[:200]


def that(holds: Any, otherwise: str) -> None:
    """A yes-or-no fact. `otherwise` tells the student what is wrong if it does not hold."""
    _record(otherwise, bool(holds), 1.0, None, lambda level: (1.0, 1.0), statement=True)


def arguments_unchanged() -> None:
    """For a task that forbids it: no call so far has changed an argument in place."""
    stage = current_stage.get()
    stage.call = stage.changing or stage.call
    with side_condition():
        that(not stage.changing, "It should leave its arguments as they were, but it changes one.")


# Comparisons within Monte Carlo error


def plausible(p_value: float, otherwise: str) -> None:
    """A fact that a correct answer can miss by chance, as the p-value of what it returned."""
    surprise = -special.ndtri(np.clip(p_value, SURE, 0.5))
    if np.isnan(surprise):
        raise ValueError(f"{otherwise}: the p-value could not be computed")
    _record(otherwise, surprise, 0.0, 1.0, lambda level: (0, -special.ndtri(level)), statement=True)


def normal(label: str, got: Any, mean: ArrayLike, se: ArrayLike) -> None:
    """An estimate that is normal, even 4 SEs out, with this exact mean and standard error."""
    centre, scale = np.asarray(mean, float), np.asarray(se, float)

    def bounds(level: float) -> tuple[Array, Array]:
        half_width = -special.ndtri(level / 2) * scale
        return centre - half_width, centre + half_width

    _record(label, got, centre, scale, bounds)


def follows(label: str, got: Any, distribution: Any) -> None:
    """A statistic whose exact distribution is this frozen one from `scipy.stats`."""

    def bounds(level: float) -> tuple[Array, Array]:
        return distribution.ppf(level / 2), distribution.isf(level / 2)

    _record(label, got, distribution.mean(), distribution.std(), bounds)


def mean(label: str, samples: Array, exact: ArrayLike, sd: ArrayLike) -> None:
    """The mean of independent samples, along the first axis, each with this exact sd."""
    got = samples.mean(axis=0)
    centre = np.broadcast_to(np.asarray(exact, float), got.shape)
    normal(label, got, centre, np.asarray(sd) / np.sqrt(len(samples)))


def spread(label: str, samples: Array, sd: ArrayLike, *, kurtosis: ArrayLike = 3.0) -> None:
    """The standard deviation of independent samples, along the first axis.

    Exact for normal samples. For others, give the kurtosis, and use some hundreds of them.
    """
    exact, n = np.asarray(sd, float), len(samples)
    df = 2 / (2 / (n - 1) + (np.asarray(kurtosis, float) - 3) / n)

    def bounds(level: float) -> tuple[Array, Array]:
        low, high = (special.chdtri(df, tail) for tail in (1 - level / 2, level / 2))
        return exact * np.sqrt(low / df), exact * np.sqrt(high / df)

    got = samples.std(axis=0, ddof=1)
    _record(label, got, np.broadcast_to(exact, got.shape), exact / np.sqrt(2 * df), bounds)


def uncorrelated(label: str, first: Array, second: Array) -> None:
    """The correlation of independent, roughly normal quantities, paired along the first axis."""
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    size = np.sqrt(np.sum(first**2, axis=0) * np.sum(second**2, axis=0))
    correlation = np.sum(first * second, axis=0) / np.where(size > 0, size, 1)
    normal(label, correlation, np.zeros(correlation.shape), 1 / np.sqrt(len(first) - 1))


def standard_normal(label: str, scores: Array) -> None:
    """Independent N(0, 1) values: their mean, spread, shape and tails, and signs of dependence."""
    table, scores = np.squeeze(scores), np.ravel(scores)
    count = len(scores)
    mean(f"Mean of {label}", scores, 0, 1)
    spread(f"Standard deviation of {label}", scores, 1)
    uncorrelated(f"Correlation between neighbours among {label}", scores[:-1], scores[1:])
    shares = np.array([0.05, 0.25, 0.75, 0.95])
    below = np.mean(scores[:, None] < special.ndtri(shares), axis=0)
    proportion(f"Share of {label} below the 5, 25, 75 and 95% points", below, shares, count)
    if table.ndim > 1:
        table = table.reshape(len(table), -1)
        rows, columns = (table.sum(axis) / np.sqrt(table.shape[axis]) for axis in (1, 0))
        spread(f"Standard deviation of the scaled row sums of {label}", rows, 1)
        spread(f"Standard deviation of the scaled column sums of {label}", columns, 1)
    plausible(
        structure.unrepeated(scores, scores=True),
        f"The same random numbers recur among {label}, which fresh draws would not do.",
    )
    with side_condition():
        _tails(label, scores)
        plausible(
            structure.not_zero(scores[[0, -1]]),
            f"The first or the last of {label} is zero, as if it had been given no noise.",
        )
        plausible(
            structure.not_zero(np.array([scores.sum() / np.sqrt(count)])),
            f"The mean of {label} is too close to zero for independent draws.",
        )


def _tails(label: str, scores: Array) -> None:
    count, sizes = len(scores), np.abs(scores)
    share = np.mean(sizes > 2.5)
    proportion(f"Share of {label} beyond 2.5 either way", share, 2 * special.ndtr(-2.5), count)
    if count >= SKEW_SHOWS:
        skew = np.sum(scores * (scores * scores - 3)) / np.sqrt(6 * count)
        plausible(2 * special.ndtr(-abs(skew)), f"The distribution of {label} is skewed.")
    all_inside = count * np.log1p(-2 * special.ndtr(-sizes.max()))  # as a log probability
    plausible(-np.expm1(all_inside), f"The largest of {label}, either way, lies too far out.")
    plausible(np.exp(all_inside), f"The largest of {label}, either way, is too near the centre.")
    plausible(
        structure.unclipped(scores, 1e-5),
        f"Many of {label} sit exactly at one limit, as if they were clipped.",
    )


def proportion(label: str, got: Any, probability: ArrayLike, trials: int) -> None:
    """A share of independent trials, judged by the exact binomial distribution."""
    p = np.clip(np.asarray(probability, float), 1e-12, 1 - 1e-12)  # bdtrik gives NaN further out

    def bounds(level: float) -> tuple[Array, Array]:
        # bdtrik inverts the distribution function as if counts were continuous.
        low = np.ceil(special.bdtrik(level / 2, trials, p))
        high = trials - np.ceil(special.bdtrik(level / 2, trials, 1 - p))
        return (low - 0.5) / trials, (high + 0.5) / trials

    _record(label, got, p, np.sqrt(p * (1 - p) / trials), bounds)


def normal_scores(probabilities: ArrayLike) -> Array:
    """Turns values of an exact distribution function into N(0, 1) values."""
    return np.asarray(special.ndtri(np.clip(np.asarray(probabilities, float), 1e-15, 1 - 1e-15)))


def _record(
    label: str,
    got: Any,
    expected: ArrayLike,
    se: ArrayLike | None,
    bounds: Callable[[float], tuple[Any, Any]],
    statement: bool = False,
) -> Finding:
    exact = np.asarray(expected, float)
    scale = None if se is None else np.broadcast_to(np.asarray(se, float), exact.shape)
    # A fault in the test must surface as the grader's, and never be charged to a student.
    if not np.all(np.isfinite(exact)) or (scale is not None and not np.all(scale > 0)):
        raise ValueError(f"{label}: the expected value must be finite and its error positive")
    stage = current_stage.get()
    found = read.array(got, exact.shape, label)
    stage.add(Finding(label, found, exact, scale, bounds, stage, stage.call, statement, stage.cost))
    return stage.findings[-1]
