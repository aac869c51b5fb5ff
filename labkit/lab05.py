"""Lab 5's self-checks and figures."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from labkit.design import Array
from labkit.plotting import BLUE, GREY, ORANGE, RED, panels
from labkit.selfcheck import (
    Function,
    SelfChecks,
    entries,
    fresh,
    hint_from,
    near,
    numbers,
    parts,
    require,
)

check = SelfChecks()

# Three draws of two nights' densities, and two models' scores on four nights.
DENSITIES = np.array([[0.1, 0.2], [0.2, 0.2], [0.6, 0.2]])
FIRST, SECOND = np.array([-5.0, -9.0, -6.0, -4.0]), np.array([-6.0, -9.0, -7.0, -8.0])
PENALTIES = np.repeat([0.1, 0.3999, 0.4, 0.4001, 1.3], [2, 1, 3, 2, 5])


def _quietly(f: Function, *arguments: Array) -> Any:
    with np.errstate(all="ignore"):
        return f(*arguments)


def _for_each_night(value: Any) -> Any:
    require(
        np.size(value) != 3,
        "3 draws of 2 nights should give 2 values, but gave 3. Work down each column.",
    )
    return value


@check.of("pointwise_loglik")
def _pointwise_loglik(f: Function) -> None:
    y, mu = np.array([500.0, 600.0]), np.array([[500.0, 590.0], [460.0, 600.0]])
    exact = np.array([[-3.22152, -3.72152], [-5.91467, -3.91467]])
    near(
        "for y = [500, 600], mu = [[500, 590], [460, 600]] and sigma = [10, 20], the result",
        f(y.copy(), mu.copy(), np.array([10.0, 20.0])),
        exact,
        hints={
            "Return the logarithm of the density.": np.exp(exact),
            "Rows are draws, and columns are nights.": exact.T,
            "Each sigma belongs to a row, but NumPy has matched it with a column.": [
                [-3.22152, -4.03967],
                [-11.22152, -3.91467],
            ],
            "A standardised residual's density lacks the factor 1 / sigma.": exact
            + np.log([[10], [20]]),
        },
        otherwise="Each row uses its own sigma, which is a standard deviation.",
    )
    far = _quietly(f, y + 1000, mu[[0, 1, 0]], np.full(3, 10.0))
    require(
        np.isfinite(np.asarray(far, float)).all(),
        "100 standard deviations out, the density underflows. Compute its logarithm directly.",
    )
    numbers(far, (3, 2), "for 3 draws of 2 nights, the result")


@check.of("pointwise_lppd")
def _pointwise_lppd(f: Function) -> None:
    near(
        "for densities 0.1, 0.2, 0.6 on one night and always 0.2 on another, the result",
        _for_each_night(f(np.log(DENSITIES))),
        np.log([0.3, 0.2]),
        hints={
            "That is the mean of the logs. Average the densities first.": [-1.47428, -1.60944],
            "That is the log of the sum, not of the mean.": np.log([0.9, 0.6]),
            "Divide by the number of draws, not of nights.": np.log([0.45, 0.3]),
        },
        otherwise="The mean densities are 0.3 and 0.2.",
    )
    far = _quietly(f, np.log(DENSITIES) - [0, 1000])
    require(
        np.isfinite(np.asarray(far, float)).all(),
        "a night with log likelihoods near -1,000 underflows. Shift each column separately.",
    )
    near("with the second night lower by 1,000, the result", far, np.log([0.3, 0.2]) - [0, 1000])
    mixed = _quietly(f, np.array([[-5000.0, -1.0], [-1.0, -5000.0]]))
    require(
        np.allclose(np.ravel(mixed), -1 - np.log(2), atol=1e-3),
        "a night whose two draws give -5,000 and -1 should come out at -1.693, in either order. "
        "Only a shift by the column's largest value is safe for every column.",
    )


@check.of("pointwise_p_waic")
def _pointwise_p_waic(f: Function) -> None:
    near(
        "for log likelihoods -3, -5, -7 on one night and always -4 on another, the result",
        _for_each_night(f(np.array([[-3.0, -4.0], [-5.0, -4.0], [-7.0, -4.0]]))),
        [4, 0],
        hints={
            "Divide by S - 1, not by S.": [8 / 3, 0],
            "That is the standard deviation, not the variance.": [2, 0],
        },
        otherwise="The first night's squared deviations from its mean are 4, 0 and 4.",
    )


@check.of("waic_summary")
def _waic_summary(f: Function) -> None:
    result = f(FIRST.copy(), np.array([0.1, 1.0, 0.4, 0.5]))
    elpd, waic, flagged = entries(result, ["elpd", "waic", "flagged"])
    near(
        "for lppd = [-5, -9, -6, -4] and p_waic = [0.1, 1, 0.4, 0.5], the elpd",
        elpd,
        -26,
        hints={
            "Subtract the penalty.": -22,
            "The factor of -2 belongs to WAIC alone.": 52,
            "Add up the nights instead of averaging them.": -6.5,
        },
    )
    near("for an elpd of -26, WAIC", waic, 52)
    near(
        "for p_waic = [0.1, 1, 0.4, 0.5], the number of flagged nights",
        flagged,
        2,
        otherwise=hint_from(
            lambda: f(np.full(len(PENALTIES), -5.0), PENALTIES.copy())["flagged"],
            {"Exactly 0.4 is not above 0.4.": 10, "Return a count, not a share.": 7 / 13},
        ),
    )


@check.of("elpd_difference")
def _elpd_difference(f: Function) -> None:
    difference, se = parts(f(FIRST.copy(), SECOND.copy()), 2)
    near(
        "for first = [-5, -9, -6, -4] and second = [-6, -9, -7, -8], the difference",
        difference,
        6,
        hints={
            "Subtract the second from the first.": -6,
            "Add up the nights instead of averaging them.": 1.5,
            "That is the difference in WAIC. Stay on the elpd scale.": -12,
        },
    )
    near(
        "for nightly differences of 1, 0, 1 and 4, the standard error",
        se,
        np.sqrt(12),
        hints={
            "That treats the models as independent. Subtract night by night first.": 5.03322,
            "That is the error of the mean, not of the sum.": 0.86603,
            "That is the sd of one night, not of the sum of four.": 1.73205,
        },
        otherwise=hint_from(
            lambda: f(np.array([-5, -9, -6, -4, -7.0]), np.array([-6, -7, -9, -8, -6.5]))[1],
            {"The variance divides by n - 1, not by n.": np.sqrt(24.2)},
        )
        or "Their sample variance is 3.",
    )


@check.of("bootstrap_differences")
def _bootstrap_differences(f: Function) -> None:
    def totals(first: Array, second: Array, count: int) -> Array:
        return numbers(f(first.copy(), second.copy(), count, np.random.default_rng(1)), (count,))

    # These three examples leave nothing to chance.
    near(
        "for a difference of 3 on each of five nights, a total",
        totals(np.full(5, -4.0), np.full(5, -7.0), 20)[-1],
        15,
        hints={
            "Subtract the second from the first.": -15,
            "Add up each resample instead of averaging it.": 3,
        },
    )
    require(
        np.allclose(totals(FIRST, FIRST, 20), 0),
        "a model compared with itself should always give a total of 0. Score both models on the "
        "same resampled nights.",
    )
    require(
        totals(np.array([-5.0, -5.0, -4.0]), np.full(3, -5.0), 200).any(),
        "when the models differ on the last night alone, every total is 0, so that night never "
        "counts.",
    )
    found = totals(FIRST, SECOND, 2000)
    near(
        "for nightly differences of 1, 0, 1 and 4, the sd of the totals",
        found.std(),
        3,
        within=0.3,
        hints={"Every resample needs its own nights, picked with replacement.": 0},
    )
    near(
        "for nightly differences of 1, 0, 1 and 4, the mean of the totals",
        found.mean(),
        6,
        within=0.4,
    )
    fresh(lambda rng: f(FIRST.copy(), SECOND.copy(), 10, rng))


@check.of("pseudo_weights")
def _pseudo_weights(f: Function) -> None:
    near(
        "for elpds of log 0.1 and log 0.4, the weights",
        f(np.log([0.1, 0.4])),
        [0.2, 0.8],
        hints={
            "A higher elpd is better.": [0.8, 0.2],
            "These are elpds, not WAICs: do not halve them.": [1 / 3, 2 / 3],
        },
        otherwise="They are in the ratio 1 : 4, and add up to 1.",
    )
    far = _quietly(f, np.log([0.1, 0.4]) - 1200)
    require(
        np.isfinite(np.asarray(far, float)).all(),
        "elpds near -1,200 underflow. Move the largest to 0 before exponentiating.",
    )
    near("with both elpds lower by 1,200, the weights", far, [0.2, 0.8])


def plot_subsidy(days: pd.DataFrame) -> None:
    ax = panels()
    for weekend, colour, label in ((0, ORANGE, "weekday"), (1, BLUE, "weekend")):
        chosen = days[days["weekend"] == weekend]
        shift = 0.2 * weekend - 0.1
        jitter = np.linspace(-0.06, 0.06, len(chosen))
        ax.plot(chosen["subsidy"] + shift + jitter, chosen["orders"], ".", color=colour, alpha=0.4)
        means = chosen.groupby("subsidy")["orders"].mean()
        rise = means[1] - means[0]
        ax.plot(means.index + shift, means, "o-", color=colour, label=f"{label}: {rise:+.0f}")
    ax.set_xticks([0, 1], ["no subsidy", "subsidy"])
    ax.set(ylabel="orders", title="The raw averages, ignoring the weather")
    ax.legend(loc="lower center", frameon=False)


def plot_penalties(penalties: Mapping[int, ArrayLike]) -> None:
    """Each night's penalty, for fits to different numbers of nights."""
    axes = panels(len(penalties), sharey=True)
    for ax, (nights, values) in zip(axes, penalties.items(), strict=True):
        ax.plot(np.arange(1, nights + 1), values, ".", color=BLUE)
        ax.axhline(0.4, color=RED, linewidth=1)
        ax.set(xlabel="night", title=f"Fitted to {nights} nights")
        ax.locator_params(axis="x", integer=True, nbins=5)
    axes[0].set_ylabel("penalty, p_waic")


