"""Whatever holds the draws, the answer is that of the same draws in a plain array."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose

import reference as ref

pytestmark = pytest.mark.filterwarnings("ignore::reference.ReliabilityWarning")

SCHOOLS = list("ABCDEF")
COORDS = {"chain": range(4), "draw": range(100), "school": SCHOOLS}
RNG = np.random.default_rng(1)
THETA = np.dstack([ref.AR1(rho, 100).sample(4, RNG) for rho in np.linspace(0, 0.8, 6)])
MU, Y = THETA.mean(axis=2), RNG.normal(0, 2, 6)
LOGLIK, Y_REP = -((Y - THETA) ** 2) / 8, RNG.normal(THETA, 2)
DIAGNOSTICS = [ref.rhat, ref.ess_bulk, ref.ess_tail, ref.mcse_mean]


def named(values):
    return xr.DataArray(values, COORDS, list(COORDS), "y")


def stacked(values):
    return named(values).stack(sample=["chain", "draw"])


def stan_table(**variables):
    """As CmdStanPy's draws_pd, with the draws of all the chains numbered straight through."""
    chain, step = np.indices((4, 100)).reshape(2, -1) + 1.0
    columns = {"chain__": chain, "iter__": step, "draw__": np.arange(1.0, 401), "stepsize__": 0.1}
    for name, values in variables.items():
        columns |= {f"{name}[{j + 1}]": x for j, x in enumerate(values.reshape(400, -1).T)}
    return pd.DataFrame(columns)


def groups():
    return {
        "posterior": xr.Dataset({"theta": named(THETA), "mu": (("chain", "draw"), MU)}),
        "log_likelihood": named(LOGLIK).to_dataset(),
        "posterior_predictive": named(Y_REP).to_dataset(),
        "observed_data": xr.Dataset({"y": ("school", Y)}, {"school": SCHOOLS}),
    }


TREE = xr.DataTree.from_dict(groups())
SHUFFLE = RNG.permutation(400)
FORMS = {
    "array": lambda x: x,
    "no names": xr.DataArray,
    "named": named,
    "reversed": lambda x: named(x).transpose("school", "draw", "chain"),
    "interleaved": lambda x: named(x).transpose("draw", "school", "chain"),
    "no coordinates": lambda x: xr.DataArray(x.T, dims=["school", "draw", "chain"]),
    "an observation called sample": lambda x: named(x).rename(school="sample").T,
    "stacked": stacked,
    "stacked by draw": lambda x: named(x).stack(all=["draw", "chain"]),
    "stacked and shuffled": lambda x: stacked(x).isel(sample=SHUFFLE),
    "table": lambda x: stacked(x).T.to_pandas(),
    "wide table": lambda x: stacked(x).to_pandas(),
    "Stan": lambda x: stan_table(log_lik=x),
    "Stan, shuffled": lambda x: stan_table(log_lik=x).iloc[SHUFFLE],
}


@pytest.mark.parametrize("form", FORMS)
def test_diagnostics_find_the_chains(form):
    for diagnostic in DIAGNOSTICS:
        assert_allclose(diagnostic(FORMS[form](THETA)), diagnostic(THETA), rtol=1e-12)


@pytest.mark.parametrize("form", FORMS)
def test_criteria_find_the_chains_and_compute_r_eff(form):
    matrix, given = LOGLIK.reshape(400, 6), FORMS[form](LOGLIK)
    r_eff = ref.ess_mean(np.exp(LOGLIK)) / 400
    ours, expected = ref.psis_loo(given), ref.psis_loo(matrix, r_eff)
    for field in ("pointwise", "pareto_k", "n_eff", "pointwise_mcse"):
        assert_allclose(getattr(ours, field), getattr(expected, field), rtol=1e-9)
    assert_allclose(ref.relative_efficiency(given), r_eff)
    for criterion in (ref.waic, ref.importance_loo):
        assert_allclose(criterion(given).pointwise, criterion(matrix).pointwise)


@pytest.mark.parametrize("form", FORMS)
def test_checks_find_the_chains(form):
    ours = ref.predictive_check(Y, FORMS[form](Y_REP), np.max)
    expected = ref.predictive_check(Y, Y_REP.reshape(400, 6), np.max, chains=4)
    assert (ours.p_value, ours.mcse) == (expected.p_value, expected.mcse)


