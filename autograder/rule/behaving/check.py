"""Chooses the inputs and the number of calls, and runs the answer beside the model answer."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.base.calls import Model
from autograder.base.errors import CourseError
from autograder.base.faults import Fault
from autograder.rule import expect
from autograder.rule.agreement import UNUSUAL_SHARE
from autograder.rule.answer import Answer
from autograder.rule.behaving import distribution, exact
from autograder.rule.behaving.choosing import far_apart
from autograder.rule.behaving.parts import Reader, reader_for
from autograder.rule.domain import Case, Domain

Inputs = Domain | Callable[..., Any]

DRAWN_CASES = 20  # from a function, for a model answer that is not random
PILOT = 8  # calls of the model answer that show what form its result has
KEPT_PLANS = 12
# The effort of a stage is set by counted work and not by a clock, so that a regrade repeats it.
MAIN_CASES, MAIN_CALLS, MAIN_SECONDS = 3, (64, 240), 0.04
COSTLY = 2e-3  # seconds a call, beyond which two inputs must do
EDGE_CALLS, EDGE_SECONDS = 48, 0.04
FEWEST_CALLS, ANSWER_STEPS = 48, 2 * 10**6  # for an answer far slower than the model's


@dataclass
class Sample:
    """The model answer's results on one input."""

    case: Case
    reader: Reader
    parts: list[Any]
    thorough: bool


@dataclass
class Plan:
    """A stage's inputs, with the model's side of the comparison. A class shares it."""

    results: list[tuple[Case, Any]] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    tried: list[Case] = field(default_factory=list)  # too many to repeat, but they must not raise


class Behaving:
    def __init__(self, inputs: Inputs, calls: int | None, tolerances: dict[str, float]) -> None:
        if calls is not None and calls < FEWEST_CALLS:
            raise ValueError(
                f"calls={calls} is too few to tell anything: use {FEWEST_CALLS} or more"
            )
        self._inputs, self._calls, self._tolerances = inputs, calls, tolerances
        self._plans: dict[int, Plan] = {}
        self.random: bool | None = None  # known once the check has run

    def with_calls(self, calls: int) -> "Behaving":
        return Behaving(self._inputs, max(calls, self._calls or 0), self._tolerances)

    def check(self, answer: Answer, rng: Generator) -> None:
        model, seed = answer.model(), int(rng.integers(2**62))
        if self.random is None:
            self.random = self._is_random(model)
        if seed not in self._plans:
            if len(self._plans) >= KEPT_PLANS:
                del self._plans[next(iter(self._plans))]
            self._plans[seed] = self._plan(model, np.random.Generator(np.random.PCG64(seed)))
        if self.random:
            _compare_samples(answer, model, self._plans[seed])
        else:
            self._compare_results(answer, self._plans[seed].results)

    def _compare_results(self, answer: Answer, results: list[tuple[Case, Any]]) -> None:
        usual = [pair for pair in results if pair[0].usual]
        exact.compare(answer, usual, self._tolerances)
        # If the usual cases share one result, a constant would pass them.
        varied = len({repr(result) for _, result in usual}) > 1
        with expect.side_condition(UNUSUAL_SHARE if varied else 1):
            exact.compare(answer, [pair for pair in results if not pair[0].usual], self._tolerances)

    def _cases(self, model: Model, rng: Generator, count: int) -> Sequence[Case]:
        if isinstance(self._inputs, Domain):
            return self._inputs.cases(rng)
        parameters = list(inspect.signature(self._inputs).parameters.values())[1:]
        names = [p.name for p in parameters if p.default is p.empty]
        cases = []
        for _ in range(count):
            given = self._inputs(rng, **model.variables(names))
            cases.append(Case(given if isinstance(given, tuple) else [given]))
            cases[-1].usual = True
        return cases

    def _is_random(self, model: Model) -> bool:
        """By whether it takes random numbers: a rare event need not show in its results."""
        for case in self._cases(model, np.random.Generator(np.random.PCG64(0)), DRAWN_CASES):
            if any(isinstance(argument, Generator) for argument in case):
                return True
            try:
                first, second = model.repeat(2, case, 0)
            except Fault:
                continue
            if model.drew or not exact.identical(first, second):
                return True
        return False

    def _plan(self, model: Model, rng: Generator) -> Plan:
        cases = self._cases(model, rng, 4 * MAIN_CASES if self.random else DRAWN_CASES)
        results, problems = [], []
        for case in cases:
            try:
                [result] = model.repeat(1, case, int(rng.integers(2**62)))
                problem = exact.why_undefined(result)
            except Fault as fault:
                problem = f"{fault} {fault.where}".strip()
            if problem:
                problems.append(problem)
            elif self.random or not model.drew:
                results.append((case, result))
        # What the model answer cannot do lies outside the task.
        if not results or len(problems) > len(results):
            raise CourseError(
                f"The model answer of {model.name} gives no result on {len(problems)} of the "
                f"{len(cases)} inputs of its check. {''.join(problems[:1])}{model.troubles}"
            )
        if not self.random:
            return Plan(results)
        return self._sampling_plan(model, [case for case, _ in results], rng)

    def _sampling_plan(self, model: Model, cases: list[Case], rng: Generator) -> Plan:
        plan = Plan()
        main = [case for case in cases if case.usual] or cases
        if isinstance(self._inputs, Domain):
            main = main[::-1]  # the largest first, since they tell most
        left = MAIN_SECONDS
        for number, case in enumerate(far_apart(main, MAIN_CASES)):
            cost = model.cost(case)
            if number > 1 and not self._calls and cost > COSTLY:
                break
            calls = self._calls or int(np.clip(left / (MAIN_CASES - number) / cost, *MAIN_CALLS))
            left -= calls * cost
            plan.samples += _sample(model, case, calls, rng, thorough=True)
        left, sampled = EDGE_SECONDS, {id(sample.case) for sample in plan.samples}
        for case in (case for case in cases if id(case) not in sampled):
            if not case.usual and left > 0 and (cost := EDGE_CALLS * model.cost(case)) < left:
                left -= cost
                plan.samples += _sample(model, case, EDGE_CALLS, rng, thorough=False)
            else:
                plan.tried.append(case)
        if not any(sample.thorough for sample in plan.samples):
            raise CourseError(f"The model answer of {model.name} raises an error on some calls.")
        return plan


def _sample(model: Model, case: Case, calls: int, rng: Generator, thorough: bool) -> list[Sample]:
    try:
        values = model.repeat(PILOT + calls, case, int(rng.integers(2**62)))
    except Fault:
        return []
    reader = reader_for(values[:PILOT])
    return [Sample(case, reader, reader.read_all(values[PILOT:])[0], thorough)]


def _compare_samples(answer: Answer, model: Model, plan: Plan) -> None:
    left, steps = ANSWER_STEPS, 1
    for number, sample in enumerate(plan.samples):
        if number and left < steps * FEWEST_CALLS:
            return
        with expect.side_condition(1 if sample.thorough else UNUSUAL_SHARE):
            values = [answer(*sample.case)]
            steps = answer.steps(*sample.case) if sample.thorough else steps
            calls = min(len(sample.parts), max(FEWEST_CALLS, left // steps))
            left -= calls * steps
            values += answer.repeat(calls - 1, *sample.case)
            distribution.compare(sample.reader, values, sample.parts[:calls], sample.thorough)
        if not number:
            distribution.compare_repeats(answer, model, sample.case, sample.reader, sample.parts)
    with expect.side_condition(UNUSUAL_SHARE):
        answer.each(plan.tried)
