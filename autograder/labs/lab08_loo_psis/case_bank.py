"""The studies from which Lab 8's cases are dealt. `bayeslab bank lab08` writes them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import reference
from autograder.rule import Generator
from labkit.lab08_case import BUDGET, DAYS, MODELS, USUAL_SALES, Study, study_of
from reference.comparison.cross_validation import left_out_predictive

from .case_solutions import unsmoothed, waic
from .test_case import (
    LEAD,
    PSIS_WITHIN,
    SHORTCUT_ERROR,
    TAIL_ERROR,
    Scores,
    analyse,
    case,
    refits_repair,
    regression,
    scores,
)

ODD_INPUTS = 8
RUNS = 40  # of the sampler, among which to look for draws that make a model clear-cut
RUNNERS_UP_KEPT = 0.25  # so that the best model is about as often third by PSIS as second


def simulated(rng: Generator) -> dict[str, Any]:
    """All inputs but the first are extreme on one day, when their effect has long levelled off."""
    inputs = rng.normal(size=(DAYS, 1 + ODD_INPUTS)).clip(-1.8, 1.8)
    effects = np.r_[rng.uniform(2, 4), rng.uniform(0.3, 1.1, ODD_INPUTS)]
    response = inputs @ (effects * rng.choice([-1, 1], len(effects))) + rng.normal(size=DAYS)
    # How extreme varies widely, so that PSIS flatters by no usual amount that one could add on.
    extremes = np.exp(rng.uniform(np.log(20), np.log(200))) * rng.uniform(0.6, 1.6, ODD_INPUTS)
    np.fill_diagonal(inputs[:, 1:], extremes)
    # A model without the first input falls so far behind that it needs no refit.
    # The other three have few enough odd inputs that the budget can repair them all.
    first, odd = [True, True, True, False], [2, *rng.integers(2, 4, 2), rng.integers(4, 6)]
    uses = [
        [True, one, *(rng.permutation(ODD_INPUTS) < count)]
        for one, count in zip(first, odd, strict=True)
    ]
    return {
        "inputs": np.int16(100 * inputs),
        "response": np.int16(1000 * response / response.std()),
        "uses": np.array(uses),
        "forecasts": np.zeros((len(MODELS), DAYS, 2), np.float32),
        "runs": rng.integers(2**15, size=len(MODELS), dtype=np.uint16),
    }


@case.bank(size=44)
def entry(rng: Generator) -> dict[str, Any] | None:
    made = simulated(rng)
    study = _as_stored(made)
    fits = [regression(study, model) for model in MODELS]
    exact = [reference.exact_loo(fit).pointwise for fit in fits]
    second, most = np.sort(np.sum(exact, axis=1))[-2:]
    if most < second + LEAD:
        return None  # cheaply, before any draws are made
    for place, fit in enumerate(fits):
        forecast = left_out_predictive(fit)
        made["forecasts"][place] = np.column_stack(
            [forecast.location - USUAL_SALES, forecast.scale]
        )
    every = [scores(study, model, one) for model, one in zip(MODELS, exact, strict=True)]
    sold, runner_up, *_ = np.argsort([-one.psis.sum() for one in every]).tolist()
    best = int(np.argmax(np.sum(exact, 1)))
    if best == sold or (best == runner_up and rng.random() > RUNNERS_UP_KEPT):
        return None
    for place in (sold, best):
        for _ in range(RUNS):
            if _needs_psis(_as_stored(made), every[place]):
                break
            made["runs"][place] += 1
            every[place] = scores(_as_stored(made), MODELS[place], exact[place])
        else:
            return None
    # The model that PSIS ranks first goes first, and so is the one recommended.
    order = np.argsort([-one.psis.sum() for one in every])
    made |= {name: made[name][order] for name in ("uses", "forecasts", "runs")}
    enough = sum(len(one.flagged) for one in every) >= BUDGET + 2
    return made if order[0] == sold and enough and _routes_agree(_as_stored(made), rng) else None


def _as_stored(made: dict[str, Any]) -> Study:
    return study_of(made, list(MODELS), np.arange(DAYS), 1)


def _needs_psis(study: Study, one: Scores) -> bool:
    """Neither raw weights nor WAIC pass for it. A student who refits from k = 0.5 does as well."""
    if not refits_repair(one) or abs(one.repaired(0.5) - one.exact.sum()) > SHORTCUT_ERROR:
        return False
    loglik = study._saved_loglik(one.model)
    gaps = [other(loglik).sum() - one.psis.sum() for other in (unsmoothed, waic)]
    return bool(np.abs(gaps).min() > PSIS_WITHIN + 0.05)


def _routes_agree(study: Study, rng: Generator) -> bool:
    facts = analyse(study)
    both = facts.recommended, facts.best
    try:
        findings = [route.method(study, rng) for route in case.sound_routes]
    except ValueError:  # one ran out of refits
        return False
    return case.is_clear_cut(facts) and all(
        (found["best"], found["flagged"]) == (facts.best.model, facts.recommended.flagged)
        and _error(found, "elpd", [one.exact.sum() for one in both]) < SHORTCUT_ERROR
        and _error(found, "psis", [one.psis.sum() for one in both]) < TAIL_ERROR
        for found in findings
    )


def _error(found: Mapping[str, Any], kind: str, right: list[float]) -> float:
    return float(
        np.abs(np.subtract([found[f"recommended_{kind}"], found[f"best_{kind}"]], right)).max()
    )
