"""Regression with one noise variance and a conjugate prior, where everything is exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from reference.prediction.distributions import StudentT, VarianceSplit
from reference.regression.design import Design, Rows
from reference.regression.draws import Draws
from reference.regression.formulas import Table
from reference.regression.normal_inverse_gamma import NormalInverseGamma, log_evidence
from reference.regression.priors import Prior, resolve_prior
from reference.results import Result
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame


def fit(formula: str, data: Table, prior: Prior = None) -> "Regression":
    """Fit a formula such as "y ~ x + I(x^2) + group". With no prior, `default_prior` is used."""
    return Regression.of(Design.from_formula(formula, data), prior)


def fit_arrays(
    X: ArrayLike, y: ArrayLike, prior: Prior = None, *, terms: Sequence[str] | None = None
) -> "Regression":
    """Fit y to the columns of X, which must hold the intercept's column of ones if wanted."""
    return Regression.of(array_design(X, y, prior, terms), prior)


def array_design(X: ArrayLike, y: ArrayLike, prior: Prior, terms: Sequence[str] | None) -> Design:
    """Unnamed columns take the names of the prior's terms, in order."""
    if terms is None and not hasattr(X, "columns") and isinstance(prior, NormalInverseGamma):
        terms = prior.terms
    return Design.from_arrays(X, y, None if terms is None else tuple(terms))


@dataclass(frozen=True, repr=False, eq=False)
class Regression(Result):
    """A fitted model. Methods use the fitted rows unless given `new`."""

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

    @property
    def log_marginal_likelihood(self) -> float:
        return log_evidence(self.prior, self.posterior, len(self.y))

    def sample(self, draws: int, rng: Seed) -> Draws:
        """Independent draws from the posterior."""
        return Draws(*self.posterior.sample(draws, rng), self.design)

    def sample_prior(self, draws: int, rng: Seed) -> Draws:
        return Draws(*self.prior.sample(draws, rng), self.design)

    def predictive(self, new: Rows = None) -> StudentT:
        """The posterior distribution of a new observation at each row."""
        return self.posterior.predictive(self.design.matrix(new))

    def prior_predictive(self, new: Rows = None) -> StudentT:
        return self.prior.predictive(self.design.matrix(new))

    def conditional_mean(self, new: Rows = None) -> StudentT:
        """The posterior distribution of x' beta at each row: no observation noise."""
        return self.posterior.conditional_mean(self.design.matrix(new))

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
