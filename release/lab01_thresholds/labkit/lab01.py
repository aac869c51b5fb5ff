"""Lab 1's self-checks and figures."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from labkit.design import Array
from labkit.plotting import BLUE, GREY, ORANGE, RED, panels
from labkit.selfcheck import Function, SelfChecks, entries, fresh, hint_from, near, numbers, require

check = SelfChecks()

# Three draws that are easy to follow by hand.
MU = np.array([680.0, 700.0, 790.0])
SIGMA = np.array([20.0, 50.0, 90.0])
THRESHOLD = 720.0
# What each mistake gives at three thresholds. At one alone, several would look alike.
PROBES = 680.0, THRESHOLD, 800.0
WRONG_TAILS = {
    "That is the chance of staying below the threshold.": [0.31846, 0.61701, 0.8405],
    "That uses the average of mu in every draw: keep each draw's own.": [0.82557, 0.53584, 0.0866],
    "That uses the average of sigma in every draw: keep each draw's own.": [
        0.70886,
        0.49526,
        0.15609,
    ],
    "That plugs in the averages of mu and sigma: keep each draw's own pair.": [
        0.79175,
        0.52492,
        0.07529,
    ],
    "That uses sigma squared as the scale: NumPy and SciPy take the sd.": [
        0.50287,
        0.48681,
        0.45521,
    ],
    "That is the share of means above the threshold: the night's noise is missing.": [
        2 / 3,
        1 / 3,
        0,
    ],
}


@check.of("simulate_orders")
def _simulate_orders(f: Function) -> None:
    numbers(f(MU.copy(), SIGMA.copy(), np.random.default_rng(1)), MU.shape)
    mu, sigma = np.tile(MU, 2000), np.tile(SIGMA, 2000)
    orders = numbers(f(mu, sigma, np.random.default_rng(1)), (6000,)).reshape(-1, 3)
    hints = {
        "Each draw needs noise of its own.": np.zeros(3),
        "Use each draw's own sigma, not their average.": np.full(3, SIGMA.mean()),
        "The scale of a normal in NumPy is its sd, not its variance.": SIGMA**2,
    }
    near(
        f"with sigma = {SIGMA}, the sd of each draw's orders",
        orders.std(axis=0),
        SIGMA,
        within=8,
        otherwise=hint_from(lambda: orders.std(axis=0), hints, rtol=0.06, atol=1e-6),
    )
    near(f"with mu = {MU}, the mean of each draw's orders", orders.mean(axis=0), MU, within=11)
    require(np.any(orders % 1), "every night is a whole number. Do not round.")
    fresh(lambda rng: f(MU.copy(), SIGMA.copy(), rng))


def _uses_threshold(estimate: Callable[[float], object]) -> None:
    low, high = numbers(estimate(-1000.0)), numbers(estimate(3000.0))
    require(
        low != high,
        "thresholds far below and far above every night give the same result. It should depend "
        "on the argument `threshold`.",
    )


@check.of("simulated_exceedance")
def _simulated_exceedance(f: Function) -> None:
    def share(copies: int, threshold: float) -> float:
        mu, sigma = np.tile(MU, copies), np.tile(SIGMA, copies)
        return float(numbers(f(mu, sigma, threshold, np.random.default_rng(1))))

    few = share(1, THRESHOLD)
    require(0 <= few <= 1, f"a share lies between 0 and 1, but this is {few:g}.")
    require(
        np.isclose(3 * few, np.round(3 * few), atol=2e-4),
        f"3 draws give 3 simulated nights, so the share is 0, 1/3, 2/3 or 1. Yours is {few:.4g}.",
    )
    _uses_threshold(lambda t: f(MU.copy(), SIGMA / 100, t, np.random.default_rng(1)))
    shares = [share(1500, threshold) for threshold in PROBES]
    near(
        f"with many copies of mu = {MU}, sigma = {SIGMA}, the shares above 680, 720 and 800",
        shares,
        [0.68154, 0.38299, 0.1595],
        within=0.028,
        otherwise=hint_from(lambda: shares, WRONG_TAILS, atol=0.02),
    )
    fresh(lambda rng: f(np.tile(MU, 100), np.tile(SIGMA, 100), THRESHOLD, rng))


@check.of("averaged_exceedance")
def _averaged_exceedance(f: Function) -> None:
    def average(threshold: float) -> object:
        return f(MU.copy(), SIGMA.copy(), threshold)

    _uses_threshold(average)
    near(
        f"for mu = {MU}, sigma = {SIGMA} and threshold 720, the result",
        average(THRESHOLD),
        0.38299,
        otherwise=hint_from(lambda: list(map(average, PROBES)), WRONG_TAILS, atol=1e-4)
        or "The three tail probabilities are 0.0228, 0.3446 and 0.7816.",
    )


@check.of("simulated_se")
def _simulated_se(f: Function) -> None:
    near(
        "for an estimate of 0.2 from 400 draws, the standard error",
        f(0.2, 400),
        0.02,
        within=6e-5,
        hints={
            "That is the variance.": 0.0004,
            "That is the sd of one night's 0 or 1, not of the mean of 400.": 0.4,
            "Errors shrink with the square root of the number of draws.": 0.001,
        },
    )


@check.of("averaged_se")
def _averaged_se(f: Function) -> None:
    near(
        f"for 100 copies of mu = {MU}, sigma = {SIGMA} and threshold 720, the standard error",
        f(np.tile(MU, 100), np.tile(SIGMA, 100), THRESHOLD),
        0.01797,
        hints={
            "That is the standard error of a share of 0s and 1s. Here the values averaged are "
            "tail probabilities.": 0.0281,
            "Errors shrink with the square root of the number of draws.": 0.00104,
        },
        otherwise="First find the sd of the 300 tail probabilities: it is 0.311.",
    )


@check.of("repeat_experiment")
def _repeat_experiment(f: Function) -> None:
    asked = []

    def draw_posterior(n_draws: int, rng: np.random.Generator) -> tuple[Array, Array]:
        asked.append(n_draws)
        return rng.normal(700, 10, n_draws), np.full(n_draws, 60.0)

    table = f(draw_posterior, 750.0, 50, 30, np.random.default_rng(1))
    columns = entries(table, ["simulated", "averaged"])
    simulated, averaged = (numbers(column, (30,), "each column") for column in columns)
    require(
        sum(asked) >= 50 * 30,
        f"30 repeats of 50 draws need 1,500 posterior draws, but {sum(asked)} were asked for. "
        "Each repeat starts from new ones.",
    )
    near("the mean of the averaged column", averaged.mean(), 0.2055, within=0.02)
    require(simulated.std() > 2 * averaged.std(), "the simulated column should be the noisier.")
    fresh(lambda rng: np.ravel(entries(f(draw_posterior, 700.0, 50, 3, rng), ["simulated"])))


@check.of("draws_needed")
def _draws_needed(f: Function) -> None:
    near(
        "if 1,000 draws gave a standard error of 0.01, the draws needed for 0.003",
        f(0.01, 1000, 0.003),
        11112,
        hints={
            "Round up: one draw fewer just misses the target.": 11111,
            "Return a whole number, rounded up.": 1e5 / 9,
            "Halving the error takes four times the draws, not twice.": 3334,
        },
    )


def plot_orders(days: pd.DataFrame, thresholds: Sequence[float]) -> None:
    ax = panels()
    for rain, colour, label in ((0, ORANGE, "dry"), (1, BLUE, "rainy")):
        chosen = days[days["rain"] == rain]
        ax.plot(chosen["temp_c"] + 22, chosen["orders"], ".", color=colour, label=label)
    for threshold in thresholds:
        ax.axhline(threshold, color=GREY, linewidth=0.8, linestyle="--")
    ax.set(xlabel="temperature (°C)", ylabel="orders", title="220 nights, and three capacities")
    ax.legend(loc="lower right", frameon=False)


def plot_mean_and_night(mu: Array, orders: Array, thresholds: Sequence[float]) -> None:
    ax = panels()
    for values, colour, label in ((orders, ORANGE, "orders"), (mu, BLUE, "mean, mu")):
        heights, edges = np.histogram(values, bins=50, density=True)
        ax.stairs(heights, edges, fill=True, alpha=0.65, color=colour, label=label)
    for threshold in thresholds:
        ax.axvline(threshold, color=GREY, linewidth=0.8, linestyle="--")
    ax.set(xlabel="orders", ylabel="density", title="Tomorrow's mean, and tomorrow itself")
    ax.legend(frameon=False)


def plot_running(
    estimators: Mapping[str, Callable[[int], float]], n_draws: int, exact: float
) -> None:
    """Each estimator's value from the first n draws, as n grows."""
    ax = panels()
    sizes = np.unique(np.geomspace(10, n_draws, 40).astype(int))
    for (label, estimate), colour in zip(estimators.items(), (ORANGE, BLUE), strict=True):
        ax.plot(sizes, [estimate(n) for n in sizes], ".-", color=colour, label=label)
    ax.axhline(exact, color=RED, linewidth=1, label="exact")
    ax.set(xscale="log", xlabel="draws used", ylabel="estimate", title="Two routes to one number")
    ax.set_xticks([10, 100, 1000], ["10", "100", "1,000"])
    ax.minorticks_off()
    ax.legend(frameon=False)


def plot_repeats(repeats: Mapping[float, pd.DataFrame], exact: Mapping[float, float]) -> None:
    """Every repeat's error, for each threshold and estimator."""
    ax = panels()
    for row, (threshold, table) in enumerate(repeats.items()):
        for name, colour, shift in (("simulated", ORANGE, -0.2), ("averaged", BLUE, 0.2)):
            errors = np.asarray(table[name]) - exact[threshold]
            heights = row + shift + np.linspace(-0.13, 0.13, len(errors))
            ax.plot(errors, heights, ".", markersize=3, color=colour, label=None if row else name)
    ax.axvline(0, color=RED, linewidth=1)
    ax.set_yticks(range(len(repeats)), [f"{threshold:g}" for threshold in repeats])
    ax.set(xlabel="estimate minus exact value", ylabel="threshold", title="One dot per repeat")
    ax.invert_yaxis()
    ax.margins(x=0.25)  # room for the legend
    ax.legend(loc="upper right", frameon=False, markerscale=3)
