"""The `bayeslab` command. Commands import what they need when they run, so that help is quick."""

import gc
import io
import os
import sys

from autograder.base.blas import ONE_BLAS_THREAD
from autograder.base.errors import CourseError


def prepare_process() -> None:
    # Submissions run side by side, and one thread each also makes sums repeat exactly.
    os.environ.update(ONE_BLAS_THREAD)
    # jsonschema, under nbgrader, would spend a second on a parser of web addresses that no
    # notebook needs. It carries on without.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(50_000)  # the imports make many objects, and no garbage


def main() -> None:
    prepare_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show
    try:
        from autograder.frontends.cli.commands import app
    except ModuleNotFoundError as error:
        sys.exit(f'{error}. The grader needs its extra: pip install ".[grader]"')
    try:
        app()
    except CourseError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}. Finished work is kept: put this right, and run it again.")
