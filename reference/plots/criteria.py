"""Plots for comparing models."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.comparison.proportion import log_bayes_factor
from reference.comparison.psis import PsisLoo
from reference.comparison.ranking import Comparison
from reference.inputs.labels import label_text
from reference.plots.canvas import ALERT, GREY, MAIN, panels, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def pareto_k(result: PsisLoo) -> "Figure":
    """Each observation's k against the threshold. The ten worst above it are labelled.

    Parameters
    ----------
    result : PsisLoo
        From `psis_loo` or `reloo`.

    Returns
    -------
    Figure
        For you to show or save.

    References
    ----------
    .. [1] Gabry, Simpson, Vehtari, Betancourt and Gelman (2019). Visualization in Bayesian
       workflow. Journal of the Royal Statistical Society A 182(2).

    Examples
    --------
    >>> import numpy as np
    >>> import reference as ref
    >>> x = np.linspace(0, 1, 60)
    >>> model = ref.fit("y ~ x", {"x": x, "y": 3 * x + np.sin(100 * x)})
    >>> loglik = model.sample(4000, rng=2).loglik()
    >>> ref.plots.pareto_k(ref.psis_loo(loglik)).axes[0].get_ylabel()
    'Pareto k'
    """
    figure, [ax] = panels(1, size=(7, 3.6))
    k, unfitted = result.pareto_k, np.isinf(result.pareto_k)
    height = np.where(unfitted, max(1, k[~unfitted].max(initial=0)) + 0.1, k)
    high, redone = np.isin(np.arange(len(k)), result.flagged), result.refitted
    unfitted &= high
    ax.plot(np.flatnonzero(~high & ~redone), k[~high & ~redone], ".", color=MAIN)
    if redone.any():
        ax.plot(
            np.flatnonzero(redone), height[redone], "o", color=MAIN, mfc="none", label="refitted"
        )
    ax.plot(np.flatnonzero(high & ~unfitted), k[high & ~unfitted], "o", color=ALERT)
    if unfitted.any():
        ax.plot(np.flatnonzero(unfitted), height[unfitted], "^", color=ALERT, label="no tail fit")
    for i in sorted(result.flagged, key=lambda i: -k[i])[:10]:
        label = plain(label_text(i if result.labels is None else result.labels[i]))
        ax.annotate(label, (i, height[i]), xytext=(5, 2), textcoords="offset points")
    limit = result.k_threshold
    ax.axhline(limit, color=GREY, linestyle="--", label=f"threshold {limit:.2f}")
    ax.set(xlabel="Observation (from 0)", ylabel="Pareto k")
    ax.xaxis.get_major_locator().set_params(integer=True)
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def comparison(result: Comparison) -> "Figure":
    """Each model's elpd difference from the baseline, with one and two paired standard errors.

    Parameters
    ----------
    result : Comparison
        From `compare`.

    Returns
    -------
    Figure
        For you to show or save.

    References
    ----------
    .. [1] Vehtari, Gelman and Gabry (2017). Practical Bayesian model evaluation using leave-one-out
       cross-validation and WAIC. Statistics and Computing 27(5).

    Examples
    --------
    >>> import reference as ref
    >>> data = {"x": [0, 1, 2, 3, 4, 5, 6, 7], "y": [1.2, 1.9, 3.4, 3.8, 5.3, 5.9, 7.4, 7.7]}
    >>> loos = {f: ref.exact_loo(ref.fit(f, data)) for f in ["y ~ 1", "y ~ x"]}
    >>> len(ref.plots.comparison(ref.compare(loos)).axes[0].get_yticks())
    2
    """
    frame = result.summary()
    figure, [ax] = panels(1, size=(7, 1.4 + 0.45 * len(frame)))
    rows, gap, se = np.arange(len(frame)), frame["elpd_diff"], frame["se_diff"]
    ax.axvline(0, color=GREY, linestyle="--")
    ax.hlines(rows, gap - 2 * se, gap + 2 * se, color=MAIN, linewidth=1)
    ax.hlines(rows, gap - se, gap + se, color=MAIN, linewidth=3)
    ax.plot(gap, rows, "o", color=MAIN, markerfacecolor="white")
    ax.set_yticks(rows, map(plain, frame.index))
    label = f"elpd difference from {plain(result.baseline)}, with 1 and 2 standard errors"
    ax.set(ylim=(len(frame) - 0.5, -0.5), xlabel=label)
    return figure


def bayes_factor_curve(successes: ArrayLike, trials: int, a: ArrayLike | None = None) -> "Figure":
    """log BF10 against the Beta(a, a) prior's `a`.

    Parameters
    ----------
    successes : int or array_like of shape (curve,)
        One curve is drawn per count.
    trials : int
        Shared by the curves.
    a : array_like, shape (point,), optional
        By default from 0.05 to 10,000.

    Returns
    -------
    Figure
        For you to show or save.

    References
    ----------
    .. [1] Kass and Raftery (1995). Bayes factors. Journal of the American Statistical Association
       90(430).

    Examples
    --------
    >>> import reference as ref
    >>> ref.plots.bayes_factor_curve(28, 40).axes[0].lines[0].get_label()
    '28 of 40'
    """
    grid = np.geomspace(0.05, 1e4, 300) if a is None else check.positive("a", a, ("point",))
    figure, [ax] = panels(1, size=(7, 4))
    for count in np.ravel(successes):
        ax.semilogx(grid, log_bayes_factor(count, trials, grid), label=f"{count:g} of {trials}")
    ax.axhline(0, color=GREY, linestyle="--")
    ax.set(xlabel="a (larger is closer to p = 1/2)", ylabel="log BF10 (above 0 favours Beta(a, a))")
    ax.legend()
    return figure
