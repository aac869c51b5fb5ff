"""Whether an answer really is the listed mistake that the checks' findings resemble.

Two different mistakes can fail the same checks alike, so their results are compared directly.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.base.calls import Runner
from autograder.rule.types import Array
from autograder.steps.explain.examples.shrinking import cut_to
from autograder.steps.explain.place.definitions import Definition
from autograder.steps.explain.probing import Probe, Subject
from autograder.steps.explain.values import (
    Arguments,
    Tolerance,
    failed,
    flat,
    mapped,
    same,
    size_of,
    with_argument,
)

WORD_OR_MARK = re.compile(r"\w+|\S")
MOST_PROBES = 16
SECONDS = 0.05  # for the runs on one input
ENTRIES = 12
FAR = 1e5
LEVEL = 1e-5  # the chance that one summary tells a mistake from itself


def really_is(subject: Subject, mistake: Runner) -> bool:
    probes = [*subject.wrong[:MOST_PROBES], *[p for p in subject.probes if not p.wrong][:4]]
    theirs = [subject.values(mistake, probe, [probe.arguments])[0] for probe in probes]
    pairs = list(zip(probes, theirs, strict=True))
    if subject.task.plots:
        return all(_departs_alike(p.yours, value, p.right) for p, value in pairs)
    if subject.random:
        if any(p.wrong for p in probes) and all(_alike(p, p.yours, value) for p, value in pairs):
            return True
        inputs = _inputs(subject, {probe: _distance(probe.yours, value) for probe, value in pairs})
        return all(_same_distribution(subject, mistake, *given) for given in inputs)
    if not all(_alike(probe, probe.yours, value) for probe, value in pairs):
        return False
    telling = [p for p in subject.wrong if not failed(p.yours) and np.isfinite(flat(p.yours)).all()]
    return bool(telling) or all(_break_alike(subject, mistake, p) for p in subject.wrong[:2])


def is_written_alike(own: list[Definition], mistake: Definition, model: Definition) -> bool:
    """Whether the code has what sets the mistake's apart, and not only the same effect."""
    ours = {run for definition in own for run in _runs(definition)}
    added, lost = _runs(mistake) - _runs(model), _runs(model) - _runs(mistake)
    return 2 * len(added & ours) >= len(added) and 2 * len(lost & ours) <= len(lost)


def _runs(definition: Definition) -> set[tuple[str, ...]]:
    """Each four words and marks in a row, whatever the variables and the parameters are called."""
    found = definition.outline(definition.tree, WORD_OR_MARK)
    return set(zip(found, found[1:], found[2:], found[3:], strict=False))


def _alike(probe: Probe, yours: Any, theirs: Any) -> bool:
    """The same mistake may be made with any of the formulas that the check allows."""
    if failed(yours) or failed(theirs):
        return bool(failed(yours) and failed(theirs) and yours == theirs)
    ours, known = flat(yours), flat(theirs)
    if not np.isfinite(known).all():  # which of NaN and infinity comes out is an accident
        return np.array_equal(np.isfinite(ours), np.isfinite(known))
    scale = np.max(np.abs(flat(probe.right)), initial=0)
    allowed = probe.slack / scale if 0 < scale < np.inf else 0
    return same(yours, theirs, Tolerance(1e-5 + 1.5 * allowed, 1e-8 + probe.slack))


def _break_alike(subject: Subject, mistake: Runner, probe: Probe) -> bool:
    """One NaN is like another, so see whether both start to fail at the same point."""

    def moved(factor: float, centred: bool) -> Arguments:
        def move(x: Any) -> Any:
            if not isinstance(x, np.ndarray) or x.dtype.kind != "f" or not np.isfinite(x).all():
                return x
            if np.abs(x).max(initial=0) < 30:
                return x
            return factor * (x - x.max()) if centred else factor * x

        return tuple(mapped(argument, move) for argument in probe.arguments)

    calls = [moved(1, True), moved(0.1, False), moved(0.01, False), moved(10, False)]
    calls += _lone_extremes(probe.arguments)
    each = zip(subject.yours(probe, calls), subject.values(mistake, probe, calls), strict=True)
    return all(np.isfinite(flat(a)).all() == np.isfinite(flat(b)).all() for a, b in each)


