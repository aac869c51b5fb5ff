"""Lab 1's open case: a rare event, to a stated precision."""

import math
from dataclasses import dataclass

import pandas as pd

import reference
from autograder.rule import Between, Expected, Findings, Near, OneOf, OpenCase
from labkit.design import design_matrix
from labkit.lab01_case import City, my_case

PRECISION = 0.0025  # the largest MCSE, as a share of the probability
PILOT = 4000
# An sd of tail probabilities has a long right tail itself, and no normal tolerance.
MCSE_FACTOR = 1.4
PRIOR = reference.chapter_prior(
    ["Intercept", "temp_c", "I(temp_c^2)", "rain", "weekend", "subsidy"]
)


@dataclass(frozen=True)
class Risk:
    depot: str
    probability: float
    sd: float  # of one draw's tail probability


def risk(depot: str, nights: pd.DataFrame, weekend: pd.DataFrame, stock: float) -> Risk:
    """Given a draw, the total over sqrt(2) is one more night, with the same noise sd."""
    model = reference.fit_arrays(design_matrix(nights), nights["orders"].to_numpy(), PRIOR)
    both = design_matrix(weekend).sum(axis=0, keepdims=True)
    exact = reference.exact_exceedance(model, both / math.sqrt(2), stock / math.sqrt(2))
    return Risk(depot, float(exact.probability[0]), float(exact.averaged_sd[0]))


def analyse(city: City) -> list[Risk]:
    """The depots, the one most at risk first."""
    risks = [risk(depot, city.nights[depot], city.weekend, n) for depot, n in city.stock.items()]
    return sorted(risks, key=lambda one: -one.probability)


def real_decimals(mcse: float) -> int:
    return math.floor(-math.log10(4 * mcse))


case = OpenCase("Your case: the depot most likely to run out", my_case, analyse)


@case.check(3)
def test_riskiest(risks: list[Risk], found: Findings) -> Expected:
    """The depot most at risk, with its probability to two digits"""
    p = risks[0].probability
    rounding = 0.05 * 10 ** math.floor(math.log10(1.02 * p))
    return {"depot": risks[0].depot, "probability": Near(p, PRECISION * p, within=rounding)}


@case.check(2)
def test_digits(risks: list[Risk], found: Findings) -> Expected:
    """That depot's error at 4,000 draws, with the decimals that it supports"""
    mcse = risks[0].sd / math.sqrt(PILOT)
    # By the exact error, or by the student's own, which they may have rounded after using it.
    theirs = found["mcse_4000"] or mcse
    errors = mcse, *(min(theirs * factor, 1) for factor in (0.8, 1, 1.2))
    return {
        "depot": risks[0].depot,
        "mcse_4000": Between(mcse / MCSE_FACTOR, mcse * MCSE_FACTOR, mcse),
        "decimals_4000": OneOf(*{real_decimals(error) for error in errors}),
    }


@case.clear_cut
def stands_out(risks: list[Risk]) -> bool:
    first, second = risks[:2]
    return first.probability > 1.2 * second.probability and 0.9 < first.sd / first.probability < 2


@case.story
def story(risks: list[Risk]) -> list[str]:
    first, second = risks[:2]
    p, mcse = first.probability, first.sd / math.sqrt(PILOT)
    averaged = round(reference.draws_needed(first.sd, PRECISION * p), -3)
    counted = round(reference.draws_needed(math.sqrt(p * (1 - p)), PRECISION * p), -6)
    return [
        f"{first.depot} was the most likely to run out, with probability {p:#.2g}. Next came "
        f"{second.depot}, with {second.probability:#.2g}.",
        "Given one posterior draw, the weekend's total is normal. Its mean is the sum of the two "
        "nights' means, and its sd is sigma times the square root of 2. Averaging that tail over a "
        "few thousand draws for each depot shows which is most at risk.",
        f"At 4,000 draws that average has an MCSE of {mcse:.2g}, which supports "
        f"{real_decimals(mcse)} decimal places. The precision asked for takes about {averaged:,} "
        f"draws. Simulating weekends and counting would take about {counted:,}.",
    ]
