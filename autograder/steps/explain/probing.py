"""Runs a failing answer beside right ones, on inputs that the checks make under another secret."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from autograder.base.calls import Batch, Runner, Trial
from autograder.base.faults import Fault
from autograder.base.wire import Opaque
from autograder.rule.answer import with_stream
from autograder.rule.stage import Finding, Stage
from autograder.rule.task import Check
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.check.scoring import Scored
from autograder.steps.explain.budget import Metered
from autograder.steps.explain.values import (
    Arguments,
    Tolerance,
    bulk,
    failed,
    is_stream,
    same,
    size_of,
)

MOST_PER_CHECK = 60
SECONDS_PER_CHECK = 0.03  # for the calls kept as probes, beyond the first few
TRUSTED_CPU = 2


@dataclass(eq=False)
class Probe:
    """One call that a check made."""

    batch: Batch  # that it was in
    arguments: Arguments
    blamed: bool  # its stage rejected the answer, and did not clear this call
    slack: float  # the widest range that the check allowed on it
    marking: bool = False  # whether it is one of the marking inputs
    yours: Any = None
    right: Any = None
    agrees: bool = False

    @property
    def wrong(self) -> bool:
        return self.blamed and not self.agrees and not failed(self.right)


class Recorder:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.batches: list[Batch] = []

    def start_stage(self, time_factor: float) -> None:
        self._runner.start_stage(time_factor)

    def call(self, batch: Batch) -> list[Any]:
        self.batches.append(batch)
        return self._runner.call(batch)


class Subject:
    """A failing answer under study. `rights` run the model answer, then other right ones."""

    def __init__(
        self, scored: Scored, names: list[str], rights: Sequence[Runner], marking: Examiner
    ) -> None:
        self.scored, self.task, self.names = scored, scored.task, names
        self.rights, self.marking = rights, marking
        self.runner = Metered(scored.candidate.runner)
        self.candidate = replace(scored.candidate, runner=self.runner)
        self.failing = [v.check for v in scored.verdicts if v.stages and not v.passed]
        self.fresh: dict[Check, Stage] = {}
        self.probes: list[Probe] = []
        self.tolerance = Tolerance()
        self.random = False

    def survey(self, fresh: Examiner) -> None:
        """Collect the probes: from the marking inputs too, if no fresh one shows the failure."""
        passed = [v.check for v in self.scored.verdicts if v.passed and not v.check.stochastic]
        for check in self.failing + [check for check in passed if not self.task.plots]:
            self.fresh[check] = self._collect(fresh, check)
        if not any(self.fresh[check].rejects for check in self.failing):
            for check in self.failing:
                self._collect(self.marking, check)

    def _collect(self, examiner: Examiner, check: Check) -> Stage:
        recorder = Recorder(self.runner)
        stage = examiner.stage(check, replace(self.candidate, runner=recorder))
        accepted = {*self.tolerance.accepted, *_accepted(stage)}
        self.tolerance = Tolerance(accepted=accepted)
        probes = _probes(stage, recorder.batches)
        if stage.stopped_by and probes and not any(map(is_stream, probes[0].arguments)):
            probes += self._unreached(examiner, check, len(probes))
        probes = self._affordable(probes)
        for _, group in groupby(probes, key=lambda probe: probe.batch.stand_ins):
            self._run(list(group), examiner is self.marking)
        return stage

    def _unreached(self, examiner: Examiner, check: Check, reached: int) -> list[Probe]:
        """The calls that a check would have gone on to make, had the answer not ended it."""
        if self.task.plots:
            return []
        recorder = Recorder(self.rights[0])
        stage = examiner.stage(check, Candidate(recorder))
        later = _probes(stage, recorder.batches)[reached:]
        for probe in later:
            stand_ins = {**self.candidate.stand_ins, **probe.batch.stand_ins}
            probe.batch, probe.blamed = replace(probe.batch, stand_ins=stand_ins), True
        return later

    def _affordable(self, probes: list[Probe]) -> list[Probe]:
        """The smallest, taken in turn from those blamed and the others."""
        probes.sort(key=lambda probe: bulk(probe.arguments))
        sides = [[probe for probe in probes if probe.blamed is side] for side in (True, False)]
        ranks = {probe: rank for side in sides for rank, probe in enumerate(side)}
        kept: list[Probe] = []
        seconds = 0.0
        for probe in sorted(probes, key=ranks.__getitem__)[:MOST_PER_CHECK]:
            seconds += self.cost(probe, probe.arguments)
            if kept and seconds > SECONDS_PER_CHECK * (4 if len(kept) < 3 else 1):
                break
            kept.append(probe)
        return kept

    def _run(self, probes: list[Probe], marking: bool) -> None:
        like, calls = probes[0], [probe.arguments for probe in probes]
        yours, right = self.yours(like, calls), self.values(self.rights[0], like, calls)
        self.random = self.random or any(map(is_stream, like.arguments))
        if not self.random and not self.task.plots and not failed(right[0]):
            # It may draw from a global generator, or call a supplied function that has a memory.
            again = self.samples(self.rights[0], like, like.arguments, 2)
            self.random = not all(same(value, right[0]) for value in again)
        for probe, ours, theirs in zip(probes, yours, right, strict=True):
            probe.yours, probe.right = ours, theirs
            probe.agrees, probe.marking = same(probe.yours, probe.right, self.tolerance), marking
        self.probes += probes

    @cached_property
    def wrong(self) -> list[Probe]:
        """Smallest first."""
        return sorted((p for p in self.probes if p.wrong), key=lambda p: bulk(p.arguments))

    @cached_property
    def culprit(self) -> Probe | None:
        """The smallest call that shows the failure, or failing that was part of it."""
        blamed = sorted((p for p in self.probes if p.blamed), key=lambda p: bulk(p.arguments))
        return next(iter(self.wrong + blamed), None)

    @property
    def exact(self) -> bool:
        """Whether a value that differs from the model's is thereby suspect."""
        return not self.random and not self.task.plots

    def batch(self, like: Probe, calls: Sequence[Arguments], seed: int = 0) -> Batch:
        stream = np.random.Generator(np.random.PCG64(seed))
        return replace(like.batch, calls=with_stream(calls, stream), seed=seed)

    def cost(self, like: Probe, arguments: Arguments) -> float:
        return self.runner.cost(self.batch(like, [arguments]))

    def yours(self, like: Probe, calls: Sequence[Arguments]) -> list[Any]:
        """The answer's values, each from the same random numbers."""
        return _or_failures(lambda: self.runner.screen(self.batch(like, calls), [None]), len(calls))

    def values(self, runner: Runner, like: Probe, calls: Sequence[Arguments]) -> list[Any]:
        """The same, of a known answer."""
        batch = replace(self.batch(like, calls), trial=Trial([None], TRUSTED_CPU, screening=True))
        return self._known(runner, batch) if calls else []

    def samples(
        self, runner: Runner, like: Probe, call: Arguments, count: int, salted: bool = True
    ) -> list[Any]:
        """The values of independent calls."""
        seed = 1 + (runner is self.runner)
        batch = replace(self.batch(like, [call] * count, seed), salted=salted)
        if runner is not self.runner:
            return self._known(runner, batch)
        runner.start_stage(self.task.time_factor)
        return _or_failures(lambda: runner.call(batch), count)

    def _known(self, runner: Runner, batch: Batch) -> list[Any]:
        # The model's cost is not counted as a student's is, so that an odd input costs no request.
        self.runner.charge(sum(5e-5 + 5e-8 * size_of(call) for call in batch.calls))
        # Those that replace the student's wrong answers are what its notebook has already.
        usual = self.candidate.stand_ins
        own = {name: f for name, f in batch.stand_ins.items() if f is not usual.get(name)}
        batch = replace(batch, stand_ins=own)
        with np.errstate(all="ignore"):
            return _or_failures(lambda: runner.call(batch), len(batch.calls))

    def is_wrong_on(self, like: Probe, call: Arguments) -> Probe | None:
        """For an input that no check has judged: it must differ from every right answer."""
        [right] = self.values(self.rights[0], like, [call])
        if failed(right):
            return None
        [yours] = self.yours(like, [call])
        loose = Tolerance(1e-4, like.slack + 1e-9)
        if same(yours, right, loose):
            return None
        for other in self.rights[1:]:
            [value] = self.values(other, like, [call])
            if failed(value) or same(yours, value, loose):
                return None
        return replace(like, arguments=call, yours=yours, right=right, marking=False)


