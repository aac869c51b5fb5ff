"""Bayesian prediction, model checking and model comparison: exact where a closed form exists.

Arrays of draws are (draw, observation); MCMC diagnostics take (chain, draw, ...).
Randomness comes only from an `rng` argument: a NumPy Generator or an integer seed.
"""

from reference.prediction.distributions import Predictive, StudentT, VarianceSplit
from reference.prediction.thresholds import (
    averaged_exceedance,
    draws_needed,
    mean_estimate,
    simulated_exceedance,
)
from reference.regression.conjugate import Regression, fit, fit_arrays
from reference.regression.design import Design
from reference.regression.draws import Draws, pointwise_loglik
from reference.regression.normal_inverse_gamma import NormalInverseGamma
from reference.regression.priors import chapter_prior, default_prior, diagonal_prior
from reference.results import Estimate, ReliabilityWarning

__all__ = [
    "Design",
    "Draws",
    "Estimate",
    "NormalInverseGamma",
    "Predictive",
    "Regression",
    "ReliabilityWarning",
    "StudentT",
    "VarianceSplit",
    "averaged_exceedance",
    "chapter_prior",
    "default_prior",
    "diagonal_prior",
    "draws_needed",
    "fit",
    "fit_arrays",
    "mean_estimate",
    "pointwise_loglik",
    "simulated_exceedance",
]
