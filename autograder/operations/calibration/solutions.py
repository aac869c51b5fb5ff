"""Measures how often a task's checks reject its correct solutions."""

from dataclasses import dataclass, field, replace

from autograder.course.known_answers import MODEL, source_of
from autograder.operations.calibration import luck
from autograder.operations.calibration.effort import SolutionEffort
from autograder.operations.calibration.rates import LAB_RATE, LOOKS, Rejections, SolutionRate
from autograder.operations.calibration.trial import Trials, candidate_for, reason, stage_reason
from autograder.rule.stage import STAGES, Stage
from autograder.rule.task import Check, Variant
from autograder.steps.check.examiner import Candidate
from autograder.steps.run.model import model_of


@dataclass
class _Tally:
    title: str
    candidate: Candidate
    counts: dict[Check, Rejections]
    secrets: int = 0
    secrets_failed: int = 0
    reasons: dict[Check, str] = field(default_factory=dict)

    def add(self, check: Check, stage: Stage) -> None:
        final = stage.rejects and (stage.conclusive or not check.stochastic)
        retested = stage.rejects and not final
        self.counts[check] += Rejections(check.stochastic, 1, int(retested), int(final))
        if final:
            why = f"{check.name}: {stage_reason(stage)} (no retest)"
            self.reasons.setdefault(check, why)

    @property
    def rate(self) -> SolutionRate:
        checks = {check.name: counts for check, counts in self.counts.items()}
        reasons = list(self.reasons.values())
        return SolutionRate(self.title, self.secrets, self.secrets_failed, checks, reasons)


def solution_rates(trials: Trials) -> list[SolutionRate]:
    """The model answer's first. If that one never gets full marks, it is the only one."""
    effort, task = trials.effort, trials.task
    for check in task.checks:
        if check.behaving:  # its first run shows whether it is stochastic
            trials.examiner(0).stage(check, trials.model())
    model = _whole_runs(trials, MODEL, effort.model)
    if model.secrets_failed == model.secrets:
        troubles = model_of(trials.lab).troubles.replace("\n", " ")
        return [replace(model.rate, reasons=[text + troubles for text in model.rate.reasons])]
    others = [_whole_runs(trials, variant, effort.alternative) for variant in task.alternatives]
    for check in task.checks:
        _stage_runs(trials, check, model, effort.model)
        for tally in others:
            _stage_runs(trials, check, tally, effort.alternative)
        if check.stochastic and effort.certifies:
            _narrow_the_bound(trials, check, model, others)
        if check not in model.reasons and (risk := luck.unretested_risk(trials, check)):
            model.reasons[check] = f"{check.name}: {risk}"
    return [tally.rate for tally in (model, *others)]


def _whole_runs(trials: Trials, variant: Variant, effort: SolutionEffort) -> _Tally:
    source = source_of(trials.lab, trials.task, variant)
    counts = {check: Rejections(check.stochastic) for check in trials.task.checks}
    tally = _Tally(variant.title, candidate_for(trials.lab, source, variant.title), counts)
    for run in effort.whole.runs():
        verdicts = trials.examiner(run).examine(trials.task, tally.candidate)
        tally.secrets += 1
        tally.secrets_failed += not all(verdict.passed for verdict in verdicts)
        for verdict in (verdict for verdict in verdicts if verdict.stages):
            tally.add(verdict.check, verdict.stages[0])
            if not verdict.passed:
                tally.reasons.setdefault(verdict.check, reason(verdict))
    return tally


def _stage_runs(trials: Trials, check: Check, tally: _Tally, effort: SolutionEffort) -> None:
    if check.examples is not None:
        return
    quota = effort.stochastic if check.stochastic else effort.exact
    # A small lab can afford to look for longer for a rare rejection with no retest.
    quota = replace(quota, cpu_seconds=quota.cpu_seconds * max(1, 6 / len(trials.lab.tasks)))
    for run in quota.runs(tally.secrets):
        tally.add(check, trials.examiner(run).stage(check, tally.candidate))
        if tally.counts[check].final >= 3:
            return  # it has failed, and its rate is plain enough


def _narrow_the_bound(trials: Trials, check: Check, model: _Tally, others: list[_Tally]) -> None:
    """More runs of the model answer, while the check takes more than its share of the promise."""
    share = LAB_RATE / sum(c.stochastic for task in trials.lab.tasks for c in task.checks)
    for _ in range(LOOKS - 1):
        pooled = sum((tally.counts[check] for tally in others), start=model.counts[check])
        if not pooled.ok or pooled.stage_bound**STAGES < share:
            return
        done = model.counts[check].runs
        for run in range(done, 2 * done):
            model.add(check, trials.examiner(run).stage(check, model.candidate))
