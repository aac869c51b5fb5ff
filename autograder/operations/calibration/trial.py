"""Tries the source of an answer on a task's checks, in the grader's process."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from io import StringIO

from autograder.base.limits import Limits
from autograder.course.lab import Lab
from autograder.operations.calibration.effort import Effort
from autograder.operations.calibration.power import CLEAR, slip_chance
from autograder.operations.calibration.slips import Slip, with_slip
from autograder.rule.stage import Stage
from autograder.rule.task import Check, Task
from autograder.steps.check.examiner import Candidate, Examiner, Verdict
from autograder.steps.run.memory_cap import memory_cap
from autograder.steps.run.trusted import runner_for


@contextmanager
def quietly() -> Iterator[None]:
    """Wrong answers warn, print, and ask for any amount of memory."""
    with (
        memory_cap(Limits().memory_mb),
        warnings.catch_warnings(action="ignore"),
        redirect_stdout(StringIO()),
    ):
        yield


def candidate_for(
    lab: Lab, source: str, streams: str = "student", limits: Limits | None = None
) -> Candidate:
    return Candidate(runner_for(lab, source, limits or Limits()), streams=streams)


class Trials:
    """Each run has a secret of its own, so inputs vary as they do between courses."""

    def __init__(self, lab: Lab, task: Task, effort: Effort, seed: int) -> None:
        self.lab, self.task, self.effort, self.seed = lab, task, effort, seed
        self._kept: dict[int, Examiner] = {}

    def examiner(self, run: int) -> Examiner:
        examiner = Examiner(f"calibration {self.seed}, run {run}/{self.lab.name}")
        # An examiner holds its Hypothesis examples, which are slow to make.
        return self._kept.setdefault(run, examiner) if run < self.effort.secrets else examiner

    def model(self, slip: Slip | None = None) -> Candidate:
        runner = runner_for(self.lab, self.lab.model_answer(self.task), Limits())
        if slip:
            name = self.task.function
            runner.namespace = {name: with_slip(runner.namespace[name], slip)}
        return Candidate(runner)


def first_failure(
    examiner: Examiner, checks: Iterable[Check], candidate: Candidate
) -> Verdict | None:
    """None means full marks. Once a mark is lost, the other checks cannot change that."""
    verdicts = (examiner.verdict(check, candidate) for check in checks)
    return next((verdict for verdict in verdicts if not verdict.passed), None)


def first_clear_failure(
    examiner: Examiner, checks: Iterable[Check], candidate: Candidate
) -> Verdict | None:
    """The same, without retesting a rejection that is far too clear for a retest to undo."""
    for check in checks:
        stage = examiner.stage(check, candidate)
        if stage.rejects:
            if slip_chance(stage) < CLEAR:
                return Verdict(check, [stage])
            if failure := first_failure(examiner, [check], candidate):
                return failure
    return None


def reason(verdict: Verdict) -> str:
    """Why a check failed, in one line for the lab's author."""
    why = stage_reason(verdict.stages[-1]) if verdict.stages else verdict.skipped
    return f"{verdict.check.name}: {why}"


def stage_reason(stage: Stage) -> str:
    if stage.stopped_by is not None:
        text = str(stage.stopped_by) or "An assertion of the check failed."
        where = getattr(stage.stopped_by, "where", "")
        return " ".join(f"{text} ({where})".removesuffix(" ()").split())
    miss = min(stage.misses, key=lambda miss: miss.se is not None)  # an exact one is the surer
    if miss.statement:
        return miss.label
    worst = int(miss.excess.argmax())
    got, low, high = (values.flat[worst] for values in (miss.got, *miss.allowed))
    return f"{miss.label}: got {got:.10g}, allowed {low:.10g} to {high:.10g}"
