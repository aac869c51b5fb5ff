"""Mixtures of predictive distributions: over models, over posterior draws, or over rows."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.inputs.containers import column_labels, normal_draws
from reference.inputs.labels import common_order
from reference.prediction.distributions import Predictive, normal_logpdf
from reference.prediction.mixing import weighted
from reference.validation import Floats, Indices

Method: TypeAlias = Literal["_logpdf", "_cdf", "_sf", "_quantile"]


class _FiniteMixture(Predictive):
    weights: Floats

    @abstractmethod
    def _parts(self, method: Method, values: Floats) -> Floats:
        """Each component's result for one value per observation, as (component, observation)."""

    @abstractmethod
    def _moments(self) -> tuple[Floats, Floats]:
        """The components' means and variances, as (component, observation)."""

    @property
    def mean(self) -> Floats:
        return np.asarray(self.weights @ self._moments()[0])

    @property
    def variance(self) -> Floats:
        means, variances = self._moments()
        return np.asarray(self.weights @ (variances + (means - self.weights @ means) ** 2))

    def _logpdf(self, y: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            log_weights = np.log(self.weights)[:, None]
        return self._by_row(
            lambda row: special.logsumexp(self._parts("_logpdf", row) + log_weights, 0), y
        )

    def _cdf(self, y: Floats) -> Floats:
        return np.minimum(self._by_row(lambda row: self.weights @ self._parts("_cdf", row), y), 1)

    def _sf(self, y: Floats) -> Floats:
        return np.minimum(self._by_row(lambda row: self.weights @ self._parts("_sf", row), y), 1)

    def _quantile(self, q: Floats) -> Floats:
        return self._by_row(self._invert, q)

    def _by_row(self, function: Callable[[Floats], Any], values: Floats) -> Floats:
        """One value per observation at a time, so that memory is only that of the components."""
        rows = values.reshape(-1, len(self))
        return np.array([function(row) for row in rows]).reshape(values.shape)

    def _invert(self, q: Floats) -> Floats:
        """Newton's method, bisecting whenever it leaves the components' own range of quantiles."""
        ends = self._parts("_quantile", q)
        lower, upper, x = ends.min(axis=0), ends.max(axis=0), self.weights @ ends
        tolerance = 1e-11 * (upper - lower) + 4 * np.spacing(np.abs(ends).max(axis=0))
        for _ in range(200):
            gap = q - self._cdf(x) if q.max() < 0.5 else self._sf(x) - (1 - q)
            lower, upper = np.where(gap > 0, x, lower), np.where(gap > 0, upper, x)
            with np.errstate(all="ignore"):
                newton = x + gap / (self.weights @ np.exp(self._parts("_logpdf", x)))
            usable = (newton == x) | ((lower < newton) & (newton < upper))
            previous, x = x, np.where(usable, newton, (lower + upper) / 2)
            if (np.abs(x - previous) <= tolerance).all():
                break
        return np.asarray(x)


class _Reordered(Predictive):
    """The same distributions, with the observations taken in this order."""

    def __init__(self, rows: Predictive, order: Indices) -> None:
        self.rows, self.order, self.back = rows, order, np.argsort(order)
        self.labels = None if rows.labels is None else rows.labels[order]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def mean(self) -> Floats:
        return self.rows.mean[self.order]

    @property
    def variance(self) -> Floats:
        return self.rows.variance[self.order]

    def _logpdf(self, y: Floats) -> Floats:
        return self.rows._logpdf(y[..., self.back])[..., self.order]

    def _cdf(self, y: Floats) -> Floats:
        return self.rows._cdf(y[..., self.back])[..., self.order]

    def _sf(self, y: Floats) -> Floats:
        return self.rows._sf(y[..., self.back])[..., self.order]

    def _quantile(self, q: Floats) -> Floats:
        return self.rows._quantile(q[..., self.back])[..., self.order]

    def _sample(self, draws: int, rng: "np.random.Generator") -> Floats:
        return self.rows._sample(draws, rng)[:, self.order]

    def _title(self) -> str:
        return self.rows._title()


class Mixture(_FiniteMixture):
    """Several models' predictive distributions for the same observations, weighted.

    Parameters
    ----------
    components : dict or sequence of Predictive
        One per model. Rows with labels are paired by them, in the order of the first.
    weights : Weights, dict or array_like of shape (model,)
        Matched by name if both arguments have names.

    References
    ----------
    .. [1] Yao, Vehtari, Simpson and Gelman (2018). Using stacking to average Bayesian predictive
       distributions. Bayesian Analysis 13(3).

    Examples
    --------
    >>> import reference as ref
    >>> ref.Mixture([ref.StudentT(0, 1, 5), ref.StudentT(8, 1, 5)], [0.75, 0.25]).mean.tolist()
    [2.0]
    """

    def __init__(
        self, components: Sequence[Predictive] | Mapping[str, Predictive], weights: Any
    ) -> None:
        parts, shares = weighted(components, weights)
        if len({len(part) for part in parts}) > 1:
            sizes = [len(part) for part in parts]
            raise ValueError(f"components must predict the same observations, got sizes {sizes}")
        self.labels, orders = common_order("a component", [part.labels for part in parts])
        parts = [p if o is None else _Reordered(p, o) for p, o in zip(parts, orders, strict=True)]
        self.components: list[Predictive] = [parts[j] for j in np.flatnonzero(shares)]
        self.weights = shares[shares > 0]

    def __len__(self) -> int:
        return len(self.components[0])

    def _parts(self, method: Method, values: Floats) -> Floats:
        return np.array([getattr(part, method)(values) for part in self.components])

    def _moments(self) -> tuple[Floats, Floats]:
        means = np.array([part.mean for part in self.components])
        return means, np.array([part.variance for part in self.components])

    def _sample(self, draws: int, rng: "np.random.Generator") -> Floats:
        chosen = rng.choice(len(self.weights), draws, p=self.weights)
        values = np.empty((draws, len(self)))
        for j, part in enumerate(self.components):
            values[chosen == j] = part._sample(int((chosen == j).sum()), rng)
        return values

    def _title(self) -> str:
        return f"Mixture of {len(self.components)} predictive distributions"


class NormalMixture(_FiniteMixture):
    """The predictive distribution that draws imply: N(mu, sigma^2) averaged over them.

    Parameters
    ----------
    mu : array_like, shape (draw, observation)
        Draws of the conditional mean.
    sigma : array_like, shape (draw,) or that of `mu`
        Draws of the noise sd.
    weights : array_like, shape (draw,), optional
        Equal by default.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 1.3.

    Examples
    --------
    >>> import reference as ref
    >>> ref.NormalMixture([[-1], [1]], [2, 2]).variance.tolist()
    [5.0]
    """

    def __init__(self, mu: ArrayLike, sigma: ArrayLike, weights: ArrayLike | None = None) -> None:
        self.mu, self.sigma = normal_draws(mu, sigma)
        self.labels = column_labels(mu)
        size = len(self.mu)
        equal = np.full(size, 1 / size)
        self.weights = equal if weights is None else check.simplex("weights", weights, size)

    def __len__(self) -> int:
        return int(self.mu.shape[1])

    def _parts(self, method: Method, values: Floats) -> Floats:
        if method == "_logpdf":
            return normal_logpdf(values, self.mu, self.sigma)
        if method == "_quantile":
            return np.asarray(self.mu + self.sigma * special.ndtri(values))
        z = (values - self.mu) / self.sigma
        return np.asarray(special.ndtr(z if method == "_cdf" else -z))

    def _moments(self) -> tuple[Floats, Floats]:
        return self.mu, self.sigma**2

    def _sample(self, draws: int, rng: "np.random.Generator") -> Floats:
        chosen = rng.choice(len(self.weights), draws, p=self.weights)
        return rng.normal(self.mu[chosen], self.sigma[chosen])

    def _title(self) -> str:
        return f"Predictive distribution from {len(self.weights)} normal components"


class Pooled(_FiniteMixture):
    """One distribution: that of an observation at a row picked at random.

    Parameters
    ----------
    rows : Predictive
        A distribution for each row.

    References
    ----------
    .. [1] Gabry, Simpson, Vehtari, Betancourt and Gelman (2019). Visualization in Bayesian
       workflow. Journal of the Royal Statistical Society A 182(2).

    Examples
    --------
    >>> import reference as ref
    >>> print(ref.Pooled(ref.StudentT([0, 10], 1, df=5)).cdf(5).round(4))
    [0.5]
    """

    def __init__(self, rows: Predictive) -> None:
        self.rows, self.weights = rows, np.full(len(rows), 1 / len(rows))

    def __len__(self) -> int:
        return 1

    def _parts(self, method: Method, values: Floats) -> Floats:
        return np.asarray(getattr(self.rows, method)(np.repeat(values, len(self.rows)))[:, None])

    def _moments(self) -> tuple[Floats, Floats]:
        return self.rows.mean[:, None], self.rows.variance[:, None]

    def _sample(self, draws: int, rng: "np.random.Generator") -> Floats:
        chosen = rng.integers(len(self.rows), size=(draws, 1))
        return np.take_along_axis(self.rows._sample(draws, rng), chosen, axis=1)

    def _title(self) -> str:
        return f"Predictive distribution pooled over {len(self.rows)} rows"
