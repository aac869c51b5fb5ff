"""Whatever means the right numbers gets full marks, and a side condition costs only its share."""

from collections import deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from examining import examined, verdict_of
from scipy import special

from autograder.rule import Domain, Task, draws, expect, read
from autograder.rule.domain import reals, size

Z = [-9, -5.5, -3.9, -1.3, 0, 0.4, 2.2]


def tails(answer, rng, **tolerances):
    for (z,), got in answer.over((z,) for z in Z):
        expect.close("The probability", got, special.ndtr(z), **tolerances)


@pytest.mark.parametrize(
    "report",
    [
        np.float32,
        Decimal,
        Fraction,
        lambda p: np.array([[p]]),
        lambda p: pd.Series([Decimal(p)]),
        lambda p: pd.DataFrame([[p]]),
        lambda p: deque([p]),
        lambda p: round(p, 4),
        lambda p: round(p, 7),
        lambda p: np.float32(round(p, 5)),
        lambda p: np.exp(np.log(np.float32(p) * 1000) - np.float32(np.log(1000))),
    ],
)
def test_ways_to_report_a_right_number(report):
    assert verdict_of(tails, lambda z: report(float(special.ndtr(z)))).passed


@pytest.mark.parametrize(
    "spoil",
    [
        lambda p: round(p, 3),
        lambda p: np.floor(p * 1e4) / 1e4,
        lambda p: round(p * 1.001, 4),
        lambda p: np.float32(p * 1.001),
        lambda p: p + 1e-5,
        lambda p: max(p, 1e-6),
        lambda p: p * (p > 1e-6),
    ],
)
def test_small_errors_are_not_taken_for_rounding(spoil):
    assert not verdict_of(tails, lambda z: spoil(float(special.ndtr(z)))).passed


def test_zero_alone_is_no_evidence_of_rounding():
    assert not verdict_of(lambda answer, rng: expect.close("p", answer(), 1e-6), lambda: 0).passed


def test_a_task_can_demand_small_values():
    def precise(answer, rng):
        tails(answer, rng, atol=0)

    assert not verdict_of(precise, lambda z: special.ndtr(z).round(6)).passed
    assert verdict_of(precise, lambda z: np.float32(special.ndtr(z))).passed


def test_only_an_answer_that_needs_the_allowance_is_approximate():
    assert verdict_of(tails, lambda z: special.ndtr(z).round(4)).approximate
    assert not verdict_of(tails, special.ndtr).approximate


@pytest.mark.parametrize("value", [pd.DataFrame([[1, 2]]), pd.DataFrame([1, 2]), np.c_[1, 2]])
def test_a_table_of_the_right_shape_is_a_pair(value):
    assert [read.number(part) for part in read.parts(value, 2)] == [1, 2]


@pytest.mark.parametrize(("got", "passed"), [({2, 1}, True), ({1}, False), ([1, 2], False)])
def test_sets(got, passed):
    verdict = verdict_of(lambda answer, rng: expect.same("It", answer(), {1, 2}), lambda: got)
    assert verdict.passed == passed


@pytest.mark.parametrize(
    ("function", "credit"),
    [
        (lambda rng: rng.normal(700, 90, 2000), 1),
        (lambda rng: rng.normal(700, 90, 2000).round(2), 0.75),
        (lambda rng: rng.normal(750, 90, 2000).round(2), 0),
    ],
)
def test_a_side_condition_costs_its_share(function, credit):
    def body(answer, rng):
        draws.normal("the orders", read.array(answer(rng), 2000), 700, 90)

    assert verdict_of(body, function, kind="stochastic").credit == credit


def test_a_side_condition_alone_earns_nothing_when_missed():
    def body(answer, rng):
        draws.continuous("the orders", read.array(answer(), 50))

    assert verdict_of(body, lambda: np.ones(50), kind="stochastic").credit == 0


@pytest.mark.parametrize(
    ("function", "credit"),
    [(sum, 1), (lambda v: sum(set(v)), 0.5), (lambda v: v[0] + sum(v[1:]), 0.5), (len, 0)],
)
def test_being_wrong_only_on_unusual_inputs_costs_half(function, credit):
    task = Task("f", "f")

    @task.agrees(1, Domain(n=size(0, 99), values=reals(-9, 9, "n")))
    def test_total(values):
        """Total"""
        return values.sum()

    assert examined(task, function)[0].credit == credit


@pytest.mark.parametrize(
    ("change", "positions"),
    [
        (lambda values, table, prior: values.sum(), ()),
        (lambda values, table, prior: values.sort(), (0,)),
        (lambda values, table, prior: table.insert(1, "new", 0), (1,)),
        (lambda values, table, prior: prior["means"].reverse(), (2,)),
    ],
)
def test_changed_arguments_are_recorded_and_cost_only_where_forbidden(change, positions):
    def allowing(answer, rng):
        answer(np.array([2, np.nan, 1]), pd.DataFrame({"a": [1, 2]}), {"means": [1, 2]})
        expect.that(True, "Right in substance")

    def forbidding(answer, rng):
        allowing(answer, rng)
        expect.arguments_unchanged()

    verdict = verdict_of(allowing, change)
    assert (verdict.credit, verdict.stages[0].call.changed) == (1, positions)
    assert verdict_of(forbidding, change).credit == (0.75 if positions else 1)


def test_an_attempt_that_raises_does_not_end_the_check():
    def check(answer, rng):
        expect.that(answer.attempt(0) is None, "It should have raised.")
        expect.close("The inverse", answer.attempt(4), 0.25)

    assert verdict_of(check, lambda x: 1 / x).credit == 1