def _or_failures(run: Callable[[], list[Any]], count: int) -> list[Any]:
    try:
        return run()
    except Fault as fault:
        return [Opaque(fault.kind)] * count


def _key(arguments: Arguments) -> tuple[int, ...]:
    return tuple(id(item) for item in arguments if not is_stream(item))


def _probes(stage: Stage, batches: list[Batch]) -> list[Probe]:
    judged: dict[tuple[int, ...], list[Finding]] = {}
    for finding in stage.findings:
        if finding.call and finding.call.count == 1:
            judged.setdefault(_key(finding.call.arguments), []).append(finding)
    stopped = _key(stage.call.arguments) if stage.stopped_by and stage.call else None
    together = [f for f in stage.findings if f.call and f.call.count > 1]
    rejects, unplaced = stage.rejects, stopped is not None and stage.call and stage.call.count > 1
    found: dict[tuple[int, ...], Probe] = {}
    for batch in batches:
        if batch.trial:  # it counted steps, and a replay would give those in place of a result
            continue
        for call in batch.calls[: 5 * MOST_PER_CHECK]:
            if (key := _key(call)) not in found:
                own = judged.get(key, together)
                missed = key == stopped or bool(unplaced) or not all(f.ok for f in own)
                blamed = rejects and (missed or (not own and stopped is None))
                found[key] = Probe(batch, tuple(call), blamed, _slack(own[:20]))
    return list(found.values())


def _exact(findings: list[Finding]) -> list[Finding]:
    return [f for f in findings if f.se is None and not f.statement and f.got.size]


def _slack(findings: list[Finding]) -> float:
    return max((float(np.max(f.allowed[1] - f.allowed[0])) for f in _exact(findings)), default=0)


def _accepted(stage: Stage) -> list[float]:
    """Fractions that were allowed. A whole number could equal one by coincidence."""
    allowed = (f.got[(f.excess <= 0) & (f.got * 8 % 1 != 0)] for f in _exact(stage.findings))
    return [value for values in allowed for value in values[:500].tolist()]
