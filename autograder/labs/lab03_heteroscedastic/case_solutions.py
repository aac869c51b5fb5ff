"""Sound and wrong routes through Lab 3's case."""

from typing import Any

import numpy as np
from scipy import special, stats

import reference
from autograder.rule import Array, Generator
from labkit.lab03_case import KINDS, City

from .test_case import RISK, case

Found = dict[str, Any]


def arrays(city: City) -> tuple[Array, Array]:
    return city.design(city.nights), city.nights["orders"].to_numpy(float)


def residuals(city: City) -> Array:
    X, y = arrays(city)
    return np.asarray(y - X @ np.linalg.lstsq(X, y, rcond=None)[0])


def sds_by(city: City, kind: str, values: Array) -> Array:
    group = city.nights[kind].to_numpy()
    return np.array([values[group == level].std(ddof=1) for level in (0, 1)])


def most_uneven(city: City, values: Array) -> str:
    return max(KINDS, key=lambda kind: np.ptp(np.log(sds_by(city, kind, values))))


def by_iterating(city: City, kind: str, *, pooled: bool = False, risk: float = RISK) -> Found:
    """Each conditional is updated with the other's expectations, until they settle."""
    (X, y), prior, row = arrays(city), city.prior, city.design(city.tomorrow)[0]
    group = city.nights[kind].to_numpy()
    shape, scale = prior["a0"] + np.bincount(group) / 2, np.full(2, 1e5)
    for _ in range(6):
        weighted = X.T * (shape / scale)[group]
        covariance = np.linalg.inv(np.diag(prior["sd0"] ** -2) + weighted @ X)
        beta = covariance @ (prior["b0"] / prior["sd0"] ** 2 + weighted @ y)
        squares = (y - X @ beta) ** 2 + np.sum(X @ covariance * X, axis=1)
        scale = prior["d0"] + np.bincount(group, squares) / 2
    own = city.tomorrow[kind].item()
    noise = squares.mean() if pooled else scale[own] / shape[own]
    reach = special.stdtrit(2 * shape[own], 1 - risk) * np.sqrt(noise + row @ covariance @ row)
    sds = np.sqrt(scale) / special.poch(shape - 0.5, 0.5)
    return {"driver": kind, "sds": sds.round(1), "capacity": np.ceil(row @ beta + reach)}


def gibbs(city: City, kind: str, nights: int, rng: Generator) -> tuple[Array, Array]:
    """2,000 draws of beta and the sds, from 200 short chains on the first nights."""
    (X, y), given = arrays(city), city.prior
    prior = reference.IndependentPrior(given["b0"], given["sd0"] ** 2, given["a0"], given["d0"])
    model = reference.GroupVarianceModel(X[:nights], y[:nights], city.nights[kind][:nights], prior)
    states = [model.sweep(np.full((200, 2), 3600.0), rng)]
    for _ in range(12):
        states.append(model.sweep(states[-1].variances, rng))
    betas, variances = (np.concatenate(part) for part in zip(*states[3:], strict=True))
    return betas, np.sqrt(variances)


@case.sound()
def comparing_residuals(city: City, rng: Generator) -> Found:
    """The sds of least-squares residuals, and then a variational fit"""
    return by_iterating(city, most_uneven(city, residuals(city)))


@case.sound(sampler=True)
def holding_out(city: City, rng: Generator) -> Found:
    """A Gibbs sampler for each column, scored on held-out nights, and a simulated tomorrow"""
    X, y = arrays(city)
    split = 3 * len(y) // 4

    def score(kind: str) -> float:
        betas, sds = gibbs(city, kind, split, rng)
        own = sds[:, city.nights[kind].to_numpy()[split:]]
        return float(
            special.logsumexp(stats.norm.logpdf(y[split:], betas @ X[split:].T, own), 0).sum()
        )

    kind = max(KINDS, key=score)
    betas, sds = gibbs(city, kind, len(y), rng)
    orders = rng.normal(betas @ city.design(city.tomorrow)[0], sds[:, city.tomorrow[kind].item()])
    return {"driver": kind, "sds": sds.mean(axis=0), "capacity": np.quantile(orders, 1 - RISK)}


@case.wrong(
    "The sd of a group's orders includes the spread of its means. The noise is what is left after "
    "the mean has been fitted."
)
def raw_spread(city: City, rng: Generator) -> Found:
    """The column is chosen by the spread of the orders themselves"""
    return by_iterating(city, most_uneven(city, arrays(city)[1]))


@case.wrong("The sampler's state holds variances. Take the square root of each draw.")
def variances(city: City, rng: Generator) -> Found:
    """Variances are reported for sds"""
    found = comparing_residuals(city, rng)
    return found | {"sds": found["sds"] ** 2}


@case.wrong("Tomorrow belongs to one of the two groups, and has that group's noise.")
def one_variance(city: City, rng: Generator) -> Found:
    """The capacity comes from one variance for all nights"""
    return by_iterating(city, most_uneven(city, residuals(city)), pooled=True)


@case.wrong()
def runner_up(city: City, rng: Generator) -> Found:
    """A column that only coincides with the driver is taken for it"""
    left = residuals(city)
    return by_iterating(
        city, sorted(KINDS, key=lambda k: np.ptp(np.log(sds_by(city, k, left))))[-2]
    )


@case.wrong()
def no_noise(city: City, rng: Generator) -> Found:
    """The capacity is tomorrow's mean"""
    return by_iterating(city, most_uneven(city, residuals(city)), risk=0.5)
