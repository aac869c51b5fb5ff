"""Lab 8's self-checks."""

import numpy as np

from labkit.datasets import load_delivery
from labkit.design import Array
from labkit.selfcheck import Function, SelfChecks, fresh, near, numbers, parts, require

check = SelfChecks()

LOGLIK = np.log([0.1, 0.2, 0.4])
# The weights 1, 2, ..., 21, 24, 28, 35, 50, 80, 90, with the largest at positions 3 to 8.
RATIOS = np.array([3, 2, 1, 90, 80, 50, 35, 28, 24, *range(21, 3, -1)], dtype=float)
TWO_DAYS = -np.log(np.column_stack([RATIOS, np.arange(1, 28) ** 2]))
SCORES, SHAPES = np.array([-2.98032, -5.55345]), np.array([0.35047, 0.06007])


@check.of("exact_loo")
def _exact_loo(f: Function) -> None:
    near(
        "for the first three days and the linear model, the scores",
        f(load_delivery().head(3), "linear"),
        [-6.05668, -8.67299, -6.15573],
        hints={
            "Those come from a fit that has seen the day.": [-5.3377, -5.62922, -5.44909],
            "Those come from a normal, not from the Student-t.": [-6.09484, -8.69928, -6.07951],
            "Those are densities: take logs.": [0.00234, 0.00017, 0.00212],
            "Keep the later days in the fit too.": [-5.83739, -8.00709, -6.15573],
            "Pass the `model` argument on to `fit`.": [-6.0495, -8.48211, -6.06011],
        },
    )


@check.of("raw_weights")
def _raw_weights(f: Function) -> None:
    weights = np.array([4, 2, 1]) / 7
    near(
        "for likelihoods 0.1, 0.2 and 0.4, the weights",
        f(LOGLIK.copy()),
        weights,
        hints={
            "Divide by the likelihood: the worst fit gets the most weight.": weights[::-1],
            "Those are the logs, normalised. Leave the log scale first.": LOGLIK / LOGLIK.sum(),
        },
        otherwise="They are in the ratio 10 : 5 : 2.5, and sum to 1.",
    )
    with np.errstate(all="ignore"):
        shifted = [f(LOGLIK + level) for level in (-1000, 1000)]
    require(
        np.allclose(np.ravel(shifted), np.tile(weights, 2)),
        "moving every log likelihood by 1000 should change nothing, but it does. Shift the logs "
        "back near 0 before you exponentiate.",
    )


@check.of("simulate_left_out")
def _simulate_left_out(f: Function) -> None:
    def simulate(count: int, rng: np.random.Generator) -> Array:
        mu, sigma, weights = np.array([[300.0, 700.0], [10.0, 30.0], [0.2, 0.8]])
        return numbers(f(mu, sigma, weights, count, rng), (count,))

    orders = simulate(2500, np.random.default_rng(1))
    low, high = orders[orders < 450], orders[orders >= 450]
    require(
        len(np.unique(orders)) > 2400,
        "many outcomes are exactly equal. Each needs new noise of its own, and no rounding.",
    )
    sure = f(
        np.array([300.0, 700.0]), np.ones(2), np.array([0.0, 1.0]), 40, np.random.default_rng(1)
    )
    require(
        not np.any(np.abs(np.asarray(sure, float) - 300) < 10),
        "a draw with weight 0 was picked. Pick the draws with the weights as their probabilities.",
    )
    near(
        "for mu = [300, 700], sigma = [10, 30] and weights [0.2, 0.8], the share below 450",
        len(low) / len(orders),
        0.2,
        within=0.045,
        otherwise="Each outcome has the mean and the sd (not the variance) of one picked draw.",
    )
    near(
        "for sigma = [10, 30], the sds of the low outcomes and of the high ones",
        [low.std(), high.std()],
        [10, 30],
        within=3,
        otherwise="Each outcome has the sd of the draw that gave its mean.",
    )
    fresh(lambda rng: simulate(5, rng))


@check.of("weighted_log_density")
def _weighted_log_density(f: Function) -> None:
    weights, exact = np.array([0.5, 0.3, 0.2]), np.log(0.19)
    near(
        "for likelihoods 0.1, 0.2, 0.4 and weights 0.5, 0.3, 0.2, the result",
        f(LOGLIK.copy(), weights.copy()),
        exact,
        hints={
            "That is the mean of the logs. Average first, and take the log last.": -1.81738,
            "That gives every draw the same weight.": -1.45529,
            "The weights already sum to 1, so do not divide by their number.": -2.75934,
            "That uses the raw weights. Use the ones that are passed in.": -1.76359,
        },
        otherwise="The weighted mean of the likelihoods is 0.19.",
    )
    with np.errstate(all="ignore"):
        shifted = [f(LOGLIK + level, weights.copy()) - level for level in (-1000, 1000)]
    require(
        np.allclose(shifted, exact),
        "moving every log likelihood by 1000 should move the result by 1000, but it does not. "
        "Stay on the log scale: in floating point exp(-1000) is 0, and exp(1000) is infinite.",
    )


