"""Structural checks of random answers: what they catch, what they allow, and their levels."""

import numpy as np
import pytest
from examining import complaints, verdict_of
from scipy import stats

from autograder.rule import draws, read


def nights(answer, rng):
    mu, sigma = rng.normal(200, 50, 4000), rng.uniform(20, 120, 4000)
    draws.normal("the orders", read.array(answer(mu, sigma, rng), 4000), mu, sigma)


def alike(answer, rng):
    mu, sigma = np.full(4000, 700.0), np.full(4000, 0.5)
    draws.normal("the orders", read.array(answer(mu, sigma, rng), 4000), mu, sigma)


def small_calls(answer, rng):
    mu, sigma = rng.normal(200, 50, 9), rng.uniform(20, 120, 9)
    values = read.arrays(answer.repeat(300, mu, sigma, rng), 9)
    draws.across_calls("the z-scores", (values - mu) / sigma)


def noise(make):
    return lambda mu, sigma, rng: mu + sigma * make(rng, len(mu))


@pytest.mark.parametrize("body", [nights, alike, small_calls])
@pytest.mark.parametrize(
    "right",
    [
        lambda mu, sigma, rng: rng.normal(mu, sigma),
        lambda mu, sigma, rng: rng.normal(mu, sigma).astype(np.float32),
        lambda mu, sigma, rng: rng.normal(mu, sigma).round(4),
        noise(lambda rng, n: rng.standard_normal(n, dtype=np.float32)),
    ],
)
def test_right_draws_pass_at_the_first_stage(body, right):
    verdict = verdict_of(body, right, kind="stochastic")
    assert (verdict.passed, len(verdict.stages)) == (True, 1)


@pytest.mark.parametrize(
    ("body", "wrong", "said"),
    [
        (nights, lambda mu, sigma, rng: rng.normal(mu, sigma).round(), "rounding"),
        (nights, lambda mu, sigma, rng: np.float32(rng.normal(mu, sigma).round(2)), "rounding"),
        (nights, lambda mu, sigma, rng: rng.normal(mu, sigma).clip(-100), "clipped"),
        (nights, noise(lambda rng, n: rng.normal(size=n).clip(-3, 3)), "clipped"),
        (nights, noise(lambda rng, n: rng.choice(rng.normal(size=5 * n), n)), "recur"),
        (alike, lambda mu, sigma, rng: rng.choice(rng.normal(mu, sigma), len(mu)), "recur"),
        (nights, noise(lambda rng, n: np.append(rng.normal(size=n - 1), 0)), "first or the last"),
        (nights, noise(lambda rng, n: stats.zscore(rng.normal(size=n))), "too close to zero"),
        (nights, noise(lambda rng, n: stats.truncnorm.rvs(-2.7, 2.7, size=n)), "largest"),
        (alike, lambda mu, sigma, rng: np.append(rng.normal(mu, sigma)[1:], 0), "largest"),
        (small_calls, noise(lambda rng, n: rng.normal(size=n)[[*range(n - 1), 0]]), "pairs"),
        (small_calls, noise(lambda rng, n: stats.zscore(rng.normal(size=n))), "sum"),
    ],
)
def test_what_moments_miss_is_caught(body, wrong, said):
    verdict = verdict_of(body, wrong, kind="stochastic")
    assert (verdict.passed, len(verdict.stages)) == (False, 3)
    assert said in complaints(verdict)


def test_a_known_answer_leaves_numpy_unpatched():
    verdict_of(nights, noise(lambda rng, n: rng.normal(size=n)), kind="stochastic")
    assert np.random.default_rng.__name__ == "default_rng"
    assert np.random.RandomState.__name__ == "RandomState"
