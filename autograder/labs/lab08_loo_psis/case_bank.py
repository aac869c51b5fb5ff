"""The studies from which Lab 8's cases are dealt. `bayeslab bank lab08` writes them."""

from typing import Any

import numpy as np

import reference
from autograder.rule import Generator
from labkit.lab08_case import BUDGET, DAYS, MODELS, USUAL_SALES, study_of
from reference.comparison.cross_validation import left_out_predictive

from .case_solutions import leaders_first, screening
from .test_case import LEAD, SHORTCUT_ERROR, analyse, case, regression, scores

INPUTS = 8


def simulated(rng: Generator) -> dict[str, Any]:
    """Each input is extreme on one day, when its effect on sales has long stopped growing."""
    inputs = rng.normal(size=(DAYS, INPUTS)).clip(-1.8, 1.8)
    effects = rng.uniform(0.5, 1.1, INPUTS) * rng.choice([-1, 1], INPUTS)
    response = inputs @ effects + rng.normal(size=DAYS)
    inputs[range(INPUTS), range(INPUTS)] = rng.uniform(15, 40, INPUTS)
    uses = [[True, *(rng.permutation(INPUTS) < rng.integers(2, 5))] for _ in MODELS]
    return {
        "inputs": np.int16(100 * inputs),
        "response": np.int16(1000 * response / response.std()),
        "uses": np.array(uses),
        "forecasts": np.zeros((len(MODELS), DAYS, 2), np.float32),
    }


@case.bank(size=44)
def entry(rng: Generator) -> dict[str, Any] | None:
    made = simulated(rng)
    study = study_of(made, list(MODELS), np.arange(DAYS), 1)
    fits = [regression(study, model) for model in MODELS]
    exact = [reference.exact_loo(fit).pointwise for fit in fits]
    second, most = np.sort(np.sum(exact, axis=1))[-2:]
    if most < second + LEAD or made["uses"][:, 1:].sum() < BUDGET + 2:
        return None  # cheaply, before any draws are made
    for place, fit in enumerate(fits):
        forecast = left_out_predictive(fit)
        made["forecasts"][place] = np.column_stack(
            [forecast.location - USUAL_SALES, forecast.scale]
        )
    # The model that PSIS ranks first goes first, and so is the one recommended.
    every = [scores(study, model, one) for model, one in zip(MODELS, exact, strict=True)]
    order = np.argsort([-one.psis.sum() for one in every])
    made |= {name: made[name][order] for name in ("uses", "forecasts")}
    every = [every[place] for place in order]
    totals = np.array([one.exact.sum() for one in every])
    best = int(totals.argmax())
    study = study_of(made, list(MODELS), np.arange(DAYS), 1)
    if best == 0 or sum(len(one.flagged) for one in every) < BUDGET + 2:
        return None
    if not case.is_clear_cut(analyse(study)):
        return None
    # A more careful student, who refits from k = 0.5, must do as well.
    if any(abs(every[i].repaired(0.5) - totals[i]) > SHORTCUT_ERROR for i in (0, best)):
        return None
    for route in (leaders_first, screening):
        try:
            found = route(study, rng)
        except ValueError:  # it ran out of refits
            return None
        errors = np.array([found["recommended_elpd"], found["best_elpd"]]) - totals[[0, best]]
        if found["best"] != MODELS[best] or np.abs(errors).max() > SHORTCUT_ERROR:
            return None
    return made
