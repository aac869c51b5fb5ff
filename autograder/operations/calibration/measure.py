"""Runs a task's known answers through its checks, over many course secrets."""

import functools
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from autograder.base.limits import Limits
from autograder.course.known_answers import MODEL, source_of
from autograder.course.lab import Lab
from autograder.operations.calibration.rates import (
    FULL_RUNS,
    LEAST_RUNS,
    MistakeRate,
    SolutionRate,
    TaskRates,
)
from autograder.rule.stage import STAGES, Stage
from autograder.rule.task import Check, Task, Variant
from autograder.steps.check.examiner import Candidate, Examiner, Verdict
from autograder.steps.explain.diagnosis import Diagnostician
from autograder.steps.run.trusted import runner_for


@dataclass(frozen=True)
class Quota:
    """Up to `most` runs, stopping after `cpu_seconds` once there have been `least`."""

    least: int
    most: int
    cpu_seconds: float = 0

    def runs(self, start: int = 0) -> Iterator[int]:
        deadline = time.process_time() + self.cpu_seconds
        for run in range(start, self.most):
            if run >= self.least and time.process_time() > deadline:
                return
            yield run


@dataclass(frozen=True)
class Effort:
    secrets: int  # on which the whole task is run
    model: Quota
    alternative: Quota
    alternative_secrets: Quota
    mistake: Quota
    exact_mistake: Quota
    diagnosed: int


FULL = Effort(
    secrets=20,
    model=Quota(LEAST_RUNS, FULL_RUNS, 60),
    alternative=Quota(3, FULL_RUNS, 5),
    alternative_secrets=Quota(2, 20, 5),
    mistake=Quota(LEAST_RUNS, FULL_RUNS, 20),
    exact_mistake=Quota(20, 200, 0.5),
    diagnosed=10,
)
# No clock decides a count here, so that the project's own tests always do the same thing.
QUICK = Effort(
    secrets=2,
    model=Quota(20, 20),
    alternative=Quota(0, 0),
    alternative_secrets=Quota(1, 1),
    mistake=Quota(2, 2),
    exact_mistake=Quota(2, 2),
    diagnosed=1,
)


class Calibrator:
    """Each run has a secret of its own, so inputs vary as they do between courses."""

    def __init__(self, lab: Lab, task: Task, effort: Effort, seed: int) -> None:
        self.lab, self.task, self.effort, self.seed = lab, task, effort, seed
        # Hypothesis's examples and the mistakes' behaviour are slow to make, so they are shared.
        self._shared = [self._new_examiner(run) for run in range(effort.secrets)]
        self._diagnostician = functools.cache(
            lambda run: Diagnostician(lab, self._shared[run], Limits())
        )

    def measure(self) -> TaskRates:
        solutions = [self._solution(variant) for variant in (MODEL, *self.task.alternatives)]
        return TaskRates(
            self.task.function, solutions, list(map(self._mistake, self.task.mistakes))
        )

    def _new_examiner(self, run: int) -> Examiner:
        return Examiner(f"calibration {self.seed}, run {run}/{self.lab.name}")

    def _examiner(self, run: int) -> Examiner:
        return self._shared[run] if run < len(self._shared) else self._new_examiner(run)

    def _candidate(self, variant: Variant) -> Candidate:
        source = source_of(self.lab, self.task, variant)
        return Candidate(runner_for(self.lab, source, Limits()), streams=variant.title)

    def _solution(self, variant: Variant) -> SolutionRate:
        effort, candidate = self.effort, self._candidate(variant)
        is_model = variant is MODEL
        runs = range(effort.secrets) if is_model else effort.alternative_secrets.runs()
        whole = [self._examiner(run).examine(self.task, candidate) for run in runs]
        first_stages = {}
        for position, check in enumerate(self.task.checks):
            if check.stochastic:
                stages = (stage for verdicts in whole for stage in verdicts[position].stages[:1])
                rejected = [stage.rejects for stage in stages]
                for run in (effort.model if is_model else effort.alternative).runs(len(whole)):
                    rejected.append(self._examiner(run).stage(check, candidate).rejects)
                first_stages[check.name] = sum(rejected), len(rejected)
        failed = sum(not all(verdict.passed for verdict in verdicts) for verdicts in whole)
        return SolutionRate(variant.title, len(whole), failed, first_stages)

    def _mistake(self, mistake: Variant) -> MistakeRate:
        effort, candidate = self.effort, self._candidate(mistake)
        whole = [examiner.examine(self.task, candidate) for examiner in self._shared]
        named = sum(
            self._diagnostician(run).diagnose(self.task, whole[run]) is mistake
            for run in range(effort.diagnosed)
        )
        caught = [not all(verdict.passed for verdict in verdicts) for verdicts in whole]
        best, by_chance = _surest_check(whole)
        slips = [_slip(s) for run in whole for v in run if v.check is best for s in v.stages]
        if best.examples is None:
            for run in (effort.mistake if by_chance else effort.exact_mistake).runs(len(whole)):
                examiner = self._examiner(run)
                verdict = examiner.verdict(best, candidate)
                slips += map(_slip, verdict.stages)
                rest = examiner.examine(self.task, candidate) if verdict.passed else [verdict]
                caught.append(not all(other.passed for other in rest))
        power = float((1 - np.mean(slips)) ** STAGES) if by_chance else None
        return MistakeRate(
            mistake.title, len(caught), caught.count(False), power, effort.diagnosed, named
        )


def _surest_check(runs: list[list[Verdict]]) -> tuple[Check, bool]:
    """The check that catches a mistake best, and whether it does so by a statistical test."""
    risk: defaultdict[Check, float] = defaultdict(float)
    by_chance: Counter[Check] = Counter()
    for verdict in (verdict for run in runs for verdict in run):
        risk[verdict.check] += max(map(_slip, verdict.stages), default=1) + verdict.passed
        conclusive = any(stage.conclusive for stage in verdict.stages)
        by_chance[verdict.check] += verdict.check.stochastic and not conclusive
    best = min(risk, key=lambda check: (round(risk[check], 8), by_chance[check] > 0))
    return best, by_chance[best] > 0


def _slip(stage: Stage) -> float:
    """The chance that fresh noise would bring this stage's worst statistic into range.

    Averaged over stages this counts the noise twice, so the computed power errs low.
    """
    if stage.conclusive:
        return 0
    gaps = [np.max(f.excess / f.se) for f in stage.findings if f.se is not None]
    return float(special.ndtr(-max(gaps))) if gaps else 1
