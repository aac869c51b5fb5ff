"""Lab 3's figures."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from labkit.design import Array
from labkit.plotting import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, panels

WEATHER = (("dry", ORANGE), ("rainy", BLUE))
MODELS = (PURPLE, GREEN)
Z90 = 1.645


def _histogram(ax: Any, values: Array, colour: str, label: str) -> None:
    heights, edges = np.histogram(values, bins=35, density=True)
    ax.stairs(heights, edges, fill=True, alpha=0.6, color=colour, label=label)


def residuals(errors: Array, rain: Any) -> None:
    """Each weather's residuals, over the band that one variance gives to 90% of them."""
    axes, half_width = panels(2, sharey=True), Z90 * errors.std()
    for group, (ax, (name, colour)) in enumerate(zip(axes, WEATHER, strict=True)):
        own = errors[rain == group]
        ax.axhspan(-half_width, half_width, color=GREY, alpha=0.2, linewidth=0)
        ax.plot(np.flatnonzero(rain == group) + 1, own, ".", color=colour)
        inside = np.mean(np.abs(own) < half_width)
        ax.set(xlabel="night", title=f"{name}: {inside:.0%} inside one variance's 90% band")
    axes[0].set(ylabel="orders minus fitted mean")


def chain(first: Array, sigmas: Array, exact: Sequence[float]) -> None:
    left, right = panels(2)
    for group, (name, colour) in enumerate(WEATHER):
        left.plot(first[:, group], ".-", color=colour, label=name)
        _histogram(right, sigmas[:, group], colour, name)
        right.axvline(exact[group], color=RED, linewidth=1)
    left.set(yscale="log", xlabel="sweep", ylabel="noise sd", title="The start is soon forgotten")
    left.set_yticks([50, 200, 1000, 3000], ["50", "200", "1,000", "3,000"])
    left.set_xticks(range(0, len(first), 5))
    left.minorticks_off()
    right.set(xlabel="noise sd", ylabel="density", title="The posterior, and its exact means")
    left.legend(loc="upper right", frameon=False)


def gaps(replicated: Mapping[str, Array], observed: float) -> None:
    ax = panels()
    for (name, values), colour in zip(replicated.items(), MODELS, strict=True):
        _histogram(ax, values, colour, name)
    ax.axvline(observed, color=RED, label="observed")
    ax.set(xlabel="rainy sd minus dry sd", ylabel="density", title="Gaps in replicated data")
    ax.legend(loc="upper left", frameon=False)


def holdout(
    y: Array,
    rain: Any,
    forecasts: Mapping[str, Sequence[Array]],
    scores: Mapping[str, pd.DataFrame],
) -> None:
    """Forecast errors, dry nights first. The bands are normal approximations to the intervals."""
    axes, order = panels(2, sharey=True), np.argsort(rain, kind="stable")
    places = np.argsort(order)
    for ax, (name, (mu, sd)) in zip(axes, forecasts.items(), strict=True):
        errors = y - np.mean(mu, axis=0)
        half_width = Z90 * np.sqrt(np.var(mu, axis=0) + np.mean(np.square(sd), axis=0))
        missed = scores[name]["covered"].to_numpy() == 0
        for group, (_, colour) in enumerate(WEATHER):
            own = rain == group
            band = places[own], -half_width[own], half_width[own]
            ax.fill_between(*band, step="mid", color=colour, alpha=0.25, linewidth=0)
            ax.plot(places[own & ~missed], errors[own & ~missed], ".", color=colour)
        ax.plot(places[missed], errors[missed], "x", color="black")
        ax.set_xticks([places[rain == g].mean() for g in (0, 1)], ["dry nights", "rainy nights"])
        ax.set(title=f"{name}: {missed.sum()} misses (×)")
    axes[0].set(ylabel="orders minus forecast")


def risks(models: Mapping[str, Callable[[Array], Array]], capacity: Array) -> None:
    """Each model's risk of an overload, from a function of the (dry, rainy) capacities."""
    axes, grid = panels(2, sharey=True), capacity + np.linspace(-110, 50, 12)[:, None]
    for (name, risk), colour in zip(models.items(), MODELS, strict=True):
        values = np.array([risk(row) for row in grid])
        for group, ax in enumerate(axes):
            ax.semilogy(grid[:, group], values[:, group], color=colour, label=name)
    for ax, limit, (name, _) in zip(axes, capacity, WEATHER, strict=True):
        ax.axvline(limit, color=GREY, linewidth=0.8, linestyle="--", label="her capacity")
        ax.set(xlabel="capacity", title=f"A {name} night", ylim=(3e-4, 0.5))
        ax.set_yticks([0.001, 0.01, 0.1], ["0.1%", "1%", "10%"])
        ax.minorticks_off()
    axes[0].set(ylabel="risk of an overload")
    axes[0].legend(loc="lower left", frameon=False)
