"""Lab 2's hidden tests."""

from typing import Any

import numpy as np

import reference
from autograder.rule import Answer, Array, Formula, Generator, Task, draws, expect, plots, read
from autograder.rule.domain import PAST_CAPS
from reference import statistics

from . import inputs
from .inputs import SCATTER, NumberedPosterior, Posterior, rainy, tables

replicate = Task("replicate", "Replicate the data", time_factor=3)
largest = Task("busiest_night", "The busiest night")
quantile = Task("rainy_quantile", "A busy rainy night")
pairs = Task("peak_pairs", "Peak nights in a row")
p_value = Task("p_value", "The posterior predictive p-value")
picture = Task("plot_check", "Draw the check", plots=True)
gap = Task("sd_gap", "The gap in spread")


@replicate.stochastic(3)
def test_replicates_follow_the_model(answer: Answer, rng: Generator) -> None:
    """Replicates are independent, and the nights of each share one posterior draw"""
    nights, n_replicates = int(rng.integers(10, 13)), int(rng.integers(2050, 2150))
    posterior = Posterior(rng, nights)
    orders = answer(posterior.draw, posterior.X, n_replicates, rng)
    scores = posterior.scores(read.array(orders, (n_replicates, nights)))
    # So far out, the scores' statistics are too erratic to point to a cause.
    if np.median(scores[SCATTER]) > 3.5:
        expect.that(False, "The nights scatter around their means far more than sigma allows.")
        return
    for label, values in scores.items():
        expect.standard_normal(label, values)
    with expect.side_condition():
        expect.that(
            posterior.taken >= n_replicates,
            f"{n_replicates} replicates need as many posterior draws, but {posterior.taken} "
            "were taken.",
        )


@replicate.stochastic(0.5, extra=True)
def test_replicates_of_any_design(answer: Answer, rng: Generator) -> None:
    """For any design, each replicate is a draw of its own plus normal noise, left as it is"""
    scores, nights, reused = [], [], False
    for n_replicates, rows, terms in (
        (1, 4, 2),
        (5, 1, 1),
        (3, 3, 3),
        (20, 2, 2),
        (301, 3, 2),
        (99, 230, 7),
    ):
        posterior = NumberedPosterior(rng, rows, terms)
        got = answer(posterior.draw, posterior.X, n_replicates, rng)
        # SciPy's `rvs` drops the axis of a single row by itself, and gives one night as a number.
        shape = n_replicates, rows
        orders = read.array(got, max(shape) if 1 in shape else shape).reshape(shape)
        numbers, z = posterior.traced(orders)
        reused |= len(np.unique(numbers)) < n_replicates and np.abs(z).max() < 7
        scores.append(z.ravel())
        nights.append(orders.ravel())
        if rows == terms == 2:
            draws.continuous("the nights", orders)
    expect.that(not reused, "Some replicates share a posterior draw. Each needs its own.")
    expect.standard_normal("the z-scores of the nights", np.concatenate(scores))
    draws.continuous("the nights", np.concatenate(nights))
    draws.unstratified("the nights", np.concatenate(scores))

    def quiet(n_draws: int, rng: Generator) -> tuple[Array, Array]:
        return np.zeros((n_draws, 2)), np.full(n_draws, draws.TINY)

    draws.confined(
        "the nights", read.array(answer(quiet, np.eye(3, 2), 4, rng), (4, 3)), draws.TINY
    )
    # With as many nights as replicates, sigma fits along the wrong axis too.
    uneven = Formula(
        "lambda n_draws, rng: (np.zeros((n_draws, 1)), np.resize([1e-30, 9], n_draws))"
    )
    noisy = np.abs(read.array(answer(uneven, np.ones((4, 1)), 4, rng), (4, 4))) > 1e-20
    expect.that(
        (noisy == noisy[:, :1]).all(), "The nights of one replicate should share its sigma."
    )
    # Every mean is positive, but many nights are not.
    low = Formula("lambda n_draws, rng: (np.full((n_draws, 2), 2.0), np.full(n_draws, 50.0))")
    draws.continuous("the nights", read.array(answer(low, np.ones((20, 2)), 4, rng), (4, 20)))
    # If one seed starts both the posterior draws and the noise, each night is twice its mean.
    unit = Formula("lambda n_draws, rng: (rng.standard_normal((n_draws, 1)), np.ones(n_draws))")
    with expect.side_condition():
        single = read.array(answer(unit, np.ones((1, 1)), 300, rng), 300)
        expect.spread("Standard deviation of one night over replicates", single, np.sqrt(2))
    # With no noise to speak of, two replicates are equal only if they share a draw.
    bare = Formula(
        "lambda n_draws, rng: (rng.uniform(1, 1e7, (n_draws, 1)), np.full(n_draws, 1e-20))"
    )
    with expect.side_condition():
        many = read.array(answer(bare, np.ones((1, 1)), PAST_CAPS, rng), PAST_CAPS)
        draws.unshared("the replicates", many)


