"""Lab 4's hidden tests."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import stats

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, plots, read

from . import inputs
from .inputs import grid, large_studies, small_studies

simulate = Task("simulate_counts", "What the alternative predicts", time_factor=3)
marginals = Task("log_marginals", "The two marginal likelihoods")
factor = Task("log_bayes_factor", "The log Bayes factor")
posterior = Task("posterior_probability", "From odds to a probability")
table = Task("log_bf_table", "Every count under every prior")
plot = Task("plot_sensitivity", "The sensitivity plot", plots=True)
bic = Task("bic_log_bayes_factor", "BIC's approximation")

# A difference of log-gammas loses about 1e-10 at the largest a and trials that the tasks allow.
ATOL = 1e-7
WHOLE_COUNTS = "Every count should be a whole number from 0 to the number of trials."


@simulate.stochastic(1.25)
def test_counts_follow_the_prior_predictive(answer: Answer, rng: Generator) -> None:
    """The counts are independent, and beta-binomial, under a wide prior and a narrow one"""
    for a in (round(rng.uniform(0.3, 0.5), 2), round(rng.uniform(4, 6), 2)):
        trials, n_draws = int(rng.integers(9, 14)), int(rng.integers(2000, 2200))
        counts = read.array(answer(trials, a, n_draws, rng), n_draws)
        possible = np.arange(trials + 1)
        shares = np.mean(counts[:, None] == possible, axis=0)
        expect.that(np.isin(counts, possible).all(), WHOLE_COUNTS)
        exact = np.exp(reference.beta_binomial_log_marginal(possible, trials, a, a))
        variance, fourth = (exact @ (possible - trials / 2) ** power for power in (2, 4))
        sd, kurtosis = np.sqrt(variance), fourth / variance**2
        expect.spread("Standard deviation of the counts", counts, sd, kurtosis=kurtosis)
        expect.mean("Mean of the counts", counts, trials / 2, sd)
        expect.proportion("Share of studies with each count", shares, exact, n_draws)
        expect.uncorrelated("Correlation between neighbouring counts", counts[:-1], counts[1:])


@simulate.stochastic(0.15, extra=True)
def test_counts_under_any_prior(answer: Answer, rng: Generator) -> None:
    """They are right for one study or one trial, and for a very wide or very narrow prior"""
    read.array(answer(int(rng.integers(2, 9)), 2, 1, rng), 1)
    first, second = read.arrays(answer.repeat(120, 99, 1, 2, rng), 2).T
    expect.proportion("Share of pairs of studies that agree", np.mean(first == second), 0.01, 120)
    expect.uncorrelated("Correlation between the two studies of one call", first, second)
    for trials, a, n_draws in ((1, 3, 200), (2, 1, 6000), (130, 0.05, 1500), (150, 5000.0, 300)):
        counts = read.array(answer(trials, a, n_draws, rng), n_draws)
        possible = np.arange(trials + 1)
        expect.that(np.isin(counts, possible).all(), WHOLE_COUNTS)
        cuts = np.unique([0, int(0.45 * trials), int(0.55 * trials), trials - 1])
        below = np.exp(reference.beta_binomial_log_marginal(possible, trials, a, a)).cumsum()
        label = f"Share of studies with at most {cuts.tolist()} successes"
        expect.proportion(label, np.mean(counts[:, None] <= cuts, axis=0), below[cuts], n_draws)
        ends = np.mean(counts % trials == 0)
        expect.proportion("Share of studies in which all trials agree", ends, 2 * below[0], n_draws)


@simulate.stochastic(0.1, extra=True)
def test_counts_of_long_studies(answer: Answer, rng: Generator) -> None:
    """In long studies, each count has a p of its own, exactly as drawn"""
    # Under the uniform prior every count is equally likely. Reused values of p make lumps.
    counts = read.array(answer(199, 1, 6000, rng), 6000)
    bins = np.histogram(counts, 20, (-0.5, 199.5))[0]
    expect.plausible(
        stats.chi2.sf(np.sum((bins - 300) ** 2) / 300, 19),
        "With a = 1 every count is equally likely, but some ranges of counts come up too often.",
    )
    # A rounded p is 0 or 1, or else too far from them to give these counts.
    counts, near = read.array(answer(800, 0.1, 700, rng), 700), np.array([1, 2, 798, 799])
    exact = np.exp(reference.beta_binomial_log_marginal(near, 800, 0.1, 0.1)).sum()
    label = "Share of studies in which all trials but one or two agree"
    expect.proportion(label, np.isin(counts, near).mean(), exact, 700)
    # However long the studies, under a very wide prior most are all successes or all failures.
    # A limit on p, or an approximate binomial, moves them a step or two inwards.
    n_draws = 50 if answer.loops((3, 1, 3, rng), (300, 1, 3, rng), 297) else 400
    counts = read.array(answer(5001, 0.02, n_draws, rng), n_draws)
    exact = 2 * np.exp(reference.beta_binomial_log_marginal(np.arange(2), 5001, 0.02, 0.02))
    label = "Share of studies in which all trials agree"
    expect.proportion(label, np.mean(counts % 5001 == 0), exact[0], n_draws)
    label = "Share of studies in which just one trial fails, and in which just one succeeds"
    shares = np.mean(counts[:, None] == [5000, 1], axis=0)
    expect.proportion(label, shares, np.full(2, exact[1] / 2), n_draws)
    # The two ends are equally likely. An epsilon under a ratio of gammas favours one of them.
    counts = read.array(answer(3, 0.02, 1500, rng), 1500)
    exact = np.exp(reference.beta_binomial_log_marginal(np.array([0, 3]), 3, 0.02, 0.02))
    label = "Share of studies in which no trial succeeds, and in which all do"
    expect.proportion(label, np.mean(counts[:, None] == [0, 3], axis=0), exact, 1500)
    # Even so narrow a prior adds a half to the variance that p = 1/2 would give.
    counts = read.array(answer(1010, 1001.0, 400, rng), 400)
    sd = np.sqrt(1010 / 4 * (1 + 1009 / 2003))
    expect.spread("Standard deviation of the counts", counts, sd)


@simulate.repeats_differ(0.5)
def test_counts_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new studies"""
    return int(rng.integers(20, 50)), 2.0, 20, rng


