"""Sound and wrong routes through Lab 10's case."""

from typing import Any

import numpy as np
from scipy import optimize, special

from autograder.rule import Array, Generator
from labkit.lab10_case import Proposal, Search

from .test_case import Facts, analyse, case

Found = dict[str, Any]


def report(facts: Facts, proposal: Proposal) -> Found:
    """From any weighted points, rounded as a student might type it."""
    return {
        "side": facts.side,
        "probability": round(facts.probability, 3),
        "spot": facts.part(facts.on_side)[:2].round(2),
        "share": round(float(proposal.share), 2),
        "first": proposal.parts[0].round(2),
        "second": proposal.parts[1].round(2),
    }


def weighed(search: Search, proposal: Proposal, n_draws: int, rng: Generator) -> Facts:
    points = proposal.draw(n_draws, rng)
    weights = special.softmax(search.log_posterior(points) - proposal.log_density(points))
    return Facts(points, weights, np.nan, np.nan)


def laplace_parts(search: Search) -> tuple[float, Array, Array]:
    """The heavier peak's share of the mass, and then both peaks, with that one first."""

    def misfit(point: Array) -> Array:
        distances = np.linalg.norm(search.masts - point, axis=1)
        return np.asarray((distances - search.readings) / search.noise_sd)

    peaks = []
    for side in (1, -1):
        start = [search.masts[search.readings.argmin(), 0], side * search.readings.min()]
        peak = optimize.least_squares(misfit, start, method="lm")  # type: ignore[operator]
        covariance = np.linalg.inv(peak.jac.T @ peak.jac)
        sds, mass = (
            np.sqrt(np.diag(covariance)),
            np.exp(-peak.cost) * np.linalg.det(covariance) ** 0.5,
        )
        peaks.append((mass, np.array([*peak.x, *sds, covariance[0, 1] / sds.prod()])))
    (most, first), (least, second) = sorted(peaks, key=lambda peak: -peak[0])
    return float(most / (most + least)), first, second


def by_height(search: Search, first: Array, second: Array) -> float:
    """The first peak's share of the two peaks' heights."""
    return float(special.softmax(search.log_posterior(np.array([first[:2], second[:2]])))[0])


@case.sound()
def on_a_grid(search: Search, rng: Generator) -> Found:
    """A plain grid over the town, and each side's moments"""
    axis = np.arange(-2.975, 3, 0.05)
    points = np.stack(np.meshgrid(axis + search.masts[:, 0].mean(), axis), axis=-1).reshape(-1, 2)
    facts = Facts(points, special.softmax(search.log_posterior(points)), np.nan, np.nan)
    return report(facts, facts.matched)


@case.sound(sampler=True)
def two_laplaces(search: Search, rng: Generator) -> Found:
    """Importance sampling from a Laplace approximation at each peak"""
    proposal = Proposal(*laplace_parts(search))
    return report(weighed(search, proposal, 100_000, rng), proposal)


@case.sound(sampler=True)
def adapting(search: Search, rng: Generator) -> Found:
    """A wide pilot run, whose weighted moments give the proposal"""
    wide = [search.masts[:, 0].mean(), 0, 1.5, 1.5, 0]
    proposal = weighed(search, Proposal(1, wide, wide), 50_000, rng).matched
    return report(weighed(search, proposal, 100_000, rng), proposal)


@case.wrong(
    "An optimiser finds one peak, and a proposal placed there seldom visits any other. Look at "
    "the whole posterior before you trust either."
)
def one_peak(search: Search, rng: Generator) -> Found:
    """Only one peak is found"""
    _, first, _ = laplace_parts(search)
    found = report(analyse(search), Proposal(1, first, first))
    return found | {"probability": 1.0}


@case.wrong(
    "The mean of the whole posterior lies between its peaks, where the bike is not. Average over "
    "the likelier side only."
)
def overall_mean(search: Search, rng: Generator) -> Found:
    """The spot is the mean over both sides"""
    facts = analyse(search)
    return report(facts, facts.matched) | {"spot": facts.weights @ facts.points}


@case.wrong(
    "A peak's mass depends on its width as well as its height, and a curved peak's mean is not "
    "its highest point. Weighted draws give both the mass and the mean."
)
def peaks_only(search: Search, rng: Generator) -> Found:
    """The peaks' heights are taken as probabilities, and the mode as the mean"""
    _, first, second = laplace_parts(search)
    share = by_height(search, first, second)
    found = report(analyse(search), Proposal(share, first, second))
    return found | {"probability": round(share, 3), "spot": first[:2].round(3)}


@case.wrong()
def no_correlation(search: Search, rng: Generator) -> Found:
    """The parts have equal shares and no correlation, and the draws are not weighted"""
    _, first, second = laplace_parts(search)
    proposal = Proposal(0.5, [*first[:4], 0], [*second[:4], 0])
    return report(Facts(proposal.draw(4000, rng), np.full(4000, 1 / 4000), 0, 0), proposal)


@case.wrong()
def one_wide_part(search: Search, rng: Generator) -> Found:
    """One wide part covers both peaks"""
    facts = analyse(search)
    whole = facts.part(facts.weights > 0)
    return report(facts, Proposal(1, whole, whole))
