"""Lab 1's hidden tests."""

import math

import numpy as np
from hypothesis import strategies as st
from scipy import special

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, read

simulate = Task("simulate_orders", "Simulate tomorrow")
simulated = Task("simulated_exceedance", "The simulated share")
averaged = Task("averaged_exceedance", "The averaged tail probability")
simulated_se = Task("simulated_se", "The error of the simulated share")
averaged_se = Task("averaged_se", "The error of the averaged probability")
repeat = Task("repeat_experiment", "Repeat the whole experiment")
needed = Task("draws_needed", "The draws needed")

Example = tuple[Array, Array, float]


def wide_draws(rng: Generator, size: int) -> tuple[Array, Array]:
    """A wide posterior in which busy means are also noisy, so no pair can be split or averaged."""
    shared = rng.standard_normal(size)
    mu = rng.uniform(500, 800) + 45 * shared + 35 * rng.standard_normal(size)
    return mu, rng.uniform(45, 60) * np.exp(0.7 * shared)


def thresholds(mu: Array) -> Array:
    """Below the centre, above it, and far out. None has a probability near one half."""
    return np.array([round(mu.mean()) + gap for gap in (-70.0, 60.0, 220.0)])


def tails(mu: Array, sigma: Array, threshold: float) -> Array:
    return np.asarray(special.ndtr((mu - threshold) / sigma))


def as_example(pairs: list[tuple[int, int]], threshold: int) -> Example:
    mu, sigma = np.array(pairs, dtype=float).T
    return mu, sigma, float(threshold)


few_draws = st.builds(
    as_example,
    st.lists(st.tuples(st.integers(500, 900), st.integers(5, 150)), min_size=2, max_size=6),
    st.integers(400, 1000),
)


@simulate.stochastic(1.5)
def test_nights_follow_their_draws(answer: Answer, rng: Generator) -> None:
    """Each night is independent and normal, with its own draw's mean and sd"""
    mu, sigma = wide_draws(rng, 4000)
    orders = read.array(answer(mu, sigma, rng), len(mu))
    expect.standard_normal("(orders - mu) / sigma", (orders - mu) / sigma)


@simulate.repeats_differ(0.5)
def test_nights_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new nights"""
    return *wide_draws(rng, 20), rng


@simulated.stochastic(1.5)
def test_share_is_centred(answer: Answer, rng: Generator) -> None:
    """The share agrees with the exact probability, within Monte Carlo error"""
    mu, sigma = wide_draws(rng, 12_000)
    for threshold in thresholds(mu):
        q = tails(mu, sigma, threshold)
        se = np.sqrt(np.mean(q * (1 - q)) / len(q))
        expect.normal("P(orders > threshold)", answer(mu, sigma, threshold, rng), q.mean(), se)


@simulated.stochastic(1)
def test_share_varies_as_it_should(answer: Answer, rng: Generator) -> None:
    """From call to call it varies as one simulated night per draw should"""
    mu, sigma = wide_draws(rng, 40)
    threshold = thresholds(mu)[1]
    shares = read.arrays(answer.repeat(400, mu, sigma, threshold, rng))
    q = tails(mu, sigma, threshold)
    variances = q * (1 - q)
    sd = np.sqrt(variances.sum()) / len(q)
    kurtosis = 3 + np.sum(variances * (1 - 6 * variances)) / variances.sum() ** 2
    expect.spread("Standard deviation of the share over calls", shares, sd, kurtosis=kurtosis)
    expect.mean("Mean of the share over calls", shares, q.mean(), sd)


@simulated.repeats_differ(0.5)
def test_share_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new nights"""
    mu, sigma = wide_draws(rng, 500)
    return mu, sigma, thresholds(mu)[1], rng


@averaged.exact(2)
def test_average_on_wide_posteriors(answer: Answer, rng: Generator) -> None:
    """It matches the exact average on wide posteriors"""
    mu, sigma = wide_draws(rng, 300)
    for threshold in thresholds(mu):
        exact = reference.averaged_exceedance(mu, sigma, threshold).value
        expect.close("P(orders > threshold)", answer(mu, sigma, threshold), exact)


@averaged.exact(1, examples=few_draws)
def test_average_on_few_draws(answer: Answer, example: Example) -> None:
    """It is right for a handful of draws, and far in the tails"""
    exact = reference.averaged_exceedance(*example).value
    expect.close("P(orders > threshold)", answer(*example), exact)


