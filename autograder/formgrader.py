"""A name in every course's nbgrader_config.py. It stays here wherever its code moves."""

from autograder.frontends.formgrader import ShowRubrics

__all__ = ["ShowRubrics"]
