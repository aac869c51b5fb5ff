"""Lab 8: exact leave-one-out and Pareto-smoothed importance sampling."""