def expect_marginals(answer: Answer, studies: Iterable[Any]) -> None:
    for study, got in answer.over(studies):
        successes, trials, a = study
        null, alternative = read.parts(got, 2)
        exact = reference.beta_binomial_log_marginal(successes, trials, a, a)
        expect.close("log P(y | M0)", null, exact - reference.log_bayes_factor(*study), atol=ATOL)
        expect.close("log P(y | M1)", alternative, exact, atol=ATOL)


@marginals.exact(2)
def test_marginals_of_small_studies(answer: Answer, rng: Generator) -> None:
    """Both are the log probability of the count, even when no trial or every trial succeeds"""
    trials = int(rng.integers(5, 30))
    expect_marginals(answer, [*small_studies(rng), (0, trials, 3.0), (trials, trials, 0.001)])


@marginals.exact(1)
def test_marginals_of_any_study(answer: Answer, rng: Generator) -> None:
    """They stay right from one trial to thousands, and for a very small or very large a"""
    expect_marginals(answer, [*large_studies(rng), *inputs.any_study.cases(rng)])


def expect_factors(answer: Answer, studies: Iterable[Any]) -> None:
    for study, got in answer.over(studies):
        expect.close("log BF10", got, reference.log_bayes_factor(*study), atol=ATOL)


@factor.exact(1)
def test_factor_of_small_studies(answer: Answer, rng: Generator) -> None:
    """It is the natural log of the evidence for the alternative over the null"""
    expect_factors(answer, small_studies(rng))


@factor.exact(0.5)
def test_factor_of_large_studies(answer: Answer, rng: Generator) -> None:
    """It stays right for thousands of trials, and for a very large a"""
    expect_factors(answer, [*large_studies(rng), *inputs.any_study.cases(rng)])


@factor.exact(0.5)
def test_factor_of_tiny_studies(answer: Answer, rng: Generator) -> None:
    """It is right for a handful of trials, and for extreme counts"""
    expect_factors(answer, inputs.tiny_studies.cases(rng))


def expect_probabilities(answer: Answer, cases: list[tuple[float, float]]) -> None:
    for case, got in answer.over(cases):
        expect.close("P(M1 | y)", got, reference.posterior_probability(*case))


@posterior.exact(0.5)
def test_probability_from_even_odds(answer: Answer, rng: Generator) -> None:
    """It is right when the two models start level"""
    expect_probabilities(answer, [(rng.uniform(1.5, 3), 0.5), (rng.uniform(-3, -1.5), 0.5)])


@posterior.exact(1)
def test_probability_from_uneven_odds(answer: Answer, rng: Generator) -> None:
    """It is right when either model starts as the favourite"""
    sceptic, believer = rng.uniform(0.05, 0.25), rng.uniform(0.7, 0.95)
    cases = [(rng.uniform(1.5, 3), sceptic), (rng.uniform(-3, -1.5), believer), (0.0, sceptic)]
    expect_probabilities(answer, cases)


