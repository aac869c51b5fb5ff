"""Unlisted answers to the sweeps, chains and importance weights of Labs 3, 9 and 10."""

import itertools

import numpy as np
import pytest

from autograder.base.limits import Limits
from autograder.course.known_answers import source_of
from autograder.labs.lab03_heteroscedastic.clock import Clock, readings
from autograder.labs.lab03_heteroscedastic.inputs import Problem
from autograder.operations.sample_class import filled_in
from autograder.rule.task import Variant
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.run.trusted import runner_for

LAB3, LAB9, LAB10 = "lab03_heteroscedastic", "lab09_gibbs_mcmc", "lab10_importance_laplace"


def examined(bench, lab_name, function, code, only=None):
    """The verdicts on a whole function or on edits to the model answer."""
    lab = bench.lab(lab_name)
    [task] = [task for task in lab.tasks if task.function == function]
    source = code if isinstance(code, str) else source_of(lab, task, Variant("unlisted", code))
    candidate, examiner = Candidate(runner_for(lab, source, Limits())), Examiner("secret")
    checks = [check for check in task.checks if only in (None, check.name)]
    verdicts = [examiner.verdict(check, candidate) for check in checks]
    assert verdicts
    assert not any(verdict.fault for verdict in verdicts)
    return verdicts


def complaints(verdicts):
    stages = [verdict.stages[-1] for verdict in verdicts if not verdict.passed]
    stops = [str(stage.stopped_by) for stage in stages if stage.stopped_by]
    return stops + [miss.label for stage in stages for miss in stage.misses]


def hierarchical_sweep(order, blind=None):
    """`blind` is a pair whose later member is given the earlier one's old value."""
    return f"""
def gibbs_sweep(theta, mu, lam, omega, groups, prior, rng):
    old = dict(theta=theta, mu=mu, lam=lam, omega=omega)
    new, blind = dict(old), {blind or ()}
    for name in {order}:
        s = new | {{other: old[other] for other in blind if name in blind}}
        if name == "theta":
            mean, variance = theta_conditional(s["mu"], s["lam"], s["omega"], groups)
        elif name == "mu":
            mean, variance = mu_conditional(s["theta"], s["omega"], prior)
        else:
            shape, rate = precision_conditionals(s["theta"], s["mu"], groups, prior)[name != "lam"]
            new[name] = rng.gamma(shape) / rate
            continue
        new[name] = rng.normal(mean, np.sqrt(variance))
    return tuple(new.values())
"""


ORDERS = list(itertools.permutations(["theta", "mu", "lam", "omega"]))
LINKS = [("theta", "mu"), ("theta", "lam"), ("theta", "omega"), ("mu", "omega")]


@pytest.mark.parametrize("blind", [None, *LINKS])
def test_every_order_passes_and_each_stale_link_is_named(bench, blind):
    named = [f"An update is stale: `{blind[0]}` and `{blind[1]}`"] if blind else []
    for order in ORDERS:
        source = hierarchical_sweep(order, blind)
        said = complaints(examined(bench, LAB9, "gibbs_sweep", source, "test_newest_values"))
        assert [text.partition(" were")[0] for text in said] == named, order


def test_a_student_is_told_that_an_update_is_stale(bench):
    source = hierarchical_sweep(("theta", "lam", "omega", "mu"), ("mu", "omega"))
    graded = bench.grade(filled_in(bench.lab(LAB9), {"gibbs_sweep": source}), LAB9)
    [lost] = [task for task in graded.result.tasks if not task.full]
    assert lost.function == "gibbs_sweep"
    assert "stale" in lost.explanation.text


def test_lab3_names_a_stale_sweep(bench):
    edits = {"": "old = beta", "variance_conditional(beta,": "variance_conditional(old,"}
    [said] = complaints(examined(bench, LAB3, "gibbs_sweep", edits, "test_newest_values"))
    assert said.startswith("An update is stale: `beta` and `variances`")


def test_the_clock_counts_the_librarys_sweeps():
    rng = np.random.default_rng(3)
    clock = Clock(rng, 1000)
    path, model = clock.path(), Problem(*clock.arguments).model
    variances = np.tile(path[0, 2:], (500, 1))
    for count in range(1, 25):
        beta, variances = model.sweep(variances, rng)
        assert np.all(readings(path, np.hstack([beta, variances])) == [count - 1] * 2 + [count] * 2)


SWEEP = "beta, variances = gibbs_sweep(beta, variances, X, y, rain, prior, rng)"
IN_RANDOM_ORDER = """for first in rng.permutation(2):
            if first:
                beta = rng.multivariate_normal(*beta_conditional(variances, X, y, rain, prior))
            else:
                shapes, scales = variance_conditional(beta, X, y, rain, prior)
                variances = scales / rng.gamma(shapes)"""