def _lone_extremes(arguments: Arguments) -> Iterator[Arguments]:
    """One entry, far out: an answer that guards against this in part survives it."""
    lone = tuple(
        x[(slice(1),) * x.ndim] if isinstance(x, np.ndarray) and x.ndim else x for x in arguments
    )
    for position, value in enumerate(lone):
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            yield with_argument(lone, position, value - FAR)


def _departs_alike(yours: Any, theirs: Any, right: Any) -> bool:
    """Figures differ in style. Wherever the mistake's differs from the model's, so must this."""
    if not all(isinstance(axes, list) for axes in (yours, theirs, right)):
        return type(yours) is type(theirs)
    if len(theirs) != len(right):
        return len(yours) == len(theirs)
    for ours, known, model in zip(yours, theirs, right, strict=False):
        changed = [key for key in model if not same(known[key], model[key])]
        exact = [key for key in changed if key not in ("names", "bars") and "lim" not in key]
        if not all(same(ours.get(key), known[key]) for key in exact):
            return False
    return True


def _distance(yours: Any, theirs: Any) -> float:
    ours, known = flat(yours), flat(theirs)
    return float(np.abs(ours - known).mean()) if ours.size == known.size > 0 else 0


def _inputs(subject: Subject, distances: dict[Probe, float]) -> Iterator[tuple[Probe, Arguments]]:
    """Few runs on a large input and many on a small one each show what the other cannot.

    Both may give a constant, so first comes the input on which one run of each differed most.
    """
    blamed = sorted((p for p in subject.probes if p.blamed), key=lambda p: size_of(p.arguments))
    apart = sorted((p for p in blamed if distances.get(p, 0) > 0), key=distances.__getitem__)
    for probe in dict.fromkeys(apart[-1:] + blamed[-1:] + blamed[:1]):
        yield probe, probe.arguments
    for probe in blamed[-1:]:
        if size_of(small := cut_to(probe.arguments, 6)) < size_of(probe.arguments):
            yield probe, small


def _same_distribution(subject: Subject, mistake: Runner, probe: Probe, call: Arguments) -> bool:
    count = int(np.clip(SECONDS / subject.cost(probe, call), 0, 400))
    if count < 4:
        return True  # too slow to repeat, so the checks' own statistics must do
    count = max(count, 16)
    ours, theirs = (
        [flat(value) for value in subject.samples(runner, probe, call, count)]
        for runner in (subject.runner, mistake)
    )
    if len({run.size for run in theirs}) > 1 or not theirs[0].size:
        return True
    if {run.size for run in ours} != {theirs[0].size}:
        return False
    with np.errstate(all="ignore"):
        summaries = _summaries(np.nan_to_num(np.array(ours + theirs), posinf=1e99, neginf=-1e99))
    return all(
        _gap(column[:count], column[count:]) ** 2 * count < np.log(2 / LEVEL)
        for column in summaries
    )


def _summaries(runs: Array) -> Iterator[Array]:
    """Numbers that describe each run: some entries, and the whole once it is standardised."""
    scale = runs.std(axis=0)
    scores = (runs - runs.mean(axis=0)) / (scale + 1e-6 * np.abs(runs).mean(axis=0) + 1e-12)
    chosen = np.unique(np.linspace(0, runs.shape[1] - 1, ENTRIES).astype(int))
    yield from scores.T[chosen]
    yield from np.abs(scores.T[chosen])
    yield from (scores[:, :-1] * scores[:, 1:]).T[:ENTRIES]
    yield from (np.mean(scores**power, axis=1) for power in (1, 2, 3, 4))
    yield from (scores.std(axis=1), runs.max(axis=1) / (scale.max() + 1), np.mean(runs % 1 == 0, 1))
    if runs.shape[1] > 1:
        yield np.mean(np.diff(np.sort(runs, axis=1), axis=1) == 0, axis=1)


def _gap(ours: Array, theirs: Array) -> float:
    """Kolmogorov and Smirnov's statistic."""
    a, b = np.sort(ours.round(5)), np.sort(theirs.round(5))
    points = np.concatenate([a, b])
    below = [np.searchsorted(side, points, side="right") for side in (a, b)]
    return float(np.abs(below[0] - below[1]).max() / len(a))
