"""Awkward designs, against the textbook's formulas in exact rational arithmetic."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import reference as ref

N = 30
x, z, noise = np.random.default_rng(1).standard_normal((3, N))
ones, y = np.ones(N), 3 + 2 * x + noise

# X, y and the diagonal of V0
DESIGNS = {
    "intercept only": ([ones], y, [100]),
    "no intercept": ([x, z], y, [100, 100]),
    "collinear": ([ones, x, x, 2 * x], y, [1e6] * 4),
    "nearly collinear": ([ones, x, x + 1e-7 * z], y, [1e14] * 3),
    "badly scaled": ([ones, 1e9 * x, 1e-9 * z], y, [100, 1e-16, 1e20]),
    "far from the origin": ([ones, 1e6 + x], y, [1e16, 1e4]),
    "response near 1e9": ([ones, x], 1e9 + y, [1e20, 100]),
    "a level with one row": ([ones, x, np.arange(N) == 4], y, [1e14] * 3),
    "a huge outlier": ([ones, x], y + 1e9 * (np.arange(N) == 7), [100, 100]),
}


def rational_posterior(X, y, variances):
    """b_n and d_n for b0 = 0 and d0 = 1, by Gauss-Jordan elimination without rounding."""
    X, y = (np.vectorize(Fraction, otypes=[object])(a) for a in (X, y))
    system = np.column_stack([X.T @ X + np.diag([1 / Fraction(v) for v in variances]), X.T @ y])
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot)
        system[j] = pivot
    b = system[:, -1]
    return (X @ b).astype(float), float(1 + (y @ y - b @ X.T @ y) / 2)


@pytest.mark.parametrize("case", DESIGNS)
def test_the_posterior_and_loo_keep_their_digits(case):
    columns, response, variances = DESIGNS[case]
    X = np.column_stack(columns)
    fit = ref.fit_arrays(
        X, response, ref.NormalInverseGamma(np.zeros(len(columns)), variances, 2, 1)
    )
    means, d_n = rational_posterior(X, response, variances)
    # Doubles near 1e9 are 1e-7 apart, which bounds what any method can do here.
    assert fit.d_n == pytest.approx(d_n, rel=1e-6)
    assert np.all(np.abs(fit.predictive().mean - means) < 1e-6 * fit.predictive().sd)
    assert_allclose(ref.exact_loo(fit).pointwise, ref.refit_loo(fit).pointwise, rtol=1e-6)


@pytest.mark.parametrize("case", DESIGNS)
def test_the_default_prior_stays_close_to_least_squares(case):
    columns, response, _ = DESIGNS[case]
    X = np.column_stack(columns)
    predictive = ref.fit_arrays(X, response).predictive()
    means, _ = rational_posterior(X, response, [1e40] * len(columns))
    if case != "nearly collinear":  # there, least squares also fits z, with coefficients of 1e6
        assert np.all(np.abs(predictive.mean - means) < 0.3 * predictive.sd)
    assert np.median(predictive.sd) == pytest.approx(
        np.sqrt(np.mean((response - means) ** 2)), rel=0.2
    )


def test_the_default_prior_does_not_depend_on_units_or_origins():
    plain = ref.fit_arrays(np.column_stack([ones, x, z]), y).predictive()
    moved = ref.fit_arrays(
        np.column_stack([1e-6 * x, 7 * ones, 1e4 + z]), 1e9 + 50 * y
    ).predictive()
    assert_allclose((moved.mean - 1e9) / 50, plain.mean, atol=1e-6)
    assert_allclose(moved.sd / 50, plain.sd, rtol=1e-6)


def test_the_default_prior_does_not_inflate_the_noise_of_a_tight_fit():
    fit = ref.fit("y ~ x", {"x": x, "y": 1e6 * x + noise})
    assert fit.summary().loc["sigma", "mean"] == pytest.approx(noise.std(ddof=1), rel=0.1)


def test_many_rows_cross_the_blocks_of_the_update():
    rng = np.random.default_rng(2)
    X, response = rng.standard_normal((10_000, 3)), rng.standard_normal(10_000)
    fit = ref.fit_arrays(X, response, ref.NormalInverseGamma(np.zeros(3), 1, 2, 2))
    assert_allclose(fit.V_n, np.linalg.inv(np.eye(3) + X.T @ X))
    assert_allclose(fit.b_n, fit.V_n @ X.T @ response)


def test_formulas_mean_what_they_do_in_r():
    data = pd.DataFrame({"y": y[:6], "n": [1, 2, 3, 4, 5, 7], "a^b": x[:6], "g": list("uvwuvw")})
    assert_allclose(ref.fit("y ~ 0 + I(n^2) + `a^b`", data).X, np.column_stack([data.n**2, x[:6]]))
    assert ref.fit("y ~ .", data[["y", "n"]]).terms == ("Intercept", "n")
    assert ref.fit("y ~ C(n)", data.assign(C=1)).terms[1] == "C(n)[T.2]"
    assert ref.fit("y ~ 1", data).predictive(data[:2]).mean == pytest.approx([y[:6].mean()] * 2)
    fit = ref.fit("y ~ center(n) + g", data)
    reordered = data.assign(g=pd.Categorical(data.g, list("zwvu")))[4:5]
    for row in (reordered, data.iloc[[4]], data.iloc[4], {"g": "v", "n": 5}, fit.X[4]):
        assert fit.predictive(row).mean == pytest.approx([fit.predictive().mean[4]])


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "float32", "Int64", "Float64"])
def test_a_columns_storage_type_does_not_change_the_model(dtype):
    data = pd.DataFrame({"y": y, "n": np.arange(N) + 90.0, "m": np.arange(N) % 7 + 99.0})
    formula = "y ~ n + I(n^2) + n:m + I(m - n) + I(n^10)"
    assert_allclose(
        ref.fit(formula, data.astype({"n": dtype, "m": dtype})).X,
        ref.fit(formula, data).X,
        rtol=1e-12,
    )


def test_named_columns_and_priors_are_matched_by_name():
    X = pd.DataFrame({"one": ones, "x": x})
    by_name = ref.fit_arrays(X, y, ref.diagonal_prior({"x": (1, 0.1), "one": (0, 9)}, sigma=1))
    in_order = ref.fit_arrays(X.to_numpy(), y, ref.diagonal_prior([(0, 9), (1, 0.1)], sigma=1))
    assert_allclose(by_name.predictive(X[["x", "one"]]).mean, in_order.predictive().mean)
