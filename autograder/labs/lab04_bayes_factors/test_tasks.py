"""Lab 4's hidden tests."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, plots, read

simulate = Task("simulate_counts", "What the alternative predicts")
marginals = Task("log_marginals", "The two marginal likelihoods")
factor = Task("log_bayes_factor", "The log Bayes factor")
posterior = Task("posterior_probability", "From odds to a probability")
table = Task("log_bf_table", "Every count under every prior")
plot = Task("plot_sensitivity", "The sensitivity plot", plots=True)
bic = Task("bic_log_bayes_factor", "BIC's approximation")

Study = tuple[int, int, float]
# A difference of log-gammas loses about 1e-10 at the largest a and trials that the tasks allow.
ATOL = 1e-7


def small_studies(rng: Generator) -> list[Study]:
    """Nothing overflows here. No count is half the trials, and no prior is near the uniform."""
    studies = []
    for share, a in ((0.8, rng.uniform(0.1, 0.6)), (0.3, rng.uniform(2, 6)), (0.65, 25.0)):
        trials = int(rng.integers(45, 90))
        studies.append((round(share * trials), trials, round(a, 2)))
    return studies


def large_studies(rng: Generator) -> list[Study]:
    """Probabilities, Beta functions and Bayes factors beyond the range of a float."""
    studies = []
    for share, a in ((0.53, rng.uniform(2, 6)), (0.04, rng.uniform(0.1, 0.6)), (0.6, 9000.0)):
        trials = int(rng.integers(3000, 5000))
        studies.append((round(share * trials), trials, round(a, 2)))
    return studies


def as_study(successes: int, failures: int, a: float) -> Study:
    return successes, max(successes + failures, 1), a


tiny_studies = st.builds(
    as_study, st.integers(0, 8), st.integers(0, 8), st.sampled_from([1.0, 2.0, 0.5, 0.001, 50.0])
)


@simulate.stochastic(1.5)
def test_counts_follow_the_prior_predictive(answer: Answer, rng: Generator) -> None:
    """The counts are independent, and beta-binomial, under a wide prior and a narrow one"""
    for a in (round(rng.uniform(0.3, 0.5), 2), round(rng.uniform(4, 6), 2)):
        trials, n_draws = int(rng.integers(9, 14)), int(rng.integers(2000, 2200))
        counts = read.array(answer(trials, a, n_draws, rng), n_draws)
        possible = np.arange(trials + 1)
        shares = np.mean(counts[:, None] == possible, axis=0)
        expect.that(
            np.isclose(shares.sum(), 1),
            "Every count should be a whole number from 0 to the number of trials.",
        )
        exact = np.exp(reference.beta_binomial_log_marginal(possible, trials, a, a))
        variance, fourth = (exact @ (possible - trials / 2) ** power for power in (2, 4))
        sd, kurtosis = np.sqrt(variance), fourth / variance**2
        expect.spread("Standard deviation of the counts", counts, sd, kurtosis=kurtosis)
        expect.mean("Mean of the counts", counts, trials / 2, sd)
        expect.proportion("Share of studies with each count", shares, exact, n_draws)
        expect.uncorrelated("Correlation between neighbouring counts", counts[:-1], counts[1:])


@simulate.repeats_differ(0.5)
def test_counts_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new studies"""
    return int(rng.integers(20, 50)), 2.0, 20, rng


def expect_marginals(answer: Answer, studies: list[Study]) -> None:
    for study in studies:
        successes, trials, a = study
        null, alternative = read.parts(answer(*study), 2)
        exact = reference.beta_binomial_log_marginal(successes, trials, a, a)
        expect.close("log P(y | M0)", null, exact - reference.log_bayes_factor(*study), atol=ATOL)
        expect.close("log P(y | M1)", alternative, exact, atol=ATOL)


@marginals.exact(2)
def test_marginals_of_small_studies(answer: Answer, rng: Generator) -> None:
    """Both are the log probability of the count, even when no trial or every trial succeeds"""
    trials = int(rng.integers(5, 30))
    expect_marginals(answer, [*small_studies(rng), (0, trials, 3.0), (trials, trials, 0.001)])


@marginals.exact(1)
def test_marginals_of_large_studies(answer: Answer, rng: Generator) -> None:
    """They stay right for thousands of trials, and for a very large a"""
    expect_marginals(answer, large_studies(rng))


