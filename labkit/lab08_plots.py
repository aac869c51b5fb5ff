"""Lab 8's figures. Days are given by position, so day 2 is 1."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from labkit.design import Array, design_matrix
from labkit.model import fit
from labkit.plotting import BLUE, GREEN, GREY, ORANGE, RED, panels

K_LIMIT = 0.7
# By position, the (df, centre, scale) of the interaction model's forecast from the other 19 days.
REFITS = {1: (27, 424.854, 73.148), 8: (27, 536.460, 64.668)}


def plot_days(days: pd.DataFrame) -> None:
    ax = panels()
    for rain, colour, label in ((0, ORANGE, "dry"), (1, BLUE, "rainy")):
        chosen = days[days["rain"] == rain]
        ax.plot(chosen["temp_c"] + 22, chosen["orders"], "o", ms=4, color=colour, label=label)
    for day, temp, orders in days[["day_id", "temp_c", "orders"]].to_numpy():
        # A label goes on the left where a neighbour crowds the right.
        crowded = days["temp_c"].between(temp + 0.01, temp + 1.5) & days["orders"].between(
            orders - 25, orders + 20
        )
        shift, side = (-0.3, "right") if crowded.any() else (0.3, "left")
        ax.text(temp + 22 + shift, orders, f"{day:.0f}", size=8, ha=side, va="center")
    ax.set(xlabel="temperature (°C)", ylabel="orders", title="The first 20 days, by number")
    ax.legend(loc="lower right", frameon=False)


def plot_forecasts(days: pd.DataFrame, model: str, outcomes: Mapping[int, Array]) -> None:
    """Each day's simulated outcomes, against the exact forecasts with and without that day."""
    axes = panels(len(outcomes), sharey=True)
    for ax, (i, orders) in zip(axes, outcomes.items(), strict=True):
        day = days.iloc[[i]]
        seen, unseen = fit(days, model).predictive(day), stats.t(*REFITS[i])
        grid = unseen.mean() + np.linspace(-330, 330, 133)
        heights, edges = np.histogram(orders, bins=grid[::3], density=True)
        ax.stairs(heights, edges, fill=True, alpha=0.55, color=ORANGE, label="reweighted")
        ax.plot(grid, seen.pdf(grid), "--", color=GREY, label="full fit")
        ax.plot(grid, unseen.pdf(grid), color=BLUE, label="refit")
        ax.axvline(day["orders"].item(), color=RED, linewidth=1, label="observed")
        ax.set(xlabel="orders", title=f"Forecasts of day {i + 1}")
    axes[0].set_ylabel("density")
    axes[0].legend(loc="upper left", frameon=False, fontsize=9)


def plot_tails(tails: Mapping[int, tuple[Array, Array, float]]) -> None:
    """The 300 largest of each day's raw and smoothed weights, with its k."""
    axes = panels(len(tails), sharey=True)
    ranks = np.arange(1, 301)
    for ax, (i, (raw, smoothed, k)) in zip(axes, tails.items(), strict=True):
        for weights, style, colour, label in (
            (raw, ".", ORANGE, "raw"),
            (smoothed, "-", BLUE, "smoothed"),
        ):
            largest = np.sort(weights)[::-1][: len(ranks)] * len(weights)
            ax.loglog(ranks, largest, style, color=colour, label=label)
        ax.set(xlabel="rank, from the largest", title=f"Day {i + 1}: k = {k:.2f}")
        ax.set_xticks([1, 10, 100], ["1", "10", "100"])
        ax.yaxis.set_major_formatter("{x:g}")
        ax.minorticks_off()
    axes[0].set_ylabel("weight, as a multiple of the mean")
    axes[0].legend(frameon=False)


def plot_smoothing(errors: pd.DataFrame) -> None:
    """`errors` has a row for each run, and a column each for raw and smoothed weights."""
    ax = panels(height=2.6)
    jitter = np.linspace(-0.25, 0.25, len(errors))
    for row, (name, colour) in enumerate(zip(errors, (ORANGE, BLUE), strict=True)):
        ax.plot(errors[name], jitter - row, ".", markersize=4, color=colour)
    ax.axvline(0, color="black", linewidth=0.6)
    ax.set_yticks([0, -1], list(errors))
    ax.set(xlabel="estimate minus exact", title="Day 7: the same draws, weighted in two ways")


def plot_k_against_error(k: Array, errors: Array, highlight: Sequence[int]) -> None:
    ax = panels()
    others = [np.delete(values, highlight, axis=1).ravel() for values in (k, errors)]
    ax.plot(*others, ".", markersize=4, color=GREY, label="other days")
    for i, colour, marker in zip(highlight, (RED, BLUE), "o^", strict=True):
        ax.plot(k[:, i], errors[:, i], marker, markersize=4, color=colour, label=f"day {i + 1}")
    ax.axhline(0, color="black", linewidth=0.6)
    ax.axvline(K_LIMIT, color=GREY, linewidth=0.8, linestyle="--")
    ax.set(xlabel="Pareto k", ylabel="PSIS minus exact", title="One dot per day and repeat")
    ax.legend(loc="upper left", frameon=False)


def plot_investigation(all_days: pd.DataFrame, model: str, first_k: Array, all_k: Array) -> None:
    """How day 2 bends the fitted curve, and every day's k in the small and the full data."""
    left, right = panels(2)
    first = all_days.head(len(first_k))
    _plot_curves(left, all_days, first, model)
    right.plot(all_days["temp_c"] + 22, all_k, ".", ms=4, color=GREEN, label="all 220 days")
    right.plot(first["temp_c"] + 22, first_k, "o", ms=4, color=BLUE, label="first 20 days")
    right.plot([first["temp_c"][1] + 22] * 2, [first_k[1], all_k[1]], "o:", color=RED, mfc="none")
    right.axhline(K_LIMIT, color=GREY, linewidth=0.8, linestyle="--")
    right.set(xlabel="temperature (°C)", ylabel="Pareto k", title="Every day's k; day 2 is ringed")
    right.set_ylim(top=max(first_k) + 0.3)
    right.legend(loc="upper right", fontsize=9, ncols=2, columnspacing=0.5)


def _plot_curves(ax: Any, all_days: pd.DataFrame, first: pd.DataFrame, model: str) -> None:
    grid = pd.DataFrame({"temp_c": np.linspace(-18, 12, 60), "rain": 1, "weekend": 0, "subsidy": 0})
    alike = all_days[(all_days[["rain", "weekend", "subsidy"]] == [1, 0, 0]).all(axis=1)]
    ax.plot(alike["temp_c"] + 22, alike["orders"], ".", markersize=4, color=GREY)
    for rows, style, colour, label in (
        (first[first["day_id"] != 2], "--", ORANGE, "first 20, without day 2"),
        (first, "-", BLUE, "first 20 days"),
        (all_days, "-", GREEN, "all 220 days"),
    ):
        means = design_matrix(grid, model) @ fit(rows, model).b
        ax.plot(grid["temp_c"] + 22, means, style, color=colour, label=label)
    ax.plot(first["temp_c"][1] + 22, first["orders"][1], "o", color=RED, label="day 2")
    ax.set(xlabel="temperature (°C)", ylabel="orders", title="Rainy weekdays without a subsidy")
    ax.legend(loc="lower right", frameon=False, fontsize=9)
