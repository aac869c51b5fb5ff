"""Lab 4's self-checks and figures."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from labkit.drawing import axes_drawn, has_line, outlines
from labkit.plotting import BLUE, GREEN, GREY, ORANGE, RED, panels
from labkit.selfcheck import Function, SelfChecks, fresh, hint_from, near, numbers, parts, require

check = SelfChecks()

COLOURS = (ORANGE, BLUE, GREEN)
# A study that can be done by hand: 3 successes in 4 trials have probability 1/4 under the null,
# and 8/35 under Beta(2, 2). The table is for 3 and 4 successes, with a = 0.5, 2 and 10.
COUNTS, A_VALUES = np.array([3, 4]), np.array([0.5, 2.0, 10.0])
TABLE = np.array([[-0.47000, -0.08961, -0.00623], [1.47591, 0.82668, 0.25613]])
# Mistakes can coincide on so small a study, so the hints come from a larger one. These are its
# log marginal likelihoods, log binomial coefficient and log B(a, a).
LARGER = 17, 23, 2.5
NULL, ALTERNATIVE, CHOOSE, CONSTANT = -4.420034, -3.016146, 11.522351, -2.608688


@check.of("simulate_counts")
def _simulate_counts(f: Function) -> None:
    counts = numbers(f(4, 0.5, 4000, np.random.default_rng(1)), (4000,))
    require(
        np.isin(counts, range(5)).all(),
        "4 trials give 0, 1, 2, 3 or 4 successes, but other values came back.",
    )
    shares = np.bincount(counts.astype(int), minlength=5) / 4000
    fair_coin = "These are a fair coin's counts. Each study has its own p, which its trials share."
    hints = {
        fair_coin: np.array([1, 4, 6, 4, 1]) / 16,
        "That is the uniform prior, which is right only for a = 1.": np.full(5, 0.2),
    }
    near(
        "for 4 trials and a = 0.5, the share of studies with 0, 1, 2, 3 and 4 successes",
        shares,
        [0.273, 0.156, 0.141, 0.156, 0.273],
        within=0.037,
        otherwise=hint_from(lambda: shares, hints, atol=0.025),
    )
    near(
        "for 100 trials and a = 10,000, the sd of the counts",
        numbers(f(100, 1e4, 400, np.random.default_rng(1)), (400,)).std(),
        5,
        within=1,
        otherwise="Here p is almost exactly 1/2, but the trials are still random.",
    )
    fresh(lambda rng: f(40, 2.0, 10, rng))


@check.of("log_marginals")
def _log_marginals(f: Function) -> None:
    near(
        "for 3 successes in 4 trials and a = 2, the result",
        [numbers(part) for part in parts(f(3, 4, 2.0), 2)],
        np.log([1 / 4, 8 / 35]),
        otherwise=hint_from(
            lambda: f(*LARGER),
            {
                "Return the null first.": [ALTERNATIVE, NULL],
                "Both need the binomial coefficient.": [NULL - CHOOSE, ALTERNATIVE - CHOOSE],
                "The null needs the binomial coefficient too.": [NULL - CHOOSE, ALTERNATIVE],
                "The alternative needs the binomial coefficient too.": [NULL, ALTERNATIVE - CHOOSE],
                "The prior's constant B(a, a) is missing.": [NULL, ALTERNATIVE + CONSTANT],
                "Use natural logarithms.": np.array([NULL, ALTERNATIVE]) / np.log(10),
                "Return the logarithms.": np.exp([NULL, ALTERNATIVE]),
            },
        )
        or "The two probabilities are 1/4 and 8/35.",
    )
    large = _in_range("3,600 successes in 4,000 trials", f, 3600, 4000, 1.0)
    near("for 3,600 successes in 4,000 trials and a = 1, the result", large, [-1476.11903, -8.2943])


@check.of("log_bayes_factor")
def _log_bayes_factor(f: Function) -> None:
    near(
        "for 3 successes in 4 trials and a = 2, the result",
        f(3, 4, 2.0),
        np.log(32 / 35),
        otherwise=hint_from(
            lambda: f(*LARGER),
            {
                "That is log BF01: the alternative goes on top.": NULL - ALTERNATIVE,
                "Only the null has the binomial coefficient.": ALTERNATIVE - CHOOSE - NULL,
                "Only the alternative has the binomial coefficient.": ALTERNATIVE + CHOOSE - NULL,
                "The prior's constant B(a, a) is missing.": ALTERNATIVE + CONSTANT - NULL,
                "Use natural logarithms.": (ALTERNATIVE - NULL) / np.log(10),
                "Return the logarithm.": np.exp(ALTERNATIVE - NULL),
            },
        )
        or "The Bayes factor is 8/35 divided by 1/4.",
    )
    large = _in_range("3,600 successes in 4,000 trials", f, 3600, 4000, 1.0)
    near("for 3,600 successes in 4,000 trials and a = 1, the result", large, 1467.82473)


def _in_range(case: str, f: Function, *arguments: float) -> Any:
    with np.errstate(all="ignore"):
        try:
            value = f(*arguments)
        except (OverflowError, ZeroDivisionError):
            value = np.inf
    require(
        np.isfinite(np.asarray(value, float)).all(),
        f"for {case}, part of the calculation is too large or too small for a float. Work with "
        "logarithms from the start.",
    )
    return value


@check.of("posterior_probability")
def _posterior_probability(f: Function) -> None:
    near(
        "for a Bayes factor of 6 and a prior probability of 0.2, the result",
        f(float(np.log(6)), 0.2),
        0.6,
        hints={
            "That ignores the prior.": 6 / 7,
            "A probability of 0.2 is odds of 1 to 4, not 1 to 5.": 6 / 11,
            "Those are the posterior odds. Turn them into a probability.": 1.5,
            "That is the probability of the null.": 0.4,
        },
        otherwise="Odds of 1 to 4 become 6 to 4. The argument is the logarithm of 6.",
    )
    ends = [_in_range(f"log_bf = {value:g}", f, value, 0.2) for value in (900.0, -900.0)]
    near("for log_bf = 900 and -900, the result", ends, [1, 0])


@check.of("log_bf_table")
def _log_bf_table(f: Function) -> None:
    near(
        "for counts [3, 4] in 4 trials and a_values [0.5, 2, 10], the table",
        f(COUNTS.copy(), 4, A_VALUES.copy()),
        TABLE,
        hints={
            "The decimals were lost: fill an array of floats.": np.trunc(TABLE),
            "Use the arguments, not the notebook's 40 trials.": [
                [14.98327, 14.13082, 9.86808],
                [12.63872, 12.10267, 8.60439],
            ],
        },
    )


@check.of("plot_sensitivity")
def _plot_sensitivity(f: Function) -> None:
    used = axes_drawn(lambda: f(COUNTS.copy(), 4, A_VALUES.copy()))
    require(used, "nothing was drawn.")
    require(len(used) == 1, f"all the curves go on one set of axes, but {len(used)} were used.")
    _check_sensitivity_axes(used[0])


def _check_sensitivity_axes(ax: Any) -> None:
    points = np.vstack([np.empty((0, 2)), *outlines(ax)])
    for count, row in zip(COUNTS, TABLE, strict=True):
        for a, height in zip(A_VALUES, row, strict=True):
            require(
                np.isclose(points, [a, height], atol=1e-4).all(axis=1).any(),
                f"the curve for {count} successes in 4 trials should have a point at x = {a:g}, "
                f"y = {height:.3f}. Plot the natural log of BF10 against a itself.",
            )
    require(ax.get_xscale() == "log", "the x axis should have a logarithmic scale.")
    require(has_line(ax, "y", 0), "there should be a horizontal line at 0.")
    figure = ax.figure
    require(ax.get_xlabel() or figure.get_supxlabel(), "the x axis should have a label.")
    require(ax.get_ylabel() or figure.get_supylabel(), "the y axis should have a label.")
    legends = filter(None, [ax.get_legend(), *figure.legends])
    shown = re.findall(r"\d+", " ".join(t.get_text() for key in legends for t in key.get_texts()))
    require({"3", "4"} <= set(shown), "there should be a legend that shows each curve's count.")


@check.of("bic_log_bayes_factor")
def _bic_log_bayes_factor(f: Function) -> None:
    near(
        "for 9 successes in 10 trials, the result",
        f(9, 10),
        2.52935,
        hints={
            "That is the whole difference of the BICs: halve it.": 5.0587,
            "The BICs are subtracted the wrong way round.": -2.52935,
            "The alternative must pay for its one parameter.": 3.68064,
            "The penalty is halved along with the rest.": 1.37806,
        },
        otherwise="Without the binomial coefficient, the two BICs are 13.863 and 8.804.",
    )
    with np.errstate(all="ignore"):
        ends = [f(0, 4), f(4, 4)]
    require(np.isfinite(ends).all(), "0 or 4 successes in 4 trials give NaN. Count 0 log 0 as 0.")
    near("for 0 and for 4 successes in 4 trials, the result", ends, np.log([8, 8]))


def plot_priors(a_values: Sequence[float], observed_share: float) -> None:
    ax = panels()
    p = np.linspace(0.002, 0.998, 300)
    for a, colour in zip(a_values, COLOURS, strict=True):
        ax.plot(p, stats.beta.pdf(p, a, a), color=colour, label=f"a = {a:g}")
    ax.axvline(observed_share, color=RED, linewidth=1, label="observed share")
    ax.set(xlabel="p", ylabel="prior density", title="Three ways to say that p is not 1/2")
    ax.set(xlim=(0, 1), ylim=(0, 12))
    ax.legend(loc="upper left", bbox_to_anchor=(0.05, 1), frameon=False)


def plot_predictions(counts: Mapping[float, ArrayLike], successes: int, trials: int) -> None:
    """Each alternative's simulated counts, beside a fair coin's."""
    ax = panels()
    edges = np.arange(trials + 2) - 0.5
    coin = stats.binom(trials, 0.5).pmf(np.arange(trials + 1))
    ax.stairs(coin, edges, fill=True, color=GREY, alpha=0.35, label="null")
    for (a, simulated), colour in zip(counts.items(), COLOURS, strict=True):
        shares = np.histogram(np.asarray(simulated), edges)[0] / np.size(simulated)
        ax.stairs(shares, edges, color=colour, linewidth=1.5, label=f"a = {a:g}")
    ax.axvline(successes, color=RED, linewidth=1, label="observed")
    ax.set(xlabel=f"successes in {trials} trials", ylabel="probability", title="Each model's bet")
    ax.legend(loc="upper left", bbox_to_anchor=(0.08, 1), frameon=False)


def plot_over_counts(counts: ArrayLike, a_values: Sequence[float], table: ArrayLike) -> None:
    """The columns of a table of log Bayes factors, as coloured strips."""
    ax = panels(height=2.6)
    strips = np.asarray(table, float).squeeze().T
    ax.imshow(strips, cmap="RdBu", vmin=-9, vmax=9, aspect="auto", interpolation="nearest")
    for (row, place), value in np.ndenumerate(strips):
        ink = "white" if abs(value) > 5 else "black"
        ax.text(place, row, f"{value:.1f}", ha="center", va="center", color=ink, fontsize=9)
    ax.set_xticks(range(strips.shape[1]), np.asarray(counts).astype(str))
    ax.set_yticks(range(len(a_values)), [f"a = {a:g}" for a in a_values])
    ax.set(xlabel="successes", title="What other counts would have said: log BF10")


def plot_bic_errors(sizes: Sequence[int], errors: Mapping[float, ArrayLike]) -> None:
    ax = panels()
    places = np.arange(len(sizes))
    for shift, (a, error), colour in zip((-0.27, 0, 0.27), errors.items(), COLOURS, strict=True):
        bars = ax.bar(places + shift, error, 0.27, color=colour, label=f"a = {a:g}")
        ax.bar_label(bars, fmt="%.1f", fontsize=8)
    ax.set(xlabel="trials, of which 70% succeed", title="BIC against exact answers")
    ax.set_ylabel("BIC's log BF10 minus exact")
    ax.set_xticks(places, [f"{size:,}" for size in sizes])
    ax.margins(y=0.1)
    ax.legend(frameon=False)
