"""Lab 6's hidden tests."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import reference
from autograder.rule import (
    Answer,
    Array,
    Generator,
    Task,
    draws,
    either_type,
    expect,
    quantiles,
    read,
)
from autograder.rule.domain import each_apart

from . import inputs

split = Task("split_at", "Split at an origin")
interval = Task("predictive_interval", "A predictive interval", time_factor=3)
density = Task("log_density", "The log predictive density")
rolling = Task("rolling_forecasts", "Roll the origin")
scores = Task("score_forecasts", "Four scores")
compare = Task("compare_windows", "Wins, gap and standard error")
design = Task("design_origins", "Design your own origins")


@split.exact()
def test_split(answer: Answer, rng: Generator) -> None:
    """Training ends at the origin, and the test nights are the ones that follow it"""
    short, long = int(rng.integers(3, 10)), int(rng.integers(15, 40))
    cases = (long, short, int(rng.integers(5, 20))), (long, short, 0), (1, 1, 200), (short, 130, 3)
    for origin, horizon, spare in (*cases, (1000 + long, short, 9)):
        days = inputs.business(rng, origin + horizon + spare)
        if spare == 9:
            days["riders"] = days["orders"] // 12  # "all the columns" are not always our six
            days["weather"] = np.where(days["rain"], "wet", "dry")
            days["tips"] = np.where(days["day_id"] % 2, 1.5, np.nan)  # with gaps
            days.loc[[3, origin + 1], "orders"] = 0
        [rows] = reference.rolling_splits(len(days), [origin], horizon)
        tables = read.parts(answer(days, origin, horizon), 2)
        for name, table, wanted in zip(("train", "test"), tables, rows, strict=True):
            expect_rows(f"`{name}`", table, days.iloc[wanted])


def expect_rows(name: str, table: Any, wanted: pd.DataFrame) -> None:
    size = np.size(read.fields(table, list(wanted.columns), name)[0])
    numbers = [column for column in wanted.columns if column not in ("weather", "tips")]
    found = np.column_stack(read.columns(table, numbers, size, name))
    nights, (first, last) = found[:, 0], wanted["day_id"].iloc[[0, -1]]
    in_order = np.all(np.diff(nights) == 1)
    expect.that(in_order, f"The nights of {name} should be consecutive and in time order.")
    if in_order and size > 1:
        expect.close(f"The first and last day_id of {name}", nights[[0, -1]], [first, last])
    expect.that(
        np.array_equal(found, np.column_stack([wanted[column] for column in numbers])),
        f"{name} should hold nights {first} to {last}, with their values unchanged.",
    )
    added = [str(column) for column in pd.DataFrame(table) if column not in wanted]
    with expect.side_condition():
        expect.that(not added, f"{name} has columns that `days` does not: {', '.join(added)}.")


def read_ends(value: object, nights: int) -> Array:
    return read.arrays(read.parts(value, 2), nights, "Each end")


@interval.stochastic(1.5)
def test_interval_has_the_right_tails(answer: Answer, rng: Generator) -> None:
    """Each end leaves the right probability outside it, within Monte Carlo error"""
    n_draws, nights = 4001, 3
    for level in (0.9, 0.6):
        mu, sigma, exact = inputs.skewed_draws(rng, n_draws, nights)
        # The last night straddles 0, so any special treatment of negative orders shows.
        shift = np.append(np.zeros(nights - 1), exact.mean[-1])
        lower, upper = read_ends(answer(mu - shift, sigma, level, rng), nights) + shift
        law = quantiles.law(n_draws, np.full(nights, (1 - level) / 2))
        expect.follows(f"Probability below the {level:.0%} interval", exact.cdf(lower), law)
        expect.follows(f"Probability above the {level:.0%} interval", exact.exceedance(upper), law)


@interval.stochastic(0.5)
def test_interval_varies_as_it_should(answer: Answer, rng: Generator) -> None:
    """It is centred, and varies from call to call, as one normal outcome per draw should"""
    n_draws, centre, sd = 61, rng.uniform(450, 750), rng.uniform(40, 90)
    calls = answer.repeat(500, np.full((n_draws, 1), centre), np.full(n_draws, sd), 0.5, rng)
    ends = read.arrays([end for call in calls for end in read.parts(call, 2)], (), "Each end")
    quantiles.quartiles_vary(ends.reshape(-1, 2), centre, sd, n_draws)
    draws.continuous("the ends", ends)
    # With no spread in the means, the ends show the shape of the noise itself, on both sides of 0.
    lower, upper = read_ends(answer(np.full((4001, 1), sd / 8), np.full(4001, sd), 0.5, rng), 1)
    outside = special.ndtr(np.append(lower - sd / 8, sd / 8 - upper) / sd)
    label = "Probability on each side of the 50% interval"
    expect.follows(label, outside, quantiles.law(4001, np.full(2, 0.25)))
    mu = quantiles.far_means(centre, sd)
    far = answer(mu[:, None], np.full(len(mu), sd), quantiles.FAR_LEVEL, rng)
    quantiles.reach_far(read_ends(far, 1).ravel(), centre, sd)


@interval.exact(0.5, extra=True)
def test_every_draw_is_used_once(answer: Answer, rng: Generator) -> None:
    """With almost no noise, the ends are quantiles of all the draws' means, at any level"""
    # In the longest, a level or a tail that is rounded to three decimals moves each end five ranks.
    for n_draws, level in ((4401, 0.9545), (20_001, 0.9985), (601, 0.99), (601, 0.23), (601, 0.03)):
        spacing, tail = 0.002, (1 - level) / 2
        mu, sigma = inputs.noiseless_draws(rng, n_draws, spacing)
        ends = read_ends(answer(mu, sigma, level, rng), 3)
        exact = np.quantile(mu, [tail, 1 - tail], axis=0)
        # The usual quantile rules differ by a rank or two, but none depends on the draws' order.
        expect.close("The lower and upper ends", ends, exact, rtol=0, atol=2.2 * spacing)
        expect.that(
            np.allclose(ends[:, 0], ends[:, 1], rtol=0, atol=0.2 * spacing),
            "Two nights with the same draws in opposite orders should get the same interval.",
        )
    # One noisy draw cannot move a quartile, however many nights there are for each draw. Nor can
    # its far-off means, which take the first two nights' averages outside their intervals.
    for nights in (21, 30):
        means, sigma = rng.uniform(400, 800, nights), np.full(21, 1e-4)
        mu, noisy = np.tile(means, (21, 1)), rng.integers(21)
        sigma[noisy] = 90
        mu[noisy, :2] += [-2000, 2000]
        ends = read_ends(answer(mu, sigma, 0.5, rng), nights)
        expect.close("The ends, when one draw alone is noisy", ends, [means, means], atol=12)
    narrow = answer(rng.normal(600, 1, (51, 64)), np.full(51, 60.0), 0.04, rng)
    quantiles.in_order(*read_ends(narrow, 64))
    quiet = answer(np.zeros((21, 2)), np.full(21, draws.TINY), 0.8, rng)
    draws.confined("the ends", read_ends(quiet, 2), draws.TINY)
    few = np.arange(9.0)[:, None] ** 2
    either_type(answer, few, np.full(9, 2.0), 0.6, rng)
    if (got := answer.attempt(few, np.full(9, 0.01), 0.95, rng)) is not None:
        quantiles.enclose(read_ends(got, 1).ravel(), 4, 36)


