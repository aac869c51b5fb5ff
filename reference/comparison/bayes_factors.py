"""Model evidence: Bayes factors for a proportion and for regressions, and BIC's version."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.prediction.distributions import LOG_SQRT_2PI
from reference.regression.conjugate import Regression
from reference.regression.priors import least_squares
from reference.results import Result, table, warn_unreliable
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class BayesFactor(Result):
    """The evidence for an alternative over a null, as a natural log, and BIC's approximation."""

    log_bf: float
    bic_log_bf: float

    @property
    def bf(self) -> float:
        with np.errstate(over="ignore"):
            return float(np.exp(self.log_bf))

    def posterior_probability(self, prior: float = 0.5) -> float:
        return float(posterior_probability(self.log_bf, prior))

    def summary(self) -> "DataFrame":
        columns = {name: getattr(self, name) for name in ("bf", "log_bf", "bic_log_bf")}
        return table({**columns, "probability": self.posterior_probability()}, ["alternative"])

    def _title(self) -> str:
        return "Bayes factor against the null; the probability is at equal prior odds"


def bayes_factor(alternative: Regression, null: Regression) -> BayesFactor:
    """The exact Bayes factor of two conjugate regressions of the same response."""
    first, second = log_marginal_likelihoods([alternative, null])
    return BayesFactor(float(first - second), (bic(null) - bic(alternative)) / 2)


def bic(model: Regression) -> float:
    """-2 (maximum log likelihood) + k log n, counting sigma. NaN if the fit is exact."""
    n = len(model.y)
    residual, rank = least_squares(model.X, model.y)
    if rank >= n or residual == 0:
        return np.nan
    return float(n * (np.log(2 * np.pi * residual**2 / n) + 1) + (rank + 1) * np.log(n))


def log_marginal_likelihoods(models: Sequence[Any]) -> Floats:
    """From numbers, or from fitted models once they are seen to be comparable."""
    fits = [model for model in models if isinstance(model, Regression)]
    if not all(np.array_equal(fit.y, fits[0].y) for fit in fits):
        raise ValueError("models must be fitted to the same response values, in the same order")
    if scaled := sum(fit.prior_from_data for fit in fits):
        warn_unreliable(
            [
                f"{scaled} of {len(models)} models use the default prior, which is scaled to the "
                "data. Marginal likelihoods depend strongly on the prior: state your own, or "
                "compare with exact_loo."
            ]
        )
    values = [getattr(model, "log_marginal_likelihood", model) for model in models]
    return check.finite("log marginal likelihoods", values, ("model",))


def posterior_probability(log_bf: ArrayLike, prior: ArrayLike = 0.5) -> Any:
    """P(alternative | y) from log BF10 and the alternative's prior probability."""
    prior_log_odds = special.logit(check.open_unit("prior", prior))
    return special.expit(check.finite("log_bf", log_bf) + prior_log_odds)


def log_bayes_factor(successes: ArrayLike, trials: ArrayLike, a: ArrayLike) -> Any:
    """log BF10 of p ~ Beta(a, a) against p = 1/2. The arguments broadcast.

    A difference of log-beta functions loses all its digits at large `a`. Here each log-gamma is
    split into Stirling's formula and a remainder, and the large parts cancel on paper.
    """
    y, n = _counts(successes, trials)
    a = check.positive("a", a)
    heads, tails, total = a + y, a + (n - y), 2 * a + n
    divergence, log_balance = _imbalance(heads, tails, (2 * y - n) / total)
    remainders = _remainder(heads) + _remainder(tails) - _remainder(total)
    remainders -= 2 * _remainder(a) - _remainder(2 * a)
    value = divergence - (log_balance + np.log1p(n / (2 * a))) / 2 + remainders
    # A symmetric prior gives a single trial probability 1/2, exactly as the null does.
    return np.where(n <= 1, 0.0, value)[()]


def bic_log_bayes_factor(successes: ArrayLike, trials: ArrayLike) -> Any:
    """BIC's approximation to `log_bayes_factor`, (BIC0 - BIC1) / 2, which ignores the prior."""
    y, n = _counts(successes, check.positive("trials", trials))
    return special.rel_entr(y, n / 2) + special.rel_entr(n - y, n / 2) - np.log(n) / 2


def beta_binomial_log_marginal(
    successes: ArrayLike, trials: ArrayLike, a: ArrayLike, b: ArrayLike
) -> Any:
    """log P(successes) when p ~ Beta(a, b), with the binomial coefficient."""
    y, n = _counts(successes, trials)
    a, b = check.positive("a", a), check.positive("b", b)
    log_choose = -np.log1p(n) - special.betaln(y + 1, n - y + 1)
    return log_choose + _log_rising(a, y) + _log_rising(b, n - y) - _log_rising(a + b, n)


def _counts(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    y, n = check.finite("successes", successes), check.finite("trials", trials)
    if (y % 1).any() or (n % 1).any() or (y < 0).any() or (y > n).any():
        raise ValueError(
            f"successes and trials must be whole numbers with 0 <= successes <= trials, "
            f"got {y} and {n}"
        )
    return y, n


def _imbalance(heads: Floats, tails: Floats, t: Floats) -> tuple[Floats, Floats]:
    """heads log(1 + t) + tails log(1 - t), and log(1 - t^2), for t = (heads - tails) / total."""
    total, near = heads + tails, np.abs(t) < 0.5
    up, down, small = np.log(2 * heads / total), np.log(2 * tails / total), np.where(near, t, 0)
    log_balance = np.where(near, np.log1p(-small * small), up + down)
    balanced = total * (small * np.arctanh(small) + log_balance / 2)
    return np.where(near, balanced, heads * up + tails * down), log_balance


def _log_rising(x: Floats, steps: Floats) -> Floats:
    """log Gamma(x + steps) - log Gamma(x)."""
    stirling = (x - 0.5) * np.log1p(steps / x) + steps * (np.log(x + steps) - 1)
    return np.asarray(stirling + _remainder(x + steps) - _remainder(x))


def _remainder(x: Floats) -> Floats:
    """log Gamma(x) less Stirling's formula: directly below 15, and by its series above."""
    small, inverse = np.minimum(x, 15), 1 / np.maximum(x, 15)
    direct = special.gammaln(small) - (small - 0.5) * np.log(small) + small - LOG_SQRT_2PI
    series = inverse * np.polyval([1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12], inverse**2)
    return np.where(x < 15, direct, series)
