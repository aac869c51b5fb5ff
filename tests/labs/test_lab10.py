"""Lab 10's model answers reproduce section 21.5, and the figures that its text quotes."""

import json
from pathlib import Path

import numpy as np
import pytest
from examining import model_namespace
from scipy import integrate, special, stats

import reference
from autograder.labs.lab10_importance_laplace import test_intervals as hidden
from autograder.labs.lab10_importance_laplace.test_case import analyse, case
from labkit.lab10 import pareto_k
from labkit.lab10_case import Proposal, my_case

TEXTBOOK = json.loads((Path(__file__).parents[1] / "expected" / "textbook.json").read_text())


def figures(name):
    values = TEXTBOOK["section_21_5"][name]["values"]
    return {key: value["recomputed"] for key, value in values.items()}


@pytest.fixture(scope="module")
def answers(bench):
    return model_namespace(bench.lab("lab10_importance_laplace"))


def test_six_successes_in_eight(answers):
    book = figures("bernoulli_laplace")
    mode, variance = answers["laplace"](answers["log_posterior"], 0, 1)
    assert (mode, variance) == pytest.approx((book["mode"], book["laplace_variance"]), rel=1e-4)
    outside = stats.norm.sf([1, 2 * mode], mode, np.sqrt(variance)).sum()
    assert outside == pytest.approx(book["laplace_mass_outside_unit_interval"], abs=1e-5)
    assert answers["credible_interval"](6, 8, 1, 0.95) == pytest.approx(
        (book["q025"], book["q975"])
    )

    rng = np.random.default_rng(0)
    weighted = answers["draw_weighted"](answers["log_posterior"], 0.5, 0.25, 10_000, rng)
    estimate, se, _ = answers["importance_summary"](*weighted)
    assert round(se, 4) == 0.0015
    assert estimate == pytest.approx(book["mean"], abs=4 * se)


def test_distances_quoted_for_both_scales(answers):
    def on_log_odds(u):
        return answers["logit_log_density"](answers["log_posterior"], u)

    # With its Jacobian the kernel is p^8 (1 - p)^4, whose peak is known.
    assert answers["laplace"](on_log_odds, -5, 5) == pytest.approx((np.log(2), 3 / 8), rel=1e-4)
    grid, exact = (np.arange(2000) + 0.5) / 2000, stats.beta(8, 4).pdf
    for scale, quoted in (("identity", 0.084), ("logit", 0.033)):
        normal = reference.laplace(answers["log_posterior"], 0.6, scale).pdf
        found = answers["total_variation"](exact(grid), normal(grid), 1 / 2000)
        assert found == pytest.approx(reference.total_variation(exact, normal, (0, 1)), abs=1e-5)
        assert round(found, 3) == quoted


def test_two_modes(answers):
    book = figures("bimodal_laplace")
    assert integrate.quad(lambda x: np.exp(answers["log_two_modes"](x)), -12, 12)[
        0
    ] == pytest.approx(1)
    mode, variance = answers["laplace"](answers["log_two_modes"], 0, 6)
    assert (mode, 1 / variance) == pytest.approx((book["right_mode"], book["curvature"]), rel=1e-5)
    assert special.ndtr(mode / np.sqrt(variance)) == pytest.approx(book["laplace_p_positive"])


def test_the_narrow_proposal(answers):
    book, rng = figures("exercise_2_importance_weights"), np.random.default_rng(0)
    theta, log_weights = answers["draw_weighted"](stats.norm.logpdf, 0, 0.5, 150_000, rng)
    assert np.allclose(log_weights, np.log(book["factor"]) + book["exponent"] * theta**2)
    assert answers["ess_share"](1, 0.5) == 0
    runs = zip(np.split(theta**2, 150), np.split(log_weights, 150), strict=True)
    estimate, se, ess = np.transpose([answers["importance_summary"](*run) for run in runs])
    assert np.mean(np.abs(estimate - 1) <= 2 * se) < 0.6
    assert 190 < np.median(ess) < 260
    assert 0.63 < np.median([pareto_k(logs) for logs in np.split(log_weights, 150)]) < 0.70


@pytest.mark.parametrize("sd", [0.75, 1, 2, 5])
def test_ess_share_matches_quadrature(answers, sd):
    def integrand(x):
        return np.exp(2 * stats.norm.logpdf(x) - stats.norm.logpdf(x, 0, sd))

    assert answers["ess_share"](1, sd) == pytest.approx(1 / integrate.quad(integrand, -30, 30)[0])


