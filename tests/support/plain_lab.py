"""A lab of one's own in plain Python, with no mistake listed. Its files are in tests/labs/plain."""

import shutil
import textwrap
from pathlib import Path

NAME = "lab20_words"
FOLDER = Path(__file__).parents[1] / "labs" / "plain"
PARAMETERS = {"run_lengths": "text", "commonest_words": "text, k", "merge_bookings": "bookings"}


def function(name, body):
    return f"def {name}({PARAMETERS[name]}):\n{textwrap.indent(body, '    ')}"


def add_plain_lab(course):
    shutil.copytree(FOLDER, course.root, dirs_exist_ok=True)
