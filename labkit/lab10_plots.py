"""Lab 10's figures."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from labkit.design import Array
from labkit.plotting import BLUE, GREEN, GREY, ORANGE, RED, panels


def plot_reweighting(theta: Array, log_weights: Array, exact: Any) -> None:
    ax = panels()
    edges, grid = np.linspace(-0.3, 1.3, 49), np.linspace(0, 1, 200)
    for weights, colour, label in (
        (None, GREY, "draws from the proposal"),
        (np.exp(log_weights - log_weights.max()), ORANGE, "the same draws, weighted"),
    ):
        heights = np.histogram(theta, edges, weights=weights, density=True)[0]
        ax.stairs(heights, edges, fill=True, alpha=0.55, color=colour, label=label)
    ax.plot(grid, exact.pdf(grid), color=BLUE, label="exact posterior")
    ax.set(xlabel="p", ylabel="density", title="Weights turn one distribution into another")
    ax.legend(loc="upper left", frameon=False)


def plot_variance(
    share: Callable[[float, float], float], runs: Mapping[float, pd.DataFrame]
) -> None:
    """The ESS of runs of 1,000 draws against its limit, and their intervals for E[theta²]."""
    left, right = panels(2)
    sds = np.linspace(0.3, 2.5, 221)
    left.plot(sds, [share(1.0, sd) for sd in sds], color="black", linewidth=1, label="limit")
    for group, ((sd, table), colour) in enumerate(zip(runs.items(), (ORANGE, BLUE), strict=True)):
        jitter = np.linspace(-0.06, 0.06, len(table))
        left.plot(
            sd + jitter, table["ESS"] / 1000, ".", ms=3, color=colour, label=f"runs, sd {sd:g}"
        )
        first = table.head(40)
        places = np.arange(len(first)) + 45 * group
        ends = first["estimate"] - 2 * first["SE"], first["estimate"] + 2 * first["SE"]
        right.vlines(places, *ends, colors=np.where((ends[0] > 1) | (ends[1] < 1), "black", colour))
    left.set(xlabel="proposal sd", ylabel="ESS / draws", title="The share of draws that count")
    left.legend(loc="lower right", frameon=False, markerscale=3)
    right.axhline(1, color=RED, linewidth=1)
    right.set_xticks([20, 65], [f"proposal sd {sd:g}" for sd in runs])
    right.set(ylabel="estimate of E[theta²] ± 2 SE", title="40 runs each; black ones miss 1")


def plot_approximations(densities: pd.DataFrame, distances: pd.DataFrame) -> None:
    """`densities` is indexed by p, and `distances` by the number of customers."""
    left, right = panels(2)
    left.plot(densities["exact"], color=BLUE, linewidth=2.5, label="exact")
    for name, colour in zip(distances, (ORANGE, GREEN), strict=True):
        left.plot(densities[name], "--", color=colour, label=name)
        right.loglog(distances[name], "o--", color=colour, label=name)
    left.set(xlabel="p", ylabel="density", title="6 successes in 8", xlim=(0, 1))
    left.legend(loc="upper left", frameon=False, fontsize=9)
    right.set(xlabel="customers", ylabel="total-variation distance", title="More data, less error")
    _label_sizes(right, list(distances.index))
    right.set_yticks([0.01, 0.02, 0.04, 0.08], ["0.01", "0.02", "0.04", "0.08"])


def plot_contours(log_density: Callable[[Array], Array], mode: Array, covariance: Array) -> None:
    """Where each density has fallen as far as at the edge of a normal's central 50% and 95%."""
    ax, sds = panels(), np.sqrt(np.diag(covariance))
    steps = np.stack(np.meshgrid(*[np.linspace(-4, 4, 60)] * 2), axis=-1) * sds
    normal = -np.sum(steps @ np.linalg.inv(covariance) * steps, axis=-1) / 2
    exact = log_density(mode + steps) - log_density(mode)
    for heights, colour, style, label in (
        (exact, BLUE, "-", "posterior"),
        (normal, ORANGE, "--", "Laplace"),
    ):
        places = np.moveaxis(mode + steps, -1, 0)
        ax.contour(*places, heights, np.log([0.05, 0.5]), colors=colour, linestyles=style)
        ax.plot([], [], style, color=colour, label=label)
    ax.set(xlabel="a", ylabel="b", title="An ellipse can tilt, but it cannot be lopsided")
    ax.legend(loc="upper right", frameon=False)


def plot_two_modes(grid: Array, exact: Array, approximate: Array) -> None:
    ax = panels()
    ax.plot(grid, exact, color=BLUE, label="target")
    ax.plot(grid, approximate, "--", color=ORANGE, label="Laplace at the right-hand mode")
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set(xlabel="theta", ylabel="density", title="The right shape, and twice the mass")
    ax.legend(loc="upper left", frameon=False, fontsize=9)


def plot_coverage(
    intervals: Mapping[str, Mapping[int, Sequence[float]]], true_p: float, coverages: pd.DataFrame
) -> None:
    """Each prior's interval for a typical data set of each size, and the simulated coverages."""
    left, right = panels(2)
    for (name, ends), colour, shift in zip(
        intervals.items(), (BLUE, RED), (0.95, 1.05), strict=True
    ):
        low, high = np.array(list(ends.values())).T
        left.vlines(np.array(list(ends)) * shift, low, high, colour, linewidth=5, label=name)
    left.axhline(true_p, color=GREY, linewidth=0.8, linestyle="--")
    left.set(xscale="log", xlabel="customers", ylabel="p", ylim=(0, 1))
    left.set_title("95% intervals, with 80% successes")
    left.legend(loc="lower right", frameon=False)
    for name, colour in zip(coverages.columns, (BLUE, GREEN, RED), strict=True):
        right.semilogx(coverages[name], "o-", color=colour, label=name)
    right.axhline(0.95, color=GREY, linewidth=0.8, linestyle="--")
    right.set(xlabel="customers", ylabel="coverage", title="How often they hold the truth")
    right.legend(loc="center right", frameon=False)
    for ax in (left, right):
        _label_sizes(ax, list(coverages.index))


def _label_sizes(ax: Any, sizes: Sequence[int]) -> None:
    ax.set_xticks(sizes, [str(size) for size in sizes])
    ax.minorticks_off()
