"""Lab 0's self-checks."""

import numpy as np
from scipy import special

from labkit.selfcheck import Function, SelfChecks, fresh, hint_from, near, numbers, parts, require

check = SelfChecks()


@check.of("draw_sigma")
def _draw_sigma(f: Function) -> None:
    sigma = numbers(f(5.0, 20.0, 4000, np.random.default_rng(1)), (4000,))
    require(sigma.min() > 0, "a standard deviation is positive, but some of these are not.")
    require(np.ptp(sigma) > 0, "all the values are the same. Each needs a draw of its own.")
    near(
        "for a = 5 and d = 20, the median of sigma",
        np.median(sigma),
        2.069,
        within=0.09,
        otherwise=hint_from(
            lambda: np.median(f(50.0, 4500.0, 400, np.random.default_rng(1))),
            {
                "`d` is a rate, but NumPy's gamma takes a scale.": 0.002115,
                "That is the median of sigma squared.": 90.6,
                "It is 1 / sigma squared that has the Gamma distribution.": 0.1051,
            },
            rtol=0.04,
        )
        or "The precision, 1 / sigma squared, should average a / d = 0.25.",
    )
    fresh(lambda rng: f(5.0, 20.0, 3, rng))


@check.of("draw_beta")
def _draw_beta(f: Function) -> None:
    b, V = np.array([10.0, -5.0]), np.array([[1.0, 0.8], [0.8, 1.0]])
    sigma = np.tile([2.0, 6.0], 1500)
    beta = numbers(f(b.copy(), V.copy(), sigma.copy(), np.random.default_rng(1)), (3000, 2))
    near("for b = [10, -5], the mean of the draws", beta.mean(axis=0), b, within=2)
    sds = np.array([beta[::2].std(axis=0), beta[1::2].std(axis=0)])
    hints: dict[str, list[float]] = {
        "The Cholesky factor is the wrong way round: see the transpose.": [2.561, 1.2, 7.684, 3.6],
        "Each row is scaled by its own sigma, not by their average.": [4, 4, 4, 4],
        "The covariance holds sigma squared, so the draws are scaled by sigma.": [4, 4, 36, 36],
        "The covariance is sigma squared times V, not sigma times V.": [1.41, 1.41, 2.45, 2.45],
        "Each row still has to be scaled by its sigma.": [1, 1, 1, 1],
        "Multiply by a matrix square root of V, such as L.": [2.561, 2.561, 7.684, 7.684],
    }
    for sd, found in zip((2, 6), sds, strict=True):
        near(
            f"for V = [[1, 0.8], [0.8, 1]], the sd of each coefficient where sigma is {sd}",
            found,
            [sd, sd],
            within=0.14 * sd,
            otherwise=hint_from(lambda: sds, hints, rtol=0.07),
        )
    near(
        "for V = [[1, 0.8], [0.8, 1]], the correlation of the two coefficients",
        np.corrcoef(beta[::2, 0], beta[::2, 1])[0, 1],
        0.8,
        within=0.1,
        hints={"Use the whole of V, not only its diagonal.": 0},
    )
    rng = np.random.default_rng(1)
    numbers(f(b.copy(), V.copy(), np.ones(1), rng), (1, 2), "with one draw, the result")
    numbers(f(np.ones(1), np.eye(1), np.ones(3), rng), (3, 1), "with one coefficient, the result")
    fresh(lambda rng: f(b.copy(), V.copy(), sigma[:3].copy(), rng))


@check.of("simulate_nights")
def _simulate_nights(f: Function) -> None:
    X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]])
    beta, sigma = np.tile([[500.0, 50.0], [300.0, 0.0]], (1000, 1)), np.tile([10.0, 30.0], 1000)
    orders = numbers(f(X.copy(), beta.copy(), sigma.copy(), np.random.default_rng(1)), (2000, 3))
    near(
        "in rows where sigma is 10, the sd of each night's orders",
        orders[::2].std(axis=0),
        [10, 10, 10],
        within=1.5,
        otherwise=hint_from(
            lambda: [orders[::2].std(axis=0).mean(), orders[1::2].std(axis=0).mean()],
            {
                "The rows do not vary. Every night of every row needs noise of its own.": [0, 0],
                "Use each draw's own sigma, not their average.": [20, 20],
                "The scale of a normal in NumPy is its sd, not its variance.": [100, 900],
            },
            rtol=0.06,
            atol=1e-6,
        ),
    )
    near(
        "for X = [[1, 0], [1, 1], [1, 2]], the mean orders in rows where beta is [500, 50]",
        orders[::2].mean(axis=0),
        [500, 550, 600],
        within=2,
        otherwise="A night's mean is its row of X times that draw's row of beta.",
    )
    require(
        abs(np.corrcoef(orders[::2, 0], orders[::2, 1])[0, 1]) < 0.2,
        "the nights in a row rise and fall together. Each night needs noise of its own.",
    )
    rng = np.random.default_rng(1)
    one_draw = f(X.copy(), beta[:1].copy(), sigma[:1].copy(), rng)
    numbers(one_draw, (1, 3), "with one draw, the result")
    one_night = f(X[:1].copy(), beta[:4].copy(), sigma[:4].copy(), rng)
    numbers(one_night, (4, 1), "with one night, the result")
    fresh(lambda rng: f(X.copy(), beta[:4].copy(), sigma[:4].copy(), rng))


