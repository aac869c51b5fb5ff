"""Plots of the library's results. Each returns a Matplotlib figure; none shows or saves it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from reference import validation as check
from reference.comparison.bayes_factors import log_bayes_factor
from reference.comparison.psis import PsisLoo
from reference.comparison.ranking import Comparison
from reference.computation.convergence import Convergence
from reference.computation.diagnostics import chain_array, rank_normalize
from reference.prediction.checks import PredictiveCheck, PredictiveChecks
from reference.prediction.evaluation import RollingScores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct under colour blindness.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
MAIN, ALERT, GREY = COLOURS[0], COLOURS[1], "#888888"
MAX_TRACES = 20
SCORE_TITLES = {
    "rmse": "RMSE (lower is better)",
    "mean_log_density": "Mean log density (higher is better)",
    "brier": "Brier score (lower is better)",
    "coverage": "Interval coverage",
    "width": "Interval width",
}


def predictive_checks(result: PredictiveCheck | PredictiveChecks) -> "Figure":
    """A histogram of each replicated statistic, with the observed value marked."""
    checks = [result] if isinstance(result, PredictiveCheck) else list(result.checks.values())
    figure, axes = _panels(len(checks), columns=2 if len(checks) == 4 else 3)
    for ax, one in zip(axes, checks, strict=True):
        ax.hist(one.replicated, _bins(one.replicated), color="#c8c8c8", label="replicated")
        ax.axvline(one.observed, color=ALERT, linewidth=2, label="observed")
        ax.set(title=f"{_plain(one.name)}: p = {one.p_value:.3f}", yticks=[])
        ax.spines["left"].set_visible(False)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def pareto_k(result: PsisLoo) -> "Figure":
    """Each observation's k against the threshold. The ten worst above it are numbered."""
    figure, [ax] = _panels(1, size=(7, 3.6))
    k, unfitted = result.pareto_k, np.isinf(result.pareto_k)
    height = np.where(unfitted, max(1, k[~unfitted].max(initial=0)) + 0.1, k)
    high = k > result.k_threshold
    ax.plot(np.flatnonzero(~high), k[~high], ".", color=MAIN)
    ax.plot(np.flatnonzero(high & ~unfitted), k[high & ~unfitted], "o", color=ALERT)
    if unfitted.any():
        ax.plot(np.flatnonzero(unfitted), height[unfitted], "^", color=ALERT, label="no tail fit")
    for i in sorted(result.flagged, key=lambda i: -k[i])[:10]:
        ax.annotate(str(i), (i, height[i]), xytext=(5, 2), textcoords="offset points")
    limit = result.k_threshold
    ax.axhline(limit, color=GREY, linestyle="--", label=f"threshold {limit:.2f}")
    ax.set(xlabel="Observation (from 0)", ylabel="Pareto k")
    ax.xaxis.get_major_locator().set_params(integer=True)
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def comparison(result: Comparison) -> "Figure":
    """Each model's elpd difference from the baseline, with one and two paired standard errors."""
    frame = result.summary()
    figure, [ax] = _panels(1, size=(7, 1.4 + 0.45 * len(frame)))
    rows, gap, se = np.arange(len(frame)), frame["elpd_diff"], frame["se_diff"]
    ax.axvline(0, color=GREY, linestyle="--")
    ax.hlines(rows, gap - 2 * se, gap + 2 * se, color=MAIN, linewidth=1)
    ax.hlines(rows, gap - se, gap + se, color=MAIN, linewidth=3)
    ax.plot(gap, rows, "o", color=MAIN, markerfacecolor="white")
    ax.set_yticks(rows, map(_plain, frame.index))
    label = f"elpd difference from {_plain(result.baseline)}, with 1 and 2 standard errors"
    ax.set(ylim=(len(frame) - 0.5, -0.5), xlabel=label)
    return figure


def bayes_factor_curve(successes: ArrayLike, trials: int, a: ArrayLike | None = None) -> "Figure":
    """log BF10 against the Beta(a, a) prior's `a`, one curve per count of successes."""
    grid = np.geomspace(0.05, 1e4, 300) if a is None else check.positive("a", a, ("point",))
    figure, [ax] = _panels(1, size=(7, 4))
    for count in np.ravel(successes):
        ax.semilogx(grid, log_bayes_factor(count, trials, grid), label=f"{count:g} of {trials}")
    ax.axhline(0, color=GREY, linestyle="--")
    ax.set(xlabel="a (larger is closer to p = 1/2)", ylabel="log BF10 (above 0 favours Beta(a, a))")
    ax.legend()
    return figure


