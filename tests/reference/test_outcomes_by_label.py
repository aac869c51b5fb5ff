"""Labelled outcomes meet the forecasts of their own rows."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from scipy import stats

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
    y = container(shuffled(rows.y))
    expected, scores = forecast.logpdf(rows.y.to_numpy()), ref.score(forecast, y)
    assert_allclose(scores.log_density, expected)
    assert_allclose(scores.y, rows.y)
    assert list(scores.as_elpd().labels) == list(rows.index)
    assert_allclose(forecast.logpdf(y), expected)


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


def shuffled(rows):
    return rows.sample(frac=1, random_state=2)


@pytest.mark.parametrize("kind", FORECASTS)
@pytest.mark.parametrize("rows", [TEST, TRAIN, TEST.rename("day {}".format)])
def test_a_mixture_pairs_its_components_rows(kind, rows):
    first = ref.StudentT(2 * rows.x, 1, df=9)
    mixed, expected = (
        ref.Mixture([first, FORECASTS[kind](own)], [0.3, 0.7]) for own in (shuffled(rows), rows)
    )
    assert list(mixed.labels) == list(rows.index)
    assert_allclose(mixed.summary(), expected.summary())
    for method in ("logpdf", "cdf", "exceedance"):
        assert_allclose(getattr(mixed, method)(rows.y), getattr(expected, method)(rows.y))
    error = mixed.sample(2000, 1).mean(axis=0) - expected.mean
    assert (abs(error) < 5 * expected.sd / 2000**0.5).all()


@pytest.mark.parametrize("first", [[], [TEST.reset_index()], [{"x": TEST.x.to_numpy()}]])
def test_labelled_components_must_agree_whatever_comes_first(first):
    def mix(last):
        parts = [MODEL.predictive(rows) for rows in (*first, TEST, last)]
        return ref.Mixture(parts, np.full(len(parts), 1 / len(parts)))

    assert_allclose(mix(shuffled(TEST)).mean, MODEL.predictive(TEST).mean)
    with pytest.raises(ValueError, match=r"a component is for other rows.*only one of them has 39"):
        mix(ROWS[29:39])


def test_models_fitted_to_reordered_rows_mix_row_by_row():
    mixed = ref.MixedModel([MODEL, ref.fit("y ~ x", shuffled(TRAIN))], [0.5, 0.5])
    assert_allclose(mixed.predictive().summary(), MODEL.predictive().summary())


def as_draws(column, container):
    table = pd.DataFrame([column.to_numpy()] * 3, columns=column.index)
    return table if container is pd.DataFrame else xr.DataArray(table, dims=["draw", "row"]).T


@pytest.mark.parametrize("container", [pd.DataFrame, xr.DataArray])
def test_labelled_draws_are_paired_by_their_columns(container):
    mu, turned, other = (as_draws(rows.x, container) for rows in (TEST, shuffled(TEST), ROWS[1:11]))
    assert_allclose(ref.mix_draws([mu, turned], [0.5, 0.5], 20, 1), [TEST.x] * 20)
    with pytest.raises(ValueError, match="a component is for other rows"):
        ref.mix_draws([mu, other], [0.5, 0.5], 20, 1)

    sigma, y = np.exp(turned), TEST.y[::-1]
    expected = stats.norm.logpdf(TEST.y, TEST.x, np.exp(TEST.x))
    assert_allclose(ref.NormalMixture(mu, sigma).logpdf(y), expected)
    assert_allclose(ref.pointwise_loglik(y, mu, sigma)[0], expected)
    assert_allclose(ref.variance_split(mu, sigma).noise, np.exp(2 * TEST.x))


def test_draws_with_their_dimensions_in_another_order_are_mixed_by_name():
    grid = xr.DataArray(np.arange(6.0).reshape(1, 2, 3), dims=["draw", "site", "day"])
    assert (ref.mix_draws([grid, grid.T], [0.5, 0.5], 20, 1) == grid.values).all()


@pytest.mark.filterwarnings("ignore::reference.ReliabilityWarning")
def test_thresholds_masks_and_groups_go_by_label():
    exact = ref.exact_exceedance(MODEL, TEST, shuffled(TEST.y))
    assert_allclose(exact.probability, MODEL.predictive(TEST).exceedance(TEST.y.to_numpy()))
    scores = ref.score(MODEL.predictive(TEST), TEST.y)
    assert_allclose(scores.subset(shuffled(TEST.y) > 0).y, TEST.y[TEST.y > 0])

    fit, expected = (
        ref.fit_group_variances_arrays(TRAIN[["x"]], TRAIN.y, rows.x > 0, rng=1, draws=20)
        for rows in (shuffled(TRAIN), TRAIN)
    )
    assert_allclose(fit.sigma, expected.sigma)
    forecast = fit.predictive(TEST[["x"]], shuffled(TEST.x) > 0)
    assert_allclose(forecast.sigma, fit.sigma[:, (TEST.x > 0).astype(int)])


def test_a_fit_to_arrays_refuses_rows_whose_labels_disagree():
    with pytest.raises(ValueError, match="different orders"):
        ref.fit_arrays(TRAIN[["x"]], shuffled(TRAIN.y))
    with pytest.raises(ValueError, match="y is for other rows"):
        ref.fit_arrays(TEST[["x"]], ROWS.y[29:39])
