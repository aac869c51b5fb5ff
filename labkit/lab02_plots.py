"""Lab 2's figures."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from labkit.design import Array
from labkit.plotting import BLUE, GREY, ORANGE, RED, panels

WEATHER = ((0, ORANGE, "dry"), (1, BLUE, "rainy"))


def plot_line_up(days: pd.DataFrame, replicates: Array) -> None:
    """Two replicates, with the real data between them."""
    axes = panels(3, height=3.1, sharey=True)
    data_sets = replicates[0], days["orders"].to_numpy(), replicates[1]
    for ax, orders, title in zip(axes, data_sets, "ABC", strict=True):
        for rain, colour, label in WEATHER:
            chosen = days["rain"].to_numpy() == rain
            temperature = days["temp_c"][chosen] + 22
            ax.plot(temperature, orders[chosen], ".", markersize=4, color=colour, label=label)
        ax.set(xlabel="temperature (°C)", title=title)
    axes[0].set(ylabel="orders")
    axes[-1].legend(loc="lower right", frameon=False)


def plot_averages(averages: Mapping[str, Array], grid: Array, exact: Array) -> None:
    """Two ways to simulate a data set's average, against its exact density on a grid."""
    ax = panels()
    for (label, values), colour in zip(averages.items(), (BLUE, ORANGE), strict=True):
        heights, edges = np.histogram(values, bins=25, density=True)
        ax.stairs(heights, edges, fill=True, alpha=0.55, color=colour, label=label)
    ax.plot(grid, exact, color="black", linewidth=1.2, label="exact")
    ax.set(xlabel="average orders over 220 nights", ylabel="density")
    ax.set(title="Right for each night, wrong for a data set")
    ax.legend(loc="upper left", frameon=False)


def plot_residuals(ax: Axes, days: pd.DataFrame, residuals: Array) -> None:
    """What the fitted mean leaves unexplained, on dry and on rainy nights."""
    labels = []
    for rain, colour, label in WEATHER:
        values = residuals[days["rain"].to_numpy() == rain]
        ax.plot(rain + np.linspace(-0.3, 0.3, len(values)), values, ".", color=colour)
        labels.append(f"{label}: sd {values.std(ddof=1):.0f}")
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set_xticks([0, 1], labels)
    ax.set(ylabel="orders minus fitted mean", title="The real nights' residuals")


def plot_p_values(p_values: pd.DataFrame) -> None:
    """A histogram for each column, against the flat line of a classical p-value."""
    axes = panels(p_values.shape[1], height=2.9, sharey=True)
    edges = np.linspace(0, 1, 11)
    for ax, name in zip(axes, p_values, strict=True):
        ax.stairs(np.histogram(p_values[name], edges)[0], edges, fill=True, color=BLUE)
        ax.axhline(len(p_values) / 10, color=RED, linewidth=1, label="uniform")
        ax.set(xlabel="p-value", title=name)
    axes[0].set(ylabel="data sets")
    axes[-1].legend(loc="upper right", frameon=False)
