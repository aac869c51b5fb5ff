"""Lab 7's open case: two forecasters that complement each other."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

import reference
from autograder.rule import Array, Expected, Findings, Near, OpenCase
from labkit.lab07_case import FIRMS, City, my_case

TRAIN, TEST = slice(200), slice(200, None)
# The stated 0.02, 1 and 10%, with room for rounding.
WEIGHT_WITHIN, GAIN_WITHIN, SE_SHARE = 0.025, 1.1, 0.12


@dataclass(frozen=True)
class Facts:
    ranking: list[str]  # the firms alone, the best first
    single_lead: float
    pair: tuple[str, str]
    pair_lead: float
    weight: float
    gain: float
    se: float
    leeway: float  # how far the gain moves with a weight that is still accepted


def log_densities(city: City) -> dict[str, Array]:
    y = city.nights["orders"].to_numpy(float)
    return {
        firm: reference.NormalMixture(city.nights[firm].to_numpy(float)[None], [sd]).logpdf(y)
        for firm, sd in city.sds.items()
    }


def mixed(first: Array, second: Array, weight: float) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.logaddexp(first + np.log(weight), second + np.log1p(-weight)))


def analyse(city: City) -> Facts:
    logs = log_densities(city)
    alone = {firm: logs[firm][TRAIN].sum() for firm in FIRMS}
    ranking = sorted(FIRMS, key=lambda firm: -alone[firm])
    weights, totals = {}, {}
    for pair in combinations(FIRMS, 2):
        first, second = (logs[firm][TRAIN] for firm in pair)
        weights[pair] = float(reference.stacking_weights(np.c_[first, second]).values[0])
        totals[pair] = mixed(first, second, weights[pair]).sum()
    pair, runner_up, *_ = sorted(totals, key=lambda pair: -totals[pair])

    def gain(weight: float) -> tuple[float, float]:
        mixture = mixed(logs[pair[0]], logs[pair[1]], np.clip(weight, 0, 1))
        return reference.paired_difference(mixture[TEST], logs[ranking[0]][TEST])

    weight = weights[pair]
    total, se = gain(weight)
    leeway = max(abs(gain(weight + step)[0] - total) for step in (-WEIGHT_WITHIN, WEIGHT_WITHIN))
    leads = alone[ranking[0]] - alone[ranking[1]], totals[pair] - totals[runner_up]
    return Facts(ranking, leads[0], pair, leads[1], weight, total, se, leeway)


case = OpenCase("Your case: the two firms to hire", my_case, analyse)


@case.check(3)
def test_pair(facts: Facts, found: Findings) -> Expected:
    """The best pair, with its weight"""
    return {"pair": set(facts.pair), "weight": Near(facts.weight, within=WEIGHT_WITHIN)}


@case.check(3)
def test_gain(facts: Facts, found: Findings) -> Expected:
    """That pair, with its gain on the test nights and the standard error"""
    return {
        "pair": set(facts.pair),
        "gain": Near(facts.gain, within=GAIN_WITHIN + facts.leeway),
        "gain_se": Near(facts.se, within=SE_SHARE * facts.se),
    }


@case.clear_cut
def stands_out(facts: Facts) -> bool:
    return facts.single_lead > 3 and facts.pair_lead > 8 and facts.gain > 3 * facts.se


@case.story
def story(facts: Facts) -> list[str]:
    first, second = facts.pair
    places = [facts.ranking.index(firm) + 1 for firm in facts.pair]
    return [
        f"The best pair was `{first}` and `{second}`, with a weight of {facts.weight:.2f} on "
        f"`{first}`. Alone they came only in places {places[0]} and {places[1]} of six: each is "
        "sharp on some nights and badly wrong on the rest, but they are seldom wrong together.",
        f"The best single firm was `{facts.ranking[0]}`, and the next, `{facts.ranking[1]}`, was "
        "nearly its copy. Pseudo-weights score each firm alone, so they cannot see who complements "
        "whom. Stacking can, on each pair or on all six, and so can a plot of one firm's errors "
        "against another's.",
        f"On the test nights the mixture gained {facts.gain:.1f} in log density, with a standard "
        f"error of {facts.se:.1f}. Mixing pays when models fail on different nights, which the "
        "three models earlier in this lab did not.",
    ]
