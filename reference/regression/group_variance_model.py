"""Regression with one noise variance per group, on plain arrays: conditionals and a sweep."""

from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.computation.gibbs import Gamma, MultivariateNormal
from reference.prediction.distributions import LOG_SQRT_2PI
from reference.regression.design import regression_arrays
from reference.regression.normal_inverse_gamma import (
    NormalInverseGamma,
    precision_root,
    triangular_factor,
)
from reference.validation import Floats, Seed


class IndependentPrior:
    """beta ~ N(b, covariance) and, independently, each 1 / variance ~ Gamma(shape a, rate d).

    Parameters
    ----------
    b : array_like, shape (term,)
        The coefficients' means.
    covariance : float or array_like of shape (term,) or (term, term)
        A matrix, its diagonal, or one number for the whole diagonal.
    a, d : float
        Positive.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, chapter 14.

    Examples
    --------
    >>> import reference as ref
    >>> ref.IndependentPrior([0, 0], 4, a=2, d=2).root.diagonal().tolist()
    [0.5, 0.5]
    """

    def __init__(self, b: ArrayLike, covariance: ArrayLike, a: float, d: float) -> None:
        self.b = check.finite("b", b, ("term",)).copy()
        self.root = precision_root("covariance", covariance, len(self.b))
        self.a, self.d = check.positive_number("a", a), check.positive_number("d", d)

    @classmethod
    def like(cls, prior: NormalInverseGamma) -> "IndependentPrior":
        """The conjugate prior with beta's spread fixed where sigma^2 is at its prior mean.

        For the chapter's prior that gives the chapter's sds. If a <= 1, d / a stands in.
        """
        independent = cls(prior.b, 1.0, prior.a, prior.d)
        independent.root = prior.root / np.sqrt(prior.d / (prior.a - (prior.a > 1)))
        return independent


class GroupVarianceState(NamedTuple):
    """beta is (..., term) and variances is (..., group)."""

    beta: Floats
    variances: Floats


