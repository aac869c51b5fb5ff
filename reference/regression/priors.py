"""Ways to state a prior: by coefficient sds, as the chapter does, or scaled to the data."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.regression.design import Design, regression_arrays
from reference.regression.normal_inverse_gamma import NormalInverseGamma, triangular_factor
from reference.results import first_few
from reference.validation import Floats

# A distribution, a function from term names to one (such as `chapter_prior`), or the default.
Prior: TypeAlias = NormalInverseGamma | Callable[[Sequence[str]], NormalInverseGamma] | None

CHAPTER_SDS = {"Intercept": 100.0, "temp_c": 6.0, "I(temp_c^2)": 0.2}
DEFAULT_WIDTH = 2.5


def diagonal_prior(
    coefficients: Mapping[str, tuple[float, float]] | ArrayLike, *, sigma: float, a: float = 4.0
) -> NormalInverseGamma:
    """A prior from each coefficient's (mean, sd), by term name or in column order.

    The sds hold when the noise sd equals `sigma`, and E[sigma^2] is `sigma` squared.
    The larger `a`, the firmer that guess: it counts as 2a observations.
    """
    terms = None
    if isinstance(coefficients, Mapping):
        terms, coefficients = list(coefficients), list(coefficients.values())
    pairs = check.finite("coefficients", coefficients, ("term", "mean and sd"))
    if pairs.shape[1] != 2:
        raise ValueError(f"coefficients must be (mean, sd) pairs, got shape {pairs.shape}")
    sd, sigma = check.positive("each sd", pairs[:, 1]), check.positive_number("sigma", sigma)
    if check.number("a", a) <= 1:
        raise ValueError(f"a must exceed 1 for sigma^2 to have a mean, got {a}")
    return NormalInverseGamma(pairs[:, 0], (sd / sigma) ** 2, a, (a - 1) * sigma**2, terms)


def chapter_prior(terms: Sequence[str]) -> NormalInverseGamma:
    """Chapter 19's prior for nightly orders, for a model with these terms.

    At sigma = 60: Intercept 500 +- 100, temp_c 0 +- 6, its square 0 +- 0.2, all else 0 +- 80.
    """
    names = [_canonical(term) for term in terms]
    if not any(name in CHAPTER_SDS for name in names):
        raise ValueError(
            f"the chapter's prior goes by term name ({first_few(CHAPTER_SDS)}), "
            f"but the terms are {first_few(terms)}"
        )
    pairs = {
        term: (500.0 if name == "Intercept" else 0.0, CHAPTER_SDS.get(name, 80.0))
        for term, name in zip(terms, names, strict=True)
    }
    return diagonal_prior(pairs, sigma=60.0, a=4.0)


def default_prior(X: ArrayLike, y: ArrayLike) -> NormalInverseGamma:
    """A weak prior on the scale of the data, unchanged by the units of any column.

    With s the least-squares residual sd, sigma^2 ~ IG(1, s^2). At sigma = s, each slope is
    0 +- 2.5 sd(y) / sd(x), and the mean response at the average row is mean(y) +- 2.5 sd(y).
    Without a constant column, root mean squares stand in for the sds.
    """
    X, y = regression_arrays(X, y)
    n, p = X.shape
    centre, intercept = _centre(X, y)
    spread = np.sqrt(np.append(np.square(X - centre[:p]).mean(0), np.square(y - centre[p]).mean()))
    if spread[p] == 0:
        raise ValueError("the response is constant, so the default prior has no scale; give one")
    # A column that never varies has no spread, so its own size, or else 1, sets its scale.
    spread[:p] = np.where(spread[:p] > 0, spread[:p], np.where(X[0] != 0, np.abs(X[0]), 1.0))
    residual, rank = least_squares(X, y)
    s = max(residual / np.sqrt(n - rank), 1e-12 * spread[p]) if n > rank else spread[p]

    b, root = np.zeros(p), np.diag(spread[:p])
    if intercept is not None:
        b[intercept], root[intercept] = centre[p] / X[0, intercept], centre[:p]
    return NormalInverseGamma.from_root(b, root * s / (DEFAULT_WIDTH * spread[p]), 1.0, s**2)


def least_squares(X: Floats, y: Floats) -> tuple[float, int]:
    """The length of the least-squares residual and the rank of X, whatever the columns' units."""
    centre, intercept = _centre(X, y)
    factor = triangular_factor(X - centre[:-1], y - centre[-1])
    lengths = np.linalg.norm(factor[:, :-1], axis=0)
    scaled = factor[:, :-1] / np.where(lengths > 0, lengths, 1)
    slopes, _, rank, _ = np.linalg.lstsq(scaled, factor[:, -1], rcond=1e-12)
    residual = float(np.linalg.norm(factor[:, -1] - scaled @ slopes))
    return residual, int(rank) + (intercept is not None)


def _centre(X: Floats, y: Floats) -> tuple[Floats, int | None]:
    """The means of X's columns and of y, and the intercept's column; zeros if there is none."""
    constant = (X[0] == X).all(axis=0)
    intercepts = np.flatnonzero(constant & (X[0] != 0))
    if not len(intercepts):
        return np.zeros(X.shape[1] + 1), None
    # A mean of equal numbers can be off by rounding, which would pass for spread.
    means = np.append(np.where(constant, X[0], X.mean(axis=0)), y[0] + (y - y[0]).mean())
    return means, int(intercepts[0])


def resolve_prior(prior: Prior, design: Design) -> NormalInverseGamma:
    """The prior for this design, its terms in the design's order and spelling."""
    if prior is None:
        prior = default_prior(design.X, design.y)
    elif callable(prior):
        prior = prior(design.terms)
    if not isinstance(prior, NormalInverseGamma):
        raise TypeError(
            "prior must be a NormalInverseGamma, a function of the term names such as "
            f"chapter_prior, or None; got {prior!r}"
        )
    order = list(range(len(prior.b)))
    if prior.terms is not None and prior.terms != design.terms:
        given, wanted = [*map(_canonical, prior.terms)], [*map(_canonical, design.terms)]
        if sorted(given) != sorted(wanted):
            raise ValueError(
                f"the prior is for the terms {list(prior.terms)}, "
                f"but the model has {list(design.terms)}"
            )
        order = [given.index(term) for term in wanted]
    if len(order) != len(design.terms):
        raise ValueError(
            f"the prior has {len(order)} coefficients, but the model has "
            f"{len(design.terms)}: {first_few(design.terms)}"
        )
    return prior.from_root(prior.b[order], prior.root[:, order], prior.a, prior.d, design.terms)


def _canonical(term: str) -> str:
    """One spelling for R's and formulaic's names, and for either order of an interaction."""
    name = term.replace(" ", "").replace("**", "^").replace("(Intercept)", "Intercept")
    return ":".join(sorted(name.split(":")))
