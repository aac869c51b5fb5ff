"""The studies from which Lab 4's cases are dealt. `bayeslab bank lab04` writes them."""

from typing import Any

import numpy as np

import reference
from autograder.rule import Generator
from labkit.lab04_case import study_of

from .test_case import NARROWEST, WIDEST, analyse, case, matching_a, stands_out

# For each depot, the range of its trials and of its z-score: the strongest, a small one with a
# lopsided result, a huge one with a slight edge, and three with little to show.
TRIALS = [(350, 1200), (22, 45), (3500, 5000), (60, 200), (200, 900), (1000, 3000)]
Z_SCORES = [(3.25, 3.9), (3.7, 4.3), (2.6, 3.3), (1.0, 2.6), (0.2, 2.6), (0.2, 2.2)]
FEWEST, MOST = 4, 12  # she believes in one difference in so many


@case.bank(size=500)
def entry(rng: Generator) -> dict[str, Any] | None:
    sure, reach = int(rng.integers(75, 96)), int(rng.integers(4, 16))
    a = matching_a(0.5 - reach / 100, sure / 100)
    trials = rng.integers(*np.transpose(TRIALS))
    successes = np.round((trials + rng.uniform(*np.transpose(Z_SCORES)) * np.sqrt(trials)) / 2)
    own, *ends = reference.log_bayes_factor(successes[0], trials[0], [a, WIDEST, NARROWEST])
    # From 20 up, a whole number is near enough to a. Both flips lie in the lab's range.
    if not 20 < a < 170 or own < np.log(MOST) + 1 or max(ends) > np.log(FEWEST - 1) - 0.2:
        return None
    hers, uniform = (reference.log_bayes_factor(successes, trials, x).argmax() for x in (a, 1))
    if hers != 0 or uniform == 0:
        return None
    facts = analyse(study_of(successes, trials, sure, reach, MOST))
    if not stands_out(facts) or facts.smallest_p != 1:
        return None
    order = rng.permutation(len(trials))  # so that the position tells nothing
    return {
        "successes": successes[order].astype(np.int16),
        "trials": trials[order].astype(np.int16),
        "statement": np.array([sure, reach], np.int8),
    }
