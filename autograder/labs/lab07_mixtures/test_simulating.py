"""The hidden tests of Lab 7's Tasks 3 and 5, which draw from a mixture."""

from typing import Any

import numpy as np
from scipy import stats

from autograder.rule import Answer, Array, Generator, expect, read, recording
from autograder.rule.domain import LEAD, SLIGHT, gapped_weights
from autograder.rule.draws import picks

from . import inputs
from .test_tasks import mix, score


def sources(rows: Array, draws: Array) -> tuple[Any, ...] | None:
    """The model and the row that each of these copies, if they are all true copies."""
    pool = draws.reshape(-1, draws.shape[2])
    order = np.argsort(pool, axis=0)
    ranked = np.take_along_axis(pool, order, axis=0)
    places = map(np.searchsorted, (ranked[1:] + ranked[:-1]).T / 2, rows.T)
    nearest = np.take_along_axis(order, np.column_stack(list(places)), axis=0)
    known = np.abs(rows - np.take_along_axis(pool, nearest, axis=0)).max() < 1e-4
    whole = np.all(nearest == nearest[:, :1])
    expect.that(known, "The result holds values that no model drew.")
    expect.that(whole or not known, "A row of the result mixes nights from different rows.")
    return np.divmod(nearest[:, 0], draws.shape[1]) if whole and known else None


@mix.stochastic(2)
def test_rows_follow_the_weights(answer: Answer, rng: Generator) -> None:
    """Each row is a whole row of one model, chosen with the right probability"""
    n_rows, n_draws = 12, int(rng.integers(4100, 4300))
    draws, weights = inputs.model_draws(rng, n_rows)
    found = sources(read.array(answer(draws, weights, n_draws, rng), (n_draws, 3)), draws)
    if found is None:
        return
    counts, used = np.zeros(draws.shape[:2]), weights > 0
    np.add.at(counts, found, 1)
    shares = counts.sum(axis=1) / n_draws
    expect.that(not shares[~used].any(), "A model with weight 0 was chosen.")
    expect.that(shares.max() < 1, "Every row came from the same model.")
    if shares.max() == 1:
        return
    for share, weight in zip(shares[used], weights[used], strict=True):
        label = f"Share of rows from the model with weight {weight:g}"
        expect.proportion(label, share, weight, n_draws)
    counts = counts[shares > 0.05]
    even = counts.mean(axis=1, keepdims=True)
    label = "Unevenness in the use of each model's rows (chi-squared)"
    expect.follows(label, np.sum((counts - even) ** 2 / even), stats.chi2(counts.size - len(even)))
    for wanted, nights in ((1, 1), (1, 3), (4, 3)):
        only = draws[:1, :1, :nights]
        # pandas's `get_group` fails on a key of length 1, so an error there is let pass.
        result = (answer.attempt if wanted == 1 else answer)(only, np.ones(1), wanted, rng)
        if result is not None or wanted > 1:
            expect.close("The rows from one model with one row", result, only[0].repeat(wanted, 0))
    with expect.side_condition():
        expect_large_inputs(answer, rng)
        expect_awkward_weights(answer, rng)
        expect_slight_model(answer, rng)


