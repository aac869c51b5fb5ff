"""Sound and wrong routes through Lab 4's case."""

from typing import Any

import numpy as np
from scipy import special

from autograder.rule import Array, Generator
from labkit.lab04_case import DEPOTS, Study

from .test_case import NARROWEST, WIDEST, case, matching_a

Found = dict[str, Any]
GRID = np.geomspace(WIDEST, NARROWEST, 400)


def her_a(study: Study) -> float:
    return matching_a(study.manager["low"], study.manager["sure"])


def on_a_grid(study: Study, a: float, odds_against: float | None = None) -> Found:
    y, n = study.depots.to_numpy(float).T
    values = np.r_[a, GRID][:, None]
    logs = special.betaln(y + values, n - y + values) - special.betaln(values, values)
    logs += n * np.log(2)
    best = logs[0].argmax()
    convinced = GRID[logs[1:, best] > np.log(odds_against or study.manager["one_in"] - 1)]
    factor, flips = np.exp(logs[0, best]), convinced[[0, -1]]
    return {"a": a, "depot": DEPOTS[best], "bayes_factor": factor, "flips": flips}


@case.sound()
def by_formula(study: Study, rng: Generator) -> Found:
    """The Beta function on a grid of priors, with a rounded to a whole number"""
    return on_a_grid(study, float(round(her_a(study))))


@case.sound()
def trial_by_trial(study: Study, rng: Generator) -> Found:
    """A normal curve for the prior, and a product of forecasts, one trial at a time"""
    said = study.manager
    sd = (said["high"] - 0.5) / special.ndtri((1 + said["sure"]) / 2)
    a = (1 / (4 * sd**2) - 1) / 2

    def factor(y: int, n: int, a: float) -> float:
        alike_so_far: Array = np.r_[np.arange(y), np.arange(n - y)]
        return float(np.exp(np.log(2 * (a + alike_so_far) / (2 * a + np.arange(n))).sum()))

    counts = dict(zip(DEPOTS, study.depots.to_numpy(), strict=True))
    depot = max(counts, key=lambda name: factor(counts[name][0], counts[name][1], a))
    y, n = counts[depot]

    def flip(inside: float, outside: float) -> float:
        for _ in range(12):
            middle = np.sqrt(inside * outside)
            support = factor(y, n, middle) / said["one_in"]
            likely = support / (support + 1 - 1 / said["one_in"]) > 0.5
            inside, outside = (middle, outside) if likely else (inside, middle)
        return float(f"{inside:.2g}")

    flips = [flip(a, WIDEST), flip(a, NARROWEST)]
    return {"a": a, "depot": depot, "bayes_factor": round(factor(y, n, a)), "flips": flips}


@case.wrong("What her interval leaves out is shared between two tails, one on each side.")
def one_tail(study: Study, rng: Generator) -> Found:
    """All that her interval leaves out is put in one tail"""
    return on_a_grid(study, matching_a(study.manager["low"], 2 * study.manager["sure"] - 1))


@case.wrong("She does not start at even odds, so a Bayes factor of 1 does not convince her.")
def even_odds(study: Study, rng: Generator) -> Found:
    """The verdict flips where the Bayes factor is 1"""
    return on_a_grid(study, her_a(study), odds_against=1)


@case.wrong("A probability of 1 in 5 is odds of 1 to 4, not 1 to 5.")
def probability_for_odds(study: Study, rng: Generator) -> Found:
    """Her prior probability is taken for odds"""
    return on_a_grid(study, her_a(study), odds_against=study.manager["one_in"])


@case.wrong("Report the Bayes factor itself, not its logarithm.")
def logarithm(study: Study, rng: Generator) -> Found:
    """The log Bayes factor is reported"""
    found = on_a_grid(study, her_a(study))
    return found | {"bayes_factor": np.log(found["bayes_factor"])}


@case.wrong("The uniform prior expects far larger differences than she does.")
def uniform(study: Study, rng: Generator) -> Found:
    """The depots are compared under the uniform prior"""
    return on_a_grid(study, 1.0) | {"a": her_a(study)}
