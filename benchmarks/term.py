"""Times every command and page at the end of a term, but not the grading of a class.

    python benchmarks/term.py FOLDER [--students 30 2000] [--only WORD...]

The courses are built in FOLDER, and kept there for the next run.
"""

import argparse
import compileall
import os
import platform
import pty
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from site_class import BAYESLAB
from term_class import term_course
from term_steps import commands, pages

LIMIT = 5  # seconds, with no progress bar on show
BAR = re.compile("[━╸╺]".encode())
READY = re.compile(rb"Ctrl-C")  # a server's last words before it serves


def at_a_terminal(line, folder):
    """Seconds, CPU seconds, the longest wait with no progress bar, and the largest process's MB.

    A server is timed until it is ready, and its stopping counts as a wait.
    """
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    moments, said, stopped = [time.perf_counter()], b"", None
    process = subprocess.Popen(
        [BAYESLAB, *shlex.split(line)], cwd=folder, env=environment, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    with suppress(OSError):  # which is how a terminal ends
        while text := os.read(ours, 2**16):
            said += text
            if BAR.search(text):
                moments.append(time.perf_counter())
            if READY.search(text) and not stopped:
                moments.append(stopped := time.perf_counter())
                time.sleep(0.5)  # for it to start listening to signals
                process.send_signal(signal.SIGINT)
    _, status, usage = os.wait4(process.pid, 0)
    moments.append(time.perf_counter())
    os.close(ours)
    if status:
        sys.exit(f"bayeslab {line} failed:\n{said[-2000:].decode(errors='replace')}")
    wait = max(later - earlier for earlier, later in pairwise(moments))
    seconds, cpu = (stopped or moments[-1]) - moments[0], usage.ru_utime + usage.ru_stime
    return seconds, cpu, wait, f"{usage.ru_maxrss / 1024:.0f}"


def report(what, seconds, cpu, wait, megabytes=""):
    verdict = "MISSED" if wait > LIMIT else "met, with a bar" if seconds > LIMIT else "met"
    print(f"{seconds:6.2f} {cpu:6.2f} {wait:6.2f} {megabytes:>5}  {verdict:16} {what}", flush=True)
    return wait <= LIMIT


def measure(course, only):
    met = []
    print(f"{'Wall':>6} {'CPU':>6} {'No bar':>6} {'MB':>5}")
    with tempfile.TemporaryDirectory() as scratch:
        for line in commands(course, Path(scratch)):
            if not only or any(word in line for word in only):
                shown = line.replace(f"{scratch}/", "")
                met.append(report(shown, *at_a_terminal(line, course.root)))
    if not only or "pages" in only:
        met += [report(what, seconds, cpu, seconds) for what, seconds, cpu in pages(course)]
    return all(met)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--students", type=int, nargs="+", default=[30, 2000])
    parser.add_argument("--only", nargs="+", help="commands with any of these words, or `pages`")
    options, met = parser.parse_args(), True
    for package in ("autograder", "labkit", "reference"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    for size in options.students:
        course = term_course(options.folder.resolve() / str(size), size)
        print(f"\n{size} students. Python {platform.python_version()}, {os.cpu_count()} cores")
        met &= measure(course, options.only)
        print(f"Load average: {os.getloadavg()[0]:.1f}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
