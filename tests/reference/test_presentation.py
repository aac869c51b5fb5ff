"""Printing, plots, and what importing the library brings with it."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from scipy import stats

import reference as ref
from reference.results import Result

matplotlib.use("Agg")
pytestmark = pytest.mark.filterwarnings("ignore::reference.ReliabilityWarning")

AWKWARD = r"<b>$\x$</b>"


@pytest.fixture(scope="module")
def results(fits, delivery, future_day, two_groups):
    fit = fits["quadratic"]
    draws = fit.sample(200, 1)
    loos = {AWKWARD: ref.exact_loo(fit), "linear": ref.exact_loo(fits["linear"])}
    checks = ref.predictive_checks(fit.y, draws.predict(rng=2), ref.statistics.lab2(delivery.rain))
    made = [
        *(fit, fit.prior, draws, fit.variance_split(), loos["linear"], checks, checks["max"]),
        *(fit.predictive(), draws.predictive(), ref.Pooled(fit.predictive())),
        ref.Mixture([fit.predictive()], [1]),
        ref.Mixture([fit.predictive(), fit.predictive(delivery[::-1])], [0.5, 0.5]).components[1],
        ref.exact_exceedance(fit, future_day, [650, 700]),
        ref.psis_loo(np.column_stack([draws.loglik(), np.zeros(200)])),
        ref.waic(draws.loglik()),
        *(ref.loo_pit(fit), ref.loo_predictive(fit), ref.default_prior(fit.X, fit.y)),
        ref.compare({"arviz": SimpleNamespace(elpd_i=[1, 2], n_data_points=2, scale="log")}).models[
            "arviz"
        ],
        ref.kfold("orders ~ rain", delivery, folds=2, rng=1),
        ref.compare(loos),
        ref.stacking_weights(loos),
        ref.bayes_factor(fit, fits["linear"]),
        ref.holdout(fit),
        ref.rolling_origin(fit, origins=[150, 100], horizon=20),
        ref.cost_loss_decision(0.3, 1, 4),
        ref.expected_loss(lambda action, y: action * y, [1, 2], [1, 2, 3]),
        ref.fit_group_variances("orders ~ 1", delivery, "rain", rng=1, draws=20),
        two_groups().sample(20, 1),
        ref.diagnose(ref.AR1(0.5, 50).sample(2, 1), [AWKWARD]),
        ref.AR1(0.5, 50),
        ref.pareto_smooth(-draws.loglik()[:, 0]),
        ref.importance_sampling(draws.sigma, -draws.loglik()[:, 0]),
        ref.laplace(stats.norm.logpdf, 1),
        ref.grid_quadrature(stats.norm.logpdf, (-9, 9), vectorized=True),
    ]
    return {type(result).__name__: result for result in made}


def drawn(figure):
    figure.canvas.draw()
    pyplot.close(figure)
    return figure.axes


def test_every_result_prints_briefly_and_escapes_names(results):
    def concrete(kind):
        named = {kind.__name__} if not kind.__abstractmethods__ else set()
        return named.union(*map(concrete, kind.__subclasses__()))

    assert set(results) == concrete(Result)
    for result in results.values():
        text, html = repr(result), result._repr_html_()
        assert 3 <= len(text.splitlines()) <= 50
        assert "array(" not in text
        assert "<table" in html
        assert "<b>" not in html
    assert AWKWARD in repr(results["Comparison"])
    assert "Pareto k above" in repr(results["PsisLoo"])


def test_check_plot_marks_the_observed_value_among_all_replicates(results):
    checks = results["PredictiveChecks"]
    for ax, check in zip(
        drawn(ref.plots.predictive_checks(checks)), checks.checks.values(), strict=True
    ):
        assert ax.lines[0].get_xdata()[0] == check.observed
        assert sum(bar.get_height() for bar in ax.patches) == 200


def test_pareto_plot_shows_every_observation_even_with_infinite_k(results):
    [ax] = drawn(ref.plots.pareto_k(results["PsisLoo"]))
    *points, threshold = ax.lines
    assert np.isfinite(np.concatenate([line.get_ydata() for line in points])).sum() == 221
    assert threshold.get_ydata()[0] == results["PsisLoo"].k_threshold


def test_the_pit_plots_band_holds_its_share_of_uniform_samples(results):
    histogram, gap = drawn(ref.plots.loo_pit(results["LooPit"], level=0.9))
    assert sum(bar.get_height() for bar in histogram.patches) == 220
    grid, observed = gap.lines[1].get_data()
    assert_allclose(observed + grid, (results["LooPit"].values[:, None] <= grid).mean(axis=0))
    outline = gap.collections[0].get_paths()[0].vertices
    lower, upper = np.array([[f(outline[outline[:, 0] == x, 1]) for x in grid] for f in (min, max)])
    uniform = np.random.default_rng(1).random((2000, 220))
    curves = np.array([np.searchsorted(np.sort(u), grid) for u in uniform]) / 220 - grid
    inside = ((lower - 1e-9 <= curves) & (curves <= upper + 1e-9)).all(axis=1)
    assert inside.mean() == pytest.approx(0.9, abs=0.04)


def test_comparison_plot(results):
    [ax] = drawn(ref.plots.comparison(results["Comparison"]))
    assert_allclose(ax.lines[-1].get_xdata(), results["Comparison"].summary()["elpd_diff"])


def test_bayes_factor_plot():
    [ax] = drawn(ref.plots.bayes_factor_curve([28, 20], 40))
    assert np.exp(ax.lines[0].get_ydata().max()) == pytest.approx(6.42, abs=0.005)


def test_rolling_plot_puts_origins_in_order_and_omits_brier_without_a_threshold(results):
    rolling = results["RollingScores"]
    axes = drawn(ref.plots.rolling_scores({AWKWARD: rolling}))
    assert len(axes) == 4
    assert_allclose(
        axes[0].lines[0].get_xydata(), [[t, rolling.by_origin[t].rmse] for t in (100, 150)]
    )


def test_trace_plot(results):
    trace, ranks = drawn(ref.plots.traces(results["Convergence"]))
    assert_allclose(trace.lines[1].get_ydata(), results["Convergence"].draws[1, :, 0])
    assert len(ranks.patches) == 2


def test_approximation_plot():
    [ax] = drawn(ref.plots.approximation(stats.beta(8, 4).pdf, stats.norm.pdf, (0, 1)))
    assert_allclose(ax.lines[1].get_ydata(), stats.norm.pdf(ax.lines[1].get_xdata()))


def test_work_on_arrays_imports_nothing_heavy():
    code = (
        "import sys, reference as r;"
        "r.psis_loo(r.fit_arrays([[1], [1], [1]], [1, 2, 4]).sample(99, 0).loglik());"
        "print(*sys.modules)"
    )
    run = subprocess.run(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=True,
    )
    heavy = {
        "autograder",
        "labkit",
        "formulaic",
        "matplotlib",
        "pandas",
        "xarray",
        "scipy.stats",
        "scipy.optimize",
    }
    assert not heavy & set(run.stdout.split())
