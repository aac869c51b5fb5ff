"""Regression with one noise variance and a conjugate prior, where everything is exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from reference.prediction.distributions import StudentT, VarianceSplit
from reference.regression.design import Design, Rows
from reference.regression.draws import Draws
from reference.regression.formulas import Table
from reference.regression.normal_inverse_gamma import NormalInverseGamma
from reference.regression.priors import Prior, resolve_prior
from reference.results import Result
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame


def fit(formula: str, data: Table, prior: Prior = None) -> "Regression":
    """Fit a normal linear regression exactly, from a formula.

    Parameters
    ----------
    formula : str
        Such as "y ~ x + I(x^2) + group". It is run as Python code.
    data : DataFrame or dict of columns
        A row per observation, with no missing value in a column that is used.
    prior : NormalInverseGamma or callable, optional
        A distribution, or a function from the terms' names to one. By default `default_prior`.

    Returns
    -------
    Regression
        The fitted model.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, chapter 14.

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> model = ref.fit("y ~ x", data)
    >>> print(model.terms, model.b_n.round(1))
    ('Intercept', 'x') [1.2 1. ]
    """
    return Regression.of(Design.from_formula(formula, data), prior)


def fit_arrays(
    X: ArrayLike, y: ArrayLike, prior: Prior = None, *, terms: Sequence[str] | None = None
) -> "Regression":
    """Fit a normal linear regression exactly, from a design matrix.

    Parameters
    ----------
    X : array_like, shape (observation, term)
        It holds the intercept's column of ones, if one is wanted.
    y : array_like, shape (observation,)
        The response.
    prior : optional
        As in `fit`.
    terms : sequence of str, optional
        Names for the columns.

    Returns
    -------
    Regression
        The fitted model.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, chapter 14.

    Examples
    --------
    >>> import reference as ref
    >>> prior = ref.NormalInverseGamma([0], 1, a=2, d=2)
    >>> print(ref.fit_arrays([[1], [1], [1]], [3, 4, 5], prior).b_n.round(4))
    [3.]
    """
    return Regression.of(array_design(X, y, prior, terms), prior)


def array_design(X: ArrayLike, y: ArrayLike, prior: Prior, terms: Sequence[str] | None) -> Design:
    """Unnamed columns take the names of the prior's terms, in order."""
    if terms is None and not hasattr(X, "columns") and isinstance(prior, NormalInverseGamma):
        terms = prior.terms
    return Design.from_arrays(X, y, None if terms is None else tuple(terms))


@dataclass(frozen=True, repr=False, eq=False)
class Regression(Result):
    """A fitted model, from `fit` or `fit_arrays`. Methods use the fitted rows unless given `new`.

    Attributes
    ----------
    design : Design
        It holds `X` as (observation, term), `y` and `terms`, which are attributes here too.
    prior, posterior : NormalInverseGamma
        The posterior's parameters are also `b_n`, `V_n`, `a_n` and `d_n`.
    prior_from_data : bool
        Whether the default prior was used.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, chapter 14.

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> model = ref.fit("y ~ x", data)
    >>> print(np.round(model.predictive({"x": 8}).interval(0.9), 1).ravel())
    [8.2 9.7]
    """

    design: Design
    prior: NormalInverseGamma
    posterior: NormalInverseGamma
    prior_from_data: bool

    @classmethod
    def of(cls, design: Design, prior: Prior) -> "Regression":
        resolved = resolve_prior(prior, design)
        return cls(design, resolved, resolved.update(design.X, design.y), prior is None)

    @property
    def X(self) -> Floats:
        return self.design.X

    @property
    def y(self) -> Floats:
        return self.design.y

    @property
    def terms(self) -> tuple[str, ...]:
        return self.design.terms

    @property
    def b_n(self) -> Floats:
        return self.posterior.b

    @property
    def V_n(self) -> Floats:
        return self.posterior.V

    @property
    def a_n(self) -> float:
        return self.posterior.a

    @property
    def d_n(self) -> float:
        return self.posterior.d

    @cached_property
    def log_marginal_likelihood(self) -> float:
        return self.prior.log_marginal_likelihood(self.X, self.y)

    def sample(self, draws: int, rng: Seed) -> Draws:
        """Independent draws from the posterior."""
        return Draws(*self.posterior.sample(draws, rng), self.design)

    def sample_prior(self, draws: int, rng: Seed) -> Draws:
        return Draws(*self.prior.sample(draws, rng), self.design)

    def predictive(self, new: Rows = None) -> StudentT:
        """The posterior distribution of a new observation at each row."""
        rows = self.posterior.predictive(self.design.matrix(new))
        return rows._labelled(self.design.labels_of(new))

    def prior_predictive(self, new: Rows = None) -> StudentT:
        rows = self.prior.predictive(self.design.matrix(new))
        return rows._labelled(self.design.labels_of(new))

    def conditional_mean(self, new: Rows = None) -> StudentT:
        """The posterior distribution of x' beta at each row: no observation noise."""
        rows = self.posterior.conditional_mean(self.design.matrix(new))
        return rows._labelled(self.design.labels_of(new))

    def variance_split(self, new: Rows = None) -> VarianceSplit:
        return self.posterior.variance_split(self.design.matrix(new))

    def response(self, new: Rows = None) -> Floats:
        """The left side of the formula, evaluated on a table."""
        return self.design.response(new)

    def summary(self, level: float = 0.95) -> "DataFrame":
        return self.posterior.summary(level)

    def _title(self) -> str:
        prior = ", default prior" if self.prior_from_data else ""
        return f"Exact posterior: {self.design}{prior}"
