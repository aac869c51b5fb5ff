"""Lab 3: a Gibbs sampler for dry and rainy variances, and what the repair is worth."""
