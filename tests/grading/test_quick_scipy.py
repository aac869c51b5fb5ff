"""The shortcuts through SciPy change nothing that a student's code can see."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from autograder.steps.run.inside.quick_scipy import NORMAL_METHODS, speed_up_scipy

RNG = np.random.default_rng(0)
TABLE = RNG.normal(0, 30, (7, 5))
POINTS = [0, -41.5, True, np.float32(0.3), np.inf, np.nan, [1, 2, 3, 4, 5], TABLE, TABLE.T.T[::2]]
POINTS += [np.asfortranarray(TABLE), pd.Series(TABLE[0]), np.empty((0, 5)), 10**30, np.array(2.0)]
CENTRES = [0, 1.7, TABLE[1], TABLE[1].astype("f4"), np.arange(5), -np.inf]
SCALES = [1, 0.37, np.abs(TABLE[2]), TABLE[2], 0, np.inf, np.ones((1, 1, 1))]


def outcome(function, *given):
    try:
        with np.errstate(all="ignore"):
            value = function(*given)
    except Exception as error:
        return type(error)
    return type(value), value.dtype, value.shape, value.flags.c_contiguous, value.tobytes()


@pytest.mark.parametrize("name", NORMAL_METHODS)
def test_normal_values_are_scipys_own(name):
    speed_up_scipy()
    usual = getattr(stats.rv_continuous, name)
    for given in itertools.product(POINTS, CENTRES, SCALES):
        assert outcome(getattr(stats.norm, name), *given) == outcome(usual, stats.norm, *given)


def test_a_frozen_normal_takes_keywords_and_can_be_pickled():
    speed_up_scipy()
    frozen = pickle.loads(pickle.dumps(stats.norm(loc=3, scale=2)))
    assert frozen.sf(x=5) == stats.rv_continuous.sf(stats.norm, 5, 3, 2)
    with pytest.raises(TypeError):
        stats.norm.cdf(1, mean=0)
