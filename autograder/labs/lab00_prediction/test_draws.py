"""Lab 0's hidden tests of the three functions that draw from the model."""

import numpy as np
from scipy import special

from autograder.rule import Answer, Array, Generator, draws, expect, read
from autograder.rule.domain import PAST_CAPS

from . import inputs
from .inputs import correlated_scale, random_design, wide_sigma
from .test_tasks import betas, nights, sigmas


@sigmas.stochastic(1.25)
def test_sigma_distribution(answer: Answer, rng: Generator) -> None:
    """The draws are independent, and 1 / sigma² is Gamma with shape a and rate d"""
    wide = rng.uniform(2, 3), rng.uniform(5e3, 2e4), int(rng.integers(1500, 2000))
    for a, d, n_draws in (wide, (rng.uniform(101, 110), 300.0, PAST_CAPS)):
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
            draws.continuous("the draws of sigma", sigma)
            draws.unstratified("sigma", scores)


@sigmas.stochastic(0.25, extra=True)
def test_sigma_for_any_settings(answer: Answer, rng: Generator) -> None:
    """It is right for a single draw, and for small or large a and d"""
    below = [
        special.gammaincc(case.a, case.d / read.array(got, case.n_draws) ** 2)
        for case, got in answer.over(inputs.any_gamma.cases(rng))
    ]
    # Apart, so that the long calls do not drown a slip in the short ones.
    for calls in (below[:-2], below[-2:]):
        scores = expect.normal_scores(np.concatenate(calls))
        expect.standard_normal("the normal scores of sigma", scores)
    a, d = rng.uniform(4e3, 6e3), rng.uniform(1e7, 2e7)
    narrow = special.gammaincc(a, d / read.array(answer(a, d, 200, rng), 200) ** 2)
    expect.spread(
        "Standard deviation of the normal scores of sigma", expect.normal_scores(narrow), 1
    )
    tiny = read.array(answer(30, 30 * draws.TINY**2, 5, rng), 5)
    with expect.side_condition():
        expect.that(tiny.max() < 9 * draws.TINY, "With a very small d, sigma should be very small.")
    # Limited precision may make a few neighbours equal, but not in call after call.
    repeating = sum(np.any(np.diff(values) == 0) for values in below)
    expect.that(repeating < 12, "Many draws of sigma are equal to the one before. Draw each anew.")


@sigmas.repeats_differ(0.5)
def test_sigma_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call gives new draws"""
    return rng.uniform(3, 6), rng.uniform(5e3, 2e4), 10, rng


@betas.stochastic(2.25)
def test_beta_distribution(answer: Answer, rng: Generator) -> None:
    """Each row is independent and normal, with mean b and covariance its own sigma² times V"""
    # With sigma near 1 as well, its wrong powers can be told from one another.
    for terms, unit in ((2, 1), (4, 0.02)):
        b, V = rng.uniform(50, 400, terms), correlated_scale(rng, terms)
        sigma = unit * wide_sigma(rng, 1500)
        beta = read.array(answer(b, V, sigma, rng), (len(sigma), terms))
        scaled = (beta - b) / sigma[:, None]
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
        draws.continuous("the coefficients", beta)
        draws.unstratified("the coefficients", white)


def whitened(got: object, b: Array, V: Array, sigma: Array) -> Array:
    # For one coefficient, SciPy's multivariate normal gives numbers where NumPy's gives rows.
    beta = read.array(got, len(sigma) if len(b) == 1 else (len(sigma), len(b)))
    scaled = (beta.reshape(len(sigma), -1) - b) / sigma[:, None]
    return np.linalg.solve(np.linalg.cholesky(V), scaled.T).T


@betas.stochastic(0.25, extra=True)
def test_beta_for_any_settings(answer: Answer, rng: Generator) -> None:
    """It is right for any number of draws and coefficients, of any sign and scale"""
    calls = answer.over(inputs.any_normal.cases(rng))
    scores = [whitened(got, *case[:3]).ravel() for case, got in calls]
    expect.standard_normal("the standardised coefficients", np.concatenate(scores))
    for call, got in answer.over((*case, rng) for case in inputs.unusual_normals(rng)):
        white = whitened(got, *call[:3])
        expect.spread("Standard deviation of the standardised coefficients", white, 1)
    beta = read.array(answer(np.zeros(2), np.eye(2), draws.tiny_sds(3), rng), (3, 2))
    draws.confined("the coefficients", beta, draws.tiny_sds(3)[:, None])
    # Every correlation is weak, yet together they leave the sum almost no room.
    V = np.eye(60) - 0.999 / 60
    beta = read.array(answer(np.zeros(60), V, np.ones(8), rng), (8, 60))
    draws.confined("the sums of the coefficients", beta.sum(axis=1), np.sqrt(V.sum()))
    # The task does not promise integers, so an error is let pass, but draws cut short are not.
    whole = rng.integers(1, 9, 2), np.array([[2, 1], [1, 3]]), rng.integers(1, 4, 30)
    if (got := answer.attempt(*whole, rng)) is not None:
        draws.continuous("the coefficients", read.array(got, (30, 2)))


@betas.repeats_differ(0.5)
def test_beta_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call gives new draws"""
    return rng.uniform(50, 400, 3), correlated_scale(rng, 3), wide_sigma(rng, 5), rng


