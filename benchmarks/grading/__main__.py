"""Times whole grading commands from a cold start. Run as: python benchmarks/grading [PART...]"""

import argparse
import compileall
import os
import platform
import shutil
import statistics
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from breakdown import breakdown
from classes import CHECKOUT, LAB1, course_with_class
from commands import bayeslab, timed, with_peak_memory
from rivals import nbgrader_seconds, otter_seconds


def report(what, figure, target="", met=True):
    verdict = f"  [{'met' if met else 'MISSED'}: {target}]" if target else ""
    print(f"{what}: {figure}{verdict}", flush=True)


def grade(course, lab, *options):
    return timed(bayeslab("grade", lab, *options), course.root)


def lab1(folder, options):
    size = options.size or 100
    course = course_with_class(folder / "ours", LAB1, size)
    second = course_with_class(folder / "one job", LAB1, size)
    ours, one_job = grade(course, LAB1), grade(second, LAB1, "--jobs", "1")
    theirs = nbgrader_seconds(course, LAB1, folder / "nbgrader")
    report(f"{size} of Lab 1, nbgrader", f"{theirs:.1f} s")
    for name, seconds, goal in (("bayeslab", ours, 10), ("bayeslab --jobs 1", one_job, 5)):
        figure = f"{seconds:.1f} s, {theirs / seconds:.1f}x"
        report(f"{size} of Lab 1, {name}", figure, f"{goal}x", theirs / seconds >= goal)
    parts = breakdown(course, LAB1)
    for name, seconds in parts.items():
        report(f"  CPU per submission, {name}", f"{seconds:.3f} s")
    overhead = sum(parts.values()) - parts["student's own"]
    report("  the platform's part", f"{overhead:.3f} s", "0.3 s", overhead <= 0.3)


def otter(folder, options):
    size = options.size or 100
    course = course_with_class(folder / "ours", LAB1, size)
    report(f"{size} of Lab 1, Otter-Grader", f"{otter_seconds(course, LAB1, folder):.1f} s")


def labs(folder, options):
    size = options.size or 30
    for lab in options.lab or [name for name in CHECKOUT.lab_names() if name != LAB1]:
        course = course_with_class(folder / lab, lab, size)
        ours = grade(course, lab)
        each = (ours - grade(course, lab)) / size  # the second run is start-up alone
        parts = breakdown(course, lab)
        own = parts.pop("student's own")
        goal = 0.63 * own + 0.2
        figure = f"{ours:.1f} s, {each:.2f} s each; CPU {own:.2f} s own"
        figure += f" and {sum(parts.values()):.2f} s platform"
        if not options.alone:
            theirs = nbgrader_seconds(course, lab, folder / f"{lab} nbgrader")
            figure += f"; nbgrader {theirs:.1f} s, {theirs / ours:.1f}x"
        report(f"{size} of {lab}", figure, f"{goal:.2f} s each", each <= goal)


def heaviest(folder, options):
    size, [lab] = options.size or 200, options.lab or ["lab06_rolling_forecasts"]
    seconds = grade(course_with_class(folder / lab, lab, size), lab)
    report(f"{size} of {lab}", f"{seconds:.0f} s", "600 s", seconds < 600)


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
        report(f"  {command[0]}", f"{seconds:.1f} s", "10 s", seconds < 10)


def startup(folder, options):
    course = course_with_class(folder / "ours", LAB1, 1)
    ours, theirs = grade(course, LAB1), nbgrader_seconds(course, LAB1, folder / "nbgrader")
    report("One notebook", f"{ours:.1f} s, nbgrader {theirs:.1f} s", "no slower", ours <= theirs)
    seconds = statistics.median(timed(bayeslab("--help"), folder) for _ in range(5))
    report("bayeslab --help", f"{seconds:.2f} s", "0.3 s", seconds <= 0.3)


PARTS = {part.__name__: part for part in (lab1, otter, labs, heaviest, scale, startup)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
parser.add_argument("--size", type=int, help="submissions in a class")
parser.add_argument("--lab", action="append", help="full name, for `labs` and `heaviest`")
parser.add_argument("--alone", action="store_true", help="leave nbgrader out of `labs`")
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
