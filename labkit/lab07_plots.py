"""Lab 7's figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from labkit.design import Array
from labkit.model import Posterior
from labkit.plotting import BLUE, GREEN, GREY, ORANGE, PURPLE, panels

MODEL_COLOURS = GREEN, ORANGE, BLUE


def plot_models(posteriors: Mapping[str, Posterior]) -> None:
    """Each model's forecast against temperature, on two kinds of night."""
    axes = panels(2, sharey=True)
    temp = np.linspace(-18, 12, 40)
    for ax, flag, title in zip(axes, (0, 1), ("A dry weekday", "A rainy weekend"), strict=True):
        nights = pd.DataFrame({"temp_c": temp, "rain": flag, "weekend": flag, "subsidy": 0})
        for (model, posterior), colour in zip(posteriors.items(), MODEL_COLOURS, strict=True):
            style = "--" if model == "interaction" else "-"
            ax.plot(temp + 22, posterior.predictive(nights).mean(), style, c=colour, label=model)
        ax.set(xlabel="temperature (°C)", title=title)
    axes[0].set_ylabel("forecast mean")
    axes[0].legend(frameon=False)


def plot_mixed_and_averaged(mixed: Array, averaged: Array, grid: Array, exact: Array) -> None:
    """Two sets of draws for one night, each against the exact density of the mixture."""
    axes = panels(2, sharey=True)
    edges = np.linspace(grid[0], grid[-1], 45)
    titles = "Pick a model for each draw", "Average the models' draws"
    for ax, values, title in zip(axes, (mixed, averaged), titles, strict=True):
        heights = np.histogram(values, edges)[0] / (len(values) * np.diff(edges))
        label = f"draws, sd {np.std(values):.0f}"
        ax.stairs(heights, edges, fill=True, alpha=0.6, color=PURPLE, label=label)
        ax.plot(grid, exact, color="black", linewidth=1.2, label="exact mixture")
        ax.set(xlabel="orders on the coldest test night", title=title)
        ax.legend(loc="upper right", frameon=False)
    axes[0].set_ylabel("density")


def plot_insurance(test: pd.DataFrame, errors: Array, gains: Array) -> None:
    """What the equal mixture gains over the best model, against how far that model missed."""
    ax = panels()
    for rain, colour, label in ((0, ORANGE, "dry"), (1, BLUE, "rainy")):
        chosen = test["rain"].to_numpy() == rain
        ax.plot(errors[chosen], gains[chosen], "o", markersize=4, color=colour, label=label)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.set(xlabel="orders minus the best model's mean", ylabel="gain in log density")
    ax.set_title("The equal mixture against the best model, night by night")
    ax.legend(loc="upper center")


def plot_weights(
    models: Sequence[str],
    plain: Mapping[str, Any],
    padded: Mapping[str, Any],
    source: Sequence[int],
) -> None:
    """Each method's weights without and with copies. `source` says which model each entry is."""
    axes = panels(2, height=3, sharey=True)
    merged = [np.bincount(source, weights) for weights in padded.values()]
    titles = "Three models", "With four more copies of the quadratic"
    for ax, rows, title in zip(axes, (list(plain.values()), merged), titles, strict=True):
        table = np.array(rows, dtype=float)
        starts = table.cumsum(axis=1) - table
        for k, (model, colour) in enumerate(zip(models, MODEL_COLOURS, strict=True)):
            bars = ax.barh(range(len(table)), table[:, k], 0.7, starts[:, k], color=colour)
            bars.set_label(model)
            texts = [f"{weight:.2f}" if weight > 0.05 else "" for weight in table[:, k]]
            ink = "white" if colour == BLUE else "black"
            ax.bar_label(bars, texts, label_type="center", color=ink, fontsize=8)
        ax.set(xlabel="weight, with copies added together", xlim=(0, 1), title=title)
        ax.tick_params(left=False)  # beside a small weight, a tick reads as a minus sign
    axes[0].set_yticks(range(len(plain)), list(plain))
    axes[0].set(xlabel="weight", ylim=(len(plain) - 0.5, -1.2))
    axes[0].legend(loc="upper center", ncols=3, frameon=False, borderaxespad=0, columnspacing=1)
