"""Sound and wrong routes through Lab 9's case."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

import reference
from autograder.rule import Array, Generator
from labkit.lab09 import autocovariances
from labkit.lab09_case import KITCHENS, Kitchens, Sweep

from .test_case import EXCESS, PLAIN, Facts, Normal, analyse, case, limit

Found = dict[str, Any]
SIZE = KITCHENS + 1


def verdict(exact: Normal, limits: dict[str, Normal], costs: dict[str, float]) -> Found:
    def sizes(name: str) -> dict[str, float]:
        return {kind: gap.max() / PLAIN[kind] for kind, gap in limits[name].gaps(exact).items()}

    broken = max(limits, key=lambda name: max(sizes(name).values()))
    slowest = max(costs, key=lambda name: costs[name])
    return {
        "bound": exact.bound,
        "broken": broken,
        "fault": next((kind for kind, size in sizes(broken).items() if size > 0.5), "means"),
        "broken_bound": limits[broken].bound,
        "slowest": slowest,
        "sweeps_per_draw": costs[slowest],
    }


def chains(
    sweep: Callable[[Array, Generator], Array], shape: tuple[int, int], rng: Generator
) -> Array:
    """Of this (chain, draw) shape, after a warm-up."""
    states = [rng.normal(20, 5, (shape[0], SIZE))]
    for _ in range(200 + shape[1]):
        states.append(sweep(states[-1], rng))
    return np.stack(states[-shape[1] :], axis=1)


def moments(draws: Array) -> Normal:
    pooled = draws.reshape(-1, SIZE)
    return Normal(pooled.mean(axis=0), np.cov(pooled.T))


@case.sound(sampler=True)
def regressing(kitchens: Kitchens, rng: Generator) -> Found:
    """Each sweep is learnt by regression on single steps, and set against linear algebra"""
    sizes, totals = np.array([(len(y), y.sum()) for y in kitchens.groups]).T
    effects = np.column_stack([np.eye(KITCHENS), -np.ones(KITCHENS)])
    own = np.append(kitchens.lam * sizes, 1 / kitchens.prior["v0"])
    covariance = np.linalg.inv(np.diag(own) + kitchens.omega * effects.T @ effects)
    linear = np.append(kitchens.lam * totals, kitchens.prior["m0"] / kitchens.prior["v0"])
    X = np.column_stack([rng.normal(20, 1000, (80_000, SIZE)), np.ones(80_000)])
    limits, costs = {}, {}
    for name, sweep in kitchens.samplers.items():
        after = sweep(X[:, :SIZE], rng)
        fitted = np.linalg.solve(X.T @ X, X.T @ after)
        noise = np.linalg.cholesky(np.cov((after - X @ fitted).T)).T
        limits[name], costs[name] = limit(Sweep(fitted[:SIZE], fitted[SIZE], noise))
    return verdict(Normal(covariance @ linear, covariance.astype(float)), limits, costs)


@case.sound(sampler=True)
def running(kitchens: Kitchens, rng: Generator) -> Found:
    """Long runs, with the samplers' own majority for the truth"""
    runs = {name: chains(sweep, (100, 400), rng) for name, sweep in kitchens.samplers.items()}
    limits = {name: moments(draws) for name, draws in runs.items()}
    majority = Normal(
        np.median([one.mean for one in limits.values()], axis=0),
        np.median([one.covariance for one in limits.values()], axis=0),
    )
    gammas = {name: autocovariances(draws[..., -1]) for name, draws in runs.items()}
    costs = {name: 2 * gamma.sum() / gamma[0] - 1 for name, gamma in gammas.items()}
    found = verdict(majority, limits, costs)
    bounds = {name: np.quantile(draws @ EXCESS, 0.95) for name, draws in runs.items()}
    quickest = min(set(costs) - {found["broken"]}, key=lambda name: costs[name])
    longer = chains(kitchens.samplers[found["slowest"]], (30, 5000), rng)[..., -1]
    return found | {
        "bound": round(bounds[quickest], 1),
        "broken_bound": round(bounds[found["broken"]], 1),
        "sweeps_per_draw": round(longer.size / reference.ess_mean(longer)),
    }


def right(facts: Facts) -> Found:
    return verdict(facts.exact, facts.limits, facts.costs)


@case.wrong(
    "A slow sampler has the worst R-hat and ESS, and may still be right. A broken one may converge "
    "quickly, to the wrong distribution. Compare each with the posterior itself."
)
def blaming_the_slowest(kitchens: Kitchens, rng: Generator) -> Found:
    """The sampler with the worst diagnostics is blamed"""
    facts = analyse(kitchens)
    return right(facts) | {"broken": facts.slowest, "broken_bound": facts.exact.bound}


@case.wrong(
    "The overall mean is uncertain too, and moves with theta1. Subtract it draw by draw, and then "
    "take the quantile."
)
def separate_draws(kitchens: Kitchens, rng: Generator) -> Found:
    """The bound treats theta1 and mu as independent"""
    facts = analyse(kitchens)

    def bound(one: Normal) -> float:
        return float(EXCESS @ one.mean + special.ndtri(0.95) * np.hypot(*one.sd[[0, -1]]))

    bounds = {"bound": bound(facts.exact), "broken_bound": bound(facts.limits[facts.broken])}
    return right(facts) | bounds


@case.wrong("In the long-run variance, every lag but 0 counts twice.")
def lags_once(kitchens: Kitchens, rng: Generator) -> Found:
    """Each lag is counted once"""
    found = right(analyse(kitchens))
    return found | {"sweeps_per_draw": (found["sweeps_per_draw"] + 1) / 2}


@case.wrong(sampler=True)
def short_runs(kitchens: Kitchens, rng: Generator) -> Found:
    """One run of 200 draws is taken as exact"""
    runs = {name: chains(sweep, (1, 200), rng) for name, sweep in kitchens.samplers.items()}
    limits = {name: moments(draws) for name, draws in runs.items()}
    gammas = {name: autocovariances(draws[..., -1]) for name, draws in runs.items()}
    costs = {name: 2 * gamma.sum() / gamma[0] - 1 for name, gamma in gammas.items()}
    return verdict(next(iter(limits.values())), limits, costs)
