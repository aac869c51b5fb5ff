"""The searches from which Lab 10's cases are dealt. `bayeslab bank lab10` writes them."""

from typing import Any

import numpy as np

from autograder.rule import Generator
from labkit.lab10_case import Proposal, search_of

from .case_solutions import laplace_parts
from .test_case import PROBABILITY_WITHIN, STATED_SHARE, analyse, case

MASTS = 4
SMALLEST = 0.8  # of the scales that a student can get: it brings the peaks nearest to the river


@case.bank(size=150)
def entry(rng: Generator) -> dict[str, Any] | None:
    """In metres. The probability is chosen first, so that no value of it is a good guess."""
    wanted = rng.uniform(0.58, 0.9)
    while True:
        east = np.linspace(-600, 600, MASTS) + rng.uniform(-120, 120, MASTS)
        masts = np.column_stack([east, rng.uniform(-70, 70, MASTS)]).round()
        bike, noise_sd = rng.uniform([400, 800], [1000, 1300]), rng.integers(6, 10) * 10
        readings = rng.normal(np.linalg.norm(masts - bike, axis=1), noise_sd)
        made = {"masts": np.int16(masts), "readings": np.int16(readings), "noise_sd": noise_sd}
        search = search_of(made, [SMALLEST, SMALLEST], 0)
        # The two peaks' heights tell roughly how the mass is shared, at little cost.
        heights = search.log_posterior(np.array([bike, bike * [1, -1]]) * SMALLEST / 1000)
        if abs(1 / (1 + np.exp(-np.ptp(heights))) - wanted) > 0.08:
            continue
        facts = analyse(search)
        if abs(facts.probability - wanted) < PROBABILITY_WITHIN and case.is_clear_cut(facts):
            break
    # Two Laplace approximations must be enough, with no tuning.
    return made if facts.ess_share(Proposal(*laplace_parts(search))) > STATED_SHARE + 0.05 else None
