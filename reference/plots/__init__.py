"""Plots of the library's results. Each returns a Matplotlib figure; none shows or saves it."""

from reference.plots.checks import loo_pit, predictive_checks, rolling_scores
from reference.plots.computation import approximation, traces
from reference.plots.criteria import bayes_factor_curve, comparison, pareto_k

__all__ = [
    "approximation",
    "bayes_factor_curve",
    "comparison",
    "loo_pit",
    "pareto_k",
    "predictive_checks",
    "rolling_scores",
    "traces",
]
