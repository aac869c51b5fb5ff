"""Lab 1: threshold probabilities and their Monte Carlo error."""
