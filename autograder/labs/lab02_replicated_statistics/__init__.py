"""Lab 2: posterior predictive checks with replicated statistics."""
