"""Known mistakes in Lab 2, each as an edit to the model answer or as a whole function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.rule import Array, Generator

from . import test_tasks as task

Draw = Callable[[int, Generator], tuple[Array, Array]]

WRONG_AXIS = (
    "The wrong axis",
    "A data set is a row, and the statistic sums up its nights. Working down the columns gives "
    "one value for each night, across replicates, which has no observed value to be compared "
    "with. The axis that you name is the one that disappears.",
)
RAIN_AS_POSITIONS = (
    "The 0s and 1s are used as column numbers",
    "Indexing with whole numbers picks columns by position, so you get many copies of the first "
    "two nights. To select nights, NumPy needs an array of True and False.",
)


def redrawn_each_night(draw_posterior: Draw, X: Array, n_replicates: int, rng: Generator) -> Any:
    columns = []
    for x in X:
        beta, sigma = draw_posterior(n_replicates, rng)
        columns.append(rng.normal(beta @ x, sigma))
    return np.column_stack(columns)


task.replicate.mistake(
    "The parameters are redrawn for every night",
    "Each night on its own then has the right distribution, but the errors in the parameters "
    "cancel over a data set instead of moving it as a whole. One world has one `beta` and one "
    "`sigma`: draw them once for each replicate, and keep them for all its nights.",
    redrawn_each_night,
)
NIGHTS, DRAW = "rng.normal(means, sigma[:, None])", "draw_posterior(n_replicates, rng)"
task.replicate.mistake(
    "The nights' own noise is left out",
    "These are the fitted means, which are much smoother than any real data. A replicate has to "
    "be something that could have been observed, so each night needs its noise.",
    {NIGHTS: "means"},
)
task.replicate.mistake(
    "The average coefficients are plugged in",
    "With the same coefficients in every replicate, only the noise varies. The replicated "
    "statistics then spread too little, and the model looks worse than it is. Give each "
    "replicate its own posterior draw.",
    {"beta @ X.T": "X @ beta.mean(axis=0)"},
)
task.replicate.mistake(
    "One average `sigma` for all replicates",
    "`sigma` is uncertain too. Some replicates should be calm throughout and others noisy "
    "throughout, and statistics such as the maximum depend on that.",
    {"sigma[:, None]": "sigma.mean()"},
)
task.replicate.mistake(
    "`beta` and `sigma` come from different draws",
    "A posterior draw is a pair: the draws with a large `sigma` are the ones whose coefficients "
    "stray furthest. Taking the two from separate calls breaks that link.",
    {DRAW: f"{DRAW}[0], {DRAW}[1]"},
)
task.replicate.mistake(
    "The variance is used as the standard deviation",
    "We write N(mu, sigma²), but NumPy and SciPy take the standard deviation as their scale. "
    "`sigma` is already in orders, so pass it as it is.",
    {"sigma[:, None]": "sigma[:, None] ** 2"},
)
task.replicate.mistake(
    "All the nights of a replicate share one noise value",
    "The nights of a replicate share their parameters, but not their luck. Every entry of the "
    "table needs a random number of its own.",
    {NIGHTS: "means + rng.normal(0, sigma)[:, None]"},
)

task.largest.mistake(*WRONG_AXIS, {"axis=1": "axis=0"})
task.largest.mistake(
    "One maximum for the whole table",
    "The largest value in thousands of data sets is far above the largest in one. The observed "
    "maximum comes from one data set, so each replicate must supply its own.",
    {"axis=1": ""},
)
task.largest.mistake(
    "The position of the maximum",
    "`argmax` says which night was the busiest. The statistic is how many orders it had.",
    {".max(": ".argmax("},
)

task.quantile.mistake(*WRONG_AXIS, {"axis=1": "axis=0"})
task.quantile.mistake(*RAIN_AS_POSITIONS, {"rain == 1": "rain"})
task.quantile.mistake(
    "All nights are used",
    "The dry nights are quieter, and pull the quantile down. This statistic asks about rainy "
    "nights alone, so select their columns first.",
    {"orders[:, rain == 1]": "orders"},
)
task.quantile.mistake(
    "Dry nights are set to zero instead of left out",
    "Multiplying by `rain` keeps the dry nights in the data as nights with no orders, and those "
    "zeros shift every quantile. Drop their columns.",
    {"orders[:, rain == 1]": "orders * rain"},
)
task.quantile.mistake(
    "Percentiles are confused with quantiles",
    "`np.percentile` counts from 0 to 100 and `np.quantile` from 0 to 1. Your values are close to "
    "the quietest rainy night.",
    {"np.quantile": "np.percentile"},
)

BOTH = "peak[:, :-1] & peak[:, 1:]"
task.pairs.mistake(*WRONG_AXIS, {"axis=1": "axis=0"})
task.pairs.mistake(
    "Runs are counted instead of pairs",
    "You count each stretch of peak nights once, however long it is. A longer stretch is harder "
    "on the riders and should count for more: three peak nights in a row are two pairs.",
    {BOTH: f"{BOTH} & ~np.pad(peak, ((0, 0), (1, 0)))[:, :-2]"},
)
task.pairs.mistake(
    "Nights are paired off two by two",
    "Comparing nights 1 and 2, then 3 and 4, misses a pair on nights 2 and 3. Every night but "
    "the last starts a pair.",
    {BOTH: "peak[:, :-1:2] & peak[:, 1::2]"},
)
task.pairs.mistake(
    "The last night is paired with the first",
    "`np.roll`, and the index -1 in a loop, wrap round the end of the row. The first and last "
    "nights are not neighbours: n nights have n - 1 pairs.",
    {BOTH: "peak & np.roll(peak, 1, axis=1)"},
)
task.pairs.mistake(
    "One peak night is enough for a pair",
    "Both nights must be peaks. Note that in NumPy, adding two arrays of True and False means "
    '"or".',
    {" & ": " | "},
)
task.pairs.mistake(
    "A night exactly at capacity counts as a peak",
    "With as many orders as the riders can carry, all are delivered. Real orders are whole "
    "numbers, so it can happen. A peak is strictly above capacity.",
    {"orders > capacity": "orders >= capacity"},
)

SHARE = "np.mean(replicated >= observed)"
task.p_value.mistake(
    "Ties are left out",
    "A replicate that equals the observed value is as extreme as the data. That hardly matters "
    "for a maximum, but a small count ties often, and leaving ties out makes ordinary data look "
    "surprising.",
    {">=": ">"},
)
task.p_value.mistake(
    "The lower tail",
    "By this lab's convention, a p-value near 0 says that the data are higher than the model "
    "expects. Yours is near 1 in that case.",
    {">=": "<="},
)
task.p_value.mistake(
    "The p-value is made two-sided",
    "Doubling the smaller tail loses the direction of the misfit. Report the upper tail as it is, "
    "and read values near either end as surprising.",
    {SHARE: f"min(1, 2 * min({SHARE}, np.mean(replicated <= observed)))"},
)
task.p_value.mistake(
    "A count instead of a share",
    "The count grows with the number of replicates. A p-value is a probability, between 0 and 1.",
    {"np.mean": "np.sum"},
)

task.picture.mistake(
    "The line marks the replicates' own average",
    "A line at the average of the replicates always lands in their middle, so the check could "
    "never fail. The line is where the real data come in.",
    {"axvline(observed": "axvline(replicated.mean()"},
)
task.picture.mistake(
    "The line is horizontal",
    "The statistic runs along the x axis of a histogram, and the y axis only counts. One value of "
    "the statistic is therefore an upright line.",
    {"axvline": "axhline"},
)
task.picture.mistake(
    "The values are plotted in the order they came",
    "The order of the replicates means nothing. What matters is how often each value occurs, "
    "which is what a histogram shows.",
    {"plt.hist(replicated, bins=15)": "plt.plot(replicated)"},
)
task.picture.mistake(
    "The name is not on the x axis",
    "With several checks side by side, the reader needs to know what each axis measures. Use "
    "`name` as the label of the x axis.",
    {"plt.xlabel": "plt.title"},
)
for mutant in (
    "15 -> 14",
    "15 -> 16",
    "plt.hist(replicated, bins=15) -> plt.hist(replicated)",
    "plt.axvline(observed, color='black') -> plt.axvline(observed)",
):
    task.picture.equivalent(mutant, "The task leaves the number of bins and the colours open.")

task.gap.mistake(*RAIN_AS_POSITIONS, {"rain == 1": "rain", "rain == 0": "1 - rain"})
task.gap.mistake(
    "The divisor is m",
    "NumPy's `std` divides by m unless it is told otherwise, while pandas divides by m - 1. The "
    "task asks for m - 1 in a group of m nights.",
    {"wet.std(axis=1, ddof=1)": "wet.std(axis=1)", "dry.std(axis=1, ddof=1)": "dry.std(axis=1)"},
)
task.gap.mistake(
    "Dry minus rainy",
    "The gap should be positive when rainy nights vary more. With the sign reversed, the p-value "
    "lands at the other end.",
    {"wet, dry =": "dry, wet ="},
)
task.gap.mistake(
    "Variances instead of standard deviations",
    "A difference of variances is in squared orders. The task asks for standard deviations, whose "
    "gap can be read in orders.",
    {"wet.std": "wet.var", "dry.std": "dry.var"},
)
