"""The grading rule: all that a lab's hidden tests import."""

from numpy.random import Generator

from autograder.rule import expect, read
from autograder.rule.answer import Answer
from autograder.rule.stage import Malformed
from autograder.rule.task import Task
from autograder.rule.types import Array

__all__ = ["Answer", "Array", "Generator", "Malformed", "Task", "expect", "read"]
