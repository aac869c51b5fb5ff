"""Lab 7's hidden tests."""

from typing import Any

import numpy as np
from scipy import special, stats

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, read

from . import inputs

pseudo = Task("pseudo_weights", "Pseudo-weights")
training = Task("training_weights", "Weights from the training nights")
mix = Task("mixture_draws", "Draw from the mixture")
density = Task("mixture_log_density", "The mixture's log density")
score = Task("score_mixture", "Score a mixture")
bma = Task("bma_weights", "Posterior model probabilities")
stacking = Task("stacking_weights", "Stacking", time_factor=4)


def expect_pseudo_weights(answer: Answer, elpd: Array) -> None:
    expect.close("The weights", answer(elpd), special.softmax(elpd))


@pseudo.exact()
def test_weights_for_few_nights(answer: Answer, rng: Generator) -> None:
    """The weights are right for scores of a moderate size"""
    for n_models in (2, 5, 12, 1):
        expect_pseudo_weights(answer, rng.normal(rng.uniform(-60, -20), 2, n_models))
    expect_pseudo_weights(answer, np.array([2, -1, 2, 0, -14]) * rng.uniform(0.9, 1.1))


@pseudo.exact()
def test_weights_for_many_nights(answer: Answer, rng: Generator) -> None:
    """They are right when exp(elpd) underflows, and when one model is far behind"""
    for behind in ([0, 0, 0], [900, 0, 0, 0], [0, 0, 0, 900]):
        expect_pseudo_weights(answer, rng.normal(rng.uniform(-9000, -1000) - np.array(behind), 2))


@training.stochastic(1.5)
def test_weights_match_the_exact_ones(answer: Answer, rng: Generator) -> None:
    """The weights agree with exact WAIC on the training nights, within Monte Carlo error"""
    n_draws = 500
    cases = (["interaction", "linear", "quadratic"], 40), (["linear", "interaction"], 0)
    for models, n_test in cases:
        n_train = int(rng.integers(50, 65))
        days = inputs.changing_business(rng, n_train, n_test)
        weights = read.array(answer(days, models, n_train, n_draws, rng), len(models))
        expect.close("The sum of the weights", weights.sum(), 1)
        exact = [inputs.waic_and_variance(days.iloc[:n_train], model, rng) for model in models]
        (elpd, variance), logs = np.array(exact).T, np.log(np.maximum(weights, 1e-300))
        for k in range(1, len(models)):
            label = f"log(weight of {models[k]} / weight of {models[0]})"
            se = np.sqrt((variance[k] + variance[0]) / n_draws)
            expect.normal(label, logs[k] - logs[0], elpd[k] - elpd[0], se)


@training.exact(1)
def test_only_training_nights_count(answer: Answer, rng: Generator) -> None:
    """The weights respond to the first and last training nights, and to no test night"""
    n_train = int(rng.integers(225, 240))
    days = inputs.changing_business(rng, n_train, 15)
    # Without the term that separates the two models, neither weight is lost to rounding.
    days["orders"] -= 130 * days["rain"] * days["weekend"]
    settings, night = (["quadratic", "interaction"], n_train, 100, rng), days["day_id"]
    before = read.array(answer(days, *settings), 2)

    def moved_by(nights: object) -> bool:
        changed = days.assign(orders=days["orders"] + 150 * np.asarray(nights))
        after = read.array(answer.again(changed, *settings), 2)
        return not np.allclose(after, before, rtol=1e-9, atol=0)

    for nights in (night == n_train + 1, night > n_train + 1):
        expect.that(
            not moved_by(nights),
            "With the same random numbers, changing only test nights' orders changed the weights.",
        )
    for day_id in (1, n_train):
        expect.that(
            moved_by(night == day_id),
            f"Night {day_id} is a training night, but changing its orders had no effect.",
        )
    expect.close("The weight of a single model", answer(days, ["linear"], 12, 20, rng), [1])


@training.repeats_differ(0.5)
def test_weights_use_new_draws(rng: Generator) -> tuple[object, ...]:
    """Each call takes new posterior draws"""
    return inputs.changing_business(rng, 15, 5), ["linear", "quadratic"], 15, 20, rng


