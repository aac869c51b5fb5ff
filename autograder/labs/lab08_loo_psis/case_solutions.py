"""Sound and wrong routes through Lab 8's case."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special, stats

import reference
from autograder.rule import Array, Generator
from labkit.lab08_case import DAYS, DRAWS, MODELS, PRIOR_A, Study
from labkit.pareto import fit_pareto

from .test_case import K_LIMIT, case

Found = dict[str, Any]
Daily = dict[str, Array]  # each model's score for each day
Shortcut = Callable[[Array], tuple[Array, Array]]  # from a log likelihood to scores, and their k


def smoothed(loglik: Array) -> tuple[Array, Array]:
    with warnings.catch_warnings(action="ignore"):
        result = reference.psis_loo(loglik, r_eff=1)
    return result.pointwise, result.pareto_k


def by_likelihood(excesses: Array) -> tuple[float, float]:
    """The Pareto fit of highest likelihood, on a grid of k / scale."""
    ratios = np.geomspace(0.01, 100, 100) / np.median(excesses)
    shapes = np.log1p(np.outer(ratios, excesses)).mean(axis=1)
    best = np.argmax(np.log(ratios / shapes) - shapes)
    return shapes[best], shapes[best] / ratios[best]


def with_tail(length: int, fit: Callable[[Array], tuple[float, float]]) -> Shortcut:
    """Another PSIS. Days whose log likelihood varies little keep their raw weights."""

    def shortcut(loglik: Array) -> tuple[Array, Array]:
        scores, k = unsmoothed(loglik), np.zeros(DAYS)
        for place in np.flatnonzero(loglik.var(axis=0) > 0.3):
            weights = np.exp(np.sort(-loglik[:, place]))
            smooth, cutoff = weights.copy(), weights[-length - 1]
            k[place], scale = fit(weights[-length:] - cutoff)
            excesses = scale * special.boxcox(length / np.arange(length - 0.5, 0, -1), k[place])
            smooth[-length:] = np.minimum(cutoff + excesses, weights[-1])
            scores[place] = np.log(np.sum(smooth / weights) / smooth.sum())
        return scores, k

    return shortcut


def unsmoothed(loglik: Array) -> Array:
    return np.asarray(np.log(DRAWS) - special.logsumexp(-loglik, axis=0))


def waic(loglik: Array) -> Array:
    return np.asarray(np.log(np.exp(loglik).mean(axis=0)) - loglik.var(axis=0))


def refitted(study: Study, model: str, place: int) -> float:
    return float(study.refit(model, place + 1).logpdf(study.sales[place]))


def report(study: Study, shortcuts: dict[str, tuple[Array, Array]], scores: Daily) -> Found:
    sold, best = study.recommended, max(scores, key=lambda model: scores[model].sum())
    return {
        "flagged": (np.flatnonzero(shortcuts[sold][1] > K_LIMIT) + 1).tolist(),
        "recommended_psis": float(shortcuts[sold][0].sum()),
        "recommended_elpd": float(scores[sold].sum()),
        "best": best,
        "best_psis": float(shortcuts[best][0].sum()),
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
    scores, leader = {model: pair[0].copy() for model, pair in results.items()}, study.recommended
    for _ in range(rounds):
        for place in np.flatnonzero(results[leader][1] > K_LIMIT).tolist():
            if repair and (leader, place + 1) not in study.spent:
                scores[leader][place] = repair(study, leader, place)
        leader = max(scores, key=lambda model: scores[model].sum())
    return report(study, results, scores)


@case.sound(sampler=True)
def leaders_first(study: Study, rng: Generator) -> Found:
    """PSIS, with refits for whichever model leads"""
    return repairing(study)


@case.sound(sampler=True)
def screening(study: Study, rng: Generator) -> Found:
    """A tail of 5% fitted by maximum likelihood, on days whose log likelihood varies much"""
    return repairing(study, with_tail(DRAWS // 20, by_likelihood))


@case.sound(sampler=True)
def long_tail(study: Study, rng: Generator) -> Found:
    """A tail of 20%, fitted by the lab's own routine"""
    return repairing(study, with_tail(DRAWS // 5, fit_pareto))


def without_psis(study: Study, stand_in: Callable[[Array], Array] | None) -> Found:
    """All that labkit's private fields give: every exact score, and the days with an odd input."""
    scores, results = {}, {}
    for model in MODELS:
        forecasts = stats.t(2 * PRIOR_A + DAYS - 1, *study._forecasts[model].T)
        scores[model] = forecasts.logpdf(study._response) - np.log(study._unit)
        odd = np.abs(study._inputs[model]).max(axis=1) > 10
        results[model] = stand_in(study.loglik[model]) if stand_in else scores[model], odd
    return report(study, results, scores)


@case.wrong(sampler=True)
def private_fields(study: Study, rng: Generator) -> Found:
    """Every refit is read off labkit, and PSIS is never run"""
    return without_psis(study, None)


@case.wrong(sampler=True)
def waic_for_psis(study: Study, rng: Generator) -> Found:
    """WAIC is reported as the PSIS score"""
    return without_psis(study, waic)


@case.wrong(
    "Raw weights are not yet PSIS. Smooth each day's tail before you score it.", sampler=True
)
def raw_for_psis(study: Study, rng: Generator) -> Found:
    """The score from raw weights is reported as the PSIS score"""
    return without_psis(study, unsmoothed)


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
