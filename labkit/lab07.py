"""Lab 7's self-checks."""

import numpy as np

from labkit.datasets import load_delivery
from labkit.selfcheck import Function, SelfChecks, entries, fresh, hint_from, near, numbers, require

check = SelfChecks()


@check.of("pseudo_weights")
def _pseudo_weights(f: Function) -> None:
    elpd, weights = np.array([-12.0, -10.0, -11.0]), [0.0900, 0.6652, 0.2447]
    near(
        f"for elpd = {elpd}, the weights",
        f(elpd.copy()),
        weights,
        hints={
            "Rescale them to add up to 1.": [0.1353, 1, 0.3679],
            "Do not halve: these are not on the deviance scale.": [0.1863, 0.5065, 0.3072],
            "Higher elpd is better, and needs no factor of -1/2.": [0.5065, 0.1863, 0.3072],
            "Exponentiate before you rescale.": [0.3636, 0.3030, 0.3333],
        },
    )
    with np.errstate(all="ignore"):
        far = np.ravel(f(elpd - 1000))
    require(
        np.allclose(far, weights, atol=1e-3),
        f"lowering every elpd by 1,000 should change nothing, but gives {far}. Take out the "
        "largest log value before you leave the log scale.",
    )


@check.of("training_weights")
def _training_weights(f: Function) -> None:
    days, models = load_delivery().head(60), ["quadratic", "linear"]
    days.loc[40:, "orders"] += 2000  # so that any peek at a test night shows
    weights = numbers(f(days.copy(), models, 40, 4000, np.random.default_rng(1)), (2,))
    near("the sum of the weights", weights.sum(), 1)
    with np.errstate(all="ignore"):
        ratio = np.nan_to_num(np.log(weights[0] / weights[1]), nan=0, posinf=999, neginf=-999)
    near(
        "with 40 training nights and 20 wild test nights, log(quadratic's weight / linear's)",
        ratio,
        12.34,
        within=0.8,
        otherwise="That is the gap between the two models' elpds on the first 40 nights alone.",
    )
    fresh(lambda rng: list(f(days.copy(), models, 10, 50, rng)))


@check.of("mixture_draws")
def _mixture_draws(f: Function) -> None:
    # Two models with two draws of three nights each. A value's first digit names its model.
    draws = np.array([[[110.0, 111, 112], [120, 121, 122]], [[210, 211, 212], [220, 221, 222]]])
    weights = np.array([0.8, 0.2])
    rows = numbers(f(draws.copy(), weights.copy(), 4000, np.random.default_rng(1)), (4000, 3))
    require(
        np.isin(rows, draws).all(),
        "the result holds values that no model drew. A mixture copies draws as they are, and "
        "never averages them.",
    )
    require(np.all(np.diff(rows) == 1), "a row mixes nights of different rows. Copy rows whole.")
    alone = np.asarray(f(draws.copy(), np.array([0.0, 1.0]), 40, np.random.default_rng(1)))
    require(np.all(alone > 200), "a model with weight 0 was chosen. Use the weights.")
    near(
        "with weights of 0.8 and 0.2, the share of rows from the first model",
        np.mean(rows < 200),
        0.8,
        within=0.035,
    )
    first_rows = np.mean(rows[:, 0] % 100 == 10)
    near("the share of rows that copy a model's first row of two", first_rows, 0.5, within=0.045)
    fresh(lambda rng: f(draws.copy(), weights.copy(), 20, rng))
    rng = np.random.default_rng(2)
    calls = (np.asarray(f(draws.copy(), weights.copy(), 50, rng)) for _ in range(15))
    require(
        len({np.sum(call < 200) for call in calls}) > 1,
        "every call takes the same number of rows from each model. Choose each row's at random.",
    )


@check.of("mixture_log_density")
def _mixture_log_density(f: Function) -> None:
    logs, weights = np.log([[0.4, 0.1, 0.2], [0.2, 0.5, 0.2]]), np.array([0.75, 0.25])
    exact = np.log([0.35, 0.2, 0.2])
    near(
        "for densities of [0.4, 0.1, 0.2] and [0.2, 0.5, 0.2], weighted 3 to 1, the result",
        f(logs.copy(), weights.copy()),
        exact,
        hints={
            "That averages the logs. Average the densities.": [-1.0896, -1.9002, -1.6094],
            "That is the equal mixture: use the weights.": np.log([0.3, 0.3, 0.2]),
        },
        otherwise="The mixture's densities are 0.35, 0.2 and 0.2.",
    )
    with np.errstate(all="ignore"):
        alone = f(logs.copy(), np.array([1.0, 0.0]))
        shift = np.array([0, 1000, 0])
        far = np.ravel(f(logs - shift, weights.copy()))
    near("with weights of 1 and 0, the result", alone, logs[0])
    require(
        np.allclose(far, exact - shift),
        f"lowering one night's log densities by 1,000 should lower its result by 1,000, but gives "
        f"{far}. Take out each night's largest log value, among the models whose weight is not 0, "
        "before you leave the log scale.",
    )