@replicate.repeats_differ(0.5)
def test_replicates_are_new(rng: Generator) -> list[tuple[object, ...]]:
    """Each call gives new replicates"""

    def only_noise(n_draws: int, rng: Generator) -> tuple[Array, Array]:
        return np.full((n_draws, 2), 300.0), np.full(n_draws, 50.0)

    def only_draws(n_draws: int, rng: Generator) -> tuple[Array, Array]:
        return rng.normal(300, 50, (n_draws, 2)), np.full(n_draws, 1e-20)

    return [(draw, rng.uniform(1, 2, (4, 2)), 2, rng) for draw in (only_noise, only_draws)]


@largest.exact(0.75)
def test_busiest_night(answer: Answer, rng: Generator) -> None:
    """It is the largest value in each row"""
    for orders in tables(rng):
        expect.close("The busiest night of each data set", answer(orders), orders.max(axis=-1))


@largest.agrees(0.25, inputs.any_table, label="The busiest night of each data set")
def test_busiest_of_any_table(orders: Array) -> Any:
    """It is right for tables of any shape, sign and number type"""
    return orders.max(axis=-1)


@quantile.exact(1.5)
def test_rainy_quantile(answer: Answer, rng: Generator) -> None:
    """It is the linearly interpolated quantile of each row's rainy nights"""
    levels = 0.9, round(rng.uniform(0.12, 0.38), 3), round(rng.uniform(0.6, 0.8), 3)
    for table, level in zip(tables(rng), levels, strict=True):
        orders, rain = rainy(rng, table)
        exact = statistics.group_quantile(rain, level)(orders)
        expect.close("The rainy quantile of each data set", answer(orders, rain, level), exact)


@quantile.agrees(0.5, inputs.any_level, label="The rainy quantile of each data set", atol=1e-7)
def test_quantile_of_any_table(orders: Array, rain: Any, level: float) -> Any:
    """It is right at any level, for integer orders, and with one rainy night or no dry one"""
    return np.quantile(orders[:, rain == 1], level, axis=1)


@pairs.exact(1.5)
def test_pairs_in_long_data_sets(answer: Answer, rng: Generator) -> None:
    """It counts every neighbouring pair of peak nights, overlapping ones too"""
    for orders in tables(rng):
        capacity = np.round(orders.mean()) + 0.5
        exact = statistics.consecutive_above(capacity)(orders)
        expect.close("The number of pairs in each data set", answer(orders, capacity), exact)


@pairs.agrees(0.5, inputs.any_capacity, label="The number of pairs in each data set")
def test_pairs_in_any_table(orders: Array, capacity: float) -> Any:
    """It is right at both ends of a row, and for nights exactly at capacity"""
    return statistics.consecutive_above(capacity)(orders)


def expect_p_value(answer: Answer, replicated: Any, observed: float) -> None:
    exact = reference.predictive_check([observed], replicated[:, None], np.max)
    expect.close("The p-value", answer(replicated, observed), exact.p_value)


@p_value.exact(0.75)
def test_p_value_without_ties(answer: Answer, rng: Generator) -> None:
    """It is the share of replicates in the upper tail"""
    for shift in (rng.uniform(-1.5, -0.7), rng.uniform(0.7, 1.5), 9):
        replicated = rng.normal(800, 30, int(rng.integers(200, 400)))
        expect_p_value(answer, replicated, 800 + 30 * shift)


