"""Tries the source of an answer on a task's checks, in the grader's process."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from io import StringIO

from autograder.base.limits import Limits
from autograder.course.lab import Lab
from autograder.rule.stage import Stage
from autograder.rule.task import Check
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


def candidate_for(lab: Lab, source: str, streams: str = "student") -> Candidate:
    return Candidate(runner_for(lab, source, Limits()), streams=streams)


def first_failure(
    examiner: Examiner, checks: Iterable[Check], candidate: Candidate
) -> Verdict | None:
    """None means full marks. Once a mark is lost, the other checks cannot change that."""
    verdicts = (examiner.verdict(check, candidate) for check in checks)
    return next((verdict for verdict in verdicts if not verdict.passed), None)


def reason(verdict: Verdict) -> str:
    """Why a check failed, in one line for the lab's author."""
    why = stage_reason(verdict.stages[-1]) if verdict.stages else verdict.skipped
    return f"{verdict.check.name}: {why}"


def stage_reason(stage: Stage) -> str:
    if stage.stopped_by is not None:
        text = str(stage.stopped_by) or "An assertion of the check failed."
        where = getattr(stage.stopped_by, "where", "")
        return " ".join(f"{text} ({where})".removesuffix(" ()").split())
    miss = stage.misses[0]
    if miss.statement:
        return miss.label
    worst = int(miss.excess.argmax())
    got, low, high = (values.flat[worst] for values in (miss.got, *miss.allowed))
    return f"{miss.label}: got {got:.10g}, allowed {low:.10g} to {high:.10g}"
