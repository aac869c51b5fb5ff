"""Other nights that Lab 5's platform might have had, each set with the models fitted afresh."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special, stats

from labkit.design import Array, chapter_prior, design_matrix
from labkit.model import fit


def regenerate(
    days: pd.DataFrame, truth: str, models: Sequence[str], count: int, rng: np.random.Generator
) -> dict[str, Array]:
    """Each model's pointwise elpd, of shape (count, nights), in `count` simulated data sets.

    The weather and the calendar stay as they are. The orders are new, and come from the model
    `truth` with its parameters fixed at their estimates.
    """
    fitted = fit(days, truth)
    means = design_matrix(days, truth) @ fitted.b
    orders = means + np.sqrt(fitted.d / fitted.a) * rng.standard_normal((count, len(days)))
    return {model: _limit_of_waic(days, model, orders) for model in models}


def _limit_of_waic(days: pd.DataFrame, model: str, orders: Array) -> Array:
    """What endless draws would give for each row of `orders`. Only this family has a formula."""
    X, posterior = design_matrix(days, model), fit(days, model)
    b0, _, _, d0 = chapter_prior(model)
    hat, surprise = X @ posterior.V @ X.T, orders - X @ b0
    residuals, leverage, a = surprise - surprise @ hat, np.diag(hat), posterior.a
    d = d0 + np.sum(surprise * residuals, axis=1, keepdims=True) / 2
    u = residuals**2 / d
    density = stats.t.logpdf(residuals, 2 * a, scale=np.sqrt(d / a * (1 + leverage)))
    from_sigma = (special.polygamma(1, a) + a * u**2 - 2 * u) / 4
    return np.asarray(density - from_sigma - a * u * leverage - leverage**2 / 2)
