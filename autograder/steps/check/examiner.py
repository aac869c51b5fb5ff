"""Runs checks on the inputs that a course's secret decides, retesting before it fails one."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from autograder.base.calls import Runner
from autograder.base.faults import Fault
from autograder.rule import Answer, Task
from autograder.rule.stage import Stage, current_stage
from autograder.rule.task import Check
from autograder.steps.check.examples import Keep, marking_examples
from autograder.steps.run.model_calls import ModelCalls, in_folder_of


@dataclass(frozen=True)
class Candidate:
    """Whose function is examined. `streams` gives it random numbers of its own."""

    runner: Runner
    streams: str = "student"
    stand_ins: Mapping[str, Callable[..., Any]] = field(default_factory=dict)


@dataclass
class Verdict:
    check: Check
    stages: list[Stage]
    skipped: str = ""  # why the check was not run

    @property
    def passed(self) -> bool:
        return bool(self.stages) and not self.stages[-1].rejects

    @property
    def credit(self) -> float:
        """The share of the check's points that is earned."""
        return max((stage.credit for stage in self.stages), default=0)

    @property
    def approximate(self) -> bool:
        """Whether it passed only as a rounded or single-precision answer."""
        return self.passed and not all(f.strictly_ok for f in self.stages[-1].findings)

    @property
    def fault(self) -> Fault | None:
        stop = self.stages[-1].stopped_by if self.stages else None
        return stop if isinstance(stop, Fault) else None


class Examiner:
    def __init__(self, secret: str, keep: Keep = lambda name, make: make()) -> None:
        self._secret = secret
        self._keep = keep
        self._examples: dict[Check, list[Any]] = {}

    def seed(self, *path: object) -> int:
        """A one-way function of the secret, so that inputs seen in feedback reveal no others."""
        text = "/".join(map(str, (self._secret, *path)))
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])

    def examine(self, task: Task, candidate: Candidate) -> list[Verdict]:
        verdicts: dict[Check, Verdict] = {}
        for check in sorted(task.checks, key=lambda check: check.extra):
            faults = [verdict.fault for verdict in verdicts.values() if verdict.fault]
            if any(fault.kind in ("missing", "unwritten") for fault in faults):
                verdicts[check] = Verdict(check, [], "Not run: there is no answer to run.")
            elif any(fault.kind in ("time", "idle") for fault in faults):
                verdicts[check] = Verdict(check, [], "Not run: the function ran out of time.")
            elif check.extra and not any(v.credit and not c.extra for c, v in verdicts.items()):
                verdicts[check] = Verdict(check, [], "Counts only when another check passes.")
            else:
                verdicts[check] = self.verdict(check, candidate)
        return [verdicts[check] for check in task.checks]

    def verdict(self, check: Check, candidate: Candidate) -> Verdict:
        stages = []
        for number in range(check.stages):
            stages.append(stage := self.stage(check, candidate, number))
            if not stage.rejects or stage.conclusive:
                break
        return Verdict(check, stages)

    def stage(self, check: Check, candidate: Candidate, number: int = 0) -> Stage:
        if check.examples is not None:
            return self._run(check, candidate, number, self._stored_examples(check))
        return self._run(check, candidate, number, [self._generator(check, number, "inputs")])

    def store_examples(self, tasks: Iterable[Task]) -> None:
        for check in (check for task in tasks for check in task.checks):
            if check.examples is not None:
                self._stored_examples(check)

    def _run(self, check: Check, candidate: Candidate, number: int, inputs: list[Any]) -> Stage:
        task, stage = check.task, Stage()
        answer = Answer(
            candidate.runner,
            task.function,
            self._generator(check, number, candidate.streams),
            plots=task.plots,
            salted=check.salted,
            stand_ins=candidate.stand_ins,
            model=partial(ModelCalls, task),
        )
        candidate.runner.start_stage(task.time_factor)
        token = current_stage.set(stage)
        try:
            with np.errstate(all="ignore"), in_folder_of(task):
                for given in inputs:
                    check.body(answer, given)
        except (AssertionError, Fault) as stop:
            stage.stopped_by = stop
        finally:
            current_stage.reset(token)
        return stage

    def _generator(self, check: Check, number: int, use: str) -> np.random.Generator:
        seed = self.seed(check.task.function, check.name, number, use)
        return np.random.Generator(np.random.PCG64(seed))

    def _stored_examples(self, check: Check) -> list[Any]:
        assert check.examples is not None
        if check not in self._examples:
            key = self.seed(check.task.function, check.name, "examples")
            self._examples[check] = marking_examples(check.examples, key, self._keep)
        return self._examples[check]