class GroupVarianceModel:
    """y_i ~ N(x_i' beta, variance of i's group): the conditionals, and a Gibbs sweep.

    Leading axes of `beta` and `variances` are independent chains. The rows are reduced once to a
    small matrix per group, so the cost of a sweep does not grow with them.

    Parameters
    ----------
    X : array_like, shape (observation, term)
        It holds the intercept's column of ones, if one is wanted.
    y : array_like, shape (observation,)
        The response.
    groups : array_like, shape (observation,)
        Labels. Variances follow their sorted order, which is in `levels`.
    prior : IndependentPrior or NormalInverseGamma
        The second is converted by `IndependentPrior.like`.

    References
    ----------
    .. [1] Gelfand and Smith (1990). Sampling-based approaches to calculating marginal densities.
       Journal of the American Statistical Association 85(410).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> prior = ref.IndependentPrior([0], 100, a=2, d=2)
    >>> model = ref.GroupVarianceModel(np.ones((4, 1)), [-1, 1, -3, 3], list("aabb"), prior)
    >>> print(model.precision_conditional([0]).rate.round(4))
    [ 3. 11.]
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike,
        prior: IndependentPrior | NormalInverseGamma,
    ) -> None:
        X, y = regression_arrays(X, y)
        self.levels, self.codes = check.labels("groups", groups)
        check.same_length(y=y, groups=self.codes)
        self.sizes = np.bincount(self.codes)
        prior = IndependentPrior.like(prior) if isinstance(prior, NormalInverseGamma) else prior
        self.prior, p = prior, X.shape[1]
        if len(prior.b) != p:
            raise ValueError(f"the prior has {len(prior.b)} coefficients, but X has {p} columns")

        # Work with u, where beta = centre + basis u. A rough one-variance fit makes u nearly
        # standard normal, so the normal equations are well conditioned whatever X is.
        root = prior.root * np.sqrt(prior.d / prior.a)
        rough = NormalInverseGamma.from_root(prior.b, root, prior.a, prior.d).update(X, y)
        self.typical_variance = rough.d / rough.a
        self._centre, self._whiten = rough.b, rough.root / np.sqrt(self.typical_variance)
        self._basis = scipy.linalg.solve_triangular(self._whiten, np.eye(p))

        # Each block B has |B (u, -1)|^2 as its sum of squares; the prior's comes last.
        rows = np.column_stack([X @ self._basis, y - X @ self._centre])
        parts = np.split(rows[np.argsort(self.codes)], self.sizes.cumsum()[:-1])
        parts.append(prior.root @ np.column_stack([self._basis, prior.b - self._centre]))
        empty = np.zeros((p + 1, p + 1))
        self._blocks = np.array([triangular_factor(part, above=empty) for part in parts])
        self._grams = (self._blocks.mT @ self._blocks).reshape(len(parts), -1)

    def beta_conditional(self, variances: ArrayLike) -> MultivariateNormal:
        mean, spread = self._whitened_conditional(self._checked(variances))
        spread = self._basis @ spread
        return MultivariateNormal(self._centre + mean @ self._basis.T, spread @ spread.mT)

    def precision_conditional(self, beta: ArrayLike) -> Gamma:
        """The distribution of each group's 1 / variance."""
        beta = check.finite("beta", beta)
        if beta.shape[-1:] != self._centre.shape:
            raise ValueError(
                f"beta must have one value per term ({len(self._centre)}), got shape {beta.shape}"
            )
        return self._precisions((beta - self._centre) @ self._whiten.T)

    def sweep(self, variances: ArrayLike, rng: Seed) -> GroupVarianceState:
        """Draw beta given the variances, and then new variances given that beta."""
        rng = check.generator(rng)
        mean, spread = self._whitened_conditional(self._checked(variances))
        u = mean + np.vecdot(spread, rng.standard_normal(mean.shape)[..., None, :])
        beta = self._centre + u @ self._basis.T
        return GroupVarianceState(beta, 1 / self._precisions(u).sample(rng))

    def collapsed_log_density(self, log_variances: ArrayLike) -> Floats:
        """log p(y, log variances), for `grid_quadrature`: beta is integrated out.

        As there, groups are on the first axis, which may be left out if there is only one.
        """
        logs = check.finite("log_variances", log_variances)
        logs = logs[..., None] if len(self.sizes) == 1 else np.moveaxis(logs, 0, -1)
        variances, a, d = self._checked(np.exp(logs)), self.prior.a, self.prior.d
        mean, spread = self._whitened_conditional(variances)
        shape, rate = self._precisions(mean)
        groups = a * np.log(d) - special.gammaln(a) - shape * logs - rate / variances
        # beta is normal, so its integral is the peak times the ratio of posterior to prior volume.
        scales = np.diagonal(spread, axis1=-2, axis2=-1) * np.diag(self.prior.root @ self._basis)
        coefficients = np.log(scales).sum(axis=-1) - self._squares(mean)[..., -1] / 2
        return np.asarray(groups.sum(axis=-1) + coefficients - self.sizes.sum() * LOG_SQRT_2PI)

    def _whitened_conditional(self, variances: Floats) -> tuple[Floats, Floats]:
        """The mean of u, and an upper-triangular square root of its covariance."""
        p = len(self._centre)
        gram = (1 / variances) @ self._grams[:-1] + self._grams[-1]
        gram = gram.reshape(*variances.shape[:-1], p + 1, p + 1)
        spread = np.linalg.inv(np.linalg.cholesky(gram[..., :p, :p])).mT
        return (spread @ (spread.mT @ gram[..., :p, p:]))[..., 0], spread

    def _squares(self, u: Floats) -> Floats:
        """Each group's residual sum of squares, and then the prior's."""
        fitted: Any = (self._blocks[..., :-1] @ u[..., None, :, None])[..., 0]
        gaps = fitted - self._blocks[..., -1]
        return np.asarray(np.vecdot(gaps, gaps))

    def _precisions(self, u: Floats) -> Gamma:
        return Gamma(self.prior.a + self.sizes / 2, self.prior.d + self._squares(u)[..., :-1] / 2)

    def _checked(self, variances: ArrayLike) -> Floats:
        array = check.positive("variances", variances)
        if array.shape[-1:] != self.sizes.shape:
            raise ValueError(
                f"variances must have one value per group ({len(self.sizes)}), "
                f"got shape {array.shape}"
            )
        return array
