"""Finds the place in a student's own code where one small edit makes every check pass."""
