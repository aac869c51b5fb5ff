"""Lab 10's self-checks, and its measure of the weights' tail."""

from typing import Any

import numpy as np
from scipy import special

from labkit.design import Array
from labkit.pareto import fit_pareto
from labkit.selfcheck import Function, SelfChecks, fresh, near, numbers, parts, require

check = SelfChecks()


def pareto_k(log_weights: Array) -> float:
    """The shape of a Pareto fit to the largest tenth of the weights."""
    largest = np.sort(log_weights)[-(len(log_weights) // 10) - 1 :]
    return fit_pareto(np.expm1(largest[1:] - largest[0]))[0]


@check.of("draw_weighted")
def _draw_weighted(f: Function) -> None:
    def same_as_proposal(theta: Any) -> Any:
        return -((theta - 5) ** 2) / 8

    def draw(log_target: Function, count: int, rng: np.random.Generator) -> list[Any]:
        both = parts(f(log_target, 5.0, 2.0, count, rng), 2)
        return [numbers(item, (count,), "each of the two items") for item in both]

    theta, log_weights = draw(same_as_proposal, 1000, np.random.default_rng(1))
    near(
        "for a proposal with mean 5 and sd 2, the draws' mean and sd",
        [theta.mean(), theta.std()],
        [5, 2],
        within=0.35,
        otherwise="Does the normal get `mean` as its centre, and `sd` itself as its scale?",
    )
    require(
        np.ptp(log_weights) < 1e-6,
        "when the target has the proposal's shape, all weights should be equal, but yours differ. "
        "A log weight is the log target minus the proposal's log density.",
    )
    theta, log_weights = draw(lambda x: same_as_proposal(x) + x, 5, np.random.default_rng(1))
    require(
        np.ptp(log_weights - theta) < 1e-6,
        "when the target is exp(theta) times the proposal, the log weights should be theta plus a "
        "constant. Check which density is on top, and that you return logs.",
    )

    def only_above_5(theta: Any) -> Any:
        return np.where(np.greater(theta, 5), -1000.0, -np.inf)[()]

    with np.errstate(all="ignore"):
        theta, log_weights = map(np.ravel, f(only_above_5, 5.0, 2.0, 40, np.random.default_rng(1)))
    require(
        len(theta) == len(log_weights) == 40
        and np.all(np.where(theta > 5, np.isfinite(log_weights), log_weights == -np.inf)),
        "when the log target is -1000 above 5 and -inf below, all the draws should come back, "
        "with finite log weights above 5 and -inf below.",
    )
    fresh(lambda rng: draw(same_as_proposal, 5, rng))


@check.of("importance_summary")
def _importance_summary(f: Function) -> None:
    values, log_weights = np.array([1.0, 2.0, 4.0]), np.log([1.0, 3.0, 4.0])
    estimate, se, ess = parts(f(values.copy(), log_weights.copy()), 3)
    near(
        "for values 1, 2, 4 and weights 1, 3, 4, the estimate",
        estimate,
        2.875,
        otherwise="The normalised weights are 1/8, 3/8 and 4/8.",
    )
    near(
        "for the same example, the standard error",
        se,
        0.69210,
        hints={
            "That is the variance.": 0.47900,
            "That is the posterior sd: square the weights too.": 1.16592,
            "That treats the weighted draws as three equal ones.": 0.67315,
        },
    )
    near("for the same example, the ESS", ess, 64 / 26)

    def unchanged(values: Any, log_weights: Any) -> bool:
        with np.errstate(all="ignore"):
            return np.allclose(
                np.ravel(list(f(values, log_weights))), np.ravel([estimate, se, ess])
            )

    require(
        all(unchanged(values.copy(), log_weights + level) for level in (-1000, 1000)),
        "moving every log weight by 1000 should change nothing, but it does. Is the largest log "
        "weight shifted to 0 before you exponentiate?",
    )
    require(
        unchanged(np.append(values, 9), np.append(log_weights, -np.inf)),
        "a draw whose log weight is -inf has weight 0, so adding one should change nothing, but "
        "it does.",
    )


@check.of("ess_share")
def _ess_share(f: Function) -> None:
    near("for equal sds, the share", f(3.0, 3.0), 1)
    with np.errstate(all="ignore"):
        near(
            "for target sd 1 and proposal sd 2, the share",
            f(1.0, 2.0),
            0.66144,
            hints={
                "That is E[w²] itself: return one over it.": 1.51186,
                "The exponents hold variances, so square the sds.": 0.86603,
                "It is a narrow proposal that is dangerous, not a wide one.": 0,
            },
        )
        near(
            "for target sd 1 and proposal sd 0.8, the share",
            f(1.0, 0.8),
            0.82680,
            otherwise="A slightly narrow proposal still has c > 0.",
        )
        require(
            f(1.0, 0.6) == 0,
            "for target sd 1 and proposal sd 0.6, c is negative and the integral is infinite, so "
            "the share should be 0.",
        )


@check.of("laplace")
def _laplace(f: Function) -> None:
    mode, variance = parts(f(lambda x: 4 * np.log(np.maximum(x, 1e-300)) - x, 0.0, 30.0), 2)
    near(
        "for the log density 4 log(x) - x between 0 and 30, the mode",
        mode,
        4,
        within=0.04,
        hints={"That is the density's mean, not its peak.": 5},
        otherwise="Does your search look for the highest point? An optimiser finds the lowest.",
    )
    near(
        "for the same density, the variance",
        variance,
        4,
        within=0.08,
        hints={
            "That is the curvature, which is a precision.": 0.25,
            "That is the sd.": 2,
            "The second derivative is negative at a peak.": -4,
        },
        otherwise="The second derivative at the mode is -0.25.",
    )

    def narrow(p: Any) -> Any:
        return special.xlogy(90, np.clip(p, 0, 1)) + special.xlogy(10, np.clip(1 - p, 0, 1))

    mode, variance = (numbers(item) for item in parts(f(narrow, 0.0, 1.0), 2))
    require(
        abs(mode - 0.9) <= 0.0006 and abs(variance / 0.0009 - 1) <= 0.02,
        "for 90 log(p) + 10 log(1 - p) between 0 and 1, the mode is 0.9 and the variance 0.0009, "
        f"but yours are {mode:.5g} and {variance:.5g}. The search must cope with -inf at the "
        "ends, and the step must be much smaller than the peak's width.",
    )


@check.of("logit_log_density")
def _logit_log_density(f: Function) -> None:
    near(
        "for the density 2p, at the log odds of p = 0.8, the result",
        f(lambda p: np.log(2 * p), np.log(4)),
        np.log(0.256),
        hints={
            "That is the log density of p: the Jacobian is missing.": np.log(1.6),
            "That uses du/dp, which is upside down.": np.log(10),
            "On the log scale, add the log of the Jacobian.": np.log(1.6) + 0.16,
        },
        otherwise="There the density of p is 1.6, and dp/du is 0.16.",
    )


@check.of("total_variation")
def _total_variation(f: Function) -> None:
    exact, approximate = np.repeat([[1.0, 1.0], [1.2, 0.4]], 2000, axis=1)
    near(
        "for a uniform density on (0, 1), against 1.2 on its left half and 0.4 on its right, TV",
        f(exact, approximate, 1 / 4000),
        0.3,
        within=0.001,
        hints={
            "The approximation has 0.2 of its mass outside the grid, and that counts.": 0.2,
            "Halve the integral.": 0.6,
            "Do not rescale the approximation: its missing mass lies outside the grid.": 0.25,
        },
        otherwise="The gaps integrate to 0.4 inside the grid, and to 0.2 outside it.",
    )


@check.of("credible_interval")
def _credible_interval(f: Function) -> None:
    near(
        "for 6 successes in 8, upper = 1 and level 0.95, the interval",
        f(6, 8, 1.0, 0.95),
        [0.39026, 0.89074],
        within=2e-4,
        hints={"Each tail holds half of what the interval leaves out.": [0.43563, 0.86492]},
        otherwise="With nothing cut off, the posterior is Beta(8, 4).",
    )
    near(
        "for 6 successes in 8, upper = 0.5 and level 0.8, the interval",
        f(6, 8, 0.5, 0.8),
        [0.34596, 0.49088],
        within=2e-4,
        otherwise="Only 0.1133 of Beta(8, 4) lies below 0.5. The ends are the points with 10% and "
        "90% of that remaining mass below them.",
    )


@check.of("coverage")
def _coverage(f: Function) -> None:
    def simulate(upper: float, count: int, rng: np.random.Generator) -> float:
        return float(numbers(f(0.7, 3, upper, 0.5, count, rng)))

    rng = np.random.default_rng(1)
    share = simulate(1.0, 7, rng)
    require(
        np.isclose(7 * share, round(7 * share)),
        f"7 simulated experiments give a share that is a multiple of 1/7. Yours is {share:.4g}.",
    )
    near(
        "for true_p = 0.7, 3 trials, upper = 1 and level 0.5, the coverage",
        simulate(1.0, 800, rng),
        0.784,
        within=0.075,
        otherwise="The intervals for 2 and for 3 successes hold 0.7, and the others do not.",
    )
    near(
        "for true_p = 0.7 and upper = 0.5, the coverage",
        simulate(0.5, 20, rng),
        0,
        otherwise="No interval can reach above `upper`.",
    )
    fresh(lambda rng: simulate(1.0, 40, rng))
