"""Predictive distributions and what is done with them: checks, scores and decisions."""