@interval.repeats_differ(0.5)
def test_interval_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new nights"""
    return *inputs.skewed_draws(rng, 40, 3)[:2], 0.8, rng


def expect_density(answer: Answer, cases: Iterable[tuple[Array, ...]]) -> None:
    for (y, mu, sigma), got in answer.over(cases):
        exact = np.logaddexp.reduce(reference.pointwise_loglik(y, mu, sigma)) - np.log(len(mu))
        expect.close("The log predictive density", got, exact)


@density.exact(1)
def test_density_on_wide_posteriors(answer: Answer, rng: Generator) -> None:
    """It matches the exact value on wide posteriors"""
    for n_draws, nights in ((12, 12), (200, 7)):
        mu, sigma, _ = inputs.skewed_draws(rng, n_draws, nights)
        y = rng.normal(mu[0], 90).round()
        expect_density(answer, [(y, mu, sigma * rng.uniform(1, 2, n_draws))])
    either_type(answer, y, mu[:5].round(), sigma[:5].round())


@density.exact(0.5)
def test_density_on_any_input(answer: Answer, rng: Generator) -> None:
    """It is right for any number of draws and nights, and for any signs and scales"""
    # So little noise that the log densities are above 0.
    y, sigma = np.array([-0.02, 0.01]), rng.uniform(0.002, 0.02, 5)
    sharp = y, y + sigma[:, None] * rng.uniform(-1.5, 1.5, (5, 2)), sigma
    rescaled = [tuple(unit * part for part in sharp) for unit in (1e-14, 1e12)]
    # So far from 0 that `np.isclose` sees no residual.
    rescaled.append((2**23 + np.array([0.0, 30]), 2**23 + np.array([[9.0, 5]]), np.array([8.0])))
    expect_density(answer, [*inputs.nights_and_draws.cases(rng), sharp, *rescaled])


@density.exact(0.5)
def test_density_far_out(answer: Answer, rng: Generator) -> None:
    """It stays accurate for a night so surprising that its density underflows"""
    for gap in (5000, -9000):
        mu, sigma = rng.normal(600 - min(gap, 0), 20, (30, 3)), rng.uniform(40, 80, 30)
        sigma[[0, 1, -1]] = 25, 80, 25  # the first and last draws are far worse than the best
        expect_density(answer, [(np.round(mu[0] + [0, gap, 50]), mu, sigma)])
    # Draws so alike that all count. At 38.4 sds a density has lost its digits, yet is not 0.
    mu, sigma = rng.normal(600, 0.3, (6, 4)), rng.uniform(50, 50.01, 6)
    expect_density(answer, [(600 + 50 * np.array([38.4, 45, 1, 500]), mu, sigma)])
    expect_density(answer, [(np.array([2519.0, 2520, 2521]), mu[:, :3], sigma)])
    # One draw alone is far off. Then the draw with the nearest mean is the least likely.
    cases = [(np.array([640.0, 590]), apart, sigma[:3]) for apart in each_apart(mu[:3, :2], 9000)]
    nearest = np.array([600.0]), np.array([[650.0], [605], [540]]), np.array([40, 0.1, 50])
    expect_density(answer, [*cases, nearest, (np.array([1e7]), mu[:2, :1], sigma[:2])])


def with_repeated_index(answer: Answer, table: pd.DataFrame, threshold: float) -> Iterator[Any]:
    """An answer may count on the index that its own Task 4 gives, so an error is let pass."""
    case = inputs.as_concatenated(table), threshold
    if (result := answer.attempt(*case)) is not None:
        yield case, result


def expect_scores(answer: Answer, rng: Generator, labels: dict[str, str]) -> None:
    cases = inputs.forecast_tables(rng)
    results: Iterable[Any] = answer.over(cases)
    if "rmse" in labels:
        results = itertools.chain(results, with_repeated_index(answer, *cases[-1]))
    for (table, threshold), result in results:
        y, mean, p_peak, lower, upper, log_density = table.to_numpy(float).T[2:]
        pit = np.full(len(y), np.nan)
        exact = reference.Scores(y, mean, log_density, lower, upper, pit, p_peak, 0.9, threshold)
        found = read.fields(result, list(labels))
        for (name, label), got in zip(labels.items(), found, strict=True):
            expect.close(label, got, getattr(exact, name.replace("log_", "mean_log_")))


@scores.exact()
def test_rmse_and_density(answer: Answer, rng: Generator) -> None:
    """The RMSE and the mean log density are right"""
    expect_scores(answer, rng, {"rmse": "The RMSE", "log_density": "The mean log density"})


@scores.exact()
def test_brier(answer: Answer, rng: Generator) -> None:
    """The Brier score is right, also when a night's orders equal the threshold"""
    expect_scores(answer, rng, {"brier": "The Brier score"})


