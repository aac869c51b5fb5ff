"""Lab 7's hidden tests."""

import itertools

import numpy as np
from scipy import special

import reference
from autograder.rule import Answer, Array, Generator, Task, either_type, expect, read, recording
from autograder.rule.domain import (
    LEAD,
    SLIGHT,
    each_apart,
    leading_pair,
    lone_outliers,
    nearly_equal,
)
from labkit.lab07_evidence import waic_elpd

from . import inputs

pseudo = Task("pseudo_weights", "Pseudo-weights")
training = Task("training_weights", "Weights from the training nights")
mix = Task("mixture_draws", "Draw from the mixture")
density = Task("mixture_log_density", "The mixture's log density")
score = Task("score_mixture", "Score a mixture")
bma = Task("bma_weights", "Posterior model probabilities")
stacking = Task("stacking_weights", "Stacking", time_factor=4)


@pseudo.agrees(1, inputs.totals, label="The weights")
def test_weights_for_few_nights(elpd: Array) -> Array:
    """The weights are right for scores of a moderate size"""
    return reference.pseudo_weights(elpd).values


@pseudo.exact()
def test_weights_for_many_nights(answer: Answer, rng: Generator) -> None:
    """They are right when exp(elpd) underflows, and when one model is far behind"""
    gaps = [0, 0, 0], [900, 0, 0, 0], [0, 0, 0, 900], [950, 950, 950, 0, 950, 950, 950]
    cases = [rng.normal(rng.uniform(-9000, -1000) - np.array(behind), 2) for behind in gaps]
    cases.append(inputs.NEARLY_UNDERFLOWS + rng.uniform(-1, 1, 3))
    cases.append(rng.uniform(-1100, -900) + np.array([0, 0.004, -11]))  # close, but not tied
    cases += [logs - 600 for logs in lone_outliers(rng, 7, together=2)]
    cases.append(nearly_equal(rng, -1000, 3))
    cases.append(leading_pair(rng) - 1500)
    for (elpd,), got in answer.over((case,) for case in cases):
        expect.close("The weights", got, reference.pseudo_weights(elpd).values)
    either_type(answer, np.array([-1001.0, -1000, -1003]))


@training.stochastic(1.25)
def test_weights_match_the_exact_ones(answer: Answer, rng: Generator) -> None:
    """The weights agree with exact WAIC on the training nights, within Monte Carlo error"""
    n_draws = 500
    # Undoing a sort of these three is not the same as doing it again.
    cases = (["quadratic", "interaction", "linear"], 40), (["linear", "interaction"], 0)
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
    n_train = int(rng.integers(370, 385))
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


@training.exact(0.25, extra=True)
def test_scores_become_weights(answer: Answer, rng: Generator) -> None:
    """Each elpd comes from `n_draws` draws, and the weights follow from them exactly"""
    days = inputs.changing_business(rng, 12, 9)
    days.loc[[2, 7], "orders"] = 0, 1500  # a closed night and a rush count as any others
    days.iloc[4, 1:] = days.iloc[3, 1:]  # and so do twins
    cases = (days, ["quadratic", "linear"], 5100), (days.head(12), ["subsidy_weekend"], 30)
    for table, models, n_draws in cases:
        # An answer that works out WAIC for itself shows nothing here. Other checks judge it.
        recorder = recording.Recorded(waic_elpd, "waic_elpd")
        result = answer.using(waic_elpd=recorder)(table, models, 12, n_draws, rng)
        weights, scores = np.sort(read.array(result, len(models))), np.sort(recorder.values)
        for sigma in recorder.given("sigma"):
            expect.close("The number of draws passed to `waic_elpd`", len(sigma), n_draws)
        expect.close("The sum of the weights", weights.sum(), 1)
        nights = [np.size(y) for y in recorder.given("y")]
        if len(scores) == 2 * len(models) and set(nights) == {12}:
            # A spare call is harmless, as long as each weight rests on one score alone.
            choices = map(np.array, itertools.combinations(scores, len(models)))
            scores = min(choices, key=lambda some: np.abs(softmax(some) - weights).max())
        if len(scores) == len(models) and np.isfinite(scores).all():
            expect.close("The number of nights passed to `waic_elpd`", nights, [12] * len(nights))
            expect.close("The weights, smallest first", weights, special.softmax(scores))
            for call in recorder.calls if n_draws > 1000 else ():
                expect_joint_draws(days["orders"].to_numpy()[:12], **call.arguments)
    with expect.side_condition():
        expect_tiny_weight(answer, rng)


