"""Lab 4: Bayes factors, and how they depend on the prior."""