def expect_factors(answer: Answer, studies: list[Study]) -> None:
    for study in studies:
        expect.close("log BF10", answer(*study), reference.log_bayes_factor(*study), atol=ATOL)


@factor.exact(1)
def test_factor_of_small_studies(answer: Answer, rng: Generator) -> None:
    """It is the natural log of the evidence for the alternative over the null"""
    expect_factors(answer, small_studies(rng))


@factor.exact(0.5)
def test_factor_of_large_studies(answer: Answer, rng: Generator) -> None:
    """It stays right for thousands of trials, and for a very large a"""
    expect_factors(answer, large_studies(rng))


@factor.exact(0.5, examples=tiny_studies)
def test_factor_of_tiny_studies(answer: Answer, example: Study) -> None:
    """It is right for a handful of trials, and for extreme counts"""
    expect_factors(answer, [example])


def expect_probabilities(answer: Answer, cases: list[tuple[float, float]]) -> None:
    for case in cases:
        expect.close("P(M1 | y)", answer(*case), reference.posterior_probability(*case))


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
    """It survives a Bayes factor too large or too small for a float"""
    cases = [(sign * rng.uniform(800, 1000), rng.uniform(0.1, 0.9)) for sign in (1, -1)]
    expect_probabilities(answer, cases)


def grid(rng: Generator, rows: int, columns: int) -> tuple[Any, int, Array]:
    """Unsorted counts, none a mirror image of another, and rising values of a."""
    trials = int(rng.integers(50, 90))
    counts = rng.choice(np.arange(trials // 2 + 2, trials - 8, 3), rows, replace=False)
    counts[1] = trials - counts[1]
    return counts, trials, np.geomspace(rng.uniform(0.02, 0.2), rng.uniform(200, 900), columns)


def exact_table(counts: Array, trials: int, a_values: Array) -> Array:
    return np.asarray(reference.log_bayes_factor(counts[:, None], trials, a_values))


@table.exact()
def test_table(answer: Answer, rng: Generator) -> None:
    """It has a row for each count and a column for each a, in the order given"""
    for shape in ((3, 5), (4, 4)):
        counts, trials, a_values = grid(rng, *shape)
        arguments = counts, trials, rng.permutation(a_values)
        got = read.array(answer(*arguments), shape)
        expect.close("log BF10", got, exact_table(*arguments), atol=ATOL)


@plot.exact(2)
def test_plotted_curves(answer: Answer, rng: Generator) -> None:
    """Each count has a curve of log BF10 against a"""
    for shape in ((3, 9), (2, 6)):
        counts, _, a_values = arguments = grid(rng, *shape)
        [ax] = plots.axes(answer(*arguments))
        # Spacing a by taking its logarithm is charged once, by the check of the axes.
        x = next(
            (x for x in (np.log10(a_values), np.log(a_values)) if plots.covers(ax, x)), a_values
        )
        for count, heights in zip(counts, exact_table(*arguments), strict=True):
            plots.curve(ax, f"The curve for {count} successes", x, heights)


@plot.exact(1)
def test_plot_can_be_read(answer: Answer, rng: Generator) -> None:
    """It has a logarithmic x axis, a line at 0, axis labels, and a legend that names each count"""
    counts, _, a_values = arguments = grid(rng, 3, 5)
    [ax] = plots.axes(answer(*arguments))
    plots.logarithmic(ax, "x")
    plots.horizontal(ax, 0)
    plots.labelled(ax)
    for count, heights in zip(counts, exact_table(*arguments), strict=True):
        plots.legend(ax, count, a_values, heights)


def expect_bic(answer: Answer, studies: list[tuple[int, int]]) -> None:
    for study in studies:
        exact = reference.bic_log_bayes_factor(*study)
        expect.close("BIC's log BF10", answer(*study), exact, atol=ATOL)


@bic.exact(1.5)
def test_bic(answer: Answer, rng: Generator) -> None:
    """It is half the difference of the two BICs, for small studies and large ones"""
    expect_bic(answer, [study[:2] for study in small_studies(rng) + large_studies(rng)])


@bic.exact(0.5)
def test_bic_at_the_ends(answer: Answer, rng: Generator) -> None:
    """It is right when no trial, or every trial, succeeds"""
    few, many = int(rng.integers(2, 20)), int(rng.integers(30, 90))
    expect_bic(answer, [(0, few), (many, many)])