def expect_tiny_weight(answer: Answer, rng: Generator) -> None:
    """The task asks for unrounded weights, so that of a model far behind keeps its digits."""
    days, recorder = (
        inputs.changing_business(rng, 400, 0),
        recording.Recorded(waic_elpd, "waic_elpd"),
    )
    days["orders"] += 70 * days["rain"] * days["weekend"]
    result = answer.using(waic_elpd=recorder)(days, ["linear", "interaction"], 400, 20, rng)
    if len(scores := np.sort(recorder.values)) == 2 and np.isfinite(scores).all():
        weights = np.sort(read.array(result, 2))
        expect.close("The weights of two models far apart", weights, softmax(scores), atol=0)


def expect_joint_draws(orders: Array, y: Array, mu: Array, sigma: Array) -> None:
    """After so few nights, a draw with a large sigma has far more scattered means."""
    expect.close("The orders passed to `waic_elpd`", np.sort(np.ravel(y)), np.sort(orders))
    scatter = np.var(mu - np.mean(mu, axis=0), axis=1)
    expect.that(
        np.ptp(sigma) > 0 and np.ptp(scatter) > 0 and np.corrcoef(scatter, sigma)[0, 1] > 0.12,
        "The `mu` and `sigma` passed to `waic_elpd` should come from the same posterior draws.",
    )


@training.repeats_differ(0.5)
def test_weights_use_new_draws(rng: Generator) -> tuple[object, ...]:
    """Each call takes new posterior draws"""
    return inputs.changing_business(rng, 15, 5), ["linear", "quadratic"], 15, 20, rng


def expect_density(answer: Answer, log_densities: Array, weights: Array) -> None:
    exact = inputs.mixed_logs(log_densities, weights)
    expect.close("The mixture's log density", answer(log_densities, weights), exact)


@density.agrees(1, inputs.scored_models, label="The mixture's log density")
def test_density_of_rivals(log_densities: Array, weights: Array) -> Array:
    """It is right for models that disagree"""
    return inputs.mixed_logs(log_densities, weights)


@density.exact(0.5)
def test_density_with_zero_weights(answer: Answer, rng: Generator) -> None:
    """A model with weight 0 counts for nothing, and one with a tiny weight still counts"""
    for odds in ([0, 1], [1, 0], [0, 3, 0, 1], [2, 0, 1], [1e-15, 1, 3]):
        weights = np.array(odds) / sum(odds)
        # On the first night, the models with next to no weight do far the best.
        log_densities = rng.uniform(-9, -4, (len(weights), 3))
        log_densities[weights > 0.01, 0] -= 120
        expect_density(answer, log_densities, weights)
    with expect.side_condition(0.5):
        # Not so far ahead that the usual shift by each night's largest would underflow.
        for weights in (np.array([0, 0.3, 0.7]), np.array([0.6, 0, 0.4, 0])):
            log_densities = rng.uniform(-9, -4, (len(weights), 2))
            log_densities[weights > 0, 1] -= rng.uniform(600, 650)
            expect_density(answer, log_densities, weights)
        # A weight that rounds to 1, beside one that matters only on the first night.
        expect_density(answer, np.array([[-600.0, -5], [-4, -6]]), np.array([1, 1e-200]))
        for slight in (0, SLIGHT):
            log_densities = rng.uniform(-5, -4, (2, 2)) - [[LEAD, 0], [0, 0]]
            expect_density(answer, log_densities, np.array([1.0, slight]))


@density.exact(0.5)
def test_density_far_out(answer: Answer, rng: Generator) -> None:
    """It stays accurate on a night so surprising that every model's density underflows"""
    for nights in (4, 7):
        log_densities = rng.uniform(-9, -4, (3, nights))
        log_densities[:, 1] -= rng.uniform(900, 3000)
        log_densities[[0, 2], [0, 2]] -= 900  # and two nights surprise one model alone
        expect_density(answer, log_densities, rng.dirichlet([3, 3, 3]))
    for level in (inputs.NEARLY_UNDERFLOWS, -1000):
        log_densities = rng.uniform(-1, 1, (3, 2)) + np.array([level, -6])
        expect_density(answer, log_densities, rng.permutation([0.7, 0.3, 0]))
    # Each model in turn is far behind the rest.
    usual, weights = rng.uniform(-9, -4, (4, 2)), np.array([0.2, 0, 0.5, 0.3])
    with expect.side_condition(0.5):
        for log_densities in each_apart(usual, -990):
            expect_density(answer, log_densities, weights)
        pairs = np.column_stack(lone_outliers(rng, 7, together=2))
        expect_density(answer, pairs, rng.dirichlet(np.full(7, 3)))
        expect_density(answer, nearly_equal(rng, -1000, 4).reshape(2, 2), np.array([0.4, 0.6]))


@bma.agrees(1, inputs.evidence, label="The weights")
def test_posterior_probabilities(log_marginals: Array, prior: Array) -> Array:
    """They follow Bayes' rule, with unequal prior probabilities"""
    return reference.bma_weights(log_marginals, prior).values


