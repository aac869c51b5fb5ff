"""Runs checks and model answers in this process."""

from autograder.base.limits import Limits
from autograder.rule import Task
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.run.model import model_of
from autograder.steps.run.trusted import TrustedRunner


def model_namespace(lab, *names):
    """The source notebook's definitions, the data that its answers use, and these names."""
    return model_of(lab).names(names)


def verdict_of(body, function, *, kind="exact", plots=False):
    task = Task("f", "f", plots=plots)
    body.__doc__ = "A check"
    getattr(task, kind)()(body)
    return examined(task, function)[0]


def examined(task, function, secret="secret"):
    runner = TrustedRunner({task.function: function}, Limits())
    return Examiner(secret).examine(task, Candidate(runner))


def complaints(verdict):
    stage = verdict.stages[-1]
    return " ".join([str(stage.stopped_by or ""), *(miss.label for miss in stage.misses)])
