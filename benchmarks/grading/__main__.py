"""Times whole grading commands from a cold start. Run as: python benchmarks/grading [PART...]"""

import argparse
import compileall
import os
import platform
import shutil
import statistics
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from breakdown import breakdown
from classes import CHECKOUT, LAB1, course_with_class
from commands import bayeslab, timed, with_peak_memory
from rivals import nbgrader_seconds, otter_seconds

from autograder.operations.desk.painter import Painter
from autograder.steps.marking.lab_class import read_class


def report(what, figure, target="", met=True):
    verdict = f"  [{'met' if met else 'MISSED'}: {target}]" if target else ""
    print(f"{what}: {figure}{verdict}", flush=True)


def grade(course, lab, *options):
    return timed(bayeslab("grade", lab, *options), course.root)


def lab1(folder, options):
    size = options.size or 100
    course = course_with_class(folder / "ours", LAB1, size)
    second = shutil.copytree(course.root, folder / "with figures")
    ours, whole = grade(course, LAB1), timed(bayeslab("grade", LAB1, "--figures"), second)
    report(f"{size} of Lab 1", f"{ours:.1f} s, and {whole:.1f} s with --figures")
    if not options.alone:
        theirs = nbgrader_seconds(course, LAB1, folder / "nbgrader")
        figure = (
            f"{theirs:.1f} s, so {theirs / ours:.1f}x, and {theirs / whole:.1f}x with --figures"
        )
        report("  nbgrader", figure, "15x", theirs >= 15 * ours)


def cpu(folder, options):
    [lab] = options.lab or [LAB1]
    grade(course := course_with_class(folder / "ours", lab, options.size or 100), lab)
    for name, seconds in breakdown(course, lab).items():
        report(f"CPU per submission, {name}", f"{seconds:.3f} s")


def otter(folder, options):
    size = options.size or 100
    course = course_with_class(folder / "ours", LAB1, size)
    report(f"{size} of Lab 1, Otter-Grader", f"{otter_seconds(course, LAB1, folder):.1f} s")


def labs(folder, options):
    size = options.size or 100
    for lab in options.lab or [name for name in CHECKOUT.lab_names() if name != LAB1]:
        course = course_with_class(folder / lab, lab, size)
        report(f"{size} of {lab}", f"{(ours := grade(course, lab)):.1f} s")
        waits = waits_for_figures(course, lab)
        figure = f"median {statistics.median(waits):.2f} s, longest {max(waits):.2f} s"
        report("  the wait for a notebook's figures", figure, "1 s", max(waits) < 1)
        if not options.alone:
            theirs = nbgrader_seconds(course, lab, folder / f"{lab} nbgrader")
            report(
                "  nbgrader", f"{theirs:.1f} s, {theirs / ours:.1f}x", "10x", theirs >= 10 * ours
            )


def waits_for_figures(course, lab):
    """With nothing drawn in advance. The first, which starts the painter, is left out."""
    painter, waits = Painter(course), []
    for standing in read_class(course, lab).standings()[:9]:
        began = time.perf_counter()
        painter.finish(lab, standing)
        waits.append(time.perf_counter() - began)
    painter.close()
    return waits[1:]


def scale(folder, options):
    each = []
    for size in (200, options.size or 2000):
        course = course_with_class(folder / str(size), LAB1, size)
        seconds, megabytes = with_peak_memory(bayeslab("grade", LAB1), course.root)
        each.append(seconds / size)
        figure = f"{seconds:.0f} s, peak memory {megabytes:.0f} MB"
        report(f"{size} of Lab 1", figure, "2,000 MB", megabytes < 2000)
        if size == 200:
            again = grade(course, LAB1)
            report("  graded again, unchanged", f"{again:.1f} s", "5 s", again < 5)
    report(
        "  cost each, against 200", f"{each[1] / each[0]:.2f}x", "1.1x", each[1] <= 1.1 * each[0]
    )
    for command in (["status"], ["export", "--to", "csv"], ["report", LAB1]):
        seconds = timed(bayeslab(*command), course.root)
        report(f"  {command[0]}", f"{seconds:.1f} s", "5 s", seconds < 5)


def startup(folder, options):
    course = course_with_class(folder / "ours", LAB1, 5)
    notebooks = [course.submitted(name, LAB1) for name in course.submitted_students(LAB1)]
    for command in (["grade", LAB1, "--student", "one"], ["check", "--output", folder / "a.html"]):
        times = [timed(bayeslab(*command, path), course.root) for path in notebooks]
        figure = f"median {statistics.median(times):.2f} s, longest {max(times):.2f} s"
        report(f"One notebook by {command[0]}", figure, "2 s", max(times) < 2)
    seconds = statistics.median(timed(bayeslab("--help"), folder) for _ in range(5))
    report("bayeslab --help", f"{seconds:.2f} s", "0.3 s", seconds <= 0.3)


PARTS = {part.__name__: part for part in (lab1, cpu, otter, labs, scale, startup)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
parser.add_argument("--size", type=int, help="submissions in a class")
parser.add_argument("--lab", action="append", help="full name, for `labs` and `cpu`")
parser.add_argument("--alone", action="store_true", help="leave nbgrader out")
arguments = parser.parse_args()
for package in ("autograder", "labkit", "reference"):
    compileall.compile_dir(CHECKOUT.root / package, quiet=1)
print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
for chosen in arguments.parts or PARTS:
    scratch = Path(tempfile.mkdtemp(prefix="bayeslab-benchmark-"))
    try:
        PARTS[chosen](scratch, arguments)
    finally:
        shutil.rmtree(scratch)
