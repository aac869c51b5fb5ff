"""The searches from which Lab 10's cases are dealt. `bayeslab bank lab10` writes them."""

from typing import Any

import numpy as np

from autograder.rule import Generator
from labkit.lab10_case import Proposal, Search, search_of

from .case_solutions import by_height, laplace_parts
from .test_case import PROBABILITY_WITHIN, SPOT_WITHIN, STATED_SHARE, analyse, case

MASTS = 4
SMALLEST = 0.8  # of the scales that a student can get: it brings the peaks nearest to the river


@case.bank(size=100)
def entry(rng: Generator) -> dict[str, Any]:
    """In metres. Masts that stray from a line give the two peaks different widths."""
    while True:
        east = np.linspace(-480, 480, MASTS) + rng.uniform(-120, 120, MASTS)
        masts = np.column_stack([east, rng.uniform(-160, 160, MASTS)]).round()
        bike, noise_sd = rng.uniform([300, 800], [900, 1300]), rng.integers(8, 13) * 10
        readings = rng.normal(np.linalg.norm(masts - bike, axis=1), noise_sd)
        made = {"masts": np.int16(masts), "readings": np.int16(readings), "noise_sd": noise_sd}
        if _fair(search_of(made, [SMALLEST, SMALLEST], 0)):
            return made


def _fair(search: Search) -> bool:
    """Whether two Laplace approximations make a proposal untuned, but their peaks tell no more."""
    share, first, second = laplace_parts(search)
    height = by_height(search, first, second)
    if not 0.56 < share < 0.9 or abs(height - share) < PROBABILITY_WITHIN:
        return False  # known without the cost of a grid
    facts = analyse(search)
    return bool(
        abs(height - facts.probability) > PROBABILITY_WITHIN + 0.005  # even at two decimals
        and np.abs(first[:2] - facts.part(facts.on_side)[:2]).max() > SPOT_WITHIN + 0.002
        and case.is_clear_cut(facts)
        and facts.ess_share(Proposal(share, first, second)) > STATED_SHARE + 0.05
    )
