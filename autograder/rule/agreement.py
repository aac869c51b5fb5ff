"""Compares an answer with a function that is known to be right, on a whole domain."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from numpy.random import Generator

from autograder.rule import expect
from autograder.rule.answer import Answer
from autograder.rule.domain import Case, Domain

UNUSUAL_SHARE = 0.5  # what it costs to be wrong only on ties, boundaries and the like


@dataclass
class Agreement:
    domain: Domain
    right: Callable[..., Any]
    label: str
    tolerances: Mapping[str, float]
    # A class shares its cases, and so their results.
    _cases: tuple[Case, ...] = ()
    _results: list[Any] = field(default_factory=list)

    def check(self, answer: Answer, rng: Generator) -> None:
        cases = self.domain.cases(rng)
        if cases is not self._cases:
            self._results = [self.right(*deepcopy(tuple(case))) for case in cases]
            self._cases = cases
        results = self._compare(answer, usual=True)
        # If the usual cases share one result, a constant would pass them.
        with expect.side_condition(UNUSUAL_SHARE if len(set(map(repr, results))) > 1 else 1):
            self._compare(answer, usual=False)

    def _compare(self, answer: Answer, usual: bool) -> list[Any]:
        chosen = [number for number, case in enumerate(self._cases) if case.usual == usual]
        results = [self._results[number] for number in chosen]
        returned = answer.over(self._cases[number] for number in chosen)
        for (_, got), result in zip(returned, results, strict=True):
            expect.same(self.label, got, result, **self.tolerances)
        return results
