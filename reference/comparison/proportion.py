"""The evidence about a proportion, accurate for any counts and any strength of prior."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.prediction.distributions import LOG_SQRT_2PI
from reference.validation import Floats


def log_bayes_factor(successes: ArrayLike, trials: ArrayLike, a: ArrayLike) -> Any:
    """log BF10 of p ~ Beta(a, a) against p = 1/2.

    A difference of log-beta functions loses all its digits at large `a`. Here each log-gamma is
    split into Stirling's formula and a remainder, and the large parts cancel on paper.

    Parameters
    ----------
    successes, trials : array_like
        Whole numbers. All the arguments broadcast.
    a : array_like
        Positive.

    Returns
    -------
    float or ndarray
        A natural log, of the broadcast shape.

    References
    ----------
    .. [1] Kass and Raftery (1995). Bayes factors. Journal of the American Statistical Association
       90(430).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> print(np.exp(ref.log_bayes_factor(28, 40, [1, 10])).round(2))
    [4.8  5.15]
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
    """BIC's approximation to `log_bayes_factor`, (BIC0 - BIC1) / 2, which ignores the prior.

    Parameters
    ----------
    successes, trials : array_like
        Whole numbers. All the arguments broadcast.

    Returns
    -------
    float or ndarray
        A natural log, of the broadcast shape.

    References
    ----------
    .. [1] Kass and Raftery (1995). Bayes factors. Journal of the American Statistical Association
       90(430).

    Examples
    --------
    >>> import reference as ref
    >>> print(ref.bic_log_bayes_factor(28, 40).round(2))
    1.45
    """
    y, n = _counts(successes, check.positive("trials", trials))
    return special.rel_entr(y, n / 2) + special.rel_entr(n - y, n / 2) - np.log(n) / 2


def beta_binomial_log_marginal(
    successes: ArrayLike, trials: ArrayLike, a: ArrayLike, b: ArrayLike
) -> Any:
    """log P(successes) when p ~ Beta(a, b), with the binomial coefficient.

    Parameters
    ----------
    successes, trials : array_like
        Whole numbers. All the arguments broadcast.
    a, b : array_like
        Positive.

    Returns
    -------
    float or ndarray
        Of the broadcast shape.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, chapter 2.

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> print(np.exp(ref.beta_binomial_log_marginal(3, 9, a=1, b=1)).round(4))
    0.1
    """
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
