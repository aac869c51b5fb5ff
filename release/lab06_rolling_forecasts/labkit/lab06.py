"""Lab 6's self-checks."""

from typing import Any

import numpy as np
import pandas as pd

from labkit.datasets import load_delivery
from labkit.selfcheck import (
    Function,
    SelfChecks,
    entries,
    fresh,
    hint_from,
    near,
    numbers,
    parts,
    require,
)

check = SelfChecks()

# Three draws of two nights, easy to follow by hand.
MU = np.array([[480.0, 700.0], [500.0, 640.0], [620.0, 760.0]])
SIGMA = np.array([20.0, 50.0, 90.0])


@check.of("split_at")
def _split_at(f: Function) -> None:
    days = load_delivery().head(10)
    train, test = parts(f(days, 5, 3), 2)
    for name, table, wanted in (("train", train, [1, 2, 3, 4, 5]), ("test", test, [6, 7, 8])):
        nights = np.asarray(entries(table, list(days.columns), name)[0]).tolist()
        require(
            nights == wanted,
            f"with 10 nights, origin 5 and horizon 3, {name} should hold the nights with day_id "
            f"{wanted}, but it holds {nights}.",
        )


@check.of("predictive_interval")
def _predictive_interval(f: Function) -> None:
    ends = parts(f(np.tile(MU, (2000, 1)), np.tile(SIGMA, 2000), 0.8, np.random.default_rng(1)), 2)
    near(
        "for many copies of three draws of two nights, the 80% interval [lower, upper]",
        [numbers(end, (2,), "each end, with one value per night,") for end in ends],
        [[453.4, 607.1], [667.3, 807.3]],
        within=15,
        hints={
            "Those are quantiles of mu: the night's own noise is missing.": [
                [480, 640],
                [620, 760],
            ],
            "Each tail should hold half of what the interval leaves out.": [
                [468.8, 640.7],
                [602.0, 744.5],
            ],
            "That is the 90% interval: use `level`.": [[438.5, 582.6], [713.3, 853.3]],
        },
        otherwise="Simulate with each draw's own mean and sd, then take quantiles of each column.",
    )
    fresh(lambda rng: f(MU.copy(), SIGMA.copy(), 0.8, rng))


@check.of("log_density")
def _log_density(f: Function) -> None:
    near(
        "for three draws and the orders [520, 650], the result",
        f(np.array([520.0, 650.0]), MU.copy(), SIGMA.copy()),
        [-5.4842, -5.6270],
        within=1e-3,
        hints={
            "That is the mean of the logs. Average the densities first.": [-5.6206, -6.0188],
            "That is the log of their sum, not of their mean.": [-4.3856, -4.5284],
            "Keep each draw's own mu, not their average.": [-4.6721, -5.7535],
            "Keep each draw's own sigma, not their average.": [-5.3739, -5.4367],
            "SciPy takes the sd as its scale, not the variance.": [-7.8230, -7.8254],
        },
        otherwise="The first night's three densities are 0.00270, 0.00737 and 0.00239.",
    )
    with np.errstate(all="ignore"):
        far = np.ravel(f(np.array([5000.0, 650.0]), MU.copy(), SIGMA.copy()))[0]
    require(
        np.isclose(far, -1190.74),
        f"for a night of 5,000 orders the result should be -1190.74, but is {far:g}. Its "
        "densities round to 0, so average them on the log scale. Any shift must be that night's "
        "own largest log density.",
    )


@check.of("rolling_forecasts")
def _rolling_forecasts(f: Function) -> None:
    days = load_delivery().head(24)
    days["orders"] += 20 * days["day_id"]  # with steep growth, any peek at the future shows
    table = f(days.copy(), "linear", [8, 16], 2, 4000, np.random.default_rng(1))
    names = ["origin", "day_id", "mean", "orders", "p_peak", "lower", "upper", "log_density"]
    origin, day_id, mean, *_ = entries(table, names)
    near("for the origins [8, 16] and horizon 2, the column day_id", day_id, [9, 10, 17, 18])
    near("the column origin", origin, [8, 8, 16, 16])
    near(
        "on 24 nights of fast growth, the linear model's column of means",
        mean,
        [556.9, 667.1, 674.5, 512.6],
        within=8,
        hints={
            "That fit has seen the whole table.": [810.0, 797.7, 765.3, 622.3],
            "That fit has seen the nights after the window.": [805.6, 805.2, 723.8, 595.6],
            "That fit has seen the first test night.": [708.1, 689.1, 744.2, 517.4],
            "That fit lacks the origin's own night.": [530.2, 642.6, 675.0, 503.9],
            "Refit at every origin.": [556.9, 667.1, 480.0, 469.9],
            "That is the quadratic model: pass `model` on.": [590.0, 654.8, 684.1, 473.5],
        },
        otherwise="The first two come from a fit to nights 1 to 8, and the others from 1 to 16.",
    )
    fresh(lambda rng: list(f(days.copy(), "linear", [8], 2, 20, rng)["mean"]))