def sources(rows: Array, draws: Array) -> tuple[Any, ...] | None:
    """The model and the row that each of these copies, if they are all true copies."""
    pool = draws.reshape(-1, draws.shape[2])
    distances = np.abs(rows[:, None] - pool)
    nearest, known = distances.argmin(axis=1), distances.min(axis=1).max() < 1e-4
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
    for wanted in (1, 4):
        only = draws[:1, :1, : wanted // 2 + 1]
        result = answer(only, np.ones(1), wanted, rng)
        expect.close("The rows from one model with one row", result, only[0].repeat(wanted, 0))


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


@mix.repeats_differ(0.5)
def test_draws_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call makes new choices"""
    return *inputs.model_draws(rng, 30), 20, rng


def expect_density(answer: Answer, log_densities: Array, weights: Array) -> None:
    exact = inputs.mixed_logs(log_densities, weights)
    expect.close("The mixture's log density", answer(log_densities, weights), exact)


@density.exact(1)
def test_density_of_rivals(answer: Answer, rng: Generator) -> None:
    """It is right for models that disagree"""
    for shape in ((3, 3), (4, 25), (1, 4), (9, 2), (2, 240)):
        expect_density(answer, rng.uniform(-9, -4, shape), rng.dirichlet(np.full(shape[0], 3)))
    # Densities above 1, and a model with almost no weight that rescues the first night.
    log_densities = rng.uniform(-2, 3, (3, 4))
    log_densities[1:, 0] = -30
    expect_density(answer, log_densities, np.array([2**-40, 0.25, 0.75 - 2**-40]))


@density.exact(0.5, examples=inputs.few_models)
def test_density_with_zero_weights(answer: Answer, example: tuple[Array, Array]) -> None:
    """It is right for one or two nights, and when some weights are 0"""
    log_densities, weights = example
    # A model with weight 0 counts for nothing, however well it did.
    expect_density(answer, log_densities - 45 * (weights[:, None] > 0), weights)


@density.exact(0.5)
def test_density_far_out(answer: Answer, rng: Generator) -> None:
    """It stays accurate on a night so surprising that every model's density underflows"""
    for nights in (4, 7):
        log_densities = rng.uniform(-9, -4, (3, nights))
        log_densities[:, 1] -= rng.uniform(900, 3000)
        log_densities[[0, 2], [0, 2]] -= 900  # and two nights surprise one model alone
        expect_density(answer, log_densities, rng.dirichlet([3, 3, 3]))


@score.exact(0.5)
def test_mean_log_density(answer: Answer, rng: Generator) -> None:
    """The mean log density is that of the mixture"""
    for nights in (4, 3, 1, 60):
        draws, exact = inputs.rival_forecasts(rng, nights)
        y = rng.normal(exact.mean, 110).round()
        result = answer(y, draws, inputs.log_densities_at(y, exact), exact.weights, 100, rng)
        [found] = read.fields(result, ["log_density"])
        expect.close("The mean log density", found, exact.logpdf(y).mean())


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


@score.stochastic(0.5, extra=True)
def test_width_varies_as_it_should(answer: Answer, rng: Generator) -> None:
    """From call to call, the width varies as that of `n_draws` draws should"""
    (draws, weights), n_draws, calls = inputs.uniform_forecast(rng), 201, 60
    results = answer.repeat(calls, np.array([0.5]), draws, np.zeros((4, 1)), weights, n_draws, rng)
    widths = read.arrays([read.fields(result, ["width"])[0] for result in results], (), "The width")
    # The gap between two order statistics of a uniform sample has a beta distribution.
    inside = 0.9 * (n_draws - 1) + 1
    exact = stats.beta(inside, n_draws + 1 - inside)
    expect.spread("Standard deviation of the width over calls", widths, exact.std(), kurtosis=3.3)
    expect.close("The mean width", widths.mean(), 0.9, rtol=0, atol=0.04)


@score.repeats_differ(0.5)
def test_intervals_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call takes new draws from the mixture"""
    draws, exact = inputs.rival_forecasts(rng, 4)
    return exact.mean, draws, inputs.log_densities_at(exact.mean, exact), exact.weights, 50, rng


def expect_bma(answer: Answer, rng: Generator, centre: float) -> None:
    cases = [(rng.normal(0, 1.5, k), rng.permutation(k) + 1.0) for k in (2, 5, 3, 9, 1)]
    # A tie; a model far behind; and one whose evidence makes up for a tiny prior probability.
    cases.append((np.array([-500, 1, 1, rng.uniform(30, 32)]), np.array([4, 2, 1, 1e-13])))
    for offsets, odds in cases:
        logs, prior = centre + offsets, odds / odds.sum()
        expect.close("The weights", answer(logs, prior), special.softmax(logs + np.log(prior)))


@bma.exact()
def test_posterior_probabilities(answer: Answer, rng: Generator) -> None:
    """They follow Bayes' rule, with unequal prior probabilities"""
    for centre in (rng.uniform(-60, -20), 0):
        expect_bma(answer, rng, centre)


@bma.exact()
def test_probabilities_for_many_nights(answer: Answer, rng: Generator) -> None:
    """They are right when the marginal likelihoods underflow"""
    for centre in (rng.uniform(-1500, -1000), rng.uniform(-9900, -9000)):
        expect_bma(answer, rng, centre)


def expect_stacking(answer: Answer, log_densities: Array) -> None:
    """Copies of a model can split their weight in any way, so the score is what is judged."""
    weights = read.array(answer(log_densities), len(log_densities))
    valid = weights.min() > -1e-4 and abs(weights.sum() - 1) < 1e-3
    expect.that(valid, "The weights should be non-negative and add up to 1.")
    if valid:
        weights = np.maximum(weights, 0)
        found, best = (
            inputs.mixed_logs(log_densities, w / w.sum()).sum()
            for w in (weights, reference.stacking_weights(log_densities.T).values)
        )
        expect.close("The total log density at your weights", found, best, rtol=0, atol=0.01)


@stacking.exact(0.75)
def test_stacking_specialists(answer: Answer, rng: Generator) -> None:
    """It finds the best blend of models that suit different nights"""
    expect_stacking(answer, inputs.specialists(rng, 2))
    # With totals this close, pseudo-weights and picking the best model are different mistakes.
    close = inputs.specialists(rng, 3)
    totals = rng.permutation(3) - 8 * close.shape[1]
    expect_stacking(answer, close + ((totals - close.sum(axis=1)) / close.shape[1])[:, None])


@stacking.exact(0.75)
def test_stacking_with_spare_models(answer: Answer, rng: Generator) -> None:
    """It finds the best blend when one model is a copy and another is useless"""
    for n_models in (5, 7):
        expect_stacking(answer, inputs.specialists(rng, n_models))


@stacking.exact(0.5, extra=True)
def test_stacking_goes_all_the_way(answer: Answer, rng: Generator) -> None:
    """It comes within 0.01 when two models are nearly alike, and when a model is seldom needed"""
    expect_stacking(answer, inputs.near_twins(rng))
    expect_stacking(answer, inputs.rare_specialists(rng))
