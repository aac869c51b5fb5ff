"""All the MCMC diagnostics in one table, with a warning when they look bad."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from reference.computation.chains import whole_chains
from reference.computation.diagnostics import chain_notes, rhat
from reference.computation.effective_size import ess_bulk, ess_tail
from reference.computation.monte_carlo_error import mcse_mean
from reference.inputs.containers import Names
from reference.inputs.samples import Samples
from reference.results import Result, first_few, table, warn_unreliable
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame

RHAT_LIMIT = 1.01
ESS_PER_CHAIN = 100


@dataclass(frozen=True, repr=False, eq=False)
class Convergence(Result):
    """`draws` is (chain, draw, quantity); the other arrays have one value per quantity."""

    names: tuple[str, ...]
    draws: Floats
    mcse_mean: Floats
    ess_bulk: Floats
    ess_tail: Floats
    rhat: Floats

    @property
    def notes(self) -> list[str]:
        enough = ESS_PER_CHAIN * len(self.draws)
        faults = {
            f"have R-hat above {RHAT_LIMIT}": self.rhat > RHAT_LIMIT,
            f"have a bulk or tail ESS below {enough}": np.fmin(self.ess_bulk, self.ess_tail)
            < enough,
        }
        return [
            f"{found.sum()} of {len(found)} quantities {fault} "
            f"({first_few(np.array(self.names)[found])}). Run longer chains and look at the traces."
            for fault, found in faults.items()
            if found.any()
        ]

    def summary(self) -> "DataFrame":
        pooled = self.draws.reshape(-1, len(self.names))
        lower, upper = np.quantile(pooled, [0.025, 0.975], axis=0)
        columns = {"mean": pooled.mean(0), "sd": pooled.std(0, ddof=1), "2.5%": lower}
        checks = {n: getattr(self, n) for n in ("mcse_mean", "ess_bulk", "ess_tail", "rhat")}
        return table({**columns, "97.5%": upper, **checks}, self.names)

    def _title(self) -> str:
        return f"{self.draws.shape[0]} chains of {self.draws.shape[1]} draws"


def diagnose(
    draws: Any, names: Sequence[str] | None = None, *, var_names: Names = None
) -> Convergence:
    """Summarise draws, and warn of R-hat above 1.01 or an ESS below 100 per chain.

    Parameters
    ----------
    draws : array, DataFrame, DataArray, Dataset, dict or fit
        An array is (chain, draw, ...), or (draw,) for one chain. Named dimensions may be in any
        order or stacked. A DataTree or InferenceData gives its posterior.
    names : sequence of str, optional
        One per quantity. By default they come from the labels, as in theta[Choate].
    var_names : str or list of str, optional
        Only these variables of a fit, Dataset, dict or DataFrame.

    Returns
    -------
    Convergence
        A table with a row per quantity: mean, sd, interval, `mcse_mean`, `ess_bulk`, `ess_tail` and
        `rhat`.

    References
    ----------
    .. [1] Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021). Rank-normalization, folding, and
       localization: an improved R-hat for assessing convergence of MCMC. Bayesian Analysis 16(2).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> draws = ref.AR1(rho=0.5, draws=1000).sample(chains=4, rng=1)
    >>> ref.diagnose({"mu": draws, "theta": np.dstack([draws, -draws])}).names
    ('mu', 'theta[0]', 'theta[1]')
    """
    samples = whole_chains(draws, var_names)
    names = samples.names() if names is None else names
    if len(names) != samples.size:
        raise ValueError(f"draws has {samples.size} quantities, but there are {len(names)} names")
    x = samples.cube()
    plain = Samples.of_chains(x)
    result = Convergence(
        tuple(names), x, mcse_mean(plain), ess_bulk(plain), ess_tail(plain), rhat(plain)
    )
    warn_unreliable([*chain_notes(samples), *result.notes])
    return result
