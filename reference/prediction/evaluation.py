"""Forecast evaluation in time order: rows must run from the earliest to the latest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reference import validation as check
from reference.comparison.elpd import Elpd
from reference.prediction.refitting import Model, refitter
from reference.prediction.scores import Scores, score
from reference.regression.formulas import Table
from reference.regression.priors import Prior
from reference.results import Result, table
from reference.validation import Indices

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class RollingScores(Result):
    """`by_origin` maps each origin to its scores; `rows` are the pooled forecasts' positions."""

    by_origin: dict[int, Scores]
    pooled: Scores
    rows: Indices

    def as_elpd(self) -> Elpd:
        """Where windows overlap, the forecasts of one row count as one unit in the SE."""
        units = np.unique(self.rows, return_inverse=True)[1]
        return Elpd("Rolling-origin density", self.pooled.log_density, groups=units)

    def summary(self) -> "DataFrame":
        parts = [*self.by_origin.values(), self.pooled]
        columns = {name: [getattr(part, name) for part in parts] for name in self.pooled.pointwise}
        frame = table(
            {"n": [len(part.y) for part in parts], **columns}, [*self.by_origin, "pooled"]
        )
        return frame.dropna(axis="columns")

    def _title(self) -> str:
        return f"{len(self.by_origin)} origins, {self.pooled._title()}"


def holdout(
    model: Model,
    data: "Table | None" = None,
    *,
    train: int | float = 0.75,
    prior: Prior = None,
    threshold: float | None = None,
    level: float = 0.9,
) -> Scores:
    """Fit the first rows and score the rest. `train` is a count, or a share rounded down."""
    rows, forecast = refitter(model, data, prior)
    if isinstance(train, float):
        train = int(check.open_unit("train, as a share,", train) * rows + 1e-9)
    if check.count("the number of training rows", train) >= rows:
        raise ValueError(f"train = {train} leaves none of the {rows} rows to test")
    [split] = rolling_splits(rows, [train], rows - train)
    return score(*forecast(*split), threshold=threshold, level=level)


def rolling_origin(
    model: Model,
    data: "Table | None" = None,
    *,
    origins: Sequence[int],
    horizon: int,
    window: int | None = None,
    prior: Prior = None,
    threshold: float | None = None,
    level: float = 0.9,
) -> RollingScores:
    """Refit at each origin and score the next `horizon` rows; see `rolling_splits`."""
    rows, forecast = refitter(model, data, prior)
    splits = rolling_splits(rows, origins, horizon, window)
    by_origin = {
        int(test[0]): score(*forecast(train, test), threshold=threshold, level=level)
        for train, test in splits
    }
    tested = np.concatenate([test for _, test in splits])
    return RollingScores(by_origin, Scores.pool(list(by_origin.values())), tested)


def rolling_splits(
    rows: int, origins: Sequence[int], horizon: int, window: int | None = None
) -> list[tuple[Indices, Indices]]:
    """The (train, test) row positions at each origin.

    Origin t trains on the first t rows, or on the last `window` of them, and tests the next
    `horizon`.
    """
    rows, horizon = check.count("rows", rows), check.count("horizon", horizon)
    origins = [check.count("each origin", origin) for origin in origins]
    if not origins or len(set(origins)) < len(origins):
        raise ValueError(f"origins must be one or more distinct row counts, got {origins}")
    if max(origins) + horizon > rows:
        raise ValueError(f"origin {max(origins)} with horizon {horizon} runs past the {rows} rows")
    if window is not None and check.count("window", window) > min(origins):
        raise ValueError(f"origin {min(origins)} has too few earlier rows for a window of {window}")
    return [
        (np.arange(0 if window is None else t - window, t), np.arange(t, t + horizon))
        for t in origins
    ]
