"""The grading rule's arithmetic, against SciPy's distributions and brute force."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from autograder.base.limits import Limits
from autograder.operations.calibration.mutants import mutants
from autograder.operations.calibration.rates import MistakeRate, consistent, upper_bound
from autograder.rule import Task, expect, read
from autograder.rule.stage import Call, Malformed, Stage, current_stage
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.run.trusted import TrustedRunner


@pytest.fixture
def stage():
    token = current_stage.set(stage := Stage())
    yield stage
    current_stage.reset(token)


def test_the_level_is_shared_among_a_stage_s_random_comparisons(stage):
    expect.normal("a", 0.0, 0.0, 1.0)
    expect.normal("b", np.zeros(3), np.zeros(3), 1.0)
    expect.close("c", 1, 1)
    assert stage.findings[0].allowed[1] == pytest.approx(stats.norm.isf(1e-3 / 4 / 2))


@pytest.mark.parametrize(
    ("p", "n"), [(0.5, 30), (0.05, 4000), (0.001, 200), (0.999, 200), (1e-20, 400), (1, 400)]
)
def test_proportion_allows_the_exact_binomial_range(stage, p, n):
    expect.proportion("share", p, p, n)
    low, high = stage.findings[0].allowed
    allowed = [k for k in range(n + 1) if low <= k / n <= high]
    assert (allowed[0], allowed[-1]) == stats.binom.interval(1 - 1e-3, n, p)


def test_spread_allows_the_exact_chi_square_range(stage):
    expect.spread("sd", np.arange(12.0), 2.0)
    exact = 2 * np.sqrt(np.array(stats.chi2.interval(1 - 1e-3, 11)) / 11)
    assert stage.findings[0].allowed == pytest.approx(exact)


@pytest.mark.parametrize("value", [[1, 2], (1.0, 2.0), pd.Series([1, 2]), np.array([[1], [2]])])
def test_what_means_the_same_is_accepted(value):
    assert read.array(value, 2).tolist() == [1, 2]


@pytest.mark.parametrize("value", [[1, np.nan], [1, 2, 3], [1, [2]], None, "12", [1, None]])
def test_what_does_not_is_refused(value):
    with pytest.raises(Malformed):
        read.array(value, 2)


@pytest.mark.parametrize(
    ("value", "shape", "credit"),
    [
        ([[1, 2]], (1, 2), 1),
        ([1, 2], (1, 2), 0.75),
        ([[1], [2]], (1, 2), 0.75),
        ([[1, 2]], (1, 1, 2), 0.75),
        (1, (1, 1), 0.75),
        ([[1], [2]], (2,), 1),
        (1, (1,), 1),
        ([1], (), 1),
    ],
)
@pytest.mark.parametrize("batch", [False, True])
def test_a_shape_with_several_axes_must_be_kept(stage, value, shape, credit, batch):
    found = read.arrays([value] * 3, shape)[0] if batch else read.array(value, shape)
    expect.close("x", found, np.reshape(value, shape))
    assert stage.credit == credit


def test_a_random_table_of_one_entry_may_come_as_scipy_gives_it(stage):
    stage.call = Call((np.random.default_rng(0),))
    read.array(stats.norm.rvs(size=(1, 1), random_state=0).squeeze(), (1, 1))
    assert stage.credit == 1


def test_a_broken_expected_value_is_the_grader_s_fault(stage):
    with pytest.raises(ValueError, match="expected value must be finite"):
        expect.close("x", 1.0, np.nan)


def test_a_broken_allowed_range_is_the_grader_s_fault(stage):
    expect.between("x", 1.0, 1.0, np.nan)
    with pytest.raises(ValueError, match="allowed range could not be computed"):
        assert stage.rejects


@pytest.mark.parametrize(
    ("values", "passed", "stages"), [([0], True, 1), ([9, 9, 0], True, 3), ([9, 9, 9], False, 3)]
)
def test_a_check_fails_only_when_three_fresh_stages_reject(values, passed, stages):
    task, inputs, replies = Task("f", "f"), [], iter(values)

    @task.stochastic()
    def test_centre(answer, rng):
        """Centre"""
        inputs.append(rng.random())
        expect.normal("f", answer(), 0, 1)

    runner = TrustedRunner({"f": lambda: next(replies)}, Limits())
    [verdict] = Examiner("secret").examine(task, Candidate(runner))
    assert (verdict.passed, len(set(inputs))) == (passed, stages)


def test_unseeded_generators_repeat_on_a_regrade_and_differ_between_calls():
    def draws():
        import random

        own = np.random.default_rng(), np.random.Generator(np.random.PCG64())
        return [*(g.random() for g in own), stats.norm.rvs(), random.random()]

    task, seen = Task("f", "f"), []

    @task.exact()
    def test_draws(answer, rng):
        """Draws"""
        seen.append(np.array([answer(), *answer.repeat(2)]))

    for _ in range(2):
        Examiner("secret").examine(task, Candidate(TrustedRunner({"f": draws}, Limits())))
    assert np.array_equal(*seen)
    assert len(np.unique(seen[0])) == 12


def test_calibration_bounds_and_verdicts():
    exact = stats.binomtest(3, 3000, alternative="less").proportion_ci().high
    assert upper_bound(3, 3000) == pytest.approx(exact)
    assert consistent(8, 3000, 1e-3)
    assert not consistent(12, 3000, 1e-3)
    assert not MistakeRate("weak", 200, 0, 0.99, 1, 1).ok
    assert not MistakeRate("slips through", 200, 1, None, 1, 1).ok


def test_mutants_cover_operators_constants_axes_and_dropped_terms():
    names = set(mutants("def f(x):\n    return x.mean(axis=0) + 2.0"))
    whole = "x.mean(axis=0) + 2.0"
    assert {f"{whole} -> x.mean(axis=0) - 2.0", f"{whole} -> x.mean(axis=0)"} <= names
    assert {"0 -> 1", "2.0 -> 4.0", "x.mean -> x.sum", "x.mean(axis=0) -> x.mean()"} <= names
