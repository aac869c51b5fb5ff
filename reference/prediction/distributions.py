"""Predictive distributions. Each object holds one distribution per observation."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.inputs.labels import Labels, in_row_order, labelled_values
from reference.results import Result, table
from reference.validation import Floats, Seed

if TYPE_CHECKING:
    from pandas import DataFrame

LOG_SQRT_2PI = 0.5 * np.log(2 * np.pi)


def normal_logpdf(y: Floats, mu: Floats, sigma: Floats) -> Floats:
    density: Floats = (y - mu) / sigma
    density *= density
    density *= -0.5
    density -= np.log(sigma) + LOG_SQRT_2PI
    return density


@dataclass(frozen=True, repr=False, eq=False)
class VarianceSplit(Result):
    """Predictive variance by source.

    Parameters
    ----------
    noise : ndarray, shape (observation,)
        E[Var(y | theta)].
    parameters : ndarray, shape (observation,)
        Var(E[y | theta]).

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 1.8.

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> ref.VarianceSplit(np.array([4.0]), np.array([1.0])).total.tolist()
    [5.0]
    """

    noise: Floats
    parameters: Floats

    @property
    def total(self) -> Floats:
        return self.noise + self.parameters

    def _title(self) -> str:
        return "Predictive variance, by source"

    def summary(self) -> "DataFrame":
        return table({"noise": self.noise, "parameters": self.parameters, "total": self.total})


class Predictive(Result):
    """One distribution per observation: the interface that scores, mixtures and decisions rely on.

    `y` and `q` broadcast against the observation axis, which comes last: pass one number, one per
    observation, or a (k, 1) column to get (k, observation). A Series goes by its labels, if the
    observations have any.

    Attributes
    ----------
    mean, variance, sd : ndarray, shape (observation,)
        NaN or infinite where the moment does not exist.
    labels : pandas.Index or None
        Those of the rows that were predicted.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 1.3.

    Examples
    --------
    >>> import reference as ref
    >>> predictive = ref.StudentT([0, 10], 1, df=5)
    >>> isinstance(predictive, ref.Predictive), predictive.quantile([[0.1], [0.5], [0.9]]).shape
    (True, (3, 2))
    """

    labels: Labels = None

    @property
    @abstractmethod
    def mean(self) -> Floats: ...

    @property
    @abstractmethod
    def variance(self) -> Floats: ...

    @abstractmethod
    def _logpdf(self, y: Floats) -> Floats: ...

    @abstractmethod
    def _cdf(self, y: Floats) -> Floats: ...

    @abstractmethod
    def _sf(self, y: Floats) -> Floats: ...

    @abstractmethod
    def _quantile(self, q: Floats) -> Floats: ...

    @abstractmethod
    def _sample(self, draws: int, rng: "np.random.Generator") -> Floats: ...

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.variance)

    def logpdf(self, y: ArrayLike) -> Floats:
        return self._logpdf(self._aligned("y", y))

    def cdf(self, y: ArrayLike) -> Floats:
        return self._cdf(self._aligned("y", y))

    def exceedance(self, threshold: ArrayLike) -> Floats:
        """P(y > threshold), accurate far into the tail."""
        return self._sf(self._aligned("threshold", threshold))

    def quantile(self, q: ArrayLike) -> Floats:
        check.open_unit("q", q)
        return self._quantile(self._aligned("q", q))

    def interval(self, level: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and upper ends of the equal-tailed interval."""
        tail = (1 - check.open_unit("level", level)) / 2
        return self.quantile(tail), self.quantile(1 - tail)

    def sample(self, draws: int, rng: Seed) -> Floats:
        """(draw, observation), each column from its own marginal distribution.

        For replicated data sets, whose rows share parameters, use `Draws.predict`.
        """
        return self._sample(check.count("draws", draws), check.generator(rng))

    def summary(self, level: float = 0.9) -> "DataFrame":
        lower, upper = self.interval(level)
        ends = {f"{50 - 50 * level:g}%": lower, f"{50 + 50 * level:g}%": upper}
        return table({"mean": self.mean, "sd": self.sd, **ends})

    def _labelled(self, labels: Labels) -> Self:
        self.labels = labels
        return self

    def _aligned(self, name: str, values: ArrayLike) -> Floats:
        array = check.finite(name, in_row_order(name, values, self.labels))
        if array.ndim and len(self) != 1 and array.shape[-1] not in (1, len(self)):
            raise ValueError(
                f"{name} must be a number or have one value per observation ({len(self)}), "
                f"got shape {array.shape}"
            )
        return np.broadcast_to(array, np.broadcast_shapes(array.shape, (len(self),)))


class StudentT(Predictive):
    """location + scale * t(df): the exact predictive of the conjugate regression.

    Parameters
    ----------
    location : array_like, shape (observation,)
        The centres.
    scale : float or array_like of shape (observation,)
        Not the sd, which is larger.
    df : float
        The degrees of freedom, shared by all.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 14.2.

    Examples
    --------
    >>> import reference as ref
    >>> print(ref.StudentT(0, 1, df=1).exceedance(1).round(4))
    [0.25]
    """

    def __init__(self, location: ArrayLike, scale: ArrayLike, df: float) -> None:
        self.location = np.atleast_1d(check.finite("location", location))
        check.require_axes("location", self.location, ("observation",))
        self.labels = labelled_values(location)[1]
        scale = in_row_order("scale", scale, self.labels)
        self.scale = check.one_each("scale", check.finite("scale", scale), len(self), "location")
        if self.scale.min() < 0:
            raise ValueError(f"scale must not be negative, got {self.scale.min():g}")
        self.df = check.positive_number("df", df)

    def __len__(self) -> int:
        return len(self.location)

    @property
    def mean(self) -> Floats:
        return self.location if self.df > 1 else np.full(len(self), np.nan)

    @property
    def variance(self) -> Floats:
        return self.scale**2 * (self.df / (self.df - 2) if self.df > 2 else np.inf)

    def _logpdf(self, y: Floats) -> Floats:
        z = (y - self.location) / self.scale
        # poch is Gamma(df/2 + 1/2) / Gamma(df/2) without subtracting two huge log-gammas.
        constant = np.log(special.poch(self.df / 2, 0.5) / np.sqrt(self.df * np.pi))
        return np.asarray(
            constant - np.log(self.scale) - (self.df + 1) / 2 * np.log1p(z * z / self.df)
        )

    def _cdf(self, y: Floats) -> Floats:
        return np.asarray(special.stdtr(self.df, (y - self.location) / self.scale))

    def _sf(self, y: Floats) -> Floats:
        return np.asarray(special.stdtr(self.df, (self.location - y) / self.scale))

    def _quantile(self, q: Floats) -> Floats:
        # Inverting the t distribution is slow, and the observations usually share one level.
        levels = q[..., :1] if (q == q[..., :1]).all() else q
        return np.asarray(self.location + self.scale * special.stdtrit(self.df, levels))

    def _sample(self, draws: int, rng: "np.random.Generator") -> Floats:
        return self.location + self.scale * rng.standard_t(self.df, (draws, len(self)))

    def _title(self) -> str:
        return f"Student-t distribution, {self.df:g} degrees of freedom"
