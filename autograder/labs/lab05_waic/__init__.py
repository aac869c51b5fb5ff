"""Lab 5: WAIC, and the uncertainty of a comparison."""
