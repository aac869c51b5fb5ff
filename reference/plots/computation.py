"""Plots of Markov chains and of approximations."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from reference.computation.chains import whole_chains
from reference.computation.convergence import Convergence
from reference.computation.diagnostics import rank_normalize
from reference.inputs.containers import Names
from reference.inputs.samples import Samples
from reference.plots.canvas import GREY, panels, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_TRACES = 20


def traces(draws: Any, names: Sequence[str] | None = None, *, var_names: Names = None) -> "Figure":
    """For each of at most 20 quantities, its traces and each chain's histogram of ranks.

    Parameters
    ----------
    draws : Convergence, or anything that `diagnose` takes
        An array is (chain, draw, ...).
    names : sequence of str, optional
        One per quantity. By default they come from the labels.
    var_names : str or list of str, optional
        Only these variables of a fit, Dataset, dict or DataFrame.

    Returns
    -------
    Figure
        For you to show or save.

    References
    ----------
    .. [1] Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021). Rank-normalization, folding, and
       localization: an improved R-hat for assessing convergence of MCMC. Bayesian Analysis 16(2).

    Examples
    --------
    >>> import reference as ref
    >>> draws = ref.AR1(rho=0.5, draws=1000).sample(chains=4, rng=1)
    >>> ref.plots.traces({"mu": draws}).axes[0].get_ylabel()
    'mu'
    """
    if isinstance(draws, Convergence):
        return traces(Samples.of_chains(draws.draws), draws.names if names is None else names)
    samples = whole_chains(draws, var_names)
    x, names = samples.cube(), samples.names() if names is None else names
    if len(names) != x.shape[2] or len(names) > MAX_TRACES:
        raise ValueError(
            f"give at most {MAX_TRACES} quantities and one name for each; "
            f"got {x.shape[2]} and {len(names)}. var_names chooses among a fit's variables"
        )
    ranks, bins = special.ndtr(rank_normalize(x)), np.linspace(0, 1, 21)
    figure, axes = panels(2 * len(names), columns=2, size=(4.8, 1.7))
    for j, name in enumerate(names):
        trace, histogram = axes[2 * j : 2 * j + 2]
        for chain in range(len(x)):
            trace.plot(x[chain, :, j], linewidth=0.5, alpha=0.8)
            histogram.hist(ranks[chain, :, j], bins, histtype="step", label=f"chain {chain}")
        histogram.axhline(x.shape[1] / (len(bins) - 1), color=GREY, linestyle="--")
        trace.set_ylabel(plain(name))
    axes[-2].set_xlabel("Draw")
    axes[-1].set_xlabel("Rank among all chains (flat if they mix)")
    figure.legend(*axes[1].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def approximation(
    exact: Callable[[Any], Any], approximate: Callable[[Any], Any], bounds: tuple[float, float]
) -> "Figure":
    """Two densities of one variable, with the gap between them shaded.

    Parameters
    ----------
    exact, approximate : callable
        Each takes an array.
    bounds : (float, float)
        The range drawn.

    Returns
    -------
    Figure
        For you to show or save.

    References
    ----------
    .. [1] Tierney and Kadane (1986). Accurate approximations for posterior moments and marginal
       densities. Journal of the American Statistical Association 81(393).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> len(ref.plots.approximation(lambda x: 2 * x, np.ones_like, (0, 1)).axes[0].lines)
    2
    """
    x = np.linspace(*bounds, 1000)
    true, rough = exact(x), approximate(x)
    figure, [ax] = panels(1, size=(7, 3.8))
    ax.plot(x, true, label="exact")
    ax.plot(x, rough, linestyle="--", label="approximation")
    ax.fill_between(x, true, rough, color=GREY, alpha=0.2, linewidth=0)
    ax.set(xlabel="Parameter", ylabel="Density", ylim=(0, None))
    ax.legend()
    return figure
