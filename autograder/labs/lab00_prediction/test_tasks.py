"""Lab 0's hidden tests."""

import numpy as np
from hypothesis import strategies as st
from scipy import special

import reference
from autograder.rule import Answer, Array, Generator, Task, expect, quantiles, read

sigmas = Task("draw_sigma", "Draw the noise level")
betas = Task("draw_beta", "Draw the coefficients")
nights = Task("simulate_nights", "Simulate the nights")
implausible = Task("implausible_shares", "How often is the prior absurd?")
update = Task("update", "The conjugate update")
intervals = Task("intervals", "Two intervals")
split = Task("variance_split", "Split the variance")
decision = Task("capacity_decision", "Call in the riders?")

Regression = tuple[Array, Array, Array, Array, float, float]
Decision = tuple[Array, float, float, float]


def wide_sigma(rng: Generator, size: int) -> Array:
    return rng.uniform(40, 70) * np.exp(0.6 * rng.standard_normal(size))


def correlated_scale(rng: Generator, terms: int) -> Array:
    """Strong correlations and unequal variances, so that L L' is far from L' L."""
    lags = np.abs(np.subtract.outer(np.arange(terms), np.arange(terms)))
    sds = np.geomspace(0.5, 2, terms) * rng.uniform(0.9, 1.1, terms)
    return np.asarray((-rng.uniform(0.7, 0.8)) ** lags * np.outer(sds, sds))


def random_design(rng: Generator, rows: int, terms: int) -> Array:
    return np.column_stack([np.ones(rows), rng.normal(0.5, 1, (rows, terms - 1))])


def wide_posterior(rng: Generator, size: int) -> tuple[Array, Array, Array]:
    """x, beta and sigma. The mean is skewed, and busy means are also noisy."""
    x, shared = np.array([1, rng.uniform(1.5, 2.5), -1]), rng.standard_normal(size)
    beta = rng.normal([rng.uniform(400, 600), 40, 20], [30, 15, 20], (size, 3))
    beta[:, 0] += 70 * np.exp(0.5 * shared)
    return x, beta, rng.uniform(45, 55) * np.exp(0.9 * shared)


@sigmas.stochastic(1.5)
def test_sigma_distribution(answer: Answer, rng: Generator) -> None:
    """The draws are independent, and 1 / sigma² is Gamma with shape a and rate d"""
    for a, d in ((rng.uniform(2, 3), rng.uniform(5e3, 2e4)), (rng.uniform(20, 40), 3.0)):
        n_draws = int(rng.integers(1500, 2000))
        sigma = read.array(answer(a, d, n_draws, rng), n_draws)
        if sigma.min() <= 0:
            expect.that(False, "A standard deviation is positive, but some of these are not.")
            return
        log_mean, log_sd = (np.log(d) - special.digamma(a)) / 2, special.polygamma(1, a) ** 0.5 / 2
        expect.mean("Mean of log(sigma)", np.log(sigma), log_mean, log_sd)
        scores = expect.normal_scores(special.gammaincc(a, d / sigma**2))
        # Further out, the mean above rejects, and the scores are too erratic to point to a cause.
        if abs(scores.mean()) < 3:
            expect.standard_normal("the normal scores of sigma", scores)


@sigmas.repeats_differ(0.5)
def test_sigma_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call gives new draws"""
    return rng.uniform(3, 6), rng.uniform(5e3, 2e4), 10, rng


@betas.stochastic(2.5)
def test_beta_distribution(answer: Answer, rng: Generator) -> None:
    """Each row is independent and normal, with mean b and covariance its own sigma² times V"""
    for terms in (2, 4):
        b, V = rng.uniform(50, 400, terms), correlated_scale(rng, terms)
        sigma = wide_sigma(rng, 1500)
        scaled = (read.array(answer(b, V, sigma, rng), (len(sigma), terms)) - b) / sigma[:, None]
        sds = np.sqrt(np.diag(V))
        expect.mean("Mean of (beta - b) / sigma, by coefficient", scaled, 0, sds)
        expect.spread("Standard deviation of (beta - b) / sigma, by coefficient", scaled, sds)
        white = scaled @ np.linalg.inv(np.linalg.cholesky(V)).T
        first, second = np.triu_indices(terms, 1)
        expect.uncorrelated(
            "Correlation of the coefficients once that of V is taken out",
            white[:, first],
            white[:, second],
        )
        expect.standard_normal("the standardised coefficients", white.T)


@betas.repeats_differ(0.5)
def test_beta_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call gives new draws"""
    return rng.uniform(50, 400, 3), correlated_scale(rng, 3), wide_sigma(rng, 5), rng