@pytest.mark.parametrize(("successes", "trials"), [(6, 8), (0, 5), (240, 300), (500, 500)])
def test_cut_intervals_match_quadrature(answers, successes, trials):
    posterior = reference.grid_quadrature(
        lambda p: answers["log_posterior"](p, successes, trials),
        (0, 0.5),
        200_000,
        vectorized=True,
        whole_support=True,
    )
    expected = pytest.approx(posterior.quantile([0.025, 0.975]), abs=1e-6)
    assert np.array(answers["credible_interval"](successes, trials, 0.5, 0.95)) == expected
    assert hidden.exact_intervals(successes, trials, 0.5, 0.95) == expected


@pytest.mark.parametrize("trials", [10, 30, 100, 300])
def test_coverage(answers, trials):
    rng = np.random.default_rng(0)
    assert answers["coverage"](0.8, trials, 0.5, 0.95, 400, rng) == 0
    for true_p, upper in ((0.8, 1), (0.4, 0.5)):
        exact = hidden.exact_coverage(true_p, trials, upper, 0.95)
        assert 0.94 <= round(exact, 2) <= 0.99
        found = answers["coverage"](true_p, trials, upper, 0.95, 10_000, rng)
        assert found == pytest.approx(exact, abs=4 * np.sqrt(exact * (1 - exact) / 10_000))


@pytest.mark.parametrize(("successes", "upper"), [(400, 0.33), (500, 0.3)])
def test_hidden_intervals_hold_when_almost_no_mass_is_left(successes, upper):
    edges = np.linspace(0, upper, 400_001)
    p = (edges[1:] + edges[:-1]) / 2
    mass = special.softmax((successes + 1) * np.log(p) + (501 - successes) * np.log1p(-p))
    expected = np.interp([0.005, 0.995], mass.cumsum(), edges[1:])
    assert hidden.exact_intervals(successes, 500, upper, 0.99) == pytest.approx(expected, abs=1e-6)


def clearance(experiment):
    true_p, trials, upper, level, *_ = experiment
    ends = hidden.exact_intervals(np.arange(trials + 1), trials, upper, level)
    return np.abs(ends - true_p).min()


def test_hidden_experiments_stay_off_the_intervals_ends():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        assert min(map(clearance, hidden.experiments(rng))) > 0.005
        # These are close on purpose, but Task 7 is right to four decimals.
        assert min(map(clearance, hidden.unforeseen_experiments(rng))) > 2e-4
    assert min(map(clearance, hidden.OTHER_EXPERIMENTS)) > 0.0005


def test_laplace_in_the_plane_matches_the_reference(answers):
    mode, covariance = answers["laplace_2d"](answers["log_vouchers"], [0, 0], 2)
    expected = reference.laplace(answers["log_vouchers"], [0.0, 0.0])
    assert mode == pytest.approx(expected.mode, abs=1e-4)
    assert covariance == pytest.approx(expected.covariance, rel=1e-3)


def test_a_proposal_is_a_mixture_of_scipys_student_ts():
    proposal = Proposal(0.3, [1, 2, 0.5, 2, -0.6], [-1, 0, 1, 1, 0])
    first = stats.multivariate_t([1, 2], [[0.25, -0.6], [-0.6, 4]], df=4)
    second = stats.multivariate_t([-1, 0], np.eye(2), df=4)
    points = proposal.draw(20, np.random.default_rng(0))
    expected = np.log(0.3 * first.pdf(points) + 0.7 * second.pdf(points))
    assert proposal.log_density(points) == pytest.approx(expected)


def test_the_graded_share_is_the_one_that_a_student_measures(answers):
    search = my_case.of("synthetic")
    facts = analyse(search)
    proposal = Proposal(0.5, *facts.matched.parts * [1, 1, 1.3, 1.3, 1])
    points = proposal.draw(100_000, np.random.default_rng(0))
    log_weights = search.log_posterior(points) - proposal.log_density(points)
    ess = answers["importance_summary"](points[:, 0], log_weights)[2]
    assert ess / len(points) == pytest.approx(facts.ess_share(proposal), abs=0.01)


@pytest.mark.parametrize(
    "part", [[0, 0, 0, 1, 0], [0, 0, 1, 1, 1], [0, 0, 1e-300, 1e-300, 0], [1e300, 0, 1e300, 1, 0]]
)
def test_a_degenerate_proposal_is_rejected(part):
    findings = {"share": 0.5, "first": part, "second": part}
    assert case.judge(case.checks[-1], findings, analyse(my_case.of("synthetic"))).rejects
