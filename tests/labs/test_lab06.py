"""Lab 6's model answers reproduce R's values, and the figures that its text quotes."""

import json

import numpy as np
import pytest
from courses import CHECKOUT
from examining import model_namespace
from scipy import stats

from labkit import load_delivery

EXACT = json.loads((CHECKOUT.root / "tests/expected/exact.json").read_text())["rolling"]
DAYS = load_delivery()


@pytest.fixture(scope="module")
def lab(bench):
    return model_namespace(bench.lab("lab06_rolling_forecasts"))


def replay(lab, days, model, origins=EXACT["origins"], horizon=EXACT["horizon"]):
    rng = np.random.default_rng(6)
    return lab["rolling_forecasts"](days, model, origins, horizon, 4000, rng).reset_index(drop=True)


@pytest.fixture(scope="module")
def forecasts(lab):
    return {model: replay(lab, DAYS, model) for model in lab["MODELS"]}


def test_the_notebook_uses_the_design_that_r_scored(lab):
    assert (lab["ORIGINS"], lab["HORIZON"]) == (EXACT["origins"], EXACT["horizon"])


@pytest.mark.parametrize("model", EXACT["models"])
def test_scores_agree_with_r(lab, forecasts, model):
    table, exact = forecasts[model], EXACT["models"][model]
    windows = [window for _, window in table.groupby("origin")]
    for part, wanted in zip([*windows, table], [*exact["by_origin"], exact["pooled"]], strict=True):
        scores = lab["score_forecasts"](part, 700)
        assert scores["rmse"] == pytest.approx(wanted["rmse"], abs=0.4)
        assert scores["log_density"] == pytest.approx(wanted["mean_log_density"], abs=0.006)
        assert scores["brier"] == pytest.approx(wanted["brier_700"], abs=0.002)
        nights_apart = abs(scores["coverage"] - wanted["coverage_90"]) * len(part)
        assert round(nights_apart) <= (3 if part is table else 2)
    peaks = [int((window["orders"] > 700).sum()) for window in windows]
    assert peaks == [wanted["n_above_700"] for wanted in exact["by_origin"]] == [0, 0, 4, 3, 2]


@pytest.mark.parametrize(
    ("first", "second", "wins", "gap", "se"),
    [("quadratic", "linear", 5, 18.9, 7.3), ("interaction", "quadratic", 4, 2.0, 1.5)],
)
def test_contests_are_as_the_rubric_says(lab, forecasts, first, second, wins, gap, se):
    one, other = (EXACT["models"][name]["pooled"]["mean_log_density"] for name in (first, second))
    assert round(110 * (one - other), 1) == gap
    found = lab["compare_windows"](forecasts[first], forecasts[second])
    assert found["wins"] == wins
    assert found["gap"] == pytest.approx(gap, abs=0.3)
    assert found["se"] == pytest.approx(se, abs=0.08)


@pytest.mark.parametrize(
    ("first", "second", "squared", "brier"),
    [("quadratic", "linear", -2.8, -1.0), ("interaction", "quadratic", -1.4, -0.8)],
)
def test_the_other_scores_gaps_in_standard_errors(forecasts, first, second, squared, brier):
    def losses(table):
        peak = table["orders"] > 700
        return np.array([table["orders"] - table["mean"], table["p_peak"] - peak]) ** 2

    found = stats.ttest_rel(losses(forecasts[first]), losses(forecasts[second]), axis=1).statistic
    assert found == pytest.approx([squared, brier], abs=0.2)


def test_shuffling_hides_growth(lab):
    growing = DAYS.assign(orders=DAYS["orders"] + np.round(1.5 * DAYS["day_id"]))
    honest = lab["score_forecasts"](replay(lab, growing, "interaction"), 700)
    shuffled = growing.sample(frac=1, random_state=6)
    flattering = lab["score_forecasts"](replay(lab, shuffled, "interaction"), 700)
    assert round(honest["rmse"]) == 150
    assert 0.6 <= honest["coverage"] <= 0.65
    assert flattering["rmse"] < 130
    assert flattering["coverage"] > 0.8


def test_the_model_answers_own_design(lab):
    origins = lab["design_origins"](220, 14, 60)
    assert origins == list(range(66, 207, 14))
    linear, quadratic, interaction = (replay(lab, DAYS, m, origins, 14) for m in lab["MODELS"])
    clear = lab["compare_windows"](quadratic, linear)
    close = lab["compare_windows"](interaction, quadratic)
    assert (clear["gap"], clear["se"]) == pytest.approx((40.5, 8.1), abs=0.4)
    assert (close["wins"], close["gap"], close["se"]) == pytest.approx((6, -0.1, 2.2), abs=0.4)
