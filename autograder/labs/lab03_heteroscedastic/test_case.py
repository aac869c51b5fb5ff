"""Lab 3's open case: which grouping drives the variance."""

from dataclasses import dataclass

import numpy as np
from scipy import special

import reference
from autograder.rule import Array, Expected, Findings, Near, OpenCase
from labkit.lab03_case import KINDS, City, my_case

RISK = 0.05
# The stated 2%, and the Monte Carlo error of a short chain on top of it.
SD_SHARE = 0.03
# The stated 10 orders, or six errors of a quantile of 2,000 simulated nights if that is more.
CAPACITY_ORDERS, CAPACITY_SDS = 10, 0.29
STEPS = np.arange(-5.0, 6)  # a grid one posterior sd apart integrates a bell to many digits


@dataclass(frozen=True)
class Grouping:
    kind: str
    evidence: float  # the log marginal likelihood, up to a constant
    sds: Array
    tomorrow: reference.NormalMixture


@dataclass(frozen=True)
class Facts:
    best: Grouping
    second: Grouping
    capacity: float
    tolerance: float


def analyse(city: City) -> Facts:
    X, y = city.design(city.nights), city.nights["orders"].to_numpy(float)
    given, row = city.prior, city.design(city.tomorrow)[0]
    prior = reference.IndependentPrior(given["b0"], given["sd0"] ** 2, given["a0"], given["d0"])
    rough = np.linalg.lstsq(X, y, rcond=None)[0]

    def grouping(kind: str) -> Grouping:
        model = reference.GroupVarianceModel(X, y, city.nights[kind].to_numpy(), prior)
        shape, rate = model.precision_conditional(rough)
        axes = np.log(rate / shape)[:, None] + STEPS / np.sqrt(shape)[:, None]
        logs = np.reshape(np.meshgrid(*axes), (2, -1))
        density, variances = model.collapsed_log_density(logs), np.exp(logs.T)
        weights, (mean, covariance) = special.softmax(density), model.beta_conditional(variances)
        sd = np.sqrt(variances[:, city.tomorrow[kind].item()] + row @ covariance @ row)
        evidence = float(special.logsumexp(density) - np.log(shape).sum() / 2)
        tomorrow = reference.NormalMixture((mean @ row)[:, None], sd, weights)
        return Grouping(kind, evidence, weights @ np.sqrt(variances), tomorrow)

    best, second, *_ = sorted(map(grouping, KINDS), key=lambda one: -one.evidence)
    tolerance = max(CAPACITY_ORDERS, CAPACITY_SDS * best.tomorrow.sd.item())
    return Facts(best, second, best.tomorrow.quantile(1 - RISK).item(), tolerance)


case = OpenCase("Your case: the nights that are hard to forecast", my_case, analyse)


@case.check(3)
def test_driver(facts: Facts, found: Findings) -> Expected:
    """The column that drives the noise, with its two sds"""
    sds = facts.best.sds
    return {"driver": facts.best.kind, "sds": Near(sds, within=SD_SHARE * sds)}


@case.check(2)
def test_capacity(facts: Facts, found: Findings) -> Expected:
    """That column, with tomorrow's capacity"""
    return {"driver": facts.best.kind, "capacity": Near(facts.capacity, within=facts.tolerance)}


@case.clear_cut
def stands_out(facts: Facts) -> bool:
    return facts.best.evidence - facts.second.evidence > 8


@case.story
def story(facts: Facts) -> list[str]:
    best, second = facts.best, facts.second
    return [
        f"The noise followed `{best.kind}`: its sd was {best.sds[0]:.1f} where that column is 0, "
        f"and {best.sds[1]:.1f} where it is 1.",
        "The spread of the orders themselves points elsewhere, because it includes the spread of "
        "the means. Fit the mean first, and compare the residuals' sds across each column. Or give "
        "each column in turn to your sampler, and score the fits on held-out nights.",
        f"The runner-up was `{second.kind}`, with {second.sds[0]:.0f} and {second.sds[1]:.0f}. It "
        f"borrows that difference from `{best.kind}`, with which it tends to coincide. Among "
        "nights that agree on the real driver, it makes little difference.",
        f"Tomorrow's forecast has a mean of {best.tomorrow.mean.item():.0f} and an sd of "
        f"{best.tomorrow.sd.item():.0f}, from the noise of its own group. Its 95% quantile is "
        f"{facts.capacity:.0f}.",
    ]
