"""Each fast kernel equals the plain formula that it stands for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import reference as ref
from reference.computation import kernels

RNG = np.random.default_rng(1)


@pytest.mark.parametrize("size", [5, 128, 129, 700])
@pytest.mark.parametrize("k", [-2, 0.3, 25])
def test_sum_log1p(size, k, monkeypatch):
    monkeypatch.setattr(kernels, "PLAIN_TERMS", 0)
    monkeypatch.setattr(kernels, "CACHED_VALUES", 200)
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


@pytest.mark.parametrize("lags", [1, 12, 90])
def test_lagged_products(lags):
    x = RNG.standard_normal((3, 4, 90))
    expected = [(x[:, :, k:] * x[:, :, : 90 - k]).sum(axis=(1, 2)) for k in range(lags)]
    assert_allclose(kernels.lagged_products(x, lags).T, expected, atol=1e-10)


def plain_ess(x):
    """Geyer's sequence one lag at a time, for (chain, draw)."""
    chains, n = x.shape
    centred = x - x.mean(axis=1, keepdims=True)
    within = x.var(axis=1, ddof=1).mean()
    pooled = within * (n - 1) / n + x.mean(axis=1).var(ddof=1)

    def rho(lag):
        gamma = (centred[:, lag:] * centred[:, : n - lag]).sum() / x.size
        return 1 - (within - gamma) / pooled if lag else 1

    lag, total, lowest = 0, 0, np.inf
    while (pair := rho(lag) + rho(lag + 1)) > 0 and lag < n - 5:
        lowest = min(lowest, pair)
        lag, total = lag + 2, total + lowest
    tau = 2 * total - 1 + (rho(lag) if pair >= 0 else max(rho(lag), 0)) if lag else 2
    return chains * n / max(tau, 1 / np.log10(x.size))


@pytest.mark.parametrize("half", [3, 6, 7, 31, 150, 1201])
def test_taking_lags_in_rounds_and_pairs_changes_no_ess(half):
    rhos = [*np.linspace(-0.9, 0.9, 10), 0.95, 0.98, 0.99, 0.999]
    draws = np.dstack([ref.AR1(rho, 2 * half).sample(2, RNG) for rho in rhos])
    draws[0, :, 5] += 3  # chains that never meet use every lag
    expected = [plain_ess(x.reshape(4, half)) for x in np.moveaxis(draws, 2, 0)]
    assert_allclose(ref.ess_mean(draws), expected, rtol=1e-10)
    assert_allclose([ref.ess_mean(x) for x in np.moveaxis(draws, 2, 0)], expected, rtol=1e-10)


def test_numpys_buffer_size_is_left_as_it_was():
    before = np.getbufsize()
    ref.psis_loo(RNG.normal(0, 0.1, (2, 1000, 3)))
    assert np.getbufsize() == before
