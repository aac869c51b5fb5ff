"""Lab 2's open case: which of five faults the city's model has."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import reference
from autograder.rule import Array, Expected, Findings, Near, OpenCase
from labkit.design import chapter_prior, design_matrix
from labkit.lab02_case import FAULTS, my_case

LEVEL = 0.95
# Ours, those of ours that rank the faults, and the fewest that a student is told to use.
REPLICATES, FOR_RANKING, STATED = 8000, 400, 10_000


@dataclass(frozen=True)
class Facts:
    fault: str
    size: float
    limit: float
    limit_se: float
    scores: dict[str, float]  # each size, in sds above the replicates' average


def size_of(fault: str, nights: pd.DataFrame, residuals: Array) -> Any:
    """For one data set, or for each row."""

    def contrast(values: Array, chosen: Any) -> Any:
        inside, count = np.einsum("...i,...i", values, chosen), chosen.sum(axis=-1)
        return inside / count - (values.sum(axis=-1) - inside) / (values.shape[-1] - count)

    match fault:
        case "echo":
            return contrast(residuals[..., 1:], residuals[..., :-1] > 0)
        case "growth":
            return contrast(residuals, np.arange(len(nights)) >= len(nights) // 2)
        case "hangover":
            return contrast(residuals[..., 1:], nights["subsidy"].to_numpy()[:-1] == 0)
        case "heat":
            return reference.statistics.sd_gap(nights["temp_c"].to_numpy() > 0)(residuals)
    return residuals.max(axis=-1)


@cache
def _noise(nights: int) -> Array:
    """Drawn once for all students, since drawing it takes longer than the rest."""
    return np.random.default_rng(1).standard_normal((REPLICATES, nights))


def analyse(nights: pd.DataFrame) -> Facts:
    X, y = design_matrix(nights), nights["orders"].to_numpy(float)
    posterior = reference.NormalInverseGamma(*chapter_prior()).update(X, y)
    beta, sigma = posterior.sample(REPLICATES, 2)
    replicated = (beta - posterior.b) @ X.T
    replicated += sigma[:, None] * _noise(len(y))
    sizes = {fault: float(size_of(fault, nights, y - X @ posterior.b)) for fault in FAULTS}
    usual = {fault: size_of(fault, nights, replicated[:FOR_RANKING]) for fault in FAULTS}
    scores = {one: float((sizes[one] - usual[one].mean()) / usual[one].std()) for one in FAULTS}
    fault = max(FAULTS, key=scores.__getitem__)
    levels = LEVEL + np.array([-0.025, 0, 0.025])
    below, limit, above = np.quantile(size_of(fault, nights, replicated), levels)
    # A quantile's error is that of a share, over the density there. Both sides simulate.
    se = np.sqrt(LEVEL * (1 - LEVEL) * (1 / REPLICATES + 1 / STATED)) * (above - below) / 0.05
    return Facts(fault, sizes[fault], float(limit), float(se), scores)


case = OpenCase("Your case: five complaints, one fault", my_case, analyse)


@case.check(3)
def test_size(facts: Facts, found: Findings) -> Expected:
    """The fault, with its size"""
    # The stated order, and room for either divisor and either way to treat the first night.
    return {"fault": facts.fault, "size": Near(facts.size, within=1 + 0.02 * facts.size)}


@case.check(2)
def test_limit(facts: Facts, found: Findings) -> Expected:
    """That fault, with the size that the model can explain"""
    return {"fault": facts.fault, "limit": Near(facts.limit, se=facts.limit_se, within=0.05)}


@case.clear_cut
def stands_out(facts: Facts) -> bool:
    *others, first = sorted(facts.scores.values())
    return first > 4 and max(map(abs, others)) < 2


SEEN_BY = {
    "echo": "Plot each residual against the one before it: the cloud slopes upwards.",
    "growth": "Plot the residuals in date order: they climb from below zero to above it.",
    "hangover": "Split the residuals by the previous night's subsidy: they are lower after one.",
    "heat": "Plot the residuals against temperature: they fan out on the warm side.",
    "surges": "Draw a histogram of the residuals: a few lie far to the right of the bell.",
}


@case.story
def story(facts: Facts) -> list[str]:
    *_, second, first = sorted(facts.scores.values())
    return [
        f"The fault was `{facts.fault}`. Its size was {facts.size:.1f} orders, while only 5% of "
        f"replicates exceed {facts.limit:.1f}.",
        SEEN_BY[facts.fault],
        "A size means little until it is set beside the replicates' sizes. This one was "
        f"{first:.1f} of their sds above their average, and no other was more than {second:.1f}.",
    ]