def expect_awkward_weights(answer: Answer, rng: Generator) -> None:
    """Weights of 0 in every position, equal weights, and rows that are equal."""
    # Two of each model's three rows are the same.
    draws = 2.0 * np.arange(13)[:, None, None] + np.array([[0], [1], [0]])
    weights = gapped_weights(rng, 13)
    rows = read.array(answer(draws, weights, 2100, rng), 2100).round().clip(0, 25).astype(int)
    picks("the models", rows // 2, weights)
    picks("the rows", rows, np.outer(weights, [2 / 3, 1 / 3]).ravel())
    # As many draws as rows, from one model, are still taken with replacement.
    rows = read.array(answer(np.arange(80.0).reshape(2, 40, 1), np.array([0.0, 1]), 40, rng), 40)
    expect.that(len(set(rows)) < 40, "No row was chosen twice. Choose them with replacement.")


def expect_slight_model(answer: Answer, rng: Generator) -> None:
    """A weight of 0.005 takes many rows to show, so an answer that loops in Python is let pass."""
    two, weights, n_draws = np.arange(2.0).reshape(2, 1, 1), np.array([0.995, 0.005]), 10_100
    if not answer.loops((two, weights, 3, rng), (two, weights, 43, rng), 40):
        models = read.array(answer(two, weights, n_draws, rng), n_draws)
        label = "Share of rows from the model with weight 0.005"
        expect.proportion(label, np.mean(models > 0), 0.005, n_draws)


def expect_large_inputs(answer: Answer, rng: Generator) -> None:
    """Hundreds of light models, and then thousands of rows. Each value gives its place."""
    n_draws, weights = 300, np.append(0.88, np.full(300, 0.0004))
    models = read.array(answer(np.arange(301.0).reshape(-1, 1, 1), weights, n_draws, rng), n_draws)
    expect.proportion("Share of rows from the 300 light models", np.mean(models > 0), 0.12, n_draws)
    # Only the last third lie at 0 or above, so passing over negative rows shows too.
    many, n_draws = np.arange(-20_000.0, 10_000).reshape(1, -1, 1), 1000
    rows = read.array(answer(many, np.ones(1), n_draws, rng), n_draws)
    label = "Share from the last third of 30,000 rows"
    expect.proportion(label, np.mean(rows >= 0), 1 / 3, n_draws)
    # Rows recur more often if they are taken from a pool that was itself drawn.
    recurring = n_draws - many.size * (1 - (1 - 1 / many.size) ** n_draws)
    label = "Share of rows that repeat an earlier one"
    expect.proportion(label, 1 - len(set(rows)) / n_draws, recurring / n_draws, n_draws)
    # With three equal dimensions and one model in use, mixed-up axes show.
    cube = np.arange(27.0).reshape(3, 3, 3)
    sources(read.array(answer(cube, np.array([0.0, 1, 0]), 3, rng), (3, 3)), cube[1:2])


@mix.stochastic(0.5)
def test_choices_are_independent(answer: Answer, rng: Generator) -> None:
    """From call to call, the models and rows vary as independent choices should"""
    calls, n_draws, n_rows = 120, 20, 30
    draws, weights = inputs.model_draws(rng, n_rows)
    results = read.arrays(answer.repeat(calls, draws, weights, n_draws, rng), (n_draws, 3))
    nearest = np.abs(results[..., :1] - draws[..., 0].ravel()).argmin(axis=2)
    models, rows = np.divmod(nearest, n_rows)
    shares, variance = np.mean(models == weights.argmax(), axis=1), 0.55 * 0.45
    sd, kurtosis = np.sqrt(variance / n_draws), 3 + (1 / variance - 6) / n_draws
    expect.spread("Sd over calls of the heaviest model's share", shares, sd, kurtosis=kurtosis)
    expect.mean("Mean over calls of the heaviest model's share", shares, weights.max(), sd)
    label = "Share of rows copied from the last third of a model's rows"
    expect.proportion(label, np.mean(rows >= n_draws), 1 / 3, rows.size)
    # Whether two picks agree is independent from pair to pair, which gives the variance.
    pairs, chance = n_draws * (n_draws - 1) / 2, 1 / n_rows
    agreeing = (np.sum(rows[:, :, None] == rows[:, None], axis=(1, 2)) - n_draws) / 2
    label = "Mean number of pairs in a call that pick the same row number"
    expect.mean(label, agreeing, pairs * chance, np.sqrt(pairs * chance * (1 - chance)))
    twos = read.arrays(answer.repeat(40, draws, weights, 2, rng), (2, 3))
    label, alike = "Share of calls for two rows that give one row twice", twos[:, 0] == twos[:, 1]
    expect.proportion(label, alike.all(axis=1).mean(), weights @ weights / n_rows, len(twos))


@mix.repeats_differ(0.5, parts=lambda rows: np.divmod(read.array(rows, (20, 2)), 100))
def test_draws_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call makes new choices"""
    # A value's hundreds give its model, and the rest its row.
    draws = 100 * np.arange(4)[:, None, None] + np.arange(30)[:, None] + np.array([0, 0.5])
    return draws, rng.permutation([0.2, 0.25, 0.25, 0.3]), 20, rng


@score.exact(0.5)
def test_mean_log_density(answer: Answer, rng: Generator) -> None:
    """The mean log density is that of the mixture"""
    for nights in (4, 3, 1, 60):
        draws, exact = inputs.rival_forecasts(rng, nights)
        y = rng.normal(exact.mean, 110).round()
        result = answer(y, draws, inputs.log_densities_at(y, exact), exact.weights, 100, rng)
        [found] = read.fields(result, ["log_density"])
        expect.close("The mean log density", found, exact.logpdf(y).mean())
    # Log densities above 0, a night that only an unused model expects, and one that none does.
    draws, weights = inputs.uniform_forecast(rng)
    draws, logs = draws[:, ::30].repeat(3, axis=2), rng.uniform(2, 4, (4, 3))
    ordinary = logs.copy()
    logs[1:3, 0] -= 120
    far_out = logs - [0, 1000, 0]
    far_out[1:3, 2] -= 1000
    cases = [(np.zeros(3), draws, case, weights, 100, rng) for case in (ordinary, logs, far_out)]
    for slight in (1e-4, 1e-30):
        shares = weights * (1 - slight) + [slight, 0, 0, 0]
        cases.append((np.zeros(3), draws, logs, shares, 100, rng))
    behind = ordinary - np.outer(weights > 0, [LEAD, 0, 0])
    for slight in (0, SLIGHT):
        cases.append((np.zeros(3), draws, behind, np.append(slight, weights[1:]), 100, rng))
    with expect.side_condition(0.5):
        for case, result in answer.over(cases):
            [found] = read.fields(result, ["log_density"])
            expect.close("The mean log density", found, inputs.mixed_logs(*case[2:4]).mean())


@score.stochastic(1.5)
def test_intervals(answer: Answer, rng: Generator) -> None:
    """The coverage and the mean width are those of the mixture's 90% intervals"""
    n_draws = 4000
    # Each night lies over six standard errors from the ends, so the coverage is certain.
    low, high = 0.028, 0.972
    for levels in ([0.08, low, 0.5, 0.92, high, high], [low, low, 0.08, 0.4, 0.6, high, 0.92]):
        draws, exact = inputs.rival_forecasts(rng, len(levels))
        y, covered = exact.quantile(np.array(levels)), len(levels) - 3
        result = answer(y, draws, inputs.log_densities_at(y, exact), exact.weights, n_draws, rng)
        coverage, found = read.fields(result, ["coverage", "width"])
        coverage = read.number(coverage, "The coverage")
        expect.that(
            abs(coverage - covered / len(y)) < 1e-4,
            f"The intervals should cover {covered} of these {len(y)} nights, a share of "
            f"{covered / len(y):.3f}, but the coverage is {coverage:.3f}.",
        )
        width, variance = inputs.width_and_variance(draws, exact)
        expect.normal("The mean width", found, width, np.sqrt(variance / n_draws))
    # A model with just two rows: among so many draws, each row is an end.
    ends, y = np.array([-rng.uniform(1, 2), rng.uniform(1, 2)]), np.array([3.0])
    result = answer(y, ends[None, :, None], np.zeros((1, 1)), np.ones(1), 400, rng)
    found = read.fields(result, ["coverage", "width"])
    expect.same("The coverage and the width", found, [0.0, ends[1] - ends[0]])
    draws, lower, upper = inputs.lopsided_forecast(rng)
    nights = lower + 1e-3, upper - 1e-3, lower - 1e-3, upper + 1e-3
    cases = [(y, draws, np.zeros((2, 2)), np.full(2, 0.5), 400, rng) for y in nights]
    for (_, result), share in zip(answer.over(cases), (1.0, 1.0, 0.0, 0.0), strict=True):
        found = read.fields(result, ["coverage", "width"])
        expect.same("The coverage and the width", found, [share, np.mean(upper - lower)])
    with expect.side_condition():
        expect_all_draws_taken(answer, rng)
        expect_one_sample(answer, rng)


def expect_one_sample(answer: Answer, rng: Generator) -> None:
    """Two draws of 1 or -1 enclose a night just when they differ, and only then have a width."""
    draws, nights = rng.choice([-1.0, 1], (1, 50, 61)), np.full(61, 0.1)
    arguments = nights, draws, np.zeros((1, 61)), np.ones(1), 2, rng
    results = [answer.attempt(*arguments) for _ in range(4)]
    if any(result is None for result in results):
        return  # some quantile rules need more draws
    found = read.arrays([read.fields(result, ["coverage", "width"]) for result in results], 2)
    crossed = np.outer(*found.T)
    expect.that(
        np.allclose(crossed, crossed.T, rtol=0, atol=5e-4) and found[:, 0].max() < 0.95,
        "The coverage and the width should both come from one sample of `n_draws` draws.",
    )


def expect_all_draws_taken(answer: Answer, rng: Generator) -> None:
    """An answer that does not take all its draws in one call shows nothing here."""
    (draws, weights), n_draws = inputs.uniform_forecast(rng), 4401

    def mixture_draws(draws: Array, weights: Array, n_draws: int, rng: Generator) -> Array:
        draws = np.asarray(draws)
        models = rng.choice(len(draws), n_draws, p=weights)
        return np.asarray(draws[models, rng.integers(draws.shape[1], size=n_draws)])

    recorder = recording.Recorded(mixture_draws, "mixture_draws")
    arguments = np.array([-0.02]), draws, np.zeros((4, 1)), weights, n_draws, rng
    result = answer.using(mixture_draws=recorder).attempt(*arguments)
    if result is not None and len(recorder.calls) == 1:
        expect.close(
            "The number of draws asked of `mixture_draws`", len(recorder.values[0]), n_draws
        )


@score.stochastic(0.5, extra=True)
def test_width_varies_as_it_should(answer: Answer, rng: Generator) -> None:
    """From call to call, the width varies as that of `n_draws` draws should"""
    (draws, weights), n_draws, calls = inputs.uniform_forecast(rng), 201, 60
    results = answer.repeat(
        calls, np.array([-0.02]), draws, np.zeros((4, 1)), weights, n_draws, rng
    )
    widths = read.arrays([read.fields(result, ["width"])[0] for result in results], (), "The width")
    # The gap between two order statistics of a uniform sample has a beta distribution.
    inside = 0.9 * (n_draws - 1) + 1
    sd = 0.05 * stats.beta.std(inside, n_draws + 1 - inside)
    expect.spread("Standard deviation of the width over calls", widths, sd, kurtosis=3.3)


@score.repeats_differ(0.5)
def test_intervals_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call takes new draws from the mixture"""
    draws, exact = inputs.rival_forecasts(rng, 4)
    return exact.mean, draws, inputs.log_densities_at(exact.mean, exact), exact.weights, 50, rng
