"""Lab 3's self-checks."""

from typing import Any

import numpy as np

from labkit.selfcheck import Function, SelfChecks, fresh, near, numbers, parts, require

check = SelfChecks()

SWAPPED = "Dry and rainy are swapped: entry 0 is dry."


def five_nights() -> tuple[Any, ...]:
    """X, y, rain and a prior: a line through three quiet dry nights and two noisy rainy ones."""
    X = np.column_stack([np.ones(5), np.arange(5)])
    prior = {"b0": np.array([8.0, 1]), "sd0": np.array([10.0, 5]), "a0": 2.0, "d0": 3.0}
    return X, np.array([10.0, 13, 14, 22, 12]), np.array([0, 0, 0, 1, 1]), prior


@check.of("beta_conditional")
def _beta_conditional(f: Function) -> None:
    mean, covariance = parts(f(np.array([4.0, 16]), *five_nights()), 2)
    near(
        "for five nights with variances 4 and 16, the covariance matrix",
        covariance,
        [[2.55989, -1.06569], [-1.06569, 0.79422]],
        hints={
            "A night's weight is 1 / variance, not 1 / sd.": [
                [1.23709, -0.4574],
                [-0.4574, 0.28288],
            ],
            SWAPPED: [[7.75544, -2.27583], [-2.27583, 0.8193]],
            "The prior's precision is 1 / sd0 squared.": [[1.97278, -0.77765], [-0.77765, 0.63849]],
            "That is the precision matrix: invert it.": [[0.885, 1.1875], [1.1875, 2.8525]],
        },
        otherwise="The nights' weights should be 1/4, 1/4, 1/4, 1/16 and 1/16.",
    )
    near(
        "for five nights with variances 4 and 16, the mean",
        mean,
        [10.76461, 1.62385],
        hints={"The prior mean b0 is missing.": [10.60245, 1.67733]},
        otherwise="Your covariance matrix is right, so look at what it multiplies.",
    )


@check.of("variance_conditional")
def _variance_conditional(f: Function) -> None:
    beta, (X, y, rain, prior) = np.array([9.0, 2]), five_nights()
    shapes, scales = parts(f(beta, X, y, rain, prior), 2)
    near(
        "for 3 dry nights, 2 rainy ones and a0 = 2, the pair of shapes",
        shapes,
        [3.5, 3],
        hints={
            "Count each group's own nights, not all of them.": [4.5, 4.5],
            SWAPPED: [3, 3.5],
            "Each night adds one half.": [5, 4],
            "Add the prior's shape.": [1.5, 1],
            "Return both shapes first, and then both scales.": [3.5, 6],
        },
    )
    near(
        "for dry residuals 1, 2, 1, rainy residuals 7, -5 and d0 = 3, the pair of scales",
        scales,
        [6, 40],
        hints={"Each night adds half its squared residual.": [9, 77], SWAPPED: [40, 6]},
    )
    near(
        "with no rainy night, (shapes, scales)",
        f(beta, X, y, 0 * rain, prior),
        [[4.5, 2.0], [43.0, 3.0]],
    )


@check.of("gibbs_sweep")
def _gibbs_sweep(f: Function) -> None:
    def sweep(state: Any, rng: np.random.Generator) -> Any:
        beta, variances = parts(f(*map(np.copy, state), *nights, rng), 2)
        return numbers(beta, (2,), "beta"), numbers(variances, (2,), "the pair of variances")

    nights, rng, start = five_nights(), np.random.default_rng(1), ([10.0, 2], [2.0, 20])
    fresh(lambda rng: sweep(start, rng))
    states = [sweep(start, rng)]
    for _ in range(1000):
        require(np.all(states[-1][1] > 0), "a variance must be positive.")
        states.append(sweep(states[-1], rng))
    betas, variances = np.array(states).transpose(1, 0, 2)
    require(
        np.all(np.diff(states, axis=0) != 0),
        "something stayed the same through a sweep. Draw all of beta and both variances, and do "
        "not use a conditional mean in place of a draw.",
    )
    near(
        "over 1,000 sweeps on five nights, the sd of each log variance",
        np.log(variances).std(axis=0),
        [0.65, 0.64],
        within=0.2,
        otherwise="Is each variance drawn from the inverse gamma of Task 2?",
    )
    near(
        "over 1,000 sweeps on five nights, the mean of each log variance",
        np.log(variances).mean(axis=0),
        [0.40, 2.78],
        within=0.25,
        otherwise="Do Tasks 1 and 2 pass, and does each draw follow just the distribution that "
        "they describe?",
    )
    near(
        "over 1,000 sweeps on five nights, the correlation of intercept and slope",
        np.corrcoef(betas.T)[0, 1],
        -0.75,
        within=0.17,
        otherwise="Do your draws of beta have the whole covariance matrix of Task 1?",
    )
    # Ranks keep a few wild draws from deciding the correlation.
    misfit = np.sum((nights[1] - betas @ nights[0].T)[:, :3] ** 2, axis=1)
    ranks = np.argsort(np.argsort([misfit, variances[:, 0]]))
    require(
        np.corrcoef(ranks[0], ranks[1])[0, 1] > 0.2,
        "a beta that fits badly should come with a large variance, but yours are hardly related. "
        "Does the second update use the value that the first has just drawn?",
    )


def tug_of_war() -> tuple[Any, ...]:
    """A start, nights, and a firm prior so far from them that the chain has almost no noise."""
    rain = np.array([0, 0, 1, 1])
    prior = {"b0": np.zeros(2), "sd0": np.array([36.0, 72]), "a0": 1e8, "d0": 1e8}
    start = np.array([242424.0, 484848]), np.array([90.0, 180]) ** 2
    return *start, np.eye(2)[rain], 1e6 * (1 + rain), rain, prior


