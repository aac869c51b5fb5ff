"""Normal linear regression: designs, priors, the exact posterior and draws from it."""
