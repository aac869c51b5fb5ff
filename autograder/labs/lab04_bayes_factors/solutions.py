"""Other correct solutions to Lab 4. The first of each task uses plain loops."""

import math
import random
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import special, stats

from autograder.rule import Array, Generator

from . import test_tasks as task

# Stand for the notebook's own functions, which these solutions find when they are run.
log_bayes_factor: Any = None
log_bf_table: Any = None


@task.simulate.correct
def counts_trial_by_trial(trials: int, a: float, n_draws: int, rng: Generator) -> Any:
    """Plain loops on the standard library's generator, returning a list."""
    counts = []
    for _ in range(n_draws):
        p = random.betavariate(a, a)
        counts.append(sum(random.random() < p for _ in range(trials)))
    return counts


@task.simulate.correct
def counts_from_scipy(trials: int, a: float, n_draws: int, rng: Generator) -> Any:
    """SciPy's beta-binomial sampler, as a Series."""
    return pd.Series(stats.betabinom.rvs(trials, a, a, size=n_draws, random_state=rng))


@task.simulate.correct
def counts_from_an_urn(trials: int, a: float, n_draws: int, rng: Generator) -> Any:
    """Polya's urn, which never draws p, with the counts held as floats."""
    counts = np.zeros(n_draws)
    for done in range(trials):
        counts += rng.random(n_draws) < (a + counts) / (2 * a + done)
    return counts


@task.marginals.correct
def marginals_in_a_loop(successes: int, trials: int, a: float) -> Any:
    """Plain loops over the trials, with an exact binomial coefficient."""
    log_choose = alternative = math.log(math.comb(trials, successes))
    for done in range(trials):
        alike = done if done < successes else done - successes
        alternative += math.log((a + alike) / (2 * a + done))
    return [log_choose - trials * math.log(2), alternative]


@task.marginals.correct
def marginals_from_scipy(successes: int, trials: int, a: float) -> Any:
    """SciPy's two distributions, as an array."""
    null = stats.binom.logpmf(successes, trials, 0.5)
    return np.array([null, stats.betabinom.logpmf(successes, trials, a, a)])


@task.factor.correct
def factor_in_a_loop(successes: int, trials: int, a: float) -> Any:
    """A plain loop over the log-gamma terms."""
    total = trials * math.log(2) + math.lgamma(2 * a) - math.lgamma(2 * a + trials)
    for count in (successes, trials - successes):
        total += math.lgamma(a + count) - math.lgamma(a)
    return total


@task.factor.correct
def factor_without_the_coefficient(successes: int, trials: int, a: float) -> Any:
    """The plain betaln formula, with the binomial coefficient cancelled."""
    after = special.betaln(a + successes, a + trials - successes)
    return after - special.betaln(a, a) + trials * np.log(2)


@task.factor.correct
def factor_by_density_ratio(successes: int, trials: int, a: float) -> Any:
    """Savage and Dickey's ratio of the prior and posterior densities at one half."""
    after = stats.beta.logpdf(0.5, a + successes, a + trials - successes)
    return stats.beta.logpdf(0.5, a, a) - after


@task.posterior.correct
def probability_by_cases(log_bf: float, prior_probability: float) -> Any:
    """Plain arithmetic, never taking the exponential of a positive number."""
    log_odds = log_bf + math.log(prior_probability / (1 - prior_probability))
    if log_odds > 0:
        return 1 / (1 + math.exp(-log_odds))
    return math.exp(log_odds) / (1 + math.exp(log_odds))


@task.posterior.correct
def probability_from_the_odds_against(log_bf: float, prior_probability: float) -> Any:
    """The odds against, which may overflow harmlessly."""
    return 1 / (1 + np.exp(-log_bf) * (1 - prior_probability) / prior_probability)


@task.table.correct
def table_in_loops(counts: Array, trials: int, a_values: Array) -> Any:
    """Plain loops that fill an array."""
    values = np.zeros((len(counts), len(a_values)))
    for i in range(len(counts)):
        for j in range(len(a_values)):
            values[i, j] = log_bayes_factor(counts[i], trials, a_values[j])
    return values


@task.table.correct
def table_by_broadcasting(counts: Array, trials: int, a_values: Array) -> Any:
    """One broadcast formula, as a labelled DataFrame."""
    y, a = np.asarray(counts)[:, None], np.asarray(a_values)
    values = special.betaln(y + a, trials - y + a) - special.betaln(a, a) + trials * np.log(2)
    return pd.DataFrame(values, index=counts, columns=a_values)


@task.plot.correct
def plot_with_pyplot(counts: Array, trials: int, a_values: Array) -> Any:
    """Plain loops and pyplot's semilogx, with a plotted zero line, shown and closed."""
    plt.plot(a_values, [0] * len(a_values), "k--")
    for count in counts:
        heights = [log_bayes_factor(count, trials, a) for a in a_values]
        plt.semilogx(a_values, heights, "o-", label=f"y = {count}")
    plt.xlabel("a")
    plt.ylabel("log BF")
    plt.legend()
    plt.show()
    plt.close()


@task.plot.correct
def plot_with_scatter(counts: Array, trials: int, a_values: Array) -> Any:
    """Markers from right to left, marked peaks, more reference lines, and the figure's legend."""
    figure, ax = plt.subplots()
    for count, heights in zip(
        counts, np.asarray(log_bf_table(counts, trials, a_values)), strict=True
    ):
        ax.scatter(a_values[::-1], heights[::-1], label=f"{count}/{trials}")
        ax.plot(a_values[heights.argmax()], heights.max(), "k*")
    ax.hlines([0, np.log(3)], a_values[0], a_values[-1], color="grey")
    ax.axvline(1, label="uniform prior")
    ax.set(xscale="log", xlabel="a", ylabel="evidence")
    figure.legend()
    return figure


@task.plot.correct
def plot_with_pandas(counts: Array, trials: int, a_values: Array) -> Any:
    """A DataFrame plots itself."""
    values = np.asarray(log_bf_table(counts, trials, a_values))
    frame = pd.DataFrame(values.T, index=a_values, columns=counts)
    frame.plot(logx=True, xlabel="a", ylabel="log BF10").axhline()


@task.bic.correct
def bic_in_a_loop(successes: int, trials: int) -> Any:
    """A plain loop that skips an empty count."""
    gain = 0.0
    for count in (successes, trials - successes):
        if count > 0:
            gain += count * math.log(2 * count / trials)
    return gain - math.log(trials) / 2


@task.bic.correct
def bic_from_scipy(successes: int, trials: int) -> Any:
    """Binomial log likelihoods with their coefficient, which cancels."""
    best = stats.binom.logpmf(successes, trials, successes / trials)
    return best - stats.binom.logpmf(successes, trials, 0.5) - np.log(trials) / 2