@scores.exact()
def test_coverage(answer: Answer, rng: Generator) -> None:
    """The coverage is right, also when a night's orders fall on an end"""
    expect_scores(answer, rng, {"coverage": "The coverage"})


@compare.exact(0.5)
def test_wins(answer: Answer, rng: Generator) -> None:
    """It counts the windows that the first model wins, and a tie is not a win"""
    narrow = 2**-12
    few = [0.5, -0.25, 0, -narrow, *[-1] * int(rng.integers(1, 4)), narrow]
    many = [*[0.75] * int(rng.integers(5, 9)), 0, -9, 0.5]
    for leads, horizon in ((few, int(rng.integers(5, 12))), (many, 1), ([-0.5], 4), ([0.5], 4)):
        [found] = read.fields(answer(*inputs.rival_tables(rng, leads, horizon)), ["wins"])
        expect.close("The number of windows won", found, np.sum(np.array(leads) > 0))
    # Log densities above 0, and the narrowest of leads.
    first, second = inputs.rival_tables(rng, [0, 0, 0], 1)
    first["log_density"], second["log_density"] = [2**-34, 1.5, -0.5], [0, 0.5, 0.25]
    with expect.side_condition(0.5):
        [found] = read.fields(answer(first, second), ["wins"])
        expect.close("The number of windows won", found, 2)
        # Windows so long that the product of their densities underflows.
        [found] = read.fields(answer(*inputs.rival_tables(rng, [2, -1, 3], 200)), ["wins"])
        expect.close("The number of windows won", found, 2)
        first, second, wins = inputs.uneven_rivals(rng)
        [found] = read.fields(answer(first, second), ["wins"])
        expect.close("The number of windows won", found, wins)
        # An answer may count on the index that its own Task 4 gives, so an error is let pass.
        if (result := answer.attempt(*map(inputs.as_concatenated, (first, second)))) is not None:
            found, gap = read.fields(result, ["wins", "gap"])
            expect.close("The number of windows won", found, wins)
            # A wrong gap is charged by the next check, unless the index alone changes it.
            [plain] = read.fields(answer(first, second), ["gap"])
            expect.close("The gap", gap, read.number(plain, "The gap"))


