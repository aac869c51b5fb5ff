"""The grading rule: all that a lab's hidden tests import."""

from numpy.random import Generator

from autograder.base.faults import Fault
from autograder.base.formulas import Formula
from autograder.rule import domain, draws, expect, read, recording
from autograder.rule.answer import Answer
from autograder.rule.domain import Domain
from autograder.rule.expected import Between, Expected, Near, OneOf
from autograder.rule.open_case import Findings, OpenCase
from autograder.rule.stage import Malformed
from autograder.rule.task import Task
from autograder.rule.types import Array
from autograder.rule.values import Value
from autograder.rule.whole_numbers import either_type

__all__ = [
    "Answer",
    "Array",
    "Between",
    "Domain",
    "Expected",
    "Fault",
    "Findings",
    "Formula",
    "Generator",
    "Malformed",
    "Near",
    "OneOf",
    "OpenCase",
    "Task",
    "Value",
    "domain",
    "draws",
    "either_type",
    "expect",
    "read",
    "recording",
]
