"""Lab 7's hidden tests."""

import numpy as np
from scipy import stats

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, read

from . import inputs

pseudo = Task("pseudo_weights", "Pseudo-weights")
training = Task("training_weights", "Weights from the training nights")
mix = Task("mixture_draws", "Draw from the mixture")
density = Task("mixture_log_density", "The mixture's log density")
score = Task("score_mixture", "Score a mixture")
bma = Task("bma_weights", "Posterior model probabilities")
stacking = Task("stacking_weights", "Stacking")


def expect_pseudo_weights(answer: Answer, elpd: Array) -> None:
    expect.close("The weights", answer(elpd), reference.pseudo_weights(elpd).values)


@pseudo.exact()
def test_weights_for_few_nights(answer: Answer, rng: Generator) -> None:
    """The weights are right for scores of a moderate size"""
    for n_models in (2, 5):
        expect_pseudo_weights(answer, rng.normal(rng.uniform(-60, -20), 2, n_models))


@pseudo.exact()
def test_weights_for_many_nights(answer: Answer, rng: Generator) -> None:
    """They are right when exp(elpd) underflows, and when one model is far behind"""
    for behind in ([0, 0, 0], [0, 0, 900, 0]):
        expect_pseudo_weights(answer, rng.normal(rng.uniform(-9000, -1000) - np.array(behind), 2))


@training.stochastic(1.5)
def test_weights_match_the_exact_ones(answer: Answer, rng: Generator) -> None:
    """The weights agree with exact WAIC on the training nights, within Monte Carlo error"""
    n_draws = 500
    for models in (["interaction", "linear", "quadratic"], ["linear", "interaction"]):
        n_train = int(rng.integers(50, 65))
        days = inputs.changing_business(rng, n_train, 40)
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
    n_train = int(rng.integers(20, 30))
    days = inputs.changing_business(rng, n_train, 15)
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


@training.repeats_differ(0.5)
def test_weights_use_new_draws(rng: Generator) -> tuple[object, ...]:
    """Each call takes new posterior draws"""
    return inputs.changing_business(rng, 15, 5), ["linear", "quadratic"], 15, 20, rng


@mix.stochastic(2)
def test_rows_follow_the_weights(answer: Answer, rng: Generator) -> None:
    """Each row is a whole row of one model, chosen with the right probability"""
    n_rows, n_draws = 12, 4000
    draws, weights = inputs.model_draws(rng, n_rows)
    rows = read.array(answer(draws, weights, n_draws, rng), (n_draws, 3))
    pool = draws.reshape(-1, 3)
    source = np.abs(rows[:, :1] - pool[:, 0]).argmin(axis=1)
    known, whole = np.isin(rows.round(6), pool.round(6)).all(), np.allclose(rows, pool[source])
    expect.that(known, "The result holds values that no model drew.")
    expect.that(whole or not known, "A row of the result mixes nights from different rows.")
    if not whole:
        return
    counts, used = np.bincount(source, minlength=len(pool)).reshape(4, n_rows), weights > 0
    shares = counts.sum(axis=1) / n_draws
    expect.that(not shares[~used].any(), "A model with weight 0 was chosen.")
    expect.that(shares.max() < 1, "Every row came from the same model.")
    if shares.max() == 1:
        return
    for share, weight in zip(shares[used], weights[used], strict=True):
        label = f"Share of rows from the model with weight {weight:g}"
        expect.proportion(label, share, weight, n_draws)
    counts = counts[shares > 0]
    even = counts.mean(axis=1, keepdims=True)
    label = "Unevenness in the use of each model's rows (chi-squared)"
    expect.follows(label, np.sum((counts - even) ** 2 / even), stats.chi2(counts.size - len(even)))


@mix.stochastic(0.5)
def test_choices_are_independent(answer: Answer, rng: Generator) -> None:
    """From call to call, a model's share varies as independent choices should"""
    n_draws = 20
    draws, weights = inputs.model_draws(rng, 30)
    first = read.arrays(answer.repeat(120, draws, weights, n_draws, rng), (n_draws, 3))[..., 0]
    nearest = np.abs(first[..., None] - draws[..., 0].mean(axis=1)).argmin(axis=2)
    shares, variance = np.mean(nearest == weights.argmax(), axis=1), 0.55 * 0.45
    sd, kurtosis = np.sqrt(variance / n_draws), 3 + (1 / variance - 6) / n_draws
    expect.spread("Sd over calls of the heaviest model's share", shares, sd, kurtosis=kurtosis)
    expect.mean("Mean over calls of the heaviest model's share", shares, weights.max(), sd)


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
    for shape in ((3, 3), (4, 25)):
        expect_density(answer, rng.uniform(-9, -4, shape), rng.dirichlet(np.full(shape[0], 3)))


