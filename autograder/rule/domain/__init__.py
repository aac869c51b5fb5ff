"""Inputs that cover a task's domain, from a description of each argument."""

from autograder.rule.domain.awkward import (
    LEAD,
    PAST_CAPS,
    SLIGHT,
    each_apart,
    gapped_weights,
    leading_pair,
    lone_outliers,
    met_exactly,
    nearly_equal,
    uneven_lengths,
)
from autograder.rule.domain.cases import Case, Domain, generator, size
from autograder.rule.domain.numeric import flags, integers, reals, weights
from autograder.rule.domain.plain import (
    CHARACTERS,
    SEPARATORS,
    dicts,
    lists,
    one_of,
    record,
    sentence,
    text,
    tuples,
)

__all__ = [
    "CHARACTERS",
    "LEAD",
    "PAST_CAPS",
    "SEPARATORS",
    "SLIGHT",
    "Case",
    "Domain",
    "dicts",
    "each_apart",
    "flags",
    "gapped_weights",
    "generator",
    "integers",
    "leading_pair",
    "lists",
    "lone_outliers",
    "met_exactly",
    "nearly_equal",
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