@nights.stochastic(1.5)
def test_nights_follow_their_draws(answer: Answer, rng: Generator) -> None:
    """Each night is independent and normal, with its own mean and its own draw's sd"""
    # The square case shows what a sigma along the wrong axis does when it raises no error.
    for n_draws, rows, terms in ((300, 7, 3), (40, 40, 2)):
        X, sigma = random_design(rng, rows, terms), wide_sigma(rng, n_draws)
        beta = rng.normal(200, 60, (n_draws, terms))
        orders = read.array(answer(X, beta, sigma, rng), (n_draws, rows))
        scores = (orders - beta @ X.T) / sigma[:, None]
        expect.standard_normal("(orders - mean) / sigma", scores)
        expect.uncorrelated(
            "Correlation of a night's noise from one draw to the next",
            scores[:-1].ravel(),
            scores[1:].ravel(),
        )


@nights.repeats_differ(0.5)
def test_nights_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new nights"""
    return random_design(rng, 4, 2), rng.normal(200, 60, (5, 2)), wide_sigma(rng, 5), rng


@implausible.exact()
def test_implausible_shares(answer: Answer, rng: Generator) -> None:
    """Both shares are right, and a night exactly on a limit is plausible"""
    for shape in ((int(rng.integers(150, 250)), 6), (int(rng.integers(60, 90)), 11)):
        low, high = 10.0 * rng.integers(-5, 6), 10.0 * rng.integers(95, 110)
        orders = np.round(rng.normal(500, 300, shape))
        orders[:2] = 500
        orders[0, :2], orders[1, 0] = low, high
        counts = np.count_nonzero(orders != orders.clip(low, high), axis=1)
        single, whole = read.parts(answer(orders, low, high), 2)
        expect.close("The share of nights", single, counts.sum() / orders.size)
        expect.close("The share of data sets", whole, np.count_nonzero(counts) / len(counts))


def regression(rng: Generator, rows: int, terms: int) -> Regression:
    """Few nights and a correlated prior that disagrees with them, so that every term counts."""
    X = random_design(rng, rows, terms)
    y = X @ rng.uniform(20, 90, terms) + rng.normal(0, 30, rows)
    b0, V0 = rng.uniform(100, 200, terms), correlated_scale(rng, terms)
    return X, y, b0, V0, rng.uniform(2, 6), rng.uniform(2e3, 2e4)


def expect_posterior(answer: Answer, given: Regression, names: str) -> None:
    exact = reference.NormalInverseGamma(*given[2:]).update(*given[:2])
    found = dict(zip("bVad", read.parts(answer(*given), 4), strict=True))
    for name in names:
        expect.close(f"The posterior's {name}", found[name], getattr(exact, name), atol=1e-7)


@update.exact(1.5)
def test_coefficient_update(answer: Answer, rng: Generator) -> None:
    """b and V are right, for priors with correlated coefficients"""
    for rows, terms in ((int(rng.integers(8, 15)), 3), (int(rng.integers(30, 60)), 5)):
        expect_posterior(answer, regression(rng, rows, terms), "Vb")


@update.exact(1)
def test_variance_update(answer: Answer, rng: Generator) -> None:
    """a and d are right"""
    for rows, terms in ((2 * int(rng.integers(4, 8)) + 1, 3), (int(rng.integers(30, 60)), 5)):
        expect_posterior(answer, regression(rng, rows, terms), "ad")


@update.exact(0.5)
def test_update_with_few_nights(answer: Answer, rng: Generator) -> None:
    """It is right with fewer nights than coefficients"""
    for rows, terms in ((1, 2), (3, 4)):
        expect_posterior(answer, regression(rng, rows, terms), "Vbad")


def levels(rng: Generator) -> tuple[float, float]:
    return round(rng.uniform(0.55, 0.65), 2), round(rng.uniform(0.86, 0.94), 2)


def both_intervals(value: object) -> list[Array]:
    return [read.array(pair, 2, "Each interval") for pair in read.parts(value, 2)]


@intervals.exact(1)
def test_interval_of_the_mean(answer: Answer, rng: Generator) -> None:
    """The first interval runs between the right quantiles of the mean"""
    x, beta, sigma = wide_posterior(rng, 1000)
    for level in levels(rng):
        found, night = both_intervals(answer(x, beta, sigma, level, rng))
        if np.ptp(found) > 1.1 * np.ptp(night):
            expect.that(False, "The first interval, for the mean, should be the narrower one.")
            return
        ends = np.array([1 - level, 1 + level]) / 2
        # Every rule for a sample quantile lands within two draws of the linear one.
        low, high = np.quantile(beta @ x, [ends - 2 / len(beta), ends + 2 / len(beta)])
        expect.between("The interval for the mean", found, low, high)


@intervals.stochastic(1)
def test_interval_of_a_night(answer: Answer, rng: Generator) -> None:
    """The second interval leaves the right share of nights on each side"""
    x, beta, sigma = wide_posterior(rng, 8000)
    mu = beta @ x
    for level in levels(rng):
        _, ends = both_intervals(answer(x, beta, sigma, level, rng))
        below = special.ndtr((ends[:, None] - mu) / sigma).mean(axis=1)
        # The law of a sample quantile from resampled draws. One night per draw varies less.
        exact = quantiles.law(len(mu), np.array([1 - level, 1 + level]) / 2)
        expect.follows("Probability of a night below each end of its interval", below, exact)


@intervals.stochastic(0.5)
def test_interval_varies_as_it_should(answer: Answer, rng: Generator) -> None:
    """From call to call it varies as one simulated night per draw should"""
    n_draws, x, sd = 81, np.array([1, rng.uniform(1.5, 2.5), -1]), rng.uniform(40, 90)
    b = rng.normal([500, 40, 20], 15)
    calls = answer.repeat(80, x, np.tile(b, (n_draws, 1)), np.full(n_draws, sd), 0.5, rng)
    ends = np.stack([both_intervals(call)[1] for call in calls])
    quantiles.quartiles_vary(ends, b @ x, sd, n_draws)


@intervals.repeats_differ(0.5)
def test_interval_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new nights"""
    return *wide_posterior(rng, 40), 0.8, rng


