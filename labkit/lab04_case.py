"""Lab 4's case: six depots' trials, and what the manager believed before them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from labkit.cases import Bank, Cases, Stream
from labkit.forms import Choice, Number, Numbers

DEPOTS = ("airport", "campus", "harbour", "market", "riverside", "station")
BANK = Bank(__file__)


@dataclass(frozen=True)
class Study:
    depots: pd.DataFrame  # successes and trials, by the depot's name
    manager: dict[str, float]  # one_in, sure, low and high


def study_of(successes: object, trials: object, sure: int, reach: int, one_in: int) -> Study:
    """`sure` and `reach`, the distance of each end from a half, are in per cent."""
    counts = {"successes": np.asarray(successes, int), "trials": np.asarray(trials, int)}
    ends = {"low": (50 - reach) / 100, "high": (50 + reach) / 100}
    depots = pd.DataFrame(counts, index=pd.Index(DEPOTS, name="depot"))
    return Study(depots, {"one_in": one_in, "sure": sure / 100, **ends})


def _study(stream: Stream) -> Study:
    entry, order = stream.choice(BANK), stream.permutation(len(DEPOTS))
    successes, trials = entry["successes"][order], entry["trials"][order]
    successes = np.where(stream.uniform(size=len(DEPOTS)) < 0.3, trials - successes, successes)
    sure, reach = entry["statement"].tolist()
    return study_of(successes, trials, sure, reach, stream.integers(4, 13))


my_case = Cases(
    "lab04", _study, a=Number(0), depot=Choice(*DEPOTS), bayes_factor=Number(), flips=Numbers(2)
)
