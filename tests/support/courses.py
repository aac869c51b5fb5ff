"""Course folders, commands and graded notebooks for the tests."""

import functools
import os
import subprocess
import sys
from pathlib import Path

from nbgrader.api import Gradebook

from autograder.base.files import write_whole
from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.operations.init import create_course
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine

CHECKOUT = Course(Path(__file__).parents[2])
BIN = Path(sys.executable).parent
LAB1 = "lab01_thresholds"


def new_course(folder, labs=None):
    return create_course(folder, labs, secret="the tests' secret")


def open_gradebook(course):
    """As stock nbgrader does."""
    return Gradebook(f"sqlite:///{course.gradebook}?timeout=120")


class Bench:
    def __init__(self, course, sandbox):
        self.course, self.sandbox = course, sandbox
        self.lab = functools.cache(lambda name=LAB1: load_lab(course, name))
        self.engine = functools.cache(lambda name=LAB1: Engine(course, self.lab(name), sandbox))

    def grade(self, notebook, lab=LAB1, whole=False):
        content = notebook if isinstance(notebook, bytes) else to_bytes(notebook)
        return self.engine(lab).grade("student", HandedIn({f"{lab}.ipynb": content}, []), whole)

    def spare_course(self, folder, labs=(LAB1,)):
        return new_course(folder, labs)


def submit(course, student, notebook, lab=LAB1):
    content = notebook if isinstance(notebook, bytes) else to_bytes(notebook)
    write_whole(course.submitted(student, lab), content)


def run(course, program, *arguments, **options):
    """Run an installed command in a course folder, as a user would."""
    return subprocess.run(
        [BIN / program, *map(str, arguments)],
        cwd=course.root if isinstance(course, Course) else course,
        env={**os.environ, **options.pop("env", {})},
        capture_output=True,
        text=True,
        timeout=600,
        **options,
    )


def scores(course, lab=LAB1):
    """Each student's code marks, as nbgrader itself reads them."""
    with open_gradebook(course) as gradebook:
        return {s.student_id: s.code_score for s in gradebook.assignment_submissions(lab)}


def lost(result):
    """The tasks that lost marks."""
    return {task.function for task in result.tasks if not task.full}