def _width_hint(f: Function) -> str:
    """From draws with so few distinct values that chance cannot move an interval's ends."""

    def width(draws: np.ndarray, weights: list[float]) -> object:
        logs, rng = np.zeros((len(weights), 1)), np.random.default_rng(1)
        return f(np.array([1.0]), draws[..., None], logs, np.array(weights), 4000, rng)["width"]

    steps = np.repeat([0.0, 11, 29, 50, 71, 89, 100], [7, 8, 10, 150, 10, 8, 7])[None]
    apart = np.repeat([[0.0], [100.0]], 200, axis=1)
    hints = {
        "Your interval does not widen when the models disagree. Mix their draws.": [78, 0],
        "That is an 80% interval.": [42, 100],
        "That is a 95% interval.": [100, 100],
    }
    return hint_from(lambda: [width(steps, [1.0]), width(apart, [0.75, 0.25])], hints, atol=1e-6)


@check.of("score_mixture")
def _score_mixture(f: Function) -> None:
    # One model spreads its draws evenly over 0 to 100, the other over 100 to 200, above a base.
    base, weights = np.array([300.0, 400, 500, 600]), np.array([0.75, 0.25])
    draws = np.linspace(0.1, 199.9, 1000).reshape(2, 500, 1) + base
    y = base + np.array([1, 50, 150, 195])
    logs = np.log([[0.4, 0.1, 0.4, 0.1], [0.2, 0.5, 0.2, 0.5]])

    def call(n_draws: int, rng: np.random.Generator) -> object:
        return f(y.copy(), draws.copy(), logs.copy(), weights.copy(), n_draws, rng)

    names = ["log_density", "coverage", "width"]
    density, coverage, width = entries(call(8000, np.random.default_rng(1)), names)
    near(
        "for mixture densities of 0.35, 0.2, 0.35 and 0.2, the mean log density",
        density,
        -1.3296,
        hints={"That averages the models' logs.": -1.4949, "Take the mean, not the sum.": -5.3185},
    )
    near(
        "for a 3 to 1 mixture of draws spread over 0 to 100 and over 100 to 200, the width",
        width,
        173.3,
        within=6,
        otherwise=_width_hint(f)
        or "Each night's interval should run from about 6.7 to 180 above its base.",
    )
    near("with one night below, two inside and one above, the coverage", coverage, 0.5)
    fresh(lambda rng: entries(call(50, rng), names))


@check.of("bma_weights")
def _bma_weights(f: Function) -> None:
    logs, prior = np.log([0.01, 0.06]), np.array([0.8, 0.2])
    near(
        "for marginal likelihoods of 0.01 and 0.06, and a prior of 0.8 and 0.2, the weights",
        f(logs.copy(), prior.copy()),
        [0.4, 0.6],
        hints={
            "That ignores the prior.": [1 / 7, 6 / 7],
            "Put the prior on the log scale before you add it.": [0.2329, 0.7671],
            "Rescale last, so that they add up to 1.": [0.8 / 7, 1.2 / 7],
        },
    )
    with np.errstate(all="ignore"):
        far = np.ravel(f(logs - 1000, prior.copy()))
    require(
        np.allclose(far, [0.4, 0.6]),
        f"lowering both logs by 1,000 should change nothing, but gives {far}. Take out the "
        "largest log value before you leave the log scale.",
    )


@check.of("stacking_weights")
def _stacking_weights(f: Function) -> None:
    logs = np.log(np.tile([[0.9, 0.9, 0.9, 0.1], [0.1, 0.1, 0.1, 0.9]], 10))
    near(
        "if two models give densities of 0.9 and 0.1 on 30 nights, and 0.1 and 0.9 on the other "
        "10, the weights",
        f(logs),
        [0.8125, 0.1875],
        within=0.015,
        hints={
            "That picks the best single model. Blend the densities before the log.": [1, 0],
            "That is the worst blend: check the sign.": [0, 1],
            "The weights must add up to 1.": [1, 1],
            "That is one round of sharing the credit: keep going.": [0.7, 0.3],
        },
    )
    # Two models so alike that a search which stops early is still far from 0.85 and 0.15.
    contrast = 0.24 * np.linspace(-1, 1, 180)
    densities = np.array([1 + 0.15 * contrast, 1 - 0.85 * contrast]) / 200
    weights = numbers(f(np.log(densities)), (2,))
    shortfall = -np.log(200 * weights @ densities / weights.sum()).sum()
    require(
        shortfall <= 0.01,
        f"for two models that are nearly alike, your total is {shortfall:.3f} below the highest "
        "possible, and the task allows 0.01. A search needs more steps when the total is so flat.",
    )