@nights.stochastic(1.25)
def test_nights_follow_their_draws(answer: Answer, rng: Generator) -> None:
    """Each night is independent and normal, with its own mean and its own draw's sd"""
    # The square case shows what a sigma along the wrong axis does when it raises no error.
    for n_draws, rows, terms in ((700, 37, 3), (40, 40, 2)):
        X, sigma = random_design(rng, rows, terms), wide_sigma(rng, n_draws)
        beta = rng.normal(200, 60, (n_draws, terms))
        X[5], beta[5], sigma[7] = X[2], beta[2], sigma[3]  # twins still have noise of their own
        beta[:, 0] += 1200  # clipping at zero is for the next check
        orders = read.array(answer(X, beta, sigma, rng), (n_draws, rows))
        draws.normal("the orders", orders, beta @ X.T, sigma[:, None])
        scores = (orders - beta @ X.T) / sigma[:, None]
        draws.unstratified("the orders", scores)
        expect.uncorrelated(
            "Correlation of a night's noise from one draw to the next",
            scores[:-1].ravel(),
            scores[1:].ravel(),
        )

    def nights_of(n_draws: int, rows: int) -> draws.NormalCall:
        X, sigma = random_design(rng, rows, 2), wide_sigma(rng, n_draws)
        beta = rng.normal([1400, 200], 60, (n_draws, 2))
        return (X, beta, sigma, rng), beta @ X.T, sigma[:, None]

    draws.far_tails("the orders", answer, nights_of, 2000, 125)


@nights.stochastic(0.25, extra=True)
def test_nights_for_any_design(answer: Answer, rng: Generator) -> None:
    """It is right for any number of draws, nights and coefficients, and for negative means"""
    scores = []
    for case, got in answer.over(inputs.any_nights.cases(rng)):
        # SciPy's `rvs` drops the axis of a single row by itself.
        orders = read.array(got, case.n if case.S == 1 else (case.S, case.n))
        noise = orders - case.beta @ case.X.T
        scores.append(np.ravel(noise / case.sigma[:, None]))
    expect.standard_normal("the z-scores of the orders", np.concatenate(scores))
    quiet = answer(np.ones((3, 1)), np.zeros((2, 1)), draws.tiny_sds(2), rng)
    draws.confined("the orders", read.array(quiet, (2, 3)), draws.tiny_sds(2)[:, None])
    # Integers, as for the coefficients. Every mean is positive, but many nights are not.
    X, beta = rng.integers(1, 4, (6, 2)), rng.integers(1, 9, (10, 2))
    sigma = rng.integers(200, 400, 10)
    if (got := answer.attempt(X, beta, sigma, rng)) is not None:
        draws.continuous("the orders", read.array(got, (10, 6)))


@nights.repeats_differ(0.5)
def test_nights_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call simulates new nights"""
    return random_design(rng, 4, 2), rng.normal(200, 60, (5, 2)), wide_sigma(rng, 5), rng
