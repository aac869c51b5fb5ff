"""The comparison of far tails, on right noise and on noise that only looks normal."""

import numpy as np
import pytest
from scipy import stats

from autograder.rule import draws
from autograder.rule.stage import LEVEL, Stage, current_stage

COUNT = 250_000


def rejects(scores):
    token = current_stage.set(stage := Stage())
    draws.full_tails("x", scores)
    current_stage.reset(token)
    return stage.rejects


def test_only_normal_noise_has_full_tails():
    rng = np.random.default_rng(1)
    assert not rejects(rng.standard_normal(COUNT))
    assert rejects(rng.standard_normal(COUNT).clip(-4, 4))
    assert rejects(rng.random((12, COUNT)).sum(axis=0) - 6)
    assert rejects(rng.standard_t(40, COUNT) * np.sqrt(38 / 40))


@pytest.mark.slow
def test_right_noise_is_rejected_within_the_level():
    rng, stages = np.random.default_rng(1), 3000
    rejected = sum(rejects(rng.standard_normal(100_000)) for _ in range(stages))
    assert stats.binom.sf(rejected - 1, stages, LEVEL) > 1e-3
