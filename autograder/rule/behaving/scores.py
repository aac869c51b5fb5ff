"""One part of a result over many calls, on scales that treat the answer and the model alike."""

from functools import cached_property

import numpy as np

from autograder.rule.precision import CAST, precision_of
from autograder.rule.types import Array

FURTHEST = 6  # in scales: a heavy tail must not drown the rest
SCALING_NUMBERS = 20_000
RELATIVE = 1e-6  # as for an exact comparison
HUGE = 1e100


class Scores:
    """Every array's axes are the side (answer, model), the call, and the entry."""

    def __init__(self, name: str, values: Array) -> None:
        self.name, self.shape = name, values.shape[2:]
        self.values = np.clip(values, -HUGE, HUGE).reshape(*values.shape[:2], -1)
        self.entries = self.values.shape[2]
        some = self.values[:, : max(12, SCALING_NUMBERS // (2 * self.entries))]
        pooled = np.sort(some.reshape(-1, self.entries), axis=0)
        self.centre = pooled[len(pooled) // 2]
        tenth = len(pooled) // 10
        scale = (pooled[-1 - tenth] - pooled[tenth]) / 2.5  # the sd, if they are normal
        size = np.abs(self.centre) + scale
        own = [some[0].ravel()[:2000]]
        self.precision = precision_of(own, own)
        error = RELATIVE * size + self.precision.slack(size, relative=True, absolute=True)
        if (narrow := scale <= 4 * error).any():  # nearly always one value
            scale = np.where(narrow, np.abs(self.values - self.centre).max(axis=(0, 1)) / 2, scale)
        self.scale = np.maximum(np.maximum(scale, 4 * error), 1 / HUGE)
        # How far the answer's precision can move a value, and a score.
        self.error, self.blur = float(np.mean(error)), float(np.mean(error / self.scale))
        self.z = np.clip((self.values - self.centre) / self.scale, -FURTHEST, FURTHEST)

    @cached_property
    def distance(self) -> Array:
        return np.asarray(np.abs(self.z))

    @cached_property
    def level(self) -> Array:
        """Each call's mean score."""
        return np.asarray(self.z.mean(axis=2))

    @cached_property
    def coarse(self) -> Array:
        """The values at the answer's precision, which decides how often two are equal."""
        values = self.values
        if self.precision.step:
            values = values.round(round(-np.log10(self.precision.step)))
        return values.astype(np.float32).astype(float) if self.precision.single else values

    @cached_property
    def ranked(self) -> Array:
        return np.sort(self.coarse, axis=2)

    @property
    def fuzz(self) -> float:
        """The relative error of a coarse value."""
        return 2 * CAST if self.precision.single else 1e-12

    def equal(self, one: Array, other: Array) -> Array:
        """1 where coarse values are the same, and else 0."""
        return (np.abs(one - other) <= self.fuzz * np.abs(one)).astype(float)
