"""Builds Lab 1 notebooks, right but for the answers and extra cells that are given."""

import json

from courses import LAB1
from damage import cell, correct, insert

from autograder.steps.collect.handed_in import HandedIn

FIRST, SECOND, THIRD = "simulate_orders", "simulated_exceedance", "averaged_exceedance"
PARAMETERS = {
    FIRST: "mu, sigma, rng",
    SECOND: "mu, sigma, threshold, rng",
    THIRD: "mu, sigma, threshold",
    "simulated_se": "estimate, n_draws",
}
TAILS = "stats.norm.sf(threshold, mu, sigma)"


def define(task, *lines, above=""):
    body = "".join(f"\n    {line}" for line in lines)
    return {task: f"{above}\ndef {task}({PARAMETERS[task]}):{body}"}


def third(*lines, above=""):
    return define(THIRD, *lines, above=above)


def notebook(bench, answers=None, *, before=None, after=(), end=()):
    """`before` goes above the first answer, and `after` maps a task to a cell below its check."""
    made = correct(bench.lab(), answers)
    if before:
        insert(made, cell(made, "posterior = fit("), before)
    for task, source in dict(after).items():
        insert(made, cell(made, f"check({task})"), source)
    for source in end:
        insert(made, made["cells"][-1], source)
    return json.dumps(made).encode()


def result_of(bench, answers=None, **cells):
    return bench.grade(notebook(bench, answers, **cells)).result


def result_of_files(bench, files):
    return bench.engine(LAB1).grade("student", HandedIn(files, [])).result


def why(result):
    """For a failing assertion to show."""
    checks = [(task, check) for task in result.tasks for check in task.checks if not check.passed]
    return [(t.function, t.held, c.evidence.problem, c.evidence.where) for t, c in checks]
