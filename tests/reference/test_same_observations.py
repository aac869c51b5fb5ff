"""Models are compared on the same observations and one scale, or not at all."""

import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from scipy import special, stats

import reference as ref

pytestmark = pytest.mark.filterwarnings("ignore::reference.ReliabilityWarning")

RNG = np.random.default_rng(1)
X = RNG.standard_normal(24)
DATA = pd.DataFrame({"x": X, "y": RNG.lognormal(3 + X / 3, 0.2), "n": RNG.uniform(90, 99, 24)})
SHUFFLED = DATA.sample(frac=1, random_state=1)
CRITERIA = {
    "exact_loo": lambda formula, data: ref.exact_loo(ref.fit(formula, data)),
    "exact_waic": lambda formula, data: ref.exact_waic(ref.fit(formula, data)),
    "refit_loo": lambda formula, data: ref.refit_loo(ref.fit(formula, data)),
    "psis_loo": lambda formula, data: ref.psis_loo(ref.fit(formula, data).sample(99, 0).loglik()),
    "waic": lambda formula, data: ref.waic(ref.fit(formula, data).sample(99, 0)),
    "kfold": lambda formula, data: ref.kfold(formula, data, folds=data.x > 0, groups=data.x > 0),
    "a function": lambda formula, data: ref.kfold(
        lambda train: ref.MixedModel([ref.fit(formula, train)], [1]), data, folds=data.x > 0
    ),
}


def loo(formula, data=DATA):
    return ref.exact_loo(ref.fit(formula, data))


@pytest.mark.parametrize("name", CRITERIA)
def test_a_log_response_is_compared_as_a_density_of_the_response(name):
    logged, plain = (CRITERIA[name](formula, DATA) for formula in ("log(y) ~ x", "y ~ x"))
    table = ref.compare({"log": logged, "plain": plain})
    gaps = logged.pointwise - np.log(DATA.y) - plain.pointwise
    assert_allclose(table.difference("log", "plain").pointwise, gaps)
    assert table.models["log"].p == pytest.approx(logged.p, nan_ok=True)
    assert "with Jacobian" in repr(table)


@pytest.mark.parametrize("name", CRITERIA)
def test_reordered_rows_are_paired(name):
    for rows in (SHUFFLED, SHUFFLED.reset_index(drop=True)):
        pair = CRITERIA[name]("y ~ x", DATA), CRITERIA[name]("y ~ x", rows)
        assert ref.paired_difference(*pair) == pytest.approx((0, 0), abs=1e-9)


def test_the_converted_density_is_the_log_t():
    without = ref.fit("log(y) ~ x", DATA[:20]).predictive(DATA[20:])
    cdf = stats.t(without.df, without.location, without.scale).cdf
    y = DATA.y[20:].to_numpy()
    density = (cdf(np.log(y + 1e-5)) - cdf(np.log(y - 1e-5))) / 2e-5
    scores = {f: ref.holdout(f, DATA, train=20) for f in ("log(y) ~ x", "y ~ x")}
    assert_allclose(ref.compare(scores).models["log(y) ~ x"].pointwise, np.log(density), rtol=1e-7)


@pytest.mark.parametrize(
    ("response", "slope"),
    [
        ("np.sqrt(y)", 0.5 / np.sqrt(DATA.y)),
        ("np.log1p(y)", 1 / (1 + DATA.y)),
        ("log10(y)", 1 / (DATA.y * np.log(10))),
        ("I(1 / y)", DATA.y**-2),
        ("I((y^0.3 - 1) / 0.3)", DATA.y**-0.7),
        ("log(y / (n - y))", 1 / DATA.y + 1 / (DATA.n - DATA.y)),
        ("scale(y)", 1 / DATA.y.std()),
    ],
)
def test_any_smooth_monotone_transformation_has_its_jacobian(response, slope):
    changed = loo(f"{response} ~ x")
    table = ref.compare({"changed": changed, "log": loo("log(y) ~ x")})
    assert_allclose(table.models["changed"].pointwise, changed.pointwise + np.log(slope))


def test_a_change_of_units_changes_nothing():
    origins = {"origins": [12, 16], "horizon": 6}
    pair = [ref.rolling_origin(f"{y} ~ x", DATA, **origins) for y in ("y", "scale(y)")]
    assert ref.paired_difference(*pair) == pytest.approx((0, 0), abs=1e-9)
    fits = ref.fit("y ~ x", DATA), ref.fit("I(y / 1000) ~ x", SHUFFLED)
    factor = ref.bayes_factor(*fits)
    assert (factor.log_bf, factor.bic_log_bf) == pytest.approx((0, 0), abs=1e-9)
    assert_allclose(ref.bma_weights(fits), 0.5)
    assert_allclose(ref.pseudo_weights([*map(ref.exact_loo, fits)]), 0.5)


def test_models_of_one_transformed_response_stay_on_its_scale():
    results = {"a": loo("log(y) ~ x"), "b": loo("z ~ 1", DATA.assign(z=np.log(DATA.y)))}
    assert ref.compare(results).models["a"].elpd == results["a"].elpd