@check.of("fit_tail")
def _fit_tail(f: Function) -> None:
    length, cutoff, k, scale = parts(f(RATIOS.copy()), 4)
    near("for 27 weights, M", length, 6, otherwise="27 / 5 is 5.4, which is rounded up.")
    near(
        "for 401 weights, M",
        parts(f(np.arange(1.0, 402) ** 2), 4)[0],
        61,
        otherwise="Take the smaller of 401 / 5 and three times the root of 401, and round up.",
    )
    near(
        "for 27 weights that end 20, 21, 24, 28, 35, 50, 80, 90 when sorted, the cutoff",
        cutoff,
        21,
        otherwise="It is the largest weight that is not among the top six.",
    )
    near(
        "for the same weights, k and the scale",
        [k, scale],
        [SHAPES[0], 27.67677],
        otherwise="The excesses over the cutoff are 3, 7, 14, 29, 59 and 69.",
    )


@check.of("smooth_weights")
def _smooth_weights(f: Function) -> None:
    result, k = parts(f(RATIOS / RATIOS.sum()), 2)
    smoothed = numbers(result, RATIOS.shape, "the first item")
    near("the sum of the smoothed weights", smoothed.sum(), 1, otherwise="Normalise last.")
    outside = np.delete(smoothed / RATIOS, range(3, 9))
    require(
        outside[0] > 0 and np.allclose(outside, outside[0]),
        "the weights outside the tail should keep their positions and their proportions.",
    )
    near(
        "on the scale where the tail is 90, 80, 50, 35, 28, 24 and the cutoff 21, the new tail",
        smoothed[3:9] / outside[0],
        [90, 70.4, 49.36, 37.42, 29.38, 23.45],
        within=0.02,
        hints={
            "Truncate at the largest raw weight.": [130.69, 70.4, 49.36, 37.42, 29.38, 23.45],
            "Add the cutoff back.": [90, 49.4, 28.36, 16.42, 8.38, 2.45],
            "The largest weight gets the largest quantile.": [23.45, 29.38, 37.42, 49.36, 70.4, 90],
        },
        otherwise="The levels u are 1/12, 3/12, ..., 11/12.",
    )
    near("for these weights, k", k, SHAPES[0])


@check.of("psis_loo")
def _psis_loo(f: Function) -> None:
    scores, k = parts(f(TWO_DAYS.copy()), 2)
    near(
        "for an example with 27 draws and 2 days, the scores",
        numbers(scores, (2,), "the first item"),
        SCORES,
        hints={
            "Those come from the raw weights, not the smoothed ones.": [-2.99202, -5.54778],
            "Return the scores first and k second.": SHAPES,
            "Those weights count each day twice instead of removing it.": [-0.8713, -0.63754],
        },
    )
    near("for the same example, k", k, SHAPES)


@check.of("repeat_psis")
def _repeat_psis(f: Function) -> None:
    shifts: list[float] = []

    def draw_loglik(n_draws: int, rng: np.random.Generator) -> Array:
        # Shifting a log likelihood shifts its score alike, and leaves k as it is.
        new = rng.uniform(1, 2, -(-n_draws // 27))
        shifts.extend(new)
        return np.vstack([TWO_DAYS - shift for shift in new])[:n_draws]

    k, errors = parts(f(draw_loglik, SCORES.copy(), 27, 3, np.random.default_rng(1)), 2)
    near("for 3 repeats of an example with 2 days, k", k, np.tile(SHAPES, (3, 1)))
    require(
        len(shifts) in (3, 4),
        f"3 repeats need 3 new sets of draws, but {len(shifts)} were asked for. Each repeat takes "
        "one set, and gets both k and the errors from it.",
    )
    expected = -np.column_stack([shifts[-3:]] * 2)
    near(
        "for the same example, the errors",
        errors,
        expected,
        hints={"An error is the estimate minus the exact score, with its sign.": -expected},
    )
    fresh(lambda rng: np.ravel(f(draw_loglik, SCORES.copy(), 27, 1, rng)[1]))
