"""Plots of predictive checks and forecast scores."""

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from reference import validation as check
from reference.plots.canvas import ALERT, GREY, MAIN, panels, plain
from reference.prediction.checks import PredictiveCheck, PredictiveChecks
from reference.prediction.evaluation import RollingScores
from reference.prediction.leave_one_out import LooPit
from reference.validation import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SCORE_TITLES = {
    "rmse": "RMSE (lower is better)",
    "mean_log_density": "Mean log density (higher is better)",
    "brier": "Brier score (lower is better)",
    "coverage": "Interval coverage",
    "width": "Interval width",
}


def predictive_checks(result: PredictiveCheck | PredictiveChecks) -> "Figure":
    """A histogram of each replicated statistic, with the observed value marked.

    Parameters
    ----------
    result : PredictiveCheck or PredictiveChecks
        One panel is drawn per statistic.

    Returns
    -------
    Figure
        For you to show or save.

    References
    ----------
    .. [1] Gelman, Meng and Stern (1996). Posterior predictive assessment of model fitness via
       realized discrepancies. Statistica Sinica 6(4).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> check = ref.predictive_check([1, 5], [[2, 3], [4, 6]], np.max)
    >>> ref.plots.predictive_checks(check).axes[0].get_title()
    'max: p = 0.500'
    """
    checks = [result] if isinstance(result, PredictiveCheck) else list(result.checks.values())
    figure, axes = panels(len(checks), columns=2 if len(checks) == 4 else 3)
    for ax, one in zip(axes, checks, strict=True):
        ax.hist(one.replicated, _bins(one.replicated), color="#c8c8c8", label="replicated")
        ax.axvline(one.observed, color=ALERT, linewidth=2, label="observed")
        ax.set(title=f"{plain(one.name)}: p = {one.p_value:.3f}", yticks=[])
        ax.spines["left"].set_visible(False)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def loo_pit(result: LooPit, level: float = 0.95) -> "Figure":
    """A histogram of LOO-PIT values, and their ECDF less the uniform one.

    A U-shaped histogram means predictions that are too narrow, a hump too wide, and a slope biased.

    Parameters
    ----------
    result : LooPit
        From `reference.loo_pit`.
    level : float, default 0.95
        The share of independent uniform samples whose whole curve stays in the band.

    Returns
    -------
    Figure
        For you to show or save.

    References
    ----------
    .. [1] Säilynoja, Bürkner and Vehtari (2022). Graphical test for discrete uniformity and its
       applications in goodness-of-fit evaluation and multiple sample comparison. Statistics and
       Computing 32.

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> model = ref.fit("y ~ x", data)
    >>> len(ref.plots.loo_pit(ref.loo_pit(model)).axes)
    2
    """
    values = np.sort(result.values)
    n, level = len(values), check.number("level", check.open_unit("level", level))
    figure, [histogram, gap] = panels(2, columns=2, size=(4.2, 3))
    bins = int(np.clip(np.sqrt(n), 4, 20))
    histogram.hist(values, np.linspace(0, 1, bins + 1), color="#c8c8c8", edgecolor="white")
    histogram.axhline(n / bins, color=GREY, linestyle="--")
    histogram.set(xlabel="LOO-PIT", ylabel="Observations")
    histogram.yaxis.get_major_locator().set_params(integer=True)

    grid, lower, upper = _uniform_band(n, level)
    label = f"holds {100 * level:g}% of uniform samples"
    gap.fill_between(grid, lower - grid, upper - grid, color=GREY, alpha=0.2, lw=0, label=label)
    gap.axhline(0, color=GREY, linestyle="--")
    share = np.searchsorted(values, grid, side="right") / n
    gap.plot(grid, np.where(grid > 0, share, 0) - grid, color=MAIN, label="observed")
    gap.set(xlabel="LOO-PIT", ylabel="ECDF minus uniform")
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def rolling_scores(results: Mapping[str, RollingScores]) -> "Figure":
    """Each score by origin, one line per model.

    Parameters
    ----------
    results : dict
        From names to results of `rolling_origin`.

    Returns
    -------
    Figure
        For you to show or save.

    References
    ----------
    .. [1] Tashman (2000). Out-of-sample tests of forecasting accuracy: an analysis and review.
       International Journal of Forecasting 16(4).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> rolling = ref.rolling_origin("y ~ x", data, origins=[4, 6], horizon=2)
    >>> len(ref.plots.rolling_scores({"line": rolling}).axes)
    4
    """
    check.count("the number of models", len(results))
    first = next(iter(results.values()))
    names = [name for name in SCORE_TITLES if name in first.summary()]
    figure, axes = panels(len(names), columns=2 if len(names) == 4 else 3)
    for ax, name in zip(axes, names, strict=True):
        # Hollow markers of different shapes keep tied models visible.
        for result, marker in zip(results.values(), cycle("os^Dv")):
            origins = sorted(result.by_origin)
            values = [getattr(result.by_origin[t], name) for t in origins]
            ax.plot(origins, values, marker=marker, markerfacecolor="none")
        if name == "coverage":
            ax.axhline(first.pooled.level, color=GREY, linestyle="--")
        ax.set(title=SCORE_TITLES[name], xlabel="Origin")
    figure.legend(axes[0].lines, map(plain, results), loc="outside lower center", ncols=4)
    return figure


def _uniform_band(n: int, level: float) -> tuple[Floats, Floats, Floats]:
    """A grid, and limits that the ECDF of `n` uniform values stays within all along it.

    They are binomial quantiles, at the pointwise level that gives the whole curve this `level`.
    """
    from scipy import stats

    grid = np.linspace(0, 1, min(max(n, 20), 100) + 1)
    # The simulation belongs to the band's definition, so its seed is fixed.
    cells = np.random.default_rng(0).multinomial(n, np.diff(grid), 2000)
    counts, inner = cells.cumsum(axis=1)[:, :-1], grid[1:-1]
    tails = np.minimum(stats.binom.cdf(counts, n, inner), stats.binom.sf(counts - 1, n, inner))
    tail = np.quantile(tails.min(axis=1), 1 - level) * (1 - 1e-9)
    lower, upper = (np.asarray(stats.binom.ppf(q, n, grid)) / n for q in (tail, 1 - tail))
    return grid, lower, upper


def _bins(values: Any) -> Any:
    """One bar per value for counts and shares, which equal-width bins would make ragged."""
    distinct = np.unique(values)
    if len(distinct) > 1:
        step = np.diff(distinct).min()
        if np.ptp(distinct) < 80 * step:
            return np.arange(distinct[0] - step / 2, distinct[-1] + step, step)
    return 35
