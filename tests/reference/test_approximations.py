import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import reference as ref

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("scales", [[1, 1, 1], [1e-6, 1, 1e7]])
def test_laplace_is_exact_for_a_normal(scales):
    correlation = np.array([[1, 0.99, 0.2], [0.99, 1, 0.15], [0.2, 0.15, 1]])
    normal, scales = stats.multivariate_normal([300, -2, 5], correlation), np.array(scales)
    result = ref.laplace(lambda x: normal.logpdf(x / scales) - 1000, np.zeros(3))
    assert_allclose(result.mode / scales, normal.mean, rtol=1e-8)
    assert_allclose(result.covariance / np.outer(scales, scales), correlation, rtol=1e-6)
    assert result.log_normaliser == pytest.approx(np.log(scales).sum() - 1000, abs=1e-6)
    points = normal.rvs(5, random_state=1)
    expected = normal.logpdf(points) - np.log(scales).sum()
    assert_allclose(result.logpdf((points * scales).T), expected, atol=1e-5)


def test_laplace_adds_each_transforms_jacobian():
    def log_density(theta):
        p, rate, wide, negative = theta
        beta = stats.beta.logpdf([p, (wide - 2) / 5], 8, 4).sum()
        return beta + stats.gamma.logpdf([rate, 1 - negative], 3, scale=2).sum()

    result = ref.laplace(log_density, [0.5, 1, 3, 0], ["logit", "log", (2, 7), (-np.inf, 1)])
    assert_allclose(result.mode, [np.log(2), np.log(6), np.log(2), -np.log(6)], rtol=1e-8)
    assert_allclose(result.covariance, np.diag([3 / 8, 1 / 3, 3 / 8, 1 / 3]), atol=1e-8)
    for j, draws in enumerate(result.sample(2000, 1).T):
        assert stats.kstest(draws, lambda x, j=j: result.cdf(x, j)).pvalue > 1e-5


def test_a_transformed_laplace_is_a_density_on_the_original_scale():
    result = ref.laplace(stats.gamma(3, scale=2).logpdf, 1, "log")
    x, expected = np.linspace(-1, 30, 32), stats.lognorm(3**-0.5, scale=6)
    assert_allclose(result.pdf(x), expected.pdf(x), rtol=1e-6)
    assert_allclose(result.quantile([0.025, 0.975]), expected.interval(0.95), rtol=1e-6)


@pytest.mark.parametrize(("a", "b"), [(2, 2), (1.2, 40), (3, 1e5), (7e5, 3e5)])
def test_laplace_without_a_transform_stays_inside_the_support(a, b):
    result, mode = ref.laplace(stats.beta(a, b).logpdf, 0.9), (a - 1) / (a + b - 2)
    assert_allclose(
        [*result.mode, *result.sd**2], [mode, mode * (1 - mode) / (a + b - 2)], rtol=1e-5
    )


@pytest.mark.parametrize(
    ("log_density", "start"),
    [
        (stats.expon.logpdf, 1),
        (lambda x: np.logaddexp(-((x - 3) ** 2), -((x + 3) ** 2)), 0),
        (lambda x: -((x[0] + x[1]) ** 2), [1, 2]),
        (lambda x: x, 0),
        (lambda x: -abs(x), 1),
    ],
    ids=["boundary", "trough", "ridge", "unbounded", "kink"],
)
def test_laplace_refuses_what_is_not_a_smooth_mode(log_density, start):
    with pytest.raises(ValueError, match="no smooth interior mode"):
        ref.laplace(log_density, start)


@pytest.mark.parametrize("centre", [5, 1e6, 1e9])
def test_laplace_climbs_from_a_distant_start(centre):
    y = np.random.default_rng(1).normal(centre, 3, 1000)

    def log_density(theta):
        return -1001 * np.log(theta[1]) - np.sum((y - theta[0]) ** 2) / (2 * theta[1] ** 2)

    result = ref.laplace(log_density, [0, 1], ["identity", "log"])
    sd = np.array([y.std() / np.sqrt(1000), 1 / np.sqrt(2000)])
    assert np.all(np.abs(result.mode - [y.mean(), np.log(y.std())]) < 1e-3 * sd)
    assert_allclose(result.sd, sd, rtol=1e-3)


def test_quadrature_of_a_correlated_normal():
    normal = stats.multivariate_normal([1, -2], [[1, 1.2], [1.2, 4]])
    grid = ref.grid_quadrature(lambda x: normal.logpdf(x) + 900, [(-7, 9), (-18, 14)], 60)
    assert_allclose([*grid.mean, grid.log_normaliser], [1, -2, 900])
    assert_allclose(grid.covariance, normal.cov)
    assert grid.quantile(0.5, parameter=1) == pytest.approx(-2)
    assert np.all(
        np.abs(grid.sample(4000, 1).mean(axis=0) - [1, -2]) < 4.5 * grid.sd / np.sqrt(4000)
    )


@pytest.mark.parametrize(
    ("bounds", "points", "message"),
    [((-500, 500), 100, "half as fine"), ((-2, 9), None, "cut off")],
)
def test_quadrature_warns_of_a_bad_grid(bounds, points, message):
    with pytest.warns(ref.ReliabilityWarning, match=message):
        ref.grid_quadrature(lambda x: -x * x / 2, bounds, points)


def test_total_variation():
    shifted = ref.total_variation(stats.norm().pdf, stats.norm(1).pdf, (-10, 10))
    assert shifted == pytest.approx(2 * special.ndtr(0.5) - 1, rel=1e-8)
    spilling = ref.total_variation(stats.uniform().pdf, stats.uniform(0, 4).pdf, (0, 1))
    assert spilling == pytest.approx(0.75)
    with pytest.warns(ref.ReliabilityWarning, match="may be off"):
        ref.total_variation(stats.norm().pdf, stats.norm(1).pdf, (0, 1))


def test_the_importance_standard_error_is_the_spread_of_repeats():
    x = 2 * np.random.default_rng(1).standard_normal((400, 1000))
    logs = stats.norm.logpdf(x, 1) - stats.norm.logpdf(x, scale=2) + 5000
    results = [ref.importance_sampling(*run) for run in zip(x, logs, strict=True)]
    value, se, ess, log_z = np.array([(r.value, r.se, r.ess, r.log_normaliser) for r in results]).T
    assert abs(value.mean() - 1) < 4.5 * stats.sem(value)
    assert se.mean() == pytest.approx(value.std(), rel=4.5 / np.sqrt(2 * 400))
    assert abs(np.exp(log_z - 5000).mean() - 1) < 4.5 * stats.sem(np.exp(log_z - 5000))
    # E[w^2] = 4 / sqrt(7) exp(1 / 7) for this pair of normals.
    assert abs(ess.mean() - 1000 * np.sqrt(7) / 4 * np.exp(-1 / 7)) < 4.5 * stats.sem(ess)


def test_equal_and_zero_weights_are_no_cause_for_alarm():
    x = np.linspace(-1, 3, 1000)
    result = ref.importance_sampling(x, np.where(x > 0, (x + 0.1) - x, -np.inf))
    assert (result.value, result.ess) == pytest.approx((x[x > 0].mean(), 750))


def test_one_dominant_weight_warns():
    with pytest.warns(ref.ReliabilityWarning, match=r"worth only 1\.0 equal ones"):
        ref.importance_sampling(np.arange(500), -5000.0 * np.arange(500))
