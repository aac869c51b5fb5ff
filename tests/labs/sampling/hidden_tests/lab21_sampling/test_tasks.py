"""Five random tasks, each with at most five lines of hidden test. Three are Lab 1's."""

import numpy as np

from autograder.rule import Formula, Task

interval = Task("bootstrap_interval", "A percentile interval for the mean")


@interval.behaves_as_model
def test_interval(rng):
    return rng.exponential(9, 12) - 7, int(rng.integers(150, 250)), rng.uniform(0.6, 0.9), rng


sampler = Task("metropolis", "A random-walk Metropolis sampler")


@sampler.behaves_as_model
def test_sampler(rng):
    target = Formula("lambda x: -abs(x - centre)", centre=rng.uniform(-1, 1))
    return target, rng.uniform(-9, 9), rng.uniform(0.3, 5), int(rng.integers(101, 120))


simulate = Task("simulate_orders", "Simulate tomorrow")


@simulate.behaves_as_model
def test_nights(rng):
    return rng.normal(100, 60, 50), rng.uniform(10, 120, 50), rng


simulated = Task("simulated_exceedance", "The simulated share")


@simulated.behaves_as_model
def test_share(rng):
    mu = rng.normal(600, 80, 301)
    return mu, 40 * np.exp((mu - 600) / 80), rng.uniform(500, 560), rng


repeat = Task("repeat_experiment", "Repeat the whole experiment")


@repeat.behaves_as_model
def test_repeats(rng):
    draw = Formula("lambda n_draws, rng: rng.uniform([-35, 40], [35, 90], (n_draws, 2)).T")
    return draw, rng.uniform(-40, 40), int(rng.integers(20, 40)), int(rng.integers(5, 7)), rng