def rolling_scores(results: Mapping[str, RollingScores]) -> "Figure":
    """Each score by origin, one line per model."""
    check.count("the number of models", len(results))
    first = next(iter(results.values()))
    names = [name for name in SCORE_TITLES if name in first.summary()]
    figure, axes = _panels(len(names), columns=2 if len(names) == 4 else 3)
    for ax, name in zip(axes, names, strict=True):
        # Hollow markers of different shapes keep tied models visible.
        for result, marker in zip(results.values(), cycle("os^Dv")):
            origins = sorted(result.by_origin)
            values = [getattr(result.by_origin[t], name) for t in origins]
            ax.plot(origins, values, marker=marker, markerfacecolor="none")
        if name == "coverage":
            ax.axhline(first.pooled.level, color=GREY, linestyle="--")
        ax.set(title=SCORE_TITLES[name], xlabel="Origin")
    figure.legend(axes[0].lines, map(_plain, results), loc="outside lower center", ncols=4)
    return figure


def traces(draws: ArrayLike | Convergence, names: Sequence[str] | None = None) -> "Figure":
    """For each quantity of (chain, draw, ...), its traces and each chain's histogram of ranks."""
    if isinstance(draws, Convergence):
        return traces(draws.draws, draws.names if names is None else names)
    x = chain_array(draws)
    x = x.reshape(*x.shape[:2], -1)
    names = [f"x{j}" for j in range(x.shape[2])] if names is None else names
    if len(names) != x.shape[2] or len(names) > MAX_TRACES:
        raise ValueError(
            f"give at most {MAX_TRACES} quantities and one name for each; "
            f"got {x.shape[2]} and {len(names)}"
        )
    ranks, bins = special.ndtr(rank_normalize(x)), np.linspace(0, 1, 21)
    figure, axes = _panels(2 * len(names), columns=2, size=(4.8, 1.7))
    for j, name in enumerate(names):
        trace, histogram = axes[2 * j : 2 * j + 2]
        for chain in range(len(x)):
            trace.plot(x[chain, :, j], linewidth=0.5, alpha=0.8)
            histogram.hist(ranks[chain, :, j], bins, histtype="step", label=f"chain {chain}")
        histogram.axhline(x.shape[1] / (len(bins) - 1), color=GREY, linestyle="--")
        trace.set_ylabel(_plain(name))
    axes[-2].set_xlabel("Draw")
    axes[-1].set_xlabel("Rank among all chains (flat if they mix)")
    figure.legend(*axes[1].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def approximation(
    exact: Callable[[Any], Any], approximate: Callable[[Any], Any], bounds: tuple[float, float]
) -> "Figure":
    """Two densities of one variable, with the gap between them shaded."""
    x = np.linspace(*bounds, 1000)
    true, rough = exact(x), approximate(x)
    figure, [ax] = _panels(1, size=(7, 3.8))
    ax.plot(x, true, label="exact")
    ax.plot(x, rough, linestyle="--", label="approximation")
    ax.fill_between(x, true, rough, color=GREY, alpha=0.2, linewidth=0)
    ax.set(xlabel="Parameter", ylabel="Density", ylim=(0, None))
    ax.legend()
    return figure


def _panels(
    count: int, columns: int = 1, size: tuple[float, float] = (3.8, 2.8)
) -> tuple["Figure", list[Any]]:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plots need Matplotlib: pip install matplotlib") from error

    columns = min(columns, check.count("the number of panels", count))
    rows = -(-count // columns)
    figure = pyplot.figure(figsize=(size[0] * columns, size[1] * rows + 0.4), layout="constrained")
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for ax in axes:
        ax.set_prop_cycle(color=COLOURS)
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _bins(values: Any) -> Any:
    """One bar per value for counts and shares, which equal-width bins would make ragged."""
    distinct = np.unique(values)
    if len(distinct) > 1:
        step = np.diff(distinct).min()
        if np.ptp(distinct) < 80 * step:
            return np.arange(distinct[0] - step / 2, distinct[-1] + step, step)
    return 35


def _plain(name: Any) -> str:
    """Matplotlib would read text between dollar signs as mathematics."""
    return str(name).replace("$", r"\$")
