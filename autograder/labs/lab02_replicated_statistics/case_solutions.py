"""Sound and wrong routes through Lab 2's case."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from autograder.rule import Array, Generator
from labkit.design import design_matrix
from labkit.lab02_case import FAULTS
from labkit.model import fit

from .test_case import LEVEL, STATED, case, size_of

Found = dict[str, Any]


def classical_scores(nights: pd.DataFrame) -> dict[str, float]:
    """Other statistics than the sizes, from least squares. Each is about N(0, 1) with no fault."""
    X, y = design_matrix(nights), nights["orders"].to_numpy(float)
    left = y - X @ np.linalg.lstsq(X, y, rcond=None)[0]
    pairs = {
        "echo": (left[1:], left[:-1]),
        "growth": (left, np.arange(len(y))),
        "hangover": (left[1:], -nights["subsidy"].to_numpy()[:-1]),
        "heat": (np.abs(left), nights["temp_c"].to_numpy()),
    }
    scores = {fault: np.corrcoef(*pair)[0, 1] * np.sqrt(len(y)) for fault, pair in pairs.items()}
    kurtosis = np.mean(left**4) / np.mean(left**2) ** 2 - 3
    return scores | {"surges": kurtosis * np.sqrt(len(y) / 24)}


def replicated(nights: pd.DataFrame, rng: Generator) -> tuple[Array, Array]:
    """The real residuals, and the replicates'."""
    posterior = fit(nights)
    fitted = design_matrix(nights) @ posterior.b
    means, sigma = posterior.draw_means(nights, STATED, rng)
    copies = means + sigma[:, None] * rng.standard_normal(means.shape)
    return nights["orders"].to_numpy() - fitted, copies - fitted


def report(fault: str, nights: pd.DataFrame, real: Array, copies: Array, level: float) -> Found:
    limit = np.quantile(size_of(fault, nights, copies), level)
    return {"fault": fault, "size": size_of(fault, nights, real).round(), "limit": limit.round(1)}


def ranked(nights: pd.DataFrame) -> list[str]:
    scores = classical_scores(nights)
    return sorted(FAULTS, key=lambda fault: -scores[fault])


@case.sound()
def correlations(nights: pd.DataFrame, rng: Generator) -> Found:
    """Correlations and kurtosis of least-squares residuals, and then replicates"""
    return report(ranked(nights)[0], nights, *replicated(nights, rng), LEVEL)


@case.sound(sampler=True)
def p_values(nights: pd.DataFrame, rng: Generator) -> Found:
    """The p-value of each size, with replicates from their joint Student-t"""
    posterior, X = fit(nights), design_matrix(nights)
    shape = posterior.d / posterior.a * (np.eye(len(X)) + X @ posterior.V @ X.T)
    copies = stats.multivariate_t(shape=shape, df=round(2 * posterior.a)).rvs(STATED, rng)
    real = nights["orders"].to_numpy() - X @ posterior.b
    fault = min(
        FAULTS, key=lambda f: np.mean(size_of(f, nights, copies) >= size_of(f, nights, real))
    )
    return report(fault, nights, real, copies, LEVEL)


@case.wrong("Only 5% of the replicates exceed the limit, so it is their 95% quantile.")
def lower_tail(nights: pd.DataFrame, rng: Generator) -> Found:
    """The limit is the 5% quantile"""
    return report(ranked(nights)[0], nights, *replicated(nights, rng), 1 - LEVEL)


@case.wrong(
    "The orders also move with the weather, weekends and subsidies. Subtract the fitted means "
    "before you measure a size."
)
def raw_orders(nights: pd.DataFrame, rng: Generator) -> Found:
    """Sizes are measured on the orders, not the residuals"""
    real, copies = replicated(nights, rng)
    fitted = nights["orders"].to_numpy() - real
    fault = ranked(nights)[0]
    fitted -= fitted.mean() * (fault == "echo")  # or no order would be negative
    return report(fault, nights, real + fitted, copies + fitted, LEVEL)


@case.wrong()
def two_sided(nights: pd.DataFrame, rng: Generator) -> Found:
    """The limit is the top of a central 95% interval"""
    return report(ranked(nights)[0], nights, *replicated(nights, rng), (1 + LEVEL) / 2)


@case.wrong()
def runner_up(nights: pd.DataFrame, rng: Generator) -> Found:
    """The second most suspicious fault is named"""
    return report(ranked(nights)[1], nights, *replicated(nights, rng), LEVEL)