@simulated_se.exact()
def test_binomial_error(answer: Answer, rng: Generator) -> None:
    """It is the standard error of a mean of 0s and 1s"""
    for n_draws in (int(rng.integers(20, 60)), int(rng.integers(500, 9000))):
        for count in (rng.integers(2, n_draws // 3), rng.integers(n_draws * 2 // 3, n_draws), 0):
            indicators = np.arange(n_draws) < count
            expect_error(answer(indicators.mean(), n_draws), reference.mean_estimate(indicators))


@averaged_se.exact(1.5)
def test_error_on_wide_posteriors(answer: Answer, rng: Generator) -> None:
    """It matches the exact standard error on wide posteriors"""
    mu, sigma = wide_draws(rng, int(rng.integers(200, 400)))
    for threshold in thresholds(mu):
        exact = reference.averaged_exceedance(mu, sigma, threshold)
        expect_error(answer(mu, sigma, threshold), exact)


@averaged_se.exact(0.5, examples=few_draws)
def test_error_on_few_draws(answer: Answer, example: Example) -> None:
    """It is right for a handful of draws, and far in the tails"""
    expect_error(answer(*example), reference.averaged_exceedance(*example))


def expect_error(got: object, exact: reference.Estimate) -> None:
    """Either divisor is right. A one-pass variance can be off by 1e-16, and its root by 1e-8."""
    other = exact.mcse * np.sqrt(1 - 1 / exact.draws)
    expect.between("The standard error", got, exact.mcse, other, atol=1e-7)


class Posterior:
    """A conjugate posterior from very few nights, which counts the draws taken from it."""

    def __init__(self, rng: Generator) -> None:
        self.exact = reference.NormalInverseGamma([rng.uniform(500, 800)], 0.3, 5, 4 * 60**2)
        self.threshold = float(np.round(self.exact.b[0] + rng.uniform(25, 40)))
        self.taken = 0

    def draw(self, n_draws: int, rng: Generator) -> tuple[Array, Array]:
        self.taken += n_draws
        sigma = np.sqrt(self.exact.d / rng.gamma(self.exact.a, size=n_draws))
        return rng.normal(self.exact.b[0], sigma * np.sqrt(self.exact.V[0, 0])), sigma

    def per_draw(self) -> tuple[float, dict[str, float]]:
        """The exact probability, and the sd of one draw's contribution to each estimator."""
        p = float(self.exact.predictive([[1]]).exceedance(self.threshold)[0])
        # Given sigma, the mean of the squared tail is a bivariate normal probability.
        v, grid = self.exact.V[0, 0], (np.arange(200) + 0.5) / 200
        sigma = np.sqrt(self.exact.d / special.gammaincinv(self.exact.a, grid))
        h = (self.exact.b[0] - self.threshold) / (sigma * np.sqrt(1 + v))
        squared = np.mean(special.ndtr(h) - 2 * special.owens_t(h, 1 / np.sqrt(1 + 2 * v)))
        return p, {"simulated": np.sqrt(p * (1 - p)), "averaged": np.sqrt(squared - p**2)}


@repeat.stochastic(2)
def test_repeats_are_independent_estimates(answer: Answer, rng: Generator) -> None:
    """Both columns have the right centre and spread, and the repeats are independent"""
    posterior, n_draws, n_repeats = Posterior(rng), 20, 120
    p, sds = posterior.per_draw()
    table = answer(posterior.draw, posterior.threshold, n_draws, n_repeats, rng)
    for (name, sd), column in zip(sds.items(), read.columns(table, [*sds], n_repeats), strict=True):
        se = sd / np.sqrt(n_draws)
        expect.mean(f"Mean of the {name} column", column, p, se)
        expect.spread(f"Standard deviation of the {name} column", column, se)
        expect.uncorrelated(f"Correlation of neighbouring {name} rows", column[:-1], column[1:])


@repeat.exact(0.5, extra=True)
def test_every_repeat_redraws(answer: Answer, rng: Generator) -> None:
    """Every repeat takes new posterior draws"""
    posterior, n_draws, n_repeats = Posterior(rng), int(rng.integers(30, 60)), 5
    table = answer(posterior.draw, posterior.threshold, n_draws, n_repeats, rng)
    _, estimates = read.columns(table, ["simulated", "averaged"], n_repeats)
    expect.that(
        posterior.taken >= n_draws * n_repeats,
        f"{n_repeats} repeats of {n_draws} draws need {n_draws * n_repeats} posterior draws, "
        f"but {posterior.taken} were taken.",
    )
    expect.that(np.ptp(estimates) > 0, "Every repeat gave the same averaged estimate.")


@repeat.repeats_differ(0.5)
def test_experiment_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call runs a new experiment"""
    posterior = Posterior(rng)
    return posterior.draw, posterior.threshold, 50, 2, rng


@needed.exact()
def test_draws_needed(answer: Answer, rng: Generator) -> None:
    """It is the smallest whole number that meets the target"""
    for growth, fraction in ((rng.uniform(3, 9), 0.2), (rng.uniform(50, 400), 0.8), (0.3, 0.4)):
        se, n_draws = rng.uniform(0.002, 0.05), int(rng.integers(100, 5000))
        # The exact solution is kept well away from a whole number.
        target = se * math.sqrt(n_draws / (math.floor(n_draws * growth) + fraction))
        exact = reference.draws_needed(se * math.sqrt(n_draws), target)
        expect.close("The number of draws", answer(se, n_draws, target), exact, rtol=0)
