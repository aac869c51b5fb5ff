"""The studies from which Lab 4's cases are dealt. `bayeslab bank lab04` writes them."""

from typing import Any

import numpy as np

import reference
from autograder.rule import Array, Generator
from labkit.lab04_case import DEPOTS, study_of

from .test_case import NARROWEST, WIDEST, analyse, case, matching_a, stands_out

FEWEST, MOST = 4, 12  # she believes in one difference in so many
POOL, SMALL = 400, 60  # a depot with fewer trials than SMALL can have a lopsided result
MOST_TRIALS = 5000  # as far as the tasks go


def simulated(low: int, high: int, z: tuple[float, float], size: int, rng: Generator) -> Array:
    """Successes and trials, with a column for each depot, for z-scores in this range."""
    trials = np.round(np.exp(rng.uniform(np.log(low), np.log(high), size)))
    return np.array([np.round((trials + rng.uniform(*z, size) * np.sqrt(trials)) / 2), trials])


@case.bank(size=500)
def entry(rng: Generator) -> dict[str, Any]:
    """The winner's places by trials and by p-value are chosen first, so that neither is a tip."""
    larger = int(rng.integers(len(DEPOTS) - 1))
    # Within the tasks' range, only a smaller depot can have a smaller p-value and weaker evidence.
    more_significant = max(len(DEPOTS) - 1 - larger - int(rng.integers(2)), 1)
    while (made := _study(larger, more_significant, rng)) is None:
        pass
    return made


def _study(larger: int, more_significant: int, rng: Generator) -> dict[str, Any] | None:
    sure, reach = int(rng.integers(75, 96)), int(rng.integers(4, 16))
    a = matching_a(0.5 - reach / 100, sure / 100)
    winner = simulated(120, 1500, (3.25, 3.9), 1, rng)
    own, *ends = reference.log_bayes_factor(winner[0], winner[1], [a, WIDEST, NARROWEST])
    # From 20 up, a whole number is near enough to a. Both flips lie in the lab's range.
    if not 20 < a < 170 or own < np.log(MOST) + 1 or max(ends) > np.log(FEWEST - 1) - 0.2:
        return None
    pool = np.c_[
        simulated(22, MOST_TRIALS, (0.2, 4.3), POOL, rng),
        simulated(22, MOST_TRIALS, (3.2, 4.3), POOL, rng),
    ]
    pool = pool[:, reference.log_bayes_factor(pool[0], pool[1], a) < own - 1]
    kinds = np.c_[pool[1] > winner[1], _chi_square(pool) > _chi_square(winner)]
    others = np.arange(len(DEPOTS) - 1)
    wanted = np.c_[others[::-1] < larger, others < more_significant]
    fitting = [np.flatnonzero(np.all(kinds == kind, axis=1)) for kind in wanted]
    if min(map(len, fitting)) < len(DEPOTS):
        return None
    successes, trials = np.c_[winner, pool[:, [rng.choice(columns) for columns in fitting]]]
    if (
        len(set(trials)) < len(trials)
        or reference.log_bayes_factor(successes, trials, 1).argmax() == 0
    ):
        return None
    facts = analyse(study_of(successes, trials, sure, reach, MOST))
    if not stands_out(facts) or trials[facts.smallest_p] >= SMALL:
        return None
    order = rng.permutation(len(trials))  # so that the position tells nothing
    return {
        "successes": successes[order].astype(np.int16),
        "trials": trials[order].astype(np.int16),
        "statement": np.array([sure, reach], np.int8),
    }


def _chi_square(depots: Array) -> Array:
    return np.asarray((2 * depots[0] - depots[1]) ** 2 / depots[1])