@p_value.exact(0.75)
def test_p_value_with_ties(answer: Answer, rng: Generator) -> None:
    """Replicates that equal the observed value are counted"""
    for mean, observed in ((rng.uniform(1.2, 2), 1), (rng.uniform(2, 3), 4), (0.7, 0)):
        expect_p_value(answer, rng.poisson(mean, int(rng.integers(200, 400))), observed)


@p_value.agrees(0.5, inputs.any_statistic, label="The p-value")
def test_p_value_of_any_statistic(replicated: Array, observed: float) -> float:
    """It is right for any number of replicates, for negative values, and for near ties"""
    return 1 - float(np.mean(replicated < observed))


@picture.exact(1)
def test_histogram(answer: Answer, rng: Generator) -> None:
    """The bars are a histogram of all the replicated values"""
    skewed = rng.uniform(300, 700) + rng.gamma(4, 8, PAST_CAPS)
    [ax] = plots.axes(answer(skewed, float(np.quantile(skewed, 0.9)), "busiest night"))
    in_order = any(np.array_equal(curve.y, skewed) for curve in ax.curves)
    expect.that(not in_order, "The values are drawn in their order, and not counted in bins.")
    plots.histogram(ax, skewed)
    with expect.side_condition(0.5):
        # Five bars of one width are enough: a shaded tail may be read as a bar too.
        widths = np.array([width for bars in ax.bar_sets for width in bars[:, 2]])
        alike = np.isclose(widths[:, None], widths, rtol=1e-3).sum(axis=1)
        expect.that(len(widths) < 5 or alike.max() >= 5, "The bars should be equally wide.")
        # Both signs, whole numbers, and outliers at the two ends of the array.
        few = np.array([-30, *rng.integers(-9, 12, 28), 40])
        [ax] = plots.axes(answer(few, 0, "gap in spread"))
        plots.histogram(ax, few, least_bins=2)
        plots.vertical(ax, 0)
        # A count with three values, for which one bar to each value is too few. They are
        # floats, since NumPy's own rules for bins never split an integer.
        counts = rng.permutation(np.repeat([0.0, 1, 2], [900, 700, 400]))
        [ax] = plots.axes(answer(counts, 1, "gap in spread"))
        plots.histogram(ax, counts)
        bars = sum(map(len, ax.bar_sets))
        expect.that(not 0 < bars < 5, "There should be at least five bars, even for a count.")


@picture.exact(1)
def test_observed_line(answer: Answer, rng: Generator) -> None:
    """A vertical line marks the observed value, in view, on an axis that is named"""
    # So many that a line of a fixed height is lost beside the bars.
    replicated = rng.uniform(-90, -60) + rng.gamma(4, 8, PAST_CAPS)
    above, below = replicated.max() + rng.uniform(15, 25), replicated.min() - rng.uniform(400, 500)
    # Tidying a name, or cutting it short, changes the second.
    names = "rainy quantile", "sd_gap: rainy - dry (orders/night, 0.9 of the data)"
    for observed, name in zip((above, below), names, strict=True):
        [ax] = plots.axes(answer(replicated, float(observed), name))
        # Saying how a line is misplaced keeps one mistake from being taken for another.
        if upright := ax.vertical + ax.cut_off["x"]:
            nearest = min(upright, key=lambda x: abs(x - observed))
            expect.close("The position of the vertical line", nearest, observed, atol=1e-4)
        else:
            level = np.isclose(ax.horizontal + ax.cut_off["y"], observed).any()
            expect.that(not level, "The line at `observed` is horizontal.")
        plots.vertical(ax, observed)
        with expect.side_condition(0.5):
            label = " ".join(ax.labels["x"].lower().split())  # it may be wrapped
            expect.that(name in label, "The x axis should be labelled `name`.")


@gap.exact(1.5)
def test_sd_gap(answer: Answer, rng: Generator) -> None:
    """It is each row's rainy sd minus its dry sd, with the divisor m - 1"""
    for table in tables(rng):
        orders, rain = rainy(rng, table)
        exact = statistics.sd_gap(rain)(orders)
        expect.close("The gap in each data set", answer(orders, rain), exact, atol=1e-7)


@gap.agrees(0.5, inputs.any_groups, label="The gap in each data set", atol=1e-7)
def test_gap_in_any_table(orders: Array, rain: Any) -> Any:
    """It is right when the dry nights vary more, and with only two nights of a kind"""
    return statistics.sd_gap(rain)(orders)