@check.of("sample_posterior")
def _sample_posterior(f: Function) -> None:
    def dry_sds(n_warmup: int, n_draws: int, rng: np.random.Generator) -> Any:
        betas, sigmas = parts(f(*tug_of_war(), n_warmup, n_draws, rng), 2)
        numbers(betas, (n_draws, 2), "betas")
        return numbers(sigmas, (n_draws, 2), "sigmas")[:, 0]

    rng, sds = np.random.default_rng(1), [90, 75.76, 68.9, 64.69, 61.76, 59.55, 57.78, 56.3]
    runs = np.array([dry_sds(2, 4, rng) for _ in range(8)])
    # Sweeps in a random order do not always move this chain on, so they cannot be counted.
    if not 1 < np.ptp(runs, axis=0).max() < 15 or runs.max() > sds[1]:
        near(
            "for a chain whose dry sd goes from 90 to 75.8, 68.9, 64.7 and so on, with 2 warm-up "
            "sweeps and 4 draws, the first column of sigmas",
            runs[0],
            sds[3:7],
            within=0.2,
            hints={
                "The warm-up's sweeps are kept.": sds[1:5],
                "Each is one sweep too early. Sweep first, and then store the state.": sds[2:6],
                "One sweep too many is discarded.": sds[4:8],
                "Each sweep must start from the last one's result.": sds[1],
                "The chain stops advancing after the warm-up.": sds[3],
            },
            otherwise="Does Task 3 pass, and do you store sds rather than variances?",
        )
    fresh(lambda rng: dry_sds(0, 3, rng).tolist())


@check.of("night_parameters")
def _night_parameters(f: Function) -> None:
    X, _, rain, _ = five_nights()
    mu, sd = parts(f(np.array([[10.0, 1], [20, -1]]), np.array([[2.0, 5], [4, 7]]), X, rain), 2)
    near("for the lines 10 + x and 20 - x, mu", mu, [range(10, 15), range(20, 15, -1)])
    near(
        "for sigmas (2, 5) and (4, 7), and three dry nights followed by two rainy ones, sd",
        sd,
        [[2, 2, 2, 5, 5], [4, 4, 4, 7, 7]],
        hints={
            SWAPPED: [[5, 5, 5, 2, 2], [7, 7, 7, 4, 4]],
            "Each draw keeps its own sds.": [3, 3, 3, 6, 6],
        },
    )


@check.of("replicated_gaps")
def _replicated_gaps(f: Function) -> None:
    rain, rng = np.array([0, 0, 0, 1, 1]), np.random.default_rng(1)
    mu = np.array([[1.0, 2, 3, 10, 20], [0, 10, 20, 5, 5]])
    near(
        "with almost no noise, for dry nights 1, 2, 3 and rainy nights 10, 20, the gap",
        numbers(f(mu.copy(), np.full((2, 5), 1e-7), rain, rng), (2,))[0],
        6.07107,
        hints={
            "Divide by n_g - 1 for a group of n_g nights.": 4.1835,
            "Take rainy minus dry.": -6.07107,
        },
        otherwise="The sds of those two groups are 1 and 7.071.",
    )
    sd = np.tile([1.0, 1, 1, 10, 10], (1000, 1))
    near(
        "with equal means, a dry sd of 1 and a rainy sd of 10, the mean gap",
        numbers(f(np.zeros(sd.shape), sd, rain, rng), (1000,)).mean(),
        7.09,
        within=1.1,
        otherwise="Does every night get normal noise of its own, with its own sd as the scale?",
    )
    fresh(lambda rng: f(mu.copy(), np.ones((2, 5)), rain, rng))


def three_draws() -> tuple[Any, Any]:
    """mu and sd for four nights that share one forecast."""
    return np.outer([-2.0, 0, 2], np.ones(4)), np.outer([1.0, 1, 3], np.ones(4))


@check.of("log_densities")
def _log_densities(f: Function) -> None:
    near(
        "for the draws N(-2, 1), N(0, 1) and N(2, 9), the log density at 0",
        numbers(f(np.arange(4.0), *three_draws()), (4,))[0],
        -1.67947,
        hints={
            "Average the densities first, and take the log last.": -2.02588,
            "That is the log of their sum: divide by the number of draws.": -0.58086,
        },
        otherwise="The three densities are 0.0540, 0.3989 and 0.1065.",
    )
    with np.errstate(divide="ignore"):
        far = f(np.full(4, 152.0), *three_draws())
    require(
        np.all(np.isfinite(far)),
        "50 sds out the densities round to 0, and your log is not finite. Average them without "
        "leaving the log scale.",
    )
    near("for the same draws, the log density at 152", far, [-1253.11616] * 4)
    with np.errstate(divide="ignore"):
        mixed = f(np.array([0.0, 0, 0, 152]), *three_draws())
    require(
        np.allclose(np.ravel(mixed), [-1.67947] * 3 + [-1253.11616]),
        "the nights at 0 and at 152 are right on their own, but not side by side. Each night's "
        "result must depend on its own column alone.",
    )


@check.of("covered")
def _covered(f: Function) -> None:
    near(
        "for four nights whose u is 0.01, 0.07, 0.93 and 0.97, the result at level 0.9",
        f(np.array([-4.1, -3.0, 4.4, 6.0]), *three_draws(), 0.9),
        [0, 1, 1, 0],
        otherwise="Average the draws' probabilities to get u, and leave 5% in each tail.",
    )
