"""All the MCMC diagnostics in one table, with a warning when they look bad."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from reference.computation import diagnostics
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


def diagnose(draws: ArrayLike, names: Sequence[str] | None = None) -> Convergence:
    """Summarise (chain, draw, ...), and warn of R-hat above 1.01 or ESS below 100 per chain."""
    x = diagnostics.chain_array(draws)
    x = x.reshape(*x.shape[:2], -1)
    names = [f"x{j}" for j in range(x.shape[2])] if names is None else names
    if len(names) != x.shape[2]:
        raise ValueError(f"draws has {x.shape[2]} quantities, but there are {len(names)} names")
    result = Convergence(
        tuple(names),
        x,
        diagnostics.mcse_mean(x),
        diagnostics.ess_bulk(x),
        diagnostics.ess_tail(x),
        diagnostics.rhat(x),
    )
    warn_unreliable(result.notes)
    return result
