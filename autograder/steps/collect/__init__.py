"""Collect: take in what was handed in, and work out whose it is."""
