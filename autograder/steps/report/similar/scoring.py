"""How much two passages' likeness says: more if it is close, long, and rare in the class.

A score of 1 is a whole written answer that two have in common with nobody else.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from autograder.steps.report.similar.work import Keys, Place

Numbers = NDArray[np.floating[Any]]
MANY, AT_LEAST = 0.2, 5  # what more than this share of the class has, and this many, is common
NEARLY_ALL, FEWEST_TASKS = 0.8, 4
WORTH_READING = 0.3
BLOCK = 500  # rows compared at a time, so that memory does not grow with the number of pairs


@dataclass(frozen=True)
class Scale:
    """Each range runs from where likeness starts to count to where it counts in full."""

    share: tuple[float, float]  # of the shorter passage's features
    count: tuple[float, float]
    worth: float

    def score(self, shared: Any, shorter: Any) -> Numbers:
        close = np.interp(shared / np.maximum(shorter, 1), self.share, (0, self.worth))
        length = np.minimum(shorter, shared / self.share[1])  # rewording does not make it shorter
        return np.asarray(close * np.interp(length, self.count, (0, 1)))


# Honest code is far more often alike than honest prose, and most of all like the model's.
PROSE, CODE = Scale((0.2, 0.6), (20, 50), 1), Scale((0.5, 0.9), (4, 16), 0.5)
MODEL_CODE = Scale((0.8, 1), (10, 20), 0.5)


def rarity(others: Any, size: int) -> Numbers:
    """1 for what one other submission has, falling to 0 for what is common."""
    many = max(AT_LEAST, MANY * size)
    return np.asarray(np.clip(1 - np.log(np.maximum(others, 1)) / np.log(many), 0, 1))


@dataclass(frozen=True)
class Match:
    place: Place
    score: float
    shared: Keys


class Comparison:
    """One place in everyone's notebook."""

    def __init__(self, place: Place, keys: list[Keys], given: Keys, models: list[Keys]) -> None:
        self.place, self._scale = place, CODE if place.is_code else PROSE
        self._keys, columns = np.unique(np.concatenate(keys), return_inverse=True)
        rows = np.repeat(np.arange(len(keys)), list(map(len, keys)))
        own = ~np.isin(self._keys, given)
        self._has = sparse.csr_array(
            (own[columns].astype(np.float32), (rows, columns)), shape=(len(keys), len(self._keys))
        )
        self.models = [np.setdiff1d(model, given) for model in models]
        # Likeness to the model is reported apart, and does not make a pair.
        weights = rarity(np.bincount(columns) - 1, len(keys)).astype(np.float32)
        weights[np.isin(self._keys, np.concatenate(models))] = 0
        self._weighted = sparse.csr_array(self._has.multiply(weights))
        self._weighted.eliminate_zeros()
        self._unusual = self._weighted.sign()
        self._sizes = self._unusual.sum(axis=1)
        self._by_feature = self._unusual.T.tocsr()

    def scores(self, rows: slice) -> Numbers:
        """Of these submissions against every one."""
        shared = (self._unusual[rows] @ self._by_feature).toarray()
        weight = (self._weighted[rows] @ self._by_feature).toarray()
        shorter = np.minimum.outer(self._sizes[rows], self._sizes)
        return np.asarray(self._scale.score(shared, shorter) * weight / np.maximum(shared, 1))

    def match(self, one: int, other: int) -> Match:
        both = self._unusual[[one]].multiply(self._unusual[[other]]).nonzero()[1]
        score = self.scores(slice(one, one + 1))[0, other]
        return Match(self.place, float(score), self._keys[both])

    def closeness(self, pairs: NDArray[np.intp]) -> Numbers:
        """From 0 to 1, however short or common the two passages are. NaN if both are empty."""
        one, other = self._has[pairs[:, 0]], self._has[pairs[:, 1]]
        longer = np.maximum(one.sum(axis=1), other.sum(axis=1))
        share = one.multiply(other).sum(axis=1) / np.maximum(longer, 1)
        return np.where(longer, np.interp(share, self._scale.share, (0, 1)), np.nan)

    def shared_with(self, model: Keys) -> Numbers:
        return np.asarray(self._has @ np.isin(self._keys, model).astype(np.float32))

    def model_matches(self) -> Iterator[tuple[int, int, Match]]:
        """Each submission, and the edition whose model answer it is like."""
        for number, model in enumerate(self.models):
            shared = self.shared_with(model)
            if self.place.is_code:
                scores = MODEL_CODE.score(shared, len(model))
                scores = scores * rarity(np.count_nonzero(scores) - 1, len(scores))
            else:  # however many have it, nobody comes on the same sentences by chance
                scores = PROSE.score(shared, np.minimum(self._has.sum(axis=1), len(model)))
            for row in np.flatnonzero(scores):
                yield int(row), number, Match(self.place, float(scores[row]), model)


def model_throughout(comparisons: list[Comparison]) -> Iterator[tuple[int, int, Match]]:
    """Functions that are too short to mean anything singly do when nearly all are the model's."""
    tasks = [c for c in comparisons if c.place.is_code and len(c.models[0])]
    same = np.array([c.shared_with(c.models[0]) == len(c.models[0]) for c in tasks])
    rows = np.flatnonzero(same.sum(axis=0) >= max(FEWEST_TASKS, NEARLY_ALL * len(tasks)))
    if len(rows) and (score := float(rarity(len(rows) - 1, same.shape[1])) / len(tasks)):
        for task, row in np.argwhere(same[:, rows]):
            yield int(rows[row]), 0, Match(tasks[task].place, score, tasks[task].models[0])


def alike_pairs(comparisons: list[Comparison], size: int) -> tuple[NDArray[np.intp], Numbers]:
    """Those worth reading, most alike first, and their scores."""
    pairs, scores = [], []
    for start in range(0, size, BLOCK):
        rows = slice(start, min(start + BLOCK, size))
        block = np.triu(np.sum([c.scores(rows) for c in comparisons], axis=0), start + 1)
        found = block >= WORTH_READING
        pairs.append(np.argwhere(found) + np.array([start, 0]))
        # Two who are alike by chance in some answers differ in the rest. A whole copy does not.
        throughout = np.nanmean([c.closeness(pairs[-1]) for c in comparisons], axis=0)
        scores.append(block[found] * (1 + 2 * throughout**2))
    order = np.argsort(-np.concatenate(scores).round(4), kind="stable")
    return np.concatenate(pairs)[order], np.concatenate(scores)[order]
