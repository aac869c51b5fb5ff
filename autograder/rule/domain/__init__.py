"""Inputs that cover a task's domain, from a description of each argument."""

from autograder.rule.domain.awkward import (
    each_apart,
    gapped_weights,
    lone_outliers,
    met_exactly,
    uneven_lengths,
)
from autograder.rule.domain.cases import Case, Domain, generator, size
from autograder.rule.domain.numeric import flags, integers, reals, weights
from autograder.rule.domain.plain import dicts, lists, one_of, record, sentence, text, tuples

__all__ = [
    "Case",
    "Domain",
    "dicts",
    "each_apart",
    "flags",
    "gapped_weights",
    "generator",
    "integers",
    "lists",
    "lone_outliers",
    "met_exactly",
    "one_of",
    "reals",
    "record",
    "sentence",
    "size",
    "text",
    "tuples",
    "uneven_lengths",
    "weights",
]
