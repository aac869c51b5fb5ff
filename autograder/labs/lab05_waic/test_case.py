"""Lab 5's open case: the terms that matter, and two that cannot be told apart."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

import numpy as np

import reference
from autograder.rule import Array, Expected, Findings, Near, OpenCase
from labkit.lab05_case import FEEDS, City, my_case

SMALL = 4  # a gap in elpd
# The stated 1 and 10%, with room for rounding. With 1,000 draws a loss is off by about 0.2.
LOSS_WITHIN, SE_SHARE = 1.25, 0.12


@dataclass(frozen=True)
class Loss:
    """What the model with every feed loses without these."""

    feeds: tuple[str, ...]
    elpd: float
    se: float


@dataclass(frozen=True)
class Facts:
    alone: dict[str, Loss]
    essential: Loss
    twins: Loss
    next_pair: Loss


def pointwise_elpd(X: Array, y: Array) -> Array:
    vague = reference.NormalInverseGamma(np.zeros(X.shape[1]), 1e8, 1e-8, 1e-8)
    return reference.exact_waic(reference.fit_arrays(X, y, vague)).pointwise


def analyse(city: City) -> Facts:
    """Drops feeds from the full model. The bank holds only cities where a full search agrees."""
    X, y = city.design(FEEDS), city.nights["orders"].to_numpy(float)
    full = pointwise_elpd(X, y)

    def loss(feeds: Collection[str]) -> Loss:
        kept = [True, *(feed not in feeds for feed in FEEDS)]
        return Loss(tuple(feeds), *reference.paired_difference(full, pointwise_elpd(X[:, kept], y)))

    alone = {feed: loss([feed]) for feed in FEEDS}
    essential = [feed for feed in FEEDS if alone[feed].elpd > SMALL]
    pairs = combinations((feed for feed in FEEDS if feed not in essential), 2)
    twins, next_pair, *_ = sorted(map(loss, pairs), key=lambda one: -one.elpd)
    return Facts(alone, loss(essential), twins, next_pair)


case = OpenCase("Your case: the feeds worth paying for", my_case, analyse)


@case.check(2)
def test_essential(facts: Facts, found: Findings) -> Expected:
    """The essential feeds, with the loss without them"""
    loss = Near(facts.essential.elpd, within=LOSS_WITHIN)
    return {"essential": set(facts.essential.feeds), "essential_loss": loss}


@case.check(2)
def test_twins(facts: Facts, found: Findings) -> Expected:
    """The twins, with the loss without both"""
    loss = Near(facts.twins.elpd, within=LOSS_WITHIN)
    return {"twins": set(facts.twins.feeds), "twins_loss": loss}


@case.check(1)
def test_twins_error(facts: Facts, found: Findings) -> Expected:
    """The twins, with the standard error of that loss"""
    se = facts.twins.se
    return {"twins": set(facts.twins.feeds), "twins_se": Near(se, within=SE_SHARE * se)}


def stands_out(facts: Facts, margin: float = 0) -> bool:
    def large(loss: Loss) -> bool:
        return loss.elpd > max(12, 2.5 * loss.se) + margin

    return (
        all(one.elpd < 1.5 - margin or large(one) for one in facts.alone.values())
        and len(facts.essential.feeds) > 0
        and large(facts.twins)
        and facts.next_pair.elpd < 1.5 - margin
    )


case.clear_cut(stands_out)


@case.story
def story(facts: Facts) -> list[str]:
    essential, twins = facts.essential, facts.twins
    names, (one, other) = ", ".join(f"`{feed}`" for feed in essential.feeds), twins.feeds
    return [
        f"Nothing could stand in for {names}. The loss was {essential.elpd:.1f} in elpd, with a "
        f"standard error of {essential.se:.1f}. Dropping each feed in turn from the full model "
        "shows this. Trying each feed on its own does not, since a poor copy of a useful feed "
        "then looks useful too.",
        f"The twins were `{one}` and `{other}`. Dropping the first changes the elpd by only "
        f"{-facts.alone[one].elpd:+.1f}, and dropping the second by "
        f"{-facts.alone[other].elpd:+.1f}, but dropping both loses {twins.elpd:.1f}, with a "
        f"standard error of {twins.se:.1f}.",
        "So keep one twin, and let the price decide which: a ranking of the two would be noise. "
        "Another pair of feeds was even more alike, but said nothing about orders.",
    ]
