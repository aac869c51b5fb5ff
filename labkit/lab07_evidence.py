"""The scores of a model that Lab 7 turns into weights."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from labkit.design import Array, chapter_prior, design_matrix


def waic_elpd(y: ArrayLike, mu: Array, sigma: Array) -> float:
    """WAIC's estimate of elpd, from the fitted nights' orders and draws of mu and sigma."""
    sd = sigma[:, None]
    loglik = -0.5 * ((np.asarray(y, float) - mu) / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi))
    top = loglik.max(axis=0)
    lppd = top + np.log(np.exp(loglik - top).mean(axis=0))
    return float(np.sum(lppd - loglik.var(axis=0, ddof=1)))


def log_marginal_likelihood(days: pd.DataFrame, model: str) -> float:
    """The log density that the model's prior predictive distribution gives to all these orders."""
    X, (b0, V0, a0, d0) = design_matrix(days, model), chapter_prior(model)
    shape = d0 / a0 * (np.eye(len(X)) + X @ V0 @ X.T)
    predictive: Any = stats.multivariate_t  # its type hints refuse a fractional df
    return float(predictive(X @ b0, shape, df=2 * a0).logpdf(days["orders"].to_numpy()))


def training_loo(model: str) -> Array:
    """The exact leave-one-out log density of each of the first 165 nights.

    They are stored, not computed, because computing them is a task of Lab 8.
    """
    with np.load(Path(__file__).with_suffix(".npz")) as stored:
        return np.asarray(stored[model], float)