@compare.exact(1.5)
def test_gap_and_its_error(answer: Answer, rng: Generator) -> None:
    """The total gap and its standard error come from night-by-night differences"""
    one, other = rng.uniform(1, 2, 2)
    contests = ([one, -0.5, other], 7), ([0, -80 * one, *[other] * 7], 27), ([-one], 12)
    steady = [40 * one] * 3, 5  # a lead far beyond its spread
    expect_gaps(answer, [inputs.rival_tables(rng, *contest) for contest in (*contests, steady)])
    # A dead heat, the same with log densities of both signs, and two nights.
    level = inputs.rival_tables(rng, [0.5, -0.5], 6)
    raised = tuple(table.assign(log_density=table["log_density"] + 5.75) for table in level)
    with expect.side_condition():
        pair = inputs.rival_tables(rng, [one, -other], 1)
        # Scores that `np.allclose` calls equal.
        scores = np.array([[1, 4], [2, 0]]) / 64 - 8192
        alike = tuple(
            table.assign(log_density=row) for table, row in zip(pair, scores, strict=True)
        )
        expect_gaps(answer, [level, raised, pair, alike, inputs.uneven_rivals(rng)[:2]])


def expect_gaps(answer: Answer, cases: Iterable[tuple[pd.DataFrame, ...]]) -> None:
    for (first, second), result in answer.over(cases):
        gap, se = reference.paired_difference(first["log_density"], second["log_density"])
        found_gap, found_se = read.fields(result, ["gap", "se"])
        expect.close("The gap", found_gap, gap)
        expect.between("The standard error", found_se, se, se * np.sqrt(1 - 1 / len(first)))


def expect_design(value: object, n_days: int, horizon: int, min_train: int) -> None:
    size = len(value) if isinstance(value, list | tuple | np.ndarray | pd.Series) else 5
    origins = read.array(value, size)
    rules: dict[str, Any] = {
        f"There should be at least five origins, but there are {size}.": size >= 5,
        "Every origin should be a whole number.": origins == origins.round(),
        "The origins should be in increasing order.": np.diff(origins) > 0,
        f"Every fit needs at least {min_train} training nights.": origins >= min_train,
        f"A window runs past the table's {n_days} nights.": origins + horizon <= n_days,
        "Two windows overlap, so a night is forecast twice.": np.abs(np.diff(origins)) >= horizon,
    }
    for otherwise, holds in rules.items():
        expect.that(np.all(holds), otherwise)


@design.exact()
def test_design_keeps_the_rules(answer: Answer, rng: Generator) -> None:
    """The origins keep the four rules, for short and long tables"""
    for calendar, value in answer.over(inputs.calendars.cases(rng)):
        expect_design(value, *calendar)


@design.exact()
def test_design_with_little_room(answer: Answer, rng: Generator) -> None:
    """The origins keep the four rules when five or six windows only just fit"""
    horizon = int(rng.integers(5, 25))
    rooms = [
        (horizon, shortest + int(rng.integers(20)), spare)
        for shortest, spare in ((20, 0), (60, 1), (100, horizon - 1), (140, horizon))
    ]
    rooms += [(1, 1, 0), (2, 1, 1), (60, 7, 0), (60, 7, 59), (3, 400, 0), (3, 400, 4)]
    rooms += [(1, 30, 1), (1, 2, 600), (45, 1, 900), (22, 110, 0), (7, 21, 6), (7, 22, 0)]
    rooms += [(120, 800, 0), (365, 1100, 3)]
    calendars = [(train + 5 * nights + spare, nights, train) for nights, train, spare in rooms]
    for calendar, value in answer.over(calendars):
        expect_design(value, *calendar)
