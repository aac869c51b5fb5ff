"""Finds comparisons that a correct answer can miss by bad luck, and that are never retested.

Counting cannot: a rate of 1 in 10,000 breaks the promise, yet rarely shows in a few thousand runs.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from autograder.operations.calibration.rates import LAB_RATE
from autograder.operations.calibration.slips import Arguments, Function
from autograder.operations.calibration.trial import Trials, stage_reason
from autograder.rule.stage import Finding, Stage
from autograder.rule.task import Check

REPEATS = 20
RARE = LAB_RATE / 10  # the chance of the planted draw, or a further one, in a call
SAFE_SDS = 6  # a normal value strays this far twice in a billion times
ADVICE = "A statistic belongs in a stochastic check, in expect.normal, follows or plausible."


def unretested_risk(trials: Trials, check: Check) -> str:
    """What puts the model answer at risk in this check, or ""."""
    examiner, bad_luck = trials.examiner(0), _BadLuck(1)
    stage = examiner.stage(check, trials.model(bad_luck))
    if stage.tests and not check.stochastic:
        return f"It allows for Monte Carlo error, but as an exact check it has no retest. {ADVICE}"
    if bad_luck.struck and not stage.conclusive:
        stage = examiner.stage(check, trials.model(_BadLuck(-1)))
    if bad_luck.struck and stage.conclusive:
        return f"One rare normal draw fails it with no retest: {stage_reason(stage)} {ADVICE}"
    noisy = any(np.any(np.abs(f.got - f.expected) > 0.01 * _reach(f)) for f in _tolerances(stage))
    return _noise_near_a_tolerance(trials, check) if noisy else ""


class _Unlucky(np.random.Generator):
    """Its first normal draw is as far out as the farthest of a call's is with the chance RARE."""

    planted: list[float]  # the sign, until it is used

    def standard_normal(self, size: Any = None, *options: Any, **named: Any) -> Any:
        scores = np.array(super().standard_normal(size, *options, **named))
        if self.planted and scores.size:
            scores.flat[scores.size // 2] = self.planted.pop() * special.ndtri(RARE / scores.size)
        return scores[()]

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if not self.planted:
            return super().normal(loc, scale, size)
        shape = np.broadcast(loc, scale).shape if size is None else size
        return np.asarray(loc) + np.asarray(scale) * self.standard_normal(shape)


class _BadLuck:
    """Plants the draw in one call, and in any that is given the same random numbers again."""

    def __init__(self, sign: float) -> None:
        self._sign, self._state = sign, None
        self.struck = False

    def __call__(self, model: Function, arguments: Arguments) -> Any:
        unlucky = None
        for name, value in arguments.items():
            if isinstance(value, np.random.Generator):
                state: Any = repr(value.bit_generator.state)
                if self._state in (None, state):
                    arguments[name] = unlucky = _Unlucky(value.bit_generator)
                    self._state, unlucky.planted = state, [self._sign]
        result = model(*arguments.values())
        self.struck |= unlucky is not None and not unlucky.planted
        return result


def _noise_near_a_tolerance(trials: Trials, check: Check) -> str:
    """The same inputs with other random numbers show which exact comparisons are of noise."""
    examiner, model = trials.examiner(0), trials.model()
    streams = (replace(model, streams=f"luck {number}") for number in range(REPEATS))
    runs = [_tolerances(examiner.stage(check, candidate)) for candidate in streams]
    for same in zip(*runs, strict=False):
        if all(np.array_equal(finding.expected, same[0].expected) for finding in same):
            errors = np.array([finding.got - finding.expected for finding in same])
            room, sd = _reach(same[0]) - np.abs(errors.mean(axis=0)), errors.std(axis=0, ddof=1)
            if np.any(near := (room < SAFE_SDS * sd) & (np.ptp(errors, axis=0) > 0)):
                sds = np.min(room[near] / sd[near])
                return (
                    f"{same[0].label} is random, and only {sds:.1f} sds inside a tolerance that "
                    f"has no retest. {ADVICE}"
                )
    return ""


def _tolerances(stage: Stage) -> list[Finding]:
    """Those of `expect.close`. A range with the expected value at its end may be a hard limit."""
    exact = (f for f in stage.findings if f.se is None and not f.statement)
    return [f for f in exact if np.allclose(f.expected - f.allowed[0], _reach(f), 0.01, 0)]


def _reach(finding: Finding) -> Any:
    return finding.allowed[1] - finding.expected
