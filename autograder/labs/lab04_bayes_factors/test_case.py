"""Lab 4's open case: a prior from a manager's words, and where the verdict flips."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

import reference
from autograder.rule import Array, Expected, Findings, Near, OpenCase
from labkit.lab04_case import DEPOTS, Study, my_case

# The stated 2% and 5%, with room for rounding, and for a Bayes factor from a rounded a.
A_SHARE, FACTOR_SHARE, FLIP_SHARE = 0.03, 0.08, 0.07
WIDEST, NARROWEST = 0.001, 10_000  # the range of a in the lab's tasks


@dataclass(frozen=True)
class Facts:
    a: float
    successes: Array
    trials: Array
    log_bfs: Array
    needed: float  # the log Bayes factor that brings the manager to even odds
    flips: Array

    @property
    def best(self) -> int:
        return int(self.log_bfs.argmax())

    @property
    def smallest_p(self) -> int:
        return int(np.argmax((2 * self.successes - self.trials) ** 2 / self.trials))


def matching_a(low: float, sure: float) -> float:
    return float(optimize.brentq(lambda a: 1 - 2 * special.betainc(a, a, low) - sure, 0.1, 1e4))


def analyse(study: Study) -> Facts:
    successes, trials = study.depots.to_numpy(float).T
    a = matching_a(study.manager["low"], study.manager["sure"])
    log_bfs = reference.log_bayes_factor(successes, trials, a)
    best, needed = log_bfs.argmax(), np.log(study.manager["one_in"] - 1)

    def surplus(log_a: float) -> float:
        log_bf = reference.log_bayes_factor(successes[best], trials[best], np.exp(log_a))
        return float(log_bf - needed)

    sides = np.log([[WIDEST, a], [a, NARROWEST]])
    flips = np.exp([optimize.brentq(surplus, low, high, xtol=1e-6) for low, high in sides])
    return Facts(a, successes, trials, log_bfs, needed, flips)


case = OpenCase("Your case: the depot that convinces the manager", my_case, analyse)


@case.check(1)
def test_prior(facts: Facts, found: Findings) -> Expected:
    """The prior that says what the manager said"""
    return {"a": Near(facts.a, within=A_SHARE * facts.a)}


@case.check(2)
def test_strongest(facts: Facts, found: Findings) -> Expected:
    """The depot with the strongest evidence, with its Bayes factor"""
    factor = np.exp(facts.log_bfs.max())
    return {"depot": DEPOTS[facts.best], "bayes_factor": Near(factor, within=FACTOR_SHARE * factor)}


@case.check(2)
def test_flips(facts: Facts, found: Findings) -> Expected:
    """That depot, with the two priors at which the verdict flips"""
    flips = facts.flips
    if found["flips"][0] > found["flips"][1]:  # either order says the same
        flips = flips[::-1]
    return {"depot": DEPOTS[facts.best], "flips": Near(flips, within=FLIP_SHARE * flips)}


@case.clear_cut
def stands_out(facts: Facts) -> bool:
    second, first = np.sort(facts.log_bfs)[-2:]
    return bool(first > max(second, facts.needed) + 1 and facts.smallest_p != facts.best)


@case.story
def story(facts: Facts) -> list[str]:
    best, decoy, factors = facts.best, facts.smallest_p, np.exp(facts.log_bfs)
    return [
        f"The manager's words mean a = {facts.a:.1f}. Vary a until the Beta distribution function "
        "puts her probability between her two ends.",
        f"Under that prior the strongest evidence came from `{DEPOTS[best]}`: "
        f"{facts.successes[best]:.0f} successes in {facts.trials[best]:.0f} trials, and a Bayes "
        f"factor of {factors[best]:.1f}.",
        f"The smallest p-value came from `{DEPOTS[decoy]}`, with {facts.successes[decoy]:.0f} in "
        f"{facts.trials[decoy]:.0f}, yet its Bayes factor is only {factors[decoy]:.1f}. So "
        "lopsided a result surprises the null, but it surprises her alternative too.",
        f"She needs a Bayes factor of {np.exp(facts.needed):.0f} to reach even odds. Draw that "
        f"level on the sensitivity plot: the curve of `{DEPOTS[best]}` is above it from a = "
        f"{facts.flips[0]:.3g} to a = {facts.flips[1]:.0f}. A wider prior wastes its bet on "
        "extreme counts, and a narrower one is too like the null.",
    ]
