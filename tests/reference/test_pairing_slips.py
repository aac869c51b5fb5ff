"""Inputs that look as if they belong together, and do not or are in another order."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import reference as ref


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=40), "w": rng.uniform(1, 5, 40)})
    return rows.assign(g=np.arange(40) % 8, y=np.exp(2 + 0.4 * rows.x + rng.normal(0, 0.3, 40)))


def test_replicates_are_paired_with_their_own_draws():
    rng = np.random.default_rng(0)
    y = rng.normal(0, 2, 6)
    mu = rng.normal(y / 4, 0.75**0.5, (4, 500, 6))
    coords = {"chain": range(4), "draw": range(500)}
    loglik, replicates = (
        xr.DataArray(values, dims=("chain", "draw", "obs"), coords=coords)
        for values in (stats.norm.logpdf(y, mu, 3**0.5), rng.normal(mu, 3**0.5))
    )
    shuffled = replicates.sel(chain=[1, 2, 3, 0], draw=rng.permutation(500))
    means = [ref.loo_predictive(loglik, given).mean for given in (replicates, shuffled)]
    assert np.array_equal(*means)
    with pytest.raises(ValueError, match="different chains"):
        ref.loo_predictive(loglik.sel(chain=[0, 1]), replicates.sel(chain=[2, 3]))


def test_stan_s_columns_go_by_their_indices():
    loglik = np.random.default_rng(0).normal(-1, 0.1, (400, 3, 12))
    columns = {f"log_lik[{i + 1},{j + 1}]": loglik[:, i, j] for j in range(12) for i in range(3)}
    expected = ref.waic(loglik.reshape(400, -1)).pointwise
    for frame in (pd.DataFrame(columns), pd.DataFrame(columns).sort_index(axis=1)):
        assert np.allclose(ref.waic(frame).pointwise, expected)


def test_responses_of_several_columns_are_not_guessed_at(table):
    first, second = (ref.exact_loo(ref.fit(f"I(w * {y}) ~ x", table)) for y in ("y", "log(y)"))
    with pytest.raises(ValueError, match="several columns"):
        ref.paired_difference(first, second)


def test_a_series_of_groups_goes_by_label(table):
    shuffled = table.sample(frac=1, random_state=1)
    folds = ref.kfold("y ~ x", shuffled, folds=4, groups=table.g, rng=1).folds
    assert set(pd.Series(folds).groupby(shuffled.g.to_numpy()).nunique()) == {1}


def test_loo_warns_when_no_residuals_are_left(table):
    with pytest.warns(ref.ReliabilityWarning, match="at most one residual"):
        ref.exact_loo(ref.fit("y ~ x + w", table.head(5)))


def test_reloo_takes_rows_by_label_and_refuses_another_model(table):
    model = ref.fit("log(y) ~ x", table)
    loo = ref.psis_loo(model.sample(2000, 1).loglik())
    limit = np.median(loo.pareto_k)
    turned = ref.reloo(loo, ref.fit("log(y) ~ x", table[::-1]), k_threshold=limit)
    assert np.allclose(turned.pointwise, ref.reloo(loo, model, k_threshold=limit).pointwise)
    with pytest.raises(ValueError, match="the model has another"):
        ref.reloo(loo, ref.fit("y ~ x", table), k_threshold=limit)
    prior = ref.NormalInverseGamma([0, 0], np.eye(2) * 1e-4, 3, 3)
    sure = ref.psis_loo(ref.fit("log(y) ~ x", table, prior).sample(2000, 1).loglik())
    with pytest.raises(ValueError, match="not the model that was scored"):
        ref.reloo(sure, "log(y) ~ x", table, k_threshold=-1)
