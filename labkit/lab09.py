"""Lab 9's self-checks, its estimate of autocovariances, and its sampler for two modes."""

import math
from typing import Any

import numpy as np

from labkit.design import Array
from labkit.selfcheck import Function, SelfChecks, entries, fresh, near, numbers, parts, require

check = SelfChecks()

MODE = 8.0


def autocovariances(chains: Array) -> Array:
    """gamma_0, gamma_1, ... from (chain, draw), for as long as pairs of lags stay positive.

    A reversible chain's pairs are all positive, so the first that is not is noise (Geyer 1992).
    Draws are centred on the mean of all the chains, so chains that disagree look dependent.
    """
    n = chains.shape[1]
    power = np.abs(np.fft.rfft(chains - chains.mean(), 2 * n)) ** 2
    gamma = np.fft.irfft(power.mean(axis=0))[: n - n % 2] / n
    usable = np.logical_and.accumulate(gamma[::2] + gamma[1::2] > 0)
    return np.asarray(gamma[: max(2 * int(usable.sum()), 1)])


def two_mode_sweep(state: Array, rng: np.random.Generator) -> Array:
    """One Metropolis step, of at most 3, for an equal mixture of N(-8, 1) and N(8, 1)."""

    def log_density(x: float) -> float:
        return -((abs(x) - MODE) ** 2) / 2 + math.log1p(math.exp(-2 * MODE * abs(x)))

    current = float(state[0])
    proposal = current + 6 * rng.random() - 3
    accept = log_density(current) - log_density(proposal) < rng.standard_exponential()
    return np.array([proposal if accept else current])


def unequal_groups() -> list[Array]:
    return [np.array([0.0, 2]), np.array([3.0, 5, 10])]


def other_prior() -> dict[str, float]:
    """Unlike the notebook's, it has no zero and no equal entries to hide a mistake behind."""
    return {"m0": 8.0, "v0": 4.0, "a_sigma": 2.0, "b_sigma": 3.0, "a_tau": 5.0, "b_tau": 7.0}


@check.of("theta_conditional")
def _theta_conditional(f: Function) -> None:
    means, variances = parts(f(3.0, 2.0, 4.0, unequal_groups()), 2)
    near(
        "for groups of 2 and 3 with lam = 2 and omega = 4, the pair of variances",
        variances,
        [0.125, 0.1],
        hints={
            "Those are the precisions.": [8, 10],
            "A group's average has n times the precision of one observation.": [1 / 6, 1 / 6],
            "Use each group's own size, not the total.": [1 / 14, 1 / 14],
        },
    )
    near("for the groups (0, 2) and (3, 5, 10) with mu = 3, the pair of means", means, [2, 4.8])


@check.of("mu_conditional")
def _mu_conditional(f: Function) -> None:
    near(
        "for theta = (1, 3), omega = 0.5, m0 = 8 and v0 = 4, (mean, variance)",
        f(np.array([1.0, 3]), 0.5, other_prior()),
        [3.2, 0.8],
        hints={
            "The second is the precision.": [3.2, 1.25],
            "The prior mean m0 is missing.": [1.6, 0.8],
            "v0 is already a variance.": [40 / 17, 16 / 17],
        },
    )


@check.of("precision_conditionals")
def _precision_conditionals(f: Function) -> None:
    for_lam, for_omega = parts(f(np.array([2.0, 5]), 1.0, unequal_groups(), other_prior()), 2)
    near(
        "for the groups (0, 2) and (3, 5, 10), theta = (2, 5) and a Gamma(2, 3) prior, lam's pair",
        for_lam,
        [4.5, 19.5],
        hints={
            "The rate takes half of the sum of squares.": [4.5, 36],
            "Measure from theta, not from each group's average.": [4.5, 17],
            "Return lam's shape and rate first, and then omega's.": [6, 15.5],
            "That is the scale: return the rate.": [4.5, 1 / 19.5],
        },
    )
    near(
        "for theta = (2, 5), mu = 1 and a Gamma(5, 7) prior, omega's pair",
        for_omega,
        [6, 15.5],
        hints={
            "Measure from mu, not from the average of theta.": [6, 9.25],
            "omega's shape counts groups, not observations.": [7.5, 15.5],
        },
    )


@check.of("gibbs_sweep")
def _gibbs_sweep(f: Function) -> None:
    # The notebook's example in tenths, so that a variance cannot pass for an sd.
    groups = [np.array([0.0, 0.2]), np.array([0.3, 0.5])]
    prior = {"m0": 0.0, "v0": 0.04, "a_sigma": 2.0, "b_sigma": 0.02, "a_tau": 2.0, "b_tau": 0.02}

    def sweep(state: Array, rng: np.random.Generator) -> Array:
        theta, *rest = parts(f(state[:2].copy(), *state[2:], groups, prior, rng), 4)
        others = [numbers(part, (), "each of mu, lam and omega") for part in rest]
        new = np.append(numbers(theta, (2,), "theta"), others)
        require(new[3] > 0 and new[4] > 0, "lam and omega must be positive.")
        return new

    rng, states = np.random.default_rng(1), [np.array([0.1, 0.3, 0.2, 100, 100])]
    fresh(lambda rng: sweep(states[0], rng))
    for _ in range(1500):
        states.append(sweep(states[-1], rng))
    draws = np.array(states[1:]) * [10, 10, 10, 0.01, 0.01]
    require(
        np.all(np.diff(draws, axis=0) != 0),
        "something stayed the same through a sweep. Draw every unknown, and do not use a "
        "conditional mean in place of a draw.",
    )
    effects = draws[:, :2] - draws[:, 2:3]
    require(
        effects.sum(axis=1).std() > 1e-6,
        "the effects theta - mu always sum to zero. This model has no such constraint.",
    )
    near(
        "over 1,500 sweeps on the example, the mean of (lam, omega)",
        draws[:, 3:].mean(axis=0),
        [0.70, 0.87],
        within=0.15,
        otherwise="Do Tasks 1 to 3 pass? Does NumPy's gamma get 1 / rate, and its normal an sd?",
    )
    near(
        "over 1,500 sweeps on the example, the sd of (theta1, theta2, mu)",
        draws[:, :3].std(axis=0),
        [0.88, 0.97, 1.06],
        within=0.22,
        otherwise="Does each normal get an sd as its scale, and not a variance?",
    )
    spread = np.log(2 + np.sum(effects**2, axis=1) / 2)
    require(
        np.corrcoef(draws[:, :2].sum(axis=1), draws[:, 2])[0, 1] > 0.3
        and np.corrcoef(spread, np.log(draws[:, 4]))[0, 1] < -0.42,
        "each unknown looks right alone, but they are too weakly related. Is every conditional "
        "worked out just before its draw, from the newest values?",
    )