def plot_pairs(pointwise: Mapping[str, Array], model: str, baseline: str) -> None:
    """Two models' scores against each other, and what is left after subtracting."""
    left, right = panels(2)
    left.axline((-6, -6), slope=1, color=GREY, linewidth=0.8)
    left.plot(pointwise[baseline], pointwise[model], ".", color=BLUE)
    left.set(xlabel=baseline, ylabel=model, title="Each night's elpd")
    gaps = pointwise[model] - pointwise[baseline]
    right.axhline(0, color=GREY, linewidth=0.8)
    right.plot(np.arange(1, len(gaps) + 1), gaps, ".", color=ORANGE)
    right.set(xlabel="night", ylabel="difference in elpd", title=f"{model} minus {baseline}")


def plot_intervals(comparison: pd.DataFrame, baseline: str) -> None:
    """The same differences, with two standard errors of each kind."""
    ax = panels(height=2.8)
    rows = np.arange(len(comparison))
    for column, colour, shift in (("unpaired SE", GREY, -0.12), ("paired SE", BLUE, 0.12)):
        width = 2 * comparison[column]
        ax.errorbar(
            comparison["difference"], rows + shift, xerr=width, fmt=".", color=colour, label=column
        )
    ax.axvline(0, color=RED, linewidth=1)
    ax.set_yticks(rows, comparison.index)
    ax.set(xlabel=f"elpd minus that of {baseline}", title="Two standard errors either way")
    ax.figure.subplots_adjust(left=0.22)
    ax.invert_yaxis()
    ax.margins(0.15)  # room for the legend
    ax.legend(loc="upper right", frameon=False)


def plot_other_nights(
    resampled: Mapping[str, Array], regenerated: Mapping[str, Array], baseline: str
) -> None:
    """For each resampled model, its differences from the baseline under both kinds of new data."""
    axes = panels(len(resampled))
    for ax, model in zip(axes, resampled, strict=True):
        kinds = (resampled, ORANGE, "resampled"), (regenerated, BLUE, "simulated and refitted")
        for totals, colour, label in kinds:
            heights, edges = np.histogram(totals[model], bins=30, density=True)
            ax.stairs(heights, edges, fill=True, alpha=0.6, color=colour, label=label)
        ax.axvline(0, color=RED, linewidth=1)
        ax.set(xlabel=f"elpd minus that of {baseline}", title=model)
    axes[0].set_ylabel("density")
    axes[-1].legend(loc="upper right", frameon=False)