@posterior.exact(0.5, extra=True)
def test_probability_from_overwhelming_evidence(answer: Answer, rng: Generator) -> None:
    """It is right for strong or overwhelming evidence, and for a prior very near 0 or 1"""
    strengths = 6, rng.uniform(10.5, 11.5), rng.uniform(15.2, 16), rng.uniform(720, 1000), 1000
    cases = [(sign * each, rng.uniform(0.2, 0.8)) for each in strengths for sign in (1, -1)]
    # A Bayes factor that just fits a float, or is capped to fit, overflows with the prior odds.
    cases += [(708.9, 0.9), (1000, 0.9), (1000, 1 - 1e-6), (-708.9, 0.1), (-1000, 1e-6)]
    # exp overflows from 709.8, but underflows only from -745.2: a guard may confuse the two.
    cases += [(sign * each, 0.5) for each in (709.79, 710, 730, 745) for sign in (1, -1)]
    # Evidence that just about cancels the prior shows any limit put on either.
    for log_odds in (rng.uniform(-9, -8), rng.uniform(-36, -34), -80, rng.uniform(11, 13)):
        cases.append((rng.uniform(-1, 1) - log_odds, 1 / (1 + np.exp(-log_odds))))
    expect_probabilities(answer, [(float(log_bf), float(prior)) for log_bf, prior in cases])


def exact_table(counts: Array, trials: int, a_values: Array) -> Array:
    return np.asarray(reference.log_bayes_factor(counts[:, None], trials, a_values))


@table.exact(1.5)
def test_table(answer: Answer, rng: Generator) -> None:
    """It has a row for each count and a column for each a, in the order given"""
    for shape in ((3, 5), (4, 4)):
        counts, trials, a_values = grid(rng, *shape)
        arguments = counts, trials, rng.permutation(a_values)
        got = read.array(answer(*arguments), shape)
        expect.close("log BF10", got, exact_table(*arguments), atol=ATOL)


@table.agrees(0.5, inputs.any_grid, label="log BF10", atol=ATOL)
def test_table_of_any_grid(counts: Array, trials: int, a_values: Array) -> Array:
    """It is right for a single row or column, repeated values, and thousands of trials"""
    return exact_table(counts, trials, a_values)


def expect_curves(answer: Answer, counts: Any, trials: int, a_values: Array) -> None:
    [ax] = plots.axes(answer(counts, trials, a_values))
    # Spacing a by taking its logarithm is charged once, by the check of the axes.
    x = next((x for x in (np.log10(a_values), np.log(a_values)) if plots.covers(ax, x)), a_values)
    for count, heights in zip(counts, exact_table(counts, trials, a_values), strict=True):
        plots.curve(ax, f"The curve for {count} successes", x, heights)


@plot.exact(2)
def test_plotted_curves(answer: Answer, rng: Generator) -> None:
    """Each count has a curve of log BF10 against a"""
    expect_curves(answer, *grid(rng, 3, 9))
    with expect.side_condition():
        expect_curves(answer, *grid(rng, 6, 6))
        expect_curves(answer, *inputs.extreme_grid(rng))
        expect_curves(answer, rng.integers(52, 58, 1), 60, np.array([1, 2, 5, 30]))


@plot.exact(1)
def test_plot_can_be_read(answer: Answer, rng: Generator) -> None:
    """It has a logarithmic x axis, a line at 0, axis labels, and a legend that names each count"""
    counts, _, a_values = arguments = grid(rng, 6, 5)
    counts[1] = 0
    [ax] = plots.axes(answer(*arguments))
    plots.logarithmic(ax, "x")
    # Saying just what is amiss keeps one mistake from being taken for another.
    levels = ax.horizontal + ax.cut_off["y"]
    expect.that(0 in levels or 1 not in levels, "The horizontal line is at 1, and not at 0.")
    expect.that(ax.legend, "The plot has no legend.")
    plots.horizontal(ax, 0)
    plots.labelled(ax)
    for count, heights in zip(counts, exact_table(*arguments), strict=True):
        plots.legend(ax, count, a_values, heights)
    with expect.side_condition():
        # One curve, wholly above zero, still needs its legend and the line.
        [ax] = plots.axes(answer(rng.integers(52, 58, 1), 60, a_values[:3]))
        expect.that(ax.legend, "The plot has no legend.")
        expect.that(
            np.isclose(ax.horizontal + ax.cut_off["y"], 0).any(),
            "The line at 0 is missing when no curve crosses it.",
        )


def expect_bic(answer: Answer, studies: Iterable[Any]) -> None:
    for study, got in answer.over(study[:2] for study in studies):
        expect.close("BIC's log BF10", got, reference.bic_log_bayes_factor(*study), atol=ATOL)


@bic.exact(1)
def test_bic(answer: Answer, rng: Generator) -> None:
    """It is half the difference of the two BICs"""
    expect_bic(answer, small_studies(rng))


@bic.exact(0.5)
def test_bic_of_any_study(answer: Answer, rng: Generator) -> None:
    """It stays right from two trials to thousands"""
    studies = [(1, 2), *large_studies(rng), *inputs.any_study.cases(rng)]
    expect_bic(answer, [study for study in studies if 0 < study[0] < study[1]])


@bic.exact(0.5)
def test_bic_at_the_ends(answer: Answer, rng: Generator) -> None:
    """It is right when no trial, or every trial, succeeds"""
    few, many = int(rng.integers(2, 20)), int(rng.integers(30, 90))
    expect_bic(answer, [(0, few), (many, many), (few, few), (0, 900), (0, 1), (1, 1)])
