"""Lab 6's figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from labkit.plotting import BLUE, GREEN, GREY, ORANGE, RED, panels


def plot_history(days: pd.DataFrame, threshold: float) -> None:
    ax = panels(height=3)
    peaks = days[days["orders"] > threshold]
    ax.plot(days["day_id"], days["orders"], ".-", color=GREY, linewidth=0.4, markersize=4)
    ax.plot(peaks["day_id"], peaks["orders"], ".", color=RED)
    ax.axhline(threshold, color=RED, linewidth=0.8, linestyle="--")
    ax.set(xlabel="night", ylabel="orders", title="Peak nights are rare, and unevenly spread")


def plot_splits(splits: Mapping[int, Sequence[pd.DataFrame]]) -> None:
    """One row for each origin, with a mark for every training and test night."""
    ax = panels(height=2.6)
    for part, (colour, label) in enumerate(((BLUE, "training"), (ORANGE, "test"))):
        nights = [np.asarray(tables[part]["day_id"]) for tables in splits.values()]
        rows = np.repeat(np.arange(len(nights)), [len(row) for row in nights])
        ax.plot(np.concatenate(nights), rows, "|", markersize=11, mew=2, color=colour, label=label)
    ax.set_yticks(range(len(splits)), [str(origin) for origin in splits])
    ax.set(xlabel="night", ylabel="origin", ylim=(len(splits) - 0.4, -0.6))
    ax.set_title("The origin rolls, and the training set grows")
    ax.legend(loc="upper right", frameon=False)


def plot_window(test: pd.DataFrame, for_the_night: Any, for_the_mean: Any) -> None:
    """Two intervals for each night, and how many nights each kind catches."""
    ax = panels()
    nights, y = test["day_id"].to_numpy(), test["orders"].to_numpy()
    labels = (
        "for the night: {caught} of {total} caught",
        "for the mean: {caught} of {total} caught",
    )
    for ends, colour, label in zip(
        (for_the_night, for_the_mean), (ORANGE, BLUE), labels, strict=True
    ):
        lower, upper = (np.ravel(end) for end in ends)
        text = label.format(caught=np.sum((lower <= y) & (y <= upper)), total=len(y))
        ax.vlines(nights, lower, upper, color=colour, linewidth=6, label=text)
    ax.plot(nights, y, "k.")
    low, high = ax.get_ylim()
    ax.set(xlabel="night", ylabel="orders", ylim=(low - 0.12 * (high - low), high))
    ax.set_xticks(nights[::3])
    ax.set_title("Two 90% intervals, and the orders that came")
    ax.legend(loc="lower center", ncols=2, frameon=False)


def plot_scores(by_window: Mapping[str, pd.DataFrame]) -> None:
    """Each score against the origin, with a line for each model."""
    axes = panels(4, height=3.2)
    titles = {
        "rmse": "RMSE",
        "log_density": "Mean log density",
        "brier": "Brier score",
        "coverage": "Coverage",
    }
    styles = (GREEN, "^-"), (ORANGE, "s-"), (BLUE, ".-")
    for ax, (score, title) in zip(axes, titles.items(), strict=True):
        for (model, table), (colour, style) in zip(by_window.items(), styles, strict=True):
            ax.plot(table.index, table[score], style, color=colour, markersize=5, label=model)
        ax.set(xlabel="origin", title=title, xticks=table.index)
        ax.locator_params(axis="y", nbins=5)
    axes[-1].axhline(0.9, color=GREY, linewidth=0.8, linestyle="--")
    low, high = axes[0].get_ylim()
    axes[0].set_ylim(low, high + 0.5 * (high - low))  # room for the legend
    axes[0].legend(loc="upper left", frameon=False, labelspacing=0.2, borderaxespad=0)


def plot_errors(shuffled: pd.DataFrame, in_order: pd.DataFrame, order: Any) -> None:
    """Forecast errors against each night's true date. `order` is the shuffle that was used."""
    axes = panels(2, sharex=True, sharey=True)
    dates = order[shuffled["day_id"].to_numpy(int) - 1] + 1, in_order["day_id"].to_numpy()
    titles = "Growing business, shuffled", "Growing business, in time order"
    for ax, table, date, title in zip(axes, (shuffled, in_order), dates, titles, strict=True):
        errors = (table["orders"] - table["mean"]).to_numpy()
        inside = table["orders"].between(table["lower"], table["upper"]).to_numpy()
        ax.plot(date[inside], errors[inside], ".", color=BLUE, label="inside its 90% interval")
        ax.plot(date[~inside], errors[~inside], "x", color=RED, markersize=4, label="outside")
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.set(xlabel="night", title=title)
    axes[0].set_ylabel("orders minus forecast mean")
    axes[1].legend(loc="lower left", frameon=False)
