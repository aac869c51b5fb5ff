"""Lab 10's open case: design a proposal for a posterior with two peaks."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import reference
from autograder.rule import Array, Expected, Findings, Malformed, Near, OpenCase
from labkit.lab10_case import Proposal, Search, my_case

# Each a little kinder than stated, for rounding and for the error of the student's own ESS.
PROBABILITY_WITHIN, SPOT_WITHIN, LEAST_SHARE = 0.008, 0.015, 0.55
STATED_SHARE = 0.6
POINTS, NEGLIGIBLE = 160, 1e-9


@dataclass(frozen=True)
class Facts:
    """The posterior, on the cells of a grid that hold any of it."""

    points: Array
    weights: Array
    cell: float
    grid_error: float

    @property
    def side(self) -> str:
        return "north" if self.weights @ (self.points[:, 1] > 0) > 0.5 else "south"

    @property
    def on_side(self) -> NDArray[np.bool_]:
        return np.asarray((self.points[:, 1] > 0) == (self.side == "north"))

    @property
    def probability(self) -> float:
        return float(self.weights @ self.on_side)

    def part(self, chosen: NDArray[np.bool_]) -> Array:
        """The mean, sds and correlation of these cells, as a part of a `Proposal`."""
        points, weights = self.points[chosen], self.weights[chosen]
        covariance = np.cov(points.T, aweights=weights, ddof=0)
        sds = np.sqrt(np.diag(covariance))
        return np.array([*np.average(points, 0, weights), *sds, covariance[0, 1] / sds.prod()])

    @property
    def matched(self) -> Proposal:
        return Proposal(self.probability, self.part(self.on_side), self.part(~self.on_side))

    def ess_share(self, proposal: Proposal) -> float:
        """1 / E_q[w^2]. It is finite, since a Student-t has heavier tails than this posterior."""
        inverse = np.exp(-proposal.log_density(self.points))
        return float(np.nan_to_num(self.cell / (self.weights**2 @ inverse)))


def box(search: Search) -> Array:
    """It holds the whole posterior, and has the river between two rows of cells."""
    nearest = search.readings.argmin()
    reach = search.readings[nearest] + 6 * search.noise_sd + abs(search.masts[nearest, 1])
    return np.asarray(np.array([[search.masts[nearest, 0]], [0]]) + np.array([-reach, reach]))


def analyse(search: Search) -> Facts:
    bounds = box(search)
    with warnings.catch_warnings(action="ignore"):  # `is_resolved` judges the grid
        grid = reference.grid_quadrature(
            lambda nodes: search.log_posterior(nodes.T), bounds, POINTS, vectorized=True
        )
    kept = grid.weights > NEGLIGIBLE
    cell = float(np.prod(np.ptp(bounds, axis=1) / POINTS))
    error = max(grid.refinement_error, grid.edge_density)
    return Facts(grid.nodes.T[kept], grid.weights[kept], cell, error)


case = OpenCase("Your case: the lost bike", my_case, analyse)


@case.check(2)
def test_side(facts: Facts, found: Findings) -> Expected:
    """The likelier side of the river, with its probability"""
    return {"side": facts.side, "probability": Near(facts.probability, within=PROBABILITY_WITHIN)}


@case.check(1)
def test_spot(facts: Facts, found: Findings) -> Expected:
    """The posterior mean on that side"""
    return {"spot": Near(facts.part(facts.on_side)[:2], within=SPOT_WITHIN)}


@case.check(3)
def test_proposal(facts: Facts, found: Findings) -> Expected:
    """A proposal whose ESS is at least 60% of its draws"""
    parts = found["share"], found["first"], found["second"]
    try:
        share = facts.ess_share(Proposal(*parts))
    except ValueError:
        raise Malformed(
            "A part needs positive scales, and a correlation between -1 and 1."
        ) from None
    if share < LEAST_SHARE:
        raise Malformed(f"In the long run your proposal's ESS is only {share:.0%} of its draws.")
    return {}


@case.clear_cut
def is_resolved(facts: Facts) -> bool:
    near_river = facts.weights @ (np.abs(facts.points[:, 1]) < 0.1)
    return bool(
        facts.grid_error < 0.01
        and 0.56 < facts.probability < 0.92
        and near_river < 0.001
        and facts.ess_share(facts.matched) > STATED_SHARE + 0.12
    )


@case.story
def story(facts: Facts) -> list[str]:
    main, other = facts.matched.parts
    alone = facts.ess_share(Proposal(1, main, main))
    return [
        "The masts stand almost in a line, so a place and its mirror image across the river give "
        "almost the same readings. The posterior has two peaks, and a contour plot or a search "
        "from several starts shows both.",
        f"One peak, around ({main[0]:.2f}, {main[1]:.2f}), holds {facts.probability:.1%} of the "
        f"mass. The other is around ({other[0]:.2f}, {other[1]:.2f}). A Laplace approximation at "
        "either is all but certain that the bike is on its own side.",
        f"A proposal on the main peak alone has a long-run ESS of {alone:.2%} of its draws. Giving "
        "each peak a part with its mean, sds and correlation, and its share of the mass, reaches "
        f"{facts.ess_share(facts.matched):.0%}. A pilot run with a wide proposal gives all of "
        "those.",
    ]
