"""Lab 0's open case: choose a prior, and then a capacity under one's own costs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

import reference
from autograder.rule import Array, Expected, Findings, Near, OpenCase
from labkit.design import design_matrix
from labkit.lab00_case import ADVISERS, City, my_case

# Each is the stated precision, or six errors of the stated 20,000 draws if that is more.
SHARE, CAPACITY_ORDERS, CAPACITY_SDS, LOSS_SHARE = 0.03, 10, 0.12, 0.07


@dataclass(frozen=True)
class Facts:
    shares: Array
    adviser: str
    tomorrow: reference.StudentT
    from_parameters: float  # their share of tomorrow's variance
    risk: float  # of an overload, at the best capacity
    capacity: float
    loss: float


def implausible(city: City, nights: pd.DataFrame) -> Array:
    """The share of these nights that each adviser's prior puts outside the limits."""
    X = design_matrix(nights)
    orders = [reference.NormalInverseGamma(*prior).predictive(X) for prior in city.priors.values()]
    return np.array([np.mean(one.cdf(0) + one.exceedance(city.limit)) for one in orders])


def analyse(city: City) -> Facts:
    shares = implausible(city, city.year)
    adviser, row = ADVISERS[shares.argmin()], design_matrix(city.tomorrow)
    prior = reference.NormalInverseGamma(*city.priors[adviser])
    posterior = prior.update(design_matrix(city.nights), city.nights["orders"].to_numpy(float))
    tomorrow, split = posterior.predictive(row), posterior.variance_split(row)
    both_costs, df = city.idle_cost + city.excess_cost, 2 * posterior.a
    risk = city.idle_cost / both_costs
    capacity, scale = tomorrow.quantile(1 - risk).item(), tomorrow.sd.item() * np.sqrt(1 - 2 / df)
    # At the best capacity, the loss reduces to the Student-t's partial mean beyond it.
    t = (capacity - tomorrow.mean.item()) / scale
    loss = both_costs * scale * stats.t.pdf(t, df) * (df + t**2) / (df - 1)
    from_parameters = (split.parameters / split.total).item()
    return Facts(shares, adviser, tomorrow, from_parameters, risk, capacity, float(loss))


case = OpenCase("Your case: opening a new district", my_case, analyse)


@case.check(2)
def test_prior(facts: Facts, found: Findings) -> Expected:
    """The adviser to trust, with the four shares"""
    return {"adviser": facts.adviser, "shares": Near(facts.shares, within=SHARE)}


@case.check(2)
def test_capacity(facts: Facts, found: Findings) -> Expected:
    """That adviser, with the best capacity"""
    within = max(CAPACITY_ORDERS, CAPACITY_SDS * facts.tomorrow.sd.item())
    return {"adviser": facts.adviser, "capacity": Near(facts.capacity, within=within)}


@case.check(2)
def test_loss(facts: Facts, found: Findings) -> Expected:
    """That adviser, with the expected loss"""
    loss = Near(facts.loss, within=LOSS_SHARE * facts.loss)
    return {"adviser": facts.adviser, "expected_loss": loss}


@case.clear_cut
def stands_out(facts: Facts) -> bool:
    best, second, *_ = np.sort(facts.shares)
    return bool(best < 0.03 and second > 0.1)


@case.story
def story(facts: Facts) -> list[str]:
    best, second, *_ = np.sort(facts.shares)
    return [
        f"The prior of adviser {facts.adviser} made {best:.1%} of the year's nights implausible, "
        f"and the next best made {second:.1%}. Simulating the whole year shows it. On the mild "
        "nights seen so far, a wild curve in temperature does little harm.",
        f"Tomorrow's orders have a mean of {facts.tomorrow.mean.item():.0f} and an sd of "
        f"{facts.tomorrow.sd.item():.0f}. With so few nights, and none as hot, the parameters "
        f"bring {facts.from_parameters:.0%} of the variance.",
        "Booking one more order pays while the chance of needing it is above "
        f"`idle_cost / (idle_cost + excess_cost)`, which for you is {facts.risk:.3f}. That gives "
        f"a capacity of {facts.capacity:.0f}, with an expected loss of {facts.loss:.0f}. Averaging "
        "the loss over simulated nights, for each capacity in turn, finds the same.",
    ]
