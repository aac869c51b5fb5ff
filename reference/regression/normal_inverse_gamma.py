"""The conjugate family of the normal linear model, as prior and as posterior."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.prediction.distributions import LOG_SQRT_2PI, StudentT, VarianceSplit
from reference.regression.design import design_rows, regression_arrays
from reference.results import Result, table
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame

BLOCK_ROWS = 4096


class NormalInverseGamma(Result):
    """beta | sigma^2 ~ N(b, sigma^2 V) and 1 / sigma^2 ~ Gamma(shape a, rate d).

    V is held as the triangular `root`, with root' root = inverse(V), and updated by QR. X'X and y'y
    are never formed: they lose every digit on collinear columns or a response far from zero.

    Parameters
    ----------
    b : array_like, shape (term,)
        The coefficients' means.
    V : float or array_like of shape (term,) or (term, term)
        A matrix, its diagonal, or one number for the whole diagonal.
    a, d : float
        Positive.
    terms : sequence of str, optional
        Names, by which the coefficients are matched to a model's.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, chapter 14.

    Examples
    --------
    >>> import reference as ref
    >>> posterior = ref.NormalInverseGamma([0], 1, a=2, d=2).update([[1]], [4])
    >>> print(posterior.b.round(4), posterior.a, round(posterior.d, 4))
    [2.] 2.5 6.0
    """

    def __init__(
        self, b: ArrayLike, V: ArrayLike, a: float, d: float, terms: Sequence[str] | None = None
    ) -> None:
        self.b = check.finite("b", b, ("term",)).copy()
        self.root = precision_root("V", V, len(self.b))
        self.a = check.positive_number("a", a)
        self.d = check.positive_number("d", d)
        self.terms = None if terms is None else tuple(terms)
        if self.terms is not None and len(self.terms) != len(self.b):
            raise ValueError(f"b has {len(self.b)} values, but there are {len(self.terms)} terms")

    @classmethod
    def from_root(
        cls, b: Floats, root: Floats, a: float, d: float, terms: Sequence[str] | None = None
    ) -> Self:
        """From any matrix with root' root = inverse(V)."""
        family = cls(b, 1.0, a, d, terms)
        family.root = triangular_factor(root)
        return family

    @cached_property
    def V(self) -> Floats:
        inverse = scipy.linalg.solve_triangular(self.root, np.eye(len(self.b)))
        return np.asarray(inverse @ inverse.T)

    def update(self, X: ArrayLike, y: ArrayLike) -> "NormalInverseGamma":
        """The posterior after seeing (X, y)."""
        b, root, squares = self._absorb(X, y)
        a, d = self.a + np.size(y) / 2, self.d + squares / 2
        return NormalInverseGamma.from_root(b, root, a, d, self.terms)

    @property
    def log_normaliser(self) -> float:
        """The log integral of the density's kernel, less a term that depends only on p."""
        log_root = np.log(np.diag(self.root)).sum()
        return float(special.gammaln(self.a) - self.a * np.log(self.d) - log_root)

    def log_marginal_likelihood(self, X: ArrayLike, y: ArrayLike) -> float:
        """log p(y), with this distribution as the prior."""
        posterior = NormalInverseGamma.update(self, X, y)
        return float(posterior.log_normaliser - self.log_normaliser - np.size(y) * LOG_SQRT_2PI)

    def leverage(self, X: ArrayLike) -> Floats:
        """x' V x for each row x."""
        rows = design_rows(X, len(self.b))
        whitened = scipy.linalg.solve_triangular(self.root, rows.T, trans="T", check_finite=False)
        return np.asarray(np.einsum("ij,ij->j", whitened, whitened))

    def predictive(self, X: ArrayLike) -> StudentT:
        """The distribution of a new observation at each row."""
        return self.student_t(design_rows(X, len(self.b)) @ self.b, 1 + self.leverage(X))

    def conditional_mean(self, X: ArrayLike) -> StudentT:
        """The distribution of x' beta at each row: no observation noise."""
        return self.student_t(design_rows(X, len(self.b)) @ self.b, self.leverage(X))

    def variance_split(self, X: ArrayLike) -> VarianceSplit:
        leverage = self.leverage(X)
        noise = self.d / (self.a - 1) if self.a > 1 else np.inf
        return VarianceSplit(np.full(len(leverage), noise), noise * leverage)

    def sample(self, draws: int, rng: Seed) -> tuple[Floats, Floats]:
        """Independent joint draws: beta as (draw, term) and sigma as (draw,)."""
        rng, draws = check.generator(rng), check.count("draws", draws)
        sigma = np.sqrt(self.d / rng.standard_gamma(self.a, draws))
        unit = scipy.linalg.solve_triangular(self.root, rng.standard_normal((len(self.b), draws)))
        return self.b + sigma[:, None] * unit.T, sigma

    def summary(self, level: float = 0.95) -> "DataFrame":
        """The exact mean, sd and equal-tailed interval of each coefficient and of sigma."""
        frame = self.conditional_mean(np.eye(len(self.b))).summary(level)
        mean = np.sqrt(self.d) / special.poch(self.a - 0.5, 0.5) if self.a > 0.5 else np.inf
        sd = np.sqrt(self.d / (self.a - 1) - mean**2) if self.a > 1 else np.inf
        ends = np.sqrt(self.d / special.gammainccinv(self.a, [(1 - level) / 2, (1 + level) / 2]))
        rows = np.vstack([frame.to_numpy(), [mean, sd, *ends]])
        names = self.terms or [f"x{j}" for j in range(len(self.b))]
        return table(dict(zip(frame.columns, rows.T, strict=True)), [*names, "sigma"])

    def student_t(self, location: Floats, spread: Floats) -> StudentT:
        """N(location, sigma^2 spread), with sigma^2 integrated out."""
        return StudentT(location, np.sqrt(self.d / self.a * spread), 2 * self.a)

    def _absorb(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats, float]:
        """The posterior's b and root, and the sum of squares that the data add."""
        X, y = regression_arrays(X, y)
        p = len(self.b)
        residual = y - design_rows(X, p) @ self.b
        # The prior acts as p extra rows of a least-squares problem.
        factor = triangular_factor(X, residual, above=np.column_stack([self.root, np.zeros(p)]))
        root = factor[:p, :p]
        return self.b + scipy.linalg.solve_triangular(root, factor[:p, p]), root, factor[p, p] ** 2

    def _renamed(self, order: Sequence[int], terms: Sequence[str]) -> Self:
        """The same distribution, with its coefficients in this order and under these names."""
        family = copy(self)
        family.b, family.root = self.b[order], triangular_factor(self.root[:, order])
        family.terms = tuple(terms)
        vars(family).pop("V", None)
        return family

    def _title(self) -> str:
        return f"Normal-inverse-gamma distribution, a = {self.a:g}, d = {self.d:g}"