@density.exact(0.5, examples=inputs.few_models)
def test_density_with_zero_weights(answer: Answer, example: tuple[Array, Array]) -> None:
    """It is right for one or two nights, and when some weights are 0"""
    expect_density(answer, *example)


@density.exact(0.5)
def test_density_far_out(answer: Answer, rng: Generator) -> None:
    """It stays accurate on a night so surprising that every model's density underflows"""
    for nights in (4, 7):
        log_densities = rng.uniform(-9, -4, (3, nights))
        log_densities[:, 1] -= rng.uniform(900, 3000)
        expect_density(answer, log_densities, rng.dirichlet([3, 3, 3]))


@score.exact(0.5)
def test_mean_log_density(answer: Answer, rng: Generator) -> None:
    """The mean log density is that of the mixture"""
    for nights in (4, 9):
        draws, exact = inputs.rival_forecasts(rng, nights)
        y = rng.normal(exact.mean, 110).round()
        result = answer(y, draws, inputs.log_densities_at(y, exact), exact.weights, 100, rng)
        [found] = read.fields(result, ["log_density"])
        expect.close("The mean log density", found, exact.logpdf(y).mean())


@score.stochastic(2)
def test_intervals(answer: Answer, rng: Generator) -> None:
    """The coverage and the mean width are those of the mixture's 90% intervals"""
    n_draws = 4000
    # Each night lies over six standard errors from the ends, so the coverage is certain.
    for levels in ([0.01, 0.08, 0.5, 0.92, 0.99, 0.99], [0.01, 0.01, 0.08, 0.4, 0.6, 0.92, 0.99]):
        draws, exact = inputs.rival_forecasts(rng, len(levels))
        y, covered = exact.quantile(rng.permutation(levels)), len(levels) - 3
        result = answer(y, draws, inputs.log_densities_at(y, exact), exact.weights, n_draws, rng)
        coverage, found = read.fields(result, ["coverage", "width"])
        coverage = read.number(coverage, "The coverage")
        expect.that(
            np.isclose(coverage, covered / len(y)),
            f"The intervals should cover {covered} of these {len(y)} nights, a share of "
            f"{covered / len(y):.3f}, but the coverage is {coverage:.3f}.",
        )
        width, variance = inputs.width_and_variance(draws, exact)
        expect.normal("The mean width", found, width, np.sqrt(variance / n_draws))


@score.repeats_differ(0.5)
def test_intervals_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call takes new draws from the mixture"""
    draws, exact = inputs.rival_forecasts(rng, 4)
    return exact.mean, draws, inputs.log_densities_at(exact.mean, exact), exact.weights, 50, rng


def expect_bma(answer: Answer, rng: Generator, centre: float) -> None:
    for n_models in (2, 5):
        logs, prior = rng.normal(centre, 1.5, n_models), rng.permutation(n_models) + 1.0
        prior /= prior.sum()
        expect.close("The weights", answer(logs, prior), reference.bma_weights(logs, prior).values)


@bma.exact()
def test_posterior_probabilities(answer: Answer, rng: Generator) -> None:
    """They follow Bayes' rule, with unequal prior probabilities"""
    expect_bma(answer, rng, rng.uniform(-60, -20))


@bma.exact()
def test_probabilities_for_many_nights(answer: Answer, rng: Generator) -> None:
    """They are right when the marginal likelihoods underflow"""
    expect_bma(answer, rng, rng.uniform(-9000, -1000))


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


@stacking.exact()
def test_stacking_specialists(answer: Answer, rng: Generator) -> None:
    """It finds the best blend of models that suit different nights"""
    expect_stacking(answer, inputs.specialists(rng, 2))
    # With totals this close, pseudo-weights and picking the best model are different mistakes.
    close = inputs.specialists(rng, 3)
    totals = rng.permutation(3) - 8 * close.shape[1]
    expect_stacking(answer, close + ((totals - close.sum(axis=1)) / close.shape[1])[:, None])


@stacking.exact()
def test_stacking_with_spare_models(answer: Answer, rng: Generator) -> None:
    """It finds the best blend when one model is a copy and another is useless"""
    for n_models in (5, 7):
        expect_stacking(answer, inputs.specialists(rng, n_models))
