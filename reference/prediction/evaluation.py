"""Forecast evaluation in time order: rows must run from the earliest to the latest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reference import validation as check
from reference.comparison.elpd import Elpd
from reference.prediction.refitting import Model, refitter
from reference.prediction.scores import Scores, score_observations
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
        return replace(self.pooled.as_elpd(), method="Rolling-origin density", groups=units)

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
    """Fit the first rows and score the rest. Rows must be in time order.

    Parameters
    ----------
    model : Regression, str or callable
        A fitted regression, a formula, or a function that fits a training table and returns
        something with `predictive(table)` and `response(table)`.
    data : DataFrame or dict, optional
        The rows, for a formula or a function.
    train : int or float, default 0.75
        A count of rows, or a share that is rounded down.
    prior : optional
        With a formula, as in `fit`.
    threshold : float, optional
        The Brier score is for y > `threshold`.
    level : float, default 0.9
        Of the equal-tailed intervals.

    Returns
    -------
    Scores
        Of the held-out rows.

    References
    ----------
    .. [1] Tashman (2000). Out-of-sample tests of forecasting accuracy: an analysis and review.
       International Journal of Forecasting 16(4).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> round(ref.holdout("y ~ x", data, train=6).rmse, 1)
    0.3
    """
    rows, forecast, _ = refitter(model, data, prior)
    if isinstance(train, float):
        train = int(check.open_unit("train, as a share,", train) * rows + 1e-9)
    if check.count("the number of training rows", train) >= rows:
        raise ValueError(f"train = {train} leaves none of the {rows} rows to test")
    [split] = rolling_splits(rows, [train], rows - train)
    return score_observations(*forecast(*split), threshold, level)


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
    """Refit at each origin and score the rows that follow. Rows must be in time order.

    Parameters
    ----------
    model : Regression, str or callable
        A fitted regression, a formula, or a function that fits a training table and returns
        something with `predictive(table)` and `response(table)`.
    data : DataFrame or dict, optional
        The rows, for a formula or a function.
    origins, horizon, window
        As in `rolling_splits`.
    prior : optional
        With a formula, as in `fit`.
    threshold : float, optional
        The Brier score is for y > `threshold`.
    level : float, default 0.9
        Of the equal-tailed intervals.

    Returns
    -------
    RollingScores
        `Scores` in `by_origin`, and `pooled` over all the origins.

    References
    ----------
    .. [1] Tashman (2000). Out-of-sample tests of forecasting accuracy: an analysis and review.
       International Journal of Forecasting 16(4).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> ref.rolling_origin("y ~ x", data, origins=[4, 6], horizon=2).rows.tolist()
    [4, 5, 6, 7]
    """
    rows, forecast, _ = refitter(model, data, prior)
    splits = rolling_splits(rows, origins, horizon, window)
    by_origin = {
        int(test[0]): score_observations(*forecast(train, test), threshold, level)
        for train, test in splits
    }
    tested = np.concatenate([test for _, test in splits])
    return RollingScores(by_origin, Scores.pool(list(by_origin.values())), tested)


def rolling_splits(
    rows: int, origins: Sequence[int], horizon: int, window: int | None = None
) -> list[tuple[Indices, Indices]]:
    """The training and test rows at each origin.

    Parameters
    ----------
    rows : int
        How many there are.
    origins : sequence of int
        Origin t trains on the first t rows.
    horizon : int
        How many of the next rows are tested.
    window : int, optional
        Train on only the last `window` of those rows.

    Returns
    -------
    list of (ndarray, ndarray)
        Positions, of shapes (t,) or (window,), and (horizon,).

    References
    ----------
    .. [1] Tashman (2000). Out-of-sample tests of forecasting accuracy: an analysis and review.
       International Journal of Forecasting 16(4).

    Examples
    --------
    >>> import reference as ref
    >>> ref.rolling_splits(6, [4], horizon=2, window=3)
    [(array([1, 2, 3]), array([4, 5]))]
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
