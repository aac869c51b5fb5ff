"""Lab 8's open case: LOO for four models, within a budget of refits."""

import warnings
from dataclasses import dataclass

import numpy as np

import reference
from autograder.rule import Array, Expected, Findings, Near, OpenCase
from labkit.lab08_case import BUDGET, MODELS, PRIOR_A, PRIOR_D, PRIOR_V, USUAL_SALES, Study, my_case

K_LIMIT = 0.7
LEAD = 2  # at least, of the best model over the next
NO_K_BETWEEN = 0.55, 0.8  # so that another tail fit flags the same days
# The stated 0.5 allows for rounding. The days that need no refit add at most SHORTCUT_ERROR.
SHORTCUT_ERROR = 0.25
WITHIN = 0.5 + SHORTCUT_ERROR
# The stated 0.1 allows for rounding. Another tail fit moves a PSIS score by at most TAIL_ERROR.
TAIL_ERROR = 0.2
PSIS_WITHIN = 0.1 + TAIL_ERROR


@dataclass(frozen=True)
class Scores:
    """One model's scores for each day."""

    model: str
    exact: Array
    psis: Array
    k: Array

    @property
    def flagged(self) -> list[int]:
        return [int(place) + 1 for place in np.flatnonzero(self.k > K_LIMIT)]

    def repaired(self, limit: float = K_LIMIT) -> float:
        return float(np.where(self.k > limit, self.exact, self.psis).sum())


@dataclass(frozen=True)
class Facts:
    recommended: Scores
    best: Scores
    lead: float  # over the second best
    lead_se: float


def regression(study: Study, model: str) -> reference.Regression:
    X, unit = study._inputs[model], study._unit
    centre = np.eye(X.shape[1])[0] * USUAL_SALES * unit
    prior = reference.NormalInverseGamma(centre, PRIOR_V, PRIOR_A, PRIOR_D * unit**2)
    return reference.fit_arrays(X, study.sales, prior)


def scores(study: Study, model: str, exact: Array) -> Scores:
    with warnings.catch_warnings(action="ignore"):  # high values of k are the point
        shortcut = reference.psis_loo(study._saved_loglik(model), r_eff=1)
    return Scores(model, exact, shortcut.pointwise, shortcut.pareto_k)


def analyse(study: Study) -> Facts:
    exact = {model: reference.exact_loo(regression(study, model)).pointwise for model in MODELS}
    best, second = sorted(MODELS, key=lambda model: -exact[model].sum())[:2]
    gaps = exact[best] - exact[second]
    return Facts(
        scores(study, study.recommended, exact[study.recommended]),
        scores(study, best, exact[best]),
        lead=float(gaps.sum()),
        lead_se=float(np.sqrt(len(gaps)) * gaps.std(ddof=1)),
    )


case = OpenCase("Your case: four models, eight refits", my_case, analyse)


# A student's labkit holds every refit and every input, so it cannot keep the exact scores or the
# odd days from them. Each check therefore also asks for a score that only PSIS gives.
@case.check(1)
def test_flagged(facts: Facts, found: Findings) -> Expected:
    """The recommended model's PSIS score, with the days that it flags"""
    return {
        "recommended_psis": Near(facts.recommended.psis.sum(), within=PSIS_WITHIN),
        "flagged": set(facts.recommended.flagged),
    }


@case.check(2)
def test_recommended(facts: Facts, found: Findings) -> Expected:
    """The recommended model's PSIS score, with its exact score"""
    return {
        "recommended_psis": Near(facts.recommended.psis.sum(), within=PSIS_WITHIN),
        "recommended_elpd": Near(facts.recommended.exact.sum(), within=WITHIN),
    }


@case.check(3)
def test_best(facts: Facts, found: Findings) -> Expected:
    """The best model, with its PSIS score and its exact score"""
    return {
        "best": facts.best.model,
        "best_psis": Near(facts.best.psis.sum(), within=PSIS_WITHIN),
        "best_elpd": Near(facts.best.exact.sum(), within=WITHIN),
    }


def refits_repair(one: Scores) -> bool:
    low, high = NO_K_BETWEEN
    return bool(
        not np.any((low < one.k) & (one.k < high))
        and one.psis.sum() - one.exact.sum() > 2 * WITHIN
        and abs(one.repaired() - one.exact.sum()) < SHORTCUT_ERROR
    )


@case.clear_cut
def refits_decide(facts: Facts) -> bool:
    return facts.lead > LEAD and refits_repair(facts.recommended) and refits_repair(facts.best)


@case.story
def story(facts: Facts) -> list[str]:
    sold, best = facts.recommended, facts.best
    worst = int(np.argmax(sold.psis - sold.exact))
    days = ", ".join(map(str, sold.flagged))
    return [
        f"PSIS gave {sold.model}, the recommended model, a score of {sold.psis.sum():.1f}, but "
        f"flagged days {days}. Refitting those brings it down to {sold.exact.sum():.1f}. Day "
        f"{worst + 1} alone falls from {sold.psis[worst]:.1f} to {sold.exact[worst]:.1f}.",
        "On each flagged day one of the model's inputs lay far outside its usual range. The full "
        "fit bent to pass through that day, and no reweighting of its draws could forget it.",
        f"The best model was {best.model}, with {best.psis.sum():.1f} by PSIS and "
        f"{best.exact.sum():.1f} after refits. It leads the next by {facts.lead:.1f}, with a "
        f"paired standard error of {facts.lead_se:.1f}: getting LOO right removes the error of "
        "computing it, and not the uncertainty from having only 30 days.",
        f"The four models had more flagged days than your {BUDGET} refits. But PSIS flatters a "
        "flagged day, so a model that is already behind needs no refit. Repair the leader, rank "
        "again, and stop when the leader has no flagged day left.",
    ]