@bma.exact()
def test_probabilities_for_many_nights(answer: Answer, rng: Generator) -> None:
    """They are right when the marginal likelihoods underflow, or a prior probability is tiny"""
    cases = [(rng.normal(0, 1.5, k), np.asarray(rng.permutation(k) + 1, float)) for k in (2, 5)]
    # A model far behind, a tie, and one whose evidence makes up for its prior probability.
    cases.append((np.array([-500, 1, 1, rng.uniform(30, 32)]), np.array([4, 2, 1, 1e-13])))
    cases.append((np.array([0, rng.uniform(68, 70)]), np.array([1, 1e-30])))
    cases.append((np.array([rng.uniform(574, 577), 0]), np.array([1e-250, 1])))
    cases.append((np.array([0, LEAD + rng.uniform(-1, 1)]), np.array([1, SLIGHT])))
    cases.append((rng.normal(0, 0.5, 3), np.array([1.004, 1, 0.997])))  # all but uniform
    for centre in (rng.uniform(-1500, -1000), rng.uniform(-9900, -9000)):
        expect_probabilities(answer, [(centre + offsets, odds) for offsets, odds in cases])
    nearly = inputs.NEARLY_UNDERFLOWS + rng.uniform(-1, 1, 3), np.array([1.0, 2, 3])
    # The first, the last, the middle one and the prior's favourite all lie far behind.
    logs = rng.uniform(-1, 1, 5) - [9000, 1200, 6000, 1200, 7000]
    prior = np.array([0.5, 0.05, 0.15, 0.1, 0.2])
    with expect.side_condition(0.5):
        expect_probabilities(answer, [nearly, (nearly_equal(rng, -9000, 3), nearly[1])])
        # Task 1 promises less, so an answer that builds on it is given one that copes.
        pairs = [(3 * each - 1200, prior) for each in lone_outliers(rng, 5, together=2)]
        for case in ((logs, prior), (logs - 30_000, prior), *pairs):
            got = answer.using(pseudo_weights=softmax).attempt(*case)
            got = answer(*case) if got is None else got
            expect.close("The weights", got, reference.bma_weights(*case).values)
    either_type(answer, np.array([-5.0, -4, -7]), np.array([0.2, 0.3, 0.5]))


def softmax(elpd: Array) -> Array:
    return np.asarray(special.softmax(elpd))


def expect_probabilities(answer: Answer, cases: list[tuple[Array, Array]]) -> None:
    for (logs, prior), got in answer.over((logs, odds / odds.sum()) for logs, odds in cases):
        expect.close("The weights", got, reference.bma_weights(logs, prior).values)


def expect_stacking(answer: Answer, log_densities: Array) -> None:
    """Copies of a model can split their weight in any way, so the score is what is judged."""
    weights = read.array(answer(log_densities), len(log_densities))
    valid = weights.min() > -1e-4 and abs(weights.sum() - 1) < 1e-3
    expect.that(valid, "The weights should be non-negative and add up to 1.")
    if valid:
        weights = np.maximum(weights, 0)
        # The library wants more nights than models, and repeating all the nights changes nothing.
        nights = np.tile(log_densities, 1 + len(weights) // log_densities.shape[1]).T
        found, best = (
            inputs.mixed_logs(log_densities, w / w.sum()).sum()
            for w in (weights, reference.stacking_weights(nights).values)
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
    # More models than nights, and as many, with log densities of both signs.
    for nights in ([0, 1, 1], [0, 1, 1, 2]):
        suits = np.arange(4)[:, None] == np.array(nights)
        expect_stacking(answer, rng.permutation(3 * suits + rng.uniform(-2, -1.5, suits.shape)))
    with expect.side_condition(0.5):
        expect_stacking(answer, inputs.runner_up(rng))


@stacking.exact(0.75)
def test_stacking_with_spare_models(answer: Answer, rng: Generator) -> None:
    """It finds the best blend when one model is a copy and another is useless"""
    expect_stacking(answer, inputs.specialists(rng, 7))
    with expect.side_condition(0.5):
        expect_stacking(answer, inputs.useless_rivals(rng))


@stacking.exact(0.5, extra=True)
def test_stacking_goes_all_the_way(answer: Answer, rng: Generator) -> None:
    """It comes within 0.01 when two models are nearly alike, and when a model is seldom needed"""
    expect_stacking(answer, inputs.near_twins(rng))
    expect_stacking(answer, inputs.rare_specialists(rng))
    with expect.side_condition(0.5):
        expect_stacking(answer, inputs.slow_loser(rng))
        expect_stacking(answer, inputs.needed_once(rng))
