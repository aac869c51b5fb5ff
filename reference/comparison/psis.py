"""Leave-one-out densities from one set of posterior draws, by importance sampling."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reference import validation as check
from reference.comparison.elpd import Elpd, log_mean_exp
from reference.comparison.psis_kernel import leave_each_out
from reference.computation.chains import MIN_DRAWS, each_quantity, pool, whole_chains
from reference.computation.effective_size import mean_ess
from reference.computation.pareto import k_threshold
from reference.inputs.containers import Names, group, read_chains
from reference.inputs.labels import Labels, labelled_values, some_labels
from reference.inputs.loglik import matched, read_loglik
from reference.inputs.samples import Samples
from reference.results import warn_unreliable
from reference.validation import Floats, Indices

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PsisLoo(Elpd):
    """The arrays have one value per observation. `refitted` marks those that `reloo` replaced."""

    pareto_k: Floats
    n_eff: Floats
    pointwise_mcse: Floats
    r_eff: Floats
    refitted: NDArray[np.bool_]
    k_threshold: float

    @property
    def flagged(self) -> Indices:
        """The positions of the observations whose k exceeds the threshold, unless refitted."""
        return ((self.pareto_k > self.k_threshold) & ~self.refitted).nonzero()[0]

    @property
    def mcse(self) -> float:
        """The Monte Carlo error of `elpd`. NaN if any k is high, when it cannot be estimated."""
        return np.nan if len(self.flagged) else float(np.linalg.norm(self.pointwise_mcse))

    @property
    def notes(self) -> list[str]:
        if not len(flagged := self.flagged):
            return []
        note = (
            f"{len(flagged)} of {len(self.pointwise)} observations have Pareto k above "
            f"{self.k_threshold:.2f} (at {some_labels(self.labels, flagged)}), so PSIS-LOO "
            "is unreliable there. Look at those observations, and use reloo, exact_loo, "
            "refit_loo or kfold."
        )
        high = self.pareto_k[flagged].tolist()
        if min(high) <= 0.7:
            note += " Where k is below 0.7, more draws may be enough."
        if unfitted := high.count(np.inf):
            note += f" For {unfitted}, ties or too few draws prevented the tail fit."
        return [note]

    def summary(self) -> "DataFrame":
        return super().summary().assign(mcse=[self.mcse, np.nan, 2 * self.mcse])

    def _title(self) -> str:
        limits = f"largest k {self.pareto_k.max():.2f} (threshold {self.k_threshold:.2f})"
        refits = f", {self.refitted.sum()} refitted" if self.refitted.any() else ""
        return f"{super()._title()}, {limits}{refits}"

    def _pointwise_columns(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("pareto_k", "n_eff", "r_eff", "refitted")}
        return {**super()._pointwise_columns(), "mcse": self.pointwise_mcse, **own}


def psis_loo(
    loglik: Any,
    r_eff: ArrayLike | None = None,
    *,
    var_name: Names = None,
    chains: int | None = None,
) -> PsisLoo:
    """Leave-one-out densities by Pareto-smoothed importance sampling.

    Each is the mean of an observation's likelihood under smoothed weights of 1 / likelihood.

    Parameters
    ----------
    loglik : array, DataFrame, DataArray, Dataset, dict or fit
        Pointwise log likelihood. An array is (draw, observation) or (chain, draw, ...). Named
        dimensions may be in any order or stacked.
    r_eff : float or array_like, shape (observation,), optional
        The effective sample size as a share of the draws. By default it is the parameters' average
        for a fit with a posterior, `relative_efficiency` for other chains, and else 1.
    var_name : str or list of str, optional
        Which variable, if there are several. A list joins their observations.
    chains : int, optional
        How many Markov chains are laid end to end, if the draws do not say. Without chains, draws
        count as independent.

    Returns
    -------
    PsisLoo
        An `Elpd` with `pareto_k`, `n_eff`, `r_eff` and `mcse`. It warns where k is too high.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).
    .. [2] Vehtari, Simpson, Gelman, Yao and Gabry (2024). Pareto smoothed importance sampling.
       Journal of Machine Learning Research 25(72).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> x = np.linspace(0, 1, 60)
    >>> model = ref.fit("y ~ x", {"x": x, "y": 3 * x + np.sin(100 * x)})
    >>> loglik = model.sample(4000, rng=2).loglik()
    >>> print(round(ref.psis_loo(loglik).elpd), round(ref.exact_loo(model).elpd))
    -67 -67
    """
    samples, observations = read_loglik(loglik, var_name, chains)
    r_eff = resolve_r_eff(r_eff, loglik, samples, observations.labels)
    elpd, lppd, k, squared_weights, relative_variance = leave_each_out(samples, r_eff)
    result = PsisLoo(
        "PSIS-LOO",
        elpd,
        lppd,
        observations=observations,
        pareto_k=k,
        n_eff=r_eff / squared_weights,
        # The density estimate is taken to be log-normal, to carry its variance to the log scale.
        pointwise_mcse=np.sqrt(np.log1p(relative_variance / r_eff)),
        r_eff=r_eff,
        refitted=np.zeros(samples.size, dtype=bool),
        k_threshold=k_threshold(samples.draws),
    )
    warn_unreliable(result.notes)
    return result


def importance_loo(loglik: Any, *, var_name: Names = None) -> Elpd:
    """LOO with raw importance ratios: the harmonic mean of the likelihood. Prefer `psis_loo`.

    Parameters
    ----------
    loglik : array, DataFrame, DataArray, Dataset, dict or fit
        Pointwise log likelihood. An array is (draw, observation) or (chain, draw, ...). Named
        dimensions may be in any order or stacked.
    var_name : str or list of str, optional
        Which variable, if there are several. A list joins their observations.

    Returns
    -------
    Elpd
        With no diagnostic, though the estimate's variance may be infinite.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> print(np.exp(ref.importance_loo(np.log([[0.2], [0.6]])).pointwise).round(2))
    [0.3]
    """
    samples, observations = read_loglik(loglik, var_name)
    elpd, lppd = np.empty((2, samples.size))
    for place, block in samples.blocks():
        elpd[place], lppd[place] = -log_mean_exp(-pool(block)), log_mean_exp(pool(block))
    return Elpd("Raw importance LOO", elpd, lppd, observations=observations)


def relative_efficiency(
    loglik: Any, chains: int | None = None, *, var_name: Names = None
) -> Floats:
    """Each observation's `r_eff`: the ESS of its likelihood, as a share of the draws.

    Parameters
    ----------
    loglik : array, DataFrame, DataArray, Dataset, dict or fit
        Pointwise log likelihood. An array is (draw, observation) or (chain, draw, ...). Named
        dimensions may be in any order or stacked.
    chains : int, optional
        How many chains are laid end to end; needed unless `loglik` says.
    var_name : str or list of str, optional
        Which variable, if there are several. A list joins their observations.

    Returns
    -------
    ndarray, shape (observation,)
        1 where the likelihood is constant.

    References
    ----------
    .. [1] Vehtari, Simpson, Gelman, Yao and Gabry (2024). Pareto smoothed importance sampling.
       Journal of Machine Learning Research 25(72).

    Examples
    --------
    >>> import reference as ref
    >>> loglik = ref.AR1(rho=0.5, draws=2000, sd=0.1).sample(chains=4, rng=1)[:, :, None]
    >>> ref.relative_efficiency(loglik).round(1).tolist()
    [0.3]
    """
    samples, _ = read_loglik(loglik, var_name, chains)
    if not samples.chains_known:
        raise ValueError("loglik does not say which chain each draw is from; give chains")
    return _likelihood_efficiency(whole_chains(samples))


def resolve_r_eff(r_eff: ArrayLike | None, fit: Any, samples: Samples, labels: Labels) -> Floats:
    """Each observation's r_eff: as given, or from the chains, or else 1."""
    if r_eff is not None:
        flat, own = labelled_values(r_eff)
        values = check.positive("r_eff", flat).squeeze()
        values = check.one_each("r_eff", values, samples.size, "observation")
        order = matched("r_eff", own, labels) if np.size(flat) > 1 else None
        return values.copy() if order is None else values[order]
    if not samples.chains_known or samples.draws < MIN_DRAWS * samples.chains:
        return np.ones(samples.size)
    if (shared := _posterior_efficiency(fit, samples)) is not None:
        return np.full(samples.size, shared)
    return _likelihood_efficiency(samples)


def _likelihood_efficiency(samples: Samples) -> Floats:
    """R's rule: the ESS of each observation's likelihood, as a share of the draws."""

    def ess(block: Floats) -> Floats:
        block -= block.max(axis=(1, 2), keepdims=True)
        return mean_ess(np.exp(block, out=block))

    # A constant likelihood has no ESS, and no Monte Carlo error to scale.
    return np.nan_to_num(each_quantity(ess, samples) / samples.draws, nan=1.0)


def _posterior_efficiency(fit: Any, samples: Samples) -> float | None:
    """ArviZ's rule: the parameters' average ESS as a share of the draws, if the fit has them."""
    if (posterior := group(fit, "posterior")) is None:
        return None
    try:
        parameters = read_chains(posterior)
        if (parameters.chains, parameters.draws) != (samples.chains, samples.draws):
            return None
        ess = each_quantity(mean_ess, parameters)
    except ValueError:  # A NaN in some derived quantity need not stop LOO.
        return None
    varying = ess[~np.isnan(ess)]
    return float(varying.sum() / len(varying) / samples.draws) if len(varying) else None
