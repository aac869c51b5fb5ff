"""The prior used when none is given: weak, on the data's scale, and honest with many terms."""

import numpy as np
from numpy.typing import ArrayLike

from reference.regression.design import regression_arrays
from reference.regression.normal_inverse_gamma import NormalInverseGamma, triangular_factor
from reference.validation import Floats

WIDTH = 2.5
RANK_TOLERANCE = 1e-12


class DefaultPrior(NormalInverseGamma):
    """A prior that was scaled to the data, and so must not count as evidence about sigma.

    A conjugate update gives sigma a degree of freedom for every row, because it reads the
    coefficients' spread as information on sigma. Here the `rank` that the coefficients use up are
    taken away, and the guess of sigma is not counted again.
    """

    rank: int

    def update(self, X: ArrayLike, y: ArrayLike) -> NormalInverseGamma:
        """The posterior after (X, y), with as many degrees of freedom as rows less the rank."""
        b, root, squares = self._absorb(X, y)
        if (freedom := np.size(y) - self.rank) < 1:
            return super().update(X, y)
        d = max(squares / 2, self.d * np.finfo(float).eps ** 2)
        return NormalInverseGamma.from_root(b, root, freedom / 2, d, self.terms)


def default_prior(X: ArrayLike, y: ArrayLike) -> NormalInverseGamma:
    """A weak prior on the scale of the data, unchanged by the units of any column.

    With s the least-squares residual sd, sigma^2 ~ IG(1, s^2). At sigma = s, the mean response at
    the average row is mean(y) +- 2.5 sd(y), and the slopes have Zellner's covariance: 0 +- 2.5
    sd(y) / sd(x) if the columns are uncorrelated. Without a constant column, root mean squares
    stand in for the sds.

    Parameters
    ----------
    X : array_like, shape (observation, term)
        It holds the intercept's column of ones, if one is wanted.
    y : array_like, shape (observation,)
        The response.

    Returns
    -------
    NormalInverseGamma
        Its posterior has the degrees of freedom of least squares, n - rank(X).

    References
    ----------
    .. [1] Liang, Paulo, Molina, Clyde and Berger (2008). Mixtures of g priors for Bayesian variable
       selection. Journal of the American Statistical Association 103(481).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> X, y = np.vander(np.arange(6), 2), [1, 3, 2, 5, 4, 7]
    >>> ref.default_prior(X, y).update(X, y).predictive(X).df
    4.0
    """
    X, y = regression_arrays(X, y)
    n, p = X.shape
    centre, intercept = _centre(X, y)
    factor = triangular_factor(X - centre[:p], y - centre[p])
    spread = np.linalg.norm(factor, axis=0) / np.sqrt(n)
    if spread[p] == 0:
        raise ValueError("the response is constant, so the default prior has no scale; give one")
    # A column that never varies has no spread, so its own size, or else 1, sets its scale.
    spread[:p] = np.where(spread[:p] > 0, spread[:p], np.where(X[0] != 0, np.abs(X[0]), 1.0))
    residual, rank = _solve(factor, intercept)

    b, root = np.zeros(p), np.diag(spread[:p])
    if n > rank:
        # Correlated columns allow large coefficients that cancel, so the prior is on the fitted
        # means: equally wide along each direction that the standardised columns span.
        slopes = np.flatnonzero(np.arange(p) != intercept)
        _, found, directions = np.linalg.svd(factor[:, slopes] / (spread[slopes] * np.sqrt(n)))
        lengths, spanned = np.ones(len(slopes)), rank - (intercept is not None)
        lengths[:spanned] = found[:spanned]
        root[np.ix_(slopes, slopes)] = lengths[:, None] * directions * spread[slopes]
    if intercept is not None:
        b[intercept], root[intercept] = centre[p] / X[0, intercept], centre[:p]

    if n <= rank:
        # No residual is left to measure sigma by. This d keeps its posterior near sd(y).
        return NormalInverseGamma.from_root(b, root / WIDTH, 1.0, spread[p] ** 2 * (1 + n / 2))
    s = max(residual / np.sqrt(n - rank), RANK_TOLERANCE * spread[p])
    prior = DefaultPrior.from_root(b, root * s / (WIDTH * spread[p]), 1.0, s**2)
    prior.rank = rank
    return prior


def least_squares(X: Floats, y: Floats) -> tuple[float, int]:
    """The length of the least-squares residual and the rank of X, whatever the columns' units."""
    centre, intercept = _centre(X, y)
    return _solve(triangular_factor(X - centre[:-1], y - centre[-1]), intercept)


def _solve(factor: Floats, intercept: int | None) -> tuple[float, int]:
    lengths = np.linalg.norm(factor[:, :-1], axis=0)
    scaled = factor[:, :-1] / np.where(lengths > 0, lengths, 1)
    slopes, _, rank, _ = np.linalg.lstsq(scaled, factor[:, -1], rcond=RANK_TOLERANCE)
    residual = float(np.linalg.norm(factor[:, -1] - scaled @ slopes))
    return residual, int(rank) + (intercept is not None)


def _centre(X: Floats, y: Floats) -> tuple[Floats, int | None]:
    """The means of X's columns and of y, and the intercept's column; zeros if there is none."""
    constant = (X[0] == X).all(axis=0)
    intercepts = np.flatnonzero(constant & (X[0] != 0))
    if not len(intercepts):
        return np.zeros(X.shape[1] + 1), None
    # A mean of equal numbers can be off by rounding, which would pass for spread.
    means = np.append(np.where(constant, X[0], X.mean(axis=0)), y[0] + (y - y[0]).mean())
    return means, int(intercepts[0])
