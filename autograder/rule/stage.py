"""One run of a hidden test: what it compared, and whether that rejects the answer."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from autograder.base.faults import Fault
from autograder.rule.domain import Case
from autograder.rule.domain.features import Feature, features_of
from autograder.rule.precision import Precision, precision_of
from autograder.rule.types import Array

LEVEL = 1e-3  # the chance that one stage rejects a correct answer, shared among its tests
STAGES = 3


class Malformed(AssertionError):
    """An answer has the wrong type or shape, or is not finite. This ends the check."""


@dataclass(frozen=True)
class Call:
    """The latest call of the student's function, or the first of a batch of `count`."""

    arguments: tuple[Any, ...]
    value: Any = None
    count: int = 1
    changed: tuple[int, ...] = ()  # the positions of the arguments that it changed in place

    @property
    def features(self) -> frozenset[Feature]:
        given = self.arguments
        return given.features if isinstance(given, Case) else features_of(given)


@dataclass
class Finding:
    """One comparison. The arrays share a shape; `se` is None where nothing is random."""

    label: str
    got: Array
    expected: Array
    se: Array | None
    bounds: Callable[[float], tuple[Any, Any]]  # the allowed range, given a two-sided level
    stage: "Stage"
    call: Call | None
    statement: bool = False  # a yes-or-no fact, whose label says what is wrong
    cost: float = 1  # the share of the check that a miss loses
    # For an exact comparison: how much wider the range is, at the answer's own precision.
    leeway: Callable[[Precision], Array] | None = None

    @cached_property
    def allowed(self) -> tuple[Array, Array]:
        """Known only when the stage is over, since its tests share the level."""
        low, high = self._strict
        if self.leeway is None or self.strictly_ok:
            return low, high
        slack = self.leeway(self.stage.precision(self.label))
        return low - slack, high + slack

    @cached_property
    def strictly_ok(self) -> bool:
        low, high = self._strict
        return bool(((low <= self.got) & (self.got <= high)).all())

    @cached_property
    def _strict(self) -> tuple[Array, Array]:
        low, high = self.bounds(LEVEL / max(self.stage.tests, 1))
        if np.isnan(low).any() or np.isnan(high).any():
            raise ValueError(f"{self.label}: the allowed range could not be computed")
        if np.shape(low) == np.shape(high) == self.got.shape:
            return np.asarray(low), np.asarray(high)
        return np.broadcast_to(low, self.got.shape), np.broadcast_to(high, self.got.shape)

    @cached_property
    def excess(self) -> Array:
        """How far outside the allowed range each value lies: negative inside it."""
        low, high = self.allowed
        return np.maximum(low - self.got, self.got - high)

    @cached_property
    def ok(self) -> bool:
        return self.strictly_ok or bool(np.all(self.excess <= 0))


@dataclass
class Stage:
    findings: list[Finding] = field(default_factory=list)
    call: Call | None = None
    stopped_by: AssertionError | Fault | None = None
    changing: Call | None = None  # the first call that changed an argument in place
    cost: float = 1  # of the comparisons now being made

    tests: int = 0  # random elements so far, which share the level
    _precisions: dict[str, Precision] = field(default_factory=dict, repr=False)

    def add(self, finding: Finding) -> None:
        self.findings.append(finding)
        self.tests += finding.got.size if finding.se is not None else 0

    def precision(self, label: str) -> Precision:
        if label not in self._precisions:
            exact = [finding for finding in self.findings if finding.leeway]
            own = [finding.got for finding in exact if finding.label == label]
            self._precisions[label] = precision_of(own, [finding.got for finding in exact])
        return self._precisions[label]

    @property
    def credit(self) -> float:
        """The share of the check that this stage earns: some, if only a side condition missed."""
        costs = [miss.cost for miss in self.misses]
        if self.stopped_by is not None:
            costs.append(self.cost)
        if costs and all(finding.cost < 1 for finding in self.findings):
            return 0  # nothing has shown it to be right in substance
        return 1 - max(costs, default=0)

    @property
    def misses(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.ok]

    @property
    def rejects(self) -> bool:
        return self.stopped_by is not None or bool(self.misses)

    @property
    def conclusive(self) -> bool:
        """Whether chance cannot explain the rejection, so that retesting is pointless."""
        return self.stopped_by is not None or any(miss.se is None for miss in self.misses)


current_stage: ContextVar[Stage] = ContextVar("current_stage")