@check.of("implausible_shares")
def _implausible_shares(f: Function) -> None:
    orders = np.array([[-1.0, 5, 12], [0, 4, 10], [3, 11, 6], [2, 7, 8]])
    nights, data_sets = parts(f(orders, 0.0, 10.0), 2)
    near(
        "for rows [-1, 5, 12], [0, 4, 10], [3, 11, 6], [2, 7, 8] and limits 0 and 10, the share "
        "of nights",
        nights,
        0.25,
        otherwise="Of the twelve nights, -1, 12 and 11 are implausible. 0 and 10 are not.",
    )
    near(
        "with implausible nights in two rows of four, the share of data sets",
        data_sets,
        0.5,
        otherwise="A data set is a row, and one implausible night in it is enough.",
    )


@check.of("update")
def _update(f: Function) -> None:
    X, y = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([2.0, 5.0, 5.0])
    b, V, a, d = parts(f(X, y, np.array([1.0, 0.0]), np.array([[2.0, 1], [1, 1]]), 2.0, 3.0), 4)
    near(
        "in the task's worked example, V",
        V,
        np.array([[7, -2], [-2, 4]]) / 24,
        hints={
            "That is the precision. V is its inverse.": [[4, 2], [2, 7]],
            "The prior enters through the inverse of V0.": np.array([[6, -4], [-4, 5]]) / 14,
        },
        otherwise="The inverse of V should be [[4, 2], [2, 7]]. Use matrix inverses and `@`.",
    )
    near(
        "in the task's worked example, b",
        b,
        [2.625, 1.25],
        hints={"The prior mean b0 is missing.": [2.25, 1.5]},
    )
    near("in the task's worked example, a", a, 3.5, otherwise="Each night adds one half.")
    near(
        "in the task's worked example, d",
        d,
        4.6875,
        hints={
            "Both sums of squares are halved.": 6.375,
            "That has the residuals, but not the move from b0 to b.": 3.83594,
        },
        otherwise="The two sums of squares are 1.672 and 1.703.",
    )


@check.of("intervals")
def _intervals(f: Function) -> None:
    x, sigma = np.array([1.0, 2.0]), np.full(5000, 40.0)
    bell = special.ndtri((np.arange(5000) + 0.5) / 5000)
    beta = np.column_stack([600 + 30 * bell, np.full(5000, 50.0)])
    mean, night = parts(f(x.copy(), beta.copy(), sigma.copy(), 0.8, np.random.default_rng(1)), 2)
    near(
        "when the mean is N(700, 30²), its 80% interval",
        mean,
        [661.55, 738.45],
        within=0.5,
        hints={"An 80% interval leaves out 10% on each side, not 20%.": [674.75, 725.25]},
        otherwise="The mean's interval comes first, and runs from its 0.1 to its 0.9 quantile.",
    )
    near(
        "when the mean is N(700, 30²) and sigma is 40, the 80% interval for a night",
        night,
        [635.92, 764.08],
        within=6.5,
        otherwise=hint_from(
            lambda: night,
            {
                "That is as narrow as the mean's interval. The night's noise should widen it.": [
                    661.55,
                    738.45,
                ],
                "That is as wide as the noise alone. The mean is uncertain too.": [648.74, 751.26],
            },
            atol=3.5,
        ),
    )
    fresh(lambda rng: f(x.copy(), beta[::100].copy(), sigma[:50].copy(), 0.8, rng))


@check.of("variance_split")
def _variance_split(f: Function) -> None:
    noise, parameters = parts(f(np.tile([697.0, 703.0], 500), np.tile([10.0, 30.0], 500)), 2)
    near(
        "when sigma is 10 in half the draws and 30 in the rest, the noise part",
        noise,
        500,
        within=0.2,
        hints={
            "Square each sigma first, and average afterwards.": 400,
            "That is a standard deviation. Both parts are variances.": 20,
            "That is how much sigma varies, not how large sigma squared is.": 100,
            "The noise part comes first.": 9,
        },
    )
    near(
        "when mu is 697 in half the draws and 703 in the rest, the parameter part",
        parameters,
        9,
        within=0.02,
        hints={"That is a standard deviation. Both parts are variances.": 3},
    )


@check.of("capacity_decision")
def _capacity_decision(f: Function) -> None:
    orders = np.array([620.0, 650.0, 700.0, 710.0, 780.0])
    probability, _ = parts(f(orders.copy(), 700.0, 30.0, 100.0), 2)
    near(
        "for orders of 620, 650, 700, 710 and 780 and a capacity of 700, the probability",
        probability,
        0.4,
        otherwise="Only 710 and 780 are strictly above capacity.",
    )
    for cost, right in ((30.0, True), (45.0, False)):
        _, act = parts(f(orders.copy(), 700.0, cost, 100.0), 2)
        require(
            numbers(act, (), "the decision") == right,
            f"a 0.4 chance of losing 100 costs 40 on average. The riders cost {cost:g}, so the "
            f"decision should be {right}.",
        )
