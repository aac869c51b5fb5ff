"""The `bayeslab` command. Commands import what they need when they run, so that help is quick."""

import atexit
import gc
import io
import os
import sys

from autograder.base.blas import ONE_BLAS_THREAD
from autograder.base.errors import CourseError
from autograder.frontends.cli.bars import progress_bars

# These read the records, keep them to the end, and run no notebook. Looking through a whole term's
# for garbage would double their time.
WITHOUT_GARBAGE = {
    *("status", "history", "export", "report", "sheet", "feedback", "publish"),
    *("import", "override", "adjust", "extend", "withdraw"),
}


def prepare_process() -> None:
    # Submissions run side by side, and one thread each also makes sums repeat exactly.
    os.environ.update(ONE_BLAS_THREAD)
    # jsonschema, under nbformat, would spend a second on parsers of web addresses and durations
    # that no notebook needs. It carries on without.
    for parser in ("rfc3987_syntax", "rfc3986_validator", "isoduration"):
        sys.modules.setdefault(parser, None)  # type: ignore[arg-type]
    gc.set_threshold(50_000, 50, 1)  # imports, and reading a class, make many objects that last
    atexit.register(gc.freeze)  # or Python would free each of them on its way out


def main() -> None:
    prepare_process()
    if WITHOUT_GARBAGE.intersection(sys.argv[1:2]):
        gc.disable()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show
    try:
        from autograder.frontends.cli.commands import app
    except ModuleNotFoundError as error:
        sys.exit(f'{error}. The grader needs its extra: pip install ".[grader]"')
    try:
        with progress_bars():
            app()
    except CourseError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}. Finished work is kept: put this right, and run it again.")
