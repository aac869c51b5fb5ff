"""Lab 9: Gibbs sampling for a hierarchical model, Monte Carlo error and R-hat."""
