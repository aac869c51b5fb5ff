import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import reference as ref

FOLDER = Path(__file__).parents[1] / "expected/chains"
CASES = json.loads((FOLDER / "expected.json").read_text())["cases"]
DIAGNOSTICS = {
    **{
        n: getattr(ref, n)
        for n in ("rhat", "rhat_basic", "ess_bulk", "ess_tail", "ess_mean", "mcse_mean")
    },
    "mcse_q05": partial(ref.mcse_quantile, q=0.05),
    "mcse_q95": partial(ref.mcse_quantile, q=0.95),
    "ess_q05": partial(ref.ess_quantile, q=0.05),
    "ess_q95": partial(ref.ess_quantile, q=0.95),
}


def load(case):
    return np.loadtxt(FOLDER / CASES[case]["file"], delimiter=",", skiprows=1).T


@pytest.mark.parametrize("case", CASES)
def test_diagnostics_match_r(case):
    draws = load(case)
    for name, diagnostic in DIAGNOSTICS.items():
        assert diagnostic(draws) == pytest.approx(CASES[case][name], rel=1e-8), name


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", DIAGNOSTICS)
def test_each_quantity_stands_alone_and_constants_give_nan(name):
    cases = ["iid", "ar1_positive", "ar1_antithetic"]
    draws = np.dstack([*map(load, cases), np.full((4, 1000), 0.1)])
    stack = np.tile(draws[:, :, None], (5, 1))
    before, expected = stack.copy(), [*(CASES[case][name] for case in cases), np.nan]
    np.testing.assert_allclose(DIAGNOSTICS[name](stack), np.tile(expected, (5, 1)), rtol=1e-8)
    np.testing.assert_array_equal(stack, before)


def test_ties_share_their_mean_rank():
    draws = np.random.default_rng(1).poisson([0.01, 1, 50, 1e5], (3, 41, 4))
    ranks = stats.rankdata(draws.reshape(-1, 4), axis=0).reshape(draws.shape)
    np.testing.assert_allclose(ref.rank_normalize(draws), stats.norm.ppf((ranks - 3 / 8) / 123.25))


def test_tail_ess_with_ties_is_that_of_the_indicators():
    draws = load("ar1_positive").round(1)
    indicators = [draws <= np.quantile(draws, q) for q in (0.05, 0.95)]
    assert ref.ess_tail(draws) == pytest.approx(min(map(ref.ess_mean, indicators)))


def test_splitting_drops_an_odd_middle_draw():
    assert ref.split_chains(np.arange(7)).tolist() == [[0, 1, 2], [4, 5, 6]]


def test_only_the_split_rhat_sees_a_shared_drift():
    drifting = load("iid") + np.linspace(0, 3, 1000)
    assert ref.rhat_basic(drifting, split=False) < 1.001 < 1.1 < ref.rhat_basic(drifting)


def test_only_the_folded_rhat_sees_unequal_scales():
    draws = load("iid") * [[1], [1], [1], [4]]
    assert ref.rhat_basic(draws) < 1.01 < 1.1 < ref.rhat(draws)


def test_chains_frozen_at_different_values_do_not_pass():
    assert ref.rhat(np.repeat([[0.1], [0.7]], 50, axis=1)) == np.inf


def test_autocovariance_matches_its_definition():
    x = load("ar1_positive")[0, :37]
    centred = x - x.mean()
    np.testing.assert_allclose(
        ref.autocovariance(x), np.correlate(centred, centred, "full")[36:] / 37
    )


def test_diagnose_names_the_quantities_that_have_not_mixed():
    draws = np.dstack([load("iid")[:, :500], load("stuck_modes")])
    with pytest.warns(ref.ReliabilityWarning) as caught:
        ref.diagnose(draws, ["fine", "stuck"])
    rhat, ess = (str(warning.message) for warning in caught)
    assert rhat.startswith("1 of 2 quantities have R-hat above 1.01 (stuck)")
    assert ess.startswith("1 of 2 quantities have a bulk or tail ESS below 400 (stuck)")