NEW_THETA, LOG_TARGET = "rng.normal(means, np.sqrt(variances))", "log_target(theta) -"

RIGHT = {
    "its own sweep, in a random order": (LAB3, "sample_posterior", {SWEEP: IN_RANDOM_ORDER}),
    "a generator for each sweep": (
        LAB3,
        "sample_posterior",
        {SWEEP: SWEEP.replace("rng", "*rng.spawn(1)")},
    ),
    "states passed as lists": (LAB9, "run_chains", {"sweep(state,": "sweep(list(state),"}),
    "log weights in single precision": (
        LAB10,
        "draw_weighted",
        {LOG_TARGET: "np.float32(log_target(theta)) -"},
    ),
    "impossible draws dropped from the summary": (
        LAB10,
        "importance_summary",
        {"": "values, log_weights = np.array([values, log_weights])[:, log_weights > -np.inf]"},
    ),
}

WRONG = {
    "thins": (LAB3, "sample_posterior", {SWEEP: f"{SWEEP}; {SWEEP}"}),
    "always warms up": (LAB3, "sample_posterior", {"": "n_warmup = max(n_warmup, 1)"}),
    "ignores the start": (LAB3, "sample_posterior", {"": "variances = np.ones(2)"}),
    "stores the last beta": (
        LAB3,
        "sample_posterior",
        {"": "old = beta", "append(beta)": "append(old); old = beta"},
    ),
    "one seed for every sweep": (
        LAB3,
        "sample_posterior",
        {
            "": "seed = rng.integers(2**32)",
            SWEEP: SWEEP.replace("rng", "np.random.default_rng(seed)"),
        },
    ),
    "rounds the sds": (LAB3, "sample_posterior", {"sqrt(variances)": "sqrt(variances).round(1)"}),
    "uniform noise for beta": (
        LAB3,
        "gibbs_sweep",
        {"standard_normal(": "uniform(-(3**0.5), 3**0.5, "},
    ),
    "keeps the variance of an empty group": (
        LAB3,
        "gibbs_sweep",
        {
            "beta, scales": "beta, np.where(shapes > prior['a0'], scales",
            "(shapes)": "(shapes), variances)",
        },
    ),
    "one noise vector for every data set": (
        LAB3,
        "replicated_gaps",
        {"rng.normal(mu, sd)": "mu + sd * rng.normal(size=len(rain))"},
    ),
    "does nothing": (LAB9, "gibbs_sweep", {"": "return theta, mu, lam, omega"}),
    "only trembles": (
        LAB9,
        "gibbs_sweep",
        {"": "return [x * rng.normal(1, 1e-4, np.shape(x)) for x in (theta, mu, lam, omega)]"},
    ),
    "keeps mu": (LAB9, "gibbs_sweep", {"mu = rng.normal(mean, np.sqrt(variance))": "pass"}),
    "one noise for all groups": (
        LAB9,
        "gibbs_sweep",
        {NEW_THETA: "means + np.sqrt(variances) * rng.normal()"},
    ),
    "one sd for all groups": (LAB9, "gibbs_sweep", {"sqrt(variances)": "sqrt(variances[0])"}),
    "keeps a state that it does not run on from": (
        LAB9,
        "run_chains",
        {
            "state = sweep(state, rng)": "kept, state = sweep(state, rng), sweep(state, rng)",
            "] = state": "] = kept",
        },
    ),
    "caps the warm-up": (LAB9, "run_chains", {"": "n_warmup = min(n_warmup, 100)"}),
    "replaces -inf": (LAB10, "draw_weighted", {LOG_TARGET: "np.nan_to_num(log_target(theta)) -"}),
    "floors the log target": (
        LAB10,
        "draw_weighted",
        {LOG_TARGET: "np.maximum(log_target(theta), -700) -"},
    ),
    "shifts by the first log weight": (
        LAB10,
        "importance_summary",
        {"np.max(log_weights)": "log_weights[0]"},
    ),
    "takes -inf for 0": (
        LAB10,
        "importance_summary",
        {"": "log_weights = np.nan_to_num(log_weights, neginf=0)"},
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right_answers_keep_their_marks(bench, name):
    assert complaints(examined(bench, *RIGHT[name])) == []


@pytest.mark.parametrize("name", WRONG)
def test_wrong_answers_lose_marks(bench, name):
    assert complaints(examined(bench, *WRONG[name]))
