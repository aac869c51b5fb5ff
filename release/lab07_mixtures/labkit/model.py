"""The chapter's regression of nightly orders, for the labs that build on it.

orders ~ N(X beta, sigma^2),  beta | sigma^2 ~ N(b, sigma^2 V),  1 / sigma^2 ~ Gamma(a, rate d)
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from labkit.design import Array, chapter_prior, design_matrix


@dataclass(frozen=True)
class Posterior:
    """The exact posterior of one model."""

    model: str
    b: Array
    V: Array
    a: float
    d: float

    def draw(self, n_draws: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Independent draws: beta of shape (n_draws, terms) and sigma of shape (n_draws,)."""
        sigma = np.sqrt(self.d / rng.gamma(self.a, size=n_draws))
        noise = rng.standard_normal((n_draws, len(self.b))) @ np.linalg.cholesky(self.V).T
        return self.b + sigma[:, None] * noise, sigma

    def draw_means(
        self, days: pd.DataFrame, n_draws: int, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Draws of each day's mean, of shape (n_draws, days), and of sigma, (n_draws,)."""
        beta, sigma = self.draw(n_draws, rng)
        return beta @ design_matrix(days, self.model).T, sigma

    def predictive(self, days: pd.DataFrame) -> Any:
        """The exact Student-t distribution of each day's orders, as a `scipy.stats` object."""
        X = design_matrix(days, self.model)
        scale = np.sqrt(self.d / self.a * (1 + np.sum(X @ self.V * X, axis=1)))
        return stats.t(2 * self.a, X @ self.b, scale)


def fit(days: pd.DataFrame, model: str = "quadratic") -> Posterior:
    """Update the chapter's prior with these days."""
    X, y = design_matrix(days, model), days["orders"].to_numpy(float)
    b0, V0, a0, d0 = chapter_prior(model)
    precision0 = np.linalg.inv(V0)
    V = np.asarray(np.linalg.inv(precision0 + X.T @ X), float)
    b = V @ (precision0 @ b0 + X.T @ y)
    squares = np.sum((y - X @ b) ** 2) + (b - b0) @ precision0 @ (b - b0)
    return Posterior(model, b, V, a0 + len(y) / 2, d0 + float(squares) / 2)
