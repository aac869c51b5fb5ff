"""Lab 0's figures."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.design import Array, design_matrix
from labkit.plotting import BLUE, GREY, ORANGE, RED, panels

WEATHER = ((0, ORANGE, "dry"), (1, BLUE, "rainy"))


def plot_nights(days: pd.DataFrame, capacity: float) -> None:
    ax = panels()
    for rain, colour, label in WEATHER:
        chosen = days[days["rain"] == rain]
        ax.plot(chosen["temp_c"] + 22, chosen["orders"], ".", color=colour, label=label)
    ax.axhline(capacity, color=GREY, linewidth=0.8, linestyle="--", label="capacity")
    ax.set(xlabel="temperature (°C)", ylabel="orders", title="220 nights")
    ax.legend(loc="lower right", frameon=False)


def plot_priors(simulated: Mapping[str, Array], low: float, high: float) -> None:
    """Each prior's simulated nights, against the plausible range."""
    axes = panels(len(simulated), height=3)
    for ax, (title, orders) in zip(axes, simulated.items(), strict=True):
        span = np.quantile(orders[:, ::10], [0.0005, 0.9995]).tolist()
        counts, edges = np.histogram(orders, bins=60, range=span)
        ax.axvspan(low, high, color=ORANGE, alpha=0.35, linewidth=0, label="plausible")
        ax.stairs(counts, edges, fill=True, color=BLUE, alpha=0.8, zorder=0)
        ax.set(xlabel="simulated orders", title=title, yticks=[])
        ax.locator_params("x", nbins=5)
        ax.spines["left"].set_visible(False)
    axes[-1].legend(loc="upper right", frameon=False)


def plot_curves(days: pd.DataFrame, draws: Mapping[str, Array]) -> None:
    """The mean on a plain, dry weekday under 40 draws of beta, and the nights of that kind."""
    grid = pd.DataFrame({"temp_c": np.linspace(-18, 12, 25), "rain": 0, "weekend": 0, "subsidy": 0})
    plain = days[days[["rain", "weekend", "subsidy"]].sum(axis=1) == 0]
    axes = panels(len(draws), sharey=True)
    for ax, (title, beta) in zip(axes, draws.items(), strict=True):
        # One line with gaps in it draws much faster than 40 lines.
        curves = np.pad(beta[:40] @ design_matrix(grid).T, ((0, 0), (0, 1)), constant_values=np.nan)
        temperatures = np.resize(np.append(grid["temp_c"] + 22, np.nan), curves.size)
        ax.plot(temperatures, curves.ravel(), color=BLUE, linewidth=0.5, alpha=0.6, label="mean")
        ax.plot(plain["temp_c"] + 22, plain["orders"], ".", color=ORANGE, label="nights")
        ax.set(xlabel="temperature (°C)", title=title)
    axes[0].set(ylabel="orders on a plain, dry weekday")
    axes[-1].legend(loc="lower right", frameon=False)


def plot_intervals(bounds: ArrayLike, orders: ArrayLike) -> None:
    """`bounds` holds each night's two intervals. The titles count the nights that they hold."""
    ends, seen = np.asarray(bounds, float).reshape(-1, 2, 2), np.asarray(orders, float)
    order = np.argsort(ends[:, 0].sum(axis=1))
    ends, seen, position = ends[order], seen[order], np.arange(1, len(seen) + 1)
    titles = ("Intervals for the mean hold {} of {}", "Intervals for the night hold {} of {}")
    axes = panels(2, sharey=True)
    for ax, (low, high), title in zip(axes, ends.transpose(1, 2, 0), titles, strict=True):
        held = (low <= seen) & (seen <= high)
        ax.vlines(position, low, high, color=BLUE, linewidth=3, alpha=0.45)
        ax.plot(position[held], seen[held], ".", color="black", label="inside")
        ax.plot(position[~held], seen[~held], "x", color=RED, markersize=4, label="outside")
        ax.set(xlabel="nights, by predicted mean", title=title.format(held.sum(), len(seen)))
    axes[0].set(ylabel="orders")
    axes[1].legend(loc="lower right", frameon=False)


def plot_split(split: pd.DataFrame) -> None:
    """`split` has a row for each amount of data, and the columns noise and parameters."""
    ax = panels()
    labels = [str(nights) for nights in split.index]
    ax.bar(labels, split["noise"], 0.6, color=ORANGE, label="noise")
    ax.bar(labels, split["parameters"], 0.6, split["noise"], color=BLUE, label="parameters")
    ax.set(xlabel="nights of data", ylabel="variance", title="What more data can remove")
    ax.legend(frameon=False, reverse=True)


def plot_losses(probabilities: Mapping[str, float], cost: float, loss: float) -> None:
    """The expected loss of each action, with a dot for waiting in each scenario."""
    ax = panels()
    ax.plot([0, 1], [0, loss], color=ORANGE, label="wait")
    ax.axhline(cost, color=BLUE, label="call in riders")
    ax.axvline(0.5, color=GREY, linewidth=0.8, linestyle="--", label="more likely than not")
    for name, probability in probabilities.items():
        point = probability, loss * probability
        ax.plot(*point, "o", color="black", markersize=4)
        ax.annotate(name, point, (6, -9), textcoords="offset points", fontsize=9)
    ax.set(xlabel="probability of an overload", ylabel="expected loss", title="Take the lower line")
    ax.set(xlim=(0, 0.8), ylim=(-0.02 * loss, 0.8 * loss))
    ax.legend(loc="upper left", frameon=False)
