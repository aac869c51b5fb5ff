"""Names the known mistake that a failing answer behaves as, on the same hidden inputs."""

import math
from collections import defaultdict

import numpy as np
from scipy import special

from autograder.course.known_answers import runner_for, source_of
from autograder.course.lab import Lab
from autograder.limits import Limits
from autograder.rule.stage import Finding, Stage
from autograder.rule.task import Task, Variant
from autograder.rule.types import Array
from autograder.step3_run.answer_fault import Fault
from autograder.step4_check.examiner import Candidate, Examiner, Verdict

# Beyond about this many standard errors, statistics are compared by ratio, not by difference.
LINEAR_RANGE = 10
LARGEST_GAP = 5  # in standard errors of the difference between two runs of one mistake
MATCH_LEVEL = 1e-5

Statistic = tuple[str, str]  # a check's name and a comparison's label
Scores = dict[Statistic, tuple[Array, Array]]


class Behaviour:
    """What a known mistake does on the hidden inputs, and how much that varies by chance."""

    def __init__(self, first: list[Verdict], second: list[Verdict]) -> None:
        self.verdicts = first
        self.noise: dict[Statistic, float] = {}
        # Some mistakes are far noisier than a correct answer, such as one draw used for all.
        for statistic, (one, other) in (paired_scores(first, second) or {}).items():
            spread = float(np.sqrt(np.mean((one - other) ** 2)))
            if spread > 2:
                self.noise[statistic] = 2 * spread

    def distance(self, answer: list[Verdict]) -> float:
        """Small for a likely match, and infinite if the answer cannot be this mistake."""
        pairs = paired_scores(answer, self.verdicts)
        if pairs is None or all(verdict.passed for verdict in self.verdicts):
            return math.inf
        if not pairs:
            return 0
        scores = np.concatenate([ours for ours, _ in pairs.values()])
        known = np.concatenate([theirs for _, theirs in pairs.values()])
        noise = np.concatenate(
            [np.full(len(ours), self.noise.get(key, 1.5)) for key, (ours, _) in pairs.items()]
        )
        gaps = (scores - known) / noise
        total = float(gaps @ gaps)
        if np.abs(gaps).max() > LARGEST_GAP or total > special.chdtri(gaps.size, MATCH_LEVEL):
            return math.inf
        # Where only chance is in question, the mistake must explain more than being right would.
        by_chance = not any(stage.conclusive for verdict in answer for stage in verdict.stages)
        if by_chance and total >= np.sum((scores / np.minimum(noise, 1.5)) ** 2) / 2:
            return math.inf
        return float(np.mean(gaps**2 / 2 + np.log(noise)))


class Diagnostician:
    def __init__(self, lab: Lab, examiner: Examiner, limits: Limits) -> None:
        self._lab, self._examiner, self._limits = lab, examiner, limits
        self._known: dict[Variant, Behaviour] = {}

    def diagnose(self, task: Task, verdicts: list[Verdict]) -> Variant | None:
        if any(verdict.fault and verdict.fault.kind != "error" for verdict in verdicts):
            return None
        distances = {m: self._behaviour(task, m).distance(verdicts) for m in task.mistakes}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest and math.isfinite(distances[nearest]) else None

    def _behaviour(self, task: Task, mistake: Variant) -> Behaviour:
        if mistake not in self._known:
            runner = runner_for(self._lab, source_of(self._lab, task, mistake), self._limits)
            first = second = self._examiner.examine(task, Candidate(runner, "known"))
            if any(check.stochastic for check in task.checks):
                second = self._examiner.examine(task, Candidate(runner, "known again"))
            self._known[mistake] = Behaviour(first, second)
        return self._known[mistake]


def paired_scores(answer: list[Verdict], known: list[Verdict]) -> Scores | None:
    """Both sides' random statistics on the stages that both ran. None if an exact one differs."""
    pairs: defaultdict[Statistic, list[Array]] = defaultdict(list)
    for first, second in zip(answer, known, strict=True):
        for stage, other in zip(first.stages, second.stages, strict=False):
            if _outline(stage) != _outline(other):
                return None
            for ours, theirs in zip(stage.findings, other.findings, strict=True):
                if ours.se is not None:
                    both = np.stack([_score(ours), _score(theirs)])
                    pairs[first.check.name, ours.label].append(both)
                elif not _same_value(ours, theirs):
                    return None
    stacked = {statistic: np.hstack(parts) for statistic, parts in pairs.items()}
    return {statistic: (both[0], both[1]) for statistic, both in stacked.items()}


def _outline(stage: Stage) -> tuple[object, ...]:
    stop = stage.stopped_by
    cause = (stop.kind, stop.message) if isinstance(stop, Fault) else str(stop)
    return cause, [(finding.got.shape, finding.se is None) for finding in stage.findings]


def _score(finding: Finding) -> Array:
    assert finding.se is not None
    with np.errstate(over="ignore"):
        z = np.clip((finding.got - finding.expected) / finding.se, -1e100, 1e100)
    return np.ravel(LINEAR_RANGE * np.arcsinh(z / LINEAR_RANGE))


def _same_value(finding: Finding, known: Finding) -> bool:
    if finding.ok and known.ok:
        return True
    low, high = known.allowed
    # The same mistake may be made with any of the formulas that the check allows.
    with np.errstate(all="ignore"):
        ratio = np.nan_to_num(np.abs(known.got / known.expected), nan=1, posinf=1)
        slack = np.minimum((high - low) * np.maximum(ratio, 1), high - low + np.abs(known.got))
        return bool(np.all(np.abs(finding.got - known.got) <= slack + 1e-6 * np.abs(known.got)))