@check.of("run_chains")
def _run_chains(f: Function) -> None:
    def add_one(state: Array, rng: np.random.Generator) -> Array:
        return np.asarray(state) + 1

    def shake(state: Array, rng: np.random.Generator) -> Array:
        return np.asarray(state) + rng.standard_normal(2)

    rng = np.random.default_rng(1)
    kept = numbers(f(add_one, np.array([[0.0, 10], [100, 110]]), 4, 3, rng), (2, 3, 2))
    near(
        "if each sweep adds 1, with starts 0 and 100, 4 warm-up sweeps and 3 draws, the result",
        kept[..., 0],
        [[5, 6, 7], [105, 106, 107]],
        hints={
            "Those are the warm-up's states.": [[1, 2, 3], [101, 102, 103]],
            "Each sweep must start from the last one's result.": [[1, 1, 1], [101, 101, 101]],
            "Each chain must begin at its own start.": [[5, 6, 7], [12, 13, 14]],
            "Sweep first, and then store the state.": [[4, 5, 6], [104, 105, 106]],
            "One sweep too many is discarded.": [[6, 7, 8], [106, 107, 108]],
        },
    )
    first, second = numbers(f(shake, np.zeros((2, 2)), 0, 3, rng), (2, 3, 2))
    require(np.all(first != second), "two chains used the same random numbers.")
    fresh(lambda rng: f(shake, np.zeros((2, 2)), 0, 3, rng))


@check.of("monte_carlo_error")
def _monte_carlo_error(f: Function) -> None:
    def result(n_draws: int) -> list[Any]:
        names = ["long_run_variance", "ess", "mcse", "exact_se"]
        return entries(f(np.array([4.0, 3, 2, 1]), n_draws), names)

    long_run, ess, mcse, exact_se = result(100)
    near(
        "for gamma = (4, 3, 2, 1), the long-run variance",
        long_run,
        16,
        hints={"Every lag but 0 counts twice.": 10, "Lag 0 counts only once.": 24},
    )
    near("for gamma = (4, 3, 2, 1) and 100 draws, the ESS", ess, 25)
    near(
        "for gamma = (4, 3, 2, 1) and 100 draws, the MCSE",
        mcse,
        0.4,
        hints={"That is the posterior sd.": 2, "That treats the draws as independent.": 0.2},
    )
    near("for gamma = (4, 3, 2, 1) and 100 draws, the exact standard error", exact_se, 0.39749)
    near(
        "for gamma = (4, 3, 2, 1) and 2 draws, the exact standard error",
        result(2)[3],
        1.87083,
        otherwise="Two draws hold no pair that is more than one step apart.",
    )
    near(
        "for gamma = (4, 3, 2, 1) and 2 draws, the long-run variance",
        result(2)[0],
        16,
        otherwise="It does not depend on the number of draws.",
    )


@check.of("split_rhat")
def _split_rhat(f: Function) -> None:
    near(
        "for the chains (1, 2, 3, 4, 5, 6) and (2, 3, 4, 5, 6, 7), R-hat",
        f(np.array([np.arange(1.0, 7), np.arange(2.0, 8)])),
        2,
        hints={
            "Cut each chain into its first and second half.": 0.98802,
            "Divide each variance by one less than the number of values.": 2.10159,
            "Take the square root.": 4,
        },
        otherwise="The halves have means 2, 5, 3 and 6, and each has variance 1.",
    )


@check.of("rank_rhat")
def _rank_rhat(f: Function) -> None:
    near(
        "for two chains of six draws that sit apart and have ties, R-hat",
        f(np.array([[1.0, 3, 2, 4, 3, 1], [4, 3, 9, 4, 30, 5]])),
        1.39425,
        hints={
            "Rank the draws of all the chains together.": 0.9032,
            "Equal draws share their average rank.": 1.68943,
        },
        otherwise="Does Task 7 pass? The two smallest draws share rank 1.5, and score -1.33.",
    )
    near(
        "for a wide chain and a narrow one with the same centre, R-hat",
        f(np.array([[-9.0, 8, 40, -7, 12, -6], [-1, 2, 0, 1, -2, 3]])),
        1.78481,
        hints={
            "Repeat it on the folded draws, and take the larger value.": 0.84062,
            "Fold about the median, not the mean.": 1.49813,
            "Fold about the median of all the draws, not each chain's own.": 1.73102,
            "Fold the original draws first, and then rank them.": 1.77701,
        },
    )
