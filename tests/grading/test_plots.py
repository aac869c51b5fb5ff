"""Plots are read as a person would read them, however they were drawn."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from examining import complaints, verdict_of
from matplotlib.figure import Figure

from autograder.rule import plots

COUNTED = "h, e = np.histogram(v, 12); c = (e[1:] + e[:-1]) / 2; "
HISTOGRAMS = [
    *(f"plt.hist(v, 20, histtype={kind!r})" for kind in ("bar", "step", "stepfilled")),
    "plt.hist(v, 20, density=True, rwidth=0.8, log=True)",
    "plt.hist(v, 15, histtype='stepfilled', log=True)",
    "plt.hist(v, np.quantile(v, np.linspace(0, 1, 9) ** 2), density=True)",
    "plt.hist(v.astype('float32'), 'auto'); plt.axvspan(t, v.max(), alpha=0.2)",
    COUNTED + "plt.hist([v[v < t], v[v >= t]], e, stacked=True)",
    COUNTED + "plt.hist(v[v < t], e); plt.hist(v[v >= t], e)",
    COUNTED + "plt.hist(v, e); plt.hist(v[v >= t], 7)",
    COUNTED + "plt.bar(c, h / h.sum(), 3)",
    COUNTED + "plt.bar(e[:-1], h, 3, align='edge')",
    COUNTED + "plt.bar(e[1:], h, -3, align='edge')",
    COUNTED + "plt.stairs(h, e)",
    COUNTED + "plt.stairs(h, e, fill=True)",
    COUNTED + "plt.step(c, h, where='mid')",
    COUNTED + "plt.step(e, [*h, 0], where='post')",
    COUNTED + "plt.fill_between(c, h, step='mid')",
    COUNTED + "plt.fill_between(e, [h[0], *h], step='pre')",
    COUNTED + "plt.vlines(c, 0, h, lw=9)",
    "pd.Series(v).plot.hist(bins=9)",
    "pd.DataFrame({'v': v}).hist()",
    "plt.hist(v); plt.close(); plt.figure(); plt.hist(v, 30)",
    "sns.histplot(v, kde=True, stat='density')",
    "sns.histplot(v, element='step')",
    "sns.histplot(v, element='step', fill=False)",
    "sns.displot(v, rug=True)",
]
NOT_HISTOGRAMS = [
    "plt.hist(v, 20, cumulative=True)",
    "plt.hist(v[1:], 20)",
    "plt.hist(v - v.mean(), 20)",
    "plt.hist(v, 3)",
    COUNTED + "plt.bar(e[:-1], h, np.diff(e))",
    "plt.hist(v, 20, align='right', rwidth=0.8)",
    "plt.hist(v, 20, weights=v)",
    "plt.hist(v, 20, range=(v.min(), t))",
    "plt.hist(v, 20, alpha=0)",
    "plt.hist(v, 20, orientation='horizontal')",
    "plt.hist(v, 20); plt.xlim(t - 1, t + 1)",
    "plt.bar(range(len(v)), v)",
    "plt.plot(v, np.ones(len(v)), '|')",
    "sns.kdeplot(v, fill=True)",
]
LINES = [
    "plt.axvline(t)",
    "plt.axvline(round(t, 4), 0.1, 0.5); plt.xscale('log'); plt.show()",
    "plt.axvline(t); plt.close()",
    "plt.vlines(t, 0, 9)",
    "plt.vlines([t], 0, 1, transform=plt.gca().get_xaxis_transform())",
    "plt.plot([t, t], plt.ylim(), '--')",
    "plt.axline((t, 0), (t, 1))",
    "plt.axline((t, 0), slope=np.inf)",
    "plt.errorbar(t, 5, yerr=5)",
    "plt.stem([t], [9])",
    "plt.bar(t, 50, 0.3)",
    "plt.axvspan(t, t, color='red')",
    "plt.annotate('', (t, 0), (t, 9), arrowprops={})",
    "plt.twinx().plot([t, t], [0, 1])",
    "plt.axvline(t); plt.gca().invert_xaxis()",
]
NOT_LINES = [
    ("plt.axhline(t)", "should have a vertical line"),
    ("plt.axvline(t + 0.01)", "should have a vertical line"),
    ("plt.show(); plt.axvline(t)", "should have a vertical line"),
    *(
        (f"plt.axvline(t, {hidden})", "should have a vertical line")
        for hidden in ("alpha=0", "lw=0", "ls=''", "color='none'", "visible=False", "ymax=0")
    ),
    ("plt.axvline(t); plt.xlim(v.min(), t - 1)", "cut off the line"),
    ("plt.vlines(t, -9, -1); plt.ylim(0, 50)", "cut off the line"),
]


def drawing(code):
    names = {"plt": plt, "np": np, "pd": pd}
    if "sns." in code:
        names["sns"] = pytest.importorskip("seaborn")
    return lambda v, t: exec(code, names | {"v": v, "t": t})


def checked(code, compare):
    def body(answer, rng):
        values = 500 + rng.gamma(4, 8, 200)
        observed = float(np.quantile(values, 0.9))
        [ax] = plots.axes(answer(values, observed))
        compare(ax, values, observed)

    return verdict_of(body, drawing(code), plots=True)


@pytest.mark.parametrize("code", HISTOGRAMS + NOT_HISTOGRAMS)
def test_histograms(code):
    verdict = checked(code + "; plt.axvline(t)", lambda ax, v, t: plots.histogram(ax, v))
    assert verdict.passed == (code in HISTOGRAMS), complaints(verdict)
    assert not verdict.fault


@pytest.mark.parametrize(("code", "said"), [*((code, "") for code in LINES), *NOT_LINES])
def test_vertical_lines(code, said):
    verdict = checked("plt.hist(v); " + code, lambda ax, v, t: plots.vertical(ax, t))
    assert verdict.passed == (not said), complaints(verdict)
    assert said in complaints(verdict)


@pytest.mark.parametrize(
    ("code", "passed"),
    [
        ("plt.fill_between(v, v - 1, v + 2); plt.axline((0, 0), slope=1)", True),
        ("plt.errorbar(v, v, [[1] * len(v), [2] * len(v)], ls=''); plt.plot([0, 1], [0, 1])", True),
        ("plt.fill_between(v, v - 1, v + 1); plt.axline((0, 0), slope=1)", False),
        ("plt.fill_between(v, v - 1, v + 2); plt.axline((0, 0), (1, 2))", False),
    ],
)
def test_bands_and_sloped_lines(code, passed):
    def compare(ax, values, observed):
        plots.band(ax, "The interval", values, values - 1, values + 2)
        plots.line(ax, 1, 0)

    assert checked(code, compare).passed == passed


def without_pyplot(ax):
    figure = Figure()
    figure.subplots().plot([1, 2], [3, 4])
    return figure


@pytest.mark.parametrize(
    ("function", "credit"),
    [
        (lambda ax: ax.plot([1, 2], [3, 4]), 1),
        (lambda ax: pd.Series([3, 4], [1, 2]).plot(ax=ax), 1),
        (lambda ax: ax.twinx().scatter([1, 2], [3, 4]), 1),
        (lambda ax: plt.plot([1, 2], [3, 4]), 0.75),
        (without_pyplot, 0.75),
        (lambda ax: (ax.plot([1, 2], [3, 4]), ax.set_ylim(5, 6)), 0.75),
        (lambda ax: ax.plot([1, 2], [3, 5]), 0),
    ],
)
def test_given_axes(function, credit):
    def body(answer, rng):
        [ax] = plots.axes(answer(plots.AX))
        plots.curve(ax, "The curve", [1, 2], [3, 4])
        plots.on_given(ax)

    show = plt.show
    assert verdict_of(body, function, plots=True).credit == credit
    assert (plt.show, plt.rcParams["figure.hooks"], plt.get_fignums()) == (show, [], [])
