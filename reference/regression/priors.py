"""Ways to state a prior: by coefficient sds, as the chapter does, or scaled to the data."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from numpy.typing import ArrayLike

from reference import validation as check
from reference.regression.default_prior import default_prior
from reference.regression.design import Design
from reference.regression.normal_inverse_gamma import NormalInverseGamma
from reference.results import first_few

# A distribution, a function from term names to one (such as `chapter_prior`), or the default.
Prior: TypeAlias = NormalInverseGamma | Callable[[Sequence[str]], NormalInverseGamma] | None

CHAPTER_SDS = {"Intercept": 100.0, "temp_c": 6.0, "I(temp_c^2)": 0.2}


def diagonal_prior(
    coefficients: Mapping[str, tuple[float, float]] | ArrayLike, *, sigma: float, a: float = 4.0
) -> NormalInverseGamma:
    """A conjugate prior from a mean and an sd for each coefficient.

    Parameters
    ----------
    coefficients : dict or array_like of shape (term, 2)
        (mean, sd) pairs, by term name or in column order.
    sigma : float
        A guess of the noise sd. The sds hold at this value, and E[sigma^2] is its square.
    a : float, default 4
        Above 1. The guess counts as 2a observations.

    Returns
    -------
    NormalInverseGamma
        With a diagonal V.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, chapter 14.

    Examples
    --------
    >>> import reference as ref
    >>> prior = ref.diagonal_prior({"Intercept": (500, 100)}, sigma=50)
    >>> print(prior.V.round(4), prior.d)
    [[4.]] 7500.0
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
    """Chapter 19's prior for nightly orders. Pass the function itself as a `prior`.

    Parameters
    ----------
    terms : sequence of str
        The model's terms.

    Returns
    -------
    NormalInverseGamma
        At sigma = 60: Intercept 500 +- 100, temp_c 0 +- 6, its square 0 +- 0.2, and all else 0 +-
        80.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, chapter 14.

    Examples
    --------
    >>> import reference as ref
    >>> ref.chapter_prior(["Intercept", "rain"]).b.tolist()
    [500.0, 0.0]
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
    return prior._renamed(order, design.terms)


def _canonical(term: str) -> str:
    """One spelling for R's and formulaic's names, and for either order of an interaction."""
    name = term.replace(" ", "").replace("**", "^").replace("(Intercept)", "Intercept")
    return ":".join(sorted(name.split(":")))
