"""Regularities in how an answer is wrong. Each is verified before it is stated."""
