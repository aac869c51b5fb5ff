"""The default prior's intervals hold their level, however many terms there are."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import reference as ref

LEVELS = np.array([[0.5], [0.9], [0.95]])
# The predictors' correlation, and the sd of a coefficient as a multiple of the noise's.
TRUTHS = {"noise": (0, 0), "weak": (0, 0.3), "strong": (0.5, 30), "cancelling": (0.999, 30)}


def simulate(rows, terms, truth, rng, new=20):
    correlation, size = TRUTHS[truth]
    own, shared = rng.standard_normal((rows + new, terms)), rng.standard_normal((rows + new, 1))
    X = np.sqrt(1 - correlation) * own + np.sqrt(correlation) * shared
    X[:, 0], beta = 1, size * rng.standard_normal(terms)
    if truth == "cancelling":
        beta[1:] -= beta[1:].mean()
    return X, beta, X @ beta + rng.standard_normal(rows + new)


def exact_coverage(distribution, centre, scale, df):
    """The least-squares pivot has a t distribution, so no simulation is needed."""
    lower, upper = distribution.interval(LEVELS)
    pivot = stats.t(df, centre, scale)
    return (pivot.cdf(upper) - pivot.cdf(lower)).mean(axis=1)


@pytest.mark.parametrize("truth", TRUTHS)
@pytest.mark.parametrize(("rows", "terms"), [(15, 2), (15, 8), (16, 7), (20, 10), (120, 60)])
def test_intervals_are_close_to_the_exact_ones_of_least_squares(rows, terms, truth):
    X, _, y = simulate(rows, terms, truth, np.random.default_rng(1))
    fit, inverse = ref.fit_arrays(X[:rows], y[:rows]), np.linalg.pinv(X[:rows])
    estimate, df = inverse @ y[:rows], rows - terms
    s = np.linalg.norm(y[:rows] - X[:rows] @ estimate) / np.sqrt(df)
    for method, at, noise in (
        (fit.predictive, X[rows:], 1),
        (fit.conditional_mean, np.eye(terms), 0),
    ):
        scale = s * np.sqrt(noise + ((at @ inverse) ** 2).sum(axis=1))
        assert_allclose(
            exact_coverage(method(at), at @ estimate, scale, df), LEVELS[:, 0], atol=0.01
        )
    ends = s * np.sqrt(df / stats.chi2.ppf([0.975, 0.025], df))
    assert_allclose(fit.summary().loc["sigma"].iloc[2:], ends, rtol=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("truth", TRUTHS)
@pytest.mark.parametrize(
    ("rows", "terms"),
    [(15, 2), (15, 8), (16, 7), (20, 10), (37, 18), (100, 50), (500, 5), (500, 250)],
)
def test_simulated_coverage_is_within_two_points(rows, terms, truth):
    """Each case has enough repeats to keep a rate's standard error near half a point or below."""
    rng, hits = np.random.default_rng([rows, terms, list(TRUTHS).index(truth)]), []
    for _ in range(min(6000, 50_000 // terms)):
        X, beta, y = simulate(rows, terms, truth, rng, new=max(20, terms))
        fit = ref.fit_arrays(X[:rows], y[:rows])
        pairs = (fit.predictive(X[rows:]), y[rows:]), (fit.conditional_mean(np.eye(terms)), beta)
        hits.append([(abs(d.cdf(true) - 0.5) < LEVELS / 2).mean(axis=1) for d, true in pairs])
    outcomes, coefficients = rates = np.mean(hits, axis=0)
    print(f"\n{rows} x {terms}, {truth}:", outcomes.round(3), coefficients.round(3))
    assert_allclose(rates, [LEVELS[:, 0]] * 2, atol=0.02)


@pytest.mark.parametrize(("rows", "terms"), [(12, 4), (6, 4), (5, 4), (4, 4), (4, 7)])
def test_exact_loo_equals_refits_under_the_same_prior(rows, terms):
    X, _, y = simulate(rows, terms, "weak", np.random.default_rng(2), new=0)
    X[1:, -1], y[2] = 0, 1e4
    fit = ref.fit_arrays(X, y)
    refits = [ref.fit_arrays(np.delete(X, i, 0), np.delete(y, i), fit.prior) for i in range(rows)]
    expected = [refit.predictive(X[i]).logpdf(y[i])[0] for i, refit in enumerate(refits)]
    assert_allclose(ref.exact_loo(fit).pointwise, expected, rtol=1e-7)


def test_a_repeated_column_uses_no_degree_of_freedom():
    X, _, y = simulate(15, 4, "weak", np.random.default_rng(3), new=0)
    assert ref.fit_arrays(X[:, [0, 1, 2, 3, 3]], y).predictive().df == 11


def test_with_no_residual_the_noise_is_not_taken_to_be_small():
    X, _, y = simulate(20, 30, "noise", np.random.default_rng(4), new=0)
    assert ref.fit_arrays(X, y).summary().loc["sigma", "mean"] == pytest.approx(y.std(), rel=0.1)


def test_the_evidence_is_that_of_the_stated_distribution():
    X, _, y = simulate(9, 3, "weak", np.random.default_rng(5), new=0)
    fit = ref.fit_arrays(X, y)
    prior = fit.prior
    shape = prior.d / prior.a * (np.eye(9) + X @ prior.V @ X.T)
    expected = stats.multivariate_t(X @ prior.b, shape, 2 * prior.a).logpdf(y)
    assert fit.log_marginal_likelihood == pytest.approx(expected)
