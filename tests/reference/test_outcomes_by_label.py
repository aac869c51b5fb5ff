"""Labelled outcomes meet the forecasts of their own rows."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose

import reference as ref

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame({"x": RNG.normal(size=40)})
ROWS["y"] = 3 * ROWS.x + RNG.normal(size=40)
TRAIN, TEST = ROWS[:30], ROWS[30:]
MODEL = ref.fit("y ~ x", TRAIN)

FORECASTS = {
    "exact": MODEL.predictive,
    "a dict of Series": lambda rows: MODEL.predictive({"x": rows.x}),
    "draws": MODEL.sample(200, 1).predictive,
    "mixture": lambda rows: ref.Mixture([MODEL.predictive(rows)] * 2, [0.5, 0.5]),
    "by hand": lambda rows: ref.StudentT(3 * rows.x, 1, df=5),
}


@pytest.mark.parametrize("kind", FORECASTS)
@pytest.mark.parametrize("container", [pd.Series, xr.DataArray])
@pytest.mark.parametrize("rows", [TEST, TRAIN, TEST.rename("day {}".format)])
def test_shuffled_outcomes_score_as_those_in_order(kind, container, rows):
    forecast = FORECASTS[kind](rows)
    shuffled = container(rows.y.sample(frac=1, random_state=1))
    expected, scores = forecast.logpdf(rows.y.to_numpy()), ref.score(forecast, shuffled)
    assert_allclose(scores.log_density, expected)
    assert_allclose(scores.y, rows.y)
    assert list(scores.as_elpd().labels) == list(rows.index)
    assert_allclose(forecast.logpdf(shuffled), expected)


def test_the_fitted_rows_and_the_log_likelihood_go_by_label():
    assert_allclose(ref.score(MODEL.predictive(), TRAIN.y[::-1]).y, TRAIN.y)
    draws = MODEL.sample(50, 1)
    assert_allclose(draws.loglik(TEST, TEST.y[::-1]), draws.loglik(TEST))


def test_outcomes_of_other_rows_are_refused():
    with pytest.raises(ValueError, match=r"y is for other rows.*only one of them has 39"):
        ref.score(MODEL.predictive(TEST), ROWS.y[29:39])


def test_position_counts_where_one_side_has_no_labels_of_its_own():
    turned = TRAIN[::-1]
    for rows, y in [
        (TEST, TEST.y.reset_index(drop=True)),
        (TEST.reset_index(drop=True), TEST.y),
        ({"x": turned.x.to_numpy()}, turned.y),
    ]:
        assert_allclose(ref.score(MODEL.predictive(rows), y).y, y)
