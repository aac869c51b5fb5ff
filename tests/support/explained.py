"""Grades one answer for its explanation, and pastes its example as a student would."""

import contextlib
import io

from courses import LAB1

from autograder.course.edition import edition
from autograder.operations.sample_class import filled_in


def explained(bench, function, source, lab=LAB1, language="en"):
    notebook = filled_in(edition(bench.lab(lab), language), {function: source})
    result = bench.grade(notebook, lab).result
    return next(task for task in result.tasks if task.function == function)


def pasted(source, example):
    """What the example prints, in a notebook that holds this answer."""
    names, printed = {}, io.StringIO()
    exec(f"import numpy as np\nfrom scipy import stats\n{source}", names)
    with contextlib.redirect_stdout(printed):
        exec(example.code, names)
    return printed.getvalue().strip()
