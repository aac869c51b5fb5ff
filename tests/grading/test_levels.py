"""How often the structural checks reject right draws, by simulation. `-s` prints the rates."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from autograder.rule import draws
from autograder.rule.stage import LEVEL, Stage, current_stage

pytestmark = pytest.mark.slow

STAGES = 5000
ALONE = 0.01  # each comparison is also judged at this level, where its rate can be seen


def varied(rng, shape, report=np.asarray):
    mu, sd = rng.normal(200, 100, shape), rng.uniform(2, 90, shape)
    draws.normal("x", report(rng.normal(mu, sd)).astype(float), mu, sd)


def alike(rng, report):
    draws.normal("x", report(rng.normal(700, 0.5, 3000)).astype(float), 700, 0.5)


SKEWED = stats.invgamma(2, scale=3)
RIGHT_DRAWS = {
    "long": lambda rng: varied(rng, 2000),
    "short": lambda rng: varied(rng, 40),
    "table": lambda rng: varied(rng, (150, 6), np.float32),
    "alike, float32": lambda rng: alike(rng, np.float32),
    "alike, four decimals": lambda rng: alike(rng, lambda x: x.round(4)),
    "skewed, float32": lambda rng: draws.follow(
        "x", np.float32(3 / rng.gamma(2, size=2000)).astype(float), SKEWED
    ),
    "skewed, four decimals": lambda rng: draws.follow(
        "x", (3 / rng.gamma(2, size=2000)).round(4), SKEWED
    ),
    "uniform, four decimals": lambda rng: draws.continuous("x", rng.random(2000).round(4)),
    "with a pole": lambda rng: draws.continuous(
        "x", np.float32(rng.beta(0.5, 0.5, 2000)).astype(float)
    ),
    "across calls": lambda rng: draws.across_calls("x", rng.normal(size=(200, 8))),
}


@pytest.mark.parametrize("kind", RIGHT_DRAWS)
def test_no_comparison_exceeds_its_level(kind):
    rng, rejected, missed, tried = np.random.default_rng(1), 0, Counter(), Counter()
    for _ in range(STAGES):
        token = current_stage.set(stage := Stage())
        RIGHT_DRAWS[kind](rng)
        current_stage.reset(token)
        assert not stage.conclusive
        rejected += stage.rejects
        for finding in stage.findings:
            low, high = finding.bounds(ALONE)
            missed[finding.label] += np.sum((finding.got < low) | (finding.got > high))
            tried[finding.label] += finding.got.size
    worst = max(tried, key=lambda label: missed[label] / tried[label])
    print(f"\n{kind}: {rejected} of {STAGES}; at most {missed[worst] / tried[worst]:.4f}: {worst}")
    assert stats.binom.sf(rejected - 1, STAGES, LEVEL) > 1e-3
    for label, count in tried.items():
        assert stats.binom.sf(missed[label] - 1, count, ALONE) > 1e-5, label
