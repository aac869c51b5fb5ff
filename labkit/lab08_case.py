"""Lab 8's case: the saved draws of four models, and a small budget of refits."""

import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from labkit.cases import Bank, Cases, Stream
from labkit.design import Array
from labkit.forms import Choice, Number, Several

BANK = Bank(__file__)
MODELS = ("Amber", "Cobalt", "Jade", "Slate")
DAYS, DRAWS, BUDGET = 30, 4000, 8
# The prior, in the bank's units: beta ~ N(0, PRIOR_V sigma^2) and 1 / sigma^2 ~ Gamma(A, rate D).
PRIOR_V, PRIOR_A, PRIOR_D = 4.0, 4.0, 3.0
USUAL_SALES = 12.0


@dataclass(frozen=True)
class Study:
    """`sales`, `loglik[model]`, `recommended` and `refit(model, day)` are yours to use."""

    recommended: str
    _unit: float = field(repr=False)
    _response: Array = field(repr=False)
    _inputs: dict[str, Array] = field(repr=False)
    _forecasts: dict[str, Array] = field(repr=False)
    _runs: dict[str, int] = field(repr=False)
    spent: set[tuple[str, int]] = field(default_factory=set)

    @property
    def sales(self) -> Array:
        return self._unit * (USUAL_SALES + self._response)

    @functools.cached_property
    def loglik(self) -> dict[str, Array]:
        """For each model, the log likelihood as (draw, day)."""
        return {model: self._saved_loglik(model) for model in MODELS}

    def refit(self, model: str, day: int) -> Any:
        """The model's forecast of this day, numbered from 1, from a fit that left it out."""
        if model not in MODELS:
            raise ValueError(f"The models are {', '.join(MODELS)}.")
        if day not in range(1, DAYS + 1):
            raise ValueError(f"Days are numbered from 1 to {DAYS}.")
        if len(self.spent | {(model, day)}) > BUDGET:
            raise ValueError(f"All {BUDGET} refits are spent. Load your case again to start over.")
        self.spent.add((model, int(day)))
        centre, scale = self._forecasts[model][int(day) - 1]
        freedom = 2 * PRIOR_A + DAYS - 1
        return stats.t(freedom, self._unit * (USUAL_SALES + centre), self._unit * scale)

    def _saved_loglik(self, model: str) -> Array:
        X, y = self._inputs[model], self._response
        V = np.linalg.inv(X.T @ X + np.eye(X.shape[1]) / PRIOR_V)
        b = V @ X.T @ y
        normals = Stream(f"lab08-draws/{self._runs[model]}").normal(size=(DRAWS, len(b)))
        sigma = np.sqrt((PRIOR_D + y @ (y - X @ b) / 2) / _gammas())
        z = (y - X @ b) / sigma - normals @ (X @ np.linalg.cholesky(V)).T
        return np.asarray(-(z**2) / 2 - np.log(np.sqrt(2 * np.pi) * self._unit * sigma))


@functools.cache
def _gammas() -> Array:
    """Fixed, so that a case's draws are the same on every run, as saved ones would be."""
    return np.asarray(Stream("lab08-draws").gamma(PRIOR_A + DAYS / 2, (DRAWS, 1)))


def study_of(entry: dict[str, Any], names: list[str], order: Any, unit: float) -> Study:
    """An entry of the bank, with its models named, its days in this order, and a unit of sales."""
    columns = np.column_stack([np.ones(DAYS), entry["inputs"][order] / 100])
    return Study(
        names[0],
        unit,
        entry["response"][order] / 1000,
        {name: columns[:, used] for name, used in zip(names, entry["uses"], strict=True)},
        dict(zip(names, entry["forecasts"][:, order].astype(float), strict=True)),
        dict(zip(names, entry["runs"].tolist(), strict=True)),
    )


def _study(stream: Stream) -> Study:
    unit = float(np.exp(stream.uniform(5, 7)))
    return study_of(stream.choice(BANK), stream.shuffled(MODELS), stream.permutation(DAYS), unit)


my_case = Cases(
    "lab08",
    _study,
    flagged=Several(*range(1, DAYS + 1)),
    recommended_psis=Number(),
    recommended_elpd=Number(),
    best=Choice(*MODELS),
    best_psis=Number(),
    best_elpd=Number(),
)
