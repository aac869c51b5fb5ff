"""How wrong numbers follow from the right ones, on every input tried."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.course.results import Phrase
from autograder.rule.types import Array
from autograder.steps.explain.values import EXACT, SEQUENCES, Tolerance, flat, is_whole, numbers
from autograder.steps.explain.wording import say

TIGHT = Tolerance(1e-7, 1e-12)
ALLOWED = Tolerance(1e-6, 6e-5)  # a right value may have been accepted as a rounded one
ENOUGH = 2  # different wrong values, for a relation with nothing to fit
Formula = Callable[[Any], Any]
FACTORS: dict[str, Formula] = {
    "{n}": lambda n: n,
    "sqrt({n})": np.sqrt,
    "{n} ** 2": np.square,
    "{n} - 1": lambda n: n - 1,
    "{n} / ({n} - 1)": lambda n: n / (n - 1),
    "({n} + 1) / {n}": lambda n: (n + 1) / n,
    "sqrt({n} / ({n} - 1))": lambda n: np.sqrt(n / (n - 1)),
    "sqrt(({n} + 1) / {n})": lambda n: np.sqrt((n + 1) / n),
}
OFFSETS: dict[str, Formula] = {
    "{n}": lambda n: n,
    "log({n})": np.log,
    "log({n}) / 2": lambda n: np.log(n) / 2,
}


@dataclass(frozen=True)
class Pair:
    yours: Any
    right: Any
    arguments: dict[str, Any]


def _as_arrays(pairs: list[Pair]) -> list[Pair]:
    """Empty unless every pair is numbers of one shape."""
    arrays = []
    for pair in pairs:
        ours, theirs = numbers(pair.yours), numbers(pair.right)
        if ours is None or theirs is None or ours.squeeze().shape != theirs.squeeze().shape:
            return []
        if ours.size:
            arrays.append(Pair(ours.squeeze(), theirs.squeeze(), pair.arguments))
    return arrays


def relation(what: Phrase, pairs: list[Pair]) -> Phrase | None:
    """`pairs` holds the right results too: a relation must also say why those were right."""
    if not (arrays := _as_arrays(pairs)):
        return None
    yours, right = flat([p.yours for p in arrays]), flat([p.right for p in arrays])
    if all(isinstance(pair.right, bool) for pair in pairs):
        return _of_truth(what, yours, right)
    differs = ~EXACT.close(yours, right)
    if len(np.unique(right[differs & np.isfinite(yours)])) < ENOUGH:
        return None  # NaN and infinity follow from too many formulas
    for change, phrase in _formulas(what, yours, right, differs):
        changed = change(right)
        if np.where(differs, TIGHT.close(yours, changed), ALLOWED.close(yours, changed)).all():
            return phrase
    gaps = set((yours - right)[differs].tolist())
    if gaps in ({1}, {-1}) and differs.sum() >= 5:
        if gaps == {1}:
            return say("{0} is too high by exactly 1, in each wrong case tried.", what)
        return say("{0} is too low by exactly 1, in each wrong case tried.", what)
    return _by_size(what, arrays)


def _of_truth(what: Phrase, yours: Array, right: Array) -> Phrase | None:
    if min(np.sum(right == 1), np.sum(right == 0)) >= 3 and np.all(yours == 1 - right):
        return say("{0} is the opposite of the right one, on every input tried.", what)
    if min(np.sum(right == 1), np.sum(right == 0)) >= 3 and len(set(yours)) == 1:
        return say("{0} is `{1}` on every input tried.", what, bool(yours[0]))
    return None


def _formulas(
    what: Phrase, yours: Array, right: Array, differs: Any
) -> Iterator[tuple[Formula, Phrase]]:
    yield np.negative, say("{0} has the wrong sign.", what)
    yield np.abs, say("{0} loses its sign: it is never negative, even where it should be.", what)
    if len(np.unique(right[differs])) <= ENOUGH and np.all(right[differs] % 1 == 0):
        return  # two whole numbers fit too many formulas
    yield lambda x: 1 - x, say("{0} is one minus the right value.", what)
    yield lambda x: 1 / x, say("{0} is the reciprocal of the right value.", what)
    yield np.square, say("{0} is the square of the right value.", what)
    yield np.sqrt, say("{0} is the square root of the right value.", what)
    yield np.exp, say("{0} is the exponential of the right value.", what)
    yield np.log, say("{0} is the logarithm of the right value.", what)
    low, high = float(yours.min()), float(yours.max())
    if len(np.unique(right[differs])) <= ENOUGH:
        return
    if low == high:
        yield lambda x: np.full_like(x, low), say("{0} is `{1}` on every input tried.", what, low)
    yield np.round, say("{0} is rounded to a whole number.", what)
    for whole in (np.trunc, np.floor, np.ceil):
        yield whole, say("{0} has lost its fractional part.", what)
    for places in range(1, 7):
        phrase = say("{0} is rounded to {1} decimal places.", what, places)
        yield lambda x: np.round(x, places), phrase  # noqa: B023
    if np.sum(~differs) >= 2:
        yield lambda x: np.maximum(x, low), say("{0} is cut off below at {1}.", what, low)
        yield lambda x: np.minimum(x, high), say("{0} is cut off above at {1}.", what, high)
        phrase = say("{0} is cut off below at {1} and above at {2}.", what, low, high)
        yield lambda x: np.clip(x, low, high), phrase
    factor = float(np.median((yours / right)[differs]))
    shown = f"{factor:.4g}" if abs(factor - 1) > 0.01 else f"{factor:.8g}"
    if np.isfinite(factor):
        yield lambda x: x * factor, say("{0} is always {1} times the right value.", what, shown)
    gap = float(np.median((yours - right)[differs]))
    if gap > 0:
        yield lambda x: x + gap, say("{0} is always too high by {1}.", what, gap)
    if gap < 0:
        yield lambda x: x + gap, say("{0} is always too low by {1}.", what, -gap)


def _sizes(arguments: dict[str, Any]) -> dict[str, float]:
    found = {}
    for name, value in arguments.items():
        if is_whole(value) or isinstance(value, float):
            found[name] = float(value)
        elif isinstance(value, (*SEQUENCES, str, dict)) or hasattr(value, "columns"):
            found[f"len({name})"] = len(value)
            for columns in getattr(value, "shape", ())[1:2]:
                found[f"{name}.shape[1]"] = columns
    return found


def _by_size(what: Phrase, pairs: list[Pair]) -> Phrase | None:
    sizes = [_sizes(pair.arguments) for pair in pairs]

    def holds(change: Callable[[Any, Any], Any], formula: Formula, name: str) -> bool:
        amounts = [formula(np.float64(size[name])) for size in sizes]
        usable = [(p, x) for p, x in zip(pairs, amounts, strict=True) if np.isfinite(x) and x]
        return len(usable) > max(1, len(pairs) // 2) and all(
            TIGHT.close(pair.yours, change(pair.right, x)).all() for pair, x in usable
        )

    for name in sizes[0]:
        if not all(name in size for size in sizes) or len({size[name] for size in sizes}) < 2:
            continue
        for text, formula in FACTORS.items():
            if holds(np.multiply, formula, name):
                return say("{0} is the right value times `{1}`.", what, text.format(n=name))
            if holds(np.divide, formula, name):
                return say("{0} is the right value divided by `{1}`.", what, text.format(n=name))
        for text, formula in OFFSETS.items():
            if holds(np.add, formula, name):
                return say("{0} is the right value plus `{1}`.", what, text.format(n=name))
            if holds(np.subtract, formula, name):
                return say("{0} is the right value minus `{1}`.", what, text.format(n=name))
    return None


def at_one_end(what: Phrase, pairs: list[Pair]) -> Phrase | None:
    misses = [np.atleast_1d(~EXACT.close(pair.yours, pair.right)) for pair in _as_arrays(pairs)]
    misses = [miss for miss in misses if miss.any()]
    if len(misses) < 3 or sum(len(miss) - 1 for miss in misses) < 8:
        return None
    if not any(miss[:-1].any() for miss in misses):
        return say("{0} is wrong only in its last entry or row.", what)
    if not any(miss[1:].any() for miss in misses):
        return say("{0} is wrong only in its first entry or row.", what)
    return None
