"""Bad input raises an error that names the cause."""

import numpy as np
import pandas as pd
import pytest

import reference as ref

D = pd.DataFrame({"y": [1, 3, 2, 6, 5, 9.0], "x": [0, 1, 2, 3, 4, 5.0], "g": list("ababab")})
X, Y = np.column_stack([np.ones(6), D.x]), D.y.to_numpy()
PRIOR = ref.NormalInverseGamma([0, 0], 10, 2, 2)
FIT = ref.fit("y ~ x + g", D)
HOLE = np.where(np.arange(600).reshape(30, 20) == 45, np.nan, 0)


def group_fit():
    return ref.fit_group_variances("y ~ x", D, "g", PRIOR, rng=0, draws=10, warmup=0)


CASES = {
    r"column 'x' has 1 missing value\(s\), in row\(s\) 2": lambda: ref.fit(
        "y ~ x", D.assign(x=D.x.mask(D.x == 2))
    ),
    "column 'g' has 3 missing": lambda: ref.fit("y ~ C(g)", D.assign(g=["a", None] * 3)),
    "column 'x' has 5 missing": lambda: ref.fit("y ~ center(x)", D.assign(x=D.x.mask(D.x > 0))),
    "name 'w' is not defined": lambda: ref.fit("y ~ center(w)", D),
    "column 'y' has 6 missing": lambda: ref.fit("y ~ x", D.assign(y=np.nan)),
    r"'log\(x\)' is NaN or infinite in row\(s\) 0": lambda: ref.fit("y ~ log(x)", D),
    "no column 'X'; its columns are 'y', 'x', 'g'": lambda: ref.fit("y ~ X", D),
    "no column 'g'": lambda: FIT.predictive({"x": 1}),
    "more than one column named 'x'": lambda: ref.fit("y ~ x", D[["y", "x", "x"]]),
    r"'g' has level\(s\) 'c'.*known levels are a, b": lambda: FIT.predictive({"x": 1, "g": "c"}),
    r"'g' has level\(s\) 1 ": lambda: FIT.predictive({"x": 1, "g": 1}),
    r"'g' has level\(s\) 'z'": lambda: ref.fit(
        "y ~ g", D.assign(g=pd.Categorical(D.g, list("abz")))
    ).predictive({"g": "z"}),
    "'x' must be numeric": lambda: FIT.predictive({"x": "one", "g": "a"}),
    r"numbers stored as text \(such as 'n/a'\)": lambda: ref.fit(
        "y ~ x", D.assign(x=[*"12345", "n/a"])
    ),
    r"numbers stored as text \(such as '1,5'\)": lambda: ref.fit(
        "y ~ x", D.assign(x=["1,5", "2,5"] * 3)
    ),
    "'x' holds dates": lambda: ref.fit("y ~ x", D.assign(x=pd.date_range("2020", periods=6))),
    "response 'g' must be one numeric column": lambda: ref.fit("g ~ x", D),
    "must look like 'y ~ x1": lambda: ref.fit("x + g", D),
    "cannot read the formula": lambda: ref.fit("y ~ (x", D),
    "depends on other rows": lambda: ref.fit("y ~ I(x - x.mean())", D),
    "has no terms": lambda: ref.fit("y ~ 0", D),
    "data has no rows": lambda: ref.fit("y ~ x", D[:0]),
    "response is constant": lambda: ref.fit("y ~ x", D.assign(y=0.1)),
    "X has 6, y has 5": lambda: ref.fit_arrays(X, Y[:5]),
    r"X must have shape \(observation, term\)": lambda: ref.fit_arrays(D.x, Y),
    "y has masked values": lambda: ref.fit_arrays(X, np.ma.masked_greater(Y, 8)),
    r"one column per term \(2\)": lambda: ref.fit_arrays(X, Y).predictive([1, 2, 3]),
    "new rows need their y": lambda: ref.fit_arrays(X, Y).sample(5, 0).loglik(X),
    "V is not positive definite": lambda: ref.NormalInverseGamma([0, 0], [[1, 2], [2, 1]], 1, 1),
    "V is not symmetric": lambda: ref.NormalInverseGamma([0, 0], [[1, 0], [0.5, 1]], 1, 1),
    "d must be positive": lambda: ref.NormalInverseGamma([0], 1, 1, 0),
    "prior has 2 coefficients, but the model has 3": lambda: ref.fit("y ~ x + g", D, PRIOR),
    r"prior is for the terms \['x'\]": lambda: ref.fit(
        "y ~ x", D, ref.diagonal_prior({"x": (0, 1)}, sigma=1)
    ),
    "chapter's prior goes by term name": lambda: ref.fit_arrays(X, Y, ref.chapter_prior),
    "rng must be a numpy Generator": lambda: FIT.sample(10, None),
    "draws must be an integer": lambda: FIT.sample(2.5, 0),
    "level must lie strictly between": lambda: FIT.predictive().interval(90),
    r"y must be a number or have one value per observation \(6\)": lambda: FIT.predictive().logpdf(
        [1, 2]
    ),
    "sigma must be positive": lambda: ref.averaged_exceedance([1, 2], [1, -1], 0),
    r"one value per draw \(2\)": lambda: ref.simulated_exceedance([1, 2], [1, 1, 1], 0, 0),
    "no group 'c'": lambda: group_fit().predictive({"x": 1, "g": "c"}),
    "new rows need their groups": lambda: group_fit().predictive(X),
    "groups has 1 missing": lambda: ref.GroupVarianceModel(X, Y, [*"ababa", None], PRIOR),
    r"loglik has 1 NaN or infinite value\(s\), the first at \[2, 5\]": lambda: ref.psis_loo(HOLE),
    "loglik has 1 NaN": lambda: ref.waic(np.nan_to_num(HOLE, nan=-np.inf)),
    r"loglik must have shape \(draw, observation\)": lambda: ref.waic(np.zeros(9)),
    "at least 2 draws": lambda: ref.psis_loo(np.zeros((1, 9))),
    "r_eff must be positive": lambda: ref.psis_loo(np.zeros((30, 2)), 0),
    "30 draws cannot be 4 chains": lambda: ref.relative_efficiency(np.zeros((30, 2)), 4),
    "draws has 1 NaN": lambda: ref.rhat(HOLE),
    r"\(chain, draw, ...\) with at least 6 draws": lambda: ref.ess_bulk(np.zeros((40, 4))),
    "same observations": lambda: ref.compare({"a": [1, 2], "b": [1, 2, 3]}),
    "same groups": lambda: ref.compare(
        {"a": ref.exact_loo(FIT), "b": ref.kfold(FIT, folds=D.g, groups=D.g)}
    ),
    "'a' has not been scored": lambda: ref.compare({"a": FIT}),
    "same response values": lambda: ref.bayes_factor(FIT, ref.fit("x ~ y", D)),
    "0 <= successes <= trials": lambda: ref.log_bayes_factor(41, 40, 1),
    r"must be \(observation, model\)": lambda: ref.stacking_weights(np.zeros((3, 50))),
    "sum to 1": lambda: ref.Mixture([FIT.predictive()] * 2, [0.5, 0.6]),
    "the weights are for": lambda: ref.Mixture({"a": FIT.predictive()}, {"b": 1}),
    "cannot make 3 folds from 2 groups": lambda: ref.kfold("y ~ x", D, folds=3, groups="g", rng=0),
    "folds splits a group": lambda: ref.kfold(FIT, folds=[0, 0, 0, 1, 1, 1], groups=D.g),
    "rng is needed": lambda: ref.kfold(FIT, folds=2),
    "leaves none of the 6 rows": lambda: ref.holdout(FIT, train=6),
    "origin 5 with horizon 2 runs past": lambda: ref.rolling_origin(FIT, origins=[3, 5], horizon=2),
    "too few earlier rows for a window of 4": lambda: ref.rolling_splits(9, [3], 2, window=4),
    "y_rep has 5 observations": lambda: ref.predictive_check(Y, np.ones((9, 5)), np.mean),
    "one number per data set": lambda: ref.predictive_check(Y, np.ones((9, 6)), np.sort),
    "probability must lie between": lambda: ref.cost_loss_decision(61, 1, 4),
    "every weight is zero": lambda: ref.importance_sampling([1, 2], [-np.inf] * 2),
    "start must be inside the support": lambda: ref.laplace(lambda x: -x, -1, "log"),
    "a transform must be one of": lambda: ref.laplace(lambda x: -x, 1, "sqrt"),
    "exceed the limit": lambda: ref.grid_quadrature(np.sum, [(0, 1)] * 9),
    "not log densities": lambda: ref.total_variation(np.log, np.log, (0, 1)),
    "rho must lie strictly between": lambda: ref.AR1(1, 100),
}


@pytest.mark.filterwarnings("ignore::reference.ReliabilityWarning")
@pytest.mark.parametrize("message", CASES)
def test_the_error_names_the_cause(message):
    with pytest.raises((ValueError, TypeError), match=message):
        CASES[message]()
