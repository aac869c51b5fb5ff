"""Lab 6's open case: where and when demand changed, and what forgetting the past is worth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import reference
from autograder.rule import Array, Expected, Findings, Near, OpenCase
from labkit.design import chapter_prior, design_matrix
from labkit.lab06_case import NIGHTS, City, my_case

MODEL, ORIGINS, HORIZON, MEMORY = "interaction", (220, 240, 260), 20, 60
PRIOR = reference.NormalInverseGamma(*chapter_prior(MODEL))
EDGE = 15  # the fewest nights on either side of a step
# The stated 5 nights, 1 and 10%, with room for counting from 0, for few draws and for rounding.
NIGHTS_WITHIN, GAP_WITHIN, SE_SHARE = 6, 1.5, 0.12


@dataclass(frozen=True)
class Step:
    """The step in a district's mean that fits best. `night` is the first at the new level."""

    district: str
    night: int
    size: float
    z: float


@dataclass(frozen=True)
class Facts:
    step: Step
    next_step: Step
    gap: float
    se: float


def arrays(nights: pd.DataFrame) -> tuple[Array, Array]:
    return design_matrix(nights, MODEL), nights["orders"].to_numpy(float)


def best_step(district: str, X: Array, y: Array) -> Step:
    """Least squares for every night at once: a step's products are sums over the later nights."""
    basis = np.linalg.qr(X)[0]
    residuals, starts = y - basis @ (basis.T @ y), np.arange(EDGE, NIGHTS - EDGE)
    later = np.cumsum(np.column_stack([residuals, basis])[::-1], axis=0)[::-1][starts]
    squares = NIGHTS - starts - np.sum(later[:, 1:] ** 2, axis=1)
    explained = later[:, 0] ** 2 / squares
    best = explained.argmax()
    noise = (residuals @ residuals - explained[best]) / (NIGHTS - X.shape[1] - 1)
    z = np.sqrt(explained[best] / noise)
    return Step(district, int(starts[best]) + 1, later[best, 0] / squares[best], z)


def log_densities(X: Array, y: Array, window: int | None) -> Array:
    splits = reference.rolling_splits(NIGHTS, ORIGINS, horizon=HORIZON, window=window)
    return np.concatenate(
        [PRIOR.update(X[past], y[past]).predictive(X[new]).logpdf(y[new]) for past, new in splits]
    )


def analyse(city: City) -> Facts:
    data = {district: arrays(nights) for district, nights in city.nights.items()}
    step, next_step, *_ = sorted((best_step(d, *data[d]) for d in data), key=lambda one: -one.z)
    recent, whole = (log_densities(*data[step.district], window) for window in (MEMORY, None))
    return Facts(step, next_step, *reference.paired_difference(recent, whole))


case = OpenCase("Your case: the district that changed", my_case, analyse)


@case.check(3)
def test_change(facts: Facts, found: Findings) -> Expected:
    """The district that changed, with the night"""
    return {"district": facts.step.district, "night": Near(facts.step.night, within=NIGHTS_WITHIN)}


@case.check(3)
def test_forgetting(facts: Facts, found: Findings) -> Expected:
    """That district, with the gain from forgetting and its standard error"""
    return {
        "district": facts.step.district,
        "gap": Near(facts.gap, within=GAP_WITHIN),
        "se": Near(facts.se, within=SE_SHARE * facts.se),
    }


@case.clear_cut
def stands_out(facts: Facts) -> bool:
    before_memory = facts.step.night <= ORIGINS[0] - MEMORY
    return (
        facts.step.z > 10 and facts.next_step.z < 3.5 and facts.gap > 3 * facts.se and before_memory
    )


@case.story
def story(facts: Facts) -> list[str]:
    step = facts.step
    return [
        f"Demand in {step.district} moved by {step.size:+.0f} orders on night {step.night}, which "
        f"is {step.z:.0f} standard errors. The best step in any other district is only "
        f"{facts.next_step.z:.1f}, as chance would give.",
        "Plot each district's forecast errors against the night. They scatter around 0 until the "
        "change, and then stay on one side while the fit slowly catches up. The orders themselves "
        "mislead: they also jump when a district's subsidies do, which the model expects. And a "
        "district can have large errors only because it is always noisy.",
        f"Training on the last 60 nights gains {facts.gap:.1f} in log density, with a standard "
        f"error of {facts.se:.1f}. More data helps only while it comes from the same world.",
    ]
