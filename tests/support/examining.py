"""Runs one check on one function, in this process."""

from autograder.base.limits import Limits
from autograder.rule import Task
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.run.trusted import TrustedRunner


def verdict_of(body, function, *, kind="exact", secret="secret", plots=False):
    task = Task("f", "f", plots=plots)
    body.__doc__ = "A check"
    getattr(task, kind)()(body)
    return examined(task, function, secret)[0]


def examined(task, function, secret="secret"):
    runner = TrustedRunner({task.function: function}, Limits())
    return Examiner(secret).examine(task, Candidate(runner))


def complaints(verdict):
    stage = verdict.stages[-1]
    return " ".join([str(stage.stopped_by or ""), *(miss.label for miss in stage.misses)])