@check.of("score_forecasts")
def _score_forecasts(f: Function) -> None:
    columns = {
        "origin": 30,
        "day_id": [31, 32, 33, 34],
        "orders": [500.0, 700.0, 760.0, 400.0],
        "mean": [510.0, 650.0, 650.0, 470.0],
        "p_peak": [0.0, 0.2, 0.6, 0.0],
        "lower": [450.0, 600.0, 550.0, 420.0],
        "upper": [570.0, 700.0, 750.0, 520.0],
        "log_density": [-5.0, -6.0, -7.0, -6.0],
    }
    names = ["rmse", "log_density", "brier", "coverage"]
    rmse, density, brier, coverage = entries(f(pd.DataFrame(columns), 700), names)
    near(
        "for errors of -10, 50, 110 and -70, the RMSE",
        rmse,
        70,
        hints={"Take the square root.": 4900, "Average the squares before taking the root.": 60},
    )
    near("for log densities of -5, -6, -7 and -6, the score", density, -6)
    near(
        "for p_peak = [0, 0.2, 0.6, 0] and orders = [500, 700, 760, 400], the Brier score",
        brier,
        0.05,
        hints={
            "Exactly 700 orders is not a peak.": 0.2,
            "Use the probabilities as they are, without rounding.": 0,
        },
    )
    # The same nights 2, 5, 7 and 20 times over, so that each way to miscount has its own share.
    longer = pd.DataFrame(columns).iloc[np.repeat(range(4), [2, 5, 7, 20])].reset_index(drop=True)
    near(
        "with one night inside, one on an end, one above and one below, the coverage",
        coverage,
        0.5,
        otherwise=hint_from(
            lambda: f(longer, 700)["coverage"],
            {
                "The ends count as inside.": 2 / 34,
                "Nights above the interval are counted as inside.": 14 / 34,
                "Nights below the interval are counted as inside.": 27 / 34,
            },
        ),
    )


def _more_windows(table: pd.DataFrame) -> pd.DataFrame:
    """The four windows 2, 5, 7 and 20 times over, so that each miscount has its own total."""
    pairs = 2 * np.repeat(np.arange(4), [2, 5, 7, 20])
    longer = table.iloc[np.column_stack([pairs, pairs + 1]).ravel()].reset_index(drop=True)
    return longer.assign(origin=10 + longer.index // 2 * 2, day_id=11 + longer.index)


@check.of("compare_windows")
def _compare_windows(f: Function) -> None:
    nights = pd.DataFrame({"origin": np.repeat([10, 12, 14, 16], 2), "day_id": range(11, 19)})
    second = nights.assign(log_density=[-5.0, -9.0, -6.0, -8.0, -5.0, -12.0, -7.0, -6.0])
    first = nights.assign(log_density=[-4.0, -8.0, -4.0, -9.0, -4.0, -13.0, -8.0, -6.0])
    wins, gap, se = entries(f(first, second), ["wins", "gap", "se"])
    near(
        "for differences of (1, 1), (2, -1), (1, -1) and (-1, 0) in four windows, the gap",
        gap,
        2,
        hints={"Subtract `second` from `first`.": -2, "The gap is a total, not a mean.": 0.25},
    )
    near(
        "for windows with total differences of 2, 1, 0 and -1, the number of wins",
        wins,
        2,
        otherwise=hint_from(
            lambda: f(*(_more_windows(table) for table in (first, second)))["wins"],
            {"A tie is not a win.": 14, "Count windows, not nights.": 16},
        ),
    )
    near(
        "for the differences 1, 1, 2, -1, 1, -1, -1 and 0, the standard error",
        se,
        3.19,
        within=0.12,
        hints={"That is the error of their mean, but the gap is their sum.": 0.4},
        otherwise="Their sample variance is about 1.36.",
    )


@check.of("design_origins")
def _design_origins(f: Function) -> None:
    for n_days, horizon, min_train in ((220, 14, 60), (80, 10, 30)):
        value = f(n_days, horizon, min_train)
        require(np.ndim(value) == 1, "the result should be a list of origins.")
        origins = numbers(value, (len(value),))
        rules: dict[str, Any] = {
            "There should be at least five.": len(origins) >= 5,
            "They should be whole numbers.": origins % 1 == 0,
            "They should be in increasing order.": np.diff(origins) > 0,
            "The first has too few training nights.": origins >= min_train,
            "The last window runs past the table.": origins <= n_days - horizon,
            "Two windows overlap.": np.diff(origins) >= horizon,
        }
        for broken, holds in rules.items():
            require(
                np.all(holds),
                f"for n_days = {n_days}, horizon = {horizon} and min_train = {min_train}, your "
                f"origins are {np.array2string(np.asarray(value), threshold=15)}. {broken}",
            )
