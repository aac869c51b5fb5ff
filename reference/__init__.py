"""Bayesian prediction, model checking and model comparison: exact where a closed form exists.

Arrays of draws are (draw, observation) or (chain, draw, ...). Named dimensions go by their names.
Randomness comes only from an `rng` argument: a NumPy Generator or an integer seed.
"""

from reference import plots, statistics
from reference.comparison.bayes_factors import bayes_factor, bic, posterior_probability
from reference.comparison.cross_validation import exact_loo, exact_waic
from reference.comparison.elpd import Elpd, waic
from reference.comparison.proportion import (
    beta_binomial_log_marginal,
    bic_log_bayes_factor,
    log_bayes_factor,
)
from reference.comparison.psis import importance_loo, psis_loo, relative_efficiency
from reference.comparison.ranking import compare, paired_difference
from reference.comparison.refits import assign_folds, kfold, refit_loo
from reference.comparison.reloo import reloo
from reference.comparison.weights import (
    MixedModel,
    Weights,
    bma_weights,
    pseudo_weights,
    stacking_weights,
)
from reference.computation.autocorrelation import AR1, autocovariance
from reference.computation.convergence import diagnose
from reference.computation.diagnostics import rank_normalize, rhat, rhat_basic, split_chains
from reference.computation.effective_size import ess_bulk, ess_mean, ess_quantile, ess_tail
from reference.computation.hierarchical import HierarchicalNormal, HierarchicalState
from reference.computation.importance import importance_sampling
from reference.computation.laplace_approximation import laplace
from reference.computation.monte_carlo_error import long_run_variance, mcse_mean, mcse_quantile
from reference.computation.pareto import (
    fit_generalized_pareto,
    k_threshold,
    pareto_smooth,
    tail_length,
)
from reference.computation.quadrature import grid_quadrature, total_variation
from reference.prediction.checks import predictive_check, predictive_checks
from reference.prediction.decisions import cost_loss_decision, expected_loss
from reference.prediction.distributions import Predictive, StudentT, VarianceSplit
from reference.prediction.evaluation import holdout, rolling_origin, rolling_splits
from reference.prediction.leave_one_out import loo_pit, loo_predictive
from reference.prediction.mixing import mix_draws
from reference.prediction.mixtures import Mixture, NormalMixture, Pooled
from reference.prediction.scores import Scores, score
from reference.prediction.thresholds import (
    averaged_exceedance,
    draws_needed,
    mean_estimate,
    simulated_exceedance,
)
from reference.regression.conjugate import Regression, fit, fit_arrays
from reference.regression.default_prior import default_prior
from reference.regression.design import Design
from reference.regression.draws import Draws, pointwise_loglik, variance_split
from reference.regression.exceedance import exact_exceedance
from reference.regression.group_variance_model import GroupVarianceModel, IndependentPrior
from reference.regression.group_variances import fit_group_variances, fit_group_variances_arrays
from reference.regression.normal_inverse_gamma import NormalInverseGamma
from reference.regression.priors import chapter_prior, diagonal_prior
from reference.results import Estimate, ReliabilityWarning

__all__ = [
    "AR1",
    "Design",
    "Draws",
    "Elpd",
    "Estimate",
    "GroupVarianceModel",
    "HierarchicalNormal",
    "HierarchicalState",
    "IndependentPrior",
    "MixedModel",
    "Mixture",
    "NormalInverseGamma",
    "NormalMixture",
    "Pooled",
    "Predictive",
    "Regression",
    "ReliabilityWarning",
    "Scores",
    "StudentT",
    "VarianceSplit",
    "Weights",
    "assign_folds",
    "autocovariance",
    "averaged_exceedance",
    "bayes_factor",
    "beta_binomial_log_marginal",
    "bic",
    "bic_log_bayes_factor",
    "bma_weights",
    "chapter_prior",
    "compare",
    "cost_loss_decision",
    "default_prior",
    "diagnose",
    "diagonal_prior",
    "draws_needed",
    "ess_bulk",
    "ess_mean",
    "ess_quantile",
    "ess_tail",
    "exact_exceedance",
    "exact_loo",
    "exact_waic",
    "expected_loss",
    "fit",
    "fit_arrays",
    "fit_generalized_pareto",
    "fit_group_variances",
    "fit_group_variances_arrays",
    "grid_quadrature",
    "holdout",
    "importance_loo",
    "importance_sampling",
    "k_threshold",
    "kfold",
    "laplace",
    "log_bayes_factor",
    "long_run_variance",
    "loo_pit",
    "loo_predictive",
    "mcse_mean",
    "mcse_quantile",
    "mean_estimate",
    "mix_draws",
    "paired_difference",
    "pareto_smooth",
    "plots",
    "pointwise_loglik",
    "posterior_probability",
    "predictive_check",
    "predictive_checks",
    "pseudo_weights",
    "psis_loo",
    "rank_normalize",
    "refit_loo",
    "relative_efficiency",
    "reloo",
    "rhat",
    "rhat_basic",
    "rolling_origin",
    "rolling_splits",
    "score",
    "simulated_exceedance",
    "split_chains",
    "stacking_weights",
    "statistics",
    "tail_length",
    "total_variation",
    "variance_split",
    "waic",
]
