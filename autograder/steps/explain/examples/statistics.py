"""One run of a random answer shows little. Finds a summary of many runs that shows its fault."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.course.results import Phrase
from autograder.rule.types import Array
from autograder.steps.explain.probing import Probe, Subject
from autograder.steps.explain.values import Arguments, numbers, part, part_names
from autograder.steps.explain.wording import say

SECONDS, MOST_SECONDS = 0.03, 0.4  # for the answer's runs
GROUPS = 10  # the runs are split into these, for a statistic's standard error
FEWEST_RUNS = 4 * GROUPS
CLEAR = 6  # standard errors


@dataclass(frozen=True)
class Summary:
    code: str  # an expression in `runs`, which has a row for each call
    compute: Callable[[Array], Any]
    meaning: Phrase


@dataclass(frozen=True)
class Statistic:
    part: str
    code: str
    runs: int
    yours: str
    expected: str
    meaning: Phrase


def telling_statistic(subject: Subject, probe: Probe, call: Arguments) -> Statistic | None:
    cost = subject.cost(probe, call)
    if FEWEST_RUNS * cost > MOST_SECONDS:
        return None
    count = GROUPS * int(np.clip(SECONDS / cost, FEWEST_RUNS, 500) / GROUPS)
    yours = subject.samples(subject.runner, probe, call, count, salted=False)

    @functools.cache
    def right(which: int, runs: int = count) -> list[Any]:
        return subject.samples(subject.rights[which], probe, call, runs)

    def stands_apart(summary: Summary, ours: Array, name: Any, which: int) -> bool:
        """Some right answers are slow, and a few runs of them are usually enough."""
        for runs in dict.fromkeys(
            min(count, most) for most in (FEWEST_RUNS, 3 * FEWEST_RUNS, count)
        ):
            other = _table(right(which, runs), name)
            if other is None or other.shape != ours[:runs].shape:
                return False
            if _gap(summary, ours[:runs], other) > 4:
                return True
        return False

    for name in part_names(right(0)[0]) or [None]:
        ours, theirs = _table(yours, name), _table(right(0), name)
        if ours is None or theirs is None or ours.shape != theirs.shape:
            continue
        for summary in _summaries(ours, theirs):
            # Right answers may differ among themselves, as in the order of a sweep.
            others = (stands_apart(summary, ours, name, i) for i in range(1, len(subject.rights)))
            if _gap(summary, ours, theirs) > CLEAR and all(others):
                values = [float(summary.compute(table)) for table in (ours, theirs)]
                digits = next((n for n in (2, 3, 5) if len({f"{v:.{n}g}" for v in values}) > 1), 7)
                got, expected = (f"≈ {float(f'{value:.{digits}g}'):g}" for value in values)
                index = "" if name is None else f"[{name!r}]"
                return Statistic(index, summary.code, 4 * count, got, expected, summary.meaning)
    return None


def _table(values: list[Any], name: Any) -> Array | None:
    found = numbers(values if name is None else [part(value, name) for value in values])
    return found.reshape(len(values), -1) if found is not None and found.size else None


def _gap(summary: Summary, ours: Array, theirs: Array) -> float:
    a, b = (
        np.array([summary.compute(group) for group in np.split(table, GROUPS)])
        for table in (ours, theirs)
    )
    error = np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / GROUPS)
    return float(abs(a.mean() - b.mean()) / (error + 1e-4 * abs(b.mean()) + 1e-9))


def _summaries(ours: Array, theirs: Array) -> Iterator[Summary]:
    scale = theirs.std(axis=0) + ours.std(axis=0) + 1e-12
    off_centre = int(np.argmax(np.abs(ours.mean(axis=0) - theirs.mean(axis=0)) / scale))
    off_spread = int(np.argmax(np.abs(ours.std(axis=0) - theirs.std(axis=0)) / scale))
    yield Summary(
        f"runs[:, {off_spread}].std()",
        lambda runs: runs[:, off_spread].std(),
        say("This is the standard deviation of one entry of the result, over many calls."),
    )
    yield Summary(
        "np.mean(runs == runs.round(2))",
        lambda runs: np.mean(runs == runs.round(2)),
        say("This is the share of your values that have at most two decimals."),
    )
    yield Summary(
        f"runs[:, {off_centre}].mean()",
        lambda runs: runs[:, off_centre].mean(),
        say("This is the mean of one entry of the result, over many calls."),
    )
    yield Summary(
        "np.mean(runs < 0)",
        lambda runs: np.mean(runs < 0),
        say("This is the share of your values that are negative."),
    )
    if ours.shape[1] > 1:
        yield from _of_whole_results()


def _of_whole_results() -> Iterator[Summary]:
    yield Summary(
        "runs.mean()", np.mean, say("This is the mean of all of the result, over many calls.")
    )
    yield Summary(
        "runs.std(axis=1).mean()",
        lambda runs: runs.std(axis=1).mean(),
        say("This is the standard deviation among the entries of one result, on average."),
    )
    yield Summary(
        "runs.mean(axis=1).std()",
        lambda runs: runs.mean(axis=1).std(),
        say("This is how much the mean of the result varies from call to call."),
    )
    yield Summary(
        "np.mean([len(set(run)) for run in runs])",
        lambda runs: 1 + np.mean(np.sum(np.diff(np.sort(runs)) != 0, axis=1)),
        say("This is the number of different values in one result, on average."),
    )
    yield Summary(
        "np.corrcoef(runs[:, 0], runs[:, 1])[0, 1]",
        lambda runs: np.corrcoef(runs[:, 0], runs[:, 1])[0, 1],
        say("This is the correlation between the first two entries, over many calls."),
    )
