"""What an answer did on the hidden inputs, as plain data, and how closely two answers agree."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from autograder.base.faults import Fault
from autograder.rule.stage import Finding, Stage
from autograder.rule.types import Array
from autograder.steps.check.examiner import Verdict

# Beyond about this many standard errors, statistics are compared by ratio, not by difference.
LINEAR_RANGE = 10
USUAL_NOISE = 1.5  # of the difference between two runs' scores
LARGEST_GAP = 5  # in units of that noise
MATCH_LEVEL = 1e-5

Statistic = tuple[str, str]  # a check's name and a comparison's label
Scores = dict[Statistic, tuple[Array, Array]]


@dataclass(frozen=True)
class ExactValue:
    got: Array
    ok: bool
    slack: Array  # how far from `got` the same mistake can land


@dataclass(frozen=True)
class StageTrace:
    outline: tuple[object, ...]  # how the stage ended, and the shapes of what it compared
    scores: list[tuple[str, Array]]
    exact: list[ExactValue]


@dataclass(frozen=True)
class Behaviour:
    stages: dict[str, list[StageTrace]]  # by check
    passed: bool
    conclusive: bool

    def distance(self, known: "Behaviour", noise: Mapping[Statistic, float]) -> float:
        """Small for a likely match, and infinite if this answer cannot be that mistake."""
        pairs = self.paired_scores(known)
        if pairs is None or known.passed or not self.may_be(known, noise):
            return math.inf
        if not pairs:
            return 0
        scores, theirs = (np.concatenate(side) for side in zip(*pairs.values(), strict=True))
        scale = np.concatenate(
            [np.full(len(ours), noise.get(key, USUAL_NOISE)) for key, (ours, _) in pairs.items()]
        )
        gaps = (scores - theirs) / scale
        total = float(gaps @ gaps)
        if total > special.chdtri(gaps.size, MATCH_LEVEL):
            return math.inf
        # Where only chance is in question, the mistake must explain more than being right would.
        if not self.conclusive and total >= np.sum((scores / USUAL_NOISE) ** 2) / 2:
            return math.inf
        return float(np.mean(gaps**2 / 2 + np.log(scale)))

    def may_be(self, known: "Behaviour", noise: Mapping[Statistic, float]) -> bool:
        """False if these stages rule the mistake out, whatever the others show."""
        pairs = self.paired_scores(known)
        return pairs is not None and all(
            np.all(np.abs(ours - theirs) <= LARGEST_GAP * noise.get(key, USUAL_NOISE))
            for key, (ours, theirs) in pairs.items()
        )

    def unusual_noise(self, again: "Behaviour") -> dict[Statistic, float]:
        """Some mistakes are far noisier than a correct answer, such as one draw used for all."""
        spreads = {
            statistic: float(np.sqrt(np.mean((one - other) ** 2)))
            for statistic, (one, other) in (self.paired_scores(again) or {}).items()
        }
        return {statistic: 2 * spread for statistic, spread in spreads.items() if spread > 2}

    def with_a_stray(
        self, known: "Behaviour", noise: Mapping[Statistic, float]
    ) -> dict[Statistic, float]:
        """More noise for the statistic that is farthest off, since two runs do not show it all."""
        pairs = self.paired_scores(known) or {}
        gaps = {key: float(np.abs(ours - theirs).max()) for key, (ours, theirs) in pairs.items()}
        ranked = sorted(gaps, key=lambda key: gaps[key] / noise.get(key, USUAL_NOISE))
        return {**noise, **{key: noise.get(key, USUAL_NOISE) + gaps[key] for key in ranked[-1:]}}

    def paired_scores(self, known: "Behaviour") -> Scores | None:
        """Both sides' random statistics on the stages both ran. None if an exact one differs."""
        pairs: defaultdict[Statistic, list[Array]] = defaultdict(list)
        for check, stages in self.stages.items():
            for stage, other in zip(stages, known.stages[check], strict=False):
                if stage.outline != other.outline or not all(map(_same, stage.exact, other.exact)):
                    return None
                for (label, ours), (_, theirs) in zip(stage.scores, other.scores, strict=True):
                    pairs[check, label].append(np.stack([ours, theirs]))
        stacked = {statistic: np.hstack(parts) for statistic, parts in pairs.items()}
        return {statistic: (both[0], both[1]) for statistic, both in stacked.items()}


def behaviour_of(verdicts: list[Verdict]) -> Behaviour:
    with np.errstate(all="ignore"):
        return Behaviour(
            {verdict.check.name: list(map(_trace, verdict.stages)) for verdict in verdicts},
            passed=all(verdict.passed for verdict in verdicts),
            conclusive=any(stage.conclusive for verdict in verdicts for stage in verdict.stages),
        )


def _trace(stage: Stage) -> StageTrace:
    stop, findings = stage.stopped_by, stage.findings
    cause = (stop.kind, stop.message) if isinstance(stop, Fault) else str(stop)
    return StageTrace(
        (cause, [(finding.got.shape, finding.se is None) for finding in findings]),
        [(f.label, _score(f.got - f.expected, f.se)) for f in findings if f.se is not None],
        [_exact_value(finding) for finding in findings if finding.se is None],
    )


def _score(error: Array, se: Array) -> Array:
    return np.ravel(LINEAR_RANGE * np.arcsinh(np.clip(error / se, -1e100, 1e100) / LINEAR_RANGE))


def _exact_value(finding: Finding) -> ExactValue:
    # The same mistake may be made with any of the formulas that the check allows.
    width, size = finding.allowed[1] - finding.allowed[0], np.abs(finding.got)
    ratio = np.fmax(np.where(finding.expected == 0, 1, size / np.abs(finding.expected)), 1)
    slack = np.fmin(width * ratio, width + size) + 1e-6 * size
    return ExactValue(finding.got, finding.ok, slack)


def _same(value: ExactValue, known: ExactValue) -> bool:
    if value.ok and known.ok:
        return True
    with np.errstate(over="ignore"):
        return bool(np.all(np.abs(value.got - known.got) <= known.slack))
