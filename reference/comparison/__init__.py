"""Comparing and combining models: evidence, predictive criteria and weights."""
