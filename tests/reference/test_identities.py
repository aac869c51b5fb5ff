"""Identities that must hold for any data and prior."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy import special, stats

import reference as ref

examples = settings(max_examples=60, deadline=None, derandomize=True, database=None)
real = st.integers(-1000, 1000).map(lambda x: x / 100)
positive = st.floats(0.1, 10)


@st.composite
def regressions(draw):
    """X, y and a correlated prior. Columns may repeat, be zero, or outnumber the rows."""
    n, p = draw(st.integers(2, 12)), draw(st.integers(1, 4))
    X, y, b, root = (draw(arrays(float, s, elements=real)) for s in ((n, p), n, p, (p, p)))
    V = root @ root.T / 50 + draw(positive) * np.eye(p)
    return X, y, ref.NormalInverseGamma(b, V, 1 + draw(positive), draw(positive))


@examples
@given(regressions(), st.data())
def test_sequential_updating_equals_batch(problem, data):
    X, y, prior = problem
    cut = data.draw(st.integers(1, len(y) - 1))
    batch, first = prior.update(X, y), prior.update(X[:cut], y[:cut])
    both = first.update(X[cut:], y[cut:])
    for name in "bVad":
        assert_allclose(getattr(both, name), getattr(batch, name), rtol=1e-8, atol=1e-10)
    chained = prior.log_marginal_likelihood(X[:cut], y[:cut])
    chained += first.log_marginal_likelihood(X[cut:], y[cut:])
    shape = prior.d / prior.a * (np.eye(len(y)) + X @ prior.V @ X.T)
    joint = stats.multivariate_t(X @ prior.b, shape, df=2 * prior.a).logpdf(y)
    assert_allclose([chained, prior.log_marginal_likelihood(X, y)], joint, rtol=1e-8)


@examples
@given(regressions())
def test_closed_form_loo_equals_refits(problem):
    fit = ref.fit_arrays(*problem)
    closed = ref.exact_loo(fit).pointwise
    assert_allclose(closed, ref.refit_loo(fit).pointwise, rtol=1e-8)
    assert_allclose(closed, ref.kfold(fit, folds=len(closed), rng=0).pointwise, rtol=1e-8)


@examples
@given(regressions())
def test_the_variance_split_adds_up(problem):
    fit = ref.fit_arrays(*problem)
    split, t = fit.variance_split(), fit.predictive()
    assert_allclose(split.total, stats.t(t.df, t.location, t.scale).var())
    assert_allclose(split.noise, stats.invgamma(fit.a_n, scale=fit.d_n).mean())
    assert_allclose(split.parameters, fit.conditional_mean().variance)
    draws = fit.sample(20, 0)
    assert_allclose(draws.variance_split().total, draws.predictive().variance)


@examples
@given(st.lists(st.lists(real, min_size=1, max_size=4), min_size=1, max_size=4), st.data())
def test_hierarchical_conditionals_are_slices_of_the_joint_density(groups, data):
    m0, (v0, a1, b1, a2, b2) = data.draw(real), data.draw(st.tuples(*[positive] * 5))
    model = ref.HierarchicalNormal(groups, m0=m0, v0=v0, a_sigma=a1, b_sigma=b1, a_tau=a2, b_tau=b2)
    thetas = arrays(float, len(groups), elements=real)
    states = st.builds(ref.HierarchicalState, thetas, real, positive, positive)
    state, other = data.draw(states), data.draw(states)

    def joint(theta, mu, lam, omega):
        means = np.repeat(theta, list(map(len, groups)))
        return (
            stats.norm.logpdf(np.concatenate(groups), means, lam**-0.5).sum()
            + stats.norm.logpdf(theta, mu, omega**-0.5).sum()
            + stats.norm.logpdf(mu, m0, v0**0.5)
            + stats.gamma.logpdf([lam, omega], [a1, a2], scale=[1 / b1, 1 / b2]).sum()
        )

    here = joint(*state)
    assert_allclose(model.log_joint(state), here)
    for name in state._fields:
        first, second = getattr(model, f"{name}_conditional")(state)
        values = np.array([getattr(state, name), getattr(other, name)])
        if name in ("theta", "mu"):
            before, after = stats.norm.logpdf(values, first, np.sqrt(second))
        else:
            before, after = stats.gamma.logpdf(values, first, scale=1 / second)
        moved = state._replace(**{name: values[1]})
        assert_allclose(np.sum(after - before), joint(*moved) - here, atol=1e-8)


@examples
@given(regressions(), st.data())
def test_group_variance_conditionals_are_slices_of_the_joint_density(problem, data):
    X, y, prior = problem
    groups = data.draw(arrays(int, len(y), elements=st.integers(0, 3)))
    levels, codes = np.unique(groups, return_inverse=True)
    model = ref.GroupVarianceModel(
        X, y, groups, ref.IndependentPrior(prior.b, prior.V, prior.a, prior.d)
    )
    betas = data.draw(arrays(float, (2, X.shape[1]), elements=real))
    variances = data.draw(arrays(float, (2, len(levels)), elements=positive))

    def joint(beta, variance):
        return (
            stats.norm.logpdf(y, X @ beta, np.sqrt(variance[codes])).sum()
            + stats.multivariate_normal.logpdf(beta, prior.b, prior.V)
            + stats.invgamma.logpdf(variance, prior.a, scale=prior.d).sum()
        )

    here = joint(betas[0], variances[0])
    before, after = stats.multivariate_normal.logpdf(betas, *model.beta_conditional(variances[0]))
    assert_allclose(after - before, joint(betas[1], variances[0]) - here, atol=1e-7)
    shape, rate = model.precision_conditional(betas[0])
    before, after = stats.invgamma.logpdf(variances, shape, scale=rate).sum(axis=1)
    assert_allclose(after - before, joint(betas[0], variances[1]) - here, atol=1e-7)


@examples
@given(st.integers(0, 200), st.integers(0, 200), st.floats(1e-3, 1e12))
def test_the_bayes_factor_is_a_product_of_one_step_predictions(heads, tails, a):
    steps = [np.log1p(np.arange(heads) / a), np.log1p(np.arange(tails) / a)]
    n = heads + tails
    expected = np.concatenate(steps).sum() - np.log1p(np.arange(n) / (2 * a)).sum()
    assert ref.log_bayes_factor(heads, n, a) == pytest.approx(expected, rel=1e-9, abs=1e-12 / a)
    null = stats.binom.logpmf(heads, n, 0.5)
    assert ref.beta_binomial_log_marginal(heads, n, a, a) - null == pytest.approx(
        expected, abs=1e-9
    )


@examples
@given(st.integers(1, 6), st.sampled_from([1e-4, 0.3, 5, 100]), st.data())
def test_no_model_could_improve_the_stacked_mixture(models, scale, data):
    logs = scale * data.draw(arrays(float, (12, models), elements=real))
    weights = np.asarray(ref.stacking_weights(logs))
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    density = special.softmax(logs, axis=1)
    assert (density / (density @ weights)[:, None]).mean(axis=0).max() < 1 + 1e-8
