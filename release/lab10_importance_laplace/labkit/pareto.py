"""The tail fit that Lab 8 builds on."""

import numpy as np
from numpy.typing import ArrayLike


def fit_pareto(excesses: ArrayLike) -> tuple[float, float]:
    """The shape k and the scale of a generalised Pareto distribution that starts at 0.

    `excesses` are the amounts by which values pass a cutoff, in any order. The method is Zhang
    and Stephens's (2009): average theta = -k / scale over a grid, by its profile likelihood.
    """
    x = np.sort(np.asarray(excesses, dtype=float))
    if x.ndim != 1 or len(x) < 2 or x[0] < 0:
        raise ValueError("fit_pareto takes a 1-D array of two or more excesses, none negative")
    points = 30 + int(np.sqrt(len(x)))
    quartile = x[int(len(x) / 4 + 0.5) - 1]
    theta = 1 / x[-1] + (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * quartile)
    shapes = np.log1p(-np.outer(theta, x)).mean(axis=1)
    profile = len(x) * (np.log(-theta / shapes) - shapes - 1)
    best = np.average(theta, weights=np.exp(profile - profile.max()))
    k = np.log1p(-best * x).mean()
    # Ten imaginary observations at k = 0.5 steady the shape of a short tail.
    return float((len(x) * k + 5) / (len(x) + 10)), float(-k / best)
