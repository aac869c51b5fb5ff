"""Marks the wording of explanations, so that it is found for translation and stored unfilled."""

from autograder.course.results import Phrase


def say(template: str, *values: object) -> Phrase:
    """`template` must be one literal: language/extraction.py looks for these calls."""
    return Phrase(template, tuple(map(_slot, values)))


def _slot(value: object) -> str | Phrase:
    if isinstance(value, Phrase):
        return value
    return f"{value:.4g}" if isinstance(value, float) else str(value)
