"""Mistakes and other solutions. Those of Lab 1's tasks are the ones that Lab 1 lists."""

import math
import random

import numpy as np

from autograder.course.lab import lab_in
from autograder.course.lab_folders import shipped_folders

from .test_tasks import interval, repeat, sampler, simulate, simulated

listed = {task.function: task for task in lab_in(shipped_folders("lab01_thresholds")).tasks}
for task in (simulate, simulated, repeat):
    task.mistakes += listed[task.function].mistakes
    task.alternatives += listed[task.function].alternatives
    task.harmless |= listed[task.function].harmless

interval.mistake("One tail", "Split the rest between two tails.", {"(1 - level) / 2": "1 - level"})
interval.mistake("The values' own quantiles", "Average each.", {".mean(axis=1)": ""})
interval.mistake("Half-size resamples", "Keep the size.", {"len(values))": "len(values) // 2)"})
sampler.mistake("Only uphill", "Go down too.", {"np.log(np.random.random())": "0"})
sampler.mistake(
    "No logarithm", "Use one scale.", {"np.log(np.random.random())": "np.random.random()"}
)
sampler.mistake("The variance as the step", "It is an sd.", {"step * ": "step**2 * "})
sampler.mistake("Proposals are stored", "Store the state.", {"append(current)": "append(proposal)"})


@interval.correct
def by_counts(values, n_resamples, level, rng):
    """Multinomial counts as weights, returned as an array."""
    counts = rng.multinomial(len(values), np.full(len(values), 1 / len(values)), n_resamples)
    return np.percentile(counts @ values / len(values), [50 - 50 * level, 50 + 50 * level])


@sampler.correct
def by_ratio(log_density, start, step, n_steps):
    """The standard library's generator, used only for a step down."""
    chain = [start]
    for _ in range(n_steps):
        proposal = random.gauss(chain[-1], step)
        ratio = math.exp(log_density(proposal) - log_density(chain[-1]))
        chain.append(proposal if ratio >= 1 or random.random() < ratio else chain[-1])
    return chain[1:]
