"""Measures how often a task's known mistakes keep full marks, and how often they are named."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from autograder.base.limits import Limits
from autograder.course.known_answers import source_of
from autograder.operations.calibration.effort import Quota
from autograder.operations.calibration.power import CLEAR, slip_chance
from autograder.operations.calibration.rates import MISS_RATE, MistakeRate
from autograder.operations.calibration.trial import Trials, candidate_for, first_failure
from autograder.rule.stage import STAGES
from autograder.rule.task import Check, Variant
from autograder.steps.check.examiner import Verdict
from autograder.steps.explain.diagnosis import Diagnostician

# With no miss in this many runs, counting alone bounds the rate below MISS_RATE.
BY_COUNTING = Quota(3000, 3000)


def mistake_rates(trials: Trials) -> list[MistakeRate]:
    examiners = map(trials.examiner, range(trials.effort.diagnosed))
    diagnosticians = [Diagnostician(trials.lab, examiner, Limits()) for examiner in examiners]
    return [_Runs(trials, mistake).measure(diagnosticians) for mistake in trials.task.mistakes]


class _Runs:
    """After a few runs of the whole task, runs the check that catches a mistake best."""

    def __init__(self, trials: Trials, mistake: Variant) -> None:
        self._trials, self._mistake = trials, mistake
        source = source_of(trials.lab, trials.task, mistake)
        self._candidate = candidate_for(trials.lab, source, mistake.title)
        self._caught: list[bool] = []
        self._slips: list[float] = []
        self._narrow = False

    def measure(self, diagnosticians: list[Diagnostician]) -> MistakeRate:
        trials, effort, named, whole = self._trials, self._trials.effort, 0, []
        for run, diagnostician in enumerate(diagnosticians):
            whole.append(verdicts := trials.examiner(run).examine(trials.task, self._candidate))
            named += diagnostician.diagnose(trials.task, verdicts) is self._mistake
            self._caught.append(not all(verdict.passed for verdict in verdicts))
        best = _surest_check(whole)
        self._note(verdict for verdicts in whole for verdict in verdicts if verdict.check is best)
        self._more(best, effort.clear_mistake)
        if best.stochastic and max(self._slips, default=1) > CLEAR:
            self._more(best, effort.subtle_mistake)
            if effort.certifies and self._power < 1 - MISS_RATE and all(self._caught):
                self._more(best, BY_COUNTING)
        elif self._narrow:
            self._more(best, effort.narrow_mistake)
        power = self._power if best.stochastic and any(self._slips) else None
        counts = len(self._caught), self._caught.count(False)
        return MistakeRate(self._mistake.title, *counts, power, len(whole), named, effort.certifies)

    @property
    def _power(self) -> float:
        return float((1 - np.mean(self._slips or [1])) ** STAGES)

    def _more(self, best: Check, quota: Quota) -> None:
        checks = [check for check in self._trials.task.checks if check is not best]
        for run in quota.runs(len(self._caught)):
            slow_inputs = best.examples is not None and run >= self._trials.effort.secrets
            if slow_inputs or self._caught.count(False) >= 10:
                return
            examiner = self._trials.examiner(run)
            self._note([verdict := examiner.verdict(best, self._candidate)])
            failure = not verdict.passed or first_failure(examiner, checks, self._candidate)
            self._caught.append(bool(failure))

    def _note(self, verdicts: Iterable[Verdict]) -> None:
        for stage in (stage for verdict in verdicts for stage in verdict.stages):
            self._slips.append(slip_chance(stage))
            missed_values = sum(int(np.sum(miss.excess > 0)) for miss in stage.misses)
            self._narrow |= stage.stopped_by is None and missed_values <= 1


def _surest_check(runs: list[list[Verdict]]) -> Check:
    """The check that catches a mistake best: an exact one, if it does as well."""
    risk: defaultdict[Check, float] = defaultdict(float)
    by_chance: Counter[Check] = Counter()
    for verdict in (verdict for run in runs for verdict in run):
        risk[verdict.check] += max(map(slip_chance, verdict.stages), default=1) + verdict.passed
        conclusive = any(stage.conclusive for stage in verdict.stages)
        by_chance[verdict.check] += verdict.check.stochastic and not conclusive
    return min(risk, key=lambda check: (round(risk[check], 8), by_chance[check] > 0))
