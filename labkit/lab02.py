"""Lab 2's self-checks."""

from typing import Any

import numpy as np

from labkit.design import Array
from labkit.drawing import axes_drawn, has_line, outlines
from labkit.selfcheck import Function, SelfChecks, fresh, hint_from, near, numbers, require

check = SelfChecks()

# Two data sets of seven nights, small enough to follow by hand.
ORDERS = np.array([[710.0, 720, 730, 600, 700, 750, 740], [500, 800, 520, 760, 540, 560, 580]])
RAIN = np.array([1, 0, 1, 1, 0, 0, 1])
# Long enough for each way to miscount the pairs to give numbers of its own.
LONGER = 700 + 10 * np.round(1 + 2 * np.sin(np.arange(120.0) ** 2)).reshape(3, 40)


def _one_per_row(value: Any) -> Array:
    require(
        value is None or np.size(value) == len(ORDERS),
        f"a table of 2 data sets and 7 nights should give 2 values, one for each row, but gave "
        f"{np.size(value)}. Check your axis.",
    )
    return numbers(value, (len(ORDERS),))


@check.of("replicate")
def _replicate(f: Function) -> None:
    def draw_posterior(n_draws: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Two worlds that cannot be confused: quiet and steady, or busy and noisy."""
        busy = rng.integers(2, size=n_draws).astype(np.float64)
        return np.column_stack([200.0 + 800 * busy, np.full(n_draws, 10.0)]), 2.0 + 4 * busy

    X = np.column_stack([np.ones(5), np.arange(5.0)])
    orders = numbers(f(draw_posterior, X.copy(), 600, np.random.default_rng(1)), (600, 5))
    busy = orders > 600
    require(
        0.35 < busy.mean() < 0.65 and np.all(np.abs(orders - np.where(busy, 1020, 220)) < 250),
        "half of this example's posterior draws have about 200 orders a night and half about "
        "1,000, and so should the replicates. Each replicate follows a draw of its own.",
    )
    require(
        np.all(busy == busy[:, :1]),
        "some replicates mix nights from different posterior draws. All the nights in a row "
        "share one beta and one sigma.",
    )
    quiet, noisy = orders[~busy[:, 0]], orders[busy[:, 0]]
    near(
        "in replicates whose draw has sigma = 2, the sd of a night",
        quiet.std(axis=0).mean(),
        2,
        within=0.4,
        otherwise=hint_from(
            lambda: [quiet.std(axis=0).mean(), noisy.std(axis=0).mean()],
            {
                "The rows do not vary. Every night of every row needs noise of its own.": [0, 0],
                "Use the sigma that was drawn together with each row's beta.": [4.2, 4.2],
                "The scale of a normal is its sd, not its variance.": [4, 36],
            },
            rtol=0.15,
            atol=1e-6,
        ),
    )
    near(
        "for beta = [200, 10] and rows [1, 0] to [1, 4] of X, the mean of each night",
        quiet.mean(axis=0),
        [200, 210, 220, 230, 240],
        within=1,
    )
    require(
        abs(np.corrcoef(quiet[:, 0], quiet[:, 1])[0, 1]) < 0.4,
        "the nights in a row have the same noise. Each needs its own.",
    )
    fresh(lambda rng: np.asarray(f(draw_posterior, X.copy(), 2, rng)))


@check.of("busiest_night")
def _busiest_night(f: Function) -> None:
    near(
        "for the example's two data sets, the result",
        _one_per_row(f(ORDERS.copy())),
        [750, 800],
        hints={"Those are the nights' positions, not their orders.": [5, 1]},
    )


@check.of("rainy_quantile")
def _rainy_quantile(f: Function) -> None:
    near(
        "for the example's two data sets and level 0.9, the result",
        _one_per_row(f(ORDERS.copy(), RAIN.copy(), 0.9)),
        [737, 706],
        hints={
            "The 0s and 1s were taken as column numbers. Select with True and False.": [720, 800],
            "That uses all the nights, not only the rainy ones.": [744, 776],
            "Leave the dry nights out: do not set them to zero.": [734, 652],
            "`np.percentile` counts to 100, and `np.quantile` to 1.": [602.97, 500.54],
        },
        otherwise="The first row's rainy nights, sorted, are 600, 710, 730 and 740.",
    )
    near("at level 0.5, the result", f(ORDERS.copy(), RAIN.copy(), 0.5), [720, 550])
    only_first = f(ORDERS.copy(), np.array([1, 0, 0, 0, 0, 0, 0]), 0.9)
    near("if only the first night is rainy, the result", only_first, [710, 500])
    whole = f(ORDERS.astype(int), RAIN.copy(), 0.125)
    near("for the example as integers and level 0.125, the result", whole, [641.25, 507.5])


@check.of("peak_pairs")
def _peak_pairs(f: Function) -> None:
    near(
        "for the example's two data sets and a capacity of 700, the result",
        _one_per_row(f(ORDERS.copy(), 700.0)),
        [3, 0],
        otherwise=hint_from(
            lambda: f(LONGER.copy(), 700.0),
            {
                "Three peak nights in a row are two pairs.": [3, 5, 6],
                "Every night but the last starts a pair, not only every other night.": [4, 9, 6],
                "A night of exactly 700 is no peak.": [22, 26, 22],
                "The last night is not next to the first.": [8, 18, 14],
                "Both nights of a pair must be peaks.": [33, 33, 34],
                "That counts the peak nights themselves.": [21, 26, 24],
            },
        )
        or "In the first data set, the pairs start on nights 1, 2 and 6.",
    )


@check.of("p_value")
def _p_value(f: Function) -> None:
    near(
        "for replicated values 0, 0, 0, 1, 1, 2, 2, 3, 3, 5 and an observed 1, the p-value",
        f(np.array([0, 0, 0, 1, 1, 2, 2, 3, 3, 5]), 1),
        0.7,
        otherwise=hint_from(
            lambda: f(np.arange(101) // 3, 23),
            {
                "Count the replicates that are above the observed value or equal to it.": 29 / 101,
                "That is the lower tail.": 72 / 101,
                "Report the upper tail as it is, without doubling.": 64 / 101,
                "Return a share, not a count.": 32,
            },
        )
        or "Seven of the ten values are greater than or equal to 1.",
    )


@check.of("plot_check")
def _plot_check(f: Function) -> None:
    axes = axes_drawn(lambda: f(np.linspace(10, 14, 500) ** 2, 230.0, "orders"))
    require(axes, "nothing was drawn.")
    require(
        any(len(ax.patches) >= 5 or any(len(xy) >= 10 for xy in outlines(ax)) for ax in axes),
        "the picture should be a histogram with at least five bars.",
    )
    marked = [ax for ax in axes if has_line(ax, "x", 230)]
    require(marked, "with an observed value of 230, there should be a vertical line at x = 230.")
    require(
        max(marked[0].get_xlim()) >= 230,
        "the observed value, 230, is above every replicate, and the x axis stops short of it. "
        "That is when the line matters most.",
    )
    require(
        any("orders" in (ax.get_xlabel() or ax.figure.get_supxlabel()).lower() for ax in axes),
        "the x axis should be labelled with `name`.",
    )


@check.of("sd_gap")
def _sd_gap(f: Function) -> None:
    orders = np.array([[10.0, 4, 20, 30, 5, 6], [7, 1, 8, 9, 5, 9]])
    near(
        "if one row has rainy nights 10, 20, 30 and dry nights 4, 5, 6, and another has 7, 8, 9 "
        "and 1, 5, 9, the result",
        f(orders, np.array([1, 0, 1, 1, 0, 0])),
        [9, -3],
        hints={
            "Divide by m - 1 for a group of m nights: see `ddof`.": [7.34847, -2.44949],
            "Subtract the dry sd from the rainy one.": [-9, 3],
            "Those are differences of variances.": [99, -15],
        },
        otherwise="The rainy sds are 10 and 1, and the dry ones 1 and 4.",
    )
