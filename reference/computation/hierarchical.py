"""The hierarchical normal model of section 21.5: conditionals, a Gibbs sweep and chains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.computation.convergence import Convergence, diagnose
from reference.computation.gibbs import Gamma, Normal, run_chains
from reference.inputs.samples import Samples
from reference.prediction.distributions import LOG_SQRT_2PI, normal_logpdf
from reference.results import Result
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame


class HierarchicalState(NamedTuple):
    """One state of the hierarchical normal model. Leading axes are independent chains.

    Parameters
    ----------
    theta : array_like, shape (..., group)
        The groups' means.
    mu, lam, omega : float or array_like, shape (...)
        Their centre, and the precisions within and between groups.

    References
    ----------
    .. [1] Gelfand and Smith (1990). Sampling-based approaches to calculating marginal densities.
       Journal of the American Statistical Association 85(410).

    Examples
    --------
    >>> import reference as ref
    >>> ref.HierarchicalState(theta=[1, 3], mu=2, lam=1, omega=1).theta
    [1, 3]
    """

    theta: Any
    mu: Any
    lam: Any
    omega: Any


@dataclass(frozen=True, repr=False, eq=False)
class HierarchicalFit(Result):
    """theta is (chain, draw, group); the others are (chain, draw)."""

    theta: Floats
    mu: Floats
    lam: Floats
    omega: Floats
    convergence: Convergence

    @property
    def notes(self) -> list[str]:
        return self.convergence.notes

    def summary(self) -> "DataFrame":
        return self.convergence.summary()

    def _title(self) -> str:
        return f"Hierarchical normal model, {self.convergence._title()}"


class HierarchicalNormal:
    """y_jr ~ N(theta_j, 1 / lam) and theta_j ~ N(mu, 1 / omega), with independent priors.

    Parameters
    ----------
    groups : sequence of array_like, each of shape (observation,)
        The observations of each group.
    m0, v0 : float
        mu ~ N(m0, variance v0).
    a_sigma, b_sigma : float
        lam ~ Gamma(a_sigma, rate b_sigma).
    a_tau, b_tau : float
        omega ~ Gamma(a_tau, rate b_tau).

    References
    ----------
    .. [1] Gelfand and Smith (1990). Sampling-based approaches to calculating marginal densities.
       Journal of the American Statistical Association 85(410).

    Examples
    --------
    >>> import reference as ref
    >>> gammas = {"a_sigma": 2, "b_sigma": 2, "a_tau": 2, "b_tau": 2}
    >>> model = ref.HierarchicalNormal([[0, 2], [3, 5]], m0=0, v0=4, **gammas)
    >>> state = ref.HierarchicalState(theta=[1, 3], mu=2, lam=1, omega=1)
    >>> model.theta_conditional(state).mean.round(2).tolist()
    [1.33, 3.33]
    """

    def __init__(
        self,
        groups: Sequence[ArrayLike],
        *,
        m0: float,
        v0: float,
        a_sigma: float,
        b_sigma: float,
        a_tau: float,
        b_tau: float,
    ) -> None:
        data = [check.finite(f"groups[{j}]", y, ("observation",)) for j, y in enumerate(groups)]
        check.count("the number of groups", len(data))
        self.sizes = np.array([len(y) for y in data])
        self.means = np.array([y.mean() for y in data])
        self.within = sum(float(len(y) * y.var()) for y in data)
        self.m0, self.v0 = check.number("m0", m0), check.positive_number("v0", v0)
        self.a_sigma = check.positive_number("a_sigma", a_sigma)
        self.b_sigma = check.positive_number("b_sigma", b_sigma)
        self.a_tau = check.positive_number("a_tau", a_tau)
        self.b_tau = check.positive_number("b_tau", b_tau)

    def theta_conditional(self, state: HierarchicalState) -> Normal:
        return self._theta(self._checked(state))

    def mu_conditional(self, state: HierarchicalState) -> Normal:
        return self._mu(self._checked(state))

    def lam_conditional(self, state: HierarchicalState) -> Gamma:
        return self._lam(self._checked(state))

    def omega_conditional(self, state: HierarchicalState) -> Gamma:
        return self._omega(self._checked(state))

    def sweep(self, state: HierarchicalState, rng: Seed) -> HierarchicalState:
        """Draw theta, mu, lam and omega in turn, each given the newest values of the rest."""
        return self._sweep(self._checked(state), check.generator(rng))

    def sample(
        self, draws: int, rng: Seed, *, chains: int = 4, warmup: int = 500
    ) -> HierarchicalFit:
        """`draws` per chain, from starts spread more widely than the data."""
        stream, chains = check.generator(rng), check.count("chains", chains)
        spread = self.means.var() + (self.within + self.b_sigma) / self.sizes.sum()
        start = HierarchicalState(
            np.tile(self.means, (chains, 1)),
            stream.normal(self.means.mean(), 2 * np.sqrt(spread), chains),
            *stream.lognormal(-np.log(spread), 1, (2, chains)),
        )
        states = run_chains(lambda state: self._sweep(state, stream), start, draws, warmup)
        theta, mu, lam, omega = (np.stack(part, axis=1) for part in zip(*states, strict=True))
        names = [*(f"theta[{j}]" for j in range(len(self.sizes))), "mu", "lam", "omega"]
        convergence = diagnose(Samples.of_chains(np.dstack([theta, mu, lam, omega])), names)
        return HierarchicalFit(theta, mu, lam, omega, convergence)

    def log_joint(self, state: HierarchicalState) -> Floats:
        """log p(y, theta, mu, lam, omega), with every constant."""
        theta, mu, lam, omega = state = self._checked(state)
        n = self.sizes.sum()
        data = n * (np.log(lam) / 2 - LOG_SQRT_2PI) - lam * self._residual_squares(state) / 2
        effects = normal_logpdf(theta, mu[..., None], omega[..., None] ** -0.5).sum(axis=-1)
        location = normal_logpdf(mu, np.asarray(self.m0), np.asarray(self.v0**0.5))
        precisions = _gamma_logpdf(lam, self.a_sigma, self.b_sigma)
        precisions = precisions + _gamma_logpdf(omega, self.a_tau, self.b_tau)
        return np.asarray(data + effects + location + precisions)

    def means_given_precisions(self, lam: ArrayLike, omega: ArrayLike) -> tuple[Normal, Normal]:
        """The marginals of theta and of mu when only the two precisions are known."""
        lam, omega = np.broadcast_arrays(check.positive("lam", lam), check.positive("omega", omega))
        weights = 1 / (1 / (lam[..., None] * self.sizes) + 1 / omega[..., None])
        variance = 1 / (1 / self.v0 + weights.sum(axis=-1))
        mu = Normal(variance * (self.m0 / self.v0 + weights @ self.means), variance)
        theta = self._theta(HierarchicalState(None, np.asarray(mu.mean), lam, omega))
        shrinkage = omega[..., None] * theta.variance
        return Normal(theta.mean, theta.variance + shrinkage**2 * variance[..., None]), mu

    def collapsed_log_density(self, log_precisions: ArrayLike) -> Floats:
        """log p(y, log lam, log omega), for `grid_quadrature`: the means are integrated out."""
        lam, omega = np.exp(check.finite("log_precisions", log_precisions))
        theta, mu = self.means_given_precisions(lam, omega)
        state = self._checked(HierarchicalState(theta.mean, mu.mean, lam, omega))
        # The means are jointly normal, so their integral is the peak times the normal's volume.
        log_determinant = np.log(self._theta(state).variance).sum(axis=-1) + np.log(mu.variance)
        volume = (len(self.sizes) + 1) * LOG_SQRT_2PI + log_determinant / 2
        return np.asarray(self.log_joint(state) + volume + np.log(lam * omega))

    def _sweep(self, state: HierarchicalState, rng: "np.random.Generator") -> HierarchicalState:
        state = state._replace(theta=self._theta(state).sample(rng))
        state = state._replace(mu=self._mu(state).sample(rng))
        state = state._replace(lam=self._lam(state).sample(rng))
        return state._replace(omega=self._omega(state).sample(rng))

    def _theta(self, state: HierarchicalState) -> Normal:
        data, prior = state.lam[..., None] * self.sizes, state.omega[..., None]
        variance = 1 / (data + prior)
        return Normal(variance * (data * self.means + prior * state.mu[..., None]), variance)

    def _mu(self, state: HierarchicalState) -> Normal:
        variance = 1 / (1 / self.v0 + len(self.sizes) * state.omega)
        linear = self.m0 / self.v0 + state.omega * state.theta.sum(axis=-1)
        return Normal(variance * linear, variance)

    def _lam(self, state: HierarchicalState) -> Gamma:
        shape = np.asarray(self.a_sigma + self.sizes.sum() / 2)
        return Gamma(shape, self.b_sigma + self._residual_squares(state) / 2)

    def _omega(self, state: HierarchicalState) -> Gamma:
        squares = ((state.theta - state.mu[..., None]) ** 2).sum(axis=-1)
        return Gamma(np.asarray(self.a_tau + len(self.sizes) / 2), self.b_tau + squares / 2)

    def _residual_squares(self, state: HierarchicalState) -> Floats:
        return np.asarray(self.within + (state.theta - self.means) ** 2 @ self.sizes)

    def _checked(self, state: HierarchicalState) -> HierarchicalState:
        theta, mu, lam, omega = state
        theta = check.finite("theta", theta)
        if theta.shape[-1:] != self.sizes.shape:
            raise ValueError(
                f"theta must have one value per group ({len(self.sizes)}), got shape {theta.shape}"
            )
        rest = check.finite("mu", mu), check.positive("lam", lam), check.positive("omega", omega)
        if any(part.shape not in ((), theta.shape[:-1]) for part in rest):
            raise ValueError(f"mu, lam and omega must be numbers or have shape {theta.shape[:-1]}")
        return HierarchicalState(theta, *(np.broadcast_to(x, theta.shape[:-1]) for x in rest))


def _gamma_logpdf(x: Floats, shape: float, rate: float) -> Floats:
    constant = shape * np.log(rate) - special.gammaln(shape)
    return np.asarray(constant + (shape - 1) * np.log(x) - rate * x)
