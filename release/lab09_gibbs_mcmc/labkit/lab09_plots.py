"""Lab 9's figures."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from labkit.design import Array
from labkit.plotting import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, panels

CHAINS = (BLUE, ORANGE, GREEN, PURPLE)


def shrinkage(conditional: Callable[[float], Any], groups: Sequence[Array], mu: float) -> None:
    """Each group's conditional mean and sd, as a function of omega."""
    ax, omegas = panels(), np.geomspace(0.01, 100, 40)
    means, variances = np.array([conditional(omega) for omega in omegas]).transpose(1, 2, 0)
    for j, (mean, sd) in enumerate(zip(means, np.sqrt(variances), strict=True)):
        label = f"group {j + 1}, average {groups[j].mean():g}"
        ax.semilogx(omegas, mean, color=CHAINS[j], label=label)
        ax.fill_between(omegas, mean - sd, mean + sd, color=CHAINS[j], alpha=0.2, linewidth=0)
    ax.axhline(mu, color=GREY, linewidth=0.8, linestyle="--", label="mu")
    ax.set(xlabel="omega", ylabel="theta: mean ± sd", title="From no pooling to complete pooling")
    ax.set_xticks([0.01, 0.1, 1, 10, 100], ["0.01", "0.1", "1", "10", "100"])
    ax.minorticks_off()
    ax.legend(loc="upper right", frameon=False)


def gibbs(starts: Array, warmup: Array, draws: Array) -> None:
    left, right = panels(2)
    for start, states, colour in zip(starts, warmup, CHAINS, strict=True):
        left.plot([start[2], *states[:40, 2]], color=colour, linewidth=1)
    left.set(xlabel="sweep", ylabel="mu", title="Four starts, one posterior")
    mu, centre = draws[..., 2].ravel(), draws[..., :2].mean(axis=-1).ravel()
    right.plot(mu[::3], centre[::3], ".", markersize=2, alpha=0.5, color=BLUE)
    title = f"Kept draws: correlation {np.corrcoef(mu, centre)[0, 1]:.2f} (exact: 0.53)"
    right.set(xlabel="mu", ylabel="average of the two thetas", title=title)


def errors(formulas: Callable[[int], Mapping[str, float]], runs: Array) -> None:
    """The formulas for M draws, against the spread of the means of `runs`, (draw, chain)."""
    ax, sizes = panels(), np.unique(np.geomspace(1, len(runs), 20).round().astype(int))
    results = [formulas(int(size)) for size in sizes]
    ax.loglog(sizes, [result["mcse"] for result in results], color=BLUE, label="MCSE")
    ax.loglog(sizes, [result["exact_se"] for result in results], color=RED, label="exact")
    ax.loglog(sizes, sizes**-0.5, color=ORANGE, label="sd / sqrt(M)")
    spreads = runs.cumsum(axis=0)[sizes - 1].std(axis=1) / sizes
    ax.loglog(sizes, spreads, ".", color="black", label=f"measured on {runs.shape[1]} chains")
    ax.set(xlabel="draws, M", ylabel="error of the mean", title="Which formula tells the truth?")
    ax.set_xticks([1, 10, 100, 1000], ["1", "10", "100", "1,000"])
    ax.set_yticks([0.03, 0.1, 0.3, 1, 3], ["0.03", "0.1", "0.3", "1", "3"])
    ax.minorticks_off()
    ax.legend(loc="lower left", frameon=False)


def traces(cases: Mapping[str, Array], truth: float | None = None) -> None:
    """The first 300 kept draws of each case's four chains."""
    axes = panels(len(cases), sharey=True)
    for ax, (name, chains) in zip(axes, cases.items(), strict=True):
        for chain, colour in zip(chains, (*CHAINS[:3], "black"), strict=True):
            ax.plot(chain[:300], color=colour, linewidth=0.6)
        if truth is not None:
            ax.axhline(truth, color=RED, linewidth=1, label="true mean")
        ax.set(xlabel="draw", title=name)
    axes[0].set(ylabel="value")
    if truth is not None:
        axes[0].legend(loc="lower left", frameon=False)
