"""What is right for one secret's inputs is of no use on another's, even where they are alike."""

import itertools

import numpy as np
from examining import model_namespace

from autograder.base.limits import Limits
from autograder.labs.lab10_importance_laplace.test_intervals import exact_coverage
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.run.trusted import TrustedRunner


def passed(task, function, secret):
    candidate = Candidate(TrustedRunner({task.function: function}, Limits()))
    return {v.check.name for v in Examiner(secret).examine(task, candidate) if v.passed}


def task_of(lab, function):
    return next(task for task in lab.tasks if task.function == function)


def test_the_nearest_coverage_from_ten_attempts_earns_nothing(bench):
    task, table = task_of(bench.lab("lab10_importance_laplace"), "coverage"), {}

    def noting(*given):
        if given[:4] not in table:
            table[given[:4]] = exact_coverage(*given[:4])
        return given[5].binomial(given[4], table[given[:4]]) / given[4]

    for attempt in range(10):
        assert len(passed(task, noting, f"attempt {attempt}")) == len(task.checks)
    seen, values = np.array(list(table)), list(table.values())

    def nearest(*given):
        return values[np.abs(seen - given[:4]).sum(axis=1).argmin()]

    assert [passed(task, nearest, f"course {n}") for n in range(10)] == [set()] * 10


def test_sweeps_copied_from_an_attempt_do_not_have_the_right_shapes(bench):
    lab = bench.lab("lab09_gibbs_mcmc")
    name = "test_shapes_of_the_draws"
    [(task, check)] = [(t, c) for t in lab.tasks for c in t.checks if c.name == name]
    model, copied = model_namespace(lab)[task.function], []

    def rejects(function, secret):
        candidate = Candidate(TrustedRunner({task.function: function}, Limits()))
        return Examiner(secret).stage(check, candidate).rejects

    def noting(*given):
        copied.append(model(*given))
        return copied[-1]

    assert not rejects(noting, "an attempt")
    for n in range(10):
        replay = itertools.cycle(copied)
        assert rejects(lambda *_, replay=replay: next(replay), f"course {n}")
