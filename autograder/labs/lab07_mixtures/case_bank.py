"""The cities from which Lab 7's cases are dealt. `bayeslab bank lab07` writes them."""

from typing import Any

import numpy as np
import pandas as pd

import reference
from autograder.rule import Generator
from labkit.lab07_case import FIRMS, City

from .case_solutions import all_nights, scored_on_training, scores, unpaired
from .test_case import SE_SHARE, TEST, TRAIN, WEIGHT_WITHIN, analyse, case

NIGHTS = 320


@case.bank(size=56)
def entry(rng: Generator) -> dict[str, Any] | None:
    # Two specialists share the nights. The shares drift, so that a peek at the test nights shows.
    share = np.full(NIGHTS, rng.uniform(0.25, 0.75))
    share[TEST] += 0.13 * np.sign(0.5 - share[0])
    first = rng.random(NIGHTS) < share
    sharp = rng.uniform(4.5, 7.5, 3)  # a third firm is as sharp, so that the sds do not tell
    # A night that surprises one good forecast surprises the others, so that pairing matters.
    surprise = 0.95 * rng.standard_t(5, NIGHTS).clip(-3.5, 3.5)
    *near, steady = surprise + 0.3 * rng.standard_normal((4, NIGHTS))
    *far, blur, other = rng.standard_normal((5, NIGHTS)).clip(-3, 3)
    misses = [
        np.where(first, sharp[0] * near[0], 30 * far[0]),
        np.where(first, 30 * far[1], sharp[1] * near[1]),
        15 * steady,
        16 * steady + 4 * blur,
        np.where(rng.random(NIGHTS) < 0.4, sharp[2] * near[2], 30 * far[2]),
        12 + 18 * other,
    ]
    stored = np.round(misses).astype(np.int8)
    sds = np.round([*(sharp[:2] + 1), 15, 16, sharp[2] + 1, 20]).astype(np.int8)
    nights = pd.DataFrame({"orders": 0, **dict(zip(FIRMS, stored, strict=True))})
    if not _fair(City(nights, dict(zip(FIRMS, map(float, sds), strict=True))), rng):
        return None
    order = rng.permutation(len(FIRMS))  # so that the row tells nothing
    return {"misses": stored[order], "sds": sds[order]}


def _fair(city: City, rng: Generator) -> bool:
    facts = analyse(city)
    together = reference.stacking_weights(scores(city)[:, TRAIN].T).values
    return (
        (facts.pair, tuple(facts.ranking[:2])) == (FIRMS[:2], FIRMS[2:4])
        and facts.single_lead > 6
        and facts.pair_lead > 15
        and facts.gain > 3.6 * facts.se
        and together[:2].min() > 2 * together[2:].max()
        and abs(all_nights(city, rng)["weight"] - facts.weight) > 1.7 * WEIGHT_WITHIN
        and abs(scored_on_training(city, rng)["gain"] - facts.gain) > 8
        and unpaired(city, rng)["gain_se"] > (1 + 2 * SE_SHARE) * facts.se
    )