def test_stacking_uses_one_order_and_one_scale():
    logged, plain = loo("log(y) ~ x"), loo("y ~ x")
    matrix = np.column_stack([logged.pointwise - np.log(DATA.y), plain.pointwise])
    weights = ref.stacking_weights([loo("log(y) ~ x", SHUFFLED), plain])
    assert_allclose(weights, ref.stacking_weights(matrix), atol=1e-8)
    labelled = xr.DataArray(matrix.T, dims=["model", "row"])
    assert_allclose(ref.stacking_weights(labelled), weights, atol=1e-8)
    expected = special.softmax(matrix.sum(axis=0))
    assert_allclose(ref.pseudo_weights([logged, plain]), expected)


def test_a_scale_can_be_stated():
    made = loo("z ~ x", SHUFFLED.assign(z=np.log(SHUFFLED.y))).on_scale(DATA.y, -np.log(DATA.y))
    assert ref.paired_difference(made, loo("log(y) ~ x")) == pytest.approx((0, 0), abs=1e-9)


def test_a_log_likelihood_keeps_its_record_until_its_values_change():
    loglik = ref.fit("log(y) ~ x", DATA).sample(50, 0).loglik()
    kept = [loglik[10:], loglik.copy(), loglik.reshape(2, 25, -1), loglik.astype(np.float32)]
    for same in [*kept, pickle.loads(pickle.dumps(loglik))]:
        assert_allclose(ref.waic(same).observations.original, DATA.y)
    assert list(ref.waic(loglik[:, [3, 1]]).labels) == [3, 1]
    assert type(loglik.sum()) is np.float64
    assert type(loglik + 1) is type(loglik[0]) is np.ndarray
    loglik -= np.log(DATA.y.to_numpy())
    assert ref.waic(loglik).observations.y is None


def from_arviz(pointwise, **fields):
    """The fields of ArviZ 1's ELPDData that are read; benchmarks/library.py uses real ones."""
    usual = {"kind": "loo", "scale": "log", "n_data_points": 3, "p": 0.7, "warning": False}
    return SimpleNamespace(**usual | {"elpd_i": pointwise} | fields)


def test_arviz_results_are_paired_by_label():
    first = xr.DataArray([-1.0, -2, -4], {"school": list("ABC")})
    fields = {"n_data_points": 3, "scale": "deviance", "p_waic": 1.5, "warning": True}
    old = SimpleNamespace(**fields, waic_i=-2 * (first[::-1] - 1))
    table = ref.compare({"new": from_arviz(first), "old": old})
    assert table.summary().loc["old", ["elpd_diff", "se_diff", "p"]].tolist() == [-3, 0, 1.5]
    assert "ArviZ found" in table.notes[0]
    assert any("taken on trust" in note for note in table.notes)


def tree(y):
    loglik = stats.norm.logpdf(y, RNG.normal(0, 0.1, (2, 20, 1)))
    return {"log_likelihood": {"y": loglik}, "observed_data": {"y": y}}


TIED = DATA.assign(y=DATA.y // 10)
ROWS = xr.DataArray(np.zeros(4), {"row": range(4)})
REFUSALS = {
    "values differ at 24 of 24": lambda: (loo("y ~ x"), loo("z ~ x", DATA.assign(z=DATA.y * 2))),
    "values differ at 12 of 12": lambda: (loo("y ~ x", DATA[:12]), loo("y ~ x", DATA[12:])),
    r"differ at 1 of 24 rows \(0\)": lambda: (
        loo("y ~ x", DATA.assign(y=DATA.y + 1e9)),
        loo("y ~ x", DATA.assign(y=DATA.y + 1e9 + (DATA.index == 0))),
    ),
    "values differ at 4 of 4": lambda: [
        ref.rolling_origin("y ~ x", DATA, origins=[t], horizon=4) for t in (10, 11)
    ],
    "values differ at 3 of 3": lambda: (tree(np.arange(1.0, 4)), tree(np.log([1.0, 2, 3]))),
    "in another order, and no labels": lambda: (
        loo("y ~ x", TIED),
        loo("y ~ x", TIED[::-1].reset_index(drop=True)),
    ),
    "not known to be a smooth": lambda: (loo("y ~ x"), loo("np.abs(y - 20) ~ x")),
    "one-to-one": lambda: (loo("I((y - 20)^2) ~ x"), loo("y ~ x")),
    "so there is no common scale": lambda: (loo("np.floor(y) ~ x"), loo("y ~ x")),
    "function of its column at every row": lambda: [
        loo(f"{y} ~ x", DATA.assign(y=DATA.y - DATA.y.min())) for y in ("y", "np.sqrt(y)")
    ],
    "does not record its own scale": lambda: (loo("log(y) ~ x"), np.zeros(24)),
    "only one of them has 0": lambda: (from_arviz(ROWS[:3]), from_arviz(ROWS[1:])),
    "with pointwise=True": lambda: (from_arviz(None), ROWS),
    "only a subsample": lambda: (from_arviz(ROWS, subsample_size=2), ROWS),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_what_cannot_be_paired_is_refused(message):
    pair = REFUSALS[message]()
    for use in (ref.stacking_weights, ref.pseudo_weights):
        with pytest.raises(ValueError, match=message):
            use(pair)
    with pytest.raises(ValueError, match=message):
        ref.paired_difference(*pair)


def test_predictions_on_two_scales_are_not_mixed():
    fits = [ref.fit(f"{y} ~ x", DATA) for y in ("log(y)", "np.log(y)", "y")]
    assert len(ref.MixedModel(fits[:2], [0.5, 0.5]).predictive()) == 24
    with pytest.raises(ValueError, match="must share one response"):
        ref.MixedModel(fits[1:], [0.5, 0.5])
