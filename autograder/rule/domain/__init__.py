"""Inputs that cover a task's domain, from a description of each argument."""

from autograder.rule.domain.cases import Case, Domain, generator, size
from autograder.rule.domain.numeric import flags, integers, reals, weights
from autograder.rule.domain.plain import dicts, lists, one_of, record, sentence, text, tuples

__all__ = [
    "Case",
    "Domain",
    "dicts",
    "flags",
    "generator",
    "integers",
    "lists",
    "one_of",
    "reals",
    "record",
    "sentence",
    "size",
    "text",
    "tuples",
    "weights",
]