@pytest.mark.parametrize(
    "fit",
    [
        TREE,
        groups(),
        SimpleNamespace(**groups()),
        {g: {n: x.values for n, x in data.items()} for g, data in groups().items()},
    ],
    ids=["DataTree", "dict of Datasets", "attributes", "dict of dicts"],
)
def test_a_whole_fit_gives_each_function_its_group(fit):
    r_eff = ref.ess_mean(np.dstack([THETA, MU])).mean() / 400
    assert_allclose(ref.psis_loo(fit).n_eff, ref.psis_loo(LOGLIK, r_eff).n_eff)
    assert_allclose(ref.rhat(fit)["theta"], ref.rhat(THETA))
    assert float(ref.ess_bulk(fit)["mu"]) == pytest.approx(ref.ess_bulk(MU))
    assert list(ref.rhat(fit, var_names="mu")) == ["mu"]
    expected = ref.predictive_check(Y, Y_REP, np.max).p_value
    assert ref.predictive_checks(fit, {"max": np.max})["max"].p_value == expected
    assert_allclose(ref.loo_pit(fit), ref.loo_pit(LOGLIK, Y_REP, Y, r_eff=r_eff))


def test_labels_reach_the_tables_and_the_warnings():
    assert list(ref.rhat(TREE)["theta"].school) == SCHOOLS
    assert list(ref.diagnose(TREE).summary().index) == [*(f"theta[{s}]" for s in SCHOOLS), "mu"]
    loo = ref.psis_loo(named(LOGLIK * [1, 1, 40, 1, 1, 1]).T)
    assert list(loo.by_observation().index) == SCHOOLS
    assert "(at C" in loo.notes[0]
    for result in (ref.loo_pit(TREE), ref.loo_predictive(TREE)):
        assert list(result.summary().index) == SCHOOLS


def test_draws_without_chains_are_one_chain():
    joined = THETA.reshape(400, 6)
    with pytest.warns(ref.ReliabilityWarning, match="count as one"):
        table = ref.rhat(pd.DataFrame(joined, columns=SCHOOLS))
    assert table.to_dict() == dict(zip(SCHOOLS, ref.rhat(joined[None]), strict=True))
    assert_allclose(ref.rhat({"mu": MU.ravel(), "theta": joined})["theta"], table)
    assert ref.rhat(pd.DataFrame(MU.T).add_prefix("chain_")) == ref.rhat(MU)
    assert ref.rhat(named(THETA).sel(school="A").to_pandas()) == ref.rhat(THETA[..., 0])
    assert (ref.psis_loo({"obs": LOGLIK.reshape(400, 6)}).r_eff == 1).all()


def test_a_selection_of_draws_can_be_scored_but_not_diagnosed():
    some = stacked(LOGLIK).isel(sample=SHUFFLE[:200])
    assert_allclose(ref.psis_loo(some).pointwise, ref.psis_loo(some.values.T).pointwise)
    with pytest.raises(ValueError, match="whole chains"):
        ref.rhat(some)
    with pytest.raises(ValueError, match="different selections"):
        ref.loo_pit(some, stacked(Y_REP).isel(sample=SHUFFLE[200:]), Y)


def test_observations_with_several_dimensions_pair_up_in_any_order():
    dims, coords = ["chain", "draw", "site", "year"], {"site": ["n", "s"], "year": [7, 8, 9]}
    grid = xr.DataArray(LOGLIK.reshape(4, 100, 2, 3), coords, dims)
    turned = grid.transpose("year", "chain", "site", "draw")
    loo, other = ref.psis_loo(grid), ref.psis_loo(turned.copy(data=turned.values.copy()))
    assert loo.by_observation().loc[("s", 8), "elpd"] == ref.psis_loo(LOGLIK).pointwise[4]
    assert ref.paired_difference(loo, other) == pytest.approx((0, 0), abs=1e-12)
    assert ref.rhat(turned).sel(site="s", year=8) == pytest.approx(ref.rhat(LOGLIK)[4])


def test_several_likelihoods_are_chosen_or_joined():
    both = {"log_likelihood": {"u": LOGLIK[..., :4], "v": LOGLIK[..., 4:]}}
    with pytest.raises(ValueError, match="'u', 'v'; choose with var_name"):
        ref.waic(both)
    assert_allclose(ref.waic(both, var_name="v").pointwise, ref.waic(LOGLIK).pointwise[4:])
    joined, swapped = (ref.psis_loo(both, var_name=list(names)) for names in ("uv", "vu"))
    assert_allclose(joined.pointwise, ref.psis_loo(LOGLIK).pointwise)
    assert ref.paired_difference(joined, swapped) == pytest.approx((0, 0), abs=1e-12)


def test_stans_variables_are_found_by_their_usual_names():
    table = stan_table(theta=THETA, log_lik=LOGLIK, y_rep=Y_REP)
    dataset = xr.Dataset(
        {
            name: (("chain", "draw", f"{name}_dim_0"), values)
            for name, values in {"theta": THETA, "log_lik": LOGLIK, "y_rep": Y_REP}.items()
        }
    )
    for output in (table, dataset):
        assert_allclose(ref.loo_pit(output, y=Y), ref.loo_pit(LOGLIK, Y_REP, Y))
    assert list(ref.rhat(table, var_names="theta").index) == [f"theta[{j + 1}]" for j in range(6)]
    assert_allclose(ref.waic({"posterior": dataset}).elpd, ref.waic(LOGLIK).elpd)


