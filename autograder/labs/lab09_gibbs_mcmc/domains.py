"""All that Lab 9's deterministic tasks allow as arguments."""

from functools import partial
from typing import Any

import numpy as np

from autograder.rule import Array, Domain, Generator
from autograder.rule.domain import integers, one_of, reals, record, size

from .inputs import prior_of, reordered

FAR = 2.0**20
REORDERED = reordered(prior_of(8, 4, 2, 3, 5, 7))
floats = partial(reals, floats_only=True)
place, precision = floats(-50, 50), floats(1e-4, 1e4)
prior = record(
    m0=place,
    v0=floats(1e-3, 1e3),
    a_sigma=floats(0.001, 20),
    b_sigma=floats(0.001, 20),
    a_tau=floats(0.001, 20),
    b_tau=floats(0.001, 20),
)


def cut_into_groups(_values: Array, _sizes: Array, _equal: bool) -> list[Array]:
    return [row if _equal else row[:length] for row, length in zip(_values, _sizes, strict=True)]


GROUPS: dict[str, Any] = {
    "J": size(2, 120),
    "longest": size(1, 1200),
    "_values": floats(-50, 50, "J", "longest"),
    "_sizes": lambda longest: integers(max(1, longest - 6), longest, "J"),
    "_equal": one_of(False, False, False, True),
}


def rescaled(*names: str) -> list[tuple[Any, ...]]:
    """These arguments of one example in tiny and huge units, where an epsilon or a floor shows."""
    cases = []
    for unit in (1e-7, 1e-4, 1e5, 1e9):
        square = unit**2
        example = {
            "theta": unit * np.array([2.0, -5]),
            "mu": 3 * unit,
            "lam": 2 / square,
            "omega": 0.5 / square,
            "groups": [unit * np.array([0.0, 2]), unit * np.array([-3.0, -5, 1])],
            "prior": prior_of(8 * unit, 4 * square, 2, 3 * square, 5, 7 * square),
        }
        cases.append(tuple(example[name] for name in names))
    return cases


theta = Domain(
    **GROUPS,
    mu=place,
    lam=precision,
    omega=precision,
    groups=cut_into_groups,
    including=rescaled("mu", "lam", "omega", "groups"),
)
mu = Domain(
    J=size(2, 1200),
    theta=floats(-50, 50, "J"),
    omega=precision,
    prior=prior,
    including=[*rescaled("theta", "omega", "prior"), (np.array([2.0, -5]), 0.5, REORDERED)],
)
precisions = Domain(
    **GROUPS,
    theta=floats(-50, 50, "J"),
    mu=place,
    groups=cut_into_groups,
    prior=prior,
    including=[
        *rescaled("theta", "mu", "groups", "prior"),
        # So far from 0 that `np.isclose` sees no distance.
        (FAR + np.array([1, -2]), FAR, [FAR + np.array([0, 2])] * 2, prior_of(0, 1, 2, 3, 5, 7)),
        (np.array([2.0, -5]), 3.0, [np.array([0.0, 2]), np.array([-3.0])], REORDERED),
    ],
)


def autocovariances(_weights: Array, _unit: float) -> Array:
    """Those of a moving average of white noise, which are always valid."""
    return np.correlate(_weights, _weights, "full")[len(_weights) - 1 :] * _unit**2


errors = Domain(
    lags=size(1, 2500),
    _weights=floats(-1, 2, "lags"),
    _unit=floats(1e-3, 1e3),
    gamma=autocovariances,
    n_draws=lambda lags: one_of(1, 2, *np.clip([lags - 1, lags, lags + 1], 1, 300).tolist(), 300),
    where=lambda _weights: _weights.sum() ** 2 > 0.01 * (_weights @ _weights),
    including=[
        (np.array([1.01, -0.5]), 40),  # an ESS of 101 M
        (np.array([2.0, 0, 0, 1]), 9),  # the first zero is not the last lag
        (0.9 ** np.arange(400), 2100),
        (np.array([1 + 2**-11, -0.5]), 450),  # and of 2,049 M, for a chain far longer than its lags
        (np.array([3e-24, 1e-24]), 7),  # only the ESS is of an ordinary size
    ],
)


def as_chains(_values: Array, _unit: float, _narrow: bool, rng: Generator) -> Array:
    """Multiples of a power of 2, so that every way to find the median gives the same ties."""
    chains = _values.reshape(len(_values), -1).copy()
    if _narrow:
        chains[rng.integers(len(chains))] /= 8
    return np.round(chains * 1024) / 1024 * _unit


def halves_vary(chains: Array) -> bool:
    """Otherwise W is 0, for the draws or for the folded draws, and R-hat is undefined."""
    both = chains, np.abs(chains - np.median(chains))
    return all(np.ptp(x.reshape(2 * len(x), -1), axis=1).any() for x in both)


UNEQUAL = np.array([[1.0, 5, 3, 2, 6, 4, 8, 7], [3, 2, 4, 3, 0, 1, 2, 5]])
chains = Domain(
    C=size(1, 40),
    n=size(3, 1300),
    _values=floats(-50, 50, "C", 2, "n"),
    _unit=one_of(1.0, 1.0, 1.0, 2.0**-24, 2.0**14),
    _narrow=one_of(False, True),
    chains=as_chains,
    where=halves_vary,
    including=[
        (np.array([[1.0, 5, 3, 2, 3, 4], [3, 2, 4, 1, 3, 5]]),),  # R-hat is below 1
        (np.array([[5.0, 5, 5, 5, 5, 5], [1, 4, 2, 8, 3, 9]]),),  # one chain is stuck
        (
            np.array([[-8.5, -8, -7, -9, -6, -8], [90, 91.5, 89, 90.5, 92, 88]]),
        ),  # the chains never meet
        (np.array([[1.0, -2, 4, 3, 0, 9000], [2, -700, 5, -1, 6, 7]]),),  # heavy tails
        (UNEQUAL + np.array([[0], [9000]]),),  # an R-hat in the thousands
        (2.0**-50 * UNEQUAL,),
        (FAR + UNEQUAL,),  # `np.allclose` calls these equal
    ],
)