@split.exact()
def test_variance_split(answer: Answer, rng: Generator) -> None:
    """Both parts are right on wide posteriors"""
    for size in (int(rng.integers(30, 60)), int(rng.integers(300, 600))):
        x, beta, sigma = wide_posterior(rng, size)
        exact = reference.variance_split(beta @ x, sigma)
        noise, parameters = read.parts(answer(beta @ x, sigma), 2)
        expect.close("The noise part", noise, exact.noise[0])
        either = exact.parameters[0], exact.parameters[0] * size / (size - 1)
        expect.between("The parameter part", parameters, *either)


def expect_decision(answer: Answer, given: Decision) -> None:
    orders, capacity, cost, loss = given
    exact = reference.cost_loss_decision(np.mean(orders > capacity), cost, loss)
    probability, act = read.parts(answer(*given), 2)
    expect.close("The probability of an overload", probability, exact.probability)
    expect.close("The decision (1 is True and 0 is False)", act, exact.act)


@decision.exact(1.5)
def test_decision_follows_the_costs(answer: Answer, rng: Generator) -> None:
    """It acts on a small risk when that pays, and waits on a large one when it does not"""
    for share, margin in ((0.15, 0.9), (0.3, 1.1), (0.7, 1.1), (0.8, 0.9)):
        orders = np.round(rng.normal(rng.uniform(500, 800), 60, int(rng.integers(300, 500))))
        capacity = float(np.quantile(orders, 1 - share, method="lower"))
        loss = float(rng.integers(800, 3000))
        cost = float(np.round(margin * loss * np.mean(orders > capacity)))
        expect_decision(answer, (orders, capacity, cost, loss))


def as_decision(orders: list[int], capacity: int, cost: int) -> Decision:
    """A prime loss keeps C / L away from every share of these few nights."""
    return 10.0 * np.array(orders), 10.0 * capacity, float(cost), 1009.0


few_nights = st.builds(
    as_decision,
    st.lists(st.integers(67, 73), min_size=1, max_size=8),
    st.integers(68, 72),
    st.integers(1, 1000) | st.integers(1020, 2000),
)


@decision.exact(0.5, examples=few_nights)
def test_decision_on_few_nights(answer: Answer, example: Decision) -> None:
    """It is right for a handful of nights, at capacity exactly, and when acting never pays"""
    expect_decision(answer, example)
