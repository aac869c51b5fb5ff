"""Lab 9's model answers reproduce the textbook and R."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from courses import CHECKOUT
from examining import model_namespace

import reference
from autograder.labs.lab09_gibbs_mcmc.test_case import analyse
from labkit.lab09 import autocovariances, two_mode_sweep
from labkit.lab09_case import my_case

EXPECTED = CHECKOUT.root / "tests/expected"
GROUPS = [np.array([0.0, 2.0]), np.array([3.0, 5.0])]
PRIOR = {"m0": 0.0, "v0": 4.0, "a_sigma": 2.0, "b_sigma": 2.0, "a_tau": 2.0, "b_tau": 2.0}


@pytest.fixture(scope="module")
def lab(bench):
    return SimpleNamespace(**model_namespace(bench.lab("lab09_gibbs_mcmc")))


def test_worked_example_and_a_tighter_prior(lab):
    theta = np.array([1.0, 3.0])
    means, variances = lab.theta_conditional(2.0, 1.0, 1.0, GROUPS)
    assert [*means, *variances] == pytest.approx([4 / 3, 10 / 3, 1 / 3, 1 / 3])
    assert lab.mu_conditional(theta, 1.0, PRIOR) == pytest.approx((16 / 9, 4 / 9))
    assert lab.precision_conditionals(theta, 2.0, GROUPS, PRIOR) == ((4, 5), (3, 3))
    assert lab.mu_conditional(theta, 1.0, PRIOR | {"v0": 1.0}) == pytest.approx((4 / 3, 1 / 3))


def test_chains_match_quadrature_within_their_own_errors(lab):
    def sweep(state, rng):
        return np.hstack(lab.gibbs_sweep(state[:2], *state[2:], GROUPS, PRIOR, rng))

    def assert_mean(chains, exact):
        mcse = lab.monte_carlo_error(autocovariances(chains), chains.size)["mcse"]
        assert chains.mean() == pytest.approx(exact, abs=4 * mcse)

    exact = json.loads((EXPECTED / "exact.json").read_text())["hierarchical"]
    draws = lab.run_chains(sweep, np.ones((4, 5)), 100, 1500, np.random.default_rng(9))
    for name, chains in zip(exact["mean"], np.moveaxis(draws, 2, 0), strict=True):
        assert_mean(chains, exact["mean"][name])
        assert_mean((chains - exact["mean"][name]) ** 2, exact["sd"][name] ** 2)


def test_quoted_correlation_and_spread_of_the_effects():
    model = reference.HierarchicalNormal(GROUPS, **PRIOR)
    grid = reference.grid_quadrature(model.collapsed_log_density, [(-7, 3)] * 2, vectorized=True)
    lam, omega = np.exp(grid.nodes)
    theta, mu = model.means_given_precisions(lam, omega)
    # Given the precisions, the thetas' average is linear in mu, plus independent noise.
    pull = omega / (2 * lam + omega)
    link = pull * mu.variance
    within = np.array([[pull * link + pull / omega / 2, link], [link, mu.variance]]) @ grid.weights
    both = within + np.cov(theta.mean.mean(axis=1), mu.mean, aweights=grid.weights, ddof=0)
    assert round(both[0, 1] / np.sqrt(both[0, 0] * both[1, 1]), 2) == 0.53
    assert round(np.sqrt([2, -2] @ both @ [2, -2]), 2) == 1.82


def test_errors_of_the_slow_chain(lab):
    gamma = 0.9 ** np.arange(400)
    quoted = {"long_run_variance": 19, "ess": 100, "mcse": 0.1, "exact_se": 0.09975}
    assert lab.monte_carlo_error(gamma, 1900) == pytest.approx(quoted, abs=5e-6)
    short = lab.monte_carlo_error(gamma, 10)
    assert (short["mcse"], short["exact_se"]) == pytest.approx((1.378, 0.853), abs=5e-4)


@pytest.mark.parametrize("name", ["iid", "ar1_positive", "ar1_antithetic", "stuck_modes"])
def test_rhats_match_r(lab, name):
    case = json.loads((EXPECTED / "chains/expected.json").read_text())["cases"][name]
    chains = np.loadtxt(EXPECTED / "chains" / case["file"], delimiter=",", skiprows=1).T
    assert lab.split_rhat(chains) == pytest.approx(case["rhat_basic"])
    assert lab.rank_rhat(chains) == pytest.approx(case["rhat"])


def test_chains_stuck_in_one_mode_pass_rhat(lab):
    starts = np.array([[4.0], [8], [12], [16], [-4], [-12]])
    chains = lab.run_chains(two_mode_sweep, starts, 100, 2000, np.random.default_rng(9))[..., 0]
    assert chains[:4].mean() == pytest.approx(8, abs=0.1)
    assert chains[:4].std() == pytest.approx(1, abs=0.07)
    assert lab.rank_rhat(chains[:4]) < 1.01
    assert lab.rank_rhat(chains[2:]) == pytest.approx(1.7, abs=0.05)


def test_the_cases_posterior_is_that_of_the_labs_own_conditionals(lab):
    kitchens, rng = my_case.of("synthetic"), np.random.default_rng(9)

    def sweep(state, rng):
        thetas = lab.theta_conditional(state[-1], kitchens.lam, kitchens.omega, kitchens.groups)
        theta = rng.normal(thetas[0], np.sqrt(thetas[1]))
        mean, variance = lab.mu_conditional(theta, kitchens.omega, kitchens.prior)
        return np.append(theta, rng.normal(mean, np.sqrt(variance)))

    draws = lab.run_chains(sweep, np.full((1, 5), 20.0), 50, 5000, rng)
    excess, exact = draws[..., 0] - draws[..., -1], analyse(kitchens).exact
    assert np.all(np.abs(draws[0].mean(axis=0) - exact.mean) < 4 * reference.mcse_mean(draws))
    error = reference.mcse_quantile(excess, 0.95)
    assert np.quantile(excess, 0.95) == pytest.approx(exact.bound, abs=4 * error)
