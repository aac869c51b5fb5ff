"""The grading rule: all that a lab's hidden tests import."""

from numpy.random import Generator

from autograder.base.formulas import Formula
from autograder.rule import domain, draws, expect, read, recording
from autograder.rule.answer import Answer
from autograder.rule.domain import Domain
from autograder.rule.stage import Malformed
from autograder.rule.task import Task
from autograder.rule.types import Array

__all__ = [
    "Answer",
    "Array",
    "Domain",
    "Formula",
    "Generator",
    "Malformed",
    "Task",
    "domain",
    "draws",
    "expect",
    "read",
    "recording",
]
