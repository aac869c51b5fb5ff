"""Each relation is stated when it holds on every input, and not when it holds on some."""

import numpy as np
import pytest

from autograder.steps.explain.patterns.items import arrangement
from autograder.steps.explain.patterns.relations import Pair, at_one_end, relation
from autograder.steps.explain.wording import say

RIGHT = [np.random.default_rng(n).normal(0, 9, (n, n + 1)) for n in (3, 4, 6)]


def stated(changes):
    pairs = [Pair(change(x), x, {"x": x}) for change, x in zip(changes, RIGHT, strict=True)]
    with np.errstate(all="ignore"):
        found = (find(say("It"), pairs) for find in (relation, arrangement, at_one_end))
        return str(next(filter(None, found), ""))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (np.negative, "has the wrong sign"),
        (lambda x: 100 * x, "always 100 times"),
        (lambda x: x - 2.5, "too low by 2.5"),
        (lambda x: x * np.sqrt(len(x) / (len(x) - 1)), "times `sqrt(len(x) / (len(x) - 1))`"),
        (lambda x: x + np.log(x.shape[1]), "plus `log(x.shape[1])`"),
        (lambda x: x.round(2), "rounded to 2 decimal places"),
        (lambda x: x.astype(int), "lost its fractional part"),
        (lambda x: x.clip(0), "cut off below at 0"),
        (np.transpose, "is transposed"),
        (np.flipud, "in reverse order"),
        (lambda x: x[:-1], "lacks its last entry"),
        (lambda x: np.vstack([x[:-1], x[:1]]), "only in its last entry or row"),
    ],
)
def test_relation(change, said):
    assert said in stated([change] * 3)
    assert stated([change, change, lambda x: x + np.sin(x)]) == ""
