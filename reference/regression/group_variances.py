"""Fitting one noise variance per group by Gibbs sampling, and predicting from the fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.computation.convergence import Convergence, diagnose
from reference.computation.gibbs import run_chains
from reference.inputs.labels import in_row_order
from reference.inputs.loglik import LogLikelihood
from reference.inputs.samples import Samples
from reference.prediction.mixtures import NormalMixture
from reference.regression.conjugate import array_design
from reference.regression.design import Design, Rows
from reference.regression.draws import pointwise_loglik
from reference.regression.formulas import Table, as_frame, require_columns
from reference.regression.group_variance_model import (
    GroupVarianceModel,
    GroupVarianceState,
    IndependentPrior,
)
from reference.regression.priors import Prior, resolve_prior
from reference.results import Result, first_few
from reference.validation import Floats, Indices, Seed

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class GroupVarianceFit(Result):
    """beta is (draw, term) and sigma is (draw, group), with the chains laid end to end.

    Methods use the fitted rows unless given `new`. New rows given as a matrix need `groups`.
    """

    beta: Floats
    sigma: Floats
    convergence: Convergence
    model: GroupVarianceModel
    design: Design
    column: str | None

    @property
    def chains(self) -> int:
        return len(self.convergence.draws)

    def mu(self, new: Rows = None) -> Floats:
        """The conditional mean, as (draw, observation)."""
        return np.asarray(self.beta @ self.design.matrix(new).T)

    def predictive(self, new: Rows = None, groups: ArrayLike | None = None) -> NormalMixture:
        """The predictive distribution; its `mu` and `sigma` are (draw, observation)."""
        mu, codes = self.mu(new), self._codes(new, groups)
        if len(codes) != mu.shape[1]:
            raise ValueError(
                f"groups must have one label per row ({mu.shape[1]}), got {len(codes)}"
            )
        return NormalMixture(mu, self.sigma[:, codes])._labelled(self.design.labels_of(new))

    def predict(self, new: Rows = None, groups: ArrayLike | None = None, *, rng: Seed) -> Floats:
        """One simulated data set per draw, as (draw, observation)."""
        predictive = self.predictive(new, groups)
        return check.generator(rng).normal(predictive.mu, predictive.sigma)

    def loglik(
        self, new: Rows = None, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Floats:
        """The pointwise log likelihood, as (draw, observation)."""
        predictive, seen = self.predictive(new, groups), self.design.observations(new, y)
        values = pointwise_loglik(np.asarray(seen.y), predictive.mu, predictive.sigma)
        return LogLikelihood.of(values, seen, self.chains)

    def response(self, new: Rows = None) -> Floats:
        return self.design.response(new)

    @property
    def notes(self) -> list[str]:
        return self.convergence.notes

    def summary(self) -> "DataFrame":
        return self.convergence.summary()

    def _codes(self, new: Rows, groups: ArrayLike | None) -> Indices:
        if groups is None and new is None:
            return self.model.codes
        if groups is None:
            if self.column is None or not hasattr(new, "keys"):
                raise ValueError("new rows need their groups")
            require_columns(frame := as_frame(new), [self.column])
            groups = frame[self.column]
        given = in_row_order("groups", groups, self.design.labels_of(new))
        found, codes = check.labels("groups", np.atleast_1d(given))
        known = {level: code for code, level in enumerate(self.model.levels)}
        if unseen := [level for level in found if level not in known]:
            raise ValueError(
                f"the fitted data had no group {first_few(map(repr, unseen))}; "
                f"the known groups are {first_few(known)}"
            )
        return np.array([known[level] for level in found], dtype=np.intp)[codes]

    def _title(self) -> str:
        return f"Gibbs sampler, {self.convergence._title()}: {self.design}"


def fit_group_variances(
    formula: str,
    data: Table,
    groups: str,
    prior: Prior | IndependentPrior = None,
    *,
    rng: Seed,
    draws: int = 1000,
    chains: int = 4,
    warmup: int = 200,
) -> GroupVarianceFit:
    """Fit a formula with a noise variance per group, by Gibbs sampling.

    Parameters
    ----------
    formula, data
        As in `fit`.
    groups : str
        The name of the column whose values are the groups.
    prior : optional
        As in `fit`, converted by `IndependentPrior.like`; or an `IndependentPrior`.
    rng : Generator or int
        The source of randomness.
    draws, chains, warmup : int
        `draws` are kept from each chain, after `warmup` sweeps.

    Returns
    -------
    GroupVarianceFit
        `beta` is (draw, term) and `sigma` (draw, group). It warns if the chains have not mixed.

    References
    ----------
    .. [1] Gelfand and Smith (1990). Sampling-based approaches to calculating marginal densities.
       Journal of the American Statistical Association 85(410).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"g": ["calm", "wild"] * 50, "y": [1, 5, -1, -5] * 25}
    >>> fit = ref.fit_group_variances("y ~ 1", data, "g", rng=1, draws=300)
    >>> print(fit.sigma.mean(axis=0).round())
    [1. 5.]
    """
    if not isinstance(groups, str):
        raise TypeError(f"groups must be the name of a column, got {type(groups).__name__}")
    require_columns(frame := as_frame(data), [groups])
    design = Design.from_formula(formula, frame)
    return _sample(design, frame[groups], groups, prior, rng, draws, chains, warmup)


def fit_group_variances_arrays(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike,
    prior: Prior | IndependentPrior = None,
    *,
    rng: Seed,
    draws: int = 1000,
    chains: int = 4,
    warmup: int = 200,
    terms: Sequence[str] | None = None,
) -> GroupVarianceFit:
    """`fit_group_variances` from a design matrix.

    Parameters
    ----------
    X : array_like, shape (observation, term)
        It holds the intercept's column of ones, if one is wanted.
    y : array_like, shape (observation,)
        The response.
    groups : array_like, shape (observation,)
        A label for each row.
    prior : optional
        As in `fit`, converted by `IndependentPrior.like`; or an `IndependentPrior`.
    rng : Generator or int
        The source of randomness.
    draws, chains, warmup : int
        `draws` are kept from each chain, after `warmup` sweeps.
    terms : sequence of str, optional
        Names for the columns.

    Returns
    -------
    GroupVarianceFit
        `beta` is (draw, term) and `sigma` (draw, group).

    References
    ----------
    .. [1] Gelfand and Smith (1990). Sampling-based approaches to calculating marginal densities.
       Journal of the American Statistical Association 85(410).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> X, y, groups = np.ones((100, 1)), [1, 5, -1, -5] * 25, [0, 1] * 50
    >>> ref.fit_group_variances_arrays(X, y, groups, rng=1, draws=300).sigma.shape
    (1200, 2)
    """
    design = array_design(X, y, None if isinstance(prior, IndependentPrior) else prior, terms)
    return _sample(design, groups, None, prior, rng, draws, chains, warmup)


def _sample(
    design: Design,
    groups: ArrayLike,
    column: str | None,
    prior: Prior | IndependentPrior,
    rng: Seed,
    draws: int,
    chains: int,
    warmup: int,
) -> GroupVarianceFit:
    resolved = prior if isinstance(prior, IndependentPrior) else resolve_prior(prior, design)
    groups = in_row_order("groups", groups, design.labels)
    model, stream = GroupVarianceModel(design.X, design.y, groups, resolved), check.generator(rng)
    scatter = stream.lognormal(0, 1, (check.count("chains", chains), len(model.levels)))
    start = GroupVarianceState(model.prior.b, model.typical_variance * scatter)
    states = run_chains(lambda state: model.sweep(state.variances, stream), start, draws, warmup)
    beta, variances = (np.stack(part, axis=1) for part in zip(*states, strict=True))
    sigma = np.sqrt(variances)
    names = [*design.terms, *(f"sigma[{level}]" for level in model.levels)]
    convergence = diagnose(Samples.of_chains(np.dstack([beta, sigma])), names)
    return GroupVarianceFit(
        np.concatenate(beta), np.concatenate(sigma), convergence, model, design, column
    )
