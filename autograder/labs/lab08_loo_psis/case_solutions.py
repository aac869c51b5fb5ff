"""Sound and wrong routes through Lab 8's case."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

import reference
from autograder.rule import Array, Generator
from labkit.lab08_case import BUDGET, DAYS, DRAWS, MODELS, Study
from labkit.pareto import fit_pareto

from .test_case import K_LIMIT, case

Found = dict[str, Any]
Shortcut = Callable[[Array], tuple[Array, Array]]  # from a log likelihood to scores, and their k


def smoothed(loglik: Array) -> tuple[Array, Array]:
    with warnings.catch_warnings(action="ignore"):
        result = reference.psis_loo(loglik, r_eff=1)
    return result.pointwise.copy(), result.pareto_k


def raw(loglik: Array) -> tuple[Array, Array]:
    """Only days whose log likelihood varies much get a tail fit, to their top 5% of weights."""
    k = np.zeros(DAYS)
    for place in np.flatnonzero(loglik.var(axis=0) > 0.3):
        top = np.exp(np.sort(-loglik[:, place])[-DRAWS // 20 - 1 :])
        k[place] = fit_pareto(top[1:] - top[0])[0]
    return np.log(DRAWS) - special.logsumexp(-loglik, axis=0), k


def refitted(study: Study, model: str, place: int) -> float:
    return float(study.refit(model, place + 1).logpdf(study.sales[place]))


def report(study: Study, scores: dict[str, Array], k: Array) -> Found:
    best = max(scores, key=lambda model: scores[model].sum())
    return {
        "flagged": (np.flatnonzero(k > K_LIMIT) + 1).tolist(),
        "recommended_elpd": float(scores[study.recommended].sum()),
        "best": best,
        "best_elpd": float(scores[best].sum()),
    }


def repairing(
    study: Study,
    shortcut: Shortcut = smoothed,
    repair: Callable[[Study, str, int], float] | None = refitted,
    rounds: int = len(MODELS),
) -> Found:
    """Repairs the recommended model, and then whichever leads, until the leader is repaired."""
    study = replace(study, spent=set())
    results = {model: shortcut(loglik) for model, loglik in study.loglik.items()}
    scores, leader = {model: pair[0] for model, pair in results.items()}, study.recommended
    for _ in range(rounds):
        for place in np.flatnonzero(results[leader][1] > K_LIMIT).tolist():
            if repair and (leader, place + 1) not in study.spent:
                scores[leader][place] = repair(study, leader, place)
        leader = max(scores, key=lambda model: scores[model].sum())
    return report(study, scores, results[study.recommended][1])


@case.sound(sampler=True)
def leaders_first(study: Study, rng: Generator) -> Found:
    """PSIS, with refits for whichever model leads"""
    return repairing(study)


@case.sound(sampler=True)
def screening(study: Study, rng: Generator) -> Found:
    """Raw weights, screened by the variance of the log likelihood"""
    return repairing(study, raw)


@case.sound(sampler=True)
def several_budgets(study: Study, rng: Generator) -> Found:
    """WAIC for the quiet days, and a refit for every other, over several budgets"""
    scores = {}
    for model, loglik in study.loglik.items():
        penalty, account = loglik.var(axis=0), replace(study, spent=set())
        scores[model] = special.logsumexp(loglik, axis=0) - np.log(DRAWS) - penalty
        for place in np.argsort(penalty)[-BUDGET:]:
            scores[model][place] = refitted(account, model, place)
    return report(study, scores, smoothed(study.loglik[study.recommended])[1])


@case.wrong(
    "Where k is above 0.7, the smoothed estimate cannot be trusted. Replace it by the score of a "
    "refit.",
    sampler=True,
)
def no_refits(study: Study, rng: Generator) -> Found:
    """PSIS is trusted on every day"""
    return repairing(study, repair=None)


@case.wrong(
    "The model that takes the lead has flagged days of its own, and they flatter it too.",
    sampler=True,
)
def one_model_repaired(study: Study, rng: Generator) -> Found:
    """Only the recommended model is repaired"""
    return repairing(study, rounds=1)


@case.wrong(
    "Leaving a flagged day out of the sum removes the hardest question from the test. Every model "
    "must be scored on all 30 days.",
    sampler=True,
)
def dropping(study: Study, rng: Generator) -> Found:
    """Flagged days are left out of the sum"""
    return repairing(study, repair=lambda study, model, place: 0)


@case.wrong(sampler=True)
def from_zero(study: Study, rng: Generator) -> Found:
    """Positions are taken for days"""

    def day_before(study: Study, model: str, place: int) -> float:
        return refitted(replace(study, spent=set()), model, (place - 1) % DAYS)

    found = repairing(study, repair=day_before)
    return found | {"flagged": [day - 1 for day in found["flagged"]]}
