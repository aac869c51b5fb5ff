"""Times `bayeslab grade` and `nbgrader autograde` on one class of a plain nbgrader assignment.

Run as: python benchmarks/nbgrader_class.py [--size 100] [ASSIGNMENT...]
"""

import argparse
import compileall
import itertools
import os
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path[:1] = [str(HERE.parent / "tests" / "support"), str(HERE / "grading")]

from assignments import EXAMPLES, automatic_marks, contents, example_course, worked, write_files  # noqa: E402
from commands import BIN, bayeslab, timed  # noqa: E402
from styles import STYLES  # noqa: E402


def stock_course(folder, name, size):
    """With the assignment's sample students in turn, each under a new name."""
    example_course(folder)
    shutil.rmtree(folder / "submitted")
    if name in STYLES:
        write_files(folder / "source" / name, STYLES[name][0])
    timed([BIN / "nbgrader", "generate_assignment", name], folder)
    if name in STYLES:
        released = contents(folder / "release" / name)
        works = [worked(released, answers) for answers in STYLES[name][1].values()]
    else:
        works = [contents(student / name) for student in sorted((EXAMPLES / "submitted").iterdir())]
    for number, work in zip(range(size), itertools.cycle(works)):
        write_files(folder / "submitted" / f"sample-{number:03}" / name, work)
    return folder


def compare(folder, name, size):
    theirs = stock_course(folder / "theirs", name, size)
    ours = shutil.copytree(theirs, folder / "ours")
    timed(bayeslab("adopt"), ours)
    timed(bayeslab("release", name), ours)
    own = timed(bayeslab("grade", name), ours)
    stocks = timed([BIN / "nbgrader", "autograde", name], theirs)
    marks, expected = automatic_marks(ours), automatic_marks(theirs)
    same = sum(marks[key] == expected[key] for key in expected)
    verdict = "met" if stocks >= 10 * own else "MISSED"
    print(f"{name}, {size} submissions: {own:.1f} s, and nbgrader {stocks:.1f} s")
    print(f"  {stocks / own:.1f}x [{verdict}: 10x]. {same} of {len(expected)} marks agree.")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", help=f"ps1 (the default), or any of: {', '.join(STYLES)}")
parser.add_argument("--size", type=int, default=100)
arguments = parser.parse_args()
os.environ["OPENBLAS_NUM_THREADS"] = "1"
compileall.compile_dir(HERE.parent / "autograder", quiet=1)
for chosen in arguments.names or ["ps1"]:
    with tempfile.TemporaryDirectory(prefix="bayeslab-benchmark-") as scratch:
        compare(Path(scratch), chosen, arguments.size)
