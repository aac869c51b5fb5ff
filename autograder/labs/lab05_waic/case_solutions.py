"""Sound and wrong routes through Lab 5's case."""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from autograder.rule import Array, Generator
from labkit.lab05_case import FEEDS, City

from .test_case import SMALL, case

Found = dict[str, Any]
Score = Callable[[Collection[str]], Array]  # the pointwise elpd of the model with these feeds
SUBSETS = [frozenset(some) for size in range(len(FEEDS) + 1) for some in combinations(FEEDS, size)]


def least_squares(city: City, *, left_out: bool = True) -> Score:
    """Normal densities of each night under a fit to the others, or to all of them."""
    whole, y = city.design(FEEDS), city.nights["orders"].to_numpy(float)

    def score(feeds: Collection[str]) -> Array:
        basis = np.linalg.qr(whole[:, [True, *(feed in feeds for feed in FEEDS)]])[0]
        errors, free = y - basis @ (basis.T @ y), 1 - left_out * np.sum(basis**2, axis=1)
        variance = (errors @ errors - left_out * errors**2 / free) / (len(y) - 1) / free
        return np.asarray(-((errors / free) ** 2 / variance + np.log(2 * np.pi * variance)) / 2)

    return score


def waic(city: City, n_draws: int, rng: Generator) -> Score:
    y = city.nights["orders"].to_numpy(float)

    def score(feeds: Collection[str]) -> Array:
        mu, sigma = city.draw_means(sorted(feeds), n_draws, rng)
        sd = sigma[:, None]
        loglik = -(((y - mu) / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi))
        return np.asarray(np.log(np.exp(loglik).mean(axis=0)) - loglik.var(axis=0))

    return score


def without(score: Score, feeds: Collection[str]) -> Array:
    return score([feed for feed in FEEDS if feed not in feeds])


def report(score: Score, essential: Sequence[str], twins: Sequence[str]) -> Found:
    full = score(FEEDS)
    gaps = full - without(score, twins)
    return {
        "essential": list(essential),
        "essential_loss": np.sum(full - without(score, essential)).round(1),
        "twins": list(twins),
        "twins_loss": gaps.sum().round(1),
        "twins_se": np.sqrt(len(gaps) * gaps.var()).round(1),
    }


def by_dropping(score: Score) -> tuple[list[str], tuple[str, str]]:
    full = score(FEEDS).sum()
    essential = [feed for feed in FEEDS if full - without(score, [feed]).sum() > SMALL]
    pairs = combinations((feed for feed in FEEDS if feed not in essential), 2)
    return essential, min(pairs, key=lambda pair: without(score, pair).sum())


def by_searching(totals: dict[frozenset[str], float], gap: float) -> tuple[list[str], list[Any]]:
    """The feeds in every good model, and the pairs of others of which each has at least one."""
    best = max(totals.values())
    good = [feeds for feeds, total in totals.items() if total >= best - gap]
    essential = [feed for feed in FEEDS if all(feed in feeds for feeds in good)]
    pairs = combinations((feed for feed in FEEDS if feed not in essential), 2)
    return essential, [pair for pair in pairs if all(feeds & set(pair) for feeds in good)]


@case.sound()
def leaving_out(city: City, rng: Generator) -> Found:
    """Feeds are dropped from the full model, and scored by leave-one-out least squares"""
    score = least_squares(city)
    return report(score, *by_dropping(score))


@case.sound(sampler=True)
def searching(city: City, rng: Generator) -> Found:
    """WAIC from 200 draws for every model, and from 1,000 for the losses"""
    rough = waic(city, 200, rng)
    essential, pairs = by_searching({feeds: rough(feeds).sum() for feeds in SUBSETS}, SMALL)
    return report(waic(city, 1000, rng), essential, pairs[0])


@case.wrong(
    "A feed that predicts well alone may only echo a better one. Ask what is lost without it, "
    "when the others are still there."
)
def one_at_a_time(city: City, rng: Generator) -> Found:
    """Every feed that helps on its own is called essential"""
    score = least_squares(city)
    twins, empty = by_dropping(score)[1], score([]).sum()
    helpful = [feed for feed in FEEDS if score([feed]).sum() > empty + SMALL and feed not in twins]
    return report(score, helpful, twins)


@case.wrong("Two feeds can agree closely with each other, and still say nothing about orders.")
def most_alike(city: City, rng: Generator) -> Found:
    """The most correlated feeds are called the twins"""
    score, alike = least_squares(city), np.abs(np.corrcoef(city.design(FEEDS)[:, 1:].T))
    pair = np.unravel_index(np.triu(alike, 1).argmax(), alike.shape)
    return report(score, by_dropping(score)[0], [FEEDS[place] for place in pair])


@case.wrong("A night that is hard for one model is hard for the other. Subtract night by night.")
def unpaired(city: City, rng: Generator) -> Found:
    """The standard error treats the two models as independent"""
    score, found = least_squares(city), leaving_out(city, rng)
    both = np.array([score(FEEDS), without(score, found["twins"])])
    return found | {"twins_se": np.sqrt(both.shape[1] * both.var(axis=1).sum())}


@case.wrong("The losses are asked for in elpd. A difference in WAIC is twice as large.")
def deviance(city: City, rng: Generator) -> Found:
    """The losses are on the deviance scale"""
    found = leaving_out(city, rng)
    return found | {name: 2 * found[name] for name in ("essential_loss", "twins_loss", "twins_se")}


@case.wrong()
def no_penalty(city: City, rng: Generator) -> Found:
    """The losses are in fit, with no penalty"""
    return report(least_squares(city, left_out=False), *by_dropping(least_squares(city)))
