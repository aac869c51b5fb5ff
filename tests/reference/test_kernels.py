"""Each fast kernel equals the plain formula that it stands for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import reference as ref
from reference.computation import chains, kernels

RNG = np.random.default_rng(1)


@pytest.mark.parametrize("size", [5, 64, 65, 700])
@pytest.mark.parametrize("k", [-2, 0.3, 25])
def test_sum_log1p(size, k, monkeypatch):
    monkeypatch.setattr(kernels, "PLAIN_TERMS", 0)
    x = np.sort(stats.genpareto.rvs(k, size=(3, size), random_state=RNG))
    theta = np.array([0.999999, 0.3, 1e-9, -1e-9, -5, -1e6, -1e45]) / x[:, -1:]
    with np.errstate(all="ignore"):
        fast = kernels.sum_log1p(theta, x)
    assert_allclose(fast, np.log1p(-theta[:, :, None] * x[:, None]).sum(axis=2), rtol=1e-10)


@pytest.mark.parametrize("size", [1, 2, 256, 257])
def test_normal_scores(size):
    z = RNG.standard_normal(size)
    last_bits = 1 + RNG.integers(9, size=size) * np.finfo(float).eps
    zeros = np.copysign(0, z) + (z > 1) * 5e-324
    values = np.array([z, z.round(), 1e15 + z, last_bits, -last_bits, zeros, 1e307 * z, 0 * z])
    expected = stats.norm.ppf((stats.rankdata(values, axis=1) - 3 / 8) / (size + 1 / 4))
    assert_allclose(kernels.normal_scores(values), expected)


@pytest.mark.parametrize("lags", [1, 12, 64, 65, 90])
def test_lagged_products(lags):
    x = RNG.standard_normal((3, 4, 90))
    expected = [(x[:, :, k:] * x[:, :, : 90 - k]).sum(axis=(1, 2)) for k in range(lags)]
    assert_allclose(kernels.lagged_products(x, lags).T, expected, atol=1e-10)


def test_stopping_at_an_early_lag_changes_no_ess(monkeypatch):
    draws = np.dstack([ref.AR1(rho, 300).sample(2, RNG) for rho in np.linspace(-0.9, 0.99, 30)])
    early = ref.ess_mean(draws)
    monkeypatch.setattr(chains, "LAG_ROUNDS", ())
    assert_allclose(early, ref.ess_mean(draws), rtol=1e-10)