def triangular_factor(*columns: Floats, above: Floats | None = None) -> Floats:
    """R of the QR decomposition of `columns` side by side, below the rows of `above`.

    Rows are folded in a block at a time, which keeps the work in cache and the memory flat.
    """
    factor: Any = above
    for start in range(0, len(columns[0]), BLOCK_ROWS):
        block = np.column_stack([column[start : start + BLOCK_ROWS] for column in columns])
        factor = np.linalg.qr(block if factor is None else np.vstack([block, factor]), mode="r")
    return np.asarray(np.where(np.diag(factor) < 0, -1.0, 1.0)[:, None] * factor)


def precision_root(name: str, covariance: ArrayLike, size: int) -> Floats:
    """The upper-triangular R with R' R = inverse(covariance)."""
    matrix = check.finite(name, covariance)
    if matrix.ndim < 2:
        matrix = np.diag(check.one_each(name, matrix, size, "term"))
    if matrix.shape != (size, size):
        raise ValueError(f"{name} must have shape ({size}, {size}), got {matrix.shape}")
    scale = np.sqrt(np.abs(np.diag(matrix)))
    if (np.abs(matrix - matrix.T) > 1e-8 * np.outer(scale, scale)).any():
        raise ValueError(f"{name} is not symmetric")
    try:
        # Reversing both axes gives the upper factor U of U U', whose inverse is R.
        upper = np.linalg.cholesky(matrix[::-1, ::-1])[::-1, ::-1]
    except np.linalg.LinAlgError:
        smallest = np.linalg.eigvalsh(matrix)[0]
        raise ValueError(
            f"{name} is not positive definite: its smallest eigenvalue is {smallest:.3g}"
        ) from None
    return np.asarray(scipy.linalg.solve_triangular(upper, np.eye(size)))