def test_outcomes_and_replicates_are_matched_by_label():
    y, backwards = pd.Series(Y, SCHOOLS).iloc[[2, 0, 1, 5, 4, 3]], named(Y_REP)[..., ::-1]
    assert_allclose(ref.loo_pit(named(LOGLIK), backwards, y), ref.loo_pit(LOGLIK, Y_REP, Y))
    first = ref.predictive_check(y, backwards, lambda values: values[0])
    assert (first.observed, first.replicated_mean) == pytest.approx((Y[2], Y_REP[..., 2].mean()))


def test_other_functions_of_draws_read_names_too():
    mu, sigma, plain = named(THETA).T, np.exp(named(THETA).sel(school="B").T), THETA.reshape(400, 6)
    expected = ref.pointwise_loglik(Y, plain, np.exp(plain[:, 1]))
    assert_allclose(ref.pointwise_loglik(Y, mu, sigma), expected)
    assert_allclose(ref.variance_split(stacked(THETA), sigma).parameters, plain.var(axis=0))
    assert ref.mean_estimate(mu.sel(school="F")) == ref.mean_estimate(plain[:, 5], chains=4)
    loss = ref.expected_loss(lambda j, outcomes: outcomes[:, j], [0, 5], stacked(THETA))
    assert_allclose(loss.mcse, ref.mcse_mean(THETA)[[0, 5]])


REFUSALS = {
    r"6 NaN or infinite value\(s\), the first at \[0, 7, 0\], in y\[A\]": lambda: ref.psis_loo(
        named(LOGLIK).where(named(LOGLIK).chain + abs(named(LOGLIK).draw - 7) > 0)
    ),
    r"400 NaN .* in y\[C\]": lambda: ref.rhat(named(THETA).where(named(THETA).school != "C")),
    "name those of the draws": lambda: ref.waic(xr.DataArray(LOGLIK, dims=["a", "b", "c"])),
    "looks as if the draws come first": lambda: ref.psis_loo(LOGLIK.swapaxes(0, 1)),
    r"shape \(400, 6\) looks as if": lambda: ref.rhat(THETA.reshape(400, 6)),
    "call compute_log_likelihood": lambda: ref.psis_loo(TREE.drop_nodes("log_likelihood")),
    "needs the fit's log_likelihood group": lambda: ref.psis_loo(TREE["posterior_predictive"]),
    "no variable 'z'; the variables are 'y'": lambda: ref.waic(TREE, var_name="z"),
    "several rows for one 'draw'": lambda: ref.rhat(named(THETA).to_dataframe()),
    "whole chains of equal length": lambda: ref.rhat(stan_table(theta=THETA)[:-1]),
    "chains is 2, but the draws come in 4": lambda: ref.psis_loo(TREE, chains=2),
    "must share one": lambda: ref.rhat({"a": MU, "b": MU[:2]}),
    "give chains": lambda: ref.relative_efficiency(LOGLIK[0]),
    "y is for other observations": lambda: ref.predictive_check(
        pd.Series(Y, list("ABCDEZ")), named(Y_REP), np.max
    ),
    "y_rep is needed": lambda: ref.loo_pit(named(LOGLIK).to_dataset(), y=Y),
    "each draw needs its own replicate": lambda: ref.loo_pit(TREE, Y_REP[:, ::2]),
    "no observed_data group": lambda: ref.loo_pit(TREE.drop_nodes("observed_data")),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_what_cannot_be_read_is_refused_with_the_cause(message):
    with pytest.raises(ValueError, match=message):
        REFUSALS[message]()


def test_no_order_of_dimensions_makes_a_copy():
    values = RNG.standard_normal((40, 4, 50, 1000))
    loglik = xr.DataArray(values, dims=["site", "chain", "year", "draw"])
    tracemalloc.start()
    ref.psis_loo(loglik)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 4


def test_a_group_inherits_its_labels_from_the_root():
    loglik = np.random.default_rng(1).normal(0, 0.1, (2, 500, 2))
    nodes = {
        "/": xr.Dataset(coords={"city": ["Xi'an", "Lhasa"]}),
        "log_likelihood": xr.Dataset(
            {"y": (("chain", "draw", "city"), loglik)}, {"chain": [0, 1], "draw": range(500)}
        ),
    }
    assert list(ref.psis_loo(xr.DataTree.from_dict(nodes)).labels) == ["Xi'an", "Lhasa"]
