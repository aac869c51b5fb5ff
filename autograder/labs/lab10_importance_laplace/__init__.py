"""Lab 10: importance sampling, the Laplace approximation, and their errors."""
